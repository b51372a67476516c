"""Installs the wheel in dist/ into a clean environment, and runs a copy of the Python tests there."""

import importlib.metadata
import re
import shlex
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


@pytest.fixture
def copy_of_tests(tmp_path):
    for folder in ["docs", "examples", "tests/conformance", "tests/python"]:
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "README.md", tmp_path)
    return tmp_path


def test_it_passes_its_tests_with_numpy_alone(run, wheel, copy_of_tests):
    run(sys.executable, "-m", "venv", copy_of_tests / "clean")
    python = copy_of_tests / "clean/bin/python"
    install = [python, "-m", "pip", "install", "--no-compile"]
    run(*install, wheel)
    installed = set(re.findall(r"(.*)==", run(python, "-m", "pip", "list", "--format=freeze")))
    assert installed <= {"numpy", "pip", "raglan-ops", "setuptools"}
    run(*install, "pytest")
    assert " passed" in run(python, "-m", "pytest", "--quiet", "tests/python", cwd=copy_of_tests)


def test_it_passes_its_tests_with_the_optional_packages(run, wheel, copy_of_tests):
    """`make test-wheel` installs the optional packages, so only a missing GPU or network may skip a test."""
    python, package = ROOT / ".tools/optional/bin/python", copy_of_tests / "installed"
    run(python, "-m", "pip", "install", "--no-deps", "--target", package, wheel)
    variables = {
        "PYTHONPATH": str(package),
        "RAGLAN_MOCK_CUDA": str(ROOT / "build/tests/gpu/libcuda.so.1"),
        "RAGLAN_PROGRAMS": str(ROOT / "build/bin"),
    }
    printed = run(python, "-m", "pytest", "--quiet", "-rs", "tests/python", cwd=copy_of_tests, **variables)
    skips = re.findall(r"^SKIPPED .*", printed, re.MULTILINE)
    assert [skip for skip in skips if not re.search("the hub cannot be reached|no CUDA device", skip)] == []
    for skip in skips:
        warnings.warn(skip, stacklevel=1)


NOTES = """Buy oat milk and two lemons on the way home.
The train to Leeds leaves at ten past nine from platform four.

Our kitten sleeps all afternoon on the warm windowsill.
Renew the passport before the trip in March.
"""


def use_text(run, python, folder):
    """Runs the manual's commands, with a query that shares no word with its answer, then its program."""
    manual = (ROOT / "docs/shell.md").read_text()
    commands = re.findall(r"^python (-m raglan \w+ notes.txt .*)", manual, re.MULTILINE)
    (folder / "notes.txt").write_text(NOTES)
    printed = [
        run(python, *shlex.split(command.replace("my words", "a cat naps")), cwd=folder)
        for command in commands
    ]
    assert printed[-1].splitlines()[0].split("\t")[1:] == ["4", NOTES.splitlines()[3]]
    assert run(python, ROOT / "examples/find_and_rerank.py", cwd=folder) == "The cat slept on the mat.\n"


def use_arrow(run, python, folder):
    manual = (ROOT / "docs/python.md").read_text()
    ((code, printed),) = re.findall(
        r"```python\n(import pyarrow.*?)```\n\n```text\n(.*?)```", manual, re.DOTALL
    )
    assert run(python, "-c", f"import raglan\n{code}", cwd=folder) == printed


EXTRAS = {"arrow": use_arrow, "text": use_text}


def test_every_extra_is_tested_and_every_dependency_is_bounded(wheel):
    (package,) = importlib.metadata.distributions(path=[str(wheel)])
    assert sorted(package.metadata.get_all("Provides-Extra")) == sorted(EXTRAS)
    assert [each for each in package.requires if ">=" not in each or "<" not in each] == []


# Another package may hold a dependency at a version that hides a fault, so each extra is installed alone.
@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize("versions", ["newest", "oldest"])
def test_an_extra_works_alone(run, wheel, tmp_path, extra, versions):
    (package,) = importlib.metadata.distributions(path=[str(wheel)])
    needed = [each for each in package.requires if ";" not in each or re.search(f"extra == .{extra}.", each)]
    oldest = [re.sub(r"^([\w-]+).*>=([\d.]+).*", r"\1==\2", each) for each in needed]
    run(sys.executable, "-m", "venv", tmp_path / "clean")
    python = tmp_path / "clean/bin/python"
    run(python, "-m", "pip", "install", "--no-compile", f"{wheel}[{extra}]", *oldest * (versions == "oldest"))
    EXTRAS[extra](run, python, tmp_path)
