"""The shapes, dtypes and offsets of an operator's results, for `torch.compile`, whose sizes may be symbols.

The declaration gives most of them, and `_RULES` the rest. A call has no plan, and causes a graph break, if
neither gives its shapes, if it returns a view or has a sparse gradient, or if an argument
is a list or an array.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from raglan.torch._declarations import Operator, Output
from raglan.torch._operands import Operand
from raglan.torch._ragged import Levels

Shape = list[Any]


class Planned(NamedTuple):
    shape: Shape
    dtype: torch.dtype
    levels: Levels | None


class _Arguments:
    def __init__(self, operands: list[Operand], constants: dict[str, Any]) -> None:
        self.operands = operands
        self.constants = constants

    def operand(self, name: str, index: int = 0) -> Operand:
        return [each for each in self.operands if each.name == name][index]

    def shape(self, name: str, index: int = 0) -> Shape:
        return list(self.operand(name, index).tensor.shape)

    def sequences(self, name: str) -> Any:
        levels = self.operand(name).levels
        return (
            0 if levels is None else levels.tensors[-1].shape[0] - 1
        )  # With no levels, the call is refused.


def _pooled(a: _Arguments) -> list[Shape]:
    return [[a.sequences("x"), *a.shape("x")[1:]]] * 2


def _looked_up(a: _Arguments) -> list[Shape]:
    ids = a.shape("ids")
    return [[*(ids[:-1] if len(ids) > 1 and ids[-1] == 1 else ids), a.shape("table")[1]]]


def _stacked(a: _Arguments, gates: int) -> list[Shape]:
    directions = 2 if a.constants["bidirectional"] else 1
    sums, state = a.shape("weights", 1)
    passes = [a.constants["num_layers"] * directions, a.sequences("x")]
    return [[a.shape("x")[0], directions * state], [*passes, state], [*passes, sums // gates]]


def _broadcast(a: _Arguments) -> list[Shape] | None:
    """Plans only the cases in which the first ragged operand gives the result its rows."""
    ragged = [each for each in a.operands if each.levels is not None]
    rank = max([each.tensor.dim() for each in a.operands])
    if a.constants.get("axis", -1) != -1 or (len(ragged) == 1 and ragged[0].tensor.dim() != rank):
        return None
    shapes = [
        [*each.tensor.shape] + [1] * (0 if each.levels is None else rank - each.tensor.dim())
        for each in a.operands
    ]
    shape = list(torch.broadcast_shapes(*shapes))
    return None if ragged and ragged[0].tensor.shape[0] != shape[0] else [shape]


_RULES: dict[str, Callable[[_Arguments], list[Shape] | None]] = {
    "sequence_pool": _pooled,
    "sequence_first_step": _pooled,
    "sequence_last_step": _pooled,
    "sequence_logsumexp": _pooled,
    "sequence_variance": _pooled,
    "sequence_lengths": lambda a: [[a.sequences("x")]],
    "sequence_positions": lambda a: [[a.shape("x")[0], 1]],
    "sequence_expand_as": lambda a: [[a.shape("y")[0], *a.shape("x")[1:]]],
    "sequence_gather": lambda a: [[a.shape("index")[0], *a.shape("x")[1:]]],
    "sequence_attention": lambda a: [[*a.shape("q")[:2], a.shape("v")[2]]],
    "sequence_conv": lambda a: (
        [[a.shape("x")[0], a.shape("filter")[1]]] if a.constants["stride"] == 1 else None
    ),
    "scatter_pool": lambda a: [[a.constants["groups"], *a.shape("x")[1:]]],
    "lookup_table": _looked_up,
    "embedding_bag": lambda a: [[a.sequences("ids"), a.shape("table")[1]]],
    "fc": lambda a: [
        [
            *a.shape("x")[: a.constants["num_flatten_dims"]],
            a.shape("w")[1] // (2 if a.constants["gated"] else 1),
        ]
    ],
    "lstm": lambda a: _stacked(a, 4),
    "gru": lambda a: _stacked(a, 3),
    "rnn": lambda a: _stacked(a, 1),
    "dynamic_lstm": lambda a: [[a.shape("x")[0], a.shape("w")[0]]] * 2,
    "dynamic_gru": lambda a: [[a.shape("x")[0], a.shape("w")[0]]],
    "linear_chain_crf": lambda a: [[a.sequences("x"), 1]],
    "ctc_loss": lambda a: [[a.sequences("x"), 1]],
    "crf_decoding": lambda a: [[a.shape("x")[0], 1]],
}


def planned(op: Operator, operands: list[Operand], constants: dict[str, Any]) -> list[Planned] | None:
    """Returns a plan for each result, or None."""
    is_plain = all([value is None or isinstance(value, str | int | float) for value in constants.values()])
    has_tensors = all([constants.get(each.name) is None for each in op.inputs])
    if op.gives_view or constants.get("sparse") or not is_plain or not has_tensors:
        return None
    arguments = _Arguments(operands, constants)
    outputs = op.outputs_for(constants)
    if op.name in _RULES or op.broadcasts:
        shapes = _broadcast(arguments) if op.broadcasts else _RULES[op.name](arguments)
    elif all(
        [
            output.shape_of is not None and output.lod_of is not None and (output.dtype or output.dtype_of)
            for output in outputs
        ]
    ):
        shapes = [arguments.shape(str(output.shape_of)) for output in outputs]
    else:
        shapes = None
    if shapes is None:
        return None
    return [
        Planned(shape, _dtype_of(output, arguments), _levels_of(op, output, arguments))
        for output, shape in zip(outputs, shapes, strict=False)
    ]


def _dtype_of(output: Output, arguments: _Arguments) -> Any:
    if output.dtype_of is not None:
        return arguments.operand(output.dtype_of).tensor.dtype
    return getattr(torch, str(output.dtype))


def _levels_of(op: Operator, output: Output, arguments: _Arguments) -> Levels | None:
    if op.broadcasts or op.name == "sequence_conv":
        ragged = [each.levels for each in arguments.operands if each.levels is not None]
        return ragged[0] if ragged else None
    if output.lod_of is not None:
        return arguments.operand(output.lod_of).levels
    levels = None if output.outer_levels_of is None else arguments.operand(output.outer_levels_of).levels
    return Levels(levels.tensors[:-1]) if levels is not None and len(levels.tensors) > 1 else None
