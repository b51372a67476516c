"""Streams the texts of a file any number of times, without holding the file in memory."""

from __future__ import annotations

import argparse
import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

from raglan._errors import Error
from raglan._text import inputs, tables
from raglan._text.delimited import delimited
from raglan._text.text_file import TextFile, open_seekable

FORMATS = ["lines", "csv", "tsv", "jsonl", "parquet"]
_FORMAT_OF_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
}


class Record(NamedTuple):
    id: object
    """The cell of the `--id` column, or else the record's number, counted from 1."""
    text: str


class Records:
    """A file's lines, or a table's records.

    The constructor checks them all, so that a bad one wastes no work.
    """

    def __init__(self, name: str, unit: str, read: Callable[[], Iterator[Record]]) -> None:
        self.name, self.unit, self._read = name, unit, read
        self.digest = ""
        self.count = sum(1 for _ in self)

    def __iter__(self) -> Iterator[Record]:
        """Yields the same texts on every pass, or raises at the end if the file has changed."""
        digest = hashlib.sha256()
        for record in self._read():
            digest.update(record.text.encode() + b"\0")
            yield record
        if self.digest not in ("", digest.hexdigest()):
            raise Error(f"{self.name} changed while it was read", "io_error")
        self.digest = digest.hexdigest()


@contextmanager
def open_records(args: argparse.Namespace) -> Iterator[Records]:
    with open_seekable(args.file) as file:
        if Path(args.file).suffix.lower() in (".bz2", ".gz", ".xlsx", ".xz", ".zip", ".zst"):
            raise Error(f"{args.file} is compressed; unpack it, or save it as CSV", "unsupported")
        form = args.format or _FORMAT_OF_SUFFIX.get(Path(args.file).suffix.lower(), "lines")
        if form != "lines":
            yield _of_table(args, _table(args, file, form))
            return
        if args.column or args.id is not None or args.no_header or args.delimiter:
            raise Error(
                f"{args.file} is read as lines, which have no columns; give --format if it is a table"
            )
        lines = TextFile(args.file, file, args.encoding)
        yield Records(args.file, "line", lambda: (Record(*each) for each in enumerate(lines, 1)))


def _table(args: argparse.Namespace, file: BinaryIO, form: str) -> tables.Table:
    if form == "parquet":
        return tables.parquet(args.file, file)
    text = TextFile(args.file, file, args.encoding)
    if form == "jsonl":
        return tables.json_records(text)
    wanted = None if args.no_header else [*args.column, *([] if args.id is None else [args.id])]
    return delimited(text, form == "tsv", args.delimiter, wanted)


def _of_table(args: argparse.Namespace, table: tables.Table) -> Records:
    others = [name for name in table.columns if name != args.id]
    if not table.columns:
        return Records(args.file, "record", lambda: iter([]))
    if not args.column and len(others) != 1:
        raise Error(f"{args.file} has the columns {_listed(table.columns)}; choose the text with --column")
    names = args.column or others
    indices = [
        _index_of(args.file, table.columns, name)
        for name in [*names, *([] if args.id is None else [args.id])]
    ]

    def read() -> Iterator[Record]:
        for number, cells in enumerate(table.rows(indices), 1):
            texts = [
                _text_of(f"{args.file}: the {name!r} of record {number}", cell)
                for name, cell in zip(names, cells, strict=False)
            ]
            yield Record(number if args.id is None else _id_of(cells[-1]), " ".join(filter(None, texts)))

    return Records(args.file, "record", read)


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f"{name!r:.60}" for name in names[:50]) + (" and more" if len(names) > 50 else "")


def _index_of(file: str, columns: list[str], name: str) -> int:
    found = [index for index, each in enumerate(columns) if each == name] or [
        index for index, each in enumerate(columns) if each.strip().casefold() == name.casefold()
    ]
    if len(found) != 1:
        raise Error(f"{file} has {len(found) or 'no'} columns named {name!r}; it has {_listed(columns)}")
    return found[0]


def _text_of(name: str, cell: object) -> str:
    # pandas writes a missing text as NaN.
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return ""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return str(cell)
    if isinstance(cell, bytes):  # Some writers of Parquet do not mark their strings.
        cell = cell.decode(errors="surrogateescape")
    return inputs.checked_text(name, cell).strip()


def _id_of(cell: object) -> object:
    """Returns a value that JSON can hold."""
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return cell if cell is None or isinstance(cell, int | float) else str(cell).strip()
