"""Turns a suite, and perhaps a user's widths and lengths, into calls."""

import random
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from raglan_tune.calls import Batch, Call, backward
from raglan_tune.lengths import read_lengths
from raglan_tune.suites import Calls, Suite

# Empty sequences, and ones that end at and beside the edges of windows and blocks.
AWKWARD_LENGTHS = [(0, 1, 0, 0, 7, 8, 9, 33, 2, 0), (0, 0), (1,), (257, 0, 600, 3)]
AWKWARD_WIDTHS = [1, 2, 3, 4, 7, 8, 16, 17, 31, 32, 33, 64, 77, 129, 384, 515]
# The lengths of long texts. They have no file in bench/data/.
DOCUMENTS = list(range(300, 4000, 37))


@dataclass(frozen=True)
class Wishes:
    """What the user asks for. The suite's own values apply to whatever is left out."""

    dtype: str = "float32"
    widths: tuple[int, ...] = ()
    lengths: tuple[int, ...] = ()
    sequences: int | None = None


@dataclass
class Workload:
    searched: list[Call]
    held_back: list[Call]
    awkward: list[Call]


def labelled(make: Calls, batch: Batch) -> list[Call]:
    label = f"{len(batch.lengths)} sequences of {batch.rows} rows in all, at width {batch.width}"
    return [call | {"label": f"{call['op']} on {label}"} for call in make(batch)]


def halves_of(lengths: list[int]) -> list[list[int]]:
    """Splits the lengths into two halves with the same distribution, whatever their order. Both have rows."""
    filled = sorted(filter(None, lengths))
    if len(filled) == 1:
        filled.append(filled[0] + 1)
    empty = [0] * (lengths.count(0) // 2)
    return [filled[0::2] + empty, filled[1::2] + empty]


def drawn(lengths: list[int], count: int, most_rows: int) -> tuple[int, ...]:
    chance = random.Random(0)
    shuffled = [
        length
        for _ in range(0, count, len(lengths))
        for length in chance.sample(lengths, min(count, len(lengths)))
    ]
    batch, rows = [], 0
    for length in shuffled[:count]:
        batch.append(min(length, most_rows - rows))
        rows += batch[-1]
        if rows == most_rows:
            break
    return tuple(batch) if rows else (*batch[1:], min(max(lengths), most_rows))


@cache
def lengths_named(name: str | int, folder: Path) -> list[int]:
    if isinstance(name, int):
        return [name]
    return DOCUMENTS if name == "documents" else read_lengths(folder / f"{name}.txt")


def workload_of(suite: Suite, wishes: Wishes, lengths_folder: Path) -> Workload:
    """The result has no timed calls if none of the widths uses the schedule."""
    batches = suite.batches
    if wishes.widths:
        # Each width takes its lengths from the built-in batch with the nearest width.
        nearest = {width: min(batches, key=lambda batch: abs(batch[2] - width)) for width in wishes.widths}
        batches = [
            (name, count, width) for width, (name, count, _) in nearest.items() if width in suite.widths
        ]
    if wishes.lengths:
        batches = [
            ("", len(wishes.lengths), width) for width in dict.fromkeys(width for _, _, width in batches)
        ]

    timed: list[list[Call]] = [[], []]
    for name, count, width in batches:
        lengths = list(wishes.lengths) or lengths_named(name, lengths_folder)
        for calls, half in zip(timed, halves_of(lengths), strict=True):
            batch = drawn(
                half,
                min(wishes.sequences or count or len(lengths), 1 << 17),
                max(1, suite.most_work // width**suite.order),
            )
            calls += labelled(suite.timed, Batch(batch, width, wishes.dtype))

    # Only some widths get every batch, to keep a trial short.
    widths = [width for width in AWKWARD_WIDTHS if width in suite.widths or width == 1]
    shapes = [(AWKWARD_LENGTHS[0], width) for width in widths] + [
        (lengths, width) for lengths in AWKWARD_LENGTHS[1:] for width in {widths[0], *widths[1:11:3]}
    ]
    awkward = [
        call
        for shape in shapes
        for make in (suite.timed, suite.checked)
        for call in labelled(make, Batch(*shape, wishes.dtype))
    ]
    # The kernels of the backward passes read the same knobs.
    awkward += [
        backward(call) | {"label": f"the backward pass of {call['label']}"}
        for width in dict.fromkeys([widths[0], widths[len(widths) * 2 // 3]])
        for make in (suite.timed, suite.checked)
        for call in labelled(make, Batch(AWKWARD_LENGTHS[0], width, wishes.dtype))
        if call["precision"] == "float32"
    ]
    return Workload(timed[0], timed[1], awkward)
