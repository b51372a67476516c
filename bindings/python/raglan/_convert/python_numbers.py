"""Converts a Python number, or nested lists of numbers, to a dense tensor."""

from __future__ import annotations

from typing import Any

import numpy as np

from raglan._convert import gradients, numpy_arrays
from raglan._core import Tensor
from raglan._errors import Error
from raglan._types import NDArray

TYPES = (bool, int, float, list, tuple, range)
_MAX_RANK = 9


def to_tensor(name: str, value: Any, dtype: str | None) -> Tensor:
    """Returns a tensor of `dtype`, which by default is float32, int64 or bool, as the numbers are."""
    gradients.check_no_tangents_in(name, value)
    try:
        array = np.array(value)
    except ValueError:
        raise Error(
            f"{name} has lists that differ in length or depth; Tensor.from_sequences takes ragged ones",
            "invalid_shape",
        ) from None
    if array.dtype == np.float64 and array.size > 1 and "float" not in (dtype or ""):
        array = _as_integers(name, value, array)
    if array.dtype.kind not in "biuf":
        raise Error(f"{name} holds None, text, or something else that is not a real number of 64 bits")
    if array.dtype.kind == "f" and dtype in ("int64", "uint64") and (np.abs(array) >= 2.0**53).any():
        raise Error(f"{name} has floats beside numbers of 2^53 or more, so {dtype} would not be exact")
    tensor = numpy_arrays.cast(
        name, array, dtype or {"b": "bool", "f": "float32"}.get(array.dtype.kind, "int64")
    )
    if "float" in tensor.dtype:
        overflowed = np.isinf(numpy_arrays.from_tensor(tensor)) & np.isfinite(array)
        if overflowed.any():
            raise Error(f"{name} holds {array[overflowed][0]}, which is too large for {tensor.dtype}")
    return tensor


def _as_integers(name: str, value: Any, floats: NDArray) -> NDArray:
    """NumPy makes floats of a list that has both uint64 and signed integers. This undoes that."""
    if not np.array_equal(floats, np.floor(floats)):
        return floats
    items = np.array(value, dtype=object).ravel()
    if not all(isinstance(item, int | np.integer) for item in items):
        return floats
    try:
        return np.array(list(map(int, items)), np.int64 if floats.min() < 0 else np.uint64).reshape(
            floats.shape
        )
    except OverflowError:
        raise Error(f"{name} holds integers that neither int64 nor uint64 can all hold") from None


def flatten(name: str, value: Any) -> tuple[tuple[int, ...], list[Any]] | None:
    """Returns the shape and the flat items of nested lists of numbers, or None if the value is an array."""
    if not isinstance(value, (*TYPES, np.generic)):
        return None
    array = np.array(value, dtype=object)
    items = array.ravel().tolist()
    if array.ndim > _MAX_RANK or any(isinstance(item, list | tuple) for item in items):
        raise Error(f"the lists of {name} differ in length or depth, or nest too deep", "invalid_shape")
    return array.shape, items
