"""The devices of this machine."""

from typing import NamedTuple

from . import _native


class Device(NamedTuple):
    """A device on which functions can run."""

    backend: str
    """What to pass as `backend` to run there, such as "cuda:0"."""
    name: str
    memory: int
    """In bytes."""


def devices() -> list[Device]:
    """Lists the devices of this machine, from the fastest backend to the slowest.

    This opens each GPU, after which a child of `fork` cannot use them.
    """
    return [
        Device(f"{backend}:{index}", name, memory)
        for backend, index, name, memory in _native.devices()
    ]
