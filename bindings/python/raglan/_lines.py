"""A text file, read as often as needed and never whole."""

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

from raglan._model_files import text_package
from raglan._types import Error

# A guess among the older encodings is often wrong, and a wrong word would still get a vector.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_SAMPLE_BYTES = 1 << 16
# A codec's own error knows no line number. As a NUL, a bad byte is refused on its line.
codecs.register_error("raglan.nul", lambda error: ("\0", cast(UnicodeDecodeError, error).end))


class Lines:
    """Making one checks every line, so that no work is lost to a bad one near the end."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        self.name, self._file = name, file
        sample = file.read(_SAMPLE_BYTES)
        detected = text_package("chardet").detect(
            sample, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
        )
        self._encoding = detected["encoding"] or json.detect_encoding(sample)
        # Saved vectors depend on what a line is: a lone CR ends one only in a file that ends them all so.
        text = sample.decode(self._encoding, "ignore")
        self._newline = "\r" if "\r" in text[:-1] and "\n" not in text else "\n"
        self.digest = ""
        self.count = sum(1 for _ in self)

    def __iter__(self) -> Iterator[str]:
        """Every pass gives the same lines, or ends in an error."""
        self._file.seek(0)
        text = io.TextIOWrapper(self._file, self._encoding, "raglan.nul", self._newline)
        digest = hashlib.sha256()
        try:
            for number, ended in enumerate(text, 1):
                if "\0" in ended:
                    raise Error(
                        f"{self.name}: line {number} is not UTF-8 or UTF-16 text, or holds a NUL; "
                        "save the file as UTF-8",
                        "invalid_file",
                    )
                # Files that were joined keep their byte-order marks.
                line = ended.removesuffix(self._newline).rstrip("\r").removeprefix("\ufeff")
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
    """ "-" is the standard input. A pipe is first copied to a temporary file."""
    with ExitStack() as stack:
        file: BinaryIO = sys.stdin.buffer if name == "-" else stack.enter_context(open(name, "rb"))
        if name == "-" or not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
            file.seek(0)
        yield Lines(name, file)
