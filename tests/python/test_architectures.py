"""Compares each architecture and module with its own package, on a small random model."""

import json
import shutil

import numpy as np
import pytest

import raglan

torch = pytest.importorskip("torch")
pytestmark = pytest.mark.filterwarnings("ignore::raglan.TruncationWarning")

IDS = [[2, 5, 6, 3], [2], [2, 7, 1, 8, 9, 10, 11, 3] * 4, [5, 9, 4, 4]]
TEXTS = ["the cat sat on the mat", "rain", "dogs ran " * 30]
MODERN = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3}
DECODER = {"num_key_value_heads": 2, "pad_token_id": 4}
SLIDING = {"use_sliding_window": True, "sliding_window": 5, "max_window_layers": 1}


def rope(kind, **parameters):
    return DECODER | {"rope_parameters": {"rope_type": kind, "rope_theta": 50.0, **parameters}}


MODELS = [
    ("Bert", {}),
    ("Bert", {"hidden_act": "gelu_new"}),
    ("Roberta", {"hidden_act": "relu"}),
    ("XLMRoberta", {"layer_norm_eps": 0.1}),
    ("Camembert", {"hidden_act": "silu", "pad_token_id": 4}),
    ("DistilBert", {"layer_norm_eps": 0.1}),
    ("Electra", {"embedding_size": 12}),
    ("Electra", {"embedding_size": 32}),
    ("MPNet", {"layer_norm_eps": 0.1}),
    ("ModernBert", MODERN | {"local_attention": 6, "num_hidden_layers": 4}),
    (
        "ModernBert",
        MODERN
        | {
            "norm_bias": True,
            "attention_bias": True,
            "mlp_bias": True,
            "classifier_bias": True,
            "norm_eps": 0.1,
        }
        | {"classifier_pooling": "mean", "hidden_activation": "silu", "local_attention": 9}
        | {"layer_types": ["sliding_attention", "full_attention"], "local_rope_theta": 7.0},
    ),
    ("Llama", DECODER | {"attention_bias": True, "mlp_bias": True, "head_dim": 6, "rms_norm_eps": 0.1}),
    ("Llama", rope("linear", factor=3.0) | {"hidden_act": "gelu"}),
    ("Llama", rope("dynamic", factor=3.0) | {"is_causal": False}),
    (
        "Llama",
        rope(
            "llama3",
            factor=8.0,
            low_freq_factor=0.5,
            high_freq_factor=2.0,
            original_max_position_embeddings=20,
        ),
    ),
    ("Mistral", DECODER | {"sliding_window": 3}),
    ("Mistral", DECODER | {"sliding_window": 3, "is_causal": False}),
    ("Mistral", DECODER | {"sliding_window": None, "num_key_value_heads": 1}),
    ("Qwen2", rope("yarn", factor=4.0, original_max_position_embeddings=10, beta_slow=0.1, beta_fast=2.0)),
    ("Qwen2", rope("yarn", factor=4.0, original_max_position_embeddings=10, beta_slow=0.1, truncate=None)),
    ("Qwen2", DECODER | SLIDING),
    (
        "Qwen3",
        rope(
            "yarn",
            factor=2.0,
            original_max_position_embeddings=20,
            mscale=2.0,
            mscale_all_dim=0.5,
            truncate=False,
        ),
    ),
    ("Qwen3", DECODER | SLIDING | {"head_dim": 16, "attention_bias": True}),
]
each_model = pytest.mark.parametrize(("family", "settings"), MODELS, ids=[family for family, _ in MODELS])


def states_of(model, texts=IDS):
    return np.concatenate([model.base_model(torch.tensor([text])).last_hidden_state[0] for text in texts])


