"""Runs the operators' sweeps on the mock CUDA driver, and checks that they launch every PTX program."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SHARDS = 16


def test_the_sweeps_pass_and_launch_every_program(tmp_path):
    launched = tmp_path / "launched"

    def failure_of(program, tests, shard=0, shards=1):
        variables = {"GTEST_SHARD_INDEX": shard, "GTEST_TOTAL_SHARDS": shards, "MOCK_CUDA_LAUNCHED": launched}
        result = subprocess.run(
            [os.environ[program], "--gtest_brief=1", f"--gtest_filter={tests}"],
            env=os.environ | {name: str(value) for name, value in variables.items()},
            capture_output=True,
            text=True,
            check=False,
        )
        return (
            ""
            if result.returncode == 0
            else f"{program}, shard {shard}:\n{result.stdout[:3000]}{result.stderr}"
        )

    runs = [("RAGLAN_TESTS", os.environ["RAGLAN_DEVICE_TESTS"], shard, SHARDS) for shard in range(SHARDS)]
    runs.append(("RAGLAN_CONTRACT_TESTS", "-*.Slow*:Sharing.*:Size.*"))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        assert "".join(pool.map(lambda run: failure_of(*run), runs)) == ""

    folder, kernels = Path(os.environ["RAGLAN_KERNELS"]), os.environ["RAGLAN_GPU_KERNELS"].split()
    programs = {path.stem for kernel in kernels for path in folder.glob(f"{kernel}.gpu/*.ptx")}
    assert programs
    missed = sorted(programs - set(launched.read_text().split()))
    assert not missed, f"these programs were never launched: {' '.join(missed)}"
