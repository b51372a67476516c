"""Uses Raglan as a CMake subproject. Each test fetches Halide and rebuilds the whole library."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.parametrize("way", ["add_subdirectory", "FetchContent"])
def test_it_builds_inside_another_project(way, run, build_consumer, tmp_path):
    run("git", "clone", ROOT, tmp_path / "raglan")
    build = build_consumer(f"-DWAY={way}", f"-DSOURCE={tmp_path / 'raglan'}")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()
