"""A table is the names of its columns and a stream of rows. This reads one from JSON or Parquet."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, BinaryIO, NamedTuple

from raglan._errors import Error
from raglan._text.optional import import_optional
from raglan._text.text_file import TextFile


class Table(NamedTuple):
    columns: list[str]
    rows: Callable[[Sequence[int]], Iterator[Sequence[object]]]
    """Yields the cells of each row in the columns with those indices. An empty cell may be None."""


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

    first_line = next(filter(str.strip, file), "").strip()
    if first_line == "{":
        raise Error(f"{file.name} is one JSON object, expected an array, or a record on each line")
    array = parsed("\n".join(file), 1) if first_line.startswith("[") else None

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
