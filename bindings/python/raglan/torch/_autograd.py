"""Records an operator's call for PyTorch's autograd, outside `torch.compile`."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import torch

from raglan._core import RankTable, Tensor
from raglan._errors import Error
from raglan.torch import _passes
from raglan.torch._passes import Call, Results, Slot


def run(call: Call, tensors: Sequence[torch.Tensor]) -> Results:
    if not torch.is_grad_enabled() or not any(tensor.requires_grad for tensor in tensors):
        return _passes.forward(call, tensors)
    slots: list[Slot] = []
    constants = {name: _snapshot(value) for name, value in call.constants.items()}
    outputs = _Operator.apply(call._replace(constants=constants), slots, *tensors)
    return Results(slots, list(outputs))


def _snapshot(value: Any) -> Any:
    """Copies an argument that is not a PyTorch tensor, because autograd cannot detect changes to it."""
    if value is None or isinstance(value, str | int | float | RankTable):
        return value
    return value.copy() if isinstance(value, Tensor) else copy.deepcopy(value)


class _Operator(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(
        ctx: Any, call: Call, output_slots: list[Slot], *tensors: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        op = call.op
        slots, outputs, saved = _passes.forward(call, tensors, saves=op.saves)
        output_slots.extend(slots)

        known = {
            slot.name: out
            for slot, out in zip(slots, outputs, strict=True)
            if op.is_needed(slot.name, call.constants)
        }
        if saved is not None:
            known["saved"] = saved
        unread = {given.name for given in op.inputs if given.lod_only}
        ctx.is_kept = [
            op.is_needed(slot.name, call.constants) if tensor.is_floating_point() else slot.name not in unread
            for slot, tensor in zip(call.slots, tensors, strict=True)
        ]
        ctx.save_for_backward(
            *known.values(), *(t for t, keeps in zip(tensors, ctx.is_kept, strict=True) if keeps)
        )
        ctx.call, ctx.known, ctx.output_slots = call, list(known), slots
        ctx.input_specs, ctx.output_specs = (
            [(t.shape, t.dtype, t.device) for t in all] for all in (tensors, outputs)
        )
        ctx.set_materialize_grads(False)
        ctx.mark_non_differentiable(*(out for out in outputs if not out.is_floating_point()))
        return tuple(outputs)

    @staticmethod
    def backward(ctx: Any, *grads: torch.Tensor | None) -> tuple[torch.Tensor | None, ...]:
        given = [grad for grad in grads if grad is not None]
        if not given:
            return (None,) * len(ctx.needs_input_grad)
        saved = ctx.saved_tensors
        kept = iter(saved[len(ctx.known) :])
        with torch.no_grad():
            tensors = [
                next(kept) if keeps else _zeros(*spec)
                for keeps, spec in zip(ctx.is_kept, ctx.input_specs, strict=True)
            ]
            output_grads = [
                (slot, _zeros(*spec) if grad is None else grad.to_dense())
                for slot, grad, spec in zip(ctx.output_slots, grads, ctx.output_specs, strict=True)
                if grad is not None or slot.in_list
            ]
            known = dict(zip(ctx.known, saved, strict=False))
            results = _passes.backward(ctx.call, tensors, ctx.needs_input_grad[2:], output_grads, known)
        if torch.is_grad_enabled():
            name = ctx.call.op.name
            results = [
                None if each is None else _FirstDerivative.apply(name, [each], *given, *saved)
                for each in results
            ]
        return None, None, *results


def _zeros(shape: torch.Size, dtype: torch.dtype, device: torch.device) -> torch.Tensor:
    """Zeros that take no memory."""
    return torch.zeros((), dtype=dtype, device=device).expand(shape)


class _FirstDerivative(torch.autograd.Function):  # type: ignore[misc]
    """Ties a gradient to all that it was computed from, and refuses to be differentiated.

    PyTorch's `once_differentiable` ties it only to the outputs' gradients. Where those are constants, it
    would take the second derivative to be 0.
    """

    @staticmethod
    def forward(ctx: Any, name: str, gradient: list[torch.Tensor], *_: torch.Tensor) -> torch.Tensor:
        ctx.op_name = name
        return gradient[0]

    @staticmethod
    def backward(ctx: Any, *_: torch.Tensor) -> None:
        raise Error(
            f"{ctx.op_name}: a second derivative is wanted, which Raglan does not compute", "unsupported"
        )
