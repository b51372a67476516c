"""The part of an operator's declaration that its PyTorch function needs. The build writes the values."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

Kind = Literal["tensor", "list", "rank_table"]


@dataclass(frozen=True)
class Input:
    name: str
    kind: Kind
    on_device: bool  # If not, it stays on the host when the call runs on a GPU.
    lod_only: bool  # Its elements are never read.


@dataclass(frozen=True)
class Output:
    name: str
    kind: Kind
    optional: bool
    dtype: str | None  # Set if it always has this dtype.
    # Each of these is the name of an input, or None.
    dtype_of: str | None
    shape_of: str | None
    lod_of: str | None
    outer_levels_of: str | None


@dataclass(frozen=True)
class Operator:
    name: str
    inputs: tuple[Input, ...]
    outputs: tuple[Output, ...]
    gives_view: bool
    broadcasts: bool
    has_gradient: bool
    saves: bool
    # What the backward pass reads. A value is None, or an attribute and its values that need the tensor.
    needs: dict[str, tuple[str, tuple[str, ...]] | None]

    def is_needed(self, name: str, options: dict[str, Any]) -> bool:
        if name not in self.needs:
            return False
        condition = self.needs[name]
        return condition is None or options[condition[0]] in condition[1]

    def outputs_for(self, options: dict[str, Any]) -> list[Output]:
        return [output for output in self.outputs if not output.optional or options[output.name]]


OPERATORS: dict[str, Operator] = {}


def declare(operator: Operator) -> Operator:
    OPERATORS[operator.name] = operator
    return operator
