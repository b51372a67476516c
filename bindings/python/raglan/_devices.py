"""Lists the devices, and chooses the CUDA stream that calls run in."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

from raglan import _core
from raglan._errors import Error

LEGACY_STREAM = 1  # The number that CUDA and DLPack use for the legacy default stream.
_ANY_DEVICE = -1


class _Stream(NamedTuple):
    handle: int
    source: (
        object  # The caller's object. It may own the stream, so tensors imported in the block keep it alive.
    )


_chosen: ContextVar[Mapping[int, _Stream]] = ContextVar("raglan_streams", default=MappingProxyType({}))


@dataclass(frozen=True)
class DeviceInfo:
    device: str
    name: str
    memory_bytes: int


DeviceInfo.__module__ = "raglan"


def devices() -> list[DeviceInfo]:
    """Lists the CPU and each GPU. To learn why a GPU is missing, move a tensor to it and read the error."""
    return [DeviceInfo(*found) for found in _core.list_devices()]


@contextmanager
def stream(stream: Any, *, device: object = None) -> Iterator[None]:
    """Runs this thread's or task's calls in a CUDA stream: PyTorch's, CuPy's, or a handle as an integer.

    A bare handle applies to whichever device a call runs on, unless `device` names one. Outside the block,
    calls run in PyTorch's current stream if PyTorch uses CUDA, and otherwise in the default stream.
    Any later use of a result from the block waits for that result. The stream may be destroyed after the
    block.
    """
    index = _index_of(device or getattr(stream, "device", None), getattr(stream, "device_id", _ANY_DEVICE))
    chosen = _Stream(_handle_of(stream), stream)
    token = _chosen.set({**({} if index == _ANY_DEVICE else _chosen.get()), index: chosen})
    try:
        yield
    finally:
        _chosen.reset(token)
        _core.release_stream(chosen.handle)


def current_stream(index: int) -> int:
    """Returns the handle of the stream that calls on CUDA device `index` run in. The default stream is 0."""
    if chosen := _chosen_for(index):
        handle = chosen.handle
    else:
        torch = sys.modules.get("torch")
        in_use = torch is not None and torch.cuda.is_initialized()
        handle = sys.modules["torch"].cuda.current_stream(index).cuda_stream if in_use else 0
    return 0 if handle == LEGACY_STREAM else handle


def current_stream_object(index: int) -> object:
    """Returns the object that was passed to `stream` for CUDA device `index`, or None outside a block."""
    chosen = _chosen_for(index)
    return chosen and chosen.source


def _chosen_for(index: int) -> _Stream | None:
    return _chosen.get().get(index, _chosen.get().get(_ANY_DEVICE))


def _index_of(device: object, default: int) -> int:
    if device is None or hasattr(device, "device_id"):
        return int(getattr(device, "device_id", default))
    kind, _, index = _core.device_name(device).partition(":")
    if kind != "cuda":
        raise Error(f"device is {kind}, but only CUDA takes a stream")
    return int(index)


def _handle_of(stream: Any) -> int:
    if hasattr(stream, "__cuda_stream__"):
        handle = stream.__cuda_stream__()[1]
    else:
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if not hasattr(handle, "__index__") or not 0 <= operator.index(handle) < 2**64:
        raise Error(f"stream is {stream!r}, expected a CUDA stream or its handle")
    return operator.index(handle)
