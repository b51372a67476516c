import subprocess
import sys

import numpy as np
import pytest

import raglan

LINES = ["the cat sat", "", "Café rain\u2028fell\x0c", "dogs ran"]


@pytest.fixture(scope="module")
def model(save_tiny_model):
    return save_tiny_model("Bert")[1]


@pytest.fixture
def run(model, tmp_path):
    def run(content, command, *words, file="lines.txt"):
        (tmp_path / "lines.txt").write_bytes(content)
        words = [sys.executable, "-m", "raglan", command, file, *words, "--model", model]
        result = subprocess.run(words, cwd=tmp_path, input=content, capture_output=True, check=False)
        return result.returncode, result.stdout.decode(), result.stderr.decode()

    return run


@pytest.mark.parametrize(
    ("encoding", "end", "last"),
    [
        ("utf-8", "\n", ""),
        ("utf-8", "\r", "\r"),
        ("utf-8-sig", "\r\n", "\r\n"),
        ("utf-16", "\r\n", "\r\n"),
        ("utf-16-le", "\n", "\n"),
        ("utf-16-be", "\n", ""),
    ],
)
def test_row_i_is_line_i(run, model, tmp_path, encoding, end, last):
    assert run((end.join(LINES * 40) + last).encode(encoding), "embed", "-o", "out.npy")[0] == 0
    assert (np.load(tmp_path / "out.npy") == raglan.Encoder.load(model).encode(LINES * 40)).all()


def test_a_pipe_and_an_empty_file_work_and_cuts_are_counted_once(run, tmp_path):
    code, _, said = run(("cat\n" + "dog " * 50 + "\n").encode() * 100, "embed", "-o", "out.npy", file="-")
    assert (code, said.count("warning"), "100 of 200 texts" in said) == (0, 1, True)
    assert run(b"", "embed", "-o", "out.npy")[0] == 0
    assert np.load(tmp_path / "out.npy").shape == (0, 32)


@pytest.mark.parametrize(
    "content",
    [b"a\nb\ncaf\xe9\n", "a\nb\n\ud800c".encode("utf-16", "surrogatepass"), "a\nb\nc".encode("utf-16")[:-1]],
)
def test_other_bytes_get_their_line_and_nothing_is_lost(run, tmp_path, content):
    (tmp_path / "out.npy").write_text("earlier")
    code, _, said = run(content, "embed", "-o", "out.npy")
    assert (code, "line 3 is not UTF" in said) == (1, True)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        "lines.txt": content,
        "out.npy": b"earlier",
    }


def test_the_input_is_never_the_output(run, tmp_path):
    assert run(b"cat\n", "embed", "-o", "lines.txt")[0] == 1
    assert (tmp_path / "lines.txt").read_text() == "cat\n"
    assert run(b"", "embed", "-o", "out.npy", file="none")[2] == "raglan: none: No such file or directory\n"


def test_search_prints_the_nearest_lines_with_or_without_saved_vectors(run):
    content = "\n".join([*LINES, "dogs\x1b ran"]).encode()
    found = run(content, "search", "dogs ran", "--top", "2")[1]
    assert found == "1.0000\t4\tdogs ran\n1.0000\t5\tdogs\\x1b ran\n"
    run(content, "embed", "-o", "out.npy")
    assert run(content, "search", "dogs ran", "--top", "2", "--vectors", "out.npy")[1] == found
    assert "has shape [5, 32]" in run(b"cat", "search", "cat", "--vectors", "out.npy")[2]
