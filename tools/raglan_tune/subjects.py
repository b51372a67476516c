"""Finds the entries that the names on the command line select."""

import difflib

from raglan_tune.build import Entry
from raglan_tune.calls import Batch
from raglan_tune.errors import UsageError
from raglan_tune.space import Point


def operators_using(entry: Entry) -> set[str]:
    """Returns the operators that the entry is timed on, that its suite names, or whose own kernels use it."""
    suite, batch = entry.suite, Batch((1,), 1, "float32")
    timed, checked = ({call["op"] for call in make(batch)} for make in (suite.timed, suite.checked))
    return timed | set(suite.serves.split()) | checked & set(entry.kernels)


def chosen(words: list[str], all_entries: list[Entry]) -> list[Entry]:
    names = {
        entry: {entry.name, entry.space.name, entry.space.family, *operators_using(entry)}
        for entry in all_entries
    }
    known = sorted(set().union(*names.values()))
    for word in words:
        if word not in known:
            near = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(word, known, 1))
            raise UsageError(
                f"{word!r} has nothing to tune for this device and dtype.{near} --list shows what does"
            )
    return [entry for entry in all_entries if not words or names[entry] & set(words)]


def start_of(entry: Entry, settings: dict[str, int] | None) -> Point | None:
    if settings is None:
        return None
    knobs = {knob.name: knob.values for knob in entry.space.knobs}
    for name, value in settings.items():
        if name not in knobs:
            raise UsageError(f"--start: {entry.space.name} has no knob {name}, only {', '.join(knobs)}")
        if value not in knobs[name]:
            raise UsageError(
                f"--start: {name} is {value}, expected one of {', '.join(map(str, knobs[name]))}"
            )
    return entry.space.point_of(settings)


def listing(entries: list[Entry]) -> str:
    lines = []
    for entry in entries:
        lines.append(f"{entry.space.name}: {' '.join(sorted(operators_using(entry)))}")
        for knob in entry.space.knobs:
            values = (f"[{value}]" if value == knob.default else str(value) for value in knob.values)
            lines.append(f"  {knob.name:20}{' '.join(values)}")
    return "\n".join(lines)
