"""Streams the lines of a text file any number of times, without holding the file in memory."""

from __future__ import annotations

import codecs
import hashlib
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


class Lines:
    """A file's lines. The constructor checks them all, so that a bad line near the end wastes no work."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self.name, self._file = name, file
        sample = file.read(_SAMPLE_BYTES)
        detected = import_optional("chardet").detect(
            sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
        )
        self._encoding = detected["encoding"] or json.detect_encoding(sample)
        # A lone CR ends a line only in a file that has no LF. Saved vectors depend on this rule.
        text = sample.decode(self._encoding, "ignore")
        self._newline = "\r" if "\r" in text[:-1] and "\n" not in text else "\n"
        self.digest = ""
        self.count = sum(1 for _ in self)

    def __iter__(self) -> Iterator[str]:
        """Yields the same lines on every pass, or raises at the end if the file has changed."""
        self._file.seek(0)
        text = io.TextIOWrapper(self._file, self._encoding, "raglan.nul", self._newline)
        digest = hashlib.sha256()
        try:
            for number, raw_line in enumerate(text, 1):
                if "\0" in raw_line:
                    raise Error(
                        f"{self.name}: line {number} is not UTF-8 or UTF-16 text, or holds a NUL; "
                        "save the file as UTF-8",
                        "invalid_file",
                    )
                # Concatenated files have byte-order marks in the middle.
                line = raw_line.removesuffix(self._newline).rstrip("\r").removeprefix("\ufeff")
                digest.update(line.encode() + b"\0")
                yield line
        finally:
            if not self._file.closed:
                text.detach()
        if self.digest not in ("", digest.hexdigest()):
            raise Error(f"{self.name} changed while it was read", "io_error")
        self.digest = digest.hexdigest()


@contextmanager
def open_lines(name: str) -> Iterator[Lines]:
    """Opens a file, or the standard input for "-". A pipe is first copied to a temporary file."""
    with ExitStack() as stack:
        file: BinaryIO = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))
        if name == "-" or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        yield Lines(name, file)
