"""A text file, read as often as needed and never whole."""

from __future__ import annotations

import codecs
import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, cast

from raglan._types import Error

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
codecs.register_error("raglan.mark", lambda error: ("\0", cast(UnicodeDecodeError, error).end))


class Lines:
    """Making one checks every line, so that no work is lost to a bad one near the end."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self._name, self._file = name, file
        start = file.read(1 << 16)
        self._encoding = _encoding_of(start)
        # A lone CR ends a line only in a file that ends them all so.
        text = start.decode(self._encoding, "ignore")
        self._newline = "\r" if "\r" in text[:-1] and "\n" not in text else "\n"
        self.count = sum(1 for _ in self)

    def __iter__(self) -> Iterator[str]:
        self._file.seek(0)
        text = io.TextIOWrapper(self._file, self._encoding, "raglan.mark", self._newline)
        try:
            for number, line in enumerate(text, 1):
                if _NOT_TEXT.search(line):
                    expected = self._encoding[:6].rstrip("-").upper()
                    raise Error(
                        f"{self._name}: line {number} is not {expected} text, or holds a NUL; "
                        "save the file as UTF-8 or UTF-16",
                        "invalid_file",
                    )
                # Files that were joined keep their byte-order marks.
                yield line.removesuffix(self._newline).rstrip("\r").removeprefix("\ufeff")
        finally:
            if not self._file.closed:
                text.detach()


@contextmanager
def open_lines(name: str) -> Iterator[Lines]:
    """ "-" is the standard input. A pipe is first copied to a temporary file."""
    with ExitStack() as stack:
        file: BinaryIO = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))
        if name == "-" or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        yield Lines(name, file)


def _encoding_of(start: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows by the zero in each space, line end and Latin letter.
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > max(3 * min(even, odd), len(start) // 64):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8-sig"
