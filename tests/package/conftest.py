import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def run():
    """Runs a command without the variables that point to the checkout's tools, and returns its output."""

    def run(*command, cwd=None, **variables):
        hints = ("CMAKE_PREFIX_PATH", "PYTHONPATH", "MAKEFLAGS")
        environment = {name: value for name, value in os.environ.items() if name not in hints} | variables
        result = subprocess.run(
            command, cwd=cwd, env=environment, capture_output=True, text=True, check=False
        )
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    return run


@pytest.fixture
def build_consumer(run, tmp_path):
    def build(*definitions):
        project = shutil.copytree(ROOT / "tests/package/consumer", tmp_path / "consumer", dirs_exist_ok=True)
        for name in ["embed_ids.cpp", "embed_text.c", "first.c", "first.cpp", "on_gpu.cpp"]:
            shutil.copy(ROOT / "examples" / name, project)
        (project / "io.cpp").write_text(
            '#include <raglan/io.h>\nint main() { return raglan::io::read("none.npz").ok(); }\n'
        )
        run("cmake", "-S", project, "-B", project / "build", "-G", "Ninja", *definitions)
        run("cmake", "--build", project / "build")
        for library in ["raglan", "shared"]:
            assert run(project / f"build/c_{library}") == "3 -1 5\n"
            assert "[3, -1, 5]" in run(project / f"build/cpp_{library}")
        assert "[3, -1, 5]" in run(project / "build/on_gpu", "opencl")
        return project / "build"

    return build
