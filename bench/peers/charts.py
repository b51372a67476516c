"""Draws the charts of the comparison."""

from pathlib import Path
from typing import Any

from results import Result, on_each_count

BLUE, ORANGE = "#1d4e89", "#e8963a"


def new_axes(height: float) -> Any:
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "raglan", "font.size": 9})
    axes = Figure((8, height), layout="constrained").subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def save(axes: Any, path: Path, caption: str) -> None:
    axes.figure.supxlabel(caption, fontsize=7, wrap=True)
    axes.figure.savefig(path, metadata={"Date": None, "Creator": None})


def draw_ratios(path: Path, caption: str, results: list[Result]) -> None:
    pairs = on_each_count(results)
    axes = new_axes(1.4 + 0.24 * len(pairs))
    for side, (label, colour) in enumerate([("1 thread", BLUE), ("2 threads", ORANGE)]):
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
    axes.set_title("Raglan's speed over that of the fastest peer for each workload")
    axes.legend(frameon=False)
    save(axes, path, caption)


def draw_accuracy(path: Path, caption: str, results: list[Result]) -> None:
    """`results` are for 64 sentences in each lower precision, on one thread."""
    points = {"Raglan float32": (results[0].float32 or 0, 1.0)}
    for result in results:
        for engine, (seconds, mean, _) in result.engines().items():
            points[f"Raglan {result.group.split()[-1]}" if engine == "Raglan" else engine] = seconds, mean
    axes = new_axes(4.6)
    exact = 1e-6  # The axis is logarithmic, so any smaller error is drawn here.
    markers = iter("sD^vPX")
    for name, (seconds, mean) in points.items():
        at = 64 / seconds, max(1 - mean, exact)
        if name.startswith("Raglan"):
            axes.scatter(*at, s=55, color=BLUE)
            axes.annotate(name, at, xytext=(0, 8), textcoords="offset points", ha="center", color=BLUE)
        else:
            # The peers lie too close together for labels.
            axes.scatter(*at, s=45, marker=next(markers), facecolor="none", edgecolor=ORANGE, label=name)
    axes.legend(loc="center left", frameon=False, fontsize=8)
    axes.set_yscale("log")
    axes.set_ylim(0.04, exact / 3)
    axes.set_yticks([1e-2, 1e-3, 1e-4, 1e-5, exact], ["0.99", "0.999", "0.9999", "0.99999", "1"])
    axes.minorticks_off()
    axes.set_xlim(0, 1.12 * 64 / min(seconds for seconds, _ in points.values()))
    axes.set_xlabel("Sentences a second, on one thread")
    axes.set_ylabel("Mean cosine to float32")
    axes.set_title("all-MiniLM-L6-v2: further right is faster, and higher is more accurate")
    save(axes, path, caption)
