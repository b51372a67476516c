"""Runs Raglan's calls on PyTorch's own threads.

After each of PyTorch's operators, its OpenMP threads spin for some milliseconds. Threads of Raglan's own
would have to compete with them for the cores.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

import torch

from raglan import _core

T = TypeVar("T")

# Every OpenMP runtime for Linux has these functions. A PyTorch without OpenMP has threads that do not spin.
if torch.backends.openmp.is_available():
    _library = ctypes.CDLL(torch._C.__file__)
    _functions = _library.GOMP_parallel, _library.omp_get_thread_num, _library.omp_get_num_threads
    _core.set_open_mp(*(ctypes.cast(function, ctypes.c_void_p).value or 0 for function in _functions))


def on_pytorchs_threads(function: Callable[..., T], /, *arguments: Any, **options: Any) -> T:
    _core.borrow_threads(torch.get_num_threads())
    try:
        return function(*arguments, **options)
    finally:
        _core.borrow_threads(0)
