"""Implements `Tensor.__getitem__`, as NumPy does for a dense tensor and Awkward Array for a ragged one.

A ragged tensor has an axis for its items, one more for each LoD level, and then the dimensions of a row.
Whatever would need another layout than a LoD's is refused.
"""

from __future__ import annotations

import math
import operator
from typing import Any, TypeAlias

import numpy as np

from raglan import _core, _ops
from raglan._core import Lod, Tensor
from raglan._types import NDArray

# An array holds positions or is a mask, and is on the host.
_Part: TypeAlias = "int | slice | NDArray | None"
_ALL = slice(None)


def get_item(x: Tensor, key: Any) -> Tensor:
    if type(key) is int:
        return _core.item_of(x, key)
    given = [_converted(part) for part in (key if isinstance(key, tuple) else [key])]
    if any(isinstance(part, Tensor) for part in given):
        return _within_sequences(x, given)
    parts = _without_ellipsis(given, x.ndim + len(x.lod))
    _check_one_array(given)
    return _of_ragged(x, parts) if x.lod else _of_dense(x, parts)


def _converted(part: Any) -> Any:
    """Returns a `_Part`, an ellipsis, or a ragged tensor."""
    if part is None or part is Ellipsis or isinstance(part, slice):
        return part
    if not isinstance(part, str | bytes | bool | float):
        if hasattr(part, "__index__") and not hasattr(part, "ndim"):
            return operator.index(part)
        tensor = Tensor(part, dtype="int64" if isinstance(part, list) and not part else None)
        if "float" not in tensor.dtype and tensor.lod:
            return tensor
        if "float" not in tensor.dtype and tensor.ndim > 0:
            return tensor.to("cpu").numpy()
        if "int" in tensor.dtype:
            return operator.index(tensor)
    raise TypeError("a tensor's index is made of integers, slices, None, ..., a mask or an array of integers")


def _is_array(part: object) -> bool:
    return isinstance(part, np.ndarray)


def _axes_in(part: Any) -> int:
    if _is_array(part) and part.dtype == bool:
        return int(part.ndim)
    return 0 if part is None or part is Ellipsis else 1


def _without_ellipsis(parts: list[Any], axes: int) -> list[_Part]:
    """Returns parts that cover all the axes."""
    used = sum(map(_axes_in, parts))
    places = [place for place, part in enumerate(parts) if part is Ellipsis] or [len(parts)]
    if used > axes:
        raise IndexError(f"the index has {used} axes, but the tensor has {axes}")
    if len(places) > 1:
        raise IndexError("an index has at most one ...")
    return parts[: places[0]] + [_ALL] * (axes - used) + parts[places[0] + 1 :]


def _check_one_array(parts: list[Any]) -> None:
    """NumPy pairs arrays up, and moves an array's axis to the front if an integer is apart from it."""
    places = [place for place, part in enumerate(parts) if _is_array(part) or isinstance(part, int)]
    arrays = [place for place in places if _is_array(parts[place])]
    if len(arrays) > 1 or (arrays and places[-1] - places[0] >= len(places)):
        raise IndexError("an index has at most one array, with any integers next to it; index in two steps")


def _positions_in(part: NDArray | slice, size: int) -> NDArray:
    """Returns the positions that an array, a mask of one dimension or a slice takes from `size` items."""
    if isinstance(part, slice):
        return np.arange(*part.indices(size))
    if part.dtype == bool:
        if part.shape != (size,):
            raise IndexError(
                f"the mask has shape {part.shape}, but the tensor has {size} items; "
                "to filter rows, give the mask the tensor's LoD"
            )
        return np.flatnonzero(part)
    for position in (int(part.min()), int(part.max())) if part.size else ():
        if not -size <= position < size:
            raise IndexError(f"index {position} is outside {size} items")
    positions = part.astype(np.int64)
    return np.where(positions < 0, positions + size, positions)


def _of_dense(x: Tensor, parts: list[_Part]) -> Tensor:
    shape: list[int] = []
    strides: list[int] = []
    offset, axis = 0, 0
    array: tuple[int, NDArray] | None = None
    for part in parts:
        if part is None:
            shape, strides = [*shape, 1], [*strides, 0]
        elif isinstance(part, int):
            if not -x.shape[axis] <= part < x.shape[axis]:
                raise IndexError(f"index {part} is outside {x.shape[axis]} items")
            offset += part % x.shape[axis] * x.strides[axis]
        elif isinstance(part, slice):
            taken = range(x.shape[axis])[part]
            shape.append(len(taken))
            strides.append(x.strides[axis] * (taken.step if len(taken) > 1 else 1))
            offset += taken.start * x.strides[axis] if taken else 0
        else:
            array = len(shape), part
            shape += x.shape[axis : axis + _axes_in(part)]
            strides += x.strides[axis : axis + _axes_in(part)]
        axis += _axes_in(part)
    view = _core.strided_view(x, shape, strides, offset)
    return view if array is None else _gathered(view, *array)


