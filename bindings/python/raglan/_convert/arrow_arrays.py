"""Converts Arrow arrays to tensors, and back.

Each list type is a LoD level, and each fixed-size list inside those is a dimension.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from raglan import _core
from raglan._core import Tensor
from raglan._errors import Error
from raglan._types import NDArray


def to_numpy(name: str, value: Any) -> tuple[NDArray, list[NDArray]]:
    """Returns the values of an Arrow array or stream, and the lengths of its lists at each level."""
    return _unnest(name, _chunks_of(value))


def fields_to_numpy(
    name: str, value: Any, fields: Iterable[str] | None
) -> Iterator[tuple[str, NDArray, list[NDArray]]]:
    """Does the same for each field of the structs in an array's innermost lists."""
    chunks = _chunks_of(value)
    kind = chunks[0].type
    while _is_list(kind):
        kind = kind.value_type
    if not _pyarrow().types.is_struct(kind):
        raise Error(f"{name} holds Arrow's {kind}, expected structs", "invalid_dtype")
    known = [field.name for field in kind]
    for field in known if fields is None else [fields] if isinstance(fields, str) else fields:
        if known.count(field) != 1:
            raise Error(f"{name} has {known.count(field)} fields named {field!r}; its fields are {known}")
        yield field, *_unnest(f"the field {field!r}", chunks, known.index(field))


def _chunks_of(value: Any) -> list[Any]:
    pa = _pyarrow()
    column = pa.chunked_array([pa.array(value)] if hasattr(value, "__arrow_c_array__") else value)
    return [chunk for chunk in column.chunks if len(chunk) > 0] or [pa.nulls(0, column.type)]


def _unnest(name: str, chunks: list[Any], field: int | None = None) -> tuple[NDArray, list[NDArray]]:
    """Removes one list type at a time from the chunks, until only the values remain.

    Of the first struct on the way, it keeps the field with the number `field`.
    """
    pa = _pyarrow()
    lengths: list[NDArray] = []
    shape = [sum(map(len, chunks))]
    while True:
        kind, nulls = chunks[0].type, sum(chunk.null_count for chunk in chunks)
        if isinstance(kind, pa.FixedShapeTensorType):
            flat, _ = _unnest(name, [chunk.storage for chunk in chunks])
            # `kind.shape` is the physical shape, and `permutation` gives the logical order of its axes.
            order = [len(shape) + axis for axis in kind.permutation or range(len(kind.shape))]
            return flat.reshape(shape + list(kind.shape)).transpose(*range(len(shape)), *order), lengths
        if isinstance(kind, pa.BaseExtensionType):
            raise Error(
                f"{name} has Arrow's extension type {kind.extension_name}, whose meaning is unknown here; "
                "give its storage",
                "invalid_dtype",
            )
        if pa.types.is_dictionary(kind):
            if "string" in str(kind.value_type):
                raise Error(
                    f"{name} holds categories; give their codes, such as Polars' to_physical()",
                    "invalid_dtype",
                )
            chunks = [chunk.dictionary_decode() for chunk in chunks]
        elif nulls > 0:
            what = "lists" if _is_list(kind) else "values"
            in_polars = "list.eval(polars.element().fill_null(0)) or list.drop_nulls()"
            raise Error(
                f"{name} has nulls, in {nulls} of its {math.prod(shape)} {what}; fill or drop them first, "
                f"in Polars with {in_polars if lengths else 'fill_null() or drop_nulls()'}"
                + ("" if lengths else ", or in pyarrow with fill_null() or drop_null()")
            )
        elif pa.types.is_struct(kind) and field is not None:
            chunks, field = [chunk.field(field) for chunk in chunks], None
        elif pa.types.is_fixed_size_list(kind):
            shape.append(kind.list_size)
            chunks = [chunk.flatten() for chunk in chunks]
        elif _is_list(kind):
            lengths += [np.full(math.prod(shape[:axis]), shape[axis]) for axis in range(1, len(shape))]
            lengths.append(_concatenate([chunk.value_lengths().to_numpy() for chunk in chunks]))
            chunks = [chunk.flatten() for chunk in chunks]
            shape = [sum(map(len, chunks))]
        else:
            return _concatenate([_values_of(name, chunk) for chunk in chunks]).reshape(shape), lengths


def _concatenate(parts: list[NDArray]) -> NDArray:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _is_list(kind: Any) -> bool:
    return hasattr(kind, "value_field")


def _values_of(name: str, array: Any) -> NDArray:
    types, kind = _pyarrow().types, array.type
    if types.is_null(kind):  # Arrow infers this type for lists that are all empty.
        return np.empty(0, np.float32)
    if types.is_struct(kind):
        raise Error(
            f"{name} holds structs, or is a table; Tensor.from_struct gives a tensor for each field",
            "invalid_dtype",
        )
    if types.is_timestamp(kind) or types.is_date(kind) or types.is_time(kind) or types.is_duration(kind):
        array = array.view(f"int{kind.bit_width}")
    elif not (types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind)):
        remedy = (
            "replace each text by a number, such as its category's code"
            if "string" in str(kind)
            else "cast it"
        )
        raise Error(
            f"{name} holds Arrow's {kind}, expected one column of numbers or of lists of them; "
            f"leave it out, or {remedy}",
            "invalid_dtype",
        )
    values: NDArray = array.to_numpy(zero_copy_only=False)
    return values


def from_tensor(tensor: Tensor) -> Any:
    """Implements `Tensor.to_arrow`."""
    pa = _pyarrow()
    if tensor.ndim == 0 or tensor.dtype == "bfloat16":
        raise Error("Arrow has no arrays of rank 0 or of bfloat16; reshape or cast the tensor", "unsupported")
    array = pa.array(_core.numpy_view(tensor).ravel())
    for axis in reversed(range(1, tensor.ndim)):
        kind = pa.list_(array.type, tensor.shape[axis])
        array = pa.Array.from_buffers(kind, math.prod(tensor.shape[:axis]), [None], children=[array])
    for level in reversed(range(len(tensor.lod))):
        array = pa.LargeListArray.from_arrays(tensor.lod.offsets(level), array)
    return array


def _pyarrow() -> Any:
    try:
        import pyarrow
    except ImportError as error:
        raise Error("Arrow arrays and Polars columns need the package pyarrow", "unsupported") from error
    return pyarrow
