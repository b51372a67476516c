"""The command line."""

import argparse
import re
from pathlib import Path

DTYPES = ["float32", "float64", "float16", "bfloat16"]


def duration(text: str) -> float:
    parts = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(s|m|min|h)", text)
    if not parts or float(parts[1]) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a time such as 90s, 10m or 1.5h")
    return float(parts[1]) * {"s": 1, "m": 60, "h": 3600}[parts[2][0]]


def count_up_to(highest: int, text: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text) or not 1 <= int(text) <= highest:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to {highest}")
    return int(text)


def settings(text: str) -> dict[str, int]:
    if not re.fullmatch(r"\w+=[0-9]{1,9}(,\w+=[0-9]{1,9})*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a list such as task_kib=8,prefetch_bytes=0")
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", text)}


def parse(words: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "raglan-tune",
        description="Searches the knobs of Raglan's schedules, and writes the best into a database.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "subjects",
        nargs="*",
        metavar="NAME",
        help="an operator, a family, or FAMILY/SHAPE; by default, everything",
    )
    add(
        "--list",
        action="store_true",
        help="show the schedules, their operators and their knobs, and tune nothing",
    )
    add(
        "--time",
        type=duration,
        default="10m",
        help="the budget for all of them, such as 90s or 1h (default: 10m)",
    )
    add(
        "--database",
        type=Path,
        metavar="FILE",
        help="where to write (default: the build's RAGLAN_TUNING, or else tuning.ini)",
    )
    add("--device", default="cpu", help="cpu, cuda or opencl, perhaps with :INDEX (default: cpu)")
    add("--dtype", choices=DTYPES, default="float32", help="(default: float32)")
    add(
        "--threads",
        type=lambda text: [count_up_to(1024, part) for part in text.split(",")],
        metavar="N,...",
        help="the counts to time (default: 1, and all)",
    )
    add(
        "--widths",
        type=lambda text: [count_up_to(65535, part) for part in text.split(",")],
        default=[],
        metavar="N,...",
        help="your rows' widths",
    )
    add(
        "--lengths",
        type=Path,
        metavar="FILE",
        help="your sequences' lengths: one on each line, a CSV column, or an .npy",
    )
    add("--column", metavar="NAME", help="which column of that file, by its header or its number from 1")
    add(
        "--sequences",
        type=lambda text: count_up_to(1 << 17, text),
        metavar="N",
        help="how many make a batch (default: all of that file)",
    )
    add(
        "--start",
        type=settings,
        metavar="KNOB=N,...",
        help="search from these knobs, and not from the present ones",
    )
    add(
        "--baseline",
        action="store_true",
        help="also time Halide's Adams2019 autoscheduler, outside the budget",
    )
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    given = parser.parse_intermixed_args(words)
    if given.column and not given.lengths:
        parser.error("--column needs --lengths")
    if given.baseline and given.device != "cpu":
        parser.error("--baseline is for the CPU, as Adams2019 is")
    return given
