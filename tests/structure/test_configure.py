"""cmake/configure.sh skips CMake only when configuring again would change nothing."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
REQUEST = ["all", "dev", "-DRAGLAN_TUNING="]
MOCK_CMAKE = """#!/bin/sh
echo "$@" >calls
mkdir -p build/bin build/python
touch build/build.ninja build/CMakeCache.txt build/bin/raglan-tune
ln -sf ../../calls build/python/module.py
[ ! -e fails ]
"""


@pytest.fixture
def project(tmp_path):
    """A folder that has been configured once, by a mock of CMake."""
    (tmp_path / "cmake").mkdir()
    shutil.copy(ROOT / "cmake/configure.sh", tmp_path / "cmake")
    (tmp_path / "CMakePresets.json").write_text("{}")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cmake").write_text(MOCK_CMAKE)
    (tmp_path / "bin/cmake").chmod(0o755)
    assert runs_cmake(tmp_path, REQUEST)
    return tmp_path


def runs_cmake(project, request):
    (project / "calls").unlink(missing_ok=True)
    environment = {**os.environ, "PATH": f"{project / 'bin'}:{os.environ['PATH']}"}
    subprocess.run([project / "cmake/configure.sh", *request], env=environment, check=True)
    return (project / "calls").exists()


def test_the_same_request_is_skipped(project):
    assert not runs_cmake(project, REQUEST)


@pytest.mark.parametrize(
    "other", [["test", "dev", "-DRAGLAN_TUNING="], ["all", "dev", "-DRAGLAN_TUNING=mine.ini"]]
)
def test_another_request_configures_and_so_does_going_back(project, other):
    assert runs_cmake(project, other)
    assert (project / "calls").read_text().split()[:3] == ["--preset", *other[1:]]
    assert runs_cmake(project, REQUEST)


@pytest.mark.parametrize(
    "name",
    [
        "CMakePresets.json",
        "CMakeUserPresets.json",
        "build/CMakeCache.txt",
        "cmake/setup.sh",
        "cmake/requirements-build.txt",
    ],
)
def test_an_edited_input_configures(project, name):
    (project / name).write_text("edited")
    assert runs_cmake(project, REQUEST)


@pytest.mark.parametrize(
    "name", ["build/build.ninja", "build/CMakeCache.txt", "build/bin/raglan-tune", "build/python/module.py"]
)
def test_a_deleted_file_configures(project, name):
    (project / name).unlink()
    assert runs_cmake(project, REQUEST)


def test_a_failure_is_reported_and_not_remembered_as_a_success(project):
    (project / "fails").touch()
    with pytest.raises(subprocess.CalledProcessError):
        runs_cmake(project, ["test", "dev"])
    (project / "fails").unlink()
    assert runs_cmake(project, REQUEST)


def test_a_preset_that_builds_elsewhere_configures_every_time(project):
    assert runs_cmake(project, ["all", "mine"])
    assert runs_cmake(project, ["all", "mine"])
