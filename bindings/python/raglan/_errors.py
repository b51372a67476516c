"""The exception that every refused call raises."""

from __future__ import annotations

import re


def printable(text: str) -> str:
    """Escapes every control character except the tab, so that the text is safe to print on a terminal."""
    return re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)


class Error(ValueError):
    """Raised when a call is refused. `code` names the kind of error, such as "invalid_shape"."""

    __module__ = "raglan"

    def __init__(self, message: str, code: str = "invalid_argument") -> None:
        super().__init__(printable(message))
        self.code = code
