"""Writes the results as JSON, as a page of tables, and as a chart."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

PAGE = """<!-- `make bench-peers PUBLISH=1` writes this page. Do not edit it. -->

# Benchmarks

These are the results of `make bench-peers`. [Performance](performance.md) describes the method.

Measured with: {caption}

A ratio is Raglan's speed over that of the fastest peer. A group's figure is the geometric mean of its
workloads' ratios. A workload marked † is left out of that figure, because it needs no padding and so is the
peers' best case.

{summary}

![Raglan's speed over the fastest peer's, for each workload, on one thread and on two](comparison.svg)

{tables}
"""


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

    @property
    def fastest_peer(self) -> str:
        return min(self.peers, key=self.peers.__getitem__)

    @property
    def ratio(self) -> float:
        return self.peers[self.fastest_peer] / self.raglan

    @property
    def share(self) -> str:
        return f"{self.limit / self.raglan:.0%}" if self.limit else ""

    def summary(self) -> str:
        ours = f"{microseconds(self.raglan):>7} µs {self.share:>5}"
        return f"{self.workload:36} on {self.threads}: {ours} {self.ratio:6.2f}x {self.fastest_peer}"


def microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f}" if seconds >= 1e-5 else f"{seconds * 1e6:.2g}"


def on_each_count(results: list[Result]) -> list[tuple[Result, Result]]:
    one, two = ([result for result in results if result.threads == threads] for threads in (1, 2))
    return list(zip(one, two, strict=True))


def summary_table(results: list[Result]) -> str:
    lines = ["| Group | 1 thread | Lowest | 2 threads | Lowest |", "|---|--:|--:|--:|--:|"]
    for group in dict.fromkeys(result.group for result in results if result.in_mean):
        cells = [group]
        for threads in (1, 2):
            ratios = [
                result.ratio
                for result in results
                if (result.group, result.threads, result.in_mean) == (group, threads, True)
            ]
            cells += [f"{geometric_mean(ratios):.2f}x", f"{min(ratios):.2f}x"]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def group_table(group: str, results: list[Result]) -> str:
    columns = "µs | Of limit | Against | Fastest peer"
    lines = [
        f"## {group}",
        "",
        f"| Workload | {columns} | 2 threads: {columns} |",
        "|---|" + "--:|--:|--:|---|" * 2,
    ]
    for pair in on_each_count([result for result in results if result.group == group]):
        cells = [pair[0].workload + ("" if pair[0].in_mean else " †")]
        for result in pair:
            cells += [microseconds(result.raglan), result.share, f"{result.ratio:.2f}x", result.fastest_peer]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def draw_chart(path: Path, caption: str, results: list[Result]) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "raglan", "font.size": 9})
    pairs = on_each_count(results)
    figure = Figure((8, 1.4 + 0.24 * len(pairs)), layout="constrained")
    axes = figure.subplots()
    for side, (label, colour) in enumerate([("1 thread", "#1d4e89"), ("2 threads", "#e8963a")]):
        ratios = [pair[side].ratio for pair in pairs]
        bars = axes.barh(
            [row + 0.42 * side - 0.21 for row in range(len(pairs))],
            [ratio - 1 for ratio in ratios],
            0.42,
            1,
            color=colour,
            label=label,
        )
        axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], padding=2, fontsize=6.5)
    axes.set_xscale("log")
    axes.set_xticks([0.5, 1, 2, 3, 5, 10, 20], ["0.5x", "1x", "2x", "3x", "5x", "10x", "20x"])
    axes.set_xlim(
        min(result.ratio for result in results) / 1.3, max(result.ratio for result in results) * 1.2
    )
    axes.set_yticks(range(len(pairs)), [one.workload for one, _ in pairs])
    axes.set_ylim(len(pairs) - 0.4, -0.6)
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_title("Raglan's speed over that of the fastest peer for each workload")
    axes.legend(frameon=False)
    figure.supxlabel(caption, fontsize=7, wrap=True)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def write(folder: Path, machine: dict[str, str], results: list[Result]) -> None:
    caption = ", ".join(f"{name} {value}" for name, value in machine.items()).removeprefix("CPU ") + "."
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "comparison.json").write_text(
        json.dumps({"machine": machine, "results": list(map(asdict, results))}, indent=1)
    )
    tables = "\n\n".join(
        group_table(group, results) for group in dict.fromkeys(result.group for result in results)
    )
    summary = summary_table(results)
    (folder / "benchmarks.md").write_text(
        PAGE.format(caption=caption, summary=summary, tables=tables), encoding="utf-8"
    )
    draw_chart(folder / "comparison.svg", caption, results)
    print(f"\n{summary}\n\nWrote comparison.json, benchmarks.md and comparison.svg in {folder}")


def publish(folder: Path, docs: Path) -> None:
    for name in ["benchmarks.md", "comparison.svg"]:
        shutil.copyfile(folder / name, docs / name)
    print(f"Copied the page and the chart to {docs}. Now update the figures in performance.md and README.md")
