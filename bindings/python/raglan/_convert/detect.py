"""Recognizes the arrays of other libraries, without importing an optional package."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np


def is_torch_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_torch_cpu_integers(value: Any) -> bool:
    return (
        is_torch_tensor(value)
        and value.is_cpu
        and not value.is_nested
        and not value.is_sparse
        and str(value.dtype).startswith(("torch.int", "torch.uint"))
    )


def is_arrow(value: Any) -> bool:
    """Whether to read the value through Arrow.

    pandas exports every column to Arrow, but one that it stores in NumPy is better read as a NumPy array,
    unless it holds times.
    """
    exports_arrow = hasattr(value, "__arrow_c_array__") or hasattr(value, "__arrow_c_stream__")
    dtype = getattr(value, "dtype", None)
    return exports_arrow and (not isinstance(dtype, np.dtype) or dtype.kind in "mM")


def is_arrow_scalar(value: Any) -> bool:
    arrow = sys.modules.get("pyarrow")
    return arrow is not None and isinstance(value, arrow.Scalar)


def is_ragged(value: Any) -> bool:
    module = sys.modules.get("raglan.torch")
    return isinstance(value, getattr(module, "Ragged", ()))


def has_buffer(value: Any) -> bool:
    try:
        memoryview(value)
    except TypeError:
        return False
    return True
