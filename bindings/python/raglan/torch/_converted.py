"""What all converted modules have in common."""

from __future__ import annotations

from copy import copy
from typing import Any

import torch


class Converted(torch.nn.Module):  # type: ignore[misc]
    """A module that shares the `__dict__` of an original.

    So both see a parameter that is replaced, pruned or parametrized.
    """

    # These two are slots, outside the shared `__dict__`, so that `eval()` does not affect the original.
    __slots__ = ("_cache", "training")
    _cache: Any

    @classmethod
    def of(cls, original: Any) -> Converted:
        converted = object.__new__(cls)
        object.__setattr__(converted, "__dict__", original.__dict__)
        converted.training = original.training
        converted._check()
        return converted

    def _check(self) -> None:
        """Refuses a module that Raglan cannot run."""

    def __getattr__(self, name: str) -> Any:
        """Supplies the default of an unset slot, and a weight that was parametrized on the original."""
        if name in Converted.__slots__:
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

    def _replicate_for_data_parallel(self) -> Converted:
        replica: Converted = super()._replicate_for_data_parallel()
        replica.training = self.training
        return replica

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "training": self.training}
