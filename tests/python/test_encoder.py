"""Small models of each family, against the packages that saved them."""

import json
import pickle

import numpy as np
import pytest

import raglan

IDS = [[2, 5, 6, 3], [2, 3], [2, 7, 1, 8, 9, 10, 11, 3] * 4]


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("Bert", {}),
        ("Bert", {"hidden_act": "gelu_new", "num_labels": 3}),
        ("Roberta", {"hidden_act": "relu"}),
        ("XLMRoberta", {"layer_norm_eps": 0.1}),
        ("DistilBert", {}),
    ],
)
def test_states_and_scores_match_transformers(save_tiny_model, family, settings):
    import torch

    model, folder = save_tiny_model(family, "ForSequenceClassification", **settings)
    encoder = raglan.Encoder.load(folder)
    results = [model(torch.tensor([text]), output_hidden_states=True) for text in IDS]
    states = np.concatenate([result.hidden_states[-1][0] for result in results])
    np.testing.assert_allclose(encoder.token_states(IDS), states, atol=2e-5)
    np.testing.assert_allclose(encoder.score_ids(IDS), [result.logits[0] for result in results], atol=2e-5)


def test_what_sentence_transformers_saves_today_gives_its_vectors(save_tiny_model, tmp_path):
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


def test_what_a_cross_encoder_saves_today_gives_its_scores(save_tiny_model, tmp_path):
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


def test_bad_input_is_named(save_tiny_model):
    folder = save_tiny_model("Bert")[1]
    encoder = raglan.Encoder.load(folder)
    for call, words in [
        (lambda: encoder.encode(["cat", None]), r"texts\[1\] is of type NoneType"),
        (lambda: encoder.encode("\udcff"), "lone surrogate"),
        (lambda: encoder.score([("a", "b", "c")]), r"pairs\[0\] .* expected two texts"),
        (lambda: encoder.score([("a", "b")]), "no sequence-classification head"),
        (lambda: encoder.encode_ids([[2], [99]]), r"ids\[1\] is 99"),
        (lambda: encoder.encode_ids([[2.5]]), "ids has dtype"),
    ]:
        with pytest.raises(raglan.Error, match=words):
            call()
    with pytest.raises(TypeError, match="load it in each"):
        pickle.dumps(encoder)
    (folder / "vocab.txt").unlink()
    with pytest.raises(raglan.Error, match="takes only token ids"):
        raglan.Encoder.load(folder).encode("cat")


def test_a_folder_is_refused_without_the_hub(tmp_path):
    with pytest.raises(raglan.Error, match="no such folder"):
        raglan.Encoder.load(str(tmp_path / "none"))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "t5"}))
    with pytest.raises(raglan.Error, match='model_type = "t5", which is not implemented'):
        raglan.Encoder.load(tmp_path)
