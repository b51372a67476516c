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
    # The dot-product extensions that a CPU has beyond `target`.
    extensions: tuple[str, ...] = ()
    # For each comparison so far, whether its threads had to share a core.
    shared_core_flags: list[bool] = field(default_factory=list, repr=False)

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
        return Machine(program, device, counts, found["isa"], {"cpu": cpu_name()}, tuple(found["extensions"]))

    def run(
        self,
        libraries: list[Path],
        checked: list[Call],
        timed: list[Call],
        rounds: int,
        seconds: float,
        give_up_above: float | None = None,
    ) -> dict[str, Any]:
        """Runs the libraries, which must all give the same bits as the first.

        The timing ends early if the last library is `give_up_above` times slower than the first.
        """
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

    def compare(
        self,
        libraries: list[Path],
        checked: list[Call],
        timed: list[Call],
        rounds: int,
        seconds: float,
        give_up_above: float | None = None,
    ) -> Array:
        """Returns the logarithm of each library's seconds, for each call on each number of threads.

        A library's best time would only be its luckiest. So this takes its median difference from the mean of
        all the libraries in the same round.
        """
        result = self.run(libraries, checked, timed, rounds, seconds, give_up_above)
        columns = []
        for comparison in result["comparisons"]:
            times = np.log(comparison["seconds"])
            round_mean = times.mean(1, keepdims=True)
            # Timings of threads that shared a core are meaningless, so they count as a tie.
            differences = 0 * times if comparison["shared_a_core"] else times - round_mean
            self.shared_core_flags.append(comparison["shared_a_core"])
            columns.append(np.median(round_mean, 0) + np.median(differences, 0))
        return np.concatenate(columns, 1)


def cpu_name() -> str:
    """Adds the family and model numbers, because virtual machines often give several generations one name."""
    fields = dict(re.findall(r"(?m)^(\w[\w ]*?)\s*: (.*)", Path("/proc/cpuinfo").read_text()))
    numbers = [
        f"{key} {fields[key]}"
        for key in ["cpu family", "model", "CPU implementer", "CPU part"]
        if key in fields
    ]
    return ", ".join([fields.get("model name", "unnamed"), *numbers]).replace("cpu family", "family")
