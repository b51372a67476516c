"""Compares published tokenizers with transformers.

`make test-models` sets RAGLAN_ALL_MODELS for more texts.
"""

import os
from pydoc_data.topics import topics

import pytest
from unicode_texts import REAL, random_texts

import raglan
from raglan._text.hub import find_folder

transformers = pytest.importorskip("transformers")
ALL = "RAGLAN_ALL_MODELS" in os.environ
NAMES = [
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]


@pytest.fixture(scope="module", params=NAMES)
def both(request):
    try:
        folder = find_folder(request.param, has_weights=False)
    except raglan.Error as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    return raglan.Tokenizer.load(folder), transformers.AutoTokenizer.from_pretrained(folder)


def test_the_ids_equal_those_of_transformers(both):
    ours, theirs = both
    texts = REAL + list(topics.values())[:: 1 if ALL else 10] + random_texts(20_000 if ALL else 1500)
    texts += random_texts(3, parts=20_000, seed=1)
    for text, ids, expected in zip(
        texts, ours.tokenize(texts).ids.tolist(), theirs(texts).input_ids, strict=True
    ):
        assert ids == expected, ascii(text[:500])
    assert ours.vocab_size == len(theirs)


def test_pairs_have_the_types_offsets_and_words_of_transformers(both):
    ours, theirs = both
    first, second = REAL[:-2], [*REAL[1:-2], topics["if"]]
    for limit in [None, 24, 25]:
        tokens = ours.tokenize(first, second, max_tokens=limit, offsets=True)
        expected = theirs(
            first, second, truncation=bool(limit), max_length=limit, return_offsets_mapping=True
        )
        assert tokens.ids.tolist() == expected.input_ids
        types = None if tokens.token_types is None else tokens.token_types.tolist()
        assert types == expected.get("token_type_ids")
        for name in ["word_ids", "sequence_ids"]:
            numbers = [getattr(expected, name)(row) for row in range(len(first))]
            assert getattr(tokens, name).tolist() == [
                [-1 if n is None else n for n in row] for row in numbers
            ]
        assert tokens.offsets.tolist() == [list(map(list, row)) for row in expected.offset_mapping]


def test_windows_are_the_overflowing_tokens_of_transformers(both):
    ours, theirs = both
    options = {"max_length": 40, "stride": 7, "return_overflowing_tokens": True}
    text = topics["if"]
    whole = theirs(text, add_special_tokens=False).input_ids
    special = theirs.num_special_tokens_to_add()
    (windows,) = ours.tokenize(
        text, max_tokens=40 - special, overlap=7, add_special_tokens=False
    ).ids.tolist()
    assert windows[0] + [token for window in windows[1:] for token in window[7:]] == whole
    for second, truncation in [(None, True), (text, "only_second")]:
        first = text if second is None else "which clause runs?"
        (windows,) = ours.tokenize(first, second, max_tokens=40, overlap=7).ids.tolist()
        assert windows == theirs(first, second, truncation=truncation, **options).input_ids


def test_one_endless_word_gives_the_same_first_tokens(both):
    ours, theirs = both
    texts = ["a" * 70_001, "ab" * 50_000 + " end", "x" + "\u0301\u0316" * 20_000, " " * 70_000 + "<mask> y"]
    expected = [ids[:30] for ids in theirs(texts, add_special_tokens=False).input_ids]
    assert ours.tokenize(texts, max_tokens=30, add_special_tokens=False).ids.tolist() == expected
