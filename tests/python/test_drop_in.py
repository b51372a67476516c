"""The methods that `Encoder` shares with sentence-transformers give that package's results, in its types."""

import json
import shutil

import numpy as np
import pytest

import raglan

package, torch = pytest.importorskip("sentence_transformers"), pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore::raglan.TruncationWarning")

TEXTS = ["the cat sat on the mat", "rain fell", "", "dogs ran " * 30]
PAIRS = [("cat", text) for text in TEXTS]


@pytest.fixture(scope="module")
def folder(save_tiny_model, tmp_path_factory):
    saved = tmp_path_factory.mktemp("saved")
    prompts = {"query": "query: ", "other": "the dog "}
    model = package.SentenceTransformer(
        str(save_tiny_model("Bert")[1]), prompts=prompts, default_prompt_name="other"
    )
    model.save(str(saved), create_model_card=False)
    return saved


def both(folder, kind=package.SentenceTransformer, **options):
    return raglan.Encoder.load(folder, **options), kind(str(folder), device="cpu", **options)


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, list):
        assert len(ours) == len(theirs)
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
        return
    assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
    np.testing.assert_allclose(ours, theirs, atol=2e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"batch_size": 3, "show_progress_bar": True, "device": "cpu"},
        {"normalize_embeddings": True, "truncate_dim": 7},
        {"convert_to_tensor": True},
        {"convert_to_numpy": False},
        {"prompt_name": "query"},
        {"prompt": "cat ", "prompt_name": "query"},
        {"output_value": "token_embeddings"},
        {"precision": "binary"},
        {"precision": "ubinary", "convert_to_tensor": True},
    ],
    ids=str,
)
def test_encode(folder, options):
    ours, theirs = both(folder)
    for method in ["encode", "encode_query", "encode_document"]:
        for texts in [TEXTS, TEXTS[0]]:
            assert_same(getattr(ours, method)(texts, **options), getattr(theirs, method)(texts, **options))


def test_all_the_outputs_come_in_a_dict(folder):
    ours, theirs = (model.encode(inputs=TEXTS[0], output_value=None) for model in both(folder))
    assert len(ours) == 5
    for name, value in ours.items():
        assert_same(value, theirs[name])


def test_the_constructors_arguments_and_max_seq_length(folder):
    ours, theirs = both(folder, truncate_dim=5, prompts={"query": "mat "}, default_prompt_name="query")
    ours.max_seq_length = theirs.max_seq_length = 6
    assert_same(ours.encode(sentences=TEXTS), theirs.encode(TEXTS))
    assert (ours.get_embedding_dimension(), ours.max_tokens) == (theirs.get_embedding_dimension(), 6)


@pytest.mark.parametrize("name", ["cosine", "dot", "euclidean", "manhattan"])
def test_similarity(folder, name):
    ours, theirs = both(folder, similarity_fn_name=name)
    vectors = ours.encode(TEXTS)
    for first, second in [(vectors, vectors[:3]), (torch.tensor(vectors[0]), vectors.tolist())]:
        assert_same(ours.similarity(first, second), theirs.similarity(first, second))
    assert_same(
        ours.similarity_pairwise(vectors[:2], vectors[2:]),
        theirs.similarity_pairwise(vectors[:2], vectors[2:]),
    )


@pytest.mark.parametrize("labels", [1, 3])
def test_predict(save_tiny_model, labels):
    saved = save_tiny_model("Bert", "ForSequenceClassification", num_labels=labels)[1]
    ours, theirs = both(saved, package.CrossEncoder, max_length=12)
    for options in [
        {},
        {"activation_fn": torch.nn.Tanh(), "convert_to_tensor": True},
        {"apply_softmax": True},
    ]:
        for pairs in [PAIRS, list(PAIRS[0])]:
            assert_same(ours.predict(pairs, **options), theirs.predict(pairs, **options))
    ours, theirs = both(saved, package.CrossEncoder, activation_fn=torch.nn.Softplus())
    assert_same(ours.predict(PAIRS), theirs.predict(PAIRS))


def test_rank(save_tiny_model):
    saved = save_tiny_model("Bert", "ForSequenceClassification", num_labels=1)[1]
    ours, theirs = (
        model.rank("cat", TEXTS, 3, return_documents=True) for model in both(saved, package.CrossEncoder)
    )
    assert ours == [each | {"score": pytest.approx(each["score"], abs=1e-5)} for each in theirs]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda model: model.encode("a", precision="int8"), "give precision='int8' to Encoder.load"),
        (lambda model: model.encode("a", prompt_name="question"), "expected one of query, document, other"),
        (lambda model: model.encode("a", batch_size=0), "batch_size is 0"),
        (lambda model: model.encode("a", truncate_dim=-1), "truncate_dim is -1"),
        (lambda model: model.encode("a", device="cuda"), "the model is on cpu"),
        (lambda model: model.encode("a", output_value="tokens"), "output_value is 'tokens'"),
        (lambda model: setattr(model, "max_seq_length", 41), "from 1 to 40"),
        (lambda model: model.similarity([1.0, 2.0], [1.0]), r"shapes \[1, 2\] and \[1, 1\]"),
        (
            lambda model: model.similarity(*[model.encode("a", precision="binary")] * 2),
            "expected rows of floats",
        ),
        (lambda model: model.rank("a", ["b"]), "needs a reranker"),
        (lambda model: model.encode_windows("a", overlap=38), "overlap is 38"),
    ],
)
def test_a_mistake_is_refused(folder, call, cause):
    with pytest.raises(raglan.Error, match=cause):
        call(raglan.Encoder.load(folder))


def test_each_window_is_embedded_with_the_prompt(folder):
    model = raglan.Encoder.load(folder, max_length=9)
    texts = ["the cat sat on the mat café rain fell dog", "", "ran"]
    vectors, offsets = model.encode_windows(texts, overlap=2)
    windows = [
        [text[begin:end] for begin, end in places]
        for text, places in zip(texts, offsets.tolist(), strict=True)
    ]
    assert windows == [["the cat sat on the", "on the mat café rain", "café rain fell dog"], [""], ["ran"]]
    assert vectors.tolist() == [model.encode(each).tolist() for each in windows]
    assert model.encode_windows([]).vectors.shape == (0, 32)


def test_a_bare_name_loads_from_the_cache_at_any_revision(folder, tmp_path):
    pytest.importorskip("huggingface_hub")
    cached = tmp_path / "models--sentence-transformers--tiny"
    (cached / "refs").mkdir(parents=True)
    for revision, commit in [("main", "a" * 40), ("old", "b" * 40)]:
        (cached / "refs" / revision).write_text(commit)
        snapshot = shutil.copytree(folder, cached / "snapshots" / commit)
        (snapshot / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": len(revision)}))
    offline = {"cache_folder": tmp_path, "local_files_only": True}
    assert raglan.Encoder.load("tiny", **offline).max_tokens == 4
    assert raglan.Encoder.load("tiny", revision="old", **offline).max_tokens == 3
    with pytest.raises(
        raglan.Error, match="absent: there is no such folder, and it could not be loaded from the cache"
    ):
        raglan.Encoder.load("absent", **offline)
