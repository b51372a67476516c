"""Runs the Python examples on each page of the manual, and compares their output with the page."""

import re
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

import raglan

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```python\n((?:(?!```).*\n)*)```\n(?:\n```text\n((?:(?!```).*\n)*)```)?", re.MULTILINE)


def examples():
    for page in PAGES:
        for index, (code, printed) in enumerate(BLOCK.findall(page.read_text())):
            if "__main__" not in code:  # A whole program has a test of its own.
                yield pytest.param(code, printed, id=f"{page.stem}-{index}")


@pytest.mark.parametrize(("code", "printed"), list(examples()))
def test_an_example_prints_what_its_page_says(code, printed, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for package in re.findall(r"^import (\w+)", code, re.MULTILINE):
        pytest.importorskip(package)
    exec(code, {"numpy": numpy, "raglan": raglan})
    assert capsys.readouterr().out == printed


def test_every_function_has_a_docstring_and_an_example():
    code = "".join(example.values[0] for example in examples())
    for name in raglan._ops.__all__:
        if not name[0].isupper():
            assert getattr(raglan, name).__doc__ and f"raglan.{name}(" in code, name
    for name in raglan._initializers.__all__:
        assert getattr(raglan.init, name).__doc__ and f"raglan.init.{name}(" in code, name


def test_the_dask_example_pools_a_column_on_two_workers(tmp_path):
    pytest.importorskip("dask.distributed")
    pa, pq = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    (tmp_path / "in/day=2").mkdir(parents=True)
    parts = {"a.parquet": [[1.0, 2.0], [], [6.0]], "b.parquet": [], "day=2/c.parquet": [[4.0, 8.0, 0.0]]}
    for name, lists in parts.items():
        ids = pa.array(range(len(lists)), pa.int64())
        pq.write_table(
            pa.table({"id": ids, "x": pa.array(lists, pa.list_(pa.float32()))}), tmp_path / "in" / name
        )

    command = [sys.executable, ROOT / "examples/pool_parquet.py", tmp_path / "in", "x", tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.stdout == "Pooled 4 lists in 3 files on 2 workers\n", result.stderr
    for name, lists in parts.items():
        means = [sum(values) / max(len(values), 1) for values in lists]
        assert pq.ParquetFile(tmp_path / "out" / name).read().to_pydict() == {
            "id": [*range(len(lists))],
            "x": means,
        }
