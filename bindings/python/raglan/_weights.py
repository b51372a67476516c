"""Collects the weights of a recurrent layer from a dict, a list or a file."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

from raglan import _core, io
from raglan._convert import dispatch, gradients
from raglan._core import Tensor
from raglan._errors import Error


def _read(path: str | os.PathLike[str]) -> Mapping[str, Tensor | Exception]:
    """Reads a file. A tensor of an unsupported dtype is replaced by its error, as it may not be needed."""
    try:
        return io.read(path)
    except Error as error:
        if error.code != "unsupported":
            raise
    return _core.read_each_tensor(os.fsencode(path))


def collect(layer_name: str, weights: Any) -> tuple[list[str] | None, list[Any], dict[str, Error]]:
    """Returns the names (None for a list), the tensors, and the error of each weight that is unusable.

    An unusable weight has a placeholder among the tensors. `layer_name` starts each error message.
    """
    if isinstance(weights, str | os.PathLike):
        try:
            weights = _read(weights)
        except Error as error:
            raise Error(f"{layer_name}: {error}", error.code) from None
    if hasattr(weights, "state_dict"):
        raise Error(f"{layer_name}: weights is a module; give its state_dict(), or use raglan.torch.convert")
    if not isinstance(weights, Mapping):
        if hasattr(weights, "shape") or not isinstance(weights, Iterable):
            raise Error(
                f"{layer_name}: weights is of type {type(weights).__name__}, "
                "expected a dict, a list or a path"
            )
        return None, [gradients.detached(f"{layer_name}: a weight", weight) for weight in weights], {}
    tensors, unusable = {}, {}
    for key, value in weights.items():
        name = str(key)
        try:
            if isinstance(value, Error):
                raise value
            tensors[name] = dispatch.as_tensor(name, gradients.detached(name, value))
        except Error as error:
            # A placeholder is passed, since the layer would accept a missing optional weight such as a bias.
            tensors[name] = Tensor(False)
            unusable[name] = Error(f"{layer_name}: {error}", error.code)
    return list(tensors), list(tensors.values()), unusable
