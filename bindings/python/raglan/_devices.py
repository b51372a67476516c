"""The devices, and the CUDA stream that calls run in."""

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
from raglan._types import Error

_DLPACK_CUDA = (2, 13)  # Plain and managed.
_LEGACY_STREAM = 1
_ANY_DEVICE = -1


class _Stream(NamedTuple):
    handle: int
    given: object  # This object may own the stream, so tensors imported inside the block keep it alive.


_chosen: ContextVar[Mapping[int, _Stream]] = ContextVar("raglan_streams", default=MappingProxyType({}))


@dataclass(frozen=True)
class DeviceInfo:
    device: str
    name: str
    memory_bytes: int


DeviceInfo.__module__ = "raglan"


def devices() -> list[DeviceInfo]:
    """The CPU, and each GPU. To learn why one is missing, move a tensor to it."""
    return [DeviceInfo(*found) for found in _core.list_devices()]


@contextmanager
def stream(stream: Any, *, device: object = None) -> Iterator[None]:
    """Runs this thread's or task's calls in a CUDA stream: PyTorch's, CuPy's, or a handle as an integer.

    A handle is for whichever device a call is on, unless `device` names one. Outside the block,
    calls run in PyTorch's current stream if PyTorch uses CUDA, and else in the default one.
    Whatever uses a result of the block later waits for it, and the stream may be destroyed after the block.
    """
    index = _index_of(device or getattr(stream, "device", None), getattr(stream, "device_id", _ANY_DEVICE))
    chosen = _Stream(_handle_of(stream), stream)
    token = _chosen.set({**({} if index == _ANY_DEVICE else _chosen.get()), index: chosen})
    try:
        yield
    finally:
        _chosen.reset(token)
        _core.leave_stream(chosen.handle)


def current_stream(index: int) -> int:
    """Its handle, which is 0 for the default one."""
    if chosen := _chosen_for(index):
        handle = chosen.handle
    else:
        torch = sys.modules.get("torch")
        in_use = torch is not None and torch.cuda.is_initialized()
        handle = sys.modules["torch"].cuda.current_stream(index).cuda_stream if in_use else 0
    return 0 if handle == _LEGACY_STREAM else handle


def current_stream_object(index: int) -> object:
    chosen = _chosen_for(index)
    return chosen and chosen.given


def _chosen_for(index: int) -> _Stream | None:
    return _chosen.get().get(index, _chosen.get().get(_ANY_DEVICE))


def capsule_of(value: Any) -> object:
    """By DLPack's rule, a producer on CUDA makes the stream that it is told of wait for its own."""
    kind, index = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (1, 0)
    options = {"stream": current_stream(index) or _LEGACY_STREAM} if kind in _DLPACK_CUDA else {}
    try:
        return value.__dlpack__(max_version=(1, 0), **options)
    except TypeError:
        return value.__dlpack__(**options)


def _index_of(device: object, otherwise: int) -> int:
    if device is None or hasattr(device, "device_id"):
        return int(getattr(device, "device_id", otherwise))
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
