import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def build_folder():
    return Path(os.environ["RAGLAN_BUILD"])


@pytest.fixture(scope="session")
def paths(build_folder):
    return json.loads((build_folder / "tune/build.json").read_text())


@pytest.fixture
def command(build_folder, paths, tmp_path):
    """The tuner, with a folder of its own for its journals, and none of the committed entries."""
    (tmp_path / "empty.ini").write_text("[raglan]\nformat = 2\n")
    (tmp_path / "build.json").write_text(json.dumps(paths | {"databases": [str(tmp_path / "empty.ini")]}))
    return [build_folder / "bin/raglan-tune", "--build", tmp_path]


@pytest.fixture
def tune(command, tmp_path):
    def run(*words):
        return subprocess.run([*command, *words], cwd=tmp_path, capture_output=True, text=True, check=False)

    return run
