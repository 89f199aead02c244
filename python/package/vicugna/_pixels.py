"""Pixel tracking. Units are cm, from the beam spot, GeV and radians."""

import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._types import Array


class PixelTracks(NamedTuple):
    """The tracks of all events, with a row for each."""

    offsets: Array
    """Shape (events + 1,): where each event's tracks start, and where the last one's end."""
    q: Array
    pt: Array
    eta: Array
    phi: Array
    tip: Array
    """x sin(phi) - y cos(phi), nearest to the beam."""
    zip: Array
    """z there."""
    chi2: Array
    """For each degree of freedom."""
    vertex: Array
    """Its vertex among those of its event, or -1."""
    hit_offsets: Array
    """Shape (tracks + 1,): where each track's hits start, and where the last one's end."""
    hit_pixel: Array
    """For each hit, from the inside out, the row in `pixels` of its highest pixel."""


class Vertices(NamedTuple):
    """The vertices of all events. An event's first has the largest `sum_pt2`."""

    offsets: Array
    """Shape (events + 1,): where each event's vertices start, and where the last one's end."""
    z: Array
    sigma_z: Array
    chi2: Array
    sum_pt2: Array
    n_tracks: Array


class Reconstruction(NamedTuple):
    """What pixel tracking finds."""

    tracks: PixelTracks
    vertices: Vertices


class PixelTracker:
    """A pixel detector with its cuts, which finds tracks and vertices as `pixeltrack` does.

    Args:
        data: A folder of TrackML events, or one of CMS's standalone program. By default the
            detector and its events are those of the simulation of CMS.
        cuts: Those that differ from the detector's own, such as `{"selection": {"zip": 5}}`.
        triplets: Keep tracks of three hits too. Many of them are fake.
        pileup: The mean number of further collisions in a simulated event.
        seed: The seed of the simulation.
    """

    def __init__(
        self,
        data: str | os.PathLike[str] | None = None,
        *,
        cuts: Mapping[str, Any] | None = None,
        triplets: bool = False,
        pileup: float = 50.0,
        seed: int = 1,
    ) -> None:
        self._arguments = (data, json.dumps(cuts or {}), triplets, pileup, seed)
        self._tracker = _native.Tracker(*self._arguments)

    def event(self, index: int) -> Array:
        """Simulates or reads the event with this index, from 0, and returns its `pixels`."""
        return self._tracker.event(index)

    def reconstruct(
        self, pixels: Array, offsets: Array | None = None, *, backend: str | None = None
    ) -> Reconstruction:
        """Finds the tracks and vertices of one event, or of many that are in flight together.

        Args:
            pixels: Shape (pixels, 4), of integers: module, row, column and ADC count.
            offsets: Shape (events + 1,): where each event's pixels start, and where the last one's
                end. By default they are all of one event.
            backend: By default the GPU that has the arrays, or else all cores.

        Raises:
            ValueError: An argument has a wrong shape or device, or the detector lacks a pixel.
            TypeError: An argument is no array of integers.
        """
        tracks, vertices = self._tracker.reconstruct(pixels, offsets, backend)
        return Reconstruction(PixelTracks(*tracks), Vertices(*vertices))

    def __getstate__(self) -> Any:
        return self._arguments

    def __setstate__(self, arguments: Any) -> None:
        self._arguments = arguments
        self._tracker = _native.Tracker(*arguments)
