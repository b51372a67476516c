"""How `Encoder` loads a model and checks its input, on a small BERT."""

import collections
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

import raglan


def test_vectors_match_for_a_model_saved_by_sentence_transformers(save_tiny_model, tmp_path):
    package = pytest.importorskip("sentence_transformers")
    texts = ["The cat sat", "", " dogs ran on the mat ", "rain " * 30]
    reference = package.SentenceTransformer(
        str(save_tiny_model("Bert")[1]), prompts={"query": "query: "}, default_prompt_name="query"
    )
    reference.max_seq_length = 12
    reference.save(str(tmp_path), create_model_card=False)
    encoder = raglan.Encoder.load(tmp_path)
    with pytest.warns(raglan.TruncationWarning, match="1 of 4 texts .* 12 tokens"):
        np.testing.assert_allclose(encoder.encode(iter(texts)), reference.encode(texts), atol=1e-5)
    np.testing.assert_allclose(
        encoder.encode("cat", prompt=""), reference.encode("cat", prompt=""), atol=1e-5
    )
    assert encoder.tokenize(["The cats", ""]).tolist() == [[2, 5, 6, 17, 3], [2, 3]]
    assert encoder.encode([]).shape == (0, 32)


def test_scores_match_for_a_model_saved_by_cross_encoder(save_tiny_model, tmp_path):
    package = pytest.importorskip("sentence_transformers")
    pairs = [("the cat", "sat on the mat"), ("dog", ""), ("rain " * 25, "fell " * 30)]
    reference = package.CrossEncoder(
        str(save_tiny_model("Bert", "ForSequenceClassification", num_labels=1)[1])
    )
    reference.save(str(tmp_path), create_model_card=False)
    with pytest.warns(raglan.TruncationWarning, match="1 of 3"):
        np.testing.assert_allclose(
            raglan.Encoder.load(tmp_path).score(pairs), reference.predict(pairs), atol=1e-5
        )
    encoder = raglan.Encoder.load(tmp_path)
    ids, token_types = encoder.tokenize_pairs(pairs[:2])
    assert (
        encoder.score_ids(ids, token_types=token_types).numpy()[:, 0].tolist()
        == encoder.score(pairs[:2]).tolist()
    )


def test_a_tuple_of_two_texts_is_one_pair(save_tiny_model):
    reranker = raglan.Encoder.load(save_tiny_model("Bert", "ForSequenceClassification", num_labels=1)[1])
    assert reranker.score(("the cat", "sat")) == reranker.score([("the cat", "sat")])[0]
    assert reranker.score(np.array([["the cat", "sat"]])) == reranker.score([["the cat", "sat"]])
    assert reranker.score(np.rec.fromrecords([("the cat", "sat")])) == reranker.score(("the cat", "sat"))
    for container in [list, iter]:
        with pytest.raises(raglan.Error, match="one pair or two single texts"):
            reranker.score(container(["the cat", "sat"]))
    with pytest.raises(raglan.Error, match="holds a text and a list; for one query"):
        reranker.score(("cat", ["the cat", "sat"]))
    with pytest.raises(raglan.Error, match="unpack it"):
        reranker.score_ids(reranker.tokenize_pairs([("the cat", "sat")]))
    assert (reranker.score([("the cat",), ("sat",)]) == reranker.score(["the cat", "sat", ""])[:2]).all()
    classifier = raglan.Encoder.load(save_tiny_model("Bert", "ForSequenceClassification", num_labels=3)[1])
    assert classifier.score(["the cat", "sat"]).shape == (2, 3)


def test_columns_of_texts_are_accepted_and_tables_are_refused(save_tiny_model):
    pa, pd, pl = (pytest.importorskip(name) for name in ["pyarrow", "pandas", "polars"])
    encoder, texts = raglan.Encoder.load(save_tiny_model("Bert")[1]), ["the cat", "dogs ran"]
    columns = [pa.array(texts), pa.chunked_array([texts[:1], texts[1:]]), pa.array(texts).dictionary_encode()]
    columns += [
        pd.Series(texts, index=[1, 0]),
        pl.Series(texts),
        np.array(texts),
        dict(enumerate(texts)).values(),
    ]
    for column in columns:
        np.testing.assert_array_equal(encoder.encode(column), encoder.encode(texts))
    for table in [pa.table, pd.DataFrame, pl.DataFrame]:
        with pytest.raises(raglan.Error, match="a table, so pick a column"):
            encoder.encode(table({"text": texts}))
    with pytest.raises(raglan.Error, match=r"texts\[1\] is of type NoneType"):
        encoder.encode(pa.array(["cat", None]))


def test_changing_the_vocabulary_file_after_loading_has_no_effect(save_tiny_model):
    folder = save_tiny_model("Bert")[1]
    encoder = raglan.Encoder.load(folder)
    (folder / "vocab.txt").write_text((folder / "vocab.txt").read_text().replace("cat\ndog", "dog\ncat"))
    assert encoder.tokenize("cat").tolist() == [[2, 6, 3]]


