"""Compares each normalizer, pre-tokenizer, model and kind of added token with the package `tokenizers`."""

import json

import pytest
from unicode_texts import REAL, random_texts

import raglan

tokenizers = pytest.importorskip("tokenizers")
models, trainers = tokenizers.models, tokenizers.trainers
normalizers, splitters = tokenizers.normalizers, tokenizers.pre_tokenizers

# The last texts are read in several chunks.
TEXTS = [
    *REAL,
    "m² ¼",
    *random_texts(300),
    *random_texts(2, parts=4000, seed=1),
    "12 " + "1234567" * 3000 + " a",
]
LLAMA_3 = (
    r"(?i:'s|'t|'re)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
# PCRE2 would read each of these differently.
ONIGURUMA = [
    "a*",
    r"\b",
    r"e\B",
    r"\h+|\H",
    r"[\h]\W",
    r"\w+",
    r"[\w]+",
    "e{,2}s",
    r"(?m:\..)",
    r"\p{L}{1,2}+|(\d|x){2}+",
]
BEHAVIORS = ["removed", "isolated", "merged_with_previous", "merged_with_next", "contiguous"]


def assert_same(reference, tmp_path, texts=TEXTS):
    path = tmp_path / "tokenizer.json"
    reference.save(str(path))
    expected = reference.encode_batch(texts)
    tokens = raglan.Tokenizer.load(path).tokenize(texts, offsets=True)
    for text, ids, words, wanted in zip(
        texts, tokens.ids.tolist(), tokens.word_ids.tolist(), expected, strict=True
    ):
        assert (ids, words) == (wanted.ids, wanted.word_ids), ascii(text[:300])
    for side in ["Left", "Right"]:
        path.write_text(json.dumps(json.loads(reference.to_str()) | {"truncation": {"direction": side}}))
        kept = [each.ids[-9:] if side == "Left" else each.ids[:9] for each in expected]
        assert raglan.Tokenizer.load(path).tokenize(texts, max_tokens=9).ids.tolist() == kept


def by_bytes(normalizer=None, pre_tokenizer=None):
    """Each byte is a token, so the ids show the normalized text exactly, and the word numbers its splits."""
    vocabulary = {f"<0x{byte:02X}>": byte for byte in range(256)}
    tokenizer = tokenizers.Tokenizer(models.BPE(vocabulary, [], byte_fallback=True))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizer, pre_tokenizer
    return tokenizer


@pytest.mark.parametrize(
    "normalizer",
    [
        *(
            getattr(normalizers, name)()
            for name in ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"]
        ),
        normalizers.BertNormalizer(),
        normalizers.BertNormalizer(False, False, True, False),
        normalizers.Strip(),
        normalizers.Strip(left=False),
        normalizers.Replace(" ", "▁"),
        normalizers.Replace(tokenizers.Regex(r"\s{2,}|^\w"), " "),
        normalizers.Sequence([normalizers.Strip(), normalizers.Prepend("▁"), normalizers.NFKC()]),
    ],
    ids=str,
)
def test_normalizer(normalizer, tmp_path):
    assert_same(by_bytes(normalizer, splitters.Split(" ", "merged_with_next")), tmp_path)


@pytest.mark.parametrize(
    "pre_tokenizer",
    [
        None,
        splitters.BertPreTokenizer(),
        splitters.ByteLevel(),
        splitters.ByteLevel(add_prefix_space=False, use_regex=False),
        splitters.CharDelimiterSplit("e"),
        splitters.Digits(),
        splitters.Digits(individual_digits=True),
        splitters.FixedLength(7),
        *(splitters.Metaspace(prepend_scheme=scheme) for scheme in ["always", "first", "never"]),
        splitters.Metaspace(split=False),
        splitters.Whitespace(),
        splitters.Sequence([splitters.WhitespaceSplit(), splitters.Metaspace(prepend_scheme="first")]),
        splitters.Split(tokenizers.Regex(LLAMA_3), "isolated"),
        splitters.UnicodeScripts(),
        *(splitters.Split(tokenizers.Regex(each), "isolated") for each in ONIGURUMA),
        *(splitters.Punctuation(behavior) for behavior in BEHAVIORS),
        *(splitters.Split(tokenizers.Regex("[a-e]"), behavior, invert=True) for behavior in BEHAVIORS),
    ],
    ids=lambda each: str(each)[:70],
)
def test_pre_tokenizer(pre_tokenizer, tmp_path):
    assert_same(by_bytes(None, pre_tokenizer), tmp_path)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (models.BPE(), {}),
        (models.BPE(unk_token="?", fuse_unk=True, ignore_merges=True), {}),
        (models.BPE(unk_token="?"), {"continuing_subword_prefix": "##", "end_of_word_suffix": "</w>"}),
        (models.WordPiece(unk_token="?", max_input_chars_per_word=9), {}),
        (models.WordLevel(unk_token="?"), {}),
        (models.Unigram(), {"unk_token": "?"}),
    ],
    ids=lambda each: type(each).__name__,
)
def test_model(model, options, tmp_path):
    tokenizer = tokenizers.Tokenizer(model)
    tokenizer.pre_tokenizer = splitters.WhitespaceSplit()
    trainer = getattr(trainers, type(model).__name__.replace("BPE", "Bpe") + "Trainer")
    tokenizer.train_from_iterator(
        REAL * 2, trainer(vocab_size=500, special_tokens=["?"], show_progress=False, **options)
    )
    assert_same(tokenizer, tmp_path)


def test_unigram_falls_back_on_bytes(tmp_path):
    pieces = [
        ("<unk>", 0.0),
        ("a", -1.0),
        ("ab", -1.5),
        ("b", -1.0),
        *((f"<0x{byte:02X}>", 0.0) for byte in range(240)),
    ]
    assert_same(tokenizers.Tokenizer(models.Unigram(pieces, 0, byte_fallback=True)), tmp_path)


def test_bpe_ignores_dropout(tmp_path):
    tokenizers.Tokenizer(models.BPE({"a": 0, "aa": 1}, [("a", "a")], dropout=0.9)).save(
        str(tmp_path / "t.json")
    )
    assert raglan.Tokenizer.load(tmp_path / "t.json").tokenize("a" * 40).ids.tolist() == [[1] * 20]


@pytest.mark.parametrize("flag", ["special", "single_word", "lstrip", "rstrip", "normalized"])
def test_added_tokens(flag, tmp_path):
    tokenizer = by_bytes(normalizers.Lowercase(), splitters.Metaspace())
    flags = {"normalized": False, flag: True}
    tokenizer.add_tokens(
        [tokenizers.AddedToken(text, **flags) for text in ["ee", "eee", "St", "[MASK]", "東京", "b c"]]
    )
    assert_same(tokenizer, tmp_path)


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        ({"normalizer": {"type": "Rot13"}}, 'normalizer/type = "Rot13", which is not implemented'),
        (
            {"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "[a[b]]"}}},
            r"regular expression has .\[b",
        ),
        ({"pre_tokenizer": {"type": "Split", "pattern": {"Regex": "("}}}, "does not compile"),
        ({"normalizer": {"type": "Precompiled", "precompiled_charsmap": "AAAA"}}, "damaged"),
        ({"model": {"type": "BPE", "vocab": {"a": 0}, "merges": ["a a"]}}, "its merges need .aa."),
        ({"added_tokens": [3]}, "its tokenizer cannot be read"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(part, cause, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps(json.loads(by_bytes().to_str()) | part))
    with pytest.raises(raglan.Error, match=cause):
        raglan.Tokenizer.load(tmp_path / "t.json")
