"""Asks another library's array for a DLPack capsule."""

from __future__ import annotations

from typing import Any

from raglan import _devices

_DLPACK_CUDA = (2, 13)  # DLPack's device types for CUDA memory and for CUDA managed memory.


def capsule_of(value: Any) -> object:
    """Returns the value's capsule.

    A CUDA producer is told our current stream, and DLPack requires it to make that stream wait for its own.
    """
    kind, index = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (1, 0)
    options = (
        {"stream": _devices.current_stream(index) or _devices.LEGACY_STREAM} if kind in _DLPACK_CUDA else {}
    )
    try:
        return value.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # A producer from before DLPack 1.0 has no `max_version`.
        return value.__dlpack__(**options)
