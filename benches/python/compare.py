"""Times calls from Python beside the same work from Rust, and p2z beside NumPy and JAX.

pip install ./python ./python/template jax
cargo bench -p vicugna-benches --bench arrays | python benches/python/compare.py
"""

import importlib
import importlib.util
import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import array_fit
import numpy as np
import vicugna

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
my_kernels = importlib.import_module("my_kernels")

TRACKS = 1_000_000
HITS = 20
FIELD = 3.8
# NumPy is fastest on so many tracks at a time, whose columns stay in the cache.
CHUNK = 16_384

Arrays = list[Any]


def simulate(tracks: int) -> Arrays:
    """The arguments of `p2z`, in f32."""
    random = np.random.default_rng(1)
    charge = random.choice([-1.0, 1.0], (tracks, 1))
    truth = np.zeros((tracks, 6))
    truth[:, 3:] = random.uniform([0.01, -3, 0.2], [1, 3, 0.7], (tracks, 3))
    ipt, phi, theta = truth[:, 3:].T[..., None]
    z = np.broadcast_to(np.linspace(30, 270, HITS), (tracks, HITS))
    curvature = -array_fit.CURVATURE * FIELD * charge * ipt
    end = phi + curvature * z * np.tan(theta)
    x = random.normal((np.sin(end) - np.sin(phi)) / curvature, 0.003)
    y = random.normal((np.cos(phi) - np.cos(end)) / curvature, 0.003)
    errors = np.array([0.02, 0.02, 0.02, 0.003, 0.001, 0.001])
    return [
        charge.ravel().astype("f"),
        random.normal(truth, errors).astype("f"),
        np.tile(np.diag(errors**2)[np.tril_indices(6)].astype("f"), (tracks, 1)),
        HITS * np.arange(tracks + 1),
        np.stack([x, y, z], axis=2, dtype="f").reshape(-1, 3),
        np.tile(np.array([9e-6, 0, 9e-6, 0, 0, 0], "f"), (tracks * HITS, 1)),
    ]


def seconds(work: Callable[[], object], calls: int = 1, rounds: int = 7) -> float:
    """The best time of a call, after a round that warms up."""
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        times.append((time.perf_counter() - start) / calls)
    return min(times[1:])


def by_hit(values: Any) -> Any:
    """Values of hits, with the axes hit, number and track."""
    return values.reshape(-1, HITS, values.shape[1]).transpose(1, 2, 0)


def fit_in_numpy(arrays: Arrays) -> Any:
    """The chi2, from a thread for each core."""
    charge, state, covariance, _, position, noise = arrays

    def fit_chunk(first: int) -> Any:
        tracks = slice(first, first + CHUNK)
        hits = slice(first * HITS, (first + CHUNK) * HITS)
        bending = -array_fit.CURVATURE * FIELD * charge[tracks]
        estimate = array_fit.start(np, bending, state[tracks].T.copy(), covariance[tracks].T.copy())
        columns = by_hit(position[hits]).copy(), by_hit(noise[hits, :3]).copy()
        for hit, errors in zip(*columns, strict=True):
            estimate = array_fit.step(np, bending, estimate, hit, errors)
        return array_fit.finish(np, estimate)[2]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(fit_chunk, range(0, len(charge), CHUNK))))


def fit_in_jax(arrays: Arrays, platform: str) -> Callable[[], Any]:
    """A function that gives the chi2, for arrays that are already on the device."""
    jax = importlib.import_module("jax")

    def fit(charge: Any, state: Any, covariance: Any, _: Any, position: Any, noise: Any) -> Any:
        bending = -array_fit.CURVATURE * FIELD * charge
        estimate, _ = jax.lax.scan(
            lambda last, hit: (array_fit.step(jax.numpy, bending, last, *hit), None),
            array_fit.start(jax.numpy, bending, state.T, covariance.T),
            (by_hit(position), by_hit(noise[:, :3])),
        )
        return array_fit.finish(jax.numpy, estimate)

    compiled = jax.jit(fit)
    on_device = jax.device_put(arrays, jax.devices(platform)[0])
    return lambda: jax.block_until_ready(compiled(*on_device))[2]


def time_calls(name: str, array: Callable[[Any], Any], in_rust: dict[str, float]) -> None:
    x, y = array(np.ones(32, "f")), array(np.zeros(32, "f"))
    tracks = [array(values) for values in simulate(32)]
    calls: dict[str, Callable[[], object]] = {
        "axpy": lambda: my_kernels.axpy(2.0, x, y),
        "p2z": lambda: vicugna.p2z(*tracks, field=FIELD),
    }
    for call, work in calls.items():
        ours, rust = 1e6 * seconds(work, calls=500), 1e6 * in_rust[call]
        print(f"{call} of 32 from {name}: {ours:.1f} us; from Rust {rust:.1f} us")
    assert y[0] == 2 * 500 * 8


def time_fit(name: str, fit: Callable[[], Any], own_seconds: float, rounds: int = 7) -> None:
    best = seconds(fit, rounds=rounds)
    chi2 = float(fit().mean()) / (2 * HITS)
    assert abs(chi2 - 1) < 0.02, f"{name} has chi2/ndf = {chi2}"
    rate = TRACKS / best / 1e6
    print(f"{name}: {rate:.1f} million tracks/s, {own_seconds / best:.3f} of the kernel's own rate")


def time_library(name: str, platform: str, arrays: Arrays, in_rust: dict[str, float]) -> None:
    array = importlib.import_module(name).asarray
    time_calls(name, array, in_rust)
    own = in_rust["kernel"]
    print(f"the kernel on its own layout: {TRACKS / own / 1e6:.1f} million tracks/s")
    on_device = [array(values) for values in arrays]
    time_fit(f"vicugna.p2z from {name}", lambda: vicugna.p2z(*on_device, field=FIELD).chi2, own)
    if platform == "cpu":
        time_fit("the fit in NumPy", lambda: fit_in_numpy(arrays), own, rounds=1)
    if importlib.util.find_spec("jax"):
        time_fit(f"the fit in JAX on the {platform}", fit_in_jax(arrays, platform), own, rounds=2)


def main() -> None:
    in_rust = json.load(sys.stdin)
    arrays = simulate(TRACKS)
    if "cuda" in in_rust:
        time_library("cupy", "gpu", arrays, in_rust["cuda"])
        if importlib.util.find_spec("torch"):
            torch = importlib.import_module("torch")
            time_calls("torch", lambda values: torch.asarray(values).cuda(), in_rust["cuda"])
    time_library("numpy", "cpu", arrays, in_rust["rayon"])


if __name__ == "__main__":
    main()
