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
from results import Cosines, Result

import raglan

ROOT = Path(__file__).resolve().parents[2]
LOWER_PRECISIONS = "int8|bfloat16"
PEERS = {
    "PyTorch": "torch",
    "NumPy": "numpy",
    "ONNX Runtime": "onnxruntime",
    "OpenVINO": "openvino",
    "Polars": "polars",
    "Awkward": "awkward",
    "NNCF": "nncf",
    "CTranslate2": "ctranslate2",
}


def check_answers(comparison: method.Comparison, peers: dict[str, method.Runner]) -> Cosines:
    """In float32 the answers must agree. For a lower precision, this returns the accuracy of each."""
    answer_of = partial(method.answer_of, comparison)
    exact = answer_of(comparison.float32 or comparison.raglan)
    if comparison.float32:
        runners = {"Raglan": comparison.raglan} | peers
        return {name: method.cosines(name, answer_of(runner), exact) for name, runner in runners.items()}
    for name, peer in peers.items():
        method.assert_close(name, answer_of(peer), exact, comparison.tolerance)
    return {}


def compare(workload: method.Workload, threads: int) -> Result:
    comparison = workload.prepare()
    peers = comparison.make_peers()
    cosines = check_answers(comparison, peers)
    if torch.get_num_threads() != threads:
        raise RuntimeError("a peer has changed OpenMP's number of threads, so the others would be slowed")
    limit = comparison.make_limit() if comparison.make_limit else method.Limit([])
    others, end = [comparison.float32] if comparison.float32 else limit.ways, 1 + len(peers)
    seconds = method.best_seconds(
        [comparison.raglan, *peers.values(), *others], range(1, end), comparison.pace
    )
    return Result(
        workload.group,
        workload.name,
        workload.in_mean,
        threads,
        raglan=seconds[0],
        peers=dict(zip(peers, seconds[1:end], strict=True)),
        limit=min(seconds[end:]) * limit.scale if limit.ways else None,
        float32=seconds[end] if comparison.float32 else None,
        cosines=cosines,
    )


def run_on(threads: int, pattern: re.Pattern[str]) -> list[Result]:
    warnings.filterwarnings("ignore", "Sparse CSR|.*quantiz|.*were cut")
    torch.set_grad_enabled(False)
    torch.set_num_threads(threads)
    raglan.set_num_threads(threads)
    results = []
    for workload in catalog.workloads_matching(pattern):
        results.append(compare(workload, threads))
        print(results[-1].summary(), flush=True)
    return results


def run_alone(threads: int, pattern: re.Pattern[str]) -> list[Result]:
    """Runs in a new process, because some libraries size their pools once, as they load."""
    for name in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"]:
        os.environ[name] = str(threads)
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
    if given.publish and given.filter not in (".", LOWER_PRECISIONS):
        parser.error(f"--publish needs a whole page's workloads, so its only filter is {LOWER_PRECISIONS}")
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
    written = report.write(given.folder, machine(), medians)
    if given.publish:
        report.publish(written, ROOT / "docs")


if __name__ == "__main__":
    main()
