"""Runs every GPU kernel on Oclgrind, which reports data races and out-of-bounds accesses."""

import os
import re
import subprocess
from pathlib import Path

# Each test program, by its environment variable, and the tests in it that are small enough.
TESTS = {
    "RAGLAN_TESTS": "GpuSchedules.*",
    "RAGLAN_CONTRACT_TESTS": "GpuCalls.OwnKernels*:Gradients.*TinySamples",
}


def programs_run_by(executable: str, tests: str, log: Path) -> set[str]:
    """Fails if a test does, or if Oclgrind reports anything."""
    oclgrind = ["oclgrind", "--data-races", "--check-api", "--inst-counts", "--log", str(log)]
    result = subprocess.run(
        [*oclgrind, executable, f"--gtest_filter={tests}"],
        env={**os.environ, "RAGLAN_TEST_DEVICE": "opencl"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert log.read_text()[:4000] == ""
    assert result.returncode == 0, re.sub(r"(?m)^ +[\d,]+ - .*\n", "", result.stdout)[-4000:]
    return set(re.findall(r"for kernel '(raglankernel_\w+)'", result.stdout))


def test_every_kernel_runs_with_no_report(tmp_path: Path) -> None:
    ran: set[str] = set()
    for variable, tests in TESTS.items():
        ran |= programs_run_by(os.environ[variable], tests, tmp_path / variable)

    folder, kernels = Path(os.environ["RAGLAN_KERNELS"]), os.environ["RAGLAN_GPU_KERNELS"].split()
    programs = {kernel: {path.stem for path in folder.glob(f"{kernel}.gpu/*.ptx")} for kernel in kernels}
    missed = [kernel for kernel in kernels if not programs[kernel] & ran]
    assert kernels
    assert missed == [], "a shared kernel needs a case in schedules_test.cpp"
