"""Writes tuning databases. The build's `merge_tuning` is what checks them."""

import configparser
import fcntl
import itertools
import os
import re
from collections.abc import Mapping
from pathlib import Path

HEADER = "[raglan]\nformat = 1\n"
MEASUREMENTS = {"gain", "cpu", "gpu"}


def text_of(entry: str, fields: Mapping[str, object]) -> str:
    return "".join([f"[{entry}]\n", *(f"{key} = {value}\n" for key, value in fields.items())])


def settings_in(path: Path) -> dict[str, dict[str, int]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_string(path.read_text("utf-8-sig"))
    return {
        entry: {knob: int(value) for knob, value in parser[entry].items() if knob not in MEASUREMENTS}
        for entry in parser.sections()
        if entry != "raglan"
    }


def with_entry(text: str, entry: str, fields: Mapping[str, object]) -> str:
    """All else stays as it was written, and so do the comments above the entry."""
    starts = [match.start() for match in re.finditer(r"(?m)^([#;].*\n)*\[(?!raglan\])", text)]
    head, *blocks = (text[start:end] for start, end in itertools.pairwise([0, *starts, len(text)]))
    entries = {}
    for block in blocks:
        above, name, rest = re.split(r"(?m)^\[(.*)\]", block)
        entries[name] = [above, f"[{name}]{rest}"]
    entries.setdefault(entry, ["", ""])[1] = text_of(entry, fields)
    parts = [head, *("".join(entries[name]) for name in sorted(entries))]
    return "\n".join(part.rstrip() + "\n" for part in parts)


def store(path: Path, entry: str, fields: Mapping[str, object]) -> None:
    """A reader sees the old file or the new one, and two writers take turns."""
    path = path.resolve()
    folder = os.open(path.parent, os.O_RDONLY)
    fresh = path.with_name(f".{path.name}.new")
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        old = path.read_text("utf-8-sig", "surrogateescape") if path.exists() else HEADER
        with fresh.open("w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(with_entry(old, entry, fields))
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            fresh.chmod(path.stat().st_mode)
        fresh.replace(path)
    finally:
        fresh.unlink(missing_ok=True)
        os.close(folder)
