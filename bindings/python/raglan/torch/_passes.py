"""An operator's forward and backward passes on flat lists of PyTorch's tensors, with no autograd."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch

from raglan import _core, gradients
from raglan._core import Lod, Tensor
from raglan._errors import Error
from raglan.torch._declarations import Operator
from raglan.torch._threads import on_pytorchs_threads


class Slot(NamedTuple):
    """Where a tensor of the flat list belongs: to the argument `name`, as an item of it if that is a list."""

    name: str
    in_list: bool
    lod: Lod | None


class Call(NamedTuple):
    """All of a call but its tensors."""

    op: Operator
    slots: list[Slot]
    constants: dict[str, Any]  # The attributes, and the inputs that are not PyTorch's tensors.


def _by_name(slots: Iterable[Slot], tensors: Iterable[torch.Tensor], suffix: str = "") -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for (name, in_list, lod), tensor in zip(slots, tensors, strict=True):
        value = tensor if lod is None else Tensor(tensor, lod)
        if in_list:
            arguments.setdefault(name + suffix, []).append(value)
        else:
            arguments[name + suffix] = value
    return arguments


class Results(NamedTuple):
    slots: list[Slot]
    tensors: list[torch.Tensor]
    saved: torch.Tensor | None = None


def result_of(call: Call, tensors: Sequence[torch.Tensor], *, saves: bool = False) -> Any:
    """Calls `raglan.OP`, or `raglan.gradients.OP_forward` if `saves` is set."""
    arguments = call.constants | _by_name(call.slots, tensors)
    arguments.pop("sparse", None)
    name = call.op.name
    if not saves:
        return on_pytorchs_threads(getattr(_core, name), **arguments)
    try:
        return on_pytorchs_threads(getattr(gradients, f"{name}_forward"), **arguments)
    except Error as error:  # The user called the operator, and has not heard of its `_forward` function.
        raise Error(str(error).replace(f"{name}_forward", name, 1), error.code) from None


def forward(call: Call, tensors: Sequence[torch.Tensor], *, saves: bool = False) -> Results:
    result = result_of(call, tensors, saves=saves)
    values = list(result) if isinstance(result, tuple) else [result]
    saved = values.pop() if saves else None
    outputs = call.op.outputs_for(call.constants)
    results = Results([], [], None if saved is None else torch.from_dlpack(saved))
    for output, value in zip(outputs, values, strict=True):
        for item in value if output.kind == "list" else [value]:
            results.slots.append(Slot(output.name, output.kind == "list", item.lod or None))
            results.tensors.append(torch.from_dlpack(item))
    if call.op.gives_view and tensors:
        results.tensors[0] = _as_view_of(tensors[0], results.tensors[0])
    return results


def _as_view_of(base: torch.Tensor, result: torch.Tensor) -> torch.Tensor:
    """Tells PyTorch about shared memory, so that it notices when a write to one tensor changes the other."""
    storage = base.untyped_storage()
    offset = result.data_ptr() - storage.data_ptr()
    if result.numel() == 0 or not 0 <= offset < storage.nbytes():
        return result
    return base.as_strided(result.shape, result.stride(), offset // base.element_size())


def backward(
    call: Call,
    tensors: Sequence[torch.Tensor],
    is_wanted: Sequence[bool],
    output_grads: Sequence[tuple[Slot, torch.Tensor]],
    known: dict[str, torch.Tensor],
) -> list[torch.Tensor | None]:
    """Returns a gradient for each of `tensors` that is wanted. `known` has the saved outputs, by name."""
    optional = {output.name for output in call.op.outputs if output.optional}
    arguments = {name: value for name, value in call.constants.items() if name not in optional}
    arguments |= _by_name(call.slots, tensors) | known
    arguments |= _by_name(
        (slot._replace(lod=None) for slot, _ in output_grads), (grad for _, grad in output_grads), "_grad"
    )
    wanted = list({slot.name for slot, wants in zip(call.slots, is_wanted, strict=True) if wants})
    found = on_pytorchs_threads(getattr(gradients, f"{call.op.name}_backward"), **arguments, wanted=wanted)

    results: list[torch.Tensor | None] = []
    for slot, tensor, wants in zip(call.slots, tensors, is_wanted, strict=True):
        value = found[slot.name].pop(0) if slot.in_list and slot.name in found else found.get(slot.name)
        gradient = torch.from_dlpack(value) if wants else None
        if gradient is not None and (rows := found.get(f"{slot.name}_rows")) is not None:
            gradient = torch.sparse_coo_tensor(
                torch.from_dlpack(rows)[None],
                gradient,
                tensor.shape,
                check_invariants=False,
                is_coalesced=True,
            )
        results.append(gradient)
    return results
