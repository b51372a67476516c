"""Reads CSV and TSV: finds the delimiter and the header, and streams the rows."""

from __future__ import annotations

import csv
import re
from collections import Counter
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

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Yields each row with the number of the line that it starts on."""
        reader = csv.reader(
            (line + "\n" for line in islice(self.file, self.first_line, None)),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = self.first_line + 1
        try:
            for row in reader:
                yield line, [cell.strip() for cell in row]
                line = self.first_line + reader.line_num + 1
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
        dialect, header_line, first_row = _header(dialects, wanted)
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


def _header(dialects: list[_Dialect], wanted: Sequence[str]) -> tuple[_Dialect, int, list[str]]:
    """Returns the dialect, and the line and the cells of the header.

    Titles may come first, so any row may be the header if it has the `wanted` columns and is wider than every
    row before it. A title or a record may name those columns too, so the row that fits the most others wins.
    """
    samples = [each.sample() for each in dialects]
    candidates = []
    for dialect, sample in zip(dialects, samples, strict=True):
        widest = 0
        for index, (line, row) in enumerate(sample):
            has_all = {name.casefold() for name in wanted} <= {cell.casefold() for cell in row}
            if wanted and has_all and _extent(row) > widest:
                # Any wrong delimiter makes a table look like one column, so a lone cell must fit under all.
                misfits = max(
                    _misfits(row, each[index + 1 :]) for each in (samples if len(row) == 1 else [sample])
                )
                candidates.append(((index + misfits, line, -len(row)), (dialect, line, row)))
            widest = max(widest, _extent(row))
    if candidates:
        return min(candidates, key=lambda each: each[0])[1]
    firsts = [(each, *next(iter(sample), (0, []))) for each, sample in zip(dialects, samples, strict=True)]
    return max(firsts, key=lambda each: len(each[2]))


def _misfits(header: list[str], records: list[tuple[int, list[str]]]) -> int:
    return sum(len(row) != len(header) or _extent(row) > _extent(header) for _, row in records)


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
    plain = quoted._replace(has_quotes=False)
    try:
        with_quotes, without = (
            Counter(len(row) for _, row in each.rows() if any(row)) for each in (quoted, plain)
        )
    except Error:
        return plain
    if without.total() <= with_quotes.total():
        return quoted
    # Two stray quotes look like one cell of several lines, but then those lines fit the table as they are.
    width = max(with_quotes, key=lambda each: (with_quotes[each], each), default=1)
    fits_as_well = without.total() - without[width] <= with_quotes.total() - with_quotes[width]
    return plain if width > 1 and fits_as_well else quoted
