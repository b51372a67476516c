"""Imports the optional packages of the extras."""

from __future__ import annotations

import importlib
from typing import Any


def import_optional(name: str, extra: str = "text") -> Any:
    """Imports a package, or raises an `ImportError` that says how to install it."""
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(f"this needs {name}: pip install 'raglan-ops[{extra}]'") from error
