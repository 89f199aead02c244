"""Track finding in a whole detector. Units are mm, GeV, tesla and radians."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._pixels import Vertices
from ._types import Array


class Measurements(NamedTuple):
    """The hits of an event, as `TrackFinder.reconstruct` takes them."""

    sensor: Array
    local: Array
    variance: Array


class Tracks(NamedTuple):
    """The tracks of all events, with a row for each. Their parameters are at the perigee."""

    offsets: Array
    """Shape (events + 1,): where each event's tracks start, and where the last one's end."""
    q: Array
    pt: Array
    eta: Array
    phi: Array
    d0: Array
    """y cos(phi) - x sin(phi)."""
    z0: Array
    chi2: Array
    """In all, for `ndf` degrees of freedom."""
    sigma_d0: Array
    sigma_z0: Array
    sigma_phi: Array
    sigma_theta: Array
    sigma_qop: Array
    vertex: Array
    """Its vertex among those of its event, or -1."""
    hit_offsets: Array
    """Shape (tracks + 1,): where each track's hits start, and where the last one's end."""
    hit_row: Array
    """For each hit, from the inside out, its row in the arguments."""
    ndf: Array
    n_holes: Array


class Found(NamedTuple):
    """What track finding gives."""

    tracks: Tracks
    vertices: Vertices


class TrackFinder:
    """A whole detector, which finds tracks and vertices as `trackfind` does.

    Args:
        data: A folder of ACTS's files or of TrackML's. By default the detector and its events are
            those of the simulation.
        field: So many tesla along z, or the file of a map. By default it is that of `trackfind`.
        cuts: Those that differ from the usual ones, such as `{"selection": {"min_pt": 1}}`.
        pileup: The mean number of further collisions in a simulated event.
        seed: The seed of the simulation.
    """

    def __init__(
        self,
        data: str | os.PathLike[str] | None = None,
        *,
        field: float | str | os.PathLike[str] | None = None,
        cuts: Mapping[str, Any] | None = None,
        pileup: float = 50.0,
        seed: int = 1,
    ) -> None:
        self._arguments = (data, field, json.dumps(cuts or {}), pileup, seed)
        self._finder = _native.Finder(*self._arguments)

    def event(self, index: int) -> Measurements:
        """Simulates or reads the event with this index, from 0. Its rows are those of its file."""
        return Measurements(*self._finder.event(index))

    def reconstruct(
        self,
        sensor: Array,
        local: Array,
        variance: Array,
        offsets: Array | None = None,
        *,
        backend: str | None = None,
    ) -> Found:
        """Finds the tracks and vertices of one event, or of many that are in flight together.

        Args:
            sensor: Shape (hits,), of integers: each hit's sensor, counted from 0 among the rows of
                `detectors.csv` that are sensors.
            local: Shape (hits, 2): its coordinates on that sensor.
            variance: Shape (hits, 2): their variances, or 0 for a coordinate that is not measured.
            offsets: Shape (events + 1,): where each event's hits start, and where the last one's
                end. By default they are all of one event.
            backend: By default the GPU that has the arrays, or else all cores.

        Raises:
            ValueError: An argument has a wrong shape or device, or a hit is not on its sensor.
            TypeError: An argument is no array of the right kind of numbers.
        """
        tracks, vertices = self._finder.reconstruct([sensor, local, variance, offsets], backend)
        return Found(Tracks(*tracks), Vertices(*vertices))

    def __getstate__(self) -> Any:
        return self._arguments

    def __setstate__(self, arguments: Any) -> None:
        self._arguments = arguments
        self._finder = _native.Finder(*arguments)
