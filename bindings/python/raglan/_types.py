"""The small types that every other module uses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np


def printable(text: str) -> str:
    """With an escape in place of each character, but a tab, that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)


class Error(ValueError):
    """A refused call. `code` names the kind of fault, such as "invalid_shape"."""

    __module__ = "raglan"

    def __init__(self, message: str, code: str = "invalid_argument") -> None:
        super().__init__(printable(message))
        self.code = code


class DType(str):
    """A dtype's name. It also equals NumPy's and PyTorch's dtypes of that name."""

    __module__ = "raglan"
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        return str.__eq__(self, name_of_dtype(other))

    def __ne__(self, other: object) -> bool:
        return not self == other


def name_of_dtype(dtype: Any) -> str:
    if isinstance(dtype, str):
        return str(dtype)
    if isinstance(dtype, np.dtype | type):
        try:
            return str(np.dtype(dtype).name)
        except TypeError:
            pass
    return str(dtype).removeprefix("torch.")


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


class Frozen:
    """Refuses to set a public attribute, which would do nothing. A user's subclass may have its own."""

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_") and type(self).__module__ == "raglan":
            raise AttributeError(
                f"{name} cannot be set: a raglan.{type(self).__name__} never changes once it is made"
            )
        super().__setattr__(name, value)
