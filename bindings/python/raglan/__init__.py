"""Tensor operators for dense and ragged batches, with gradients and text encoders.

>>> x = raglan.Tensor([1.0, 2.0, 6.0, 5.0], lod=[[0, 3, 3, 4]])
>>> raglan.sequence_pool(x, "average").tolist()
[3.0, 0.0, 5.0]
"""

import importlib
from typing import TYPE_CHECKING, Any

# Importing `_callbacks`, `_methods` and `_operators` completes the extension, `_core`.
from raglan import _callbacks, _methods, _operators, _ops, gradients, init, io  # noqa: F401
from raglan._core import (
    Lod,
    RankTable,
    Tensor,
    get_num_threads,
    release_cached_memory,
    set_num_threads,
    synchronize,
)
from raglan._core import version as __version__
from raglan._devices import DeviceInfo, devices, stream
from raglan._errors import Error
from raglan._layers import GRU, LSTM, RNN, Linear
from raglan._ops import *  # noqa: F403
from raglan._text.batches import TruncationWarning
from raglan._text.encoder import Encoder, Windows
from raglan._text.tokenizer import Tokenizer, Tokens
from raglan._types import DType, TensorLike

__all__ = [
    "GRU",
    "LSTM",
    "RNN",
    "DType",
    "DeviceInfo",
    "Encoder",
    "Error",
    "Linear",
    "Lod",
    "RankTable",
    "Tensor",
    "TensorLike",
    "Tokenizer",
    "Tokens",
    "TruncationWarning",
    "Windows",
    "__version__",
    "devices",
    "get_num_threads",
    "gradients",
    "init",
    "io",
    "release_cached_memory",
    "set_num_threads",
    "stream",
    "synchronize",
]
__all__ += _ops.__all__

if TYPE_CHECKING:
    from raglan import torch as torch
else:

    def __dir__() -> list[str]:
        return __all__

    def __getattr__(name: str) -> Any:
        if name == "torch":  # This module imports PyTorch, so it is loaded on first use.
            return importlib.import_module("raglan.torch")
        raise AttributeError(f"module 'raglan' has no attribute {name!r}")
