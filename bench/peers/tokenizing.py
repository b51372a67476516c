"""Races `raglan.Tokenizer` with the package `tokenizers`, on 10,000 sentences.

tokenizing.py THREADS
"""

import os
import sys
import time
from collections.abc import Callable

import texts
import tokenizers

import raglan
from raglan._text.hub import find_folder

MODELS = {
    "WordPiece": "google-bert/bert-base-uncased",
    "Byte-level BPE": "FacebookAI/roberta-base",
    "Unigram": "FacebookAI/xlm-roberta-base",
}
ROUNDS = 7


def best_seconds(*calls: Callable[[], object]) -> list[float]:
    """The calls take turns, so that a slow spell of the machine affects them all."""

    def seconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    rounds = [[seconds(call) for call in calls] for _ in range(ROUNDS)]
    return [min(times) for times in zip(*rounds, strict=True)]


def race(kind: str, sentences: list[str], threads: int) -> None:
    file = find_folder(MODELS[kind], has_weights=False) / "tokenizer.json"
    ours, theirs = raglan.Tokenizer.load(file), tokenizers.Tokenizer.from_file(str(file))
    # Neither version computes offsets here. The ids are left inside its own objects, which saves it more
    # time.
    if hasattr(theirs, "compile"):
        tokenizers.set_max_threads(threads)
        encode = theirs.compile().encode_batch
    else:
        encode = theirs.encode_batch_fast
    ids = ours.tokenize(sentences).ids
    if ids.tolist() != [list(each.ids) for each in encode(sentences)]:
        sys.exit(f"The ids differ for {kind}")
    own, peer = (
        1e6 * each / ids.size
        for each in best_seconds(lambda: ours.tokenize(sentences), lambda: encode(sentences))
    )
    print(f"| {kind} | {threads} | {own:.3f} | {tokenizers.__version__} | {peer:.3f} | {peer / own:.1f}x |")


def main() -> None:
    threads = int(sys.argv[1])
    os.environ["RAYON_NUM_THREADS"] = str(threads)
    raglan.set_num_threads(threads)
    print(
        "| Model | Threads | Raglan, us a token | tokenizers | Its us a token | Speed "
        "|\n|---|--:|--:|---|--:|--:|"
    )
    sentences = texts.docstring_sentences(10_000)
    for kind in MODELS:
        race(kind, sentences, threads)


if __name__ == "__main__":
    main()
