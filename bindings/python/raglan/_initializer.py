"""The base class of the initializers in `raglan.init`."""

from __future__ import annotations

from typing import ClassVar

from raglan import _core


class Initializer:
    """A rule for `raglan.initialize` and `raglan.init.fill`. Its options are checked when it is used."""

    _kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        # Pickles then name the public module, and not the generated one that defines the class.
        if cls.__module__.startswith("raglan._"):
            cls.__module__ = "raglan.init"

    def to_spec(self) -> str:
        """Returns the MXNet spec, a string that can be used in its place. `Load` and `Custom` have none."""
        return _core.to_spec(self)
