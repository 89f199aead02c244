"""Track fits, propagation and track finding on CPUs and GPUs.

Every function takes the arrays of NumPy, CuPy, PyTorch or JAX, or lists, with a row for each track
or hit. It runs where they are, and returns arrays of the same library in the same place. Its
argument `backend`, such as "serial" or "cuda:1", runs it elsewhere if they are on the host.

Lists of hits come as `offsets` and values: track `i` has the rows from `offsets[i]` up to
`offsets[i + 1]`. Covariances are lower triangles, row by row, as `numpy.tril_indices` orders them.
"""

from ._devices import Device, devices
from ._finding import Found, Measurements, TrackFinder, Tracks
from ._fits import Fits, FitStatus, p2r, p2z
from ._native import FieldMap
from ._pixels import PixelTracker, PixelTracks, Reconstruction, Vertices
from ._tracking import Propagated, Smoothed, Status, kalman_fit, propagate

__all__ = [
    "Device",
    "FieldMap",
    "FitStatus",
    "Fits",
    "Found",
    "Measurements",
    "PixelTracker",
    "PixelTracks",
    "Propagated",
    "Reconstruction",
    "Smoothed",
    "Status",
    "TrackFinder",
    "Tracks",
    "Vertices",
    "devices",
    "kalman_fit",
    "p2r",
    "p2z",
    "propagate",
]
