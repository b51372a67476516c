"""Only a build that links Halide runs this file, so its name keeps it out of the folder's other tests."""

import os
import subprocess

import pytest

from raglan_tune import database


@pytest.mark.parametrize(("rows", "recorded"), [(4, 4), (6, 6), (12, 8)])
def test_a_knob_is_recorded_at_its_highest_among_the_variants(tmp_path, rows, recorded):
    """The build reuses a kernel while its record stays the same, so a low limit must not hide a change."""
    entry, tuning = "limited/any/avx2/any", tmp_path / "tuning.knobs"
    database.write_knob_file(tuning, {entry: {"rows": rows}})
    command = [os.environ["RAGLAN_LIMITED_GENERATOR"], "limited", tmp_path, "--isa=avx2"]
    subprocess.run([*command, f"--tuning={tuning}", "--select"], check=True)
    assert database.read_knob_file(tmp_path / "limited.cpu.knobs") == {entry: {"rows": recorded}}
