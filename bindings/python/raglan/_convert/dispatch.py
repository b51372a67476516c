"""Converts an object of any supported type to a tensor, by choosing the module that knows that type.

The extension converts tensors and ordinary NumPy arrays itself, and calls these functions for all the rest.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from raglan import _core, _ops
from raglan._convert import (
    arrow_arrays,
    containers,
    detect,
    dlpack,
    gradients,
    numpy_arrays,
    python_numbers,
    sequences,
    torch_tensors,
)
from raglan._core import Tensor
from raglan._errors import Error
from raglan._types import NDArray


def as_tensor(name: str, value: Any, numbers_dtype: str | None = None) -> Tensor:
    """Returns a view of the value if possible, and otherwise a copy. Python numbers take `numbers_dtype`."""
    if (view := _view(name, value)) is not None:
        return view
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == object and value.ndim == 1:  # pandas stores a column of lists in this way.
            return from_sequences(name, value.tolist(), numbers_dtype)
        return numpy_arrays.copy(name, value)
    if detect.is_arrow_scalar(value):
        if not value.is_valid:
            raise Error(f"{name} is null, expected a number")
        return as_tensor(name, value.as_py(), numbers_dtype)
    if isinstance(value, python_numbers.TYPES):
        containers.check_not_record(name, value)
        if sequences.depth_of(value) > 0:
            return from_sequences(name, value, None)
        return python_numbers.to_tensor(name, value, numbers_dtype)
    if detect.is_arrow(value):
        return _from_arrow(name, value, None)
    if detect.is_torch_tensor(value):
        # Two kinds cannot be viewed: a nested tensor that is not contiguous and jagged, and a lazy negation.
        return from_sequences(name, value.unbind(), None) if value.is_nested else Tensor(value.resolve_neg())
    if hasattr(value, "isna") and not isinstance(getattr(value, "dtype", None), np.dtype | None):
        _check_no_nulls(name, value)
    if hasattr(value, "__array__") or detect.has_buffer(value):
        return as_tensor(name, np.asanyarray(value), numbers_dtype)
    raise Error(f"{name} is of type {type(value).__name__}, expected a tensor, an array or numbers")


def as_destination(name: str, value: Any) -> Tensor:
    """Returns a view to write an output into, and refuses a value that could only be copied."""
    if (view := _view(name, value)) is None:
        raise Error(
            f"{name} is a {type(value).__name__} that cannot be written where it lies, "
            "expected a tensor or an array that is aligned and in this machine's byte order"
        )
    torch_tensors.mark_as_written(value)
    return view


def as_dtype(name: str, value: Any, dtype: str) -> Tensor:
    """Returns a tensor of `dtype`. A float dtype rounds, and any other must hold every value exactly."""
    if isinstance(value, python_numbers.TYPES):
        if sequences.depth_of(value) > 0:
            return from_sequences(name, value, dtype)
        return python_numbers.to_tensor(name, value, dtype)
    if detect.is_arrow(value) and not isinstance(value, Tensor):
        return _from_arrow(name, value, dtype)
    if (array := _as_numpy(name, value)) is not None and array.dtype.kind in "biuf":
        return numpy_arrays.cast(name, array, dtype)
    tensor = as_tensor(name, value, dtype)
    if tensor.dtype == dtype:
        return tensor
    if tensor.device != "cpu" and "float" in dtype:
        return _ops.cast(tensor, dtype)
    return Tensor(numpy_arrays.cast(name, numpy_arrays.from_tensor(tensor), dtype), tensor.lod)


def as_integers(name: str, value: Any) -> Tensor:
    """Converts one integer, or an array of integers, to a contiguous int64 tensor."""
    if isinstance(value, Iterator):
        value = list(value)
    if (array := _as_numpy(name, value)) is None:
        array = numpy_arrays.from_tensor(as_dtype(name, value, "int64"))
    if array.ndim > 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise Error(f"{name} is {array.dtype} of rank {array.ndim}, expected a list of integers")
    return numpy_arrays.cast(name, np.ascontiguousarray(array), "int64")


def from_sequences(name: str, value: Any, dtype: str | None, levels: int | None = None) -> Tensor:
    """Joins a list of sequences, each of any supported type, into one tensor with a LoD."""
    return sequences.join(name, value, dtype, levels, _to_tensor)


def from_struct(name: str, value: Any, fields: Iterable[str] | None) -> dict[str, Tensor]:
    """Converts each field of an Arrow column of structs. Fields with equal LoDs share one."""
    if not detect.is_arrow(value):
        raise Error(f"{name} is of type {type(value).__name__}, expected an Arrow or Polars column or table")
    tensors: dict[str, Tensor] = {}
    for field, values, lengths in arrow_arrays.fields_to_numpy(name, value, fields):
        tensor = Tensor(as_tensor(name, values), lengths=lengths or None)
        shared = next((other.lod for other in tensors.values() if other.lod == tensor.lod), tensor.lod)
        tensors[field] = Tensor(tensor, shared)
    return tensors


def _to_tensor(name: str, value: Any, dtype: str | None, numbers_dtype: str | None) -> Tensor:
    return as_dtype(name, value, dtype) if dtype else as_tensor(name, value, numbers_dtype)


def _from_arrow(name: str, value: Any, dtype: str | None) -> Tensor:
    values, lengths = arrow_arrays.to_numpy(name, value)
    return Tensor(_to_tensor(name, values, dtype, None), lengths=lengths or None)


def _view(name: str, value: Any) -> Tensor | None:
    """Returns a tensor that shares the value's memory, or None if the value cannot be viewed directly."""
    if isinstance(value, Tensor):
        return value
    if isinstance(value, np.ndarray):
        return numpy_arrays.view(name, value)
    if detect.is_torch_tensor(value):
        return torch_tensors.view(name, value)
    if detect.is_ragged(value):
        rows = _view(name, value.values)
        return None if rows is None else Tensor(rows, value._levels.lod)
    if isinstance(value, (*python_numbers.TYPES, np.generic, str)) or detect.is_arrow(value):
        return None
    if hasattr(value, "__dlpack__"):
        return _core.from_capsule(name, dlpack.capsule_of(value), False, None)
    return numpy_arrays.view(name, np.asarray(memoryview(value))) if detect.has_buffer(value) else None


def _as_numpy(name: str, value: Any) -> NDArray | None:
    """Returns the value as a NumPy array, or None. NumPy can check that a cast is exact."""
    if type(value) is np.ndarray:
        return value
    in_pandas = hasattr(value, "to_numpy") and isinstance(getattr(value, "dtype", None), np.dtype)
    if detect.is_torch_cpu_integers(value):
        gradients.check_not_traced(name)
        return np.asarray(value)
    return np.asarray(value) if in_pandas else None


def _check_no_nulls(name: str, column: Any) -> None:
    """NumPy would turn a pandas array of integers or categories into floats, with NaN for each null."""
    if count := np.count_nonzero(column.isna()):
        raise Error(f"{name} has nulls ({count} of {len(column)}); fill or drop them")
