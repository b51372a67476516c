"""The `embed` and `search` commands of `python -m raglan`."""

import json
import os
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

import raglan

LINES = ["the cat sat", "", "Café rain\u2028fell\x0c", "dogs ran"]
OLD_OUTPUT = b"\x93NUMPY and so on"


@pytest.fixture(scope="module")
def model(save_tiny_model):
    return save_tiny_model("Bert")[1]


@pytest.fixture
def run(model, tmp_path):
    def run(content, command, *arguments, file="lines.txt"):
        (tmp_path / "lines.txt").write_bytes(content)
        arguments = [sys.executable, "-m", "raglan", command, file, "--model", model, *arguments]
        result = subprocess.run(arguments, cwd=tmp_path, input=content, capture_output=True, check=False)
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
        ("utf-32", "\n", ""),
    ],
)
def test_row_i_is_line_i(run, model, tmp_path, encoding, end, last):
    assert run((end.join(LINES * 40) + last).encode(encoding), "embed", "-o", "out.npy")[0] == 0
    assert (np.load(tmp_path / "out.npy") == raglan.Encoder.load(model).encode(LINES * 40)).all()


def test_a_pipe_and_an_empty_file_work_and_truncation_is_reported_once(run, tmp_path):
    code, _, stderr = run(("cat\n" + "dog " * 50 + "\n").encode() * 100, "embed", "-o", "out.npy", file="-")
    assert (code, stderr.count("warning"), "100 of 200 texts" in stderr) == (0, 1, True)
    assert run(b"", "embed", "-o", "out.npy")[0] == 0
    assert np.load(tmp_path / "out.npy").shape == (0, 32)


@pytest.mark.parametrize(
    "content",
    [b"a\nb\ncaf\xe9\n", "a\nb\n\ud800c".encode("utf-16", "surrogatepass"), "a\nb\nc".encode("utf-16")[:-1]],
)
def test_invalid_text_is_refused_with_its_line_number_and_the_old_output_stays(run, tmp_path, content):
    (tmp_path / "out.npy").write_bytes(OLD_OUTPUT)
    code, _, stderr = run(content, "embed", "-o", "out.npy")
    assert (code, "line 3 is not UTF" in stderr) == (1, True)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        "lines.txt": content,
        "out.npy": OLD_OUTPUT,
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


def test_a_lone_carriage_return_does_not_end_a_line_in_a_file_with_line_feeds(run):
    assert run(b"the cat\rsat\ndogs ran\n", "search", "dogs ran", "--top", "1")[1] == "1.0000\t2\tdogs ran\n"


def test_only_a_npy_file_is_replaced_and_its_permissions_are_preserved(run, tmp_path):
    (tmp_path / "notes.txt").write_text("my notes")
    code, _, stderr = run(b"cat\n", "embed", "-o", "notes.txt")
    assert (code, "not a .npy file" in stderr, (tmp_path / "notes.txt").read_text()) == (1, True, "my notes")
    (tmp_path / "out.npy").write_bytes(OLD_OUTPUT)
    (tmp_path / "out.npy").chmod(0o600)
    assert run(b"cat\n", "embed", "-o", "out.npy")[0] == 0
    assert [file.stat().st_mode & 0o777 for file in tmp_path.glob("out.npy*")] == [0o600, 0o600]


def test_a_command_that_is_killed_leaves_no_partial_file(model, tmp_path):
    (tmp_path / "lines.txt").write_text("the cat sat on the mat\n" * 300_000)
    arguments = [sys.executable, "-m", "raglan", "embed", "lines.txt", "-o", "out.npy", "--model", model]
    with subprocess.Popen(arguments, cwd=tmp_path) as command:
        descriptors = tmp_path / f"/proc/{command.pid}/fd"
        while (
            command.poll() is None
            and sum(str(tmp_path) in os.path.realpath(fd) for fd in descriptors.iterdir()) < 2
        ):
            time.sleep(0.01)
        command.terminate()
    assert (command.returncode, [file.name for file in tmp_path.iterdir()]) == (-15, ["lines.txt"])


