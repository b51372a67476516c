"""Tensor files."""

from __future__ import annotations

import os
import zlib
from collections.abc import Mapping
from typing import Any
from zipfile import BadZipFile

import numpy as np

from raglan import _arrays, _core
from raglan._core import Tensor
from raglan._types import Error, TensorLike

__all__ = ["read", "write_safetensors"]


def read(path: str | os.PathLike[str]) -> dict[str, Tensor]:
    """Reads `.npy`, `.npz`, safetensors, or what Paddle or MXNet saved, which it tells apart by content.

    Tensors without names go by their positions: "0", "1" and so on.
    """
    return {name: _arrays.as_tensor(f"{path}: {name}", value) for name, value in _contents(path).items()}


def write_safetensors(
    path: str | os.PathLike[str],
    tensors: Mapping[str, TensorLike],
    *,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Keeps each LoD in the metadata. It replaces the file in one step, so a failure leaves the old one."""
    _core.write_safetensors(os.fsencode(path), tensors, dict(metadata or {}))


def _contents(path: str | os.PathLike[str]) -> Mapping[str, Any]:
    """Those of an `.npz` file are NumPy's arrays, of any dtype."""
    if not _is_zip(path):
        return _core.read_tensors(os.fsencode(path))
    try:
        with np.load(path) as archive:
            if any(name.endswith(".pkl") for name in archive):
                raise Error(f"{path}: it holds a pickle, which is never read; use torch.load", "unsupported")
            return dict(archive)
    except Error:
        raise
    except (BadZipFile, EOFError, OSError, ValueError, zlib.error) as error:
        raise Error(f"{path}: it is not a whole .npz file: {error}", "invalid_file") from error


def _is_zip(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        return file.read(4) in (b"PK\3\4", b"PK\5\6")
