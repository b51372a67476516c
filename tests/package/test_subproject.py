"""Uses Raglan as a CMake subproject. The test fetches Halide and builds the whole library."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_it_builds_inside_another_project(run, build_consumer, tmp_path):
    run("git", "clone", ROOT, tmp_path / "raglan")
    # This is the only test of a build for one CPU without sanitizers. It also compiles fewer kernels.
    build = build_consumer("-DWAY=FetchContent", f"-DSOURCE={tmp_path / 'raglan'}", "-DRAGLAN_PORTABLE=OFF")
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (build / "CMakeCache.txt").read_text()

    # The sources and the build folder stay the same, so only the project's own programs are built again.
    build_consumer("-DWAY=add_subdirectory", f"-DSOURCE={build / '_deps/raglan-src'}")
