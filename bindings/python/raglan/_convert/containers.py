"""Tells an ordered container of items from an object that is merely iterable, such as a dict."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, MappingView, Set
from typing import Any

from raglan._errors import Error


def items_of(name: str, value: Any, expected: str) -> Iterator[Any]:
    """Returns an iterator over a list, an array, a column or an iterator, and refuses anything else."""
    check_not_record(name, value)
    if reason := _reason_to_refuse(value):
        raise Error(f"{name} is of type {type(value).__name__}, {reason}; expected {expected}")
    items: Iterator[Any] = iter(value)
    return items


def check_not_record(name: str, value: Any) -> None:
    """Refuses a named tuple of arrays, such as a `PackedSequence`. Its fields are not sequences."""
    if type(value) is tuple or not isinstance(value, tuple):
        return
    if type(value).__name__ == "PackedSequence":
        raise Error(f"{name} is a PackedSequence; give torch.nn.utils.rnn.unpack_sequence of it")
    is_named = hasattr(value, "_fields") or hasattr(value, "n_fields")
    if is_named and any(getattr(field, "ndim", 0) > 0 for field in value):
        raise Error(f"{name} is a {type(value).__name__}, a named tuple of arrays; give one of its fields")


def _reason_to_refuse(value: Any) -> str | None:
    if isinstance(value, str | bytes | bytearray | os.PathLike) or getattr(value, "ndim", 1) == 0:
        return "which is one item"
    if hasattr(value, "columns") or isinstance(getattr(value, "column_names", None), list):
        return "a table, so pick a column"
    if hasattr(value, "keys") and not hasattr(value, "ndim"):  # A pandas Series has keys too.
        return "a mapping, so give its values()"
    if isinstance(value, Set) and not isinstance(value, MappingView):
        return "which has no order"
    if not isinstance(value, Iterable) and not hasattr(value, "__getitem__"):
        return "which has no items"
    return None
