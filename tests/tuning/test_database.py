import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from raglan_tune import database
from raglan_tune.space import read_spaces

HEADER = "[raglan]\nformat = 2\n"
FORMAT_1 = "[raglan]\nformat = 1\n"
GEMM = "gemm/float32/avx2/any"
WIDE = "segment_reduce/float32/avx2/wide"


@pytest.fixture
def merge(paths, tmp_path):
    """Runs the module as the build does. With -S it cannot import anything beyond the standard library."""

    def run(*texts):
        files = [tmp_path / f"{index}.ini" for index in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text.encode() if isinstance(text, str) else text)
        out = tmp_path / "out.knobs"
        command = [sys.executable, "-S", "-m", "raglan_tune.database", paths["list_knobs"], out, *files]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert "Traceback" not in result.stderr
        return database.read_knob_file(out) if result.returncode == 0 else None, result.stderr

    return run


def test_each_family_is_named_after_its_folder(paths):
    folders = {path.parent.name for path in Path(paths["source"]).glob("schedules/*/knobs.h")} - {"tuning"}
    assert {space.family for space in read_spaces(paths["list_knobs"])} == folders


def test_the_committed_database_has_nothing_to_warn_of(paths, merge):
    text = Path(paths["databases"][0]).read_text()
    entries, warnings = merge(text)
    assert warnings == ""
    assert len(entries) == text.count("\ngain = ") == text.count("\ncpu = ")


def test_a_users_entry_replaces_the_whole_of_ours(merge):
    ours = f"{HEADER}[{WIDE}]\ntask_kib = 8\nprefetch_bytes = 0\n[rnn/float32/neon/any]\nvector_bytes = 16\n"
    theirs = f"\ufeff# Mine\n{HEADER}\n[{WIDE}]\ntask_kib=16\ngain = 1.10\ncpu = A [B] = C\n".replace(
        "\n", "\r\n"
    )
    assert merge(ours, theirs) == (
        {WIDE: {"task_kib": 16}, "rnn/float32/neon/any": {"vector_bytes": 16}},
        "",
    )


def test_what_no_longer_exists_is_ignored_with_a_warning(merge):
    entries, warnings = merge(f"{HEADER}[{WIDE}]\nold = 1\ntask_kib = 8\n[gone/float32/avx2/any]\nold = 1\n")
    assert entries == {WIDE: {"task_kib": 8}}
    assert f"[{WIDE}]: there is no knob old" in warnings
    assert "[gone/float32/avx2/any]: there is no such schedule" in warnings


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{HEADER}[{WIDE}]\ntask_kib = 9\n", f"[{WIDE}]: task_kib is 9, expected one of 8, 16"),
        (f"{HEADER}[{WIDE}]\ntask_kib = 8k\n", f"0.ini:4: [{WIDE}]: task_kib is 8k, expected a whole number"),
        (f"{HEADER}[{WIDE}]\ntask_kib = 99999999999\n", f"[{WIDE}]: task_kib is 99999999999"),
        (f"{HEADER}[{WIDE}]\n<<<<<<< HEAD\n", f"0.ini:4: [{WIDE}]: expected"),
        (f"{HEADER}[{WIDE}]\ntask_k", f"[{WIDE}]: expected"),
        (f"{HEADER}[{WIDE}]\n[{WIDE}]\n", f"[{WIDE}]: it is there twice"),
        (f"{HEADER}[{WIDE}]\ngain = 1\ngain = 2\n", "gain is there twice"),
        ("[raglan]\nformat = 3\n", "format is 3, but this version of Raglan reads only 1 and 2"),
        (f"{HEADER}[{WIDE}]\ngain = much\n", f"0.ini:4: [{WIDE}]: gain is much, expected a number"),
        (f"{HEADER}[{WIDE}]\ncpu = A\n  task_kib = 8\n", f"0.ini:5: [{WIDE}]: expected"),
        (f"{HEADER}[{WIDE}]\ntask_kib: 8\n", f"0.ini:4: [{WIDE}]: expected"),
        (f"{HEADER}[{WIDE}]\ntask kib = 8\n", f"0.ini:4: [{WIDE}]: expected"),
        (f"{HEADER}[{WIDE}]\ntask_kib =\n", f"0.ini:4: [{WIDE}]: expected"),
        (f"{HEADER}[{WIDE}] task_kib = 8\n", "starts with"),
        (f"{HEADER}[DEFAULT]\ntask_kib = 8\n", "0.ini:3: [raglan]: expected"),
        (f"{FORMAT_1}[product/float32/avx2/any]\n[{GEMM}]\n", f"0.ini:4: [{GEMM}]: it is there twice"),
        (f"{FORMAT_1}[{GEMM}]\nusual_tile = 2\ntile_rows = 3\n", "tile_rows is there twice"),
        (
            f"{FORMAT_1}[product/float32/avx2/any]\nusual_tile = 7\n",
            "[product/float32/avx2/any]: usual_tile is 7",
        ),
        (f"[{WIDE}]\n", "starts with"),
        ("", "starts with"),
        ("\0" * 100_000, "the line is too long"),
    ],
    ids=lambda value: value[-30:].replace("\0", "0"),
)
def test_a_fault_is_refused_with_its_entry(merge, text, words):
    entries, message = merge(text)
    assert entries is None
    assert words in message


