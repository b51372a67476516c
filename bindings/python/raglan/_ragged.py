"""Lists of sequences, to a tensor with a LoD."""

from __future__ import annotations

from typing import Any

import numpy as np

from raglan import _arrays, _containers, _ops
from raglan._core import Tensor
from raglan._types import Error

_LISTS = (list, tuple, range)


def depth_of(value: Any, most: int = 32) -> int:
    """The LoD levels that lists of arrays stand for; 0 if the lists hold only numbers."""
    if isinstance(value, list | tuple) and most > 0:
        for item in value:
            if isinstance(item, list | tuple):
                if depth := depth_of(item, most - 1):
                    return depth + 1
            elif item is not None:
                return 1 + _levels_in(item) if _is_array(item) else 0
    return 0


def as_levels(value: Any) -> list[Any] | None:
    """The levels, or None if it is one level by itself."""
    if isinstance(value, list | tuple):
        return list(value) if not value or isinstance(value[0], _LISTS) or _is_array(value[0]) else None
    return list(value) if getattr(value, "ndim", 1) == 2 else None


def from_sequences(name: str, sequences: Any, dtype: str | None, levels: int | None = None) -> Tensor:
    items = list(_containers.items_of(name, sequences, "a list of sequences"))
    levels = max(1, depth_of(items)) if levels is None else levels
    if levels < 1:
        raise Error(f"levels is {levels}, expected at least 1")
    lengths = [_lengths_of(name, items)]
    while len(lengths) < levels:
        items = [inner for item in items for inner in item]
        lengths.append(_lengths_of(name, items))

    if all(isinstance(item, _LISTS) for item in items):
        values = _arrays.from_numbers(name, [row for item in items for row in item], dtype)
    else:
        values = _concatenate(name, items, lengths[-1], dtype)
    return Tensor(values, lengths=lengths)


def _is_array(value: Any) -> bool:
    return (
        not isinstance(value, np.generic | str | bytes)
        and hasattr(value, "__len__")
        and getattr(value, "ndim", 1) > 0
    )


def _levels_in(array: Any) -> int:
    if (
        isinstance(array, np.ndarray) and array.dtype == object and array.ndim == 1
    ):  # Lists of lists, from pandas.
        return depth_of(array.tolist()) if len(array) > 0 else 1
    return len(array.lod) if isinstance(array, Tensor) else 0


def _lengths_of(name: str, items: list[Any]) -> list[int]:
    for index, item in enumerate(items):
        if type(item) not in (list, np.ndarray) and _is_array(item):
            _containers.items_of(f"sequence {index} of {name}", item, "a list or an array")
        if not _is_array(item):
            raise Error(
                f"sequence {index} of {name} is {'null' if item is None else 'not a list or an array'}"
            )
    return [len(item) for item in items]


def _concatenate(name: str, items: list[Any], lengths: list[int], dtype: str | None) -> Tensor:
    def tensor_at(index: int, numbers_dtype: str | None) -> Tensor:
        where, item = f"sequence {index} of {name}", items[index]
        tensor = (
            _arrays.as_dtype(where, item, dtype) if dtype else _arrays.as_tensor(where, item, numbers_dtype)
        )
        if tensor.lod:
            raise Error(f"{where} has more levels than the first", "invalid_lod")
        return tensor

    # An empty sequence often has no real dtype or row shape, so it has a say only if all are empty.
    filled = [index for index, length in enumerate(lengths) if length > 0]
    arrays = [index for index, item in enumerate(items) if not isinstance(item, _LISTS)]
    model_index = ([index for index in arrays if lengths[index] > 0] or filled or arrays)[0]
    model = tensor_at(model_index, None)
    row_shape = model.shape[1:]
    in_numpy = type(items[model_index]) is np.ndarray and model.dtype != "bfloat16"
    numpy_dtype = np.dtype(model.dtype) if in_numpy else None

    def part_at(index: int) -> Any:
        part = items[index]
        if (
            in_numpy
            and type(part) is np.ndarray
            and part.dtype == numpy_dtype
            and part.shape[1:] == row_shape
        ):
            return part
        tensor = tensor_at(index, model.dtype)
        if (tensor.dtype, tensor.shape[1:]) != (model.dtype, row_shape):
            raise Error(
                f"sequence {index} of {name} has rows of {tensor.dtype} {list(tensor.shape[1:])}, "
                f"but sequence {model_index} has rows of {model.dtype} {list(row_shape)}",
                "invalid_shape" if tensor.dtype == model.dtype else "invalid_dtype",
            )
        if isinstance(part, _LISTS):
            return tensor.to(model.device)
        if tensor.device != model.device:
            raise Error(
                f"sequence {index} of {name} is on {tensor.device}, "
                f"but sequence {model_index} is on {model.device}"
            )
        return tensor

    parts = [model[:0], *map(part_at, filled)]
    # `np.concatenate` is faster than wrapping each array in a Tensor.
    return Tensor(np.concatenate(parts)) if in_numpy else _ops.concat(parts, axis=0)
