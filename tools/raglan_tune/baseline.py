"""Compares an entry with Halide's Adams2019 autoscheduler, on one thread.

Adams2019 schedules the same algorithms anew for each call, knowing the sizes that the kernels are given.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from raglan_tune.build import CandidateBuilder
from raglan_tune.calls import Call
from raglan_tune.errors import Rejection
from raglan_tune.space import Point
from raglan_tune.trial import Machine
from raglan_tune.tuning import ROUNDS

TIMEOUT_SECONDS = 60


def against_adams(
    builder: CandidateBuilder,
    machine: Machine,
    point: Point,
    calls: list[Call],
    report: Callable[[str], None],
) -> str:
    machine = dataclasses.replace(machine, threads=(1,))
    tuned, recording = builder.library(point), builder.library(point, ("--record-sizes",))
    plugin = Path(builder.paths["halide"], "libautoschedule_adams2019.so")
    gains, failures = [], Counter[str]()
    for index, call in enumerate(calls):
        sizes = machine.run([recording], [], [call], 1, TIMEOUT_SECONDS)["sizes"]
        if not sizes:  # The host does this call with non-temporal stores, and runs no kernel.
            continue
        estimates = builder.folder / f"estimates.{index}"
        estimates.write_text("".join(f"{what} {size}\n" for what, size in sizes.items()))
        called = [
            name
            for name in builder.entry.kernels
            if any(what.startswith(f"raglankernel_{name}_") for what in sizes)
        ]
        report(f"timing Adams2019, {index + 1} of {len(calls)}")
        try:
            adams = builder.library(point, (f"--autoscheduler={plugin}", f"--estimates={estimates}"), called)
            times = machine.compare([tuned, adams], [], [call], ROUNDS, TIMEOUT_SECONDS, 2)
            gains.append(float((times[1] - times[0]).mean()))
        except Rejection as rejection:
            kind = "refused" if "kernel check failed" in str(rejection) else rejection.kind
            report(f"Adams2019 on {call['label']}: {kind}{str(rejection).removeprefix(rejection.kind)}\n")
            failures[kind] += 1
    parts = [f"{math.exp(np.mean(gains)):.2f}x in {len(gains)}"] if gains else []
    return ", ".join(parts + [f"{kind} in {count}" for kind, count in failures.items()])
