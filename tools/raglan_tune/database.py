"""Checks, migrates, merges and updates tuning databases. docs/tuning.md describes their format.

The build runs this module too, so it may import only the standard library and `raglan_tune.space`:

    python -m raglan_tune.database LIST_KNOBS OUT DATABASE...

That writes the merged knobs to OUT, as a knob file. Generators read and write only knob files, in which each
line is an entry's name followed by pairs of a knob and its value.
"""

import configparser
import fcntl
import itertools
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from raglan_tune.space import Space, read_spaces

# The value of each knob, by the name of its entry, which is FAMILY/DTYPE/TARGET/SHAPE.
Entries = dict[str, dict[str, int]]

FORMAT = 2
HEADER = f"[raglan]\nformat = {FORMAT}\n"
MEASUREMENTS = {"gain", "cpu", "gpu"}
MAX_LINE_LENGTH = 1000
NO_HEADER = f'expected UTF-8 text that starts with "[raglan]" and "format = {FORMAT}"'
BAD_LINE = 'expected "[FAMILY/DTYPE/TARGET/SHAPE]" or "KNOB = NUMBER"'

# Format 1, which release 0.1 wrote, differs from format 2 only in these names.
RENAMED_FAMILIES = {"cell": "rnn", "look_ahead": "row_conv", "product": "gemm"}
RENAMED_KNOBS = {
    "most_registers": "max_registers",
    "most_vectors": "max_vectors",
    "prefetch_terms": "prefetch_k",
    "rows_each": "rows_per_thread",
    "tallest_tile": "max_tile_rows",
    "terms_per_step": "k_unroll",
    "usual_tile": "tile_rows",
    "widest_panels": "max_panels",
}


class DatabaseError(Exception):
    """A fault in a database. The message names the file, and the line and the entry where there is one."""


def _migrated_entry(name: str) -> str:
    """Returns the present form of a name that is, or starts with, a family of format 1."""
    family, slash, rest = name.partition("/")
    return RENAMED_FAMILIES.get(family, family) + slash + rest


def _migrated_knob(name: str) -> str:
    return RENAMED_KNOBS.get(name, name)


class _Parser(configparser.ConfigParser):
    SECTCRE = re.compile(r"(?a)\[(?P<header>raglan|\w+/\w+/\w+/\w+)\]$")

    def optionxform(self, optionstr: str) -> str:
        return optionstr  # Names are case-sensitive.


