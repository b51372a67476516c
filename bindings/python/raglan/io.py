"""Tensor files."""

from __future__ import annotations

import os
from collections.abc import Mapping

from raglan import _core
from raglan._core import Tensor
from raglan._types import TensorLike

__all__ = ["read", "write_safetensors"]


def read(path: str | os.PathLike[str], *, mmap: bool = False) -> dict[str, Tensor]:
    """Reads `.npy`, `.npz`, safetensors, or what Paddle or MXNet saved, which it tells apart by content.

    Tensors without names go by their positions, in order: "0", "1" and so on. The tensors own their elements.
    With `mmap`, those of a safetensors file of 1 MiB or more view it instead. Rewriting that file in place
    then changes them, or crashes the program.
    """
    tensors = _core.read_tensors(os.fsencode(path), bool(mmap))
    # Once positions have been saved as names, safetensors has them in alphabetical order.
    positions = [str(position) for position in range(len(tensors))]
    return {name: tensors[name] for name in positions} if tensors.keys() == set(positions) else tensors


def write_safetensors(
    path: str | os.PathLike[str],
    tensors: Mapping[str, TensorLike],
    *,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Keeps each LoD in the metadata. It replaces the file in one step, so a failure leaves the old one."""
    _core.write_safetensors(os.fsencode(path), tensors, dict(metadata or {}))