@pytest.mark.parametrize("is_recorded", [True, False], ids=["with-a-record", "as-version-0.1-wrote-them"])
def test_saved_vectors_are_refused_for_other_lines_or_another_model_or_prompt(
    run, tmp_path, save_tiny_model, is_recorded
):
    content = b"the cat sat\ndogs ran\nrain fell\n"
    run(content, "embed", "-o", "out.npy", "--prompt", "passage: ")

    def search(lines, *arguments):
        if not is_recorded:
            (tmp_path / "out.npy.raglan.json").unlink(missing_ok=True)
        return run(
            lines,
            "search",
            "dogs ran",
            "--query-prompt",
            "passage: ",
            "--top",
            "1",
            "--vectors",
            "out.npy",
            *arguments,
        )

    for code, found, stderr in [
        search(b"dogs ran\nrain fell\nthe cat sat\n"),
        search(content.replace(b"rain", b"cat")),
        search(content, "--model", save_tiny_model("Bert", hidden_act="relu")[1]),
        search(content, "--prompt", ""),
    ]:
        assert (code, found, "embed it again" in stderr) == (1, "", True)
    assert search(content.replace(b"\n", b"\r\n")) == (0, "1.0000\t2\tdogs ran\n", "")
    assert (tmp_path / "out.npy.raglan.json").exists()
    np.save(tmp_path / "out.npy", np.load(tmp_path / "out.npy")[::-1])
    assert "line 1 of lines.txt" in search(content)[2]


@pytest.mark.parametrize("similarity", ["cosine", "dot", "euclidean", "manhattan"])
def test_search_uses_the_models_own_prompts_and_similarity(run, model, tmp_path, similarity):
    package = pytest.importorskip("sentence_transformers")
    prompts = {"query": "query: ", "document": "the mat "}
    reference = package.SentenceTransformer(str(model), prompts=prompts, similarity_fn_name=similarity)
    reference.save(str(tmp_path / "own"), create_model_card=False)
    lines = ["the cat sat", "dogs ran"]
    expected = reference.similarity(reference.encode_query("cat"), reference.encode_document(lines))[0]
    found = run("\n".join(lines).encode(), "search", "cat", "--model", "own")[1]
    scores = {
        int(number): float(score) for score, number, _ in (row.split("\t") for row in found.splitlines())
    }
    np.testing.assert_allclose([scores[1], scores[2]], expected, atol=2e-4)
    assert next(iter(scores)) == expected.argmax() + 1


def test_a_saved_empty_prompt_overrides_the_default_one(run, model, tmp_path):
    settings = {"prompts": {"query": "query: ", "document": ""}, "default_prompt_name": "query"}
    folder = shutil.copytree(model, tmp_path / "own")
    (folder / "config_sentence_transformers.json").write_text(json.dumps(settings))
    run(b"the cat sat\n", "embed", "-o", "out.npy", "--model", "own")
    expected = raglan.Encoder.load(folder).encode(["the cat sat"], prompt="")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), expected)


def test_control_characters_in_names_are_escaped_in_messages(run, model, tmp_path):
    name = "red\x1b[31m\x9b"
    (tmp_path / f"{name}.txt").write_bytes(b"caf\xe9\n")
    for _, _, stderr in [
        run(b"", "embed", "-o", "out.npy", file=name),
        run(b"", "embed", "-o", "out.npy", file=f"{name}.txt"),
        run(b"", "embed", "-o", f"{name}.npy"),
        run(b"", "embed", "-o", "out.npy", name),
        run(b"", "search", "cat", "--vectors", f"{name}.txt"),
        run(b"", "search", "cat", "--model", name),
    ]:
        assert "red\\x1b[31m" in stderr and not {"\x1b", "\x9b"} & set(stderr)


def test_vectors_in_a_lower_precision_serve_any_search(run, model, tmp_path):
    content = "\n".join(LINES).encode()
    assert run(content, "embed", "-o", "out.npy", "--precision", "int8")[0] == 0
    assert (np.load(tmp_path / "out.npy") == raglan.Encoder.load(model, precision="int8").encode(LINES)).all()
    search = ("search", "dogs ran", "--top", "1", "--vectors", "out.npy")
    assert run(content, *search)[1].endswith("4\tdogs ran\n")

    # With no record, the vectors are checked, which needs their precision.
    (tmp_path / "out.npy.raglan.json").unlink()
    code, _, stderr = run(content, *search)
    assert (code, "--precision" in stderr) == (1, True)
    assert run(content, *search, "--precision", "int8")[1].endswith("4\tdogs ran\n")
    assert not (tmp_path / "out.npy.raglan.json").exists()
