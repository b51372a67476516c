"""Each value of each knob, by itself, compiles and gives the default bits."""

import os
from pathlib import Path

import pytest

from raglan_tune.build import Build, CandidateBuilder
from raglan_tune.trial import Machine
from raglan_tune.workload import Wishes, workload_of

SPACES = Build(Path(os.environ["RAGLAN_BUILD"], "tune")).spaces


@pytest.mark.parametrize("device", ["cpu", "opencl"])
@pytest.mark.parametrize("name", sorted({space.name for space in SPACES}))
def test_no_value_changes_a_bit(paths, build_folder, tmp_path, monkeypatch, name, device):
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "0")
    build, machine = Build(build_folder / "tune"), Machine.find(paths["trial"], device, None)
    entry = next(
        (
            entry
            for entry in build.entries("float32", machine.target, machine.extensions)
            if entry.space.name == name
        ),
        None,
    )
    if entry is None:
        pytest.skip("that schedule is for another device or CPU")
    space = entry.space
    points = [space.point_of({knob.name: value}) for knob in space.knobs for value in knob.values]
    libraries = CandidateBuilder(build, entry, {}, tmp_path).libraries(
        list(dict.fromkeys([space.default, *points]))
    )
    assert [library for library in libraries if isinstance(library, Exception)] == []
    workload = workload_of(entry.suite, Wishes(sequences=50), Path(paths["source"], "bench/data"))
    assert machine.compare(libraries, workload.awkward, workload.searched, 1, 3600).shape[0] == len(libraries)


@pytest.mark.parametrize("name", [space.name for space in SPACES if not space.on_gpu])
def test_the_calls_reach_every_kernel_that_is_tuned(paths, build_folder, tmp_path, name):
    build, machine = Build(build_folder / "tune"), Machine.find(paths["trial"], "cpu", [1])
    entries = [
        entry
        for entry in build.entries("float32", machine.target, machine.extensions)
        if entry.space.name == name
    ]
    if name.removesuffix("_amx") in ("gemm/int8", "gemm/bfloat16") and not entries:
        pytest.skip("a CPU runs either the AMX schedule or the other one")
    assert entries
    for number, entry in enumerate(entries):
        check_calls_reach_kernels(paths, build, machine, entry, tmp_path / str(number))


def check_calls_reach_kernels(paths, build, machine, entry, tmp_path):
    recording = CandidateBuilder(build, entry, {}, tmp_path).library(entry.space.default, ("--record-sizes",))
    workload = workload_of(entry.suite, Wishes(), Path(paths["source"], "bench/data"))

    def reached(calls):
        sizes = " ".join(machine.run([recording], calls, [], 1, 600)["sizes"])
        return {kernel for kernel in entry.kernels if f"raglankernel_{kernel}_" in sizes}

    assert reached(workload.searched)
    assert reached(workload.awkward) == set(entry.kernels)
