"""Raglan's operators on PyTorch's tensors, with gradients. Importing this package imports PyTorch."""

from raglan.torch import _functions
from raglan.torch._conversion import convert
from raglan.torch._crf import CRF
from raglan.torch._embedding_bag import EmbeddingBag
from raglan.torch._functions import *  # noqa: F403
from raglan.torch._ragged import Ragged
from raglan.torch._recurrent import GRU, LSTM, RNN

__all__ = ["CRF", "GRU", "LSTM", "RNN", "EmbeddingBag", "Ragged", "convert"]
__all__ += _functions.__all__

# Pickles then name no private module.
for _type in (CRF, GRU, LSTM, RNN, EmbeddingBag, Ragged):
    _type.__module__ = __name__
