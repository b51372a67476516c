"""Runs Raglan's calls on PyTorch's own threads.

After each of PyTorch's operators, its OpenMP threads spin for some milliseconds. Threads of Raglan's own would
have to compete with them for the cores.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from raglan import _core

T = TypeVar("T")

# Every OpenMP runtime for Linux has this function. A PyTorch without OpenMP has threads that do not spin.
_parallel = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)
_ADDRESS = ctypes.cast(_parallel, ctypes.c_void_p).value or 0


def on_pytorchs_threads(function: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    _core.borrow_threads(_ADDRESS, torch.get_num_threads())
    try:
        return function(*arguments, **options)
    finally:
        _core.borrow_threads(0, 0)
