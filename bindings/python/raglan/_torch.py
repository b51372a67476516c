"""PyTorch's tensors, both ways. PyTorch is imported only to make one."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from raglan import _core, _devices, _ragged
from raglan._core import Tensor
from raglan._types import Error


def is_tensor(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_plain_integers(value: Any) -> bool:
    return (
        is_tensor(value)
        and value.is_cpu
        and not value.is_nested
        and not value.is_sparse
        and str(value.dtype).startswith(("torch.int", "torch.uint"))
    )


def mark_as_written(value: Any) -> None:
    """So that PyTorch refuses a gradient that needed the old values."""
    if is_tensor(value):
        sys.modules["torch"].autograd.graph.increment_version(value)


class Storage:
    """Keeps the memory of a viewed tensor, which may be given other memory by `half()` or `set_()`."""

    __slots__ = ("_extent", "_storage")

    def __init__(self, value: Any) -> None:
        self._storage = value.untyped_storage()
        self._extent = (self._storage.data_ptr(), self._storage.nbytes())

    def forbid_resize(self) -> None:
        """PyTorch never resizes a storage that NumPy has viewed. It has no such promise for a GPU's."""
        if self._storage.device.type == "cpu" and self._storage.resizable():
            torch = sys.modules["torch"]
            torch.empty(0, dtype=torch.uint8, device="cpu").set_(self._storage).numpy()

    def check(self, name: str) -> None:
        if (self._storage.data_ptr(), self._storage.nbytes()) != self._extent:
            raise Error(
                f"{name} views a PyTorch tensor whose memory has since been moved, as by share_memory_() "
                "or resize_(); view that tensor again"
            )


def check_not_differentiated(name: str, value: Any) -> None:
    """PyTorch would take Raglan's result for a constant."""
    if not is_tensor(value):
        return
    torch = sys.modules["torch"]
    if value.requires_grad and torch.is_grad_enabled():
        raise Error(
            f"{name} requires a gradient, which Raglan does not compute; give its detach()", "unsupported"
        )
    _check_no_tangent(name, value)


def check_no_tangents_in(name: str, value: Any) -> None:
    """For nested lists, which may hold tensors of one element. They are read only inside a `dual_level`."""
    forward_ad = sys.modules.get("torch.autograd.forward_ad")
    if forward_ad is None or getattr(forward_ad, "_current_level", 0) < 0:
        return
    if is_tensor(value):
        _check_no_tangent(name, value)
    for item in value if isinstance(value, list | tuple) else ():
        check_no_tangents_in(name, item)


def detached(name: str, value: Any) -> Any:
    """For a parameter whose values are copied, so that no gradient is lost that anyone expects."""
    if not is_tensor(value):
        return value
    _check_no_tangent(name, value)
    return value.detach()


def _check_no_tangent(name: str, value: Any) -> None:
    if (
        not value.is_nested
        and sys.modules["torch"].autograd.forward_ad.unpack_dual(value).tangent is not None
    ):
        raise Error(
            f"{name} has a forward-mode tangent, which Raglan does not compute; give its detach()",
            "unsupported",
        )


def share(name: str, value: Any) -> Tensor | None:
    """A view, or None if its elements do not lie in memory as a tensor's do."""
    torch = sys.modules["torch"]
    check_not_differentiated(name, value)
    if not value.is_cpu and not value.is_cuda:
        raise Error(f"{name} is on the device {value.device}, expected the CPU or CUDA", "unsupported")
    if value.is_nested:
        return _share_jagged(name, value) if value.layout == torch.jagged else None
    if value.layout != torch.strided or value.is_quantized:
        raise Error(f"{name} is sparse or quantized, expected a dense tensor", "unsupported")
    if value.is_neg():
        return None
    if value.is_cuda and not _is_in_its_stream(value.device.index):
        with torch.cuda.device(value.device):
            return _core.from_capsule(name, _devices.capsule_of(value.detach()), False, Storage(value))
    # `__dlpack__` does the same, in five times as long.
    return _core.from_capsule(name, torch.utils.dlpack.to_dlpack(value), True, Storage(value))


def gather(name: str, value: Any) -> Tensor:
    """A copy of what `share` cannot view."""
    return (
        _ragged.from_sequences(name, value.unbind(), None) if value.is_nested else Tensor(value.resolve_neg())
    )


def _is_in_its_stream(index: int) -> bool:
    return bool(_devices.current_stream(index) == sys.modules["torch"].cuda.current_stream(index).cuda_stream)


def _share_jagged(name: str, value: Any) -> Tensor | None:
    if isinstance(value.shape[1], int):
        raise Error(f"{name} is not ragged in dimension 1; transpose it back", "invalid_shape")
    if value.lengths() is not None:  # There may be gaps between its sequences.
        return None
    offsets = value.offsets().cpu().numpy()
    values = share(name, value.values())
    return None if values is None else _core.with_lengths(values[offsets[0] : offsets[-1]], np.diff(offsets))


def from_tensor(tensor: Tensor) -> Any:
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
