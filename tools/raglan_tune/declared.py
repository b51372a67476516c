"""Completes the suites with the samples and workloads that the operators declare."""

import json
from dataclasses import replace
from functools import cache
from typing import Any

from raglan_tune import processes
from raglan_tune.calls import Batch, Call, call
from raglan_tune.errors import UsageError
from raglan_tune.suites import SUITES, BatchSize, Suite

TIMEOUT_SECONDS = 60
# The second size of a sample whose bits are checked.
CHECKED_HEIGHT = 5

Operator = dict[str, Any]


@cache
def describe(program: str, requests: str = "") -> Any:
    """Runs describe_workloads, whose source is in tools/workloads/."""
    command = [program, "--calls"] if requests else [program]
    return json.loads(processes.output_of(command, "failed", TIMEOUT_SECONDS, requests))


def calls_for(program: str, batch: Batch, requests: list[dict[str, Any]]) -> list[Call]:
    sizes = {"lengths": batch.lengths, "width": batch.width, "dtype": batch.dtype}
    described = describe(program, json.dumps([request | sizes for request in requests])) if requests else []
    return [call(each["op"], each["inputs"]) | {"attrs": each["attrs"]} for each in described]


def variant_calls(program: str, operators: list[Operator], batch: Batch) -> list[Call]:
    """Each operator's sample, with each value of its choices and flags."""
    sizes = {"height": CHECKED_HEIGHT, "vocabulary": 0}
    return calls_for(
        program,
        batch,
        [{"op": op["name"]} | variant | sizes for op in operators for variant in op["variants"]],
    )


def workload_calls(program: str, operators: list[Operator], batch: Batch) -> list[Call]:
    """Each operator's workloads, with the batch in place of their own lengths and width."""
    requests = [
        {
            "op": op["name"],
            "height": workload["height"] or batch.width,
            "vocabulary": workload["vocabulary"],
            "attrs": workload["attrs"],
            "with_optional_inputs": False,
        }
        for op in operators
        for workload in op["workloads"]
    ]
    distinct = {json.dumps(request): request for request in requests}
    return calls_for(program, batch, list(distinct.values()))


def batch_sizes(operators: list[Operator]) -> list[BatchSize]:
    sizes = (
        (workload["file"] or workload["length"], workload["count"] * workload["copies"], workload["width"])
        for op in operators
        for workload in op["workloads"]
    )
    return list(dict.fromkeys(sizes))


def suite_for(program: str, schedule: str, kernels: list[str]) -> Suite:
    """The suite of a schedule, such as "elementwise/light", that those kernels use.

    If suites.py has none that times one of the kernels, it is made from the workloads of the operators that
    own them. Otherwise those operators' samples are added to the checked calls, for each kernel whose
    operator the suite does not call.
    """
    owners = [op for op in describe(program) if set(op["kernels"]) & set(kernels)]
    tiny = Batch((1,), 1, "float32")
    timed = {each["op"] for each in SUITES[schedule].timed(tiny)} if schedule in SUITES else set()
    has_shared_kernels = set(kernels) - {kernel for op in owners for kernel in op["kernels"]}
    if not timed or not (has_shared_kernels or timed & {op["name"] for op in owners}):
        if not owners:
            raise UsageError(f"{schedule} has only shared kernels, so it needs a suite in suites.py")
        return Suite(
            lambda batch: workload_calls(program, owners, batch),
            batch_sizes(owners),
            lambda batch: variant_calls(program, owners, batch),
        )

    suite = SUITES[schedule]
    called = timed | {each["op"] for each in suite.checked(tiny)}
    reached = {kernel for op in owners if op["name"] in called for kernel in op["kernels"]}
    others = [op for op in owners if set(op["kernels"]) & set(kernels) - reached]
    return replace(suite, checked=lambda batch: suite.checked(batch) + variant_calls(program, others, batch))
