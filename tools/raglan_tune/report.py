"""Progress, and the final table."""

import sys
import time

from raglan_tune.build import Entry
from raglan_tune.tuning import Outcome


class Progress:
    """A terminal gets one line that changes. A file gets a line every few seconds."""

    def __init__(self, deadline: float) -> None:
        self.deadline, self.subject, self.last = deadline, "", 0.0

    def tell(self, news: str) -> None:
        """News that ends its line is kept."""
        now = time.monotonic()
        left = max(0, round(self.deadline - now))
        line = f"{left // 60}:{left % 60:02} left  {self.subject}: {news}"
        if sys.stderr.isatty():
            print(f"\r\033[K{line}", end="", file=sys.stderr, flush=True)
        elif news.endswith("\n") or now > self.last + 10:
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
            "Over usual",
            "Over Adams2019",
            "Knobs that differ from the usual",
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
                gain_text(outcome.gain_over_usual),
                baseline or "",
                " ".join(entry.space.changes_in(outcome.point)),
            ]
        )
    columns = [column for column in zip(*lines, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in zip(*columns, strict=True))
