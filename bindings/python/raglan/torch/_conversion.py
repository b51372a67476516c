"""Replaces PyTorch's modules with Raglan's, which share their parameters."""

from __future__ import annotations

from typing import Any

import torch

from raglan._errors import Error
from raglan.torch._converted import Converted
from raglan.torch._embedding_bag import EmbeddingBag
from raglan.torch._recurrent import GRU, LSTM, RNN

# A subclass may compute anything, so only these exact types are converted.
_CONVERTED_TYPES: dict[type, type[Converted]] = {
    torch.nn.LSTM: LSTM,
    torch.nn.GRU: GRU,
    torch.nn.RNN: RNN,
    torch.nn.EmbeddingBag: EmbeddingBag,
}


def convert(module: Any) -> Any:
    """Converts a `torch.nn.LSTM`, `GRU`, `RNN` or `EmbeddingBag`, or a model that holds some, to run on Raglan.

    The result is called as the original is, and trains as it does. It shares the original's parameters, buffers and
    hooks, and has the same `state_dict`. The original is not changed.
    """
    parts = module.modules() if isinstance(module, torch.nn.Module) else ()
    if not any(type(part) in _CONVERTED_TYPES or isinstance(part, Converted) for part in parts):
        raise Error(
            f"convert: module is a {type(module).__name__}, expected exactly torch.nn.LSTM, GRU, RNN or "
            "EmbeddingBag, or a model that holds one"
        )
    if isinstance(module, Converted):
        return module
    return _converted(module, {})


def _converted(module: Any, done: dict[int, Any]) -> Any:
    """Copies every module, so that the result has a training mode of its own. `done` keeps a shared one shared."""
    if module is None or isinstance(module, Converted | torch.jit.ScriptModule):
        return module
    if id(module) not in done:
        if type(module) in _CONVERTED_TYPES:
            done[id(module)] = _CONVERTED_TYPES[type(module)].of(module)
        else:
            copied = done[id(module)] = object.__new__(type(module))
            vars(copied).update(vars(module))
            vars(copied)["_modules"] = {
                name: _converted(child, done) for name, child in module._modules.items()
            }
    return done[id(module)]