def _reshaped(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    return _core.strided_view(x if x.is_contiguous else x.copy(), shape, strides, 0)


def _gathered(x: Tensor, axis: int, array: NDArray) -> Tensor:
    end = axis + _axes_in(array)
    if array.dtype == bool:
        if array.shape != x.shape[axis:end]:
            raise IndexError(f"the mask has shape {array.shape}, expected {x.shape[axis:end]}")
        x, array = _reshaped(x, (*x.shape[:axis], array.size, *x.shape[end:])), array.ravel()
    positions = _positions_in(array, x.shape[axis])
    taken = _ops.gather(x, Tensor(positions.ravel()).to(x.device), axis=axis)
    return _reshaped(taken, (*x.shape[:axis], *positions.shape, *x.shape[axis + 1 :]))


def _within_sequences(x: Tensor, parts: list[Any]) -> Tensor:
    """Applies a ragged mask or ragged positions."""
    key = parts[0]
    if len(parts) > 1 or not x.lod:
        raise IndexError(
            "a ragged index must be the only index, of a ragged tensor; "
            "to select rows by their number in the batch, use raglan.gather"
        )
    outer = range(len(x.lod) - 1)
    if len(key.lod) != len(x.lod) or not all(
        np.array_equal(key.lod.offsets(i), x.lod.offsets(i)) for i in outer
    ):
        raise IndexError(
            "a ragged index must have the tensor's number of LoD levels, and the same outer levels"
        )
    if key.ndim > 1:
        raise IndexError(
            f"the ragged index has shape {key.shape}, expected one value for each row; give index[..., 0]"
        )
    key = key.to(x.device)
    return _ops.sequence_filter(x, key) if key.dtype == "bool" else _ops.sequence_gather(x, key)


def _of_ragged(x: Tensor, parts: list[_Part]) -> Tensor:
    depth = len(x.lod)
    if any(_axes_in(part) > 1 for part in parts[: depth + 1]):
        raise IndexError("a dense mask for a ragged tensor's items must have one dimension")
    first, *middle, last = parts[: depth + 1]
    if isinstance(first, int):
        item = _core.item_of(x, first)
        return _of_ragged(item, parts[1:]) if item.lod else _of_dense(item, parts[1:])
    if first is None or not all(map(_is_all, middle)) or not isinstance(last, int | slice):
        raise IndexError(
            "in a ragged tensor, the outermost axis takes an integer, a slice or an array, "
            "the last of the LoD's axes takes an integer or a slice, and any others take only ':'"
        )
    if isinstance(first, slice) and first.step in (None, 1):
        x = _core.item_of(x, first)
    else:
        x = _items_at(x, _positions_in(first, len(x)))
    if not _is_all(last):
        x = _slice_of_each(x, last) if isinstance(last, slice) else _row_of_each(x, last)
    return _of_dense(x, [_ALL, *parts[depth + 1 :]]).with_lod(x.lod)


def _is_all(part: _Part) -> bool:
    return isinstance(part, slice) and part == _ALL


def _ranges(starts: NDArray, lengths: NDArray, step: int = 1) -> NDArray:
    """Returns `lengths[i]` numbers from each `starts[i]`, end to end."""
    before = np.cumsum(lengths) - lengths
    joined: NDArray = np.repeat(starts - before * step, lengths) + np.arange(lengths.sum()) * step
    return joined


def _rows_at(x: Tensor, rows: NDArray, lengths: list[NDArray]) -> Tensor:
    return _ops.gather(x, Tensor(rows).to(x.device)).with_lod(Lod.from_lengths(lengths) if lengths else None)


def _outer_lengths(x: Tensor) -> list[NDArray]:
    return [x.lod.lengths(level) for level in range(len(x.lod) - 1)]


def _items_at(x: Tensor, positions: NDArray) -> Tensor:
    if positions.ndim > 1:
        raise IndexError("an array that selects sequences must have one dimension")
    lengths = []
    for level in range(len(x.lod)):
        offsets = x.lod.offsets(level)
        lengths.append(offsets[positions + 1] - offsets[positions])
        positions = _ranges(offsets[positions], lengths[-1])
    return _rows_at(x, positions, lengths)


def _row_of_each(x: Tensor, position: int) -> Tensor:
    offsets, lengths = x.lod.offsets(), x.lod.lengths()
    if len(lengths) == 0:
        return _rows_at(x, lengths, _outer_lengths(x))
    if not -int(lengths.min()) <= position < int(lengths.min()):
        raise IndexError(
            f"index {position} is outside sequence {lengths.argmin()}, of length {lengths.min()}"
        )
    return _rows_at(x, (offsets[1:] if position < 0 else offsets[:-1]) + position, _outer_lengths(x))


def _slice_of_each(x: Tensor, part: slice) -> Tensor:
    lengths = x.lod.lengths()
    # A bound or a step past the longest sequence acts like any other such, and could overflow int64.
    limit = int(lengths.max(initial=0)) + 1
    step = max(-limit, min(part.indices(0)[2], limit))
    low, high = (np.zeros_like(lengths), lengths) if step > 0 else (np.full_like(lengths, -1), lengths - 1)

    def bound(given: Any, otherwise: NDArray) -> NDArray:
        if given is None:
            return otherwise
        position = max(-limit, min(operator.index(given), limit))
        return np.clip(lengths + position if position < 0 else position, low, high)

    starts, stops = bound(part.start, low if step > 0 else high), bound(part.stop, high if step > 0 else low)
    counts = np.maximum(-((starts - stops) // step), 0)
    return _rows_at(x, _ranges(x.lod.offsets()[:-1] + starts, counts, step), [*_outer_lengths(x), counts])
