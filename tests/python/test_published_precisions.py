"""Holds published models in int8 and bfloat16 to bounds, against Raglan's own float32, on real text.

`make test-models` sets RAGLAN_ALL_MODELS, which adds all the tests but one.
"""

import os
import random
import re
import subprocess
import sys
from functools import cache
from pydoc_data.topics import topics

import numpy as np
import pytest

import raglan

pytestmark = pytest.mark.filterwarnings("ignore::raglan.TruncationWarning")
ALL = "RAGLAN_ALL_MODELS" in os.environ
PRECISIONS = ["int8", "bfloat16"]
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

# The lowest mean and the lowest worst cosine to float32.
COSINES = {"int8": (0.9993, 0.998), "bfloat16": (0.99995, 0.9999)}
# For the reranker: the lowest share of pairs of documents that keep their order, and the most that a score
# may change. Its scores span about 20.
ORDER = {"int8": (0.97, 0.6), "bfloat16": (0.99, 0.15)}
TOP_TEN_FOUND = 0.98

OTHER_LANGUAGES = [
    "Eine Schleife wiederholt ihren Rumpf mehrmals.",
    "La boucle s'arrête quand la condition devient fausse.",
    "Los módulos se cargan una sola vez por proceso.",
    "Ogni oggetto ha un tipo e un valore.",
    "Исключение прерывает обычный ход программы.",
    "字典把键映射到值。",
    "リストの要素は後から変更できます。",
    "문자열은 변경할 수 없는 객체입니다.",
    "تبدأ الفهارس من الصفر في القوائم.",
    "हर ऑब्जेक्ट का एक प्रकार होता है।",
]


@cache
def load(name, precision="float32"):
    pytest.importorskip("tokenizers")
    try:
        return raglan.Encoder.load(name, precision=precision)
    except raglan.Error as error:
        if error.code != "io_error" or "loaded from the hub" not in str(error):
            raise
        pytest.skip(f"the hub cannot be reached: {error}")


@cache
def paragraphs():
    """The prose of Python's language reference, in a fixed random order."""
    parts = (" ".join(part.split()) for name in sorted(topics) for part in topics[name].split("\n\n"))
    prose = list(dict.fromkeys(part for part in parts if re.fullmatch(r"[A-Z].{40,}\.", part)))
    return random.Random(0).sample(prose, len(prose))


def first_sentence(paragraph):
    return re.split(r"(?<=\.) (?=[A-Z])", paragraph)[0]


def headings():
    """The titles of the reference's sections, which serve as queries."""
    return sorted(
        {
            title
            for topic in topics.values()
            for title in re.findall(r"^(.{8,})\n[*=-]{8,}$", topic, re.MULTILINE)
        }
    )


@cache
def vectors_of(name, precision, texts):
    vectors = load(name, precision).encode(texts).astype(np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.mark.parametrize("precision", PRECISIONS)
@pytest.mark.parametrize(
    "name",
    [MINILM] + ALL * ["intfloat/e5-small-v2", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"],
)
def test_vectors_stay_close(name, precision):
    texts = [
        *map(first_sentence, paragraphs()[: 100 if ALL else 30]),
        *paragraphs()[100 : 130 if ALL else 105],
    ]
    texts = tuple(texts + OTHER_LANGUAGES * ("multilingual" in name))
    cosines = (vectors_of(name, precision, texts) * vectors_of(name, "float32", texts)).sum(1)
    print(f"mean cosine {cosines.mean():.6f}, worst {cosines.min():.6f}")
    assert cosines.mean() >= COSINES[precision][0] and cosines.min() >= COSINES[precision][1]
    encoder = load(name, precision)
    assert (encoder.encode(texts[3]) == encoder.encode(texts[:20])[3]).all()


if ALL:

    @pytest.mark.parametrize("precision", PRECISIONS)
    def test_the_reranker_keeps_its_order(precision):
        queries, documents = tuple(headings()[::10]), tuple(paragraphs())
        similarities = vectors_of(MINILM, "float32", queries) @ vectors_of(MINILM, "float32", documents).T
        candidates = np.argsort(-similarities)[:, :12]
        pairs = [
            (query, documents[row]) for query, rows in zip(queries, candidates, strict=True) for row in rows
        ]
        exact, found = (
            load("cross-encoder/ms-marco-MiniLM-L6-v2", each).score(pairs).reshape(candidates.shape)
            for each in ["float32", precision]
        )
        is_above = exact[:, :, None] > exact[:, None, :]
        kept = (found[:, :, None] > found[:, None, :])[is_above].mean()
        change = np.abs(found - exact).max()
        print(f"{kept:.2%} of pairs keep their order, and a score changes by up to {change:.3f}")
        assert kept >= ORDER[precision][0] and change <= ORDER[precision][1]

    @pytest.mark.parametrize("precision", PRECISIONS)
    def test_retrieval_finds_the_same_top_ten(precision):
        """Each section's title is a query, and every paragraph is a document."""
        queries, documents = tuple(headings()), tuple(paragraphs())
        exact, found = (
            np.argsort(-vectors_of(MINILM, each, queries) @ vectors_of(MINILM, each, documents).T)[:, :10]
            for each in ["float32", precision]
        )
        share = (exact[:, :, None] == found[:, None, :]).any(2).mean()
        print(f"{share:.2%} of the top ten, for {len(queries)} queries and {len(documents)} documents")
        assert share >= TOP_TEN_FOUND

    def test_int8_needs_less_memory():
        load(MINILM)

        def peak_bytes(precision):
            program = (
                f"import raglan; raglan.Encoder.load({MINILM!r}, precision={precision!r}).encode('a cat')"
            )
            status = subprocess.check_output(
                [sys.executable, "-c", f"{program}; print(open('/proc/self/status').read())"], text=True
            )
            return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024

        saved = peak_bytes("float32") - peak_bytes("int8")
        print(f"int8 peaks {saved / 1e6:.1f} MB lower")
        assert saved >= 25e6
