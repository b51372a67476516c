"""A prefetch pass stops the build if it matches nothing, so it must match for every allowed knob value."""

import subprocess
from pathlib import Path

import pytest

from raglan_tune import database
from raglan_tune.space import read_spaces


def settings_that_prefetch(space, read):
    """Yields settings that all prefetch, and that together have every value of the other knobs in `read`."""
    knobs = [knob for knob in space.knobs if knob.name in read]
    distances = {knob.name: knob.values[1:] for knob in knobs if knob.name.startswith("prefetch")}
    others = {knob.name: knob.values for knob in knobs if knob.name not in distances}
    for index in range(max(map(len, others.values()), default=1) if distances else 0):
        yield {name: values[index % len(values)] for name, values in (distances | others).items()}


@pytest.mark.parametrize(
    "flags",
    ["--isa=avx512", "--isa=avx2", "--isa=sse41", "--isa=neon", "--isa=host --checked", "--isa=host --tsan"],
)
def test_every_prefetch_finds_its_loop(paths, tmp_path, flags):
    spaces = read_spaces(Path(paths["list_knobs"]))
    failures, lowered = [], 0
    for kernel, generator in paths["generators"]["cpu"].items():
        command = [generator, kernel, tmp_path, *flags.split()]
        subprocess.run([*command, "--select"], check=True)
        for entry, read in database.read_knob_file(tmp_path / f"{kernel}.cpu.knobs").items():
            (space,) = (space for space in spaces if space.has_entry(entry))
            for settings in settings_that_prefetch(space, read):
                database.write_knob_file(tmp_path / "trial.knobs", {entry: settings})
                trial = [*command, "--lower-only", f"--only={entry}", f"--tuning={tmp_path}/trial.knobs"]
                result = subprocess.run(trial, capture_output=True, text=True, check=False)
                lowered += 1
                if result.returncode != 0:
                    failures.append(f"{kernel} {entry} {settings}: {result.stderr.strip()}")
    assert lowered > 100
    assert not failures, "\n".join(failures)
