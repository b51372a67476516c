"""Reads CSV, TSV, JSON, JSON Lines and Parquet, each as the names of its columns and a stream of rows."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

from raglan._errors import Error
from raglan._text.optional import import_optional
from raglan._text.text_file import TextFile

_DELIMITERS = ",;\t|"
_MAX_TITLE_ROWS = 20


class Table(NamedTuple):
    columns: list[str]
    rows: Callable[[Sequence[int]], Iterator[Sequence[object]]]
    """Yields the cells of each row in the columns with those indices. An empty cell may be None."""


def delimited(file: TextFile, is_tsv: bool, wanted: Sequence[str], has_header: bool) -> Table:
    """The header is the first row that has the `wanted` columns, so a title may come before it."""
    csv.field_size_limit(2**31 - 1)
    with closing(iter(file)) as lines:  # type: ignore[type-var]
        start = list(islice(lines, _MAX_TITLE_ROWS))
    # Excel reads and writes a first line that names the delimiter.
    declared = re.fullmatch(r'"?sep=(.)"?', start[0]) if start else None
    delimiters = declared[1] if declared else "\t" if is_tsv else _DELIMITERS
    first = next(
        (index for index, line in enumerate(start) if line.strip() and not (declared and index == 0)), 0
    )

    def cells(line: str, delimiter: str) -> list[str]:
        return [
            cell.strip()
            for cell in next(
                csv.reader([line.replace("\r", " ")], delimiter=delimiter, skipinitialspace=True), []
            )
        ]

    def best_delimiter(line: str) -> str:
        return max(
            delimiters,
            key=lambda each: (bool(wanted) and {*wanted} <= {*cells(line, each)}, len(cells(line, each))),
        )

    if has_header and wanted:
        first = next(
            (index for index, line in enumerate(start) if {*wanted} <= {*cells(line, best_delimiter(line))}),
            first,
        )
    header = start[first] if start else ""
    delimiter = best_delimiter(header)

    def read(quoting: Any) -> Iterator[list[str]]:
        reader = csv.reader(
            (line + "\n" for line in islice(file, first, None)),
            delimiter=delimiter,
            quoting=quoting,
            skipinitialspace=True,
            strict=True,
        )
        width, ended = None, 0
        try:
            for row in reader:
                width = width or len(row)
                if any(cell.strip() for cell in row[width:]):
                    raise csv.Error(
                        f"it has {len(row)} cells, but the first row has {width}; quote a cell that holds {delimiter!r}"
                    )
                ended = reader.line_num
                if len(row) > 1 or row == [""] or "".join(row).strip():
                    yield row
        except csv.Error as error:
            raise Error(
                f"{file.name}: the row at line {first + ended + 1} cannot be read: {error}", "invalid_file"
            ) from None

    quoting: Any = csv.QUOTE_MINIMAL
    if is_tsv:
        # Spreadsheets quote cells in TSV too, but most data sets do not, and their texts may start with a quote.
        try:
            sum(1 for _ in read(quoting))
        except Error:
            quoting = csv.QUOTE_NONE
    with closing(read(quoting)) as all_rows:  # type: ignore[type-var]
        names = [name.strip() for name in next(all_rows, [])]
    while has_header and names and not names[-1]:
        names.pop()

    def rows(indices: Sequence[int]) -> Iterator[Sequence[object]]:
        empty_rows = 0  # A spreadsheet may end in rows of empty cells, which are not records.
        for row in islice(read(quoting), int(has_header), None):
            if len(row) > 1 and not "".join(row).strip():
                empty_rows += 1
                continue
            yield from [[None] * len(indices)] * empty_rows
            empty_rows = 0
            yield [row[index] if index < len(row) else None for index in indices]

    return Table(names if has_header else [str(number) for number in range(1, len(names) + 1)], rows)


def json_records(file: TextFile) -> Table:
    """Reads JSON Lines, or one JSON array. A record that is a string alone has the column "text"."""

    def parsed(text: str, line: int) -> Any:
        try:
            return json.loads(text)
        except (RecursionError, ValueError) as error:
            where = line + getattr(error, "lineno", 1) - 1
            raise Error(
                f"{file.name}: line {where} is not JSON: {getattr(error, 'msg', error)}", "invalid_file"
            ) from None

    with closing(iter(file)) as lines:  # type: ignore[type-var]
        is_array = next(filter(str.strip, lines), "").lstrip().startswith("[")
    array = parsed("\n".join(file), 1) if is_array else None

    def records() -> Iterator[dict[str, object]]:
        values = (
            (parsed(line, number) for number, line in enumerate(file, 1) if line.strip())
            if array is None
            else array
        )
        for number, value in enumerate(values, 1):
            if not isinstance(value, dict | str):
                raise Error(f"{file.name}: record {number} is not an object or a string", "invalid_file")
            yield value if isinstance(value, dict) else {"text": value}

    names = list(dict.fromkeys(chain.from_iterable(records())))
    return Table(
        names, lambda indices: ([record.get(names[index]) for index in indices] for record in records())
    )


def parquet(name: str, file: BinaryIO) -> Table:
    arrow, reader = import_optional("pyarrow", "arrow"), import_optional("pyarrow.parquet", "arrow")

    def refusal(error: Exception) -> Error:
        return Error(f"{name} cannot be read as Parquet: {error}", "invalid_file")

    try:
        opened = reader.ParquetFile(file)
    except (arrow.ArrowException, OSError) as error:
        raise refusal(error) from None
    # pandas saves an index that has no name as a column of its own.
    names = [each for each in opened.schema_arrow.names if not each.startswith("__index_level_")]

    def rows(indices: Sequence[int]) -> Iterator[Sequence[object]]:
        chosen = [names[index] for index in indices]
        try:
            for batch in opened.iter_batches(1024, columns=list(dict.fromkeys(chosen))):
                yield from zip(*(batch[each].to_pylist() for each in chosen), strict=True)
        except (arrow.ArrowException, OSError, ValueError) as error:
            raise refusal(error) from None

    return Table(names, rows)