def test_only_the_names_must_be_utf_8(merge):
    assert merge(f"{HEADER}# Gr\xfcn\n[{WIDE}]\ncpu = X\xae\n".encode("cp1252")) == ({WIDE: {}}, "")
    entries, message = merge(HEADER.encode("utf-16"))
    assert entries is None
    assert "expected UTF-8" in message


def test_every_name_of_format_1_is_migrated_silently(merge):
    entries, warnings = merge(f"""{FORMAT_1}
[product/float32/avx2/any]
tallest_tile = 8
usual_tile = 3
widest_panels = 1
terms_per_step = 2
prefetch_terms = 4
[product/float32/gpu/any]
rows_each = 2
[cell/float32/neon/any]
[look_ahead/float16/gpu/any]
[{WIDE}]
most_registers = 16
[segment_reduce/float32/gpu/any]
most_vectors = 32
""")
    assert warnings == ""
    assert entries == {
        GEMM: {"max_tile_rows": 8, "tile_rows": 3, "max_panels": 1, "k_unroll": 2, "prefetch_k": 4},
        "gemm/float32/gpu/any": {"rows_per_thread": 2},
        "rnn/float32/neon/any": {},
        "row_conv/float16/gpu/any": {},
        WIDE: {"max_registers": 16},
        "segment_reduce/float32/gpu/any": {"max_vectors": 32},
    }


def test_an_entry_of_format_1_replaces_ours_of_the_new_name(merge):
    theirs = f"{FORMAT_1}[product/float32/avx2/any]\nusual_tile = 3\n"
    assert merge(f"{HEADER}[{GEMM}]\ntask_kib = 8\n", theirs) == ({GEMM: {"tile_rows": 3}}, "")


def test_storing_into_format_1_migrates_the_file_and_keeps_its_comments(tmp_path):
    path = tmp_path / "tuning.ini"
    old = (
        f"\ufeff# Top\n{FORMAT_1}\n# Why\n[product/float32/avx2/any]\n# usual_tile was 6\nusual_tile = 3\n\n"
        f"[{WIDE}]\n; Inside\nmost_registers=16\ncpu = product\n"
    )
    path.write_bytes(old.replace("\n", "\r\n").encode())
    database.store(path, GEMM, {"tile_rows": 4})
    assert path.read_text() == (
        f"# Top\n{HEADER}\n# Why\n[{GEMM}]\n# usual_tile was 6\ntile_rows = 4\n\n"
        f"[{WIDE}]\n; Inside\nmax_registers=16\ncpu = product\n"
    )


