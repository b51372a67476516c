"""Adds Python's operators to `Tensor`. Each calls the Raglan operator with the same meaning."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date, time, timedelta
from numbers import Number
from typing import Any

import numpy as np

from raglan import _ops
from raglan._convert import detect, python_numbers
from raglan._core import Tensor
from raglan._errors import Error

_Binary = Callable[[Any, Any], Tensor]
# The operators refuse these. Otherwise `==` with one of them would be a plain False.
_QUANTITIES = (Number, date, time, timedelta)


def _is_operand(value: object) -> bool:
    is_array = hasattr(value, "__array__") or hasattr(value, "__dlpack__") or detect.is_arrow(value)
    return (
        isinstance(value, (*python_numbers.TYPES, *_QUANTITIES))
        or (is_array and not isinstance(value, type | str))
        or detect.is_arrow_scalar(value)
        or detect.is_ragged(value)
    )


def _method(function: _Binary, reflected: bool = False) -> _Binary:
    def method(self: Tensor, other: Any) -> Any:
        if not _is_operand(other):
            return NotImplemented
        # A NumPy scalar, such as an array's mean, takes the tensor's dtype as a Python number does.
        operand = other.item() if isinstance(other, np.generic) and other.dtype.kind in "iuf" else other
        if detect.is_arrow_scalar(other) and other.is_valid:
            operand = other.as_py()
        return function(operand, self) if reflected else function(self, operand)

    return method


def _divide(x: Any, y: Any) -> Tensor:
    dtype = (x if isinstance(x, Tensor) else y).dtype
    if "float" not in dtype:
        raise Error(f"/ needs floats, but the tensor is {dtype}; use // or raglan.cast", "invalid_dtype")
    return _ops.elementwise_div(x, y)


def _multiply_matrices(x: Any, y: Any) -> Tensor:
    """As in NumPy, a vector is a matrix of one row on the left, or of one column on the right."""
    left, right = (
        Tensor(value, dtype=other.dtype if isinstance(value, python_numbers.TYPES) else None)
        for value, other in [(x, y), (y, x)]
    )
    if right.ndim == 1 and not right.lod:
        return _multiply_matrices(left, right[:, None])[..., 0]
    if left.ndim == 1 and not left.lod:
        return _ops.matmul(left[None], right)[..., 0, :]
    return _ops.matmul(left, right)


_ARITHMETIC: dict[str, _Binary] = {
    "add": _ops.elementwise_add,
    "sub": _ops.elementwise_sub,
    "mul": _ops.elementwise_mul,
    "truediv": _divide,
    "floordiv": _ops.elementwise_floordiv,
    "mod": _ops.elementwise_mod,
    "pow": _ops.elementwise_pow,
    "matmul": _multiply_matrices,
    "and": _ops.logical_and,
    "or": _ops.logical_or,
}
_COMPARISONS: dict[str, _Binary] = {
    "eq": _ops.equal,
    "ne": _ops.not_equal,
    "lt": _ops.less_than,
    "le": _ops.less_equal,
    "gt": _ops.greater_than,
    "ge": _ops.greater_equal,
}
_UNARY: dict[str, Callable[[Tensor], Tensor]] = {
    "neg": lambda self: _ops.elementwise_mul(self, -1),
    "pos": lambda self: self.copy(),
    "abs": lambda self: _ops.abs(self),
    "invert": lambda self: _ops.logical_not(self),
}

for _name, _function in (_ARITHMETIC | _COMPARISONS).items():
    setattr(Tensor, f"__{_name}__", _method(_function))
for _name, _function in _ARITHMETIC.items():
    setattr(Tensor, f"__r{_name}__", _method(_function, reflected=True))
for _name, _unary in _UNARY.items():
    setattr(Tensor, f"__{_name}__", _unary)
# This is above a NumPy scalar's priority and below an array's. So `scalar + tensor` comes here and keeps the
# LoD, while `array + tensor` stays NumPy's.
setattr(Tensor, "__array_priority__", -1.0)  # noqa: B010