def edit(file, changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@each_model
@pytest.mark.parametrize("head", ["SequenceClassification", "TokenClassification", "QuestionAnswering"])
def test_states_and_logits_match_transformers(save_tiny_model, family, settings, head):
    labels = {} if head == "QuestionAnswering" else {"num_labels": 3}
    model, folder = save_tiny_model(family, f"For{head}", **settings, **labels)
    encoder = raglan.Encoder.load(folder)
    np.testing.assert_allclose(encoder.token_states(IDS), states_of(model), atol=5e-5)
    results = [model(torch.tensor([text])) for text in IDS]
    logits = [
        each.logits if labels else torch.stack([each.start_logits, each.end_logits], -1) for each in results
    ]
    expected = np.concatenate([each.reshape(-1, encoder.num_labels) for each in logits])
    np.testing.assert_allclose(encoder.logits_of_ids(IDS), expected, atol=5e-5)


@each_model
def test_the_lower_precisions_are_close(save_tiny_model, family, settings):
    folder = save_tiny_model(family, **settings)[1]
    exact = raglan.Encoder.load(folder).token_states(IDS).numpy()
    for precision, bound in [("bfloat16", 0.03), ("int8", 0.1)]:
        error = raglan.Encoder.load(folder, precision=precision).token_states(IDS).numpy() - exact
        assert 0 < np.linalg.norm(error) < bound * np.linalg.norm(exact)


def test_mpnet_has_the_right_bucket_for_every_distance(save_tiny_model):
    model, folder = save_tiny_model("MPNet", max_position_embeddings=302)
    text = [np.random.default_rng(0).integers(2, 18, 300).tolist()]
    np.testing.assert_allclose(
        raglan.Encoder.load(folder).token_states(text), states_of(model, text), atol=2e-5
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_shards_in_half_precision_load(save_tiny_model, dtype):
    folder = save_tiny_model("Qwen3", "ForCausalLM", dtype=dtype, shard_size="20kB", **DECODER)[1]
    shards = sorted(folder.glob("model-*"))
    assert len(shards) > 2
    model = (
        pytest.importorskip("transformers")
        .AutoModel.from_pretrained(folder, dtype=torch.float32)
        .requires_grad_(False)
    )
    np.testing.assert_allclose(raglan.Encoder.load(folder).token_states(IDS), states_of(model), atol=5e-5)
    shards[1].unlink()
    with pytest.raises(raglan.Error, match=shards[1].name):
        raglan.Encoder.load(folder)
    edit(folder / "model.safetensors.index.json", {"weight_map": {"a": "../model.safetensors"}})
    with pytest.raises(raglan.Error, match="in the same folder"):
        raglan.Encoder.load(folder)


def test_older_keys_for_rotary_positions_are_read(save_tiny_model):
    model, folder = save_tiny_model("Llama", **rope("linear", factor=3.0))
    old = {"rope_parameters": None, "rope_theta": 50, "rope_scaling": {"type": "linear", "factor": 3.0}}
    edit(folder / "config.json", old)
    np.testing.assert_allclose(raglan.Encoder.load(folder).token_states(IDS), states_of(model), atol=5e-5)


@pytest.mark.parametrize(
    ("family", "changes"),
    [
        ("Llama", {"rope_scaling": {"rope_type": "longrope"}}),
        ("Llama", {"rope_parameters": {"mrope_section": [1]}}),
        ("Llama", {"partial_rotary_factor": 0.5}),
        ("Llama", {"hidden_act": "gelu_pytorch_tanh"}),
        ("Mistral", {"layer_types": ["chunked_attention"] * 2}),
        ("ModernBert", {"rope_scaling": {"rope_type": "yarn"}}),
        ("ModernBert", {"is_causal": True}),
    ],
    ids=str,
)
def test_a_setting_that_is_not_implemented_is_refused_by_name(save_tiny_model, family, changes):
    folder = save_tiny_model(family, **(MODERN if family == "ModernBert" else DECODER))[1]
    edit(folder / "config.json", changes)
    with pytest.raises(raglan.Error, match=f"{next(iter(changes))}.*not implemented"):
        raglan.Encoder.load(folder)


def assert_same_vectors(folder, method="encode", **options):
    reference = pytest.importorskip("sentence_transformers").SentenceTransformer(str(folder), device="cpu")
    encoder = raglan.Encoder.load(folder)
    np.testing.assert_allclose(
        getattr(encoder, method)(TEXTS, **options), getattr(reference, method)(TEXTS, **options), atol=3e-5
    )
    assert encoder.output_size == reference.get_embedding_dimension()
    assert (
        encoder.get_sentence_embedding_dimension() == encoder.get_embedding_dimension() == encoder.output_size
    )


@pytest.fixture
def modules():
    return pytest.importorskip("sentence_transformers.sentence_transformer.modules")


def saved_pipeline(folder, *steps):
    pytest.importorskip("sentence_transformers").SentenceTransformer(modules=steps, device="cpu").save(
        str(folder), create_model_card=False
    )
    return folder


@pytest.mark.parametrize(
    "mode", ["cls", "mean", ("weightedmean", "max"), ("lasttoken", "mean_sqrt_len_tokens")], ids=str
)
@pytest.mark.parametrize("include_prompt", [True, False])
def test_pooling_and_dense_modules(save_tiny_model, modules, tmp_path, mode, include_prompt):
    pooling = modules.Pooling(32, mode, include_prompt)
    steps = [
        modules.Dense(pooling.get_embedding_dimension(), 20),
        modules.Normalize(),
        modules.Dense(20, 7, bias=False, activation_function=torch.nn.Identity()),
    ]
    saved_pipeline(tmp_path, modules.Transformer(str(save_tiny_model("Bert")[1])), pooling, *steps)
    for prompt in [None, "query: "]:
        assert_same_vectors(tmp_path, prompt=prompt)


@pytest.mark.parametrize("prompt", ["the cat", "the cat [MASK]"])
def test_a_prompt_s_last_special_token_is_pooled(save_tiny_model, modules, tmp_path, prompt):
    transformer = modules.Transformer(str(save_tiny_model("Bert")[1]))
    saved_pipeline(tmp_path, transformer, modules.Pooling(32, "mean", include_prompt=False))
    edit(next(tmp_path.rglob("tokenizer.json")), {"post_processor": None})
    edit(next(tmp_path.rglob("tokenizer_config.json")), {"tokenizer_class": "PreTrainedTokenizerFast"})
    assert_same_vectors(tmp_path, prompt=prompt)


def test_static_embeddings(modules, tmp_path):
    tokenizer = pytest.importorskip("transformers").BertTokenizer(
        vocab={word: i for i, word in enumerate(["[UNK]", "cat", "ran", "##s", "dog"])}
    )
    table = torch.randn(len(tokenizer), 12, generator=torch.Generator().manual_seed(0))
    saved_pipeline(tmp_path, modules.StaticEmbedding(tokenizer, table), modules.Normalize())
    assert_same_vectors(tmp_path, prompt="cat ")
    assert not raglan.Encoder.load(tmp_path).encode("").any()
    limit = {"direction": "Right", "max_length": 5, "strategy": "LongestFirst", "stride": 0}
    edit(next(tmp_path.rglob("tokenizer.json")), {"truncation": limit})
    assert_same_vectors(tmp_path)


def test_a_language_model_pools_its_last_token_inside_its_chat_template(save_tiny_model, tmp_path):
    folder = shutil.copytree(save_tiny_model("Llama", "ForCausalLM", **DECODER)[1], tmp_path / "model")
    assert_same_vectors(folder)
    plain = raglan.Encoder.load(folder).encode(TEXTS)
    (folder / "chat_template.jinja").write_text(
        "{% for m in messages %}{{ cls_token if m.role == 'user' else 'dog' }} {{ m.content }} on mat"
        " {{ 'cat' if strftime_now is defined else 'dog' }} {{ '<' | tojson }} {% endfor %}"
    )
    for prompt in [None, "rain fell"]:
        assert_same_vectors(folder, prompt=prompt)
    np.testing.assert_array_equal(raglan.Encoder.load(folder, ignore_chat_template=True).encode(TEXTS), plain)
    with pytest.raises(raglan.Error, match="chat_template, which is not implemented for windows"):
        raglan.Encoder.load(folder).encode_windows(TEXTS)


@pytest.mark.parametrize("method", ["encode", "encode_query", "encode_document"])
def test_a_chat_template_gets_the_task_and_the_default_special_tokens(save_tiny_model, tmp_path, method):
    folder = shutil.copytree(save_tiny_model("Llama", "ForCausalLM", **DECODER)[1], tmp_path / "model")
    (folder / "tokenizer_config.json").write_text(
        '{"tokenizer_class": "BertTokenizer", "model_max_length": 40}'
    )
    (folder / "chat_template.jinja").write_text(
        "{{ messages[-1].content }} {{ {'query': 'cat', 'document': 'dog'}.get(task, 'mat') }}"
        " {{ sep_token }}"
    )
    assert_same_vectors(folder, method)


def test_a_reranker_refuses_pairs_without_their_token_types(save_tiny_model):
    encoder = raglan.Encoder.load(save_tiny_model("Bert", "ForSequenceClassification", num_labels=1)[1])
    pairs = [("the cat", "dogs ran"), ("rain", "")]
    ids, types = encoder.tokenize_pairs(pairs)
    np.testing.assert_array_equal(encoder.score_ids(ids, types).numpy()[:, 0], encoder.score(pairs))
    for given in [ids, ids.tolist()]:
        with pytest.raises(raglan.Error, match="would be wrong without token_types"):
            encoder.score_ids(given)
    assert encoder.score_ids(encoder.tokenize(TEXTS)).shape == (3, 1)
