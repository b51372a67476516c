"""No kernel holds an instruction that its CPU lacks. GNU `as` knows which CPU has which."""

import os
import re
import subprocess
from collections import defaultdict

import pytest

AVX2 = "generic64+avx2+fma+f16c+bmi+bmi2+lzcnt+movbe+popcnt"
AVX512 = f"{AVX2}+avx512f+avx512cd+avx512vl+avx512bw+avx512dq"
# For each instruction set: what it has, the one below it, and the dot products that it is built for.
ISAS = {
    "sse41": ("generic64+sse4.1", "generic64", {"pmaddubsw"}),
    "avx2": (AVX2, "generic64+sse4.1", {"vpmaddubsw"}),
    "avxvnni": (f"{AVX2}+avx_vnni", AVX2, {"vpdpbusd"}),
    "avx512": (AVX512, AVX2, {"vpmaddubsw"}),
    "avx512vnni": (f"{AVX512}+avx512_vnni", AVX512, {"vpdpbusd"}),
    "avx512bf16": (f"{AVX512}+avx512_bf16", AVX512, {"vdpbf16ps"}),
    "amx": (f"{AVX512}+amx_int8+amx_bf16", AVX512, {"tdpbsud", "tdpbf16ps"}),
}


@pytest.fixture(scope="module")
def instructions():
    """The distinct instructions in the library's kernels for each instruction set, except for jumps."""
    listing = subprocess.check_output(
        ["objdump", "--disassemble", "--no-addresses", "--no-show-raw-insn", os.environ["RAGLAN_ARCHIVE"]],
        text=True,
    )
    found = defaultdict(set)
    parts = re.split(r"^\S+\.(\w+)\.o: +file format.*", listing, flags=re.MULTILINE)
    for isa, code in zip(parts[1::2], parts[2::2], strict=True):
        if isa in ISAS:
            found[isa] |= set(re.findall(r"^\t(?!.*nop)([^#<\n]*)(?:#.*)?$", code, re.MULTILINE))
    return found


def errors_on(cpu, lines):
    assembler = ["as", f"-march={cpu}", "-o", os.devnull]
    return subprocess.run(
        assembler, input="\n".join([*lines, ""]), text=True, capture_output=True, check=False
    ).stderr


@pytest.mark.parametrize("isa", ISAS)
def test_the_kernels_use_their_instruction_set_and_no_more(instructions, isa):
    cpu, older_cpu, dot_products = ISAS[isa]
    assert errors_on(cpu, instructions[isa])[:2000] == ""
    assert "Error" in errors_on(older_cpu, instructions[isa])
    assert dot_products <= {word for line in instructions[isa] for word in line.split()}
