"""Races an entry against Halide's Adams2019 autoscheduler, on one thread.

It schedules the same algorithms afresh for each call, knowing the sizes that the kernels are given.
"""

import dataclasses
import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from raglan_tune.build import Workshop
from raglan_tune.calls import Call
from raglan_tune.errors import Rejection
from raglan_tune.space import Point
from raglan_tune.trial import Machine
from raglan_tune.tuning import ROUNDS

PATIENCE_SECONDS = 60


def against_adams(
    workshop: Workshop, machine: Machine, point: Point, calls: list[Call], tell: Callable[[str], None]
) -> str:
    machine = dataclasses.replace(machine, threads=(1,))
    tuned, noting = workshop.library(point), workshop.library(point, ("--noting",))
    plugin = Path(workshop.paths["halide"], "libautoschedule_adams2019.so")
    gains, failures = [], Counter[str]()
    for index, call in enumerate(calls):
        sizes = machine.run([noting], [], [call], 1, PATIENCE_SECONDS)["sizes"]
        if not sizes:  # The host streams this one, with no kernel.
            continue
        estimates = workshop.folder / f"estimates.{index}"
        estimates.write_text("".join(f"{what} {size}\n" for what, size in sizes.items()))
        called = [
            name
            for name in workshop.entry.kernels
            if any(what.startswith(f"raglankernel_{name}_") for what in sizes)
        ]
        tell(f"racing Adams2019, {index + 1} of {len(calls)}")
        try:
            adams = workshop.library(point, (f"--autoscheduler={plugin}", f"--estimates={estimates}"), called)
            times = machine.race([tuned, adams], [], [call], ROUNDS, PATIENCE_SECONDS, 2)
            gains.append(float((times[1] - times[0]).mean()))
        except Rejection as rejection:
            kind = "refused" if "kernel check failed" in str(rejection) else rejection.kind
            tell(f"Adams2019 on {call['label']}: {kind}{str(rejection).removeprefix(rejection.kind)}\n")
            failures[kind] += 1
    parts = [f"{math.exp(np.mean(gains)):.2f}x in {len(gains)}"] if gains else []
    return ", ".join(parts + [f"{kind} in {count}" for kind, count in failures.items()])
