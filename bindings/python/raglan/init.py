"""Initializers: the rules by which `raglan.initialize` fills a parameter."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, SupportsIndex

from raglan import _initializers, _ops
from raglan._convert import dispatch
from raglan._core import Tensor
from raglan._errors import Error
from raglan._initializer import Initializer
from raglan._initializers import *  # noqa: F403
from raglan._types import Array

__all__ = ["Custom", "FillOptions", "Initializer", "fill"]
__all__ += _initializers.__all__


@dataclass(frozen=True, kw_only=True)
class FillOptions:
    """The options that a `Custom` initializer's function receives."""

    seed: int
    name: str | None


@dataclass(frozen=True)
class Custom(Initializer):
    """An initializer of your own. It can be used wherever the others can, such as inside `Mixed`.

    `fill(tensor, options)` fills a contiguous tensor, or returns an array of its shape.
    If it raises, the call raises the same exception, and the caller's tensor is unchanged.
    """

    _kind = "custom"
    fill: Callable[[Tensor, FillOptions], object]


def fill(
    tensor: Array, initializer: Initializer | str, *, seed: SupportsIndex = 0, name: str | None = None
) -> None:
    """Fills an array as `raglan.initialize` would for its dtype and shape. A tensor keeps its LoD."""
    out = Tensor(dispatch.as_destination("tensor", tensor))
    _ops.initialize(initializer, out.shape, dtype=out.dtype, seed=seed, name=name, out=out)


def _run_custom_fill(function: Callable[..., object], tensor: Tensor, seed: int, name: str | None) -> None:
    """Calls a `Custom` function, which may return the values rather than write them."""
    values: Any = function(tensor, FillOptions(seed=seed, name=name))
    if getattr(values, "shape", None) == tensor.shape:
        result = dispatch.as_dtype("the result of fill", values, tensor.dtype)
        _ops.cast(result.to(tensor.device).copy(), tensor.dtype, out=tensor)
    elif hasattr(values, "shape"):
        raise Error(
            f"fill returned values of shape {list(values.shape)}, expected {list(tensor.shape)}",
            "invalid_shape",
        )
