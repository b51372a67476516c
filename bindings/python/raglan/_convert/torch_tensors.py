"""Converts PyTorch tensors to Raglan's, and back. Only the conversion back imports PyTorch."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from raglan import _core, _devices
from raglan._convert import dlpack, gradients
from raglan._convert.detect import is_ragged, is_torch_tensor
from raglan._core import Tensor
from raglan._errors import Error


def mark_as_written(value: Any) -> None:
    """Increments a tensor's version, so that PyTorch refuses a backward pass that needs the old values."""
    if is_torch_tensor(value) or is_ragged(value):
        sys.modules["torch"].autograd.graph.increment_version(value.values if is_ragged(value) else value)


class StorageGuard:
    """Keeps the memory of a viewed PyTorch tensor alive, and detects when PyTorch moves it.

    Holding the tensor would not be enough, because `half()` and `set_()` give it another storage.
    The extension calls `make_non_resizable` and `check`.
    """

    __slots__ = ("_extent", "_storage")

    def __init__(self, value: Any) -> None:
        self._storage = value.untyped_storage()
        self._extent = (self._storage.data_ptr(), self._storage.nbytes())

    def make_non_resizable(self) -> None:
        """Views the storage from NumPy, after which PyTorch never resizes it. A GPU has no equivalent."""
        if self._storage.device.type == "cpu" and self._storage.resizable():
            torch = sys.modules["torch"]
            torch.empty(0, dtype=torch.uint8, device="cpu").set_(self._storage).numpy()

    def check(self, name: str) -> None:
        if (self._storage.data_ptr(), self._storage.nbytes()) != self._extent:
            raise Error(
                f"{name} views a PyTorch tensor whose memory has since been moved, as by share_memory_() "
                "or resize_(); view that tensor again"
            )


def view(name: str, value: Any) -> Tensor | None:
    """Returns a tensor that shares the value's memory, or None if Raglan cannot describe its layout."""
    torch = sys.modules["torch"]
    gradients.check_not_differentiated(name, value)
    gradients.check_not_traced(name)
    if not value.is_cpu and not value.is_cuda:
        raise Error(f"{name} is on the device {value.device}, expected the CPU or CUDA", "unsupported")
    if value.is_nested:
        return _view_jagged(name, value) if value.layout == torch.jagged else None
    if value.layout != torch.strided or value.is_quantized:
        raise Error(f"{name} is sparse or quantized, expected a dense tensor", "unsupported")
    if value.is_neg():
        return None
    if value.is_cuda and not _uses_pytorchs_stream(value.device.index):
        with torch.cuda.device(value.device):
            return _core.from_capsule(name, dlpack.capsule_of(value.detach()), False, StorageGuard(value))
    # `__dlpack__` would do the same, but takes five times as long.
    return _core.from_capsule(name, torch.utils.dlpack.to_dlpack(value), True, StorageGuard(value))


def check_axis(name: str, value: Any, axis: Any) -> None:
    """Refuses a positive axis for a nested tensor, or a list of them, since it has two meanings.

    PyTorch counts one dimension for the sequences and one for their rows, where Raglan has one for all rows.
    """
    items = value if isinstance(value, list | tuple) else [value]
    is_nested = any(is_torch_tensor(item) and item.is_nested for item in items)
    if is_nested and hasattr(axis, "__index__") and axis > 0:
        raise Error(
            f"{name} is a nested PyTorch tensor, whose dimensions Raglan counts as those of its values(), "
            f"so axis {int(axis)} is ambiguous; give a negative axis, or use a sequence operator, such as "
            "sequence_pool or sequence_softmax, to work along each sequence"
        )


def _uses_pytorchs_stream(index: int) -> bool:
    return bool(_devices.current_stream(index) == sys.modules["torch"].cuda.current_stream(index).cuda_stream)


def _view_jagged(name: str, value: Any) -> Tensor | None:
    if isinstance(value.shape[1], int):
        raise Error(f"{name} is not ragged in dimension 1; transpose it back", "invalid_shape")
    if value.lengths() is not None:  # There may be gaps between its sequences.
        return None
    offsets = value.offsets().cpu().numpy()
    values = view(name, value.values())
    return None if values is None else _core.with_lengths(values[offsets[0] : offsets[-1]], np.diff(offsets))


def from_tensor(tensor: Tensor) -> Any:
    """Implements `Tensor.to_torch`."""
    import torch

    if len(tensor.lod) > 1:
        raise Error(
            f"the tensor has {len(tensor.lod)} LoD levels, but a jagged tensor has one", "invalid_lod"
        )
    # PyTorch has neither read-only tensors nor negative strides.
    viewable = not tensor.is_read_only and all(stride >= 0 for stride in tensor.strides)
    values = torch.from_dlpack(tensor if viewable else tensor.copy())
    if not tensor.lod:
        return values
    lengths = tensor.lod.lengths().tolist()
    return torch.nested.nested_tensor_from_jagged(
        values,
        torch.tensor(tensor.lod.offsets(), device=values.device),
        min_seqlen=min(lengths, default=0),
        max_seqlen=max(lengths, default=0),
    )
