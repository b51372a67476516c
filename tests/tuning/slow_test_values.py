"""Each value of each knob, by itself, compiles and gives the usual bits."""

from pathlib import Path

import pytest

from raglan_tune.build import Build, Workshop
from raglan_tune.suites import SUITES
from raglan_tune.trial import Machine
from raglan_tune.workload import Wishes, workload_of


@pytest.mark.parametrize("device", ["cpu", "opencl"])
@pytest.mark.parametrize("name", SUITES)
def test_no_value_changes_a_bit(paths, build_folder, tmp_path, monkeypatch, name, device):
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "0")
    build, machine = Build(build_folder / "tune"), Machine.find(paths["trial"], device, None)
    entry = next(
        (entry for entry in build.entries("float32", machine.target) if entry.space.name == name), None
    )
    if entry is None:
        pytest.skip("that schedule is for the other device")
    space = entry.space
    points = [space.point_of({knob.name: value}) for knob in space.knobs for value in knob.values]
    libraries = Workshop(build, entry, {}, tmp_path).libraries(list(dict.fromkeys([space.usual, *points])))
    assert [library for library in libraries if isinstance(library, Exception)] == []
    workload = workload_of(SUITES[name], Wishes(sequences=50), Path(paths["source"], "bench/lengths"))
    assert machine.race(libraries, workload.awkward, workload.searched, 1, 3600).shape[0] == len(libraries)
