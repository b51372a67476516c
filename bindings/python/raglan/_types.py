"""`DType`, and the type aliases that annotate arguments."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, Protocol, SupportsIndex, TypeAlias

import numpy as np

Precision: TypeAlias = Literal["float32", "bfloat16", "int8"]


class DType(str):
    """The name of a dtype. It also compares equal to the NumPy and PyTorch dtypes of that name."""

    __module__ = "raglan"
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return str.__eq__(self, dtype_name(other))

    def __ne__(self, other: object) -> bool:
        return not self == other


def dtype_name(dtype: Any) -> str:
    if isinstance(dtype, str):
        return str(dtype)
    if isinstance(dtype, np.dtype | type):
        try:
            return str(np.dtype(dtype).name)
        except TypeError:
            pass
    return str(dtype).removeprefix("torch.")


def precision_in_repr(precision: str) -> str:
    """A layer's `repr` shows its precision only if that is not the default."""
    return "" if precision == "float32" else f", precision={precision}"


class HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class HasArray(Protocol):
    def __array__(self) -> Any: ...


class HasArrow(Protocol):
    def __arrow_c_stream__(self) -> Any: ...


class HasBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


Array: TypeAlias = HasDLPack | HasArray | HasArrow | HasBuffer
TensorLike: TypeAlias = Array | Sequence[Any] | float
DTypeLike: TypeAlias = object
Integers: TypeAlias = Iterable[SupportsIndex] | Array | int
Levels: TypeAlias = Iterable[Integers] | Integers
NDArray: TypeAlias = "np.ndarray[Any, Any]"
