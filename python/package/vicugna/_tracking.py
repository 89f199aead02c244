"""The stepper and the Kalman fitter. Units are mm, GeV, tesla, ns and radians."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from . import _native
from ._native import FieldMap
from ._types import Array, Precision

MUON_MASS = 0.1056583755
SILICON = 93.7


class Status(IntEnum):
    """How the work of `propagate` or `kalman_fit` on a track ended."""

    OK = 0
    STEP_LIMIT = 1
    """The steps ran out, as they do for a surface that the track never meets."""
    LEFT_FIELD = 2
    """It stopped within 1 mm of the edge of the map, or started outside."""
    DIVERGED = 3
    """A result is not finite, the precision is too low, or the fit does not converge."""
    TOO_FEW_HITS = 4
    """Its first plane has no hit, or its hits do not determine a direction."""


class Propagated(NamedTuple):
    """Each track where it has stopped, which is the destination only if its status is `OK`."""

    position: Array
    """Shape (tracks, 3)."""
    momentum: Array
    """Shape (tracks, 3)."""
    time: Array
    """The time of flight."""
    path: Array
    """The length of the way."""
    status: Array
    """A `Status`."""
    covariance: Array | None
    """Shape (tracks, 36), if one was given. It is that after a fixed path, not on the surface."""


def propagate(
    charge: Array,
    position: Array,
    momentum: Array,
    covariance: Array | None = None,
    *,
    field: Sequence[float] | FieldMap,
    path: float | None = None,
    radius: float | None = None,
    z: float | None = None,
    mass: float = MUON_MASS,
    tolerance: float = 1e-4,
    max_step: float = 1000.0,
    max_steps: int = 1000,
    precision: Precision | None = None,
    backend: str | None = None,
) -> Propagated:
    """Steps tracks through a magnetic field. Units are mm, GeV, tesla and ns.

    Give one destination: `path`, `radius` or `z`.

    Args:
        charge: Shape (tracks,): 1 or -1.
        position: Shape (tracks, 3).
        momentum: Shape (tracks, 3).
        covariance: Shape (tracks, 36), for x, y, z, the time, the unit direction and q/p.
        field: Bx, By and Bz of a uniform field, or a map.
        path: Stop after this path, which is negative to go backward.
        radius: Stop at the cylinder of this radius about the z axis.
        z: Stop at the plane at this z.
        mass: The particles' mass, which sets their speed.
        tolerance: The error that is allowed in each step.
        max_step: The longest step.
        max_steps: The most steps of a track.
        precision: By default "f64" if a position, momentum or covariance is in that, else "f32".
        backend: By default the GPU that has the arrays, or else all cores.

    Raises:
        ValueError: An argument has a wrong shape, length or device, or a value that is not finite.
        TypeError: An argument is no array of suitable numbers.
    """
    course = {
        "path": path,
        "radius": radius,
        "z": z,
        "field": (0.0, 0.0, 0.0) if isinstance(field, FieldMap) else _vector(field),
        "map": field if isinstance(field, FieldMap) else None,
        "mass": mass,
        "tolerance": tolerance,
        "max_step": max_step,
        "max_steps": max_steps,
    }
    arrays = (charge, position, momentum, covariance)
    ends = Propagated(*_native.propagate(arrays, course, precision, backend))
    return ends._replace(covariance=None) if covariance is None else ends


class Smoothed(NamedTuple):
    """Fitted tracks. The numbers of one that has failed are NaN."""

    state: Array
    """Shape (hits, 5): y, z, phi, theta and q/p, for each row of the hits."""
    covariance: Array
    """Shape (hits, 15)."""
    chi2: Array
    """Shape (tracks,)."""
    ndf: Array
    """The measured coordinates less 4, or less 5 if the hits at least halve the variance of q/p."""
    status: Array
    """A `Status`."""


def kalman_fit(
    offsets: Array,
    hit_position: Array,
    hit_variance: Array,
    *,
    field: Sequence[float] = (2.0, 0.0, 0.0),
    momentum: float = 1.0,
    momentum_spread: float = 1.0,
    charge: int | None = None,
    mass: float = MUON_MASS,
    thickness: float = 0.5,
    radiation_length: float = SILICON,
    backend: str | None = None,
) -> Smoothed:
    """Fits and smooths tracks that cross planes of constant x, with multiple scattering.

    It works in 64-bit floats. Units are mm, GeV, tesla and radians.

    Args:
        offsets: Shape (tracks + 1,): where each track's hits start, and where the last one's end.
        hit_position: Shape (hits, 3): x, y and z. Along a track, x must rise.
        hit_variance: Shape (hits, 2): of y and z. It is `inf` for a coordinate that is not
            measured, whose position is then ignored. So a strip has one `inf`, and a hole two.
        field: Bx, By and Bz of the uniform field.
        momentum: The particles' momentum, which sets their scattering.
        momentum_spread: Its relative spread. q/p is fitted as far as the hits allow.
        charge: 1 or -1. By default it follows from the way in which each track bends.
        mass: The particles' mass.
        thickness: That of each plane.
        radiation_length: That of the planes' material, by default silicon.
        backend: By default the GPU that has the arrays, or else all cores.

    Raises:
        ValueError: An argument has a wrong shape, length or device, or a value that is not finite.
        TypeError: An argument is no array of suitable numbers.
    """
    telescope = {
        "field": _vector(field),
        "momentum": momentum,
        "momentum_spread": momentum_spread,
        "charge": 0 if charge is None else charge,
        "mass": mass,
        "thickness": thickness,
        "radiation_length": radiation_length,
    }
    return Smoothed(*_native.kalman_fit((offsets, hit_position, hit_variance), telescope, backend))


def _vector(field: Sequence[float]) -> tuple[float, float, float]:
    try:
        bx, by, bz = field
        return float(bx), float(by), float(bz)
    except (TypeError, ValueError) as cause:
        raise ValueError(f"`field` is {field!r}; it must be Bx, By and Bz") from cause
