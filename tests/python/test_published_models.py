"""Runs models from the hub on real texts. `make test-models` sets RAGLAN_ALL_MODELS to add larger ones."""

import os
import runpy
import subprocess
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import pytest

import raglan

pytestmark = pytest.mark.filterwarnings("ignore::raglan.TruncationWarning")
ALL = "RAGLAN_ALL_MODELS" in os.environ


@pytest.fixture(scope="module")
def texts():
    """Paragraphs and whole topics of Python's language reference, and some edge cases."""
    whole = [topics[name] for name in sorted(topics)]
    paragraphs = [part for topic in whole for part in topic.split("\n\n")]
    edge_cases = ["", " ", "Café naïve 東京 🙂", "a\tb\x00c [SEP] [PAD]"]
    return (edge_cases + whole[::8] + paragraphs[:: len(paragraphs) // 200])[:200]


def load_or_skip(name):
    package = pytest.importorskip("sentence_transformers")
    try:
        return raglan.Encoder.load(name), package
    except raglan.Error as error:
        if error.code != "io_error" or "loaded from the hub" not in str(error):
            raise
        pytest.skip(f"the hub cannot be reached: {error}")


def assert_close(ours, theirs):
    print(f"largest difference: {np.abs(ours - theirs).max():.1e}")
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-4)


@pytest.mark.parametrize("name", ["sentence-transformers/all-MiniLM-L6-v2"] + ALL * ["intfloat/e5-small-v2"])
def test_vectors_match_sentence_transformers(name, texts):
    encoder, package = load_or_skip(name)
    vectors = encoder.encode(texts)
    assert_close(vectors, package.SentenceTransformer(name, device="cpu").encode(texts, batch_size=4))
    assert max(encoder.tokenize(texts).lod.lengths(0)) == encoder.max_tokens
    assert all((encoder.encode(texts[row]) == vectors[row]).all() for row in range(0, 200, 25))


def test_a_c_program_gives_the_vector_of_sentence_transformers():
    name, text = "sentence-transformers/all-MiniLM-L6-v2", "Ça déçoit, naïve 東京 🙂"
    encoder, package = load_or_skip(name)
    program = Path(os.environ.get("RAGLAN_PROGRAMS", Path(__file__).parents[2] / "build/bin"), "embed_text")
    printed = subprocess.check_output([program, encoder._files.folder, text])
    expected = package.SentenceTransformer(name, device="cpu").encode(text)
    np.testing.assert_allclose(np.array(printed.split(), np.float32), expected, rtol=0, atol=1e-5)


if ALL:

    def test_scores_match_the_cross_encoder(texts):
        name = "cross-encoder/ms-marco-MiniLM-L6-v2"
        encoder, package = load_or_skip(name)
        pairs = list(zip(texts[::-1], texts, strict=True))
        assert_close(
            encoder.score(pairs), package.CrossEncoder(name, device="cpu").predict(pairs, batch_size=4)
        )

    def test_token_states_match_transformers(texts):
        name = "google-bert/bert-base-uncased"
        encoder, _ = load_or_skip(name)
        import transformers

        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model = transformers.AutoModel.from_pretrained(name).requires_grad_(False)
        states = [model(**tokenizer(text, truncation=True, return_tensors="pt"))[0][0] for text in texts]
        differences = np.abs(encoder.token_states(encoder.tokenize(texts)).numpy() - np.concatenate(states))
        print(f"largest difference: {differences.max():.1e}")
        # A few tokens magnify rounding so much that PyTorch's own kernels differ by 2e-4.
        assert (differences > 1e-4).mean() < 1e-4 and differences.max() < 1e-3

    def test_the_example_finds_the_cat(capsys):
        load_or_skip("cross-encoder/ms-marco-MiniLM-L6-v2")
        runpy.run_path(str(Path(__file__).parents[2] / "examples/find_and_rerank.py"), run_name="__main__")
        assert capsys.readouterr().out == "The cat slept on the mat.\n"
