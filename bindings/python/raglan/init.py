"""Initializers: the rules by which `raglan.initialize` fills a parameter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsIndex

from raglan import _arrays, _initializers, _ops
from raglan._core import Tensor
from raglan._initializer import Initializer
from raglan._initializers import *  # noqa: F403
from raglan._types import Array, Error

__all__ = ["Custom", "FillOptions", "Initializer", "fill"]
__all__ += _initializers.__all__


@dataclass(frozen=True, kw_only=True)
class FillOptions:
    """What a `Custom` initializer is told."""

    seed: int
    name: str | None


@dataclass(frozen=True)
class Custom(Initializer):
    """An initializer of your own. It may stand wherever the others do, as inside `Mixed`.

    `fill(tensor, options)` fills a contiguous tensor, or returns an array of its shape.
    If it raises, so does the call, and the caller's tensor stays as it was.
    """

    _kind = "custom"
    fill: Callable[[Tensor, FillOptions], object]


def fill(
    tensor: Array, initializer: Initializer | str, *, seed: SupportsIndex = 0, name: str | None = None
) -> None:
    """`raglan.initialize` into an array, with its own dtype and shape. A tensor keeps its LoD."""
    out = Tensor(_arrays.as_destination("tensor", tensor))
    _ops.initialize(initializer, out.shape, dtype=out.dtype, seed=seed, name=name, out=out)


def _fill_by(function: Callable[..., object], tensor: Tensor, seed: int, name: str | None) -> None:
    """Calls a `Custom` function, which may return the values rather than write them."""
    values: Any = function(tensor, FillOptions(seed=seed, name=name))
    if getattr(values, "shape", None) == tensor.shape:
        given = _arrays.as_dtype("the result of fill", values, tensor.dtype)
        _ops.cast(given.to(tensor.device).copy(), tensor.dtype, out=tensor)
    elif hasattr(values, "shape"):
        raise Error(
            f"fill returned values of shape {list(values.shape)}, expected {list(tensor.shape)}",
            "invalid_shape",
        )
