"""The fits through disks and cylinders. Units are cm, GeV, tesla and radians."""

from enum import IntEnum
from typing import NamedTuple

from . import _native
from ._types import Array, Precision

CMS_FIELD = 3.8112


class FitStatus(IntEnum):
    """How a fit of `p2z` or `p2r` ended."""

    OK = 0
    UNREACHABLE = 1
    """The track never gets to the surface of its next hit."""
    DIVERGED = 2
    """The covariance of a residual is not positive definite, or a result is not finite."""


class Fits(NamedTuple):
    """Each track at the last hit that it used. One that has failed keeps its last good state."""

    state: Array
    """Shape (tracks, 6): x, y, z, 1/pT, phi and theta."""
    covariance: Array
    """Shape (tracks, 21)."""
    chi2: Array
    """It has two degrees of freedom for each hit."""
    n_hits: Array
    """The number of hits used."""
    status: Array
    """A `FitStatus`."""


def p2z(
    charge: Array,
    state: Array,
    covariance: Array,
    offsets: Array,
    hit_position: Array,
    hit_covariance: Array,
    *,
    field: float = CMS_FIELD,
    precision: Precision | None = None,
    backend: str | None = None,
) -> Fits:
    """Fits tracks through disks, each at the z of its hit. Units are cm, GeV, tesla and radians.

    Args:
        charge: Shape (tracks,): 1 or -1.
        state: Shape (tracks, 6): the seed's x, y, z, 1/pT, phi and theta.
        covariance: Shape (tracks, 21): the seed's covariance.
        offsets: Shape (tracks + 1,): where each track's hits start, and where the last one's end.
        hit_position: Shape (hits, 3): x, y and z, in the order in which they are fitted.
        hit_covariance: Shape (hits, 6).
        field: The uniform field along z.
        precision: By default "f64" if a state, a position or a covariance is in that, else "f32".
        backend: By default the GPU that has the arrays, or else all cores.

    Raises:
        ValueError: An argument has a wrong shape, length or device, or a value that is not finite.
        TypeError: An argument is no array of suitable numbers.
    """
    arrays = (charge, state, covariance, offsets, hit_position, hit_covariance)
    return Fits(*_native.fit(True, arrays, field, precision, backend))


def p2r(
    charge: Array,
    state: Array,
    covariance: Array,
    offsets: Array,
    hit_position: Array,
    hit_covariance: Array,
    *,
    field: float = CMS_FIELD,
    precision: Precision | None = None,
    backend: str | None = None,
) -> Fits:
    """Fits tracks through cylinders about the z axis, each with the radius of its hit.

    It has the arguments and the exceptions of `p2z`.
    """
    arrays = (charge, state, covariance, offsets, hit_position, hit_covariance)
    return Fits(*_native.fit(False, arrays, field, precision, backend))
