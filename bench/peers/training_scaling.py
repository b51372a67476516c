"""Measures how a forward and a backward pass grow when the batch's longest sequence is ten times as long.

Padding would make both the time and the peak memory ten times as large. It runs on one thread.
"""

import ctypes
import re
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
import training
from method import Array, lengths_in

import raglan

WORKLOADS: dict[str, Callable[[Array], training.Race]] = {
    "LSTM 256": partial(training.recurrent, "LSTM", 256),
    "GRU 256": partial(training.recurrent, "GRU", 256),
    "softmax x 256": partial(training.softmax, width=256),
    "max pooling x 256": partial(training.pooling, "max", width=256),
    "CRF x 45": partial(training.crf, tags=45),
    "attention x 4 x 64": partial(training.attention, heads=4, size=64),
}


def kilobytes(name: str) -> int:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def seconds_and_peak(race: training.Race) -> Array:
    seconds = min(timeit.repeat(race.raglan, number=1, repeat=5))
    # Memory that is only cached would hide what a pass needs.
    raglan.release_cached_memory()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = kilobytes("VmRSS")
    race.raglan()
    return np.array([seconds, kilobytes("VmHWM") - before])


def main() -> None:
    raglan.set_num_threads(1)
    torch.set_num_threads(1)
    lengths = lengths_in("sentences")[:128]
    longer = lengths.copy()
    longer[lengths.argmax()] *= 10
    growth = longer.sum() / lengths.sum()
    print(
        f"The longest of {len(lengths)} goes from {lengths.max()} to {longer.max()}: {growth:.2f}x the rows\n"
    )
    print("| Workload | Time | Peak memory |\n|---|--:|--:|")
    for name, prepare in WORKLOADS.items():
        time, memory = seconds_and_peak(prepare(longer)) / seconds_and_peak(prepare(lengths))
        print(f"| {name} | {time:.2f}x | {memory:.2f}x |", flush=True)


if __name__ == "__main__":
    main()
