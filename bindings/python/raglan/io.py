"""Reads and writes files of tensors."""

from __future__ import annotations

import os
from collections.abc import Mapping

from raglan import _core
from raglan._core import Tensor
from raglan._types import TensorLike

__all__ = ["read", "write_safetensors"]


def read(path: str | os.PathLike[str], *, mmap: bool = False) -> dict[str, Tensor]:
    """Reads `.npy`, `.npz`, safetensors, or a Paddle or MXNet file. The content decides the format.

    Tensors without names are named by their positions, in order: "0", "1" and so on. The tensors own their
    elements. With `mmap`, a safetensors file of 1 MiB or more is mapped instead, and the tensors view it.
    Rewriting that file in place then changes the tensors, or crashes the program.
    """
    tensors = _core.read_tensors(os.fsencode(path), bool(mmap))
    # safetensors sorts names alphabetically, so positions that were saved as names need reordering.
    positions = [str(position) for position in range(len(tensors))]
    return {name: tensors[name] for name in positions} if tensors.keys() == set(positions) else tensors


def write_safetensors(
    path: str | os.PathLike[str],
    tensors: Mapping[str, TensorLike],
    *,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Writes the tensors, and stores each LoD in the metadata.

    The file is replaced atomically, so a failure leaves the old file as it was.
    """
    _core.write_safetensors(os.fsencode(path), tensors, dict(metadata or {}))
