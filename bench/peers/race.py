"""Races the Python package against its peers, and writes race.json, race.md and race.svg."""

import argparse
import multiprocessing
import os
import platform
import re
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path

import bags
import dense
import encoders
import layers
import method
import moves
import report
import sequences
import torch

import raglan

GROUPS = [
    "Dense",
    "Pooling",
    "Softmax",
    "Moving rows",
    "Bags",
    "Random",
    "Matrix product",
    "Recurrent",
    "Encoder",
    "Python call",
]
PEERS = {"PyTorch": "torch", "NumPy": "numpy", "ONNX Runtime": "onnxruntime", "OpenVINO": "openvino"}


def workloads_matching(pattern: re.Pattern[str]) -> list[method.Workload]:
    known = sorted(
        [
            *dense.workloads(),
            *sequences.workloads(),
            *moves.workloads(),
            *bags.workloads(),
            *layers.workloads(),
            *encoders.workloads(),
        ],
        key=lambda workload: GROUPS.index(workload.group),
    )
    return [workload for workload in known if pattern.search(f"{workload.group} {workload.name}")]


def run_on(threads: int, pattern: re.Pattern[str]) -> list[report.Result]:
    warnings.filterwarnings("ignore", "Sparse CSR")
    torch.set_grad_enabled(False)
    torch.set_num_threads(threads)
    raglan.set_num_threads(threads)
    results = []
    for workload in workloads_matching(pattern):
        race = workload.prepare()
        method.compare_answers(race)
        limit, end = race.limit or method.Limit([]), 1 + len(race.peers)
        seconds = method.best_seconds(
            [race.raglan, *race.peers.values(), *limit.ways], range(1, end), race.pace
        )
        peers = dict(zip(race.peers, seconds[1:end], strict=True))
        floor = min(seconds[end:]) * limit.scale if race.limit else None
        results.append(
            report.Result(workload.group, workload.name, workload.in_mean, threads, seconds[0], peers, floor)
        )
        print(results[-1].summary(), flush=True)
    return results


def run_alone(threads: int, pattern: re.Pattern[str]) -> list[report.Result]:
    """In a new process, because some libraries size their pools once, as they load."""
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = str(threads)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(run_on, threads, pattern).result()


def machine() -> dict[str, str]:
    fields = dict(
        re.findall(
            r"^(model name|cpu family|model)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE
        )
    )
    cpu = (
        "{model name} (family {cpu family}, model {model})".format_map(fields)
        if len(fields) == 3
        else platform.machine()
    )
    versions = {name: version(package) for name, package in PEERS.items()}
    fbgemm = version("fbgemm-gpu-cpu") if sequences.fbgemm() else "did not load"
    return {
        "CPU": cpu,
        "Python": platform.python_version(),
        "Raglan": raglan.__version__,
        **versions,
        "FBGEMM": fbgemm,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--filter", default=".", help="a regular expression for the group and name")
    parser.add_argument(
        "--runs", type=int, choices=[1, 3, 5], default=1, help="each workload keeps its median one"
    )
    given = parser.parse_args()
    try:
        pattern = re.compile(given.filter)
    except re.error as error:
        parser.error(f"the filter is not a regular expression: {error}")
    if not workloads_matching(pattern):
        parser.error("no workload matches the filter")

    runs = [run_alone(1, pattern) + run_alone(2, pattern) for _ in range(given.runs)]
    medians = [
        sorted(same, key=lambda result: result.ratio)[given.runs // 2] for same in zip(*runs, strict=True)
    ]
    report.write(given.folder, machine(), medians)


if __name__ == "__main__":
    main()
