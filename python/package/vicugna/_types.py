"""The types that all functions share."""

from typing import Any, Literal, TypeAlias

Array: TypeAlias = Any
"""An array of NumPy, CuPy, PyTorch or JAX. An argument can also be a list."""

Precision: TypeAlias = Literal["f32", "f64"]
