"""Installs the wheel in dist/ into a clean environment, and runs a copy of the Python tests there."""

import re
import shutil
import sys
import warnings
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="module")
def wheel():
    (only,) = (ROOT / "dist").glob("*.whl")
    return only


def test_it_is_small_and_portable(run, wheel):
    assert wheel.stat().st_size < 15e6
    verdict = " ".join(run(sys.executable, "-m", "auditwheel", "show", wheel).split())
    tag = re.search(r'consistent with the following platform tag: "(manylinux\w+)"', verdict)
    assert tag and tag[1] in wheel.name


def test_it_passes_its_tests_alone_and_with_the_optional_packages(run, wheel, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "clean")
    python = tmp_path / "clean/bin/python"
    install = [python, "-m", "pip", "install", "--no-compile"]
    run(*install, wheel)
    assert set(re.findall(r"(.*)==", run(python, "-m", "pip", "list", "--format=freeze"))) <= {
        "numpy",
        "pip",
        "raglan-ops",
        "setuptools",
    }

    for folder in ["docs", "examples", "tests/conformance", "tests/python"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "README.md", tmp_path)
    run(*install, "pytest")
    assert " passed" in run(python, "-m", "pytest", "--quiet", "tests/python", cwd=tmp_path)
    run(*install, "-r", ROOT / "cmake/requirements-optional.txt")
    stand_in = tmp_path / "libcuda.so.1"
    sources = (ROOT / "tests/gpu/stand_in").glob("*.cpp")
    run(
        "c++",
        "-std=c++20",
        "-shared",
        "-fPIC",
        "-Wl,-soname,libcuda.so.1",
        f"-I{ROOT}",
        *sources,
        "-o",
        stand_in,
    )
    tests = [python, "-m", "pytest", "--quiet", "-rs", "tests/python"]
    helpers = {"RAGLAN_CUDA_STAND_IN": str(stand_in), "RAGLAN_PROGRAMS": str(ROOT / "build/release/bin")}
    skips = re.findall(r"^SKIPPED .*", run(*tests, cwd=tmp_path, **helpers), re.MULTILINE)
    assert [skip for skip in skips if not re.search("the hub cannot be reached|no CUDA device", skip)] == []
    for skip in skips:
        warnings.warn(skip, stacklevel=1)
