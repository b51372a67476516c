"""Replaces PyTorch's modules with Raglan's, which share their parameters."""

from __future__ import annotations

import copy
import gc
import operator
from collections.abc import Callable, Hashable
from functools import cache, partial
from types import FunctionType, MethodType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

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
    """Converts a `torch.nn.LSTM`, `GRU`, `RNN` or `EmbeddingBag`, or a model that holds some.

    The result runs on Raglan, and is called and trained as the original is. It shares the original's
    parameters, buffers and hooks, and has the same `state_dict`. The original is not changed.
    """
    parts = module.modules() if isinstance(module, torch.nn.Module) else ()
    if not any(type(part) in _CONVERTED_TYPES or isinstance(part, Converted) for part in parts):
        raise Error(
            f"convert: module is a {type(module).__name__}, expected exactly torch.nn.LSTM, GRU, RNN or "
            "EmbeddingBag, or a model that holds one"
        )
    if isinstance(module, Converted):
        return module
    if type(module) in _CONVERTED_TYPES:
        return _CONVERTED_TYPES[type(module)].of(module)
    return _ModelCopy(module).of(module)


class _ModelCopy:
    """Copies every module of a model, so that the result has a training mode of its own.

    A model may also reach its modules through a list, a bound method or a hook. Those are pointed at the
    copies. Otherwise the copy would run the original's modules, in the original's training mode.
    """

    def __init__(self, model: torch.nn.Module) -> None:
        originals = [part for part in model.modules() if not isinstance(part, torch.jit.ScriptModule)]
        self._copies = {id(part): _copy_of(part) for part in originals}
        self._open: set[int] = set()  # The values that are being searched, which may hold themselves.
        for part in originals:
            own = {name: self._attribute(part, name) for name in vars(part)}
            if any(own[name] is not value for name, value in vars(part).items()):
                object.__setattr__(self.of(part), "__dict__", own)

    def of(self, value: Any) -> Any:
        """Returns `value` itself, unless it refers to one of the model's modules."""
        if id(value) in self._copies:
            return self._copies[id(value)]
        if id(value) in self._open:
            return value
        self._open.add(id(value))
        parts, rebuilt = _parts_of(value)
        new_parts = [self.of(part) for part in parts]
        self._open.remove(id(value))
        return value if all(map(operator.is_, parts, new_parts)) else rebuilt(new_parts)

    def _attribute(self, module: torch.nn.Module, name: str) -> Any:
        try:
            return self.of(vars(module)[name])
        except _ClosureError:
            raise Error(
                f"convert: {type(module).__name__}.{name} holds a closure over the model, which would "
                "run the original. Use a method in its place, and call torch.compile after convert",
                "unsupported",
            ) from None


class _ClosureError(Exception):
    pass


def _copy_of(module: Any) -> Any:
    if type(module) in _CONVERTED_TYPES:
        return _CONVERTED_TYPES[type(module)].of(module)
    if isinstance(module, Converted):
        return type(module).of(module)
    copied = object.__new__(type(module))
    vars(copied).update(vars(module))
    twins = _twins().setdefault(module, WeakSet([module]))
    twins.add(copied)
    _twins()[copied] = twins
    return copied


@cache
def _twins() -> WeakKeyDictionary[Any, WeakSet[Any]]:
    """Maps each module that was copied, and each copy, to all those that share its parameters.

    Pruning and `weight_norm` keep a computed weight in a module's `__dict__`, which is not shared. When one
    twin turns it back into a parameter, the others must drop theirs, or it would hide that parameter.
    """
    twins: WeakKeyDictionary[Any, WeakSet[Any]] = WeakKeyDictionary()

    def drop_stale_weight(module: Any, name: str, _: object) -> None:
        for twin in twins.get(module, ()) if isinstance(module, Hashable) else ():
            if twin._parameters is module._parameters:
                vars(twin).pop(name, None)

    torch.nn.modules.module.register_module_parameter_registration_hook(drop_stale_weight)
    return twins


def _parts_of(value: Any) -> tuple[list[Any], Callable[[list[Any]], Any]]:
    """Returns what `value` holds, and a function that makes a value like it from other parts."""

    def like_dict(parts: list[Any]) -> Any:
        made = copy.copy(value)
        made.update(zip(value, parts, strict=True))
        return made

    def refuse(_: list[Any]) -> Any:
        raise _ClosureError

    if isinstance(value, dict):
        return list(value.values()), like_dict
    if isinstance(value, list | tuple | set):
        return list(value), getattr(value, "_make", type(value))
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__], lambda parts: MethodType(*parts)
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords], lambda parts: partial(
            parts[0], *parts[1], **parts[2]
        )
    if isinstance(value, FunctionType):
        return [*gc.get_referents(*(value.__closure__ or ())), value.__defaults__], refuse
    return [], refuse
