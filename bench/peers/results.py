"""The measurements of one workload."""

import re
from dataclasses import dataclass, field
from typing import TypeAlias

# The mean and the worst cosine to float32, for "Raglan" and for each peer.
Cosines: TypeAlias = dict[str, tuple[float, float]]


@dataclass
class Result:
    """Times are in seconds. The limit is the time of the bare memory traffic, or of the bare arithmetic."""

    group: str
    workload: str
    in_mean: bool
    threads: int
    raglan: float
    peers: dict[str, float]
    limit: float | None
    # These are only for a lower precision. `float32` is Raglan's time in float32.
    float32: float | None = None
    cosines: Cosines = field(default_factory=dict)

    @property
    def fastest_peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    @property
    def ratio(self) -> float:
        return self.peers[self.fastest_peer] / self.raglan

    @property
    def share(self) -> str:
        """Raglan's share of the limit or, in a lower precision, its speed over its own float32."""
        if self.float32:
            return f"{self.float32 / self.raglan:.2f}x"
        return f"{self.limit / self.raglan:.0%}" if self.limit else ""

    def engines(self) -> dict[str, tuple[float, float, float]]:
        """The time and the two cosines of Raglan, and of each peer in its fastest way of grouping a batch."""
        best: dict[str, tuple[float, float, float]] = {"Raglan": (self.raglan, *self.cosines["Raglan"])}
        for name in sorted(self.peers, key=self.peers.__getitem__):
            engine = re.split(" in groups|, side by side| packed|, fixed shape", name)[0]
            best.setdefault(engine, (self.peers[name], *self.cosines[name]))
        return best

    def summary(self) -> str:
        ours = f"{microseconds(self.raglan):>7} µs {self.share:>5}"
        return f"{self.workload:36} on {self.threads}: {ours} {self.ratio:6.2f}x {self.fastest_peer}"


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f}" if seconds >= 1e-5 else f"{seconds * 1e6:.2g}"


def on_each_count(results: list[Result]) -> list[tuple[Result, Result]]:
    one, two = ([result for result in results if result.threads == threads] for threads in (1, 2))
    return list(zip(one, two, strict=True))
