"""Tensor operators for dense and ragged batches.

>>> x = raglan.Tensor([1.0, 2.0, 6.0, 5.0], lod=[[0, 3, 3, 4]])
>>> raglan.sequence_pool(x, "average").tolist()
[3.0, 0.0, 5.0]
"""

from raglan import _methods, _ops, init  # noqa: F401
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
from raglan._ops import *  # noqa: F403
from raglan._types import DType, Error, TensorLike

__all__ = [
    "DType",
    "DeviceInfo",
    "Error",
    "Lod",
    "RankTable",
    "Tensor",
    "TensorLike",
    "__version__",
    "devices",
    "get_num_threads",
    "init",
    "release_cached_memory",
    "set_num_threads",
    "stream",
    "synchronize",
]
__all__ += _ops.__all__
