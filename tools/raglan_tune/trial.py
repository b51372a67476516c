"""Checks and times candidates, in the child process of tools/trial/."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from raglan_tune import processes
from raglan_tune.calls import Call
from raglan_tune.errors import Rejection, UsageError

Array: TypeAlias = "np.ndarray[Any, Any]"


@dataclass(frozen=True)
class Machine:
    program: str
    device: str
    threads: tuple[int, ...]
    target: str
    names: dict[str, str]
    # For each race so far, whether its threads had to share a core.
    crowded_races: list[bool] = field(default_factory=list, repr=False)

    @staticmethod
    def find(program: str, device: str, threads: list[int] | None) -> "Machine":
        """Unless told otherwise, a CPU is timed on one thread and on all."""
        try:
            job = json.dumps({"device": device, "threads": threads or [1]})
            found = json.loads(processes.output_of([program], f"cannot run on {device}", 120, job))
        except Rejection as rejection:
            raise UsageError(str(rejection)) from None
        if found["gpu"]:
            return Machine(program, device, (1,), "gpu", {"cpu": cpu_name(), "gpu": found["gpu"]})
        counts = tuple(sorted(set(threads or [1, found["threads"]])))
        return Machine(program, device, counts, found["isa"], {"cpu": cpu_name()})

    def run(
        self,
        libraries: list[Path],
        checked: list[Call],
        timed: list[Call],
        rounds: int,
        seconds: float,
        give_up_above: float | None = None,
    ) -> dict[str, Any]:
        """All must give the first one's bits. It ends early if the last is `give_up_above` times slower."""
        job = {
            "device": self.device,
            "threads": self.threads,
            "candidates": list(map(str, libraries)),
            "checked": checked,
            "timed": timed,
            "rounds": rounds,
            "give_up_above": give_up_above,
        }
        result: dict[str, Any] = json.loads(
            processes.output_of([self.program], "crashed", seconds, json.dumps(job))
        )
        if "differs_in" in result:
            raise Rejection("wrong", f"its bits differ in {result['differs_in']}")
        return result

    def race(
        self,
        libraries: list[Path],
        checked: list[Call],
        timed: list[Call],
        rounds: int,
        seconds: float,
        give_up_above: float | None = None,
    ) -> Array:
        """The logarithm of each library's seconds, for each call on each number of threads.

        The best of its turns would be its luckiest. This is its median lead on the others in the same round.
        """
        result = self.run(libraries, checked, timed, rounds, seconds, give_up_above)
        columns = []
        for race in result["races"]:
            times = np.log(race["seconds"])
            pace = times.mean(1, keepdims=True)
            # With no cores to run on, the threads' timings favour nobody.
            leads = 0 * times if race["was_crowded"] else times - pace
            self.crowded_races.append(race["was_crowded"])
            columns.append(np.median(pace, 0) + np.median(leads, 0))
        return np.concatenate(columns, 1)


def cpu_name() -> str:
    """Virtual machines often give several generations one name."""
    fields = dict(re.findall(r"(?m)^(\w[\w ]*?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    numbers = [
        f"{key} {fields[key]}"
        for key in ["cpu family", "model", "CPU implementer", "CPU part"]
        if key in fields
    ]
    return ", ".join([fields.get("model name", "unnamed"), *numbers]).replace("cpu family", "family")
