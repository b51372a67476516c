"""The methods of the extension's classes that are simpler in Python. `_core.pyi` declares them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from raglan import _arrays, _arrow, _core, _ops, _ragged, _torch
from raglan._core import Lod, RankTable, Tensor
from raglan._types import Error, NDArray

_Method = TypeVar("_Method")


def _on(owner: type, name: str) -> Callable[[_Method], _Method]:
    def attach(method: _Method) -> _Method:
        setattr(owner, name, method)
        return method

    return attach


def from_sequences(sequences: Iterable[Any], *, dtype: Any = None, levels: int | None = None) -> Tensor:
    """Copies arrays or lists end to end, as one sequence each.

    Lists of lists of arrays give more LoD levels. With plain numbers, `levels` says how many there are.
    """
    known = None if dtype is None else Tensor([], dtype=dtype).dtype
    return _ragged.from_sequences("sequences", sequences, known, levels)


_on(Tensor, "from_sequences")(staticmethod(from_sequences))


@_on(Tensor, "numpy")
def numpy(self: Tensor) -> NDArray:
    """A view of the elements, without the LoD."""
    if self.dtype == "bfloat16":
        raise Error("NumPy has no bfloat16; cast the tensor to float32", "invalid_dtype")
    return _core.bits_of(self)


@_on(Tensor, "__array__")
def _array(self: Tensor, dtype: Any = None, copy: bool | None = None) -> NDArray:
    return np.array(numpy(self), dtype, copy=copy)


@_on(Tensor, "to_sequences")
def to_sequences(self: Tensor) -> list[Any]:
    """A NumPy view of each sequence, inside a list for each LoD level."""
    if not self.lod:
        raise Error("to_sequences: the tensor has no LoD", "invalid_lod")
    sequences: list[Any] = _grouped(numpy(self), self.lod)
    return sequences


@_on(Tensor, "tolist")
def tolist(self: Tensor) -> Any:
    """Python's numbers, inside a list for each LoD level and each dimension."""
    return _grouped(_arrays.widened(self.to("cpu")).tolist(), self.lod)


def _grouped(rows: Any, lod: Lod) -> Any:
    for offsets in reversed(lod.tolist()):
        rows = [rows[begin:end] for begin, end in pairwise(offsets)]
    return rows


@_on(Tensor, "to_arrow")
def to_arrow(self: Tensor) -> Any:
    """A pyarrow array: a large list for each LoD level, and a fixed-size one for each dimension of a row."""
    return _arrow.from_tensor(self)


@_on(Tensor, "__arrow_c_array__")
def _arrow_capsules(self: Tensor, requested_schema: object = None) -> Any:
    return to_arrow(self).__arrow_c_array__(requested_schema)


@_on(Tensor, "to_torch")
def to_torch(self: Tensor) -> Any:
    """A PyTorch tensor, jagged if there is a LoD. A view, unless this is read-only or runs backwards."""
    return _torch.from_tensor(self)


@_on(Tensor, "item")
def item(self: Tensor) -> Any:
    """The only element, as a Python number."""
    if self.size != 1:
        raise Error(f"item: the tensor has {self.size} elements, expected one", "invalid_shape")
    return _arrays.widened(self.to("cpu")).item()


_on(Tensor, "__bool__")(lambda self: bool(item(self)))
_on(Tensor, "__float__")(lambda self: float(item(self)))
_on(Tensor, "__int__")(lambda self: int(item(self)))


@_on(Tensor, "__index__")
def _index(self: Tensor) -> int:
    return operator.index(item(self) if self.size == 1 else NotImplemented)


@_on(Tensor, "__format__")
def _format(self: Tensor, spec: str) -> str:
    digits = re.fullmatch(r"\.(\d\d?)g?", spec)
    return (
        _core.with_digits(self, int(digits[1])) if digits else format(item(self), spec) if spec else str(self)
    )


# Stored pickles depend on these states and on the names of these functions, so each may only grow.


@_on(Tensor, "__reduce__")
def _reduce_tensor(self: Tensor) -> tuple[Any, ...]:
    return unpickle_tensor, (_core.bits_of(self.to("cpu")), str(self.dtype), self.lod, self.device)


def unpickle_tensor(bits: NDArray, dtype: str, lod: Lod, device: str = "cpu") -> Tensor:
    native = np.require(bits, bits.dtype.newbyteorder("="), "A")
    return Tensor(_core.from_numpy("the pickle", native, dtype), lod).to(device)


@_on(Lod, "__reduce__")
def _reduce_lod(self: Lod) -> tuple[Any, ...]:
    return Lod, ([self.offsets(level) for level in range(len(self))],)


@_on(RankTable, "__reduce__")
def _reduce_rank_table(self: RankTable) -> tuple[Any, ...]:
    return unpickle_rank_table, (self.lod,)


def unpickle_rank_table(lod: Lod) -> RankTable:
    rows = np.empty((lod.offsets()[-1], 0), np.float32)
    return _ops.lod_rank_table(Tensor(rows, lod), level=len(lod) - 1)


@_on(Lod, "lengths")
def lengths(self: Lod, level: int = -1) -> NDArray:
    """The differences of that level's offsets."""
    return np.diff(self.offsets(level))


@_on(Lod, "__iter__")
def _levels(self: Lod) -> Iterator[list[int]]:
    return (self.offsets(level).tolist() for level in range(len(self)))


@_on(Lod, "__eq__")
def _equals(self: Lod, other: object) -> Any:
    if isinstance(other, Lod):
        return self._same_as(other)
    return list(self) == other if isinstance(other, list) else NotImplemented


_on(Lod, "tolist")(lambda self: list(_levels(self)))
_on(Lod, "__getitem__")(
    lambda self, key: list(self)[key] if isinstance(key, slice) else self.offsets(key).tolist()
)
_on(Lod, "__hash__")(lambda self: hash(tuple(map(tuple, self))))
