"""Refuses PyTorch tensors whose derivatives would be lost.

Only `raglan.torch` takes part in autograd. PyTorch would silently treat any other result as a constant.
"""

from __future__ import annotations

import sys
from typing import Any

from raglan._convert.detect import is_torch_tensor
from raglan._errors import Error


def check_not_differentiated(name: str, value: Any) -> None:
    """Refuses a PyTorch tensor that requires a gradient, or that has a forward-mode tangent."""
    if not is_torch_tensor(value):
        return
    torch = sys.modules["torch"]
    if value.requires_grad and torch.is_grad_enabled():
        raise Error(
            f"{name} requires a gradient, which this call would lose; use raglan.torch, or give its detach()",
            "unsupported",
        )
    _check_no_tangent(name, value)


def check_not_traced(name: str) -> None:
    """Refuses to read a tensor under `jit.trace` or `make_fx`, which would make the result a constant."""
    torch = sys.modules["torch"]
    is_in_make_fx = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.PROXY) is not None
    if is_in_make_fx or (hasattr(torch.jit, "trace") and torch.jit.is_tracing()):
        raise Error(
            f"{name} is being traced, and the trace would hold this call's result as a constant; "
            "use torch.compile or torch.export",
            "unsupported",
        )


def check_no_tangents_in(name: str, value: Any) -> None:
    """Refuses nested lists in which a one-element tensor has a forward-mode tangent.

    Tangents exist only inside PyTorch's `dual_level`, so the lists are not searched outside one.
    """
    forward_ad = sys.modules.get("torch.autograd.forward_ad")
    if forward_ad is None or getattr(forward_ad, "_current_level", 0) < 0:
        return
    if is_torch_tensor(value):
        _check_no_tangent(name, value)
    for item in value if isinstance(value, list | tuple) else ():
        check_no_tangents_in(name, item)


def detached(name: str, value: Any) -> Any:
    """Detaches a weight that a layer is about to copy. Nobody expects a gradient through that copy."""
    if not is_torch_tensor(value):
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
