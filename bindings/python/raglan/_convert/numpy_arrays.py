"""Converts NumPy arrays to tensors, and back."""

from __future__ import annotations

import sys

import numpy as np

from raglan import _core, _ops
from raglan._core import Tensor
from raglan._errors import Error
from raglan._types import NDArray


def view(name: str, array: NDArray) -> Tensor | None:
    """Returns a tensor that shares the array's memory, or None if kernels cannot read it in place."""
    if "numpy.ma" in sys.modules and isinstance(array, np.ma.MaskedArray):
        raise Error(f"{name} is a masked array, whose mask would be lost; give its filled() values")
    if array.dtype == object or not (array.flags.aligned and array.dtype.isnative):
        return None
    return _core.from_numpy(name, array, array.dtype.name)


def copy(name: str, array: NDArray | np.generic) -> Tensor:
    """Copies an array that `view` cannot share, or a NumPy scalar."""
    native = np.array(array, dtype=array.dtype.newbyteorder("="))
    return _core.from_numpy(name, native, native.dtype.name)


def cast(name: str, array: NDArray, dtype: str) -> Tensor:
    """Returns a tensor of `dtype`. A float dtype rounds, and any other must hold every value exactly."""
    if array.dtype.name == dtype:
        return Tensor(array)
    if dtype == "bfloat16":
        return _ops.cast(array.astype(np.float64), dtype)
    with np.errstate(all="ignore"):
        result = array.astype(dtype)
        if result.dtype.kind != "f" and (changed := result != array).any():
            raise Error(f"{name} holds {array[changed][0]}, which {dtype} cannot hold exactly")
    return Tensor(result)


def from_tensor(tensor: Tensor) -> NDArray:
    """Returns the tensor's values as an array. NumPy has no bfloat16, so that is cast to float32."""
    return _core.numpy_view(_ops.cast(tensor, "float32") if tensor.dtype == "bfloat16" else tensor)