class _Database:
    """One file, whose syntax and format number have been checked."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.text = path.read_text("utf-8-sig", "surrogateescape")
        except OSError as error:
            raise DatabaseError(f"{path}: cannot read it: {error.strerror}") from None
        self.lines = self.text.split("\n")
        self.parser = _Parser(delimiters=["="], interpolation=None)
        self._parse()
        self.is_format_1 = self._format() == "1"

    def _parse(self) -> None:
        for number, line in enumerate(self.lines, 1):
            if len(line) > MAX_LINE_LENGTH:
                raise self._error_at(number, "the line is too long")
            # configparser would take an indented setting for more of the value above it.
            if re.match(r"\s+[^\s#;]", line):
                raise self._error_at(number, f"{BAD_LINE}, with no indent")
        try:
            self.parser.read_string(self.text)
        except configparser.MissingSectionHeaderError as error:
            raise self._error_at(error.lineno, NO_HEADER) from None
        except configparser.ParsingError as error:
            raise self._error_at(error.errors[0][0], BAD_LINE) from None
        except configparser.DuplicateSectionError as error:
            raise self._error_at(error.lineno or 0, "it is there twice") from None
        except configparser.DuplicateOptionError as error:
            raise self._error_at(error.lineno or 0, f"{error.option} is there twice") from None

    def _format(self) -> str:
        if self.parser.sections()[:1] != ["raglan"] or "format" not in self.parser["raglan"]:
            raise DatabaseError(f"{self.path}: {NO_HEADER}")
        for key in self.parser["raglan"]:
            if key != "format":
                raise self._error("raglan", key, NO_HEADER)
        found = self.parser["raglan"]["format"]
        if found not in ("1", str(FORMAT)):
            cause = f"format is {found}, but this version of Raglan reads only 1 and {FORMAT}"
            raise self._error("raglan", "format", cause)
        return found

    def entries(self, spaces: Sequence[Space]) -> Entries:
        """Returns the entries under their present names.

        Another release may have written names that this one lacks, so those get only a warning.
        """
        entries: Entries = {}
        for written in self.parser.sections()[1:]:
            name = _migrated_entry(written) if self.is_format_1 else written
            if name in entries:
                raise self._error(written, None, "it is there twice, under its old and its new name")
            numbers = self._numbers(written)
            if space := next((space for space in spaces if space.has_entry(name)), None):
                entries[name] = self._settings(written, numbers, space)
            else:
                self._warn(written, "there is no such schedule")
        return entries

    def _numbers(self, entry: str) -> dict[str, int]:
        fields = self.parser[entry]
        for key, value in fields.items():
            if not re.fullmatch(r"(?a)\w+", key) or not value:
                raise self._error(entry, key, BAD_LINE)
            if key == "gain" and not re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
                raise self._error(entry, key, f"gain is {value}, expected a number")
            if key not in MEASUREMENTS and not re.fullmatch(r"-?[0-9]{1,9}", value):
                raise self._error(entry, key, f"{key} is {value}, expected a whole number")
        return {key: int(value) for key, value in fields.items() if key not in MEASUREMENTS}

    def _settings(self, entry: str, numbers: dict[str, int], space: Space) -> dict[str, int]:
        allowed = {knob.name: knob.values for knob in space.knobs}
        settings: dict[str, int] = {}
        for key, value in numbers.items():
            name = _migrated_knob(key) if self.is_format_1 else key
            if name in settings:
                raise self._error(entry, key, f"{key} is there twice, under its old and its new name")
            if name not in allowed:
                self._warn(entry, f"there is no knob {key}")
            elif value in allowed[name]:
                settings[name] = value
            else:
                values = ", ".join(map(str, allowed[name]))
                raise self._error(entry, key, f"{key} is {value}, expected one of {values}")
        return settings

    def _warn(self, entry: str, cause: str) -> None:
        print(f"warning: {self.path}: [{entry}]: {cause}, so it is ignored", file=sys.stderr)

    def _error(self, entry: str, key: str | None, cause: str) -> DatabaseError:
        """configparser does not keep line numbers, so this searches for the entry or its key."""
        setting = rf".*?^{re.escape(key)}\s*=" if key else ""
        found = re.search(rf"(?ms)^\[{entry}\]{setting}", self.text)
        return self._error_at(self.text.count("\n", 0, found.end() if found else 0) + 1, cause)

    def _error_at(self, line: int, cause: str) -> DatabaseError:
        headings = [match[0] for text in self.lines[:line] if (match := _Parser.SECTCRE.match(text.rstrip()))]
        return DatabaseError(": ".join([f"{self.path}:{line}", *headings[-1:], cause]))


def merged(paths: Iterable[Path], spaces: Sequence[Space]) -> Entries:
    """Checks each database. An entry in a later one replaces the whole entry of an earlier one."""
    entries: Entries = {}
    for path in paths:
        entries |= _Database(path).entries(spaces)
    return entries


def write_knob_file(path: Path, entries: Entries) -> None:
    lines = ([name, *(f"{knob} {value}" for knob, value in knobs.items())] for name, knobs in entries.items())
    path.write_text("".join(" ".join(words) + "\n" for words in lines))


def read_knob_file(path: Path) -> Entries:
    lines = map(str.split, path.read_text().splitlines())
    return {name: dict(zip(words[::2], map(int, words[1::2]), strict=True)) for name, *words in lines}


# configparser drops comments when it writes a file, so the functions below edit the text.


def _migrated_text(text: str) -> str:
    text = re.sub(r"(?m)^(format\s*=\s*)1\b", rf"\g<1>{FORMAT}", text, count=1)
    text = re.sub(r"(?m)(?<=^\[)\w+(?=/)", lambda family: _migrated_entry(family[0]), text)
    return re.sub(r"(?m)^\w+", lambda knob: _migrated_knob(knob[0]), text)


def _with_entry(text: str, entry: str, fields: Mapping[str, object]) -> str:
    """Sorts the entries, and replaces the fields of one. Every comment stays with its entry."""
    starts = [match.start() for match in re.finditer(r"(?m)^([#;].*\n)*\[(?!raglan\])", text)]
    head, *blocks = (text[start:end] for start, end in itertools.pairwise([0, *starts, len(text)]))
    entries = {}
    for block in blocks:
        above, name, body = re.split(r"(?m)^\[(.*)\]", block)
        entries[name] = (above, body)
    above, body = entries.get(entry, ("", ""))
    comments = re.findall(r"(?m)^[ \t]*[#;].*", body)
    entries[entry] = (
        above,
        "\n".join(["", *comments, *(f"{key} = {value}" for key, value in fields.items())]),
    )
    parts = [head, *(f"{above}[{name}]{body}" for name, (above, body) in sorted(entries.items()))]
    return "\n".join(part.rstrip() + "\n" for part in parts)


def _current_text(path: Path) -> str:
    if not path.exists():
        return HEADER
    database = _Database(path)
    return _migrated_text(database.text) if database.is_format_1 else database.text


def store(path: Path, entry: str, fields: Mapping[str, object]) -> None:
    """Writes one entry, and brings the rest of the file up to the present format.

    The file is replaced atomically, and concurrent writers take turns.
    """
    path = path.resolve()
    folder = os.open(path.parent, os.O_RDONLY)
    fresh = path.with_name(f".{path.name}.new")
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        with fresh.open("w", encoding="utf-8", errors="surrogateescape") as file:
            file.write(_with_entry(_current_text(path), entry, fields))
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            fresh.chmod(path.stat().st_mode)
        fresh.replace(path)
    finally:
        fresh.unlink(missing_ok=True)
        os.close(folder)


def main(words: list[str]) -> None:
    if len(words) < 3:
        sys.exit("usage: python -m raglan_tune.database LIST_KNOBS OUT DATABASE...")
    list_knobs, out, *databases = map(Path, words)
    try:
        write_knob_file(out, merged(databases, read_spaces(list_knobs)))
    except (DatabaseError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main(sys.argv[1:])
