import os
from collections.abc import Mapping, Sequence
from typing import final

from ._types import Array

__all__ = ["FieldMap", "Finder", "Tracker", "devices", "fit", "kalman_fit", "propagate"]

@final
class FieldMap:
    def __new__(cls, path: str | os.PathLike[str]) -> FieldMap: ...
    def __getnewargs__(self) -> tuple[os.PathLike[str]]: ...

@final
class Finder:
    def __new__(
        cls,
        data: str | os.PathLike[str] | None,
        field: float | str | os.PathLike[str] | None,
        cuts: str,
        pileup: float,
        seed: int,
    ) -> Finder: ...
    def event(self, index: int) -> list[Array]: ...
    def reconstruct(
        self, arrays: Sequence[Array | None], backend: str | None
    ) -> list[list[Array]]: ...

@final
class Tracker:
    def __new__(
        cls,
        data: str | os.PathLike[str] | None,
        cuts: str,
        triplets: bool,
        pileup: float,
        seed: int,
    ) -> Tracker: ...
    def event(self, index: int) -> Array: ...
    def reconstruct(
        self, pixels: Array, offsets: Array | None, backend: str | None
    ) -> list[list[Array]]: ...

def devices() -> list[tuple[str, int, str, int]]: ...
def fit(
    are_disks: bool,
    arrays: Sequence[Array],
    field: float,
    precision: str | None,
    backend: str | None,
) -> list[Array]: ...
def propagate(
    arrays: Sequence[Array],
    course: Mapping[str, object],
    precision: str | None,
    backend: str | None,
) -> list[Array]: ...
def kalman_fit(
    arrays: Sequence[Array], telescope: Mapping[str, object], backend: str | None
) -> list[Array]: ...
