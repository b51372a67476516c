"""Arrow's arrays, both ways. A list is a LoD level, and a list of fixed size inside those is a dimension."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from raglan import _arrays, _core
from raglan._core import Tensor
from raglan._types import Error, NDArray


def is_arrow(value: Any) -> bool:
    """pandas speaks Arrow too, but what it keeps in NumPy is better taken from there."""
    speaks_arrow = hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")
    return speaks_arrow and not isinstance(getattr(value, "dtype", None), np.dtype)


def to_tensor(name: str, value: Any, dtype: str | None = None) -> Tensor:
    pa = _pyarrow()
    column = pa.chunked_array([pa.array(value)] if hasattr(value, "__arrow_c_array__") else value)
    parts = [_parts_of(name, chunk) for chunk in column.chunks if len(chunk) > 0]
    parts = parts or [_parts_of(name, pa.nulls(0, column.type))]
    values = parts[0][0] if len(parts) == 1 else np.concatenate([values for values, _ in parts])
    lengths = [np.concatenate(level) for level in zip(*(lengths for _, lengths in parts), strict=True)]
    tensor = _arrays.as_dtype(name, values, dtype) if dtype else _arrays.as_tensor(name, values)
    return Tensor(tensor, lengths=lengths or None)


def _parts_of(name: str, array: Any) -> tuple[NDArray, list[NDArray]]:
    """The values of one chunk, and the lengths at each level."""
    pa = _pyarrow()
    lengths: list[NDArray] = []
    shape = [len(array)]
    while True:
        if isinstance(array, pa.ExtensionArray):
            array = array.storage
        elif isinstance(array, pa.DictionaryArray):
            array = array.dictionary_decode()
        elif array.null_count > 0:
            what = "lists" if _is_list(array.type) else "values"
            raise Error(
                f"{name} has nulls, in {array.null_count} of its {len(array)} {what}; fill or drop them first"
            )
        elif pa.types.is_fixed_size_list(array.type):
            shape.append(array.type.list_size)
            array = array.flatten()
        elif _is_list(array.type):
            lengths += [np.full(math.prod(shape[:axis]), shape[axis]) for axis in range(1, len(shape))]
            lengths.append(array.value_lengths().to_numpy())
            array = array.flatten()
            shape = [len(array)]
        else:
            return _values_of(name, array).reshape(shape), lengths


def _is_list(kind: Any) -> bool:
    return hasattr(kind, "value_field")


def _values_of(name: str, array: Any) -> NDArray:
    types, kind = _pyarrow().types, array.type
    if types.is_null(kind):  # What Arrow infers for lists that are all empty.
        return np.empty(0, np.float32)
    if not (types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)):
        raise Error(
            f"{name} holds Arrow's {kind}, expected one column of numbers or of lists of them",
            "invalid_dtype",
        )
    values: NDArray = array.to_numpy(zero_copy_only=False)
    return values


def from_tensor(tensor: Tensor) -> Any:
    pa = _pyarrow()
    if tensor.ndim == 0 or tensor.dtype == "bfloat16":
        raise Error("Arrow has no arrays of rank 0 or of bfloat16; reshape or cast the tensor", "unsupported")
    array = pa.array(_core.bits_of(tensor).ravel())
    for axis in reversed(range(1, tensor.ndim)):
        kind = pa.list_(array.type, tensor.shape[axis])
        array = pa.Array.from_buffers(kind, math.prod(tensor.shape[:axis]), [None], children=[array])
    for level in reversed(range(len(tensor.lod))):
        array = pa.LargeListArray.from_arrays(tensor.lod.offsets(level), array)
    return array


def _pyarrow() -> Any:
    try:
        import pyarrow
    except ImportError as error:
        raise Error("Arrow arrays and Polars columns need the package pyarrow", "unsupported") from error
    return pyarrow