def test_storing_an_entry_leaves_the_rest_as_it_was_written(tmp_path):
    path = tmp_path / "tuning.ini"
    path.write_text(f"# Top\n{HEADER}\n# Why\n[b/x/y/z]\nold = 1\n\n# Mine\n[c/x/y/z]\n# Inside\nk=2\n")
    database.store(path, "b/x/y/z", {"new": 3})
    database.store(path, "a/x/y/z", {"k": 4})
    assert path.read_text() == (
        f"# Top\n{HEADER}\n[a/x/y/z]\nk = 4\n\n# Why\n[b/x/y/z]\nnew = 3\n\n"
        "# Mine\n[c/x/y/z]\n# Inside\nk=2\n"
    )


def test_a_write_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("no space")

    path = tmp_path / "tuning.ini"
    path.write_text(HEADER)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="no space"):
        database.store(path, WIDE, {"task_kib": 8})
    assert [file.read_text() for file in tmp_path.iterdir()] == [HEADER]


def test_a_kernel_is_rebuilt_only_when_its_own_entry_or_generator_changes(paths, build_folder, tmp_path):
    """In a build of its own, which borrows this one's generators."""
    cmake, out, overlay = os.environ["RAGLAN_CMAKE"], tmp_path / "out", tmp_path / "my tuning.ini"
    shutil.copy(paths["list_knobs"], tmp_path)
    generator = Path(shutil.copy(paths["generators"]["cpu"]["move_steps"], tmp_path))
    (tmp_path / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.28)
project(Kernels CXX)
set(CMAKE_CXX_STANDARD 20)
set(PROJECT_SOURCE_DIR "{paths["source"]}")
set(RAGLAN_NATIVE_BUILD "{build_folder}")
function(raglan_import_tool name)
  add_executable(${{name}} IMPORTED)
  set_target_properties(${{name}} PROPERTIES IMPORTED_LOCATION "{tmp_path}/${{name}}")
endfunction()
include("{paths["source"]}/cmake/Tools.cmake")
include("{paths["source"]}/cmake/Kernels.cmake")
raglan_merge_tuning()
raglan_add_kernels(row_moves/row_moves CPU_KERNELS copy_runs move_steps)
""")

    def build(entries):
        overlay.write_text(HEADER + entries)
        command = [cmake, "--build", out, "--target", "raglan_kernel_copy_runs", "raglan_kernel_move_steps"]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        steps = re.findall(r"Compiling the kernel (\w+)|Building CXX .*/(\w+\.knobs)", result.stdout)
        return {"".join(step) for step in steps} if result.returncode == 0 else result.stdout

    overlay.touch()
    subprocess.run([cmake, "-GNinja", "-S", tmp_path, "-B", out, f"-DRAGLAN_TUNING={overlay}"], check=True)
    assert build("") == {"copy_runs", "copy_runs.knobs", "move_steps", "move_steps.knobs"}
    selected = database.read_knob_file(out / "generated/kernels/move_steps.cpu.knobs")
    entry = next(f"[{name}]\n" for name in selected if "/32bit/" in name)
    build(entry)
    code = out / "generated/kernels/move_steps.host.o"
    default = code.read_bytes()

    assert build(f"{entry}vectors_per_step = 1\n") == {"move_steps"}
    assert code.read_bytes() != default
    assert build(f"{entry}vectors_per_step = 1\ntask_kib = 8\n") == {"move_steps.knobs"}
    assert build(f"{entry}vectors_per_step = 1\ntask_kib = 8\ngain = 2\n[{WIDE}]\ntask_kib = 8\n") == set()

    build(entry)
    generator.touch()
    assert build(entry) == set()
    generator.write_bytes(generator.read_bytes() + b"\0")
    assert build(entry) == {"copy_runs", "move_steps"}
    assert f"{entry.strip()}: task_kib is 7" in build(f"{entry}task_kib = 7\n")
