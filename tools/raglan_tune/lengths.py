"""Reads a user's sequence lengths."""

import csv
import io
import re
from pathlib import Path

import chardet
import numpy as np

from raglan_tune.errors import UsageError

MAX_BYTES = 64 << 20
LONGEST = 2**31 - 1
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]

Row = tuple[int, list[str]]


def read_lengths(path: Path, column: str | None = None) -> list[int]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MiB; a sample of the lengths will do")
        lengths = from_npy(data) if data.startswith(b"\x93NUMPY") else from_text(decoded(data), column)
        if not any(lengths):
            raise ValueError("every length is 0" if lengths else "it has no lengths")
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    return lengths


def length_of(number: float, place: str) -> int:
    if not 0 <= number <= LONGEST or number != int(number):
        raise ValueError(f"{place}: {number:.12g} is not a whole number from 0 to {LONGEST}")
    return int(number)


def from_npy(data: bytes) -> list[int]:
    array = np.load(io.BytesIO(data), allow_pickle=False)
    if array.dtype.kind not in "iuf" or array.squeeze().ndim > 1:
        raise ValueError(f"it holds {array.dtype} of shape {list(array.shape)}, expected one row of numbers")
    return [length_of(number, f"element {index}") for index, number in enumerate(array.ravel().tolist())]


def decoded(data: bytes) -> str:
    detected = chardet.detect(data, include_encodings=ENCODINGS, no_match_encoding="utf-8")
    # Only digits matter, so a header or another column may be in any encoding.
    text = data.decode(detected["encoding"] or "utf-8", "replace")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line}: this is neither text nor an .npy file")
    return text


def rows_in(text: str) -> list[Row]:
    """Returns the rows that are not empty, each with its line number."""
    first = re.sub(r'"[^"]*"', "", text.lstrip("\r\n ").partition("\n")[0])
    reader = csv.reader(
        io.StringIO(text, newline=None), delimiter=next((mark for mark in "\t;" if mark in first), ",")
    )
    try:
        return [(reader.line_num, [cell.strip() for cell in row]) for row in reader if "".join(row).strip()]
    except csv.Error as error:
        raise ValueError(f"line {reader.line_num}: {error}") from None


def is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf", cell, re.IGNORECASE) is not None


def chosen_column(names: list[str], first: Row, wanted: str | None) -> int:
    line, cells = first
    choices = [name or str(index + 1) for index, name in enumerate(names or [""] * len(cells))]
    if wanted is not None:
        if wanted in choices:
            return choices.index(wanted)
        if wanted.isdecimal() and 1 <= int(wanted) <= len(choices):
            return int(wanted) - 1
        raise ValueError(f"it has no column {wanted!r}, only {', '.join(choices)}")
    # A column with no name beside others that have one is a data frame's index.
    named = [index for index, name in enumerate(names) if name] or list(range(len(cells)))
    numeric = named if len(named) == 1 else [index for index in named if is_number(cells[index])]
    if len(numeric) != 1:
        fault = "several columns have numbers" if numeric else "no column has a number"
        raise ValueError(f"line {line}: {fault}; give --column one of {', '.join(choices)}")
    return numeric[0]


def from_text(text: str, wanted: str | None) -> list[int]:
    rows = rows_in(text)
    if not rows:
        return []
    top_line, top = rows[0]
    # pandas writes ",0" as the header of a series. A first cell such as "12x" is a typo, and not a name.
    has_header = top == ["", "0"] or not any(is_number(cell) or re.match(r"[-+]?\d", cell) for cell in top)
    rows = rows[has_header:]
    for line, cells in rows:
        if len(cells) != len(top):
            raise ValueError(f"line {line}: it has {len(cells)} columns, but line {top_line} has {len(top)}")
    if not rows:
        return []
    column = chosen_column(top if has_header else [], rows[0], wanted)
    lengths = []
    for line, cells in rows:
        cell = cells[column]
        if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell):
            raise ValueError(
                f"line {line}: {cell} may be a fraction or thousands; write it with digits alone"
            )
        if not is_number(cell):
            raise ValueError(f"line {line}: {cell[:40]!r} is not a number")
        lengths.append(length_of(float(cell), f"line {line}"))
    has_label = any(re.fullmatch(r"(grand )?total:?|sum:?", cell, re.IGNORECASE) for cell in rows[-1][1])
    ends_in_total = has_label and lengths[-1] == sum(lengths[:-1])
    return lengths[:-1] if ends_in_total else lengths
