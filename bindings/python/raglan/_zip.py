"""Runs `zipfile` on a file that the extension has opened. C++ code validates the archive's members."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable


class _Source(io.RawIOBase):
    def __init__(self, size: int, read_at: Callable[[int, int], bytes]) -> None:
        self._size, self._read_at, self._position = size, read_at, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self._size)[whence]
        if position < 0:
            raise OSError("an offset in the archive is before the start of the file")
        self._position = position
        return position

    def read(self, size: int = -1) -> bytes:
        part = self._read_at(self._position, self._size if size < 0 else size)
        self._position += len(part)
        return part


def open_archive(size: int, read_at: Callable[[int, int], bytes]) -> zipfile.ZipFile:
    return zipfile.ZipFile(_Source(size, read_at))
