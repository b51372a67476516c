"""Two custom operators, through which `torch.compile` traces any planned call and its backward pass.

A custom operator takes only tensors and plain values. So the offsets follow the other tensors in one list,
and the rest of the call is the text of a Python literal.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import torch

from raglan._errors import Error
from raglan.torch import _passes
from raglan.torch._declarations import OPERATORS, Operator
from raglan.torch._operands import Operand
from raglan.torch._passes import Call, Slot
from raglan.torch._ragged import Levels
from raglan.torch._shapes import Planned


def run(
    op: Operator, operands: list[Operand], constants: dict[str, Any], planned: list[Planned]
) -> list[Operand]:
    levels = [() if each.levels is None else each.levels.tensors for each in operands]
    slots = tuple([(each.name, each.in_list, len(own)) for each, own in zip(operands, levels, strict=True)])
    # A float is written as a string, because "inf" is no literal.
    values = tuple(
        [
            (name, isinstance(value, float), str(value) if isinstance(value, float) else value)
            for name, value in constants.items()
        ]
    )
    results = tuple([(len(plan.shape), str(plan.dtype)) for plan in planned])
    tensors = [each.tensor for each in operands] + [level for own in levels for level in own]
    outputs = _forward(
        repr((op.name, slots, values, results)), tensors, [size for plan in planned for size in plan.shape]
    )
    return [
        Operand(output.name, False, tensor, plan.levels)
        for output, tensor, plan in zip(op.outputs_for(constants), outputs, planned, strict=True)
    ]


@lru_cache(maxsize=1024)
def _parsed(text: str) -> tuple[Operator, Any, dict[str, Any], Any]:
    name, slots, values, results = ast.literal_eval(text)
    return (
        OPERATORS[name],
        slots,
        {key: float(value) if is_float else value for key, is_float, value in values},
        results,
    )


def _call_of(text: str, tensors: Sequence[torch.Tensor]) -> Call:
    op, slots, constants, _ = _parsed(text)
    offsets = iter(tensors[len(slots) :])
    lods = [
        Levels(tuple(next(offsets) for _ in range(depth))).lod if depth else None for _, _, depth in slots
    ]
    return Call(
        op, [Slot(name, in_list, lod) for (name, in_list, _), lod in zip(slots, lods, strict=True)], constants
    )


def _specs_of(text: str, sizes: Sequence[int]) -> list[tuple[list[int], torch.dtype]]:
    rest = iter(sizes)
    return [
        ([next(rest) for _ in range(rank)], getattr(torch, dtype.removeprefix("torch.")))
        for rank, dtype in _parsed(text)[3]
    ]


@torch.library.custom_op("raglan::forward", mutates_args=())  # type: ignore[untyped-decorator]
def _forward(text: str, tensors: Sequence[torch.Tensor], sizes: Sequence[int]) -> list[torch.Tensor]:
    call = _call_of(text, tensors)
    with torch.no_grad():
        outputs = _passes.forward(call, tensors[: len(call.slots)]).tensors
    found = [(list(output.shape), output.dtype) for output in outputs]
    if found != _specs_of(text, sizes):
        raise Error(
            f"{call.op.name}: the results are {found}, but {_specs_of(text, sizes)} was compiled", "internal"
        )
    return outputs


@_forward.register_fake  # type: ignore[untyped-decorator]
def _fake_forward(text: str, tensors: Sequence[torch.Tensor], sizes: Sequence[int]) -> list[torch.Tensor]:
    return [tensors[0].new_empty(shape, dtype=dtype) for shape, dtype in _specs_of(text, sizes)]


@torch.library.custom_op("raglan::backward", mutates_args=())  # type: ignore[untyped-decorator]
def _backward(
    text: str,
    tensors: Sequence[torch.Tensor],
    is_wanted: Sequence[bool],
    grads: Sequence[torch.Tensor],
    needed: Sequence[torch.Tensor],
) -> list[torch.Tensor]:
    """`grads` has a gradient for each float output. Float outputs are declared before the others."""
    call = _call_of(text, tensors)
    names = [output.name for output in call.op.outputs]
    known = dict(
        zip([name for name in names if call.op.is_needed(name, call.constants)], needed, strict=True)
    )
    output_grads = [(Slot(name, False, None), grad) for name, grad in zip(names, grads, strict=False)]
    with torch.no_grad():
        results = _passes.backward(call, tensors[: len(call.slots)], is_wanted, output_grads, known)
    return [result for result in results if result is not None]


@_backward.register_fake  # type: ignore[untyped-decorator]
def _fake_backward(
    text: str,
    tensors: Sequence[torch.Tensor],
    is_wanted: Sequence[bool],
    grads: Sequence[torch.Tensor],
    needed: Sequence[torch.Tensor],
) -> list[torch.Tensor]:
    return [
        tensor.new_empty(tensor.shape) for tensor, wants in zip(tensors, is_wanted, strict=False) if wants
    ]


def _keep_for_backward(ctx: Any, inputs: tuple[Any, ...], output: list[torch.Tensor]) -> None:
    ctx.text, tensors, _ = inputs
    op, slots, constants, _ = _parsed(ctx.text)
    ctx.count = len(tensors)
    ctx.is_wanted = [tensor.requires_grad for tensor in tensors[: len(slots)]]
    ctx.floats = sum(tensor.is_floating_point() for tensor in output)
    needed = [
        tensor
        for declared, tensor in zip(op.outputs, output, strict=False)
        if op.is_needed(declared.name, constants)
    ]
    ctx.save_for_backward(*tensors, *needed)


def _differentiate(ctx: Any, grads: list[torch.Tensor]) -> tuple[Any, ...]:
    saved = ctx.saved_tensors
    found = iter(
        _backward(ctx.text, saved[: ctx.count], ctx.is_wanted, grads[: ctx.floats], saved[ctx.count :])
    )
    results = [next(found) if wants else None for wants in ctx.is_wanted]
    return None, results + [None] * (ctx.count - len(results)), None


_forward.register_autograd(_differentiate, setup_context=_keep_for_backward)
