"""Progress, and the final table."""

import sys
import time

from raglan_tune.build import Entry
from raglan_tune.tuning import Outcome


class Progress:
    """On a terminal this rewrites one line. In a file it adds a line every few seconds."""

    def __init__(self, deadline: float) -> None:
        self.deadline, self.subject, self.last = deadline, "", 0.0

    def report(self, message: str) -> None:
        """Shows a message. One that ends in a newline is never overwritten or skipped."""
        now = time.monotonic()
        left = max(0, round(self.deadline - now))
        line = f"{left // 60}:{left % 60:02} left  {self.subject}: {message}"
        if sys.stderr.isatty():
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
        elif message.endswith("\n") or now > self.last + 10:
            print(line.rstrip("\n"), file=sys.stderr, flush=True)
            self.last = now


def gain_text(gain: float) -> str:
    return "none" if gain == 1 else f"{gain:.2f}x"


def table(rows: list[tuple[Entry, Outcome, str | None]]) -> str:
    lines = [
        [
            "Entry",
            "Tried",
            "Before, us",
            "Best found, us",
            "Gain",
            "Over default",
            "Over Adams2019",
            "Knobs that differ from the defaults",
        ]
    ]
    for entry, outcome, baseline in rows:
        rejected = ", ".join(f"{count} {kind}" for kind, count in outcome.rejected.items())
        lines.append(
            [
                entry.name,
                f"{outcome.tried} ({rejected})" if rejected else str(outcome.tried),
                f"{outcome.before * 1e6:,.1f}",
                f"{outcome.after * 1e6:,.1f}",
                gain_text(outcome.before / outcome.after if outcome.is_replaced else 1),
                gain_text(outcome.gain_over_default),
                baseline or "",
                " ".join(entry.space.changes_in(outcome.point)),
            ]
        )
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in zip(*columns, strict=True))
