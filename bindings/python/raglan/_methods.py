"""Adds to the extension's classes the methods that are simpler to write in Python.

`_core.pyi` declares them. Do not rename or move this module: every pickle of a tensor or of a rank table
refers to `raglan._methods.unpickle_tensor` or to `raglan._methods.unpickle_rank_table`.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from raglan import _core, _indexing, _ops
from raglan._convert import arrow_arrays, dispatch, numpy_arrays, torch_tensors
from raglan._core import Lod, RankTable, Tensor
from raglan._errors import Error
from raglan._types import Levels, NDArray

_Method = TypeVar("_Method")


def _add_method(owner: type, name: str) -> Callable[[_Method], _Method]:
    def attach(method: _Method) -> _Method:
        setattr(owner, name, method)
        return method

    return attach


def from_sequences(sequences: Iterable[Any], *, dtype: Any = None, levels: int | None = None) -> Tensor:
    """Copies arrays or lists end to end into one tensor, in which each is a sequence.

    Lists of lists of arrays give more LoD levels. With plain numbers, `levels` says how many there are.
    """
    dtype_name = None if dtype is None else Tensor([], dtype=dtype).dtype
    return dispatch.from_sequences("sequences", sequences, dtype_name, levels)


_add_method(Tensor, "from_sequences")(staticmethod(from_sequences))


def from_struct(column: Any, fields: Iterable[str] | None = None) -> dict[str, Tensor]:
    """Returns a tensor for each field of an Arrow or Polars column of structs, or for each column of a table.

    If the structs are in lists, the tensors share one LoD. `fields` names those to convert.
    """
    return dispatch.from_struct("column", column, fields)


_add_method(Tensor, "from_struct")(staticmethod(from_struct))
_add_method(Tensor, "__getitem__")(_indexing.get_item)


@_add_method(Tensor, "with_lod")
def with_lod(self: Tensor, lod: Levels | None) -> Tensor:
    """Returns a view with another LoD, which is a `Lod` or its offsets. `None` gives a dense view."""
    return Tensor(self, Lod() if lod is None else lod)


@_add_method(Tensor, "numpy")
def numpy(self: Tensor) -> NDArray:
    """Returns a NumPy view of the elements, without the LoD."""
    if self.dtype == "bfloat16":
        raise Error("NumPy has no bfloat16; cast the tensor to float32", "invalid_dtype")
    return _core.numpy_view(self)


@_add_method(Tensor, "__array__")
def _array(self: Tensor, dtype: Any = None, copy: bool | None = None) -> NDArray:
    return np.array(numpy(self), dtype, copy=copy)


@_add_method(Tensor, "to_sequences")
def to_sequences(self: Tensor) -> list[Any]:
    """Returns a NumPy view of each sequence, nested in a list for each LoD level."""
    if not self.lod:
        raise Error("to_sequences: the tensor has no LoD", "invalid_lod")
    sequences: list[Any] = _nest_by_lod(numpy(self), self.lod)
    return sequences


@_add_method(Tensor, "tolist")
def tolist(self: Tensor) -> Any:
    """Returns the elements as Python numbers, nested in a list for each LoD level and each dimension."""
    return _nest_by_lod(numpy_arrays.from_tensor(self.to("cpu")).tolist(), self.lod)


def _nest_by_lod(rows: Any, lod: Lod) -> Any:
    for offsets in reversed(lod.tolist()):
        rows = [rows[begin:end] for begin, end in pairwise(offsets)]
    return rows


@_add_method(Tensor, "to_arrow")
def to_arrow(self: Tensor) -> Any:
    """Returns a pyarrow array.

    It has a large list for each LoD level, and a fixed-size list for each dimension of a row.
    """
    return arrow_arrays.from_tensor(self)


@_add_method(Tensor, "__arrow_c_array__")
def _arrow_capsules(self: Tensor, requested_schema: object = None) -> Any:
    return to_arrow(self).__arrow_c_array__(requested_schema)


@_add_method(Tensor, "to_torch")
def to_torch(self: Tensor) -> Any:
    """Returns a PyTorch tensor, which is jagged if there is a LoD.

    The result is a view, unless this tensor is read-only or has a negative stride.
    """
    return torch_tensors.from_tensor(self)


@_add_method(Tensor, "item")
def item(self: Tensor) -> Any:
    """Returns the only element, as a Python number."""
    if self.size != 1:
        raise Error(f"item: the tensor has {self.size} elements, expected one", "invalid_shape")
    return numpy_arrays.from_tensor(self.to("cpu")).item()


@_add_method(Tensor, "__bool__")
def _truth(self: Tensor) -> bool:
    if self.size != 1:
        raise Error(
            f"a tensor of {self.size} elements is neither true nor false; "
            "combine masks with & and |, compare objects with `is`, or use numpy().any() or all()",
            "invalid_shape",
        )
    return bool(item(self))


_add_method(Tensor, "__float__")(lambda self: float(item(self)))
_add_method(Tensor, "__int__")(lambda self: int(item(self)))


@_add_method(Tensor, "__index__")
def _index(self: Tensor) -> int:
    # NumPy tries this first, and would take a mask of one element as the position 0 or 1.
    return operator.index(item(self) if self.size == 1 and self.dtype != "bool" else NotImplemented)


@_add_method(Tensor, "__format__")
def _format(self: Tensor, spec: str) -> str:
    digits = re.fullmatch(r"\.(\d\d?)g?", spec)
    return (
        _core.format_tensor(self, int(digits[1]))
        if digits
        else format(item(self), spec)
        if spec
        else str(self)
    )


# Stored pickles hold the names of the `unpickle_` functions and their arguments, and those of `Lod`. So the
# names must not change, and a new argument must be optional and come last.


@_add_method(Tensor, "__reduce__")
def _reduce_tensor(self: Tensor) -> tuple[Any, ...]:
    return unpickle_tensor, (_core.numpy_view(self.to("cpu")), str(self.dtype), self.lod, self.device)


def unpickle_tensor(bits: NDArray, dtype: str, lod: Lod, device: str = "cpu") -> Tensor:
    native = np.require(bits, bits.dtype.newbyteorder("="), "A")
    return Tensor(_core.from_numpy("the pickle", native, dtype), lod).to(device)


@_add_method(Lod, "__reduce__")
def _reduce_lod(self: Lod) -> tuple[Any, ...]:
    return Lod, ([self.offsets(level) for level in range(len(self))],)


@_add_method(RankTable, "__reduce__")
def _reduce_rank_table(self: RankTable) -> tuple[Any, ...]:
    return unpickle_rank_table, (self.lod,)


def unpickle_rank_table(lod: Lod) -> RankTable:
    rows = np.empty((lod.offsets()[-1], 0), np.float32)
    return _ops.lod_rank_table(Tensor(rows, lod), level=len(lod) - 1)


@_add_method(Lod, "lengths")
def lengths(self: Lod, level: int = -1) -> NDArray:
    """Returns the lengths at that level, which are the differences of its offsets."""
    return np.diff(self.offsets(level))


@_add_method(Lod, "__iter__")
def _levels(self: Lod) -> Iterator[list[int]]:
    return (self.offsets(level).tolist() for level in range(len(self)))


@_add_method(Lod, "__eq__")
def _equals(self: Lod, other: object) -> Any:
    if isinstance(other, Lod):
        return self._same_as(other)
    return list(self) == other if isinstance(other, list) else NotImplemented


_add_method(Lod, "tolist")(lambda self: list(_levels(self)))
_add_method(Lod, "__getitem__")(
    lambda self, key: list(self)[key] if isinstance(key, slice) else self.offsets(key).tolist()
)
_add_method(Lod, "__hash__")(lambda self: hash(tuple(map(tuple, self))))
