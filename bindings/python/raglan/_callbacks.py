"""Registers the Python functions and classes that the C++ extension calls, when it is imported.

`callbacks.h` declares them for C++, and `_core.pyi` for the type checker.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from raglan import _core, _devices, _ops
from raglan._convert import dispatch, gradients, python_numbers, sequences, torch_tensors
from raglan._errors import Error
from raglan._types import DType, dtype_name
from raglan.init import _run_custom_fill

if TYPE_CHECKING:
    from zipfile import ZipFile


def _open_zip(size: int, read_at: Callable[[int, int], bytes]) -> ZipFile:
    # Importing zipfile takes time, and most programs never read an archive.
    from raglan._zip import open_archive

    return open_archive(size, read_at)


_core.register_callbacks(
    error_type=Error,
    dtype_type=DType,
    output_types={name: value for name in _ops.__all__ if isinstance(value := getattr(_ops, name), type)},
    as_tensor=dispatch.as_tensor,
    as_destination=dispatch.as_destination,
    as_dtype=dispatch.as_dtype,
    as_integers=dispatch.as_integers,
    flatten_numbers=python_numbers.flatten,
    split_levels=sequences.split_levels,
    dtype_name=dtype_name,
    check_not_differentiated=gradients.check_not_differentiated,
    check_axis=torch_tensors.check_axis,
    current_stream=_devices.current_stream,
    current_stream_object=_devices.current_stream_object,
    run_custom_fill=_run_custom_fill,
    open_zip=_open_zip,
)
