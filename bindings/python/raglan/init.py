"""Initializers: the rules by which `raglan.initialize` fills a parameter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import SupportsIndex

from raglan import _arrays, _initializers, _ops
from raglan._core import Tensor
from raglan._initializer import Initializer
from raglan._initializers import *  # noqa: F403
from raglan._types import Array

__all__ = ["Custom", "Initializer", "fill"]
__all__ += _initializers.__all__


@dataclass(frozen=True)
class Custom(Initializer):
    """An initializer of your own. It may stand wherever the others do, as inside `Mixed`.

    `function(tensor, seed, name)` fills a contiguous tensor, or returns an array of its shape.
    If it raises, so does the call, and the caller's
    tensor stays as it was.
    """

    _kind = "custom"
    function: Callable[[Tensor, int, str | None], object]


def fill(
    tensor: Array, initializer: Initializer | str, *, seed: SupportsIndex = 0, name: str | None = None
) -> None:
    """`raglan.initialize` into an array, with its own dtype and shape. A tensor keeps its LoD."""
    out = Tensor(_arrays.as_destination("tensor", tensor))
    _ops.initialize(initializer, out.shape, dtype=out.dtype, seed=seed, name=name, out=out)
