"""Layers that pack their weights once."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Literal, NoReturn, TypeAlias, TypeVar

from raglan import _core, _weights
from raglan._convert import gradients
from raglan._core import Tensor
from raglan._errors import Error
from raglan._frozen import Frozen
from raglan._ops import GruOutputs, LstmOutputs, RnnOutputs
from raglan._types import DType, Precision, TensorLike, precision_in_repr

Weights: TypeAlias = Mapping[str, Any] | Iterable[TensorLike] | str | os.PathLike[str]
Layout: TypeAlias = Literal["pytorch", "onnx", "mxnet", "paddle"]
_Self = TypeVar("_Self")


class _Layer(Frozen):
    _packed: Any

    @property
    def input_size(self) -> int:
        return int(self._packed.input_size)

    @property
    def precision(self) -> str:
        return str(self._packed.precision)

    @property
    def device(self) -> str:
        return str(self._packed.device)

    def __reduce__(self) -> NoReturn:
        name = type(self).__name__
        raise TypeError(f"a {name}'s packed weights suit only this process; save those that it was made from")

    # A layer is immutable, so a copy can be the layer itself.
    def __copy__(self: _Self) -> _Self:
        return self

    def __deepcopy__(self: _Self, memo: object) -> _Self:
        return self


class Linear(_Layer):
    """Applies `fc` to the last dimension of a tensor, with its weight packed once.

    `order` says whether `weight` is "in_out", as in `fc`, or "out_in", as in PyTorch. `precision` is the
    arithmetic of the product. "bfloat16" and "int8" use less memory, are less accurate, and run only on the
    CPU. "int8" is the fastest. With `gated`, the activated first half of the outputs multiplies the second.
    """

    __module__ = "raglan"

    def __init__(
        self,
        weight: TensorLike,
        order: Literal["in_out", "out_in"],
        *,
        bias: TensorLike | None = None,
        act: Literal["identity", "relu", "sigmoid", "tanh", "gelu", "silu"] = "identity",
        gated: bool = False,
        precision: Precision = "float32",
        device: object = None,
    ) -> None:
        self._packed = _core.PackedLinear.pack(
            gradients.detached("Linear: weight", weight),
            order,
            gradients.detached("Linear: bias", bias),
            act,
            device,
            precision,
            gated,
        )

    def __call__(self, x: TensorLike, *, out: TensorLike | None = None) -> Tensor:
        return _core.PackedLinear.call(self._packed, x, out)

    @property
    def output_size(self) -> int:
        return int(self._packed.output_size)

    @property
    def dtype(self) -> DType:
        return DType(self._packed.dtype)

    def __repr__(self) -> str:
        sizes = f"{self.input_size}, {self.output_size}"
        return f"Linear({sizes}, dtype={self.dtype}{precision_in_repr(self.precision)}, device={self.device})"


class _Recurrent(_Layer):
    _packed_type: ClassVar[Any]

    def __init__(
        self,
        weights: Weights,
        *,
        layout: Layout = "pytorch",
        prefix: str | None = None,
        num_layers: int | None = None,
        bidirectional: bool | None = None,
        bias: bool | None = None,
        proj_size: int | None = None,
        hidden_size: int | None = None,
        is_reverse: bool = False,
        linear_before_reset: bool | None = None,
        origin_mode: bool = False,
        nonlinearity: Literal["tanh", "relu"] = "tanh",
        precision: Precision = "float32",
        device: object = None,
    ) -> None:
        """`weights` is a dict such as a model's `state_dict()`, the path of a file that holds one, or a list.

        The sizes are inferred from named weights, and any size that you pass must agree with them. With a
        list, pass each size that differs from its default in `lstm`. `prefix` picks one of several layers in
        a model. `precision` is the arithmetic of the matrix products, as for `Linear`.
        """
        names, tensors, unusable = _weights.collect(type(self).__name__, weights)
        sizes = (num_layers, bidirectional, bias, proj_size, hidden_size)
        variants = (is_reverse, linear_before_reset, origin_mode, nonlinearity, precision)
        try:
            self._packed = self._packed_type.pack(tensors, names, device, layout, prefix, *sizes, *variants)
        except Error as error:
            # A model may hold values that are not tensors. That is an error only if the layer needs one.
            for name, cause in unusable.items():
                if f" {name} has " in str(error):
                    raise cause from None
            raise

    @property
    def hidden_size(self) -> int:
        return int(self._packed.hidden_size)

    @property
    def proj_size(self) -> int:
        return int(self._packed.proj_size)

    @property
    def num_layers(self) -> int:
        return int(self._packed.num_layers)

    @property
    def bidirectional(self) -> bool:
        return bool(self._packed.bidirectional)

    def __repr__(self) -> str:
        projection = f", proj_size={self.proj_size}" if self.proj_size else ""
        return (
            f"{type(self).__name__}({self.input_size}, {self.hidden_size}, num_layers={self.num_layers}, "
            f"bidirectional={self.bidirectional}{projection}{precision_in_repr(self.precision)}, "
            f"device={self.device})"
        )


class LSTM(_Recurrent):
    """The `lstm` operator, with its weights packed once."""

    __module__ = "raglan"
    _packed_type = _core.PackedLSTM

    def __call__(
        self,
        x: TensorLike,
        h_0: TensorLike | None = None,
        c_0: TensorLike | None = None,
        *,
        out: TensorLike | None = None,
        h_n: TensorLike | None = None,
        c_n: TensorLike | None = None,
    ) -> LstmOutputs:
        return _core.PackedLSTM.call(self._packed, x, h_0, out, h_n, c_0, c_n)


class GRU(_Recurrent):
    """The `gru` operator, with its weights packed once."""

    __module__ = "raglan"
    _packed_type = _core.PackedGRU

    def __call__(
        self,
        x: TensorLike,
        h_0: TensorLike | None = None,
        *,
        out: TensorLike | None = None,
        h_n: TensorLike | None = None,
    ) -> GruOutputs:
        return _core.PackedGRU.call(self._packed, x, h_0, out, h_n, None, None)


class RNN(_Recurrent):
    """The `rnn` operator, with its weights packed once."""

    __module__ = "raglan"
    _packed_type = _core.PackedRNN

    def __call__(
        self,
        x: TensorLike,
        h_0: TensorLike | None = None,
        *,
        out: TensorLike | None = None,
        h_n: TensorLike | None = None,
    ) -> RnnOutputs:
        return _core.PackedRNN.call(self._packed, x, h_0, out, h_n, None, None)
