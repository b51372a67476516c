"""What every function of `raglan.torch` does: it takes its arguments apart, and puts the results together."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import torch
from torch.autograd import forward_ad

from raglan import _ops
from raglan._convert.torch_tensors import check_axis
from raglan._errors import Error
from raglan.torch import _autograd, _compiled, _passes, _shapes
from raglan.torch._declarations import Input, Operator
from raglan.torch._operands import Operand
from raglan.torch._passes import Call, Slot
from raglan.torch._ragged import Levels, Ragged, is_jagged, joined, split


def call(op: Operator, inputs: dict[str, Any], options: dict[str, Any]) -> Any:
    if not torch.compiler.is_compiling():
        return _call_eagerly(op, inputs, options)
    operands, constants, as_jagged = _taken_apart(op, inputs, options)
    # A custom operator would drop a forward-mode tangent, which the eager call refuses.
    has_tangents = any(forward_ad.unpack_dual(each.tensor).tangent is not None for each in operands)
    planned = None if has_tangents else _shapes.planned(op, operands, constants)
    if planned is None:
        return torch.compiler.disable(_call_eagerly)(op, inputs, options)
    return _put_together(op, options, _compiled.run(op, operands, constants, planned), as_jagged)


def _call_eagerly(op: Operator, inputs: dict[str, Any], options: dict[str, Any]) -> Any:
    operands, constants, as_jagged = _taken_apart(op, inputs, options)
    slots = [Slot(each.name, each.in_list, each.levels.lod if each.levels else None) for each in operands]
    tensors = [each.tensor for each in operands]
    if op.outputs[0].kind == "rank_table":
        return _passes.result_of(Call(op, slots, constants), tensors)
    found = _autograd.run(Call(op, slots, constants), tensors)

    def levels_of(slot: Slot) -> Levels | None:
        if slot.lod is None:
            return None
        # PyTorch takes two jagged tensors to have the same sequences only if they share their offsets.
        same = (each.levels for each in operands if each.levels and each.levels.lod._same_as(slot.lod))
        return next(same, None) or Levels.of_lod(slot.lod)

    results = [
        Operand(slot.name, slot.in_list, tensor, levels_of(slot))
        for slot, tensor in zip(found.slots, found.tensors, strict=True)
    ]
    return _put_together(op, options, results, as_jagged)


def _taken_apart(
    op: Operator, inputs: dict[str, Any], options: dict[str, Any]
) -> tuple[list[Operand], dict[str, Any], bool]:
    """Returns PyTorch's tensors, the other arguments, and whether the first ragged input is jagged."""
    operands = []
    forms = []
    constants = {name: _as_constant(op, name, value) for name, value in options.items()}
    for declared in op.inputs:
        given = inputs[declared.name]
        in_list = declared.kind == "list" and isinstance(
            given, list | tuple | Iterator | torch.nn.ParameterList
        )
        items = list(given) if in_list else [given]
        if not any(isinstance(item, torch.Tensor | Ragged) for item in items):
            if op.has_gradient and _requires_grad(given):
                raise Error(
                    f"{op.name}: {declared.name} is a list of tensors that require gradients. "
                    "Join them with torch.stack or Ragged.from_sequences"
                )
            constants[declared.name] = items if in_list else given
            continue
        check_axis(f"{op.name}: {declared.name}", items, options.get("axis"))
        for item in items:
            rows, levels = split(f"{op.name}: {declared.name}", item)
            operands.append(Operand(declared.name, in_list, _prepared(op, declared, rows), levels))
            if levels is not None:
                forms.append(is_jagged(item))
    return operands, constants, len(forms) > 0 and forms[0]


def _requires_grad(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return any(_requires_grad(item) for item in value)
    return isinstance(value, torch.Tensor) and value.requires_grad and torch.is_grad_enabled()


def _as_constant(op: Operator, name: str, value: Any) -> Any:
    if _requires_grad(value):
        raise Error(
            f"{op.name}: {name} requires a gradient, but it is an attribute, which has none", "unsupported"
        )
    return value


def _prepared(op: Operator, declared: Input, rows: Any) -> torch.Tensor:
    if not isinstance(rows, torch.Tensor):
        raise Error(
            f"{op.name}: {declared.name} holds a {type(rows).__name__}, expected only PyTorch's tensors"
        )
    if declared.lod_only or not op.has_gradient:
        rows = rows.detach()
    if not declared.on_device:
        return rows.cpu()
    is_half = rows.dtype in (torch.float16, torch.bfloat16)
    return rows.float() if is_half and torch.is_autocast_enabled(rows.device.type) else rows


def _put_together(op: Operator, options: dict[str, Any], results: list[Operand], as_jagged: bool) -> Any:
    outputs = op.outputs_for(options)
    values = []
    for output in outputs:
        items = [joined(each.tensor, each.levels, as_jagged) for each in results if each.name == output.name]
        values.append(items if output.kind == "list" else items[0])
    if len(values) == 1:
        return values[0]
    name = op.name + "".join(f"_with_{output.name}" for output in outputs if output.optional)
    return getattr(_ops, name.title().replace("_", "") + "Outputs")(*values)
