import json
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from raglan_tune import database
from raglan_tune.build import Build, CandidateBuilder
from raglan_tune.declared import describe
from raglan_tune.errors import Rejection
from raglan_tune.journal import Journal
from raglan_tune.space import read_spaces
from raglan_tune.suites import SUITES
from raglan_tune.trial import Machine
from raglan_tune.tuning import Tuning
from raglan_tune.workload import Wishes, workload_of

SMALL = ["--sequences", "20", "--threads", "1"]


def entries_written(paths, folder):
    return database.merged([folder / "tuning.ini"], read_spaces(paths["list_knobs"]))


def entry_named(build, machine, name):
    return next(entry for entry in build.entries("float32", machine.target) if entry.space.name == name)


def test_a_wrong_a_crashing_a_hanging_and_a_broken_candidate_each_cost_only_themselves(
    paths, build_folder, tmp_path
):
    build, machine = Build(build_folder / "tune"), Machine.find(paths["trial"], "cpu", [1])
    generators = build.paths["generators"]["cpu"]
    faulty = [
        sys.executable,
        str(Path(__file__).with_name("faulty_generator.py")),
        paths["compiler"],
        generators["reduce_column"],
    ]
    generators["reduce_column"] = script = tmp_path / "generator"
    script.write_text(f'#!/bin/sh\nexec {shlex.join(faulty)} "$@"\n')
    script.chmod(0o755)
    entry = entry_named(build, machine, "segment_reduce/column")
    workload = workload_of(entry.suite, Wishes(lengths=(3, 0, 9)), tmp_path)
    messages = []
    tuning = Tuning(
        CandidateBuilder(build, entry, {}, tmp_path),
        machine,
        workload,
        Journal(tmp_path, ""),
        messages.append,
    )

    tuning.try_all([(64, group) for group in (16, 32, 64, 256, 128)])
    assert [event["rejected"] for event in tuning.journal.events] == [
        "wrong",
        "crashed",
        "hung",
        "did not compile",
        None,
    ]
    assert "its bits differ in sequence_pool on 10 sequences" in messages[0]
    assert any("a planted compile error" in line for line in messages)
    assert tuning.run(entry.space.default, None, 0).point[1] == 128


def test_every_schedule_has_calls_that_run(paths, build_folder, tmp_path):
    build, machine = Build(build_folder / "tune"), Machine.find(paths["trial"], "cpu", [1])
    entries = build.entries("float32", "gpu") + build.entries("float32", machine.target)
    entries += build.entries("float32", "avx512", ["amx"])  # Any CPU can run those calls.
    suites = {entry.space.name: entry.suite for entry in entries}
    assert {space.name for space in build.spaces} == set(suites) >= set(SUITES)
    entry = entry_named(build, machine, "flat_reduce/any")
    library = CandidateBuilder(build, entry, {}, tmp_path).library(entry.space.default)
    for suite in suites.values():
        for dtype in ["float32", "float64", "bfloat16"]:
            workload = workload_of(suite, Wishes(dtype, sequences=2), Path(paths["source"], "bench/data"))
            assert (
                machine.compare([library], workload.awkward[::7], workload.searched[:4], 1, 60).shape[1] > 0
            )
    with pytest.raises(Rejection, match="unknown operator"):
        machine.compare([library], [workload.awkward[0] | {"op": "none"}], [], 1, 60)
    with pytest.raises(Rejection, match="misspelt"):
        machine.compare([library], [workload.awkward[0] | {"attrs": {"misspelt": 2}}], [], 1, 60)


def test_each_operator_with_a_kernel_of_its_name_has_its_bits_checked(paths, build_folder):
    build, machine = Build(build_folder / "tune"), Machine.find(paths["trial"], "cpu", [1])
    operators = {op["name"] for op in describe(paths["describe_workloads"])}
    for entry in build.entries("float32", "gpu") + build.entries("float32", machine.target):
        workload = workload_of(entry.suite, Wishes(sequences=2), Path(paths["source"], "bench/data"))
        assert operators & set(entry.kernels) <= {call["op"] for call in workload.awkward}, entry.name


def test_it_tunes_on_a_users_lengths_and_times_the_baseline(tune, paths, tmp_path):
    (tmp_path / "my lengths.csv").write_bytes(b"\xef\xbb\xbftokens\r\n5\r\n0\r\n40\r\n7\r\n")
    result = tune("clip_by_norm", "flat_reduce", "--list")
    assert "flat_reduce/any: clip_by_norm\n  task_kib            8 16 32 64 128 [256] 512" in result.stdout
    result = tune(
        "copy/transposed",
        "--lengths",
        "my lengths.csv",
        "--widths",
        "2,48",
        "--time",
        "2s",
        "--baseline",
        *SMALL,
    )
    assert result.returncode == 0, result.stderr
    assert all(
        words in result.stdout for words in ["Before", "Over Adams2019", "copy/32bit/", "Wrote tuning.ini"]
    )
    assert " left " in result.stderr
    (settings,) = entries_written(paths, tmp_path).values()
    assert list(settings) == ["block_side", "down_first"]
    assert "\ngain = " in (tmp_path / "tuning.ini").read_text()


def test_it_tunes_for_a_gpu(tune, paths, tmp_path):
    result = tune("row_conv", "--device", "opencl", "--widths", "8", "--time", "1s", *SMALL)
    assert result.returncode == 0, result.stderr
    assert list(entries_written(paths, tmp_path)) == ["row_conv/float32/gpu/any"]


def test_an_interrupted_run_keeps_its_results_and_goes_on(command, tune, tmp_path):
    words = ["flat_reduce", "projection", "--widths", "16", *SMALL]

    def trials():
        return [journal.read_text().count('"score"') for journal in tmp_path.glob("journals/*")]

    with subprocess.Popen(
        [*command, *words, "--time", "12s"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as process:
        while len(trials()) < 2 or not all(trials()):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.01)
        process.send_signal(signal.SIGINT)
        assert "flat_reduce/float32" in process.communicate()[0]
    assert process.returncode == 130
    first = (tmp_path / "tuning.ini").read_text()
    assert "flat_reduce" in first
    assert "projection" not in first

    result = tune(*words, "--time", "1s")
    assert "projection/any: resuming after" in result.stderr
    assert "flat_reduce/any: " not in result.stderr
    assert "flat_reduce/float32" in result.stdout
    assert (tmp_path / "tuning.ini").read_text().startswith(first + "\n[projection/")
    assert trials() == []


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["sequence_poll"], "Did you mean sequence_pool?"),
        (["--time", "5"], "not a time such as 90s"),
        (["--widths", "8,0"], "'0' is not a whole number"),
        (["segment_reduce/wide", "--widths", "8"], "none of those widths"),
        (["--lengths", "missing"], "missing: No such file"),
        (["--database", "missing/tuning.ini"], "cannot write"),
        (["--database", "build.json"], "build.json:1: "),
        (["rnn/any", "--start", "task_kib=8"], "rnn/any has no knob task_kib"),
        (["gemm", "--start", "tile_rows=7"], "tile_rows is 7, expected one of"),
        (["--device", "tpu"], "cannot run on tpu"),
    ],
)
def test_a_mistake_is_named_before_any_work(tune, tmp_path, words, message):
    result = tune(*words)
    assert result.returncode != 0
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert "databases" in json.loads((tmp_path / "build.json").read_text())
