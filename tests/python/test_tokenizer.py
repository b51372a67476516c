"""Compares the ids of each kind of tokenizer, under each setting, with those of transformers."""

import json
import shutil
import subprocess
import sys

import pytest

import raglan

transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
pytestmark = pytest.mark.filterwarnings("ignore::raglan.TruncationWarning")

CORPUS = ["The cat sat on the mat.", "the Café dogs ran, 東京 rain fell!"] * 3
TEXTS = [
    *CORPUS[:2],
    "",
    " cat  dog ",
    "CAT [MASK] <mask> [SEP]</s>",
    "a NewWord <extra> newword",
    "cat " * 50,
]
ROBERTA_TOKENS = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
NEW_WORD = {"content": "NewWord", "lstrip": True, "normalized": False, "special": False}


def trained(family):
    if family == "Bert":
        tokenizer = tokenizers.BertWordPieceTokenizer(lowercase=False)
        tokenizer.train_from_iterator(CORPUS + [text.lower() for text in CORPUS], show_progress=False)
    elif family == "Roberta":
        tokenizer = tokenizers.ByteLevelBPETokenizer()
        tokenizer.train_from_iterator(CORPUS, special_tokens=ROBERTA_TOKENS, show_progress=False)
    else:
        # Its pre-tokenizer is a bare Metaspace, which transformers replaces.
        tokenizer = tokenizers.SentencePieceUnigramTokenizer()
        tokenizer.train_from_iterator(
            CORPUS, special_tokens=ROBERTA_TOKENS, unk_token="<unk>", show_progress=False
        )
    return json.loads(tokenizer.to_str())


@pytest.fixture(scope="module", params=["Bert", "Roberta", "XLMRoberta"])
def saved(request, save_tiny_model):
    folder = save_tiny_model(request.param)[1]
    (folder / "tokenizer.json").write_text(json.dumps(trained(request.param)))
    (folder / "vocab.txt").unlink()
    return folder


def with_files(saved, tmp_path, files):
    folder = shutil.copytree(saved, tmp_path / "model")
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    return folder


def assert_matches_transformers(folder, texts=TEXTS):
    encoder, reference = raglan.Encoder.load(folder), transformers.AutoTokenizer.from_pretrained(folder)
    assert encoder.max_tokens == min(reference.model_max_length, encoder._packed.max_positions)
    truncation = {"truncation": True, "max_length": encoder.max_tokens}
    assert encoder.tokenize(texts).tolist() == reference(texts, **truncation)["input_ids"]
    pairs = [(first, second) for first in texts for second in texts]
    expected = reference(pairs, **truncation)
    ids, types = encoder.tokenize_pairs(pairs)
    assert ids.tolist() == expected["input_ids"]
    assert (types if types is None else types.tolist()) == expected.get("token_type_ids")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"do_lower_case": False},
        {"do_lower_case": False, "strip_accents": True, "tokenize_chinese_chars": False},
        {"add_prefix_space": True},
        {"add_prefix_space": False},
        {"split_special_tokens": True},
        {"truncation_side": "left", "model_max_length": 11},
        {"model_max_length": 12},
        {"model_input_names": ["input_ids"]},
        {"cls_token": "cat", "bos_token": "cat", "additional_special_tokens": ["<extra>"]},
        {"added_tokens_decoder": {"900": NEW_WORD}, "extra_special_tokens": {"own_token": "<extra>"}},
        {"extra_special_tokens": {"any_name": "<extra>"}},
        {"model_specific_special_tokens": {"image_token": "<extra>"}},
        {"tokenizer_class": "PreTrainedTokenizerFast"},
        {"tokenizer_class": "PreTrainedTokenizerFast", "add_bos_token": True, "bos_token": "cat"},
    ],
    ids=str,
)
def test_tokenizer_config_overrides_tokenizer_json(saved, tmp_path, settings):
    assert_matches_transformers(with_files(saved, tmp_path, {"tokenizer_config.json": settings}))


def test_the_legacy_token_files_are_read_too(saved, tmp_path, save_tiny_model):
    files = {
        "added_tokens.json": {"newword": 900},
        "special_tokens_map.json": {
            "mask_token": {"content": "<mask>", "lstrip": True},
            "additional_special_tokens": ["<extra>"],
            "model_max_length": 9,
        },
    }
    assert_matches_transformers(with_files(saved, tmp_path / "a", files))
    assert_matches_transformers(with_files(save_tiny_model("Bert")[1], tmp_path / "b", files))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"additional_special_tokens": []},
        {"additional_special_tokens": ["NewWord"]},
        {"extra_special_tokens": {"own_token": "NewWord"}, "additional_special_tokens": ["rain"]},
    ],
    ids=str,
)
@pytest.mark.parametrize("key", ["additional_special_tokens", "extra_special_tokens"])
def test_two_files_list_special_tokens(save_tiny_model, tmp_path, settings, key):
    files = {"tokenizer_config.json": settings, "special_tokens_map.json": {key: ["<extra>"]}}
    folder = with_files(save_tiny_model("Bert")[1], tmp_path, files | {"added_tokens.json": {"<extra>": 18}})
    with (folder / "vocab.txt").open("a") as vocabulary:
        vocabulary.write("\n\n\nlast")
    assert_matches_transformers(folder, [*TEXTS, "<EXTRA> trains"])


