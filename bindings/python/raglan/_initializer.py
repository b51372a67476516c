from __future__ import annotations

from typing import ClassVar

from raglan import _core


class Initializer:
    """What `raglan.initialize` and `raglan.init.fill` take. Its options are checked when it is used."""

    _kind: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith("raglan._"):
            cls.__module__ = "raglan.init"

    def to_spec(self) -> str:
        """MXNet's text for it, which may stand wherever it does. `Load` and `Custom` have none."""
        return _core.to_spec(self)
