"""Runs the small cases of every schedule on Oclgrind, which reports races and stray accesses."""

import os
import re
import subprocess
from pathlib import Path


def test_every_kernel_runs_with_no_report(tmp_path):
    log = tmp_path / "log"
    command = [
        "oclgrind",
        "--data-races",
        "--check-api",
        "--inst-counts",
        "--log",
        log,
        os.environ["RAGLAN_TESTS"],
    ]
    result = subprocess.run(
        [*command, "--gtest_filter=GpuSchedules.*"],
        env={**os.environ, "RAGLAN_TEST_DEVICE": "opencl"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert log.read_text()[:4000] == ""
    assert result.returncode == 0, re.sub(r"(?m)^ +[\d,]+ - .*\n", "", result.stdout)[-4000:]

    ran = set(re.findall(r"for kernel 'raglankernel_(\w+)'", result.stdout))
    programs = Path(os.environ["RAGLAN_KERNELS"]).glob("*.gpu/*.ptx")
    # The elementwise kernels have one schedule, for which a few of them stand.
    kernels = {path.parent.stem for path in programs if ".shared" in path.read_text()} | {
        *("clip", "elementwise_add", "elementwise_pow", "cast", "bilinear", "rescale", "fill_words"),
        *(
            "gather_rows",
            "scatter_rows",
            "locate_rows",
            "gather_planes",
            "map_sequences_gpu",
            "sequence_mask",
            "sequence_scatter",
            "mark_rows",
            "viterbi_step",
            "viterbi_trace",
            "softmax_weights_gpu",
            "row_conv",
            "store_final_states",
            "draw",
            "draw_until_accepted",
        ),
    }
    assert {kernel for kernel in kernels if not any(name.startswith(kernel + "_") for name in ran)} == set()
