"""Checks every CUDA program in the folder that RAGLAN_KERNELS names."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNELS = Path(os.environ.get("RAGLAN_KERNELS", ROOT / "build/generated/kernels"))
PROGRAMS = sorted(KERNELS.glob("*.gpu/*.ptx"))
PTXAS = os.environ.get("PTXAS", "ptxas")
REGISTER_CAP = re.search(r"register_cap = (\d+)", (ROOT / "runtime/device/cuda_api.h").read_text())[1]


def lines_like(pattern, programs=PROGRAMS):
    assert programs
    return {(path.stem, found) for path in programs for found in re.findall(pattern, path.read_text())}


def test_every_kernel_has_programs():
    objects = {path.name.removesuffix(".o") for path in KERNELS.glob("*.gpu.o")}
    assert objects and objects == {path.parent.name for path in PROGRAMS}


@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
def test_each_assembles_under_the_loaders_cap_and_only_tiled_kernels_spill(architecture):
    # Starting ptxas takes longer than assembling most programs, so each run gets all those of a kernel.
    def fault_in(folder):
        programs = sorted(folder.glob("*.ptx"))
        flags = ["-v", f"-arch={architecture}", f"-maxrregcount={REGISTER_CAP}", "-o", os.devnull]
        command = [PTXAS, *flags, *programs]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        spills = re.findall(r"(\d+) bytes spill", result.stderr)
        # The largest spill is a large GEMM tile's totals, which are updated once in each block of K.
        allowed = 1024 if re.search(r"gemm_gpu|conv_gpu|attention_\w*gpu", folder.name) else 0
        assembled = result.returncode == 0 and result.stderr.count("Compiling entry") == len(programs)
        if assembled and max(map(int, spills)) <= allowed:
            return ""
        return f"ptxas exited with {result.returncode} on {folder.name}:\n{result.stderr}"

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        assert "".join(pool.map(fault_in, KERNELS.glob("*.gpu"))) == ""


def test_nothing_is_atomic_and_float32_is_neither_flushed_nor_approximate():
    assert not lines_like(r"\b(?:atom|red)\.\S+")
    # The library's float64 functions refine an approximate first guess, and scale a subnormal before that.
    own_maths = [path for path in PROGRAMS if not re.search("float64|pow|mod|floordiv", path.stem)]
    assert not lines_like(r"\S+\.(?:ftz|approx|full)\S*", own_maths)
    assert not lines_like(r"\bmul\.f32"), "ptxas may fuse a product that names no rounding"


def test_no_load_is_non_coherent():
    assert not lines_like(r"\bld\S*\.nc\b")


def test_only_the_librarys_sine_and_power_leave_the_registers():
    assert not lines_like(
        r"\.local\S*", [path for path in PROGRAMS if not re.search("normal_float64|pow", path.stem)]
    )


@pytest.mark.parametrize(
    "variant",
    [
        "clip_float32_0",
        "elementwise_add_bfloat16_0",
        "elementwise_mul_int64_0",
        "copy_8bit_along_rows_1",
        "gather_rows_16bit_int64_0",
        "scatter_rows_32bit_0",
        "segment_reduce_gpu_sum_rows_float32_float32_0",
        "segment_reduce_gpu_max_rows_float16_float16_0",
        "softmax_totals_gpu_rows_float32_float32_0",
        "softmax_weights_gpu_softmax_float32_0",
        "dense_softmax_gpu_softmax_float32_0",
        "layer_norm_float32_0",
        "gemm_gpu_float32_large_0",
        "attention_gpu_wide_aligned_0",
    ],
)
def test_a_program_loads_and_stores_16_bytes_at_once(variant):
    program = [path for path in PROGRAMS if path.stem == f"raglankernel_{variant}"]
    for access in ["ld", "st"]:
        assert lines_like(rf"{access}\.global\.(?:v4\.b32|v2\.b64)", program)