@pytest.mark.parametrize("side", ["right", "left"])
@pytest.mark.parametrize("limit", [13, 14])
def test_a_long_text_is_truncated_as_if_it_were_tokenized_whole(saved, tmp_path, side, limit):
    settings = {"tokenizer_config.json": {"truncation_side": side, "model_max_length": limit}}
    gap = " " * 8185
    texts = [gap + CORPUS[1] + gap, "cat" * 4000 + " dog", "the cat. " * 1900]
    texts += ["a" + " " * 12_000 + "<mask> b", "cat" + "o" * 20_001 + " 1", gap + "cat" * 1001]
    folder = with_files(saved, tmp_path, settings)
    encoder, reference = raglan.Encoder.load(folder), transformers.AutoTokenizer.from_pretrained(folder)
    truncation = {"truncation": True, "max_length": limit}
    assert encoder.tokenize(texts).tolist() == reference(texts, **truncation)["input_ids"]
    # These are a few chunks long. transformers needs gigabytes for a longer pair.
    assert_matches_transformers(folder, ["the cat. " * 99, "the cat. " * 99 + "dog", "the cat. " * 98, "cat"])


def test_memory_use_does_not_grow_with_the_truncated_text(save_tiny_model):
    program = """
import resource, sys, raglan
encoder = raglan.Encoder.load(sys.argv[1])
encoder.tokenize("cat")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
encoder.tokenize_pairs([("the cat " * 12_000, "dogs ran " * 12_000)])
encoder.tokenize(["the cat " * 1_300_000, "a" * 1_000_000])
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
"""
    folder = save_tiny_model("Bert")[1]
    assert int(subprocess.check_output([sys.executable, "-Wignore", "-c", program, folder])) < 100_000


@pytest.mark.parametrize(
    "settings",
    [
        {"tokenizer_class": "BertJapaneseTokenizer"},
        {"auto_map": {"AutoTokenizer": ["a.B"]}},
    ],
)
def test_an_unsupported_setting_is_refused_by_name(save_tiny_model, tmp_path, settings):
    encoder = raglan.Encoder.load(
        with_files(save_tiny_model("Bert")[1], tmp_path, {"tokenizer_config.json": settings})
    )
    with pytest.raises(raglan.Error, match=f"{next(iter(settings))}.*not implemented"):
        encoder.encode("cat")
    assert encoder.encode_ids([[2, 3]]).shape == (1, 32)


@pytest.mark.parametrize(
    "name",
    [
        "Albert",
        "Barthez",
        "BigBird",
        "Camembert",
        "Deberta",
        "DebertaV2",
        "FNet",
        "Funnel",
        "GPTNeoX",
        "Herbert",
        "RemBert",
        "T5",
        "XLNet",
    ],
)
def test_other_classes_are_read_as_they_saved_themselves(name, tmp_path):
    untrained = getattr(transformers, f"{name}Tokenizer")()
    untrained.train_new_from_iterator(CORPUS, 300, show_progress=False).save_pretrained(tmp_path)
    expected = transformers.AutoTokenizer.from_pretrained(tmp_path)(TEXTS, TEXTS[1:2] * len(TEXTS))
    tokens = raglan.Tokenizer.load(tmp_path).tokenize(TEXTS, TEXTS[1:2] * len(TEXTS))
    assert tokens.ids.tolist() == expected.input_ids
    types = None if tokens.token_types is None else tokens.token_types.tolist()
    assert types == expected.get("token_type_ids")


@pytest.mark.parametrize("key", ["do_lower_case", "add_prefix_space"])
def test_such_a_class_is_refused_if_a_setting_was_changed_after_saving(tmp_path, key):
    transformers.AlbertTokenizer(do_lower_case=True).save_pretrained(tmp_path)
    settings = tmp_path / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {key: False}))
    with pytest.raises(raglan.Error, match=key):
        raglan.Tokenizer.load(tmp_path)


SPACES = [" the cat", "the</s>the", "the cat ", "the  cat", "the\ncat", "in 2024 (ok)", "cafe\u0301"]
SPACE_MARKS = {
    "type": "Sequence",
    "normalizers": [
        {"type": "Prepend", "prepend": "▁"},
        {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
    ],
}


@pytest.mark.parametrize(
    ("name", "model_type", "changes"),
    [
        ("Llama", "llama", {"tokenizer.json": {"normalizer": SPACE_MARKS, "pre_tokenizer": None}}),
        ("Llama", "mistral", {"tokenizer.json": {"normalizer": SPACE_MARKS, "pre_tokenizer": None}}),
        ("Llama", "llama", {"tokenizer_config.json": {"legacy": True}}),
        ("Llama", "llama", {"tokenizer_config.json": {"add_prefix_space": False}}),
        (
            "Camembert",
            "camembert",
            {"tokenizer.json": {"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}}},
        ),
        ("Qwen2", "qwen3", {"tokenizer.json": {"normalizer": None}}),
        ("GPT2", "qwen2", {}),
    ],
)
def test_a_class_that_transformers_rebuilds_does_not_follow_an_older_file(
    name, model_type, changes, tmp_path
):
    untrained = getattr(transformers, f"{name}Tokenizer")()
    untrained.train_new_from_iterator(CORPUS + SPACES, 400, show_progress=False).save_pretrained(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type}))
    for file, change in changes.items():
        (tmp_path / file).write_text(json.dumps(json.loads((tmp_path / file).read_text()) | change))
    expected = transformers.AutoTokenizer.from_pretrained(tmp_path)(TEXTS + SPACES).input_ids
    assert raglan.Tokenizer.load(tmp_path).tokenize(TEXTS + SPACES).ids.tolist() == expected


def test_a_null_prefix_space_is_false(save_tiny_model, tmp_path):
    files = {"tokenizer.json": trained("XLMRoberta"), "tokenizer_config.json": {"add_prefix_space": None}}
    assert_matches_transformers(with_files(save_tiny_model("XLMRoberta")[1], tmp_path, files))
