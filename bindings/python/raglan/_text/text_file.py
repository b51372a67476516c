"""Opens a file so that it can be read many times, and decodes its lines."""

from __future__ import annotations

import codecs
import io
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import BinaryIO, cast

from raglan._errors import Error
from raglan._text.optional import import_optional

# Only Unicode encodings are detected. A guess among the legacy ones is often wrong, and the error would go
# unnoticed, because a garbled word still gets a vector.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_SAMPLE_BYTES = 1 << 16
# A codec's own error has no line number. So this handler decodes a bad byte as NUL, and the line that holds
# the NUL is then refused by number.
codecs.register_error("raglan.nul", lambda error: ("\0", cast(UnicodeDecodeError, error).end))


class TextFile:
    """Each iteration yields the lines from the start of the file, without their line ends."""

    def __init__(self, name: str, file: BinaryIO, encoding: str | None) -> None:
        self.name, self._file, self._given_encoding = name, file, encoding
        sample = file.read(_SAMPLE_BYTES)
        detected = (
            encoding
            or import_optional("chardet").detect(
                sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
            )["encoding"]
        )
        self._encoding = detected or json.detect_encoding(sample)
        # A lone CR ends a line only in a file that has no LF. Saved vectors depend on this rule.
        text = sample.decode(self._encoding, "ignore")
        self._newline = "\r" if "\r" in text[:-1] and "\n" not in text else "\n"

    def __iter__(self) -> Iterator[str]:
        self._file.seek(0)
        text = io.TextIOWrapper(self._file, self._encoding, "raglan.nul", self._newline)
        try:
            for number, raw_line in enumerate(text, 1):
                if "\0" in raw_line:
                    raise Error(
                        f"{self.name}: line {number} is not {self._given_encoding or 'UTF-8 or UTF-16'} "
                        "text, or "
                        "holds a NUL; save the file as UTF-8, or name its encoding, as in --encoding "
                        "windows-1252",
                        "invalid_file",
                    )
                # Concatenated files have byte-order marks in the middle.
                yield raw_line.removesuffix(self._newline).rstrip("\r").removeprefix("\ufeff")
        finally:
            if not self._file.closed:
                text.detach()


@contextmanager
def open_seekable(name: str) -> Iterator[BinaryIO]:
    """Opens a file, or the standard input for "-". A pipe is first copied to a temporary file."""
    with ExitStack() as stack:
        file: BinaryIO = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))
        if name == "-" or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        yield file
