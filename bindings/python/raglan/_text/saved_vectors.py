"""Writes and reads the .npy file of `embed`, and the files beside it: its provenance, and its ids."""

from __future__ import annotations

import hashlib
import io
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

import numpy as np

from raglan import _core
from raglan._errors import Error
from raglan._text.results import Floats

_Item = TypeVar("_Item")

IDS_SUFFIX = ".ids.jsonl"
_PROVENANCE_SUFFIX = ".raglan.json"
_PROVENANCE_VERSION = 1


class Provenance(NamedTuple):
    """What a file of vectors was made from. Every field except `prompt` is a SHA-256 digest."""

    vectors: str
    lines: str
    model: str
    prompt: str


def check_replaceable(name: str) -> None:
    """Refuses to overwrite anything but a .npy or empty file, so that a mistyped name destroys no data."""
    path = Path(os.path.realpath(name))
    if not path.parent.is_dir():
        raise Error(f"{name}: there is no such folder")
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(np.lib.format.MAGIC_PREFIX)) in (b"", np.lib.format.MAGIC_PREFIX):
                return
    raise Error(f"{name} exists and is not a .npy file, so it is left alone; give -o another name")


def write_vectors(name: str, shape: tuple[int, int], batches: Iterable[Floats]) -> str:
    """Writes the vectors, and returns their digest. An existing file stays until the new one is complete."""
    digest = hashlib.sha256()

    def parts() -> Iterator[bytes]:
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(header, {"descr": "<f4", "fortran_order": False, "shape": shape})
        yield header.getvalue()
        for vectors in batches:
            digest.update(vectors.data)
            yield vectors.tobytes()

    _core.write_bytes(os.fsencode(name), parts())
    return digest.hexdigest()


def write_ids(name: str, ids: Iterable[object]) -> None:
    """Writes the ids of the rows beside the vectors, as JSON Lines."""
    path = os.fsencode(name + IDS_SUFFIX)
    _core.write_bytes(path, (json.dumps(each).encode() + b"\n" for each in ids))
    shutil.copymode(name, path)


def write_provenance(name: str, provenance: Provenance) -> None:
    """The provenance is only a cache, so a failure to write it is ignored."""
    path = _provenance_path(name)
    with suppress(Error, OSError):
        _core.write_bytes(
            os.fsencode(path), [json.dumps({"format": _PROVENANCE_VERSION, **provenance._asdict()}).encode()]
        )
        shutil.copymode(name, path)


def read_provenance(name: str) -> Provenance | None:
    try:
        saved = json.loads(_provenance_path(name).read_bytes())
        return Provenance(**saved) if saved.pop("format") == _PROVENANCE_VERSION else None
    except (AttributeError, KeyError, OSError, TypeError, ValueError):
        return None


def _provenance_path(name: str) -> Path:
    return Path(os.path.realpath(name) + _PROVENANCE_SUFFIX)


class SavedVectors:
    """Streams the rows of an open .npy file any number of times, without holding the file in memory."""

    def __init__(self, name: str, file: BinaryIO, shape: tuple[int, int]) -> None:
        self._name, self._file, self._width = name, file, shape[1]
        try:
            version = np.lib.format.read_magic(file)
            read = (
                np.lib.format.read_array_header_1_0
                if version == (1, 0)
                else np.lib.format.read_array_header_2_0
            )
            found, is_fortran_order, dtype = read(file)
        except ValueError:
            raise Error(f"{name} is not a .npy file, or is cut short") from None
        if found != shape:
            raise Error(f"{name} has shape {list(found)}, expected {list(shape)}: a row for each text")
        if dtype.kind != "f" or is_fortran_order:
            raise Error(f"{name} does not hold rows of floats, as embed writes them")
        self.dtype: np.dtype[Any] = dtype
        self._start = file.tell()
        if os.fstat(file.fileno()).st_size - self._start < shape[0] * shape[1] * dtype.itemsize:
            raise Error(f"{name} is cut short")

        digest = hashlib.sha256()
        while part := file.read(1 << 20):
            digest.update(part)
        self.digest = digest.hexdigest()

    def with_rows(self, batches: Iterable[list[_Item]]) -> Iterator[tuple[list[_Item], Floats]]:
        """Yields each batch of texts together with its saved vectors."""
        self._file.seek(self._start)
        digest = hashlib.sha256()
        for batch in batches:
            size = len(batch) * self._width * self.dtype.itemsize
            digest.update(part := self._file.read(size))
            if len(part) < size:
                break
            yield batch, np.frombuffer(part, self.dtype).reshape(-1, self._width).astype(np.float32)
        digest.update(self._file.read())
        if digest.hexdigest() != self.digest:
            raise Error(f"{self._name} changed while it was read", "io_error")
