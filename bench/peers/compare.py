"""Compares the Python package with its peers, and writes the results as JSON, a page and a chart."""

import argparse
import multiprocessing
import os
import platform
import re
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path

import builds
import catalog
import method
import report
import sequences
import torch

import raglan

ROOT = Path(__file__).resolve().parents[2]
PEERS = {"PyTorch": "torch", "NumPy": "numpy", "ONNX Runtime": "onnxruntime", "OpenVINO": "openvino"}


def run_on(threads: int, pattern: re.Pattern[str]) -> list[report.Result]:
    warnings.filterwarnings("ignore", "Sparse CSR")
    torch.set_grad_enabled(False)
    torch.set_num_threads(threads)
    raglan.set_num_threads(threads)
    results = []
    for workload in catalog.workloads_matching(pattern):
        comparison = workload.prepare()
        runners = comparison.make_peers()
        ours = method.answer_of(comparison, comparison.raglan)
        for name, peer in runners.items():
            method.assert_close(name, method.answer_of(comparison, peer), ours, comparison.tolerance)
        del ours
        limit, end = comparison.make_limit() if comparison.make_limit else method.Limit([]), 1 + len(runners)
        seconds = method.best_seconds(
            [comparison.raglan, *runners.values(), *limit.ways], range(1, end), comparison.pace
        )
        peers = dict(zip(runners, seconds[1:end], strict=True))
        floor = min(seconds[end:]) * limit.scale if limit.ways else None
        results.append(
            report.Result(workload.group, workload.name, workload.in_mean, threads, seconds[0], peers, floor)
        )
        print(results[-1].summary(), flush=True)
    return results


def run_alone(threads: int, pattern: re.Pattern[str]) -> list[report.Result]:
    """Runs in a new process, because some libraries size their pools once, as they load."""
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
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / "build/peers", help="for the results")
    parser.add_argument("--filter", default=".", help="a regular expression for the group and name")
    parser.add_argument(
        "--runs",
        type=int,
        choices=[1, 3, 5],
        default=1,
        help="each workload keeps the run with its median ratio",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--publish", action="store_true", help="also write the page and the chart into docs/")
    mode.add_argument(
        "--against",
        type=Path,
        metavar="FOLDER",
        help="compare only with the raglan package in FOLDER, and write no files",
    )
    given = parser.parse_args()
    if given.publish and given.filter != ".":
        parser.error("--publish needs every workload, so it takes no filter")
    if given.against and not (given.against / "raglan/__init__.py").is_file():
        parser.error(f"{given.against} holds no raglan package")
    try:
        pattern = re.compile(given.filter)
    except re.error as error:
        parser.error(f"the filter is not a regular expression: {error}")
    if not catalog.workloads_matching(pattern):
        parser.error("no workload matches the filter")

    run = partial(builds.run_on, other_folder=given.against.resolve()) if given.against else run_alone
    runs = [run(1, pattern) + run(2, pattern) for _ in range(given.runs)]
    medians = [
        sorted(same, key=lambda result: result.ratio)[given.runs // 2] for same in zip(*runs, strict=True)
    ]
    if given.against:
        print(
            f"\nThe speed of {builds.package_folder()} over that of {given.against}. Above 1 it is faster.\n"
        )
        print(report.summary_table(medians))
        return
    report.write(given.folder, machine(), medians)
    if given.publish:
        report.publish(given.folder, ROOT / "docs")


if __name__ == "__main__":
    main()
