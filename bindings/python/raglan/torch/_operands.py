"""A tensor of a call, with the argument that it belongs to."""

from __future__ import annotations

from typing import NamedTuple

import torch

from raglan.torch._ragged import Levels


class Operand(NamedTuple):
    name: str
    in_list: bool  # Whether the argument is a list, of which this is an item.
    tensor: torch.Tensor
    levels: Levels | None
