"""Whatever people have, as a tensor. The extension takes tensors and plain NumPy arrays itself.

`name` is always the argument's, for errors.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from raglan import _arrow, _containers, _core, _devices, _ops, _ragged, _torch
from raglan._core import Tensor
from raglan._types import Error, NDArray

_PLAIN = (bool, int, float, list, tuple, range)
_MAX_RANK = 9


def as_tensor(name: str, value: Any, numbers_dtype: str | None = None) -> Tensor:
    if (shared := _share(name, value)) is not None:
        return shared
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype == object and value.ndim == 1:  # As pandas keeps a column of lists.
            return _ragged.from_sequences(name, value.tolist(), numbers_dtype)
        copy = np.array(value, dtype=value.dtype.newbyteorder("="))
        return _core.from_numpy(name, copy, copy.dtype.name)
    if isinstance(value, _PLAIN):
        _containers.check_not_record(name, value)
        if _ragged.depth_of(value) > 0:
            return _ragged.from_sequences(name, value, None)
        return from_numbers(name, value, numbers_dtype)
    if _arrow.is_arrow(value):
        return _arrow.to_tensor(name, value)
    if _torch.is_tensor(value):
        return _torch.gather(name, value)
    if hasattr(value, "isna") and not isinstance(getattr(value, "dtype", None), np.dtype | None):
        _check_no_nulls(name, value)
    if hasattr(value, "__array__") or _has_buffer(value):
        return as_tensor(name, np.asanyarray(value), numbers_dtype)
    raise Error(f"{name} is of type {type(value).__name__}, expected a tensor, an array or numbers")


def as_destination(name: str, value: Any) -> Tensor:
    if (shared := _share(name, value)) is None:
        raise Error(
            f"{name} is a {type(value).__name__} that cannot be written where it lies, "
            "expected a tensor or an array that is aligned and in this machine's byte order"
        )
    _torch.mark_as_written(value)
    return shared


def as_dtype(name: str, value: Any, dtype: str) -> Tensor:
    """Rounds to a float dtype. Any other must hold every value exactly."""
    if isinstance(value, _PLAIN):
        return (
            _ragged.from_sequences(name, value, dtype)
            if _ragged.depth_of(value) > 0
            else from_numbers(name, value, dtype)
        )
    if _arrow.is_arrow(value) and not isinstance(value, Tensor):
        return _arrow.to_tensor(name, value, dtype)
    if (array := _plain_array(value)) is not None and array.dtype.kind in "biuf":
        return _converted(name, array, dtype)
    tensor = as_tensor(name, value, dtype)
    if tensor.dtype == dtype:
        return tensor
    if tensor.device != "cpu" and "float" in dtype:
        return _ops.cast(tensor, dtype)
    return Tensor(_converted(name, widened(tensor), dtype), tensor.lod)


def widened(tensor: Tensor) -> NDArray:
    """Its values in NumPy, which lacks bfloat16."""
    return _core.bits_of(_ops.cast(tensor, "float32") if tensor.dtype == "bfloat16" else tensor)


def from_numbers(name: str, value: Any, dtype: str | None) -> Tensor:
    _torch.check_no_tangents_in(name, value)
    try:
        array = np.array(value)
    except ValueError:
        raise Error(
            f"{name} has lists that differ in length or depth; Tensor.from_sequences takes ragged ones",
            "invalid_shape",
        ) from None
    if array.dtype.kind not in "biuf":
        raise Error(f"{name} holds None, text, or something else that is not a real number of 64 bits")
    if array.dtype.kind == "f" and dtype == "int64" and (np.abs(array) >= 2.0**53).any():
        raise Error(f"{name} has floats beside numbers of 2^53 or more, so int64 would not be exact")
    tensor = _converted(name, array, dtype or {"b": "bool", "f": "float32"}.get(array.dtype.kind, "int64"))
    if "float" in tensor.dtype and (overflowed := np.isinf(widened(tensor)) & np.isfinite(array)).any():
        raise Error(f"{name} holds {array[overflowed][0]}, which is too large for {tensor.dtype}")
    return tensor


def as_numbers(name: str, value: Any) -> tuple[tuple[int, ...], list[Any]] | None:
    """The shape and the items of nested lists of numbers, or None for an array."""
    if not isinstance(value, (*_PLAIN, np.generic)):
        return None
    array = np.array(value, dtype=object)
    items = array.ravel().tolist()
    if array.ndim > _MAX_RANK or any(isinstance(item, list | tuple) for item in items):
        raise Error(f"the lists of {name} differ in length or depth, or nest too deep", "invalid_shape")
    return array.shape, items


def integers(name: str, value: Any) -> Tensor:
    """One integer or an array of them, as contiguous int64."""
    if isinstance(value, Iterator):
        value = list(value)
    if (array := _plain_array(value)) is None:
        array = widened(as_dtype(name, value, "int64"))
    if array.ndim > 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise Error(f"{name} is {array.dtype} of rank {array.ndim}, expected a list of integers")
    return _converted(name, np.ascontiguousarray(array), "int64")


def _check_no_nulls(name: str, column: Any) -> None:
    """NumPy would turn a pandas array of integers or categories into floats, with NaN for each null."""
    if count := np.count_nonzero(column.isna()):
        raise Error(f"{name} has nulls ({count} of {len(column)}); fill or drop them")


def _plain_array(value: Any) -> NDArray | None:
    """As NumPy has it, which has more integer types than a tensor does."""
    if type(value) is np.ndarray:
        return value
    in_pandas = hasattr(value, "to_numpy") and isinstance(getattr(value, "dtype", None), np.dtype)
    return np.asarray(value) if in_pandas or _torch.is_plain_integers(value) else None


def _converted(name: str, array: NDArray, dtype: str) -> Tensor:
    if array.dtype.name == dtype:
        return Tensor(array)
    if dtype == "bfloat16":
        return _ops.cast(array.astype(np.float64), dtype)
    with np.errstate(all="ignore"):
        result = array.astype(dtype)
        if result.dtype.kind != "f" and (changed := result != array).any():
            raise Error(f"{name} holds {array[changed][0]}, which {dtype} cannot hold exactly")
    return Tensor(result)


def _share(name: str, value: Any) -> Tensor | None:
    """A view of its own memory, if there can be one."""
    if isinstance(value, Tensor):
        return value
    if isinstance(value, np.ndarray):
        return _share_numpy(name, value)
    if _torch.is_tensor(value):
        return _torch.share(name, value)
    if isinstance(value, (*_PLAIN, np.generic, str)) or _arrow.is_arrow(value):
        return None
    if hasattr(value, "__dlpack__"):
        return _core.from_capsule(name, _devices.capsule_of(value), False, None)
    return _share_numpy(name, np.asarray(memoryview(value))) if _has_buffer(value) else None


def _has_buffer(value: Any) -> bool:
    try:
        memoryview(value)
    except TypeError:
        return False
    return True


def _share_numpy(name: str, array: NDArray) -> Tensor | None:
    if "numpy.ma" in sys.modules and isinstance(array, np.ma.MaskedArray):
        raise Error(f"{name} is a masked array, whose mask would be lost; give its filled() values")
    if array.dtype == object or not (array.flags.aligned and array.dtype.isnative):
        return None
    return _core.from_numpy(name, array, array.dtype.name)
