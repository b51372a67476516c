"""Checks that released programs and files still work. A release adds a folder under kept/, and edits none."""

import configparser
import json
import pickle
import re
import shutil
import sys
from pathlib import Path

import interface
import pytest

import raglan
from raglan_tune import database
from raglan_tune.space import read_spaces

RELEASES = sorted(Path(__file__).with_name("kept").iterdir())
each_release = pytest.mark.parametrize("kept", RELEASES, ids=lambda folder: folder.name)


@pytest.mark.parametrize("name", interface.INTERFACES)
def test_the_interface_is_as_listed(name):
    current, listed = set(interface.INTERFACES[name]()), interface.listed(name)
    assert sorted(listed - current) == [], "programs may depend on these"
    assert sorted(current - listed) == [], "if these are to be kept for good, run `make interface`"


@each_release
def test_the_c_interface_has_a_higher_version_if_it_has_grown(kept):
    released = json.loads((kept / "c_interface.json").read_text())
    header = (interface.ROOT / "bindings/c/include/raglan/c/handles.h").read_text()
    version = int(re.search(r"#define RAGLAN_C_API_VERSION (\d+)", header)[1])
    assert (version > released["version"]) == (len(interface.listed("c")) > released["lines"])


def check_tensors(tensors, release):
    numbers = ["float32", "float64", "float16", "bfloat16", "int8", "uint8", "int32", "int64"]
    numbers += [] if release == "0.1" else ["int16", "uint16", "uint32", "uint64"]
    expected = {dtype: (dtype, [[1, 2], [], [96]]) for dtype in numbers}
    expected["bool"] = ("bool", [True, False])
    expected["nested"] = ("float32", [[[[0.5, -1.5]], []], [], [[[2, 3], [4, 5]]]])
    expected["scalar"] = ("int64", 2**62 + 1)
    expected["no sequences"] = ("float32", [])
    assert {name: (tensor.dtype, tensor.tolist()) for name, tensor in tensors.items()} == expected
    assert (tensors["no sequences"].shape, tensors["no sequences"].lod) == ((0, 3), [[0]])


@each_release
def test_its_tensor_file_opens_whole(kept):
    check_tensors(raglan.io.read(kept / "tensors.safetensors"), kept.name)
    shown = interface.output_of(interface.BUILD / "bin/raglan", "show", kept / "tensors.safetensors")
    assert '"note": "café"' in shown


@each_release
def test_its_pickle_opens_whole(kept):
    tensors, table, padded, initializer = pickle.loads((kept / "values.pickle").read_bytes())
    check_tensors(tensors, kept.name)
    assert (table.indices.tolist(), table.lengths.tolist()) == ([0, 2, 1], [2, 1, 0])
    assert (padded.out.tolist(), padded.length.tolist()) == ([[1, 2], [0, 0], [96, 0]], [2, 0, 1])
    assert initializer == raglan.init.Xavier(magnitude=2)


@pytest.mark.parametrize(
    "kept", [each for each in RELEASES if (each / "embed").exists()], ids=lambda folder: folder.name
)
def test_its_vectors_are_searched_with_the_prompt_that_was_saved(kept, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(kept / "embed", tmp_path / "embed"))
    command = ["search", "lines.txt", "dog café", "--model", "model", "--vectors", "vectors.npy"]
    printed = interface.output_of(sys.executable, "-m", "raglan", *command)
    assert printed == "0.8165\t3\tdog café\n0.5000\t4\tdog\n0.0000\t1\tcat\n"


def tuned_values_in(path):
    """Returns each entry's numbers in order, so that files can be compared whatever their names."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(path)
    return [
        [int(value) for knob, value in parser[entry].items() if knob not in ("gain", "cpu", "gpu")]
        for entry in parser.sections()[1:]
    ]


def open_tuning_database(path):
    return database.merged([path], read_spaces(interface.BUILD / "generators/list_knobs"))


@each_release
def test_its_tuning_database_opens_whole_and_silently(kept, capsys):
    entries = open_tuning_database(kept / "tuning.ini")
    assert capsys.readouterr().err == ""
    assert sum(map(len, entries.values())) > 50
    assert [list(knobs.values()) for knobs in entries.values()] == tuned_values_in(kept / "tuning.ini")
    assert entries["gemm/float32/avx512/any"]["tile_rows"] == 6


@each_release
def test_the_tuner_can_update_its_tuning_database(kept, tmp_path, capsys):
    path = tmp_path / "tuning.ini"
    path.write_bytes((kept / "tuning.ini").read_bytes())
    entry = "rnn/float32/avx512/any"
    database.store(path, entry, {"vector_bytes": 16})
    assert open_tuning_database(path) == open_tuning_database(kept / "tuning.ini") | {
        entry: {"vector_bytes": 16}
    }
    assert capsys.readouterr().err == ""
