"""Runs PyTorch's recurrent modules with Raglan. Importing this module imports PyTorch."""

from __future__ import annotations

from copy import copy
from typing import Any, ClassVar

import numpy as np
import torch
from torch.nn.utils.rnn import PackedSequence

from raglan import _core, _layers
from raglan._convert import gradients
from raglan._core import Tensor
from raglan._errors import Error

__all__ = ["GRU", "LSTM", "RNN", "convert"]


def convert(module: Any) -> Any:
    """Converts a `torch.nn.LSTM`, `GRU` or `RNN` for inference. The result shares its parameters and hooks.

    The result is called as the original is, and returns what the original would, even after the weights
    have been changed. It refuses to run where a gradient is required.
    """
    if isinstance(module, _Converted):
        return module
    converted_type = {torch.nn.LSTM: LSTM, torch.nn.GRU: GRU, torch.nn.RNN: RNN}.get(type(module))
    if converted_type is None:
        raise Error(
            f"convert: module is a {type(module).__name__}, expected exactly torch.nn.LSTM, GRU or RNN"
        )
    converted: Any = object.__new__(converted_type)
    # The modules share one `__dict__`, so both see a parameter that is replaced, pruned or parametrized.
    converted.__dict__ = module.__dict__
    converted.training = module.training
    converted._layer()
    return converted


class _Converted(torch.nn.RNNBase):  # type: ignore[misc]
    # These two are slots, outside the shared `__dict__`, so that `eval()` does not affect the original.
    __slots__ = ("_packed", "training")
    _layer_type: ClassVar[Any]
    _packed: tuple[Any, list[Any]] | None  # The layer, and a copy of the weights that it was made from.

    def forward(self, input: Any, hx: Any = None) -> Any:
        is_packed = isinstance(input, PackedSequence)
        data = input.data if is_packed else input
        is_lstm = self.mode == "LSTM"
        states = [] if hx is None else list(hx) if is_lstm else [hx]
        self._check_inference([data, *states])
        out, states = self._run_packed(input, states) if is_packed else self._run_padded(input, states)
        return out, tuple(states) if is_lstm else states[0]

    def _run_padded(self, padded: Any, states: list[Any]) -> tuple[Any, list[Any]]:
        if padded.dim() == 2:
            out, states = self._run(padded, [len(padded)], [state.unsqueeze(1) for state in states])
            return out, [state.squeeze(1) for state in states]
        if padded.dim() != 3:
            raise Error(f"{self._name}: input has rank {padded.dim()}, expected 2 or 3", "invalid_shape")
        by_sequence = padded if self.batch_first else padded.transpose(0, 1)
        batch, steps, _ = by_sequence.shape
        out, states = self._run(by_sequence.flatten(0, 1), np.full(batch, steps), states)
        out = out.unflatten(0, (batch, steps))
        return out if self.batch_first else out.transpose(0, 1).contiguous(), states

    def _run_packed(self, packed: Any, states: list[Any]) -> tuple[Any, list[Any]]:
        # A PackedSequence orders its rows by time step, and Raglan orders them by sequence. A sequence's rank
        # is its position in the batch, which is sorted by length.
        batch_sizes = packed.batch_sizes.numpy()
        step = np.repeat(np.arange(len(batch_sizes)), batch_sizes)
        rank = np.arange(len(step)) - (batch_sizes.cumsum() - batch_sizes)[step]
        lengths = np.bincount(rank)
        rows = torch.from_numpy((lengths.cumsum() - lengths)[rank] + step).to(packed.data.device)
        sources = torch.empty_like(rows).scatter_(0, rows, torch.arange(len(rows), device=rows.device))

        if states:
            self.check_forward_args(
                packed.data, tuple(states) if len(states) > 1 else states[0], packed.batch_sizes
            )
        out, states = self._run(
            packed.data.index_select(0, sources), lengths, _permuted(states, packed.sorted_indices)
        )
        return packed._replace(data=out.index_select(0, rows)), _permuted(states, packed.unsorted_indices)

    def _run(self, rows: Any, lengths: Any, states: list[Any]) -> tuple[Any, list[Any]]:
        results = self._layer()(_core.with_lengths(rows, lengths), *states)
        out, *final = (torch.from_dlpack(result) for result in results)
        return out, final

    def _check_inference(self, inputs: list[Any]) -> None:
        if torch.is_grad_enabled() and any(tensor.requires_grad for tensor in (*inputs, *self.parameters())):
            raise Error(
                f"{self._name}: a gradient is wanted, which Raglan does not compute; "
                "call it under torch.no_grad() or torch.inference_mode()",
                "unsupported",
            )
        for tensor in inputs:
            gradients.check_not_differentiated(f"{self._name}: an input", tensor)
        if self.training and self.dropout > 0 and self.num_layers > 1:
            raise Error(
                f"{self._name}: it is in training mode, which has dropout; call eval()", "unsupported"
            )

    def _layer(self) -> Any:
        """Returns the Raglan layer for the current weights, which is cached until they change.

        PyTorch does not record every write to a tensor, so each call compares the weights with a copy.
        """
        names = self._flat_weights_names
        weights = [gradients.detached(f"{self._name}: {name}", getattr(self, name)) for name in names]
        if self._packed is not None and _core.same_bits(weights, self._packed[1]):
            return self._packed[0]
        for weight in weights:
            if weight.dtype != torch.float32:
                raise Error(
                    f"{self._name}: the module's dtype is {weight.dtype}, expected float32", "invalid_dtype"
                )
        # On a GPU, comparing would cost about as much as packing again.
        can_cache = all(weight.is_cpu for weight in weights)
        if can_cache:
            weights = [weight.clone(memory_format=torch.contiguous_format) for weight in weights]
        nonlinearity = "relu" if self.mode == "RNN_RELU" else "tanh"
        layer = self._layer_type(dict(zip(names, weights, strict=True)), nonlinearity=nonlinearity)
        self._packed = (layer, [Tensor(weight) for weight in weights]) if can_cache else None
        return layer

    @property
    def _name(self) -> str:
        return type(self).__name__

    def __getattr__(self, name: str) -> Any:
        """Supplies the default of an unset slot, and a weight that was parametrized on the original."""
        if name in _Converted.__slots__:
            return vars(self)["training"] if name == "training" else None
        if name in vars(self).get("_modules", {}).get("parametrizations", ()):
            return self.parametrizations[name]()
        return super().__getattr__(name)

    def __delattr__(self, name: str) -> None:
        """Gives this module its own `__dict__` before it deletes the attribute.

        Parametrizing this module deletes a weight, which the original module still needs.
        """
        unshared = {
            key: copy(value) if isinstance(value, dict | list | set) else value
            for key, value in vars(self).items()
        }
        object.__setattr__(self, "__dict__", unshared)
        super().__delattr__(name)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "training": self.training}


def _permuted(states: list[Any], order: Any) -> list[Any]:
    return states if order is None else [state.index_select(1, order) for state in states]


class LSTM(_Converted, torch.nn.LSTM):  # type: ignore[misc]
    """The result of `convert` for a `torch.nn.LSTM`."""

    _layer_type = _layers.LSTM


class GRU(_Converted, torch.nn.GRU):  # type: ignore[misc]
    """The result of `convert` for a `torch.nn.GRU`."""

    _layer_type = _layers.GRU


class RNN(_Converted, torch.nn.RNN):  # type: ignore[misc]
    """The result of `convert` for a `torch.nn.RNN`."""

    _layer_type = _layers.RNN
