"""Joins a list of sequences into one tensor with a LoD."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from raglan import _ops
from raglan._convert import containers, python_numbers
from raglan._core import Tensor
from raglan._errors import Error

# Converts one sequence, which may be an array of any library, to a tensor. The arguments are its name, the
# sequence, the dtype to cast it to (if any), and otherwise the dtype for Python numbers (if any).
Converter: TypeAlias = Callable[[str, Any, str | None, str | None], Tensor]

_LISTS = (list, tuple, range)


def depth_of(value: Any, max_depth: int = 32) -> int:
    """Returns how many LoD levels nested lists of arrays have, or 0 if the lists hold only numbers."""
    if isinstance(value, list | tuple) and max_depth > 0:
        for item in value:
            if isinstance(item, list | tuple):
                if depth := depth_of(item, max_depth - 1):
                    return depth + 1
            elif item is not None:
                return 1 + _levels_in(item) if _is_array(item) else 0
    return 0


def split_levels(value: Any) -> list[Any] | None:
    """Returns the levels of nested offsets or lengths, or None if the value is itself a single level."""
    if isinstance(value, list | tuple):
        return list(value) if not value or isinstance(value[0], _LISTS) or _is_array(value[0]) else None
    return list(value) if getattr(value, "ndim", 1) == 2 else None


def join(name: str, sequences: Any, dtype: str | None, levels: int | None, convert: Converter) -> Tensor:
    """Copies the sequences end to end. By default, `levels` is inferred from the nesting."""
    items = list(containers.items_of(name, sequences, "a list of sequences"))
    levels = max(1, depth_of(items)) if levels is None else levels
    if levels < 1:
        raise Error(f"levels is {levels}, expected at least 1")
    lengths = [_lengths_of(name, items)]
    while len(lengths) < levels:
        items = [inner for item in items for inner in item]
        lengths.append(_lengths_of(name, items))

    if all(isinstance(item, _LISTS) for item in items):
        values = python_numbers.to_tensor(name, [row for item in items for row in item], dtype)
    else:
        values = _concatenate(name, items, lengths[-1], dtype, convert)
    return Tensor(values, lengths=lengths)


def _is_array(value: Any) -> bool:
    return (
        not isinstance(value, np.generic | str | bytes)
        and hasattr(value, "__len__")
        and getattr(value, "ndim", 1) > 0
    )


def _levels_in(array: Any) -> int:
    # pandas stores a list of lists as an array of objects.
    if isinstance(array, np.ndarray) and array.dtype == object and array.ndim == 1:
        return depth_of(array.tolist()) if len(array) > 0 else 1
    return len(array.lod) if isinstance(array, Tensor) else 0


def _lengths_of(name: str, items: list[Any]) -> list[int]:
    for index, item in enumerate(items):
        if type(item) not in (list, np.ndarray) and _is_array(item):
            containers.items_of(f"sequence {index} of {name}", item, "a list or an array")
        if not _is_array(item):
            raise Error(
                f"sequence {index} of {name} is {'null' if item is None else 'not a list or an array'}"
            )
    return [len(item) for item in items]


def _concatenate(
    name: str, items: list[Any], lengths: list[int], dtype: str | None, convert: Converter
) -> Tensor:
    def tensor_at(index: int, numbers_dtype: str | None) -> Tensor:
        where = f"sequence {index} of {name}"
        tensor = convert(where, items[index], dtype, numbers_dtype)
        if tensor.lod:
            raise Error(f"{where} has more levels than the first", "invalid_lod")
        return tensor

    # One reference sequence sets the dtype and the row shape. An empty sequence often has no meaningful dtype
    # or row shape, so it is the reference only if all the sequences are empty.
    non_empty = [index for index, length in enumerate(lengths) if length > 0]
    arrays = [index for index, item in enumerate(items) if not isinstance(item, _LISTS)]
    reference_index = ([index for index in arrays if lengths[index] > 0] or non_empty or arrays)[0]
    reference = tensor_at(reference_index, None)
    row_shape = reference.shape[1:]
    in_numpy = type(items[reference_index]) is np.ndarray and reference.dtype != "bfloat16"
    numpy_dtype = np.dtype(reference.dtype) if in_numpy else None

    def part_at(index: int) -> Any:
        part = items[index]
        if (
            in_numpy
            and type(part) is np.ndarray
            and part.dtype == numpy_dtype
            and part.shape[1:] == row_shape
        ):
            return part
        tensor = tensor_at(index, reference.dtype)
        if (tensor.dtype, tensor.shape[1:]) != (reference.dtype, row_shape):
            raise Error(
                f"sequence {index} of {name} has rows of {tensor.dtype} {list(tensor.shape[1:])}, "
                f"but sequence {reference_index} has rows of {reference.dtype} {list(row_shape)}",
                "invalid_shape" if tensor.dtype == reference.dtype else "invalid_dtype",
            )
        if isinstance(part, _LISTS):
            return tensor.to(reference.device)
        if tensor.device != reference.device:
            raise Error(
                f"sequence {index} of {name} is on {tensor.device}, "
                f"but sequence {reference_index} is on {reference.device}"
            )
        return tensor

    parts = [reference[:0], *map(part_at, non_empty)]
    # `np.concatenate` is faster than wrapping each array in a Tensor.
    return Tensor(np.concatenate(parts)) if in_numpy else _ops.concat(parts, axis=0)
