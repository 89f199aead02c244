import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

# JAX would take most of a GPU's memory.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@dataclass
class Library:
    """A library of arrays on one device."""

    name: str
    array: Callable
    to_numpy: Callable
    from_dlpack: Callable
    address: Callable
    is_gpu: bool = False
    stream: Callable = nullcontext
    """Makes a new stream the current one."""
    delay: Callable | None = None
    """Keeps the current stream busy for a while."""


def numpy_library(_):
    return Library("numpy", np.array, np.asarray, np.from_dlpack, lambda array: array.ctypes.data)


def cupy_library(_):
    cupy = pytest.importorskip("cupy")
    source = """extern "C" __global__ void spin() {
        for (long long start = clock64(); clock64() - start < 200000000;) {}
    }"""
    spin = cupy.RawKernel(source, "spin")
    return Library(
        "cupy",
        cupy.array,
        cupy.asnumpy,
        cupy.from_dlpack,
        lambda array: array.data.ptr,
        is_gpu=True,
        stream=lambda: cupy.cuda.Stream(non_blocking=True),
        delay=lambda: spin((1,), (1,), ()),
    )


def torch_library(device):
    torch = pytest.importorskip("torch")
    library = Library(
        "torch",
        lambda values: torch.tensor(values, device=device),
        lambda array: array.cpu().numpy(),
        torch.from_dlpack,
        lambda array: array.data_ptr(),
    )
    if device == "cuda":
        if not torch.cuda.is_available():
            pytest.skip("PyTorch has no GPU")
        library.is_gpu = True
        library.stream = lambda: torch.cuda.stream(torch.cuda.Stream())
        library.delay = lambda: torch.cuda._sleep(200_000_000)
    return library


def jax_library(platform):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    try:
        device = jax.devices(platform)[0]
    except RuntimeError:
        pytest.skip("JAX has no GPU")
    return Library(
        "jax",
        lambda values: jax.device_put(values, device),
        np.asarray,
        jax.dlpack.from_dlpack,
        lambda array: array.unsafe_buffer_pointer(),
        is_gpu=platform == "gpu",
    )


LIBRARIES = {
    "numpy-cpu": numpy_library,
    "torch-cpu": torch_library,
    "jax-cpu": jax_library,
    "cupy-cuda": cupy_library,
    "torch-cuda": torch_library,
    "jax-gpu": jax_library,
}


def open_library(name):
    return LIBRARIES[name](name.split("-")[1])


@pytest.fixture(params=LIBRARIES)
def library(request):
    """Each library on each device, on a stream that is not the default."""
    library = open_library(request.param)
    with library.stream():
        yield library


@pytest.fixture(params=LIBRARIES)
def consumer(request):
    return open_library(request.param)


@pytest.fixture
def reference_data():
    if "VICUGNA_REFERENCE_DATA" not in os.environ:
        pytest.skip("VICUGNA_REFERENCE_DATA is not set")
    return Path(os.environ["VICUGNA_REFERENCE_DATA"])


@pytest.fixture
def tracks():
    """The arguments of `p2z` for 70 straight tracks with 0 to 6 exact hits each, in no field."""
    random = np.random.default_rng(1)
    count = 70
    phi = random.uniform(-3, 3, count)
    theta = random.uniform(0.2, 0.6, count)
    state = np.zeros((count, 6))
    state[:, 3:] = np.column_stack([np.ones(count), phi, theta])
    lengths = np.arange(count) % 7
    track = np.repeat(np.arange(count), lengths)
    z = 10.0 + np.arange(len(track)) % 1000
    radius = z * np.tan(theta[track])
    return {
        "charge": np.ones(count),
        "state": state,
        "covariance": np.tile(1e-4 * np.eye(6)[np.tril_indices(6)], (count, 1)),
        "offsets": np.concatenate([[0], np.cumsum(lengths)]),
        "hit_position": np.column_stack(
            [radius * np.cos(phi[track]), radius * np.sin(phi[track]), z]
        ),
        "hit_covariance": np.tile(1e-2 * np.eye(3)[np.tril_indices(3)], (len(track), 1)),
    }