def test_a_signal_ends_a_long_call_between_chunks(save_tiny_model):
    encoder = raglan.Encoder.load(save_tiny_model("Bert")[1])
    ids = raglan.Tensor(np.ones(4_000_000, np.int32), lengths=[40] * 100_000)
    calls = []

    def handle(*_):
        """Raises on its third run. If a call handled signals only at its end, that run would never come."""
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt
        threading.Timer(0.01, os.kill, [os.getpid(), signal.SIGUSR1]).start()

    before = signal.signal(signal.SIGUSR1, handle)
    try:
        with pytest.raises(KeyboardInterrupt):
            handle()
            encoder.encode_ids(ids)
    finally:
        signal.signal(signal.SIGUSR1, before)


def test_the_error_for_bad_input_names_the_cause(save_tiny_model):
    folder = save_tiny_model("Bert")[1]
    encoder = raglan.Encoder.load(folder)
    for call, message in [
        (lambda: encoder.encode(["cat", None]), r"texts\[1\] is of type NoneType"),
        (lambda: encoder.encode("\udcff"), "lone surrogate"),
        (lambda: encoder.score([("a", "b", "c")]), r"pairs\[0\] .* expected two texts"),
        (lambda: encoder.score([{"query": "a", "text": "b"}]), r"pairs\[0\] is of type dict, a mapping"),
        (lambda: encoder.encode({"id": "text"}), "texts is of type dict, a mapping"),
        (lambda: encoder.encode({"cat", "dog"}), "has no order"),
        (lambda: encoder.encode(b"cat"), "texts is of type bytes"),
        (lambda: encoder.encode("cat", prompt=1), "prompt is of type int"),
        (lambda: encoder.token_states(["text"]), "ids holds text, expected token ids"),
        (lambda: encoder.token_states(np.array(["text"])), "ids holds text, expected token ids"),
        (lambda: encoder.encode(collections.namedtuple("Row", "id text")("1", "cat")), "a named tuple"),
        (lambda: encoder.encode_ids([{2: 3}]), "a mapping"),
        (lambda: encoder.score([("a", "b")]), "no sequence-classification head"),
        (lambda: encoder.encode_ids([[2], [99]]), r"ids\[1\] is 99"),
        (lambda: encoder.encode_ids([[2.5]]), "ids has dtype"),
    ]:
        with pytest.raises(raglan.Error, match=message):
            call()
    with pytest.raises(AttributeError, match="precision cannot be set"):
        encoder.precision = "int8"
    encoder.max_tokens = 3
    short = raglan.Encoder.load(folder, max_tokens=3)
    with pytest.warns(raglan.TruncationWarning):
        assert encoder.tokenize(["the cat"]).shape == short.tokenize(["the cat"]).shape == (3,)
    with pytest.raises(TypeError, match="load it in each"):
        pickle.dumps(encoder)
    (folder / "vocab.txt").unlink()
    with pytest.raises(raglan.Error, match="takes only token ids"):
        raglan.Encoder.load(folder).encode("cat")


def test_a_bad_local_folder_is_refused_without_asking_the_hub(tmp_path):
    with pytest.raises(raglan.Error, match="no such folder"):
        raglan.Encoder.load(str(tmp_path / "none"))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "t5"}))
    with pytest.raises(raglan.Error, match='model_type = "t5", which is not implemented'):
        raglan.Encoder.load(tmp_path)


def test_a_cached_model_loads_offline_unless_an_important_file_may_be_missing(save_tiny_model, tmp_path):
    pytest.importorskip("huggingface_hub")
    cached, commit = tmp_path / "models--some--model", "0" * 40
    shutil.copytree(save_tiny_model("Bert")[1], cached / "snapshots" / commit)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(commit)
    absent = cached / ".no_exist" / commit
    absent.mkdir(parents=True)

    def load():
        return subprocess.run(
            [sys.executable, "-c", "import raglan; raglan.Encoder.load('some/model')"],
            env=os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)},
            capture_output=True,
            text=True,
            check=False,
        )

    for name in ["config_sentence_transformers.json", "tokenizer.json", "tokenizer_config.json"]:
        if not (cached / "snapshots" / commit / name).exists():
            (absent / name).touch()
    assert "its modules.json is not in the cache" in load().stderr
    (cached / "snapshots" / commit / "README.md").touch()  # The whole repository was downloaded.
    assert load().returncode == 0
    (cached / "snapshots" / commit / "README.md").unlink()
    (absent / "modules.json").touch()
    assert load().returncode == 0

    # The folder of a Normalize module is usually empty, and so is not on the hub.
    folder, steps = cached / "snapshots" / commit, {"Transformer": "", "Pooling": "pool", "Normalize": "none"}
    modules = [{"type": f"sentence_transformers.models.{name}", "path": path} for name, path in steps.items()]
    (absent / "modules.json").unlink()
    (absent / "sentence_bert_config.json").touch()
    (folder / "modules.json").write_text(json.dumps(modules))
    assert "it has no pool/config.json" in load().stderr
    (folder / "pool").mkdir()
    (folder / "pool/config.json").write_text("{}")
    assert load().returncode == 0
