"""Compares two builds of Raglan on the peers' workloads. Each build has a process, and they take turns."""

import multiprocessing
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import catalog
import method
import torch
from results import Result

import raglan

# In a build's process, this holds the workload that is being timed.
prepared: list[method.Comparison] = []


def package_folder() -> Path:
    return Path(raglan.__file__).parents[1].resolve()  # In a build, the file itself links to the source.


def prepare(pattern: re.Pattern[str], index: int, threads: int) -> tuple[method.Array, float, method.Pace]:
    """Returns Raglan's answer, the tolerance for it, and the workload's pace."""
    torch.set_grad_enabled(False)
    raglan.set_num_threads(threads)
    prepared.clear()
    prepared.append(comparison := catalog.workloads_matching(pattern)[index].prepare())
    return method.answer_of(comparison, comparison.raglan), comparison.tolerance, comparison.pace


def take_turn() -> float:
    seconds = method.take_turn(prepared[0].raglan, prepared[0].pace.first_calls)
    method.wait_for_idle_threads()  # They would take a core from the other build.
    return seconds


@contextmanager
def process_for(folder: Path) -> Iterator[ProcessPoolExecutor]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        # A spawned process starts with its parent's module path.
        sys.path.insert(0, str(folder))
        try:
            imported = process.submit(package_folder).result()
        finally:
            sys.path.pop(0)
        if imported != folder:
            raise RuntimeError(f"raglan was imported from {imported}, and not from {folder}")
        yield process


def run_on(threads: int, pattern: re.Pattern[str], other_folder: Path) -> list[Result]:
    """The other build is the only peer in each result, and every workload counts in its group's figures."""
    results = []
    with process_for(package_folder()) as this, process_for(other_folder) as other:
        for index, workload in enumerate(catalog.workloads_matching(pattern)):
            ours, tolerance, pace = this.submit(prepare, pattern, index, threads).result()
            theirs = other.submit(prepare, pattern, index, threads).result()[0]
            method.assert_close(workload.name, theirs, ours, tolerance)
            times: dict[ProcessPoolExecutor, list[float]] = {this: [], other: []}
            for turn in range(pace.turns):
                for process in [this, other] if turn % 2 == 0 else [other, this]:
                    times[process].append(process.submit(take_turn).result())
            peers = {"the other build": min(times[other])}
            results.append(
                Result(workload.group, workload.name, True, threads, min(times[this]), peers, None)
            )
            print(results[-1].summary(), flush=True)
    return results
