"""Writes the results as JSON, as a page of tables, and as charts."""

import json
import re
import shutil
from dataclasses import asdict
from pathlib import Path
from statistics import geometric_mean

import charts
from results import Result, microseconds, on_each_count

PAGE = """<!-- `make bench-peers PUBLISH=1` writes this page. Do not edit it. -->

# {title}

These are the results of `make bench-peers`. [Performance](performance.md) describes the method.

Measured with: {caption}

A ratio is Raglan's speed over that of the fastest peer. A group's figure is the geometric mean of its
workloads' ratios. A workload marked † is left out of that figure, because it needs no padding and so is the
peers' best case.

{summary}

{chart}

{tables}
"""
RATIOS = "![Raglan's speed over the fastest peer's, on one thread and on two](comparison.svg)"
ACCURACY = """![The speed and the accuracy of each engine on 64 sentences](accuracy.svg)

A cosine is that of a row of an answer to the same row of Raglan's answer in `float32`."""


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
    results = [result for result in results if result.group == group]
    columns = f"µs | {'Against float32' if results[0].float32 else 'Of limit'} | Against | Fastest peer"
    lines = [
        f"## {group}",
        "",
        f"| Workload | {columns} | 2 threads: {columns} |",
        "|---|" + "--:|--:|--:|---|" * 2,
    ]
    for pair in on_each_count(results):
        cells = [pair[0].workload + ("" if pair[0].in_mean else " †")]
        for result in pair:
            cells += [microseconds(result.raglan), result.share, f"{result.ratio:.2f}x", result.fastest_peer]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines + (["", accuracy_table(results)] if results[0].cosines else []))


def accuracy_table(results: list[Result]) -> str:
    lines = ["| Workload | Engine | µs on 1 thread | Mean cosine | Worst cosine |", "|---|---|--:|--:|--:|"]
    for result, _ in on_each_count(results):
        for engine, (seconds, mean, worst) in result.engines().items():
            lines.append(
                f"| {result.workload} | {engine} | {microseconds(seconds)} | {mean:.5f} | {worst:.5f} |"
            )
    return "\n".join(lines)


def write_page(path: Path, title: str, caption: str, chart: str, results: list[Result]) -> None:
    tables = "\n\n".join(
        group_table(group, results) for group in dict.fromkeys(result.group for result in results)
    )
    page = PAGE.format(
        title=title, caption=caption, summary=summary_table(results), chart=chart, tables=tables
    )
    path.write_text(page, encoding="utf-8")


def write(folder: Path, machine: dict[str, str], results: list[Result]) -> list[Path]:
    """Returns the pages and the charts. The lower precisions have their own, so each can be timed alone."""
    caption = ", ".join(f"{name} {value}" for name, value in machine.items()).removeprefix("CPU ") + "."
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "comparison.json").write_text(
        json.dumps({"machine": machine, "results": list(map(asdict, results))}, indent=1)
    )
    written = []
    if exact := [result for result in results if not result.cosines]:
        written += [folder / "benchmarks.md", folder / "comparison.svg"]
        write_page(written[-2], "Benchmarks", caption, RATIOS, exact)
        charts.draw_ratios(written[-1], caption, exact)
    if lower := [result for result in results if result.cosines]:
        written.append(folder / "precision-benchmarks.md")
        write_page(written[-1], "Benchmarks in int8 and bfloat16", caption, ACCURACY, lower)
    if charted := [
        one for one, _ in on_each_count(lower) if re.fullmatch("MiniLM .* sentences", one.workload)
    ]:
        written.append(folder / "accuracy.svg")
        charts.draw_accuracy(written[-1], caption, charted)
    print(f"\n{summary_table(results)}\n\nWrote comparison.json, the pages and the charts in {folder}")
    return written


def publish(files: list[Path], docs: Path) -> None:
    for file in files:
        shutil.copyfile(file, docs / file.name)
    print(f"Copied them to {docs}. Now update the figures in performance.md and README.md")
