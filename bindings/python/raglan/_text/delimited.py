"""Reads CSV and TSV: finds the delimiter and the header, and streams the rows."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from raglan._errors import Error
from raglan._text.tables import Table
from raglan._text.text_file import TextFile

_DELIMITERS = ",;\t|"
_SAMPLE_ROWS = 20


class _Dialect(NamedTuple):
    file: TextFile
    first_line: int
    delimiter: str
    has_quotes: bool = True

    def rows(self, sources: list[str] | None = None) -> Iterator[tuple[int, list[str]]]:
        """Yields each row with the number of the line that it starts on. `sources` then holds its lines."""
        read = [] if sources is None else sources

        def lines() -> Iterator[str]:
            for text in islice(self.file, self.first_line, None):
                read.append(text)
                yield text + "\n"

        reader = csv.reader(
            lines(),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = self.first_line + 1
        try:
            for row in reader:
                yield line, [cell.strip() for cell in row]
                line += len(read)
                read.clear()
        except csv.Error as error:
            raise self.refusal(line, str(error).partition(" - ")[0]) from None

    def refusal(self, line: int, cause: str) -> Error:
        return Error(f"{self.file.name}: the row at line {line} cannot be read: {cause}", "invalid_file")

    def sample(self) -> list[tuple[int, list[str]]]:
        """Returns the first rows that are not empty, or as many as can be read."""
        found: list[tuple[int, list[str]]] = []
        with suppress(Error):
            found.extend(islice(((line, row) for line, row in self.rows() if any(row)), _SAMPLE_ROWS))
        return found


def delimited(file: TextFile, is_tsv: bool, delimiter: str | None, wanted: Sequence[str] | None) -> Table:
    """`wanted` has the columns that the user named, or is None if the file has no header."""
    csv.field_size_limit(2**31 - 1)
    # Excel reads and writes a first line that names the delimiter.
    declared = re.fullmatch(r'"?sep=(.)"?', next(iter(file), ""))
    delimiters = delimiter or (declared[1] if declared else "\t" if is_tsv else _DELIMITERS)
    dialects = [_Dialect(file, 1 if declared else 0, each) for each in delimiters]
    if is_tsv:
        dialects = [_with_tsv_quoting(dialects[0])]
    if wanted is None:
        dialect = _with_equal_rows(dialects)
        first_line, first_row = next(iter(dialect.sample()), (0, []))
        names = [str(number) for number in range(1, len(first_row) + 1)]
    else:
        headers = [(_header(each, wanted), each) for each in dialects]
        (_, header_line, first_row), dialect = max(headers, key=lambda each: each[0].merit)
        first_line, names = header_line + 1, first_row[: _extent(first_row)]
    # A table may have notes in unnamed columns. Beside a lone column, they are more likely the rest of a
    # text.
    most = 1 if len(names) == 1 else len(first_row)

    def rows(indices: Sequence[int]) -> Iterator[Sequence[object]]:
        empty_rows = 0  # Those at the end of the file are not records.
        for line, row in dialect.rows():
            # A blank line is how Polars writes a null in a table of one column.
            if line < first_line or (len(row) < 2 <= most and not any(row)):
                continue
            if not any(row):
                empty_rows += 1
                continue
            if (len(row) > most and _extent(row) > len(names)) or (wanted is None and len(row) < most):
                raise dialect.refusal(
                    line,
                    f"it has {len(row)} cells, but the first row has {most}; quote a cell that holds "
                    f"{dialect.delimiter!r}, or give --delimiter",
                )
            yield from [[None] * len(indices)] * empty_rows
            empty_rows = 0
            yield [row[index] if index < len(row) else None for index in indices]

    if not names:
        sum(1 for _ in dialect.rows())  # This raises if the file is not empty but unreadable.
    return Table(names, rows)


def _extent(row: list[str]) -> int:
    """Returns the number of cells up to the last one that is not empty."""
    return max((index + 1 for index, cell in enumerate(row) if cell), default=0)


class _Header(NamedTuple):
    has_wanted_columns: bool
    line: int
    cells: list[str]

    @property
    def merit(self) -> tuple[bool, bool, int, int]:
        """Ranks the headers of different delimiters. The earliest wins, so that no record is skipped."""
        return self.has_wanted_columns, _extent(self.cells) > 1, -self.line, len(self.cells)


def _header(dialect: _Dialect, wanted: Sequence[str]) -> _Header:
    """Titles may come first. The header is the first row that has the `wanted` columns, and is wider than
    every row before it.
    """
    sample = dialect.sample()
    found, widest = _Header(False, *sample[0]) if sample else _Header(False, 0, []), 0
    for index, (line, row) in enumerate(sample):
        has_all = {name.casefold() for name in wanted} <= {cell.casefold() for cell in row}
        # A lone cell that names the column may be a title, but only if a table of several columns follows.
        starts_table = min((len(later) for _, later in sample[index + 1 :]), default=0) > 1
        may_replace = not found.has_wanted_columns or (_extent(found.cells) == 1 and starts_table)
        if wanted and has_all and _extent(row) > widest and may_replace:
            found = _Header(True, line, row)
        widest = max(widest, _extent(row))
    return found


def _with_equal_rows(dialects: list[_Dialect]) -> _Dialect:
    """With no header, the delimiter is the one that splits each row into the same number of cells."""
    widths = [{len(row) for _, row in each.sample()} for each in dialects]
    fitting = [each for each, own in zip(dialects, widths, strict=True) if len(own) == 1 and own != {1}]
    if len(fitting) > 1:
        choices = " or ".join(repr(each.delimiter) for each in fitting)
        raise Error(f"{dialects[0].file.name}: the delimiter could be {choices}; give --delimiter")
    return (fitting or dialects)[0]


def _with_tsv_quoting(quoted: _Dialect) -> _Dialect:
    """Spreadsheets quote cells in TSV too, but most data sets do not, and may have stray quotes."""
    lines: list[str] = []  # Those of the row that was read last.
    with suppress(Error):
        for _, row in quoted.rows(lines):
            # Two stray quotes look like one cell of several lines, but then those lines are whole rows.
            tabs = [line.lstrip().count(quoted.delimiter) for line in lines if line.strip()]
            whole_rows = sum(count >= max(len(row) - 1, 1) for count in tabs)
            if whole_rows > max(len(tabs) // 2, 1):
                break
        else:
            return quoted
    return quoted._replace(has_quotes=False)
