"""PyTorch's recurrent modules, run by Raglan."""

from __future__ import annotations

from typing import Any, ClassVar, Literal

import numpy as np
import torch
from torch.nn.utils.rnn import PackedSequence

from raglan import _core, _layers
from raglan._convert import gradients
from raglan._core import Lod, Tensor
from raglan._errors import Error
from raglan.torch._converted import Converted
from raglan.torch._functions import gru, lstm, rnn
from raglan.torch._ragged import Levels, Ragged, is_jagged, joined, split
from raglan.torch._threads import on_pytorchs_threads


class _Recurrent(Converted, torch.nn.RNNBase):  # type: ignore[misc]
    _layer_type: ClassVar[Any]

    def forward(self, input: Any, hx: Any = None) -> Any:
        if torch.compiler.is_compiling():  # PyTorch compiles no recurrent module.
            return torch.compiler.disable(self._forward)(input, hx)
        return self._forward(input, hx)

    def _forward(self, input: Any, hx: Any) -> Any:
        is_lstm = self.mode == "LSTM"
        if is_lstm and isinstance(hx, torch.Tensor):
            raise Error("LSTM: hx is one tensor, expected the pair (h_0, c_0)")
        states = [] if hx is None else list(hx) if is_lstm else [hx]
        rows, levels = split(f"{self._name}: input", input)
        if levels is not None:
            out, states = self._run(rows, levels, states)
            out = joined(out, levels, is_jagged(input))
        elif isinstance(input, PackedSequence):
            out, states = self._run_packed(input, states)
        else:
            out, states = self._run_padded(input, states)
        return out, tuple(states) if is_lstm else states[0]

    def _run_padded(self, padded: Any, states: list[Any]) -> tuple[Any, list[Any]]:
        if padded.dim() == 2:
            out, states = self._run(
                padded, _levels_of([len(padded)]), [state.unsqueeze(1) for state in states]
            )
            return out, [state.squeeze(1) for state in states]
        if padded.dim() != 3:
            raise Error(f"{self._name}: input has rank {padded.dim()}, expected 2 or 3", "invalid_shape")
        by_sequence = padded if self.batch_first else padded.transpose(0, 1)
        batch, steps, _ = by_sequence.shape
        out, states = self._run(by_sequence.flatten(0, 1), _levels_of(np.full(batch, steps)), states)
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
            packed.data.index_select(0, sources),
            _levels_of(lengths),
            _permuted(states, packed.sorted_indices),
        )
        return packed._replace(data=out.index_select(0, rows)), _permuted(states, packed.unsorted_indices)

    def _run(self, rows: Any, levels: Levels, states: list[Any]) -> tuple[Any, list[Any]]:
        weights = [getattr(self, name) for name in self._flat_weights_names]
        drops_out = self.training and self.dropout > 0 and self.num_layers > 1
        trains = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in (rows, *states, *weights))
        if drops_out:
            return self._run_with_dropout(Ragged(rows, levels), weights, states)
        if trains or torch.is_autocast_enabled(rows.device.type):
            out, *final = self._run_layers(Ragged(rows, levels), weights, states, self.num_layers)
            return out.values, final
        for tensor in (rows, *states):
            gradients.check_not_differentiated(f"{self._name}: an input", tensor)
        results = on_pytorchs_threads(self._layer(weights), Tensor(rows, levels.lod), *states)
        out, *final = (torch.from_dlpack(result) for result in results)
        return out, final

    def _run_with_dropout(self, x: Ragged, weights: list[Any], states: list[Any]) -> tuple[Any, list[Any]]:
        each, directions = len(weights) // self.num_layers, 1 + self.bidirectional
        for state in states:
            if state.shape[:1] != (self.num_layers * directions,):
                raise Error(
                    f"{self._name}: a state has shape {list(state.shape)}, expected "
                    f"{self.num_layers * directions} along dimension 0, one for each layer and direction",
                    "invalid_shape",
                )
        finals = []
        for layer in range(self.num_layers):
            if layer > 0:
                x = x.with_values(torch.nn.functional.dropout(x.values, self.dropout))
            own = [state[layer * directions : (layer + 1) * directions] for state in states]
            x, *final = self._run_layers(x, weights[layer * each : (layer + 1) * each], own, 1)
            finals.append(final)
        return x.values, [torch.cat(parts) for parts in zip(*finals, strict=True)]

    def _run_layers(self, x: Ragged, weights: list[Any], states: list[Any], count: int) -> Any:
        options = {"num_layers": count, "bidirectional": self.bidirectional, "bias": self.bias}
        if self.mode == "LSTM":
            return lstm(x, weights, *states, proj_size=self.proj_size, **options)
        if self.mode == "GRU":
            return gru(x, weights, *states, **options)
        return rnn(x, weights, *states, nonlinearity=self._nonlinearity, **options)

    def _check(self) -> None:
        # A wrapper that drops out weights sets them only before each call.
        if all(hasattr(self, name) for name in self._flat_weights_names):
            self._layer([getattr(self, name) for name in self._flat_weights_names])

    def _layer(self, weights: list[Any]) -> Any:
        """Returns the Raglan layer for the current weights, which is cached until they change.

        PyTorch does not record every write to a tensor, so each call compares the weights with a copy.
        """
        names = self._flat_weights_names
        weights = [
            gradients.detached(f"{self._name}: {name}", weight)
            for name, weight in zip(names, weights, strict=True)
        ]
        if self._cache is not None and _core.same_bits(weights, self._cache[1]):
            return self._cache[0]
        for weight in weights:
            if weight.dtype != torch.float32:
                raise Error(
                    f"{self._name}: the module's dtype is {weight.dtype}, expected float32", "invalid_dtype"
                )
        # On a GPU, comparing would cost about as much as packing again.
        can_cache = all(weight.is_cpu for weight in weights)
        if can_cache:
            weights = [weight.clone(memory_format=torch.contiguous_format) for weight in weights]
        layer = self._layer_type(dict(zip(names, weights, strict=True)), nonlinearity=self._nonlinearity)
        self._cache = (layer, [Tensor(weight) for weight in weights]) if can_cache else None
        return layer

    @property
    def _nonlinearity(self) -> Literal["relu", "tanh"]:
        return "relu" if self.mode == "RNN_RELU" else "tanh"

    @property
    def _name(self) -> str:
        return type(self).__name__


def _levels_of(lengths: Any) -> Levels:
    return Levels.of_lod(Lod.from_lengths([lengths]))


def _permuted(states: list[Any], order: Any) -> list[Any]:
    return states if order is None else [state.index_select(1, order) for state in states]


class LSTM(_Recurrent, torch.nn.LSTM):  # type: ignore[misc]
    """The result of `convert` for a `torch.nn.LSTM`."""

    _layer_type = _layers.LSTM


class GRU(_Recurrent, torch.nn.GRU):  # type: ignore[misc]
    """The result of `convert` for a `torch.nn.GRU`."""

    _layer_type = _layers.GRU


class RNN(_Recurrent, torch.nn.RNN):  # type: ignore[misc]
    """The result of `convert` for a `torch.nn.RNN`."""

    _layer_type = _layers.RNN
