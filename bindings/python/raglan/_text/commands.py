"""The `embed` and `search` commands of `python -m raglan`."""

from __future__ import annotations

import argparse
import json
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import compress
from pathlib import Path

import numpy as np

from raglan import _ops
from raglan._errors import Error, printable
from raglan._text import inputs, saved_vectors
from raglan._text.batches import TruncationWarning
from raglan._text.encoder import Encoder
from raglan._text.optional import import_optional
from raglan._text.records import Record, Records
from raglan._text.results import SIMILARITIES, Floats
from raglan._text.saved_vectors import Provenance, SavedVectors

Batches = Iterator[tuple[list[Record], Floats]]

_BATCH_SIZE = 128
# How far a saved vector may be from its recomputed one, as a share of its length.
_TOLERANCES = {"float32": 1e-4, "bfloat16": 0.015, "int8": 0.08}


def _batches(records: Records) -> Iterator[list[Record]]:
    return inputs.batches_of(records, _BATCH_SIZE, lambda record: len(record.text))


def _load_embedder(args: argparse.Namespace) -> Encoder:
    encoder = Encoder.load(args.model, precision=args.precision, device=args.device)
    if encoder._is_reranker:
        raise Error(f"{args.model} is a reranker, whose vectors mean nothing; give it to search as --rerank")
    return encoder


def _vectors_of(records: Records, encoder: Encoder, prompt: str) -> Batches:
    num_truncated = 0
    with import_optional("tqdm").tqdm(
        total=records.count, unit=f" {records.unit}s", disable=None, leave=False
    ) as progress:
        for batch in _batches(records):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", TruncationWarning)
                vectors = encoder.encode_document([record.text for record in batch], prompt=prompt)
            num_truncated += sum(
                each.message.count for each in caught if isinstance(each.message, TruncationWarning)
            )
            yield batch, vectors
            progress.update(len(batch))
    if num_truncated:
        print(
            f"warning: {TruncationWarning(num_truncated, records.count, encoder.max_tokens)}", file=sys.stderr
        )


def _prompt(flag: str | None, encoder: Encoder, *names: str) -> str:
    """Returns the flag's value, or else the model's prompt of one of those names, or else its default."""
    if flag is not None:
        return flag
    saved = [encoder._prompts[name] for name in names if name in encoder._prompts]
    return next(filter(None, saved), "") if saved else encoder._prompt()


def _text_prompt(args: argparse.Namespace, encoder: Encoder) -> str:
    return _prompt(args.prompt, encoder, "document", "passage", "corpus")


def embed(args: argparse.Namespace, records: Records) -> None:
    """Writes a vector for each text to a .npy file."""
    saved_vectors.check_replaceable(args.output)
    if args.file != "-" and os.path.exists(args.output) and os.path.samefile(args.output, args.file):
        raise Error(f"{args.output} is the input; give -o another name")
    encoder = _load_embedder(args)
    model, prompt = encoder._files.digest(), _text_prompt(args, encoder)
    shape = (records.count, encoder.output_size)
    batches = (vectors for _, vectors in _vectors_of(records, encoder, prompt))
    digest = saved_vectors.write_vectors(args.output, shape, batches)
    saved_vectors.write_provenance(args.output, Provenance(digest, records.digest, model, prompt))
    print(printable(f"Wrote {shape[0]:,} x {shape[1]} to {args.output}"), file=sys.stderr)
    if args.id is not None:
        saved_vectors.write_ids(args.output, (record.id for record in records))
        print(printable(f"Wrote their ids to {args.output}{saved_vectors.IDS_SUFFIX}"), file=sys.stderr)
    else:
        # The ids of an earlier run would label the wrong rows.
        Path(args.output + saved_vectors.IDS_SUFFIX).unlink(missing_ok=True)


def _first_wrong_row(saved: SavedVectors, encoder: Encoder, rows: Floats, recomputed: Floats) -> int | None:
    """Returns the index of the first saved row that differs from its recomputed one, or None.

    The comparison has a tolerance, because another CPU rounds differently, and because the file may have been
    converted to a narrower float type.
    """
    tolerance = max(_TOLERANCES[encoder.precision], float(np.finfo(saved.dtype).eps))
    is_right = np.linalg.norm(rows - recomputed, axis=1) <= tolerance * np.linalg.norm(recomputed, axis=1)
    return None if is_right.all() else int(is_right.argmin())


def _find_prompt(args: argparse.Namespace, records: Records, encoder: Encoder, saved: SavedVectors) -> str:
    """Guesses the prompt of vectors that have no provenance, by trying to reproduce their first row."""
    candidates = [_text_prompt(args, encoder)]
    if args.prompt is None:
        candidates += [encoder._prompt(), "", args.query_prompt or "", "passage: "]
    for batch, rows in saved.with_rows(_batches(records)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TruncationWarning)
            for prompt in candidates:
                if (
                    _first_wrong_row(saved, encoder, rows[:1], encoder.encode([batch[0].text], prompt=prompt))
                    is None
                ):
                    return prompt
        break
    return candidates[0]


def _check_vectors(args: argparse.Namespace, records: Records, encoder: Encoder, saved: SavedVectors) -> None:
    """Refuses saved vectors that were not made from these texts, this model and this prompt.

    A matching provenance is trusted. Otherwise every text is embedded again to compare.
    """
    model, provenance = encoder._files.digest(), saved_vectors.read_provenance(args.vectors)
    if provenance is not None and provenance.vectors == saved.digest:
        if provenance.lines != records.digest:
            raise Error(
                f"{args.vectors} was made from other {records.unit}s than {records.name} has; embed it again"
            )
        if args.prompt not in (None, provenance.prompt):
            raise Error(f"{args.vectors} was made with the prompt {provenance.prompt!r}; embed it again")
        if provenance.model == model:
            return
        prompt = provenance.prompt
    else:
        prompt = _find_prompt(args, records, encoder, saved)

    done = 0
    for (_, rows), (_, recomputed) in zip(
        saved.with_rows(_batches(records)), _vectors_of(records, encoder, prompt), strict=True
    ):
        if (wrong := _first_wrong_row(saved, encoder, rows, recomputed)) is not None:
            raise Error(
                f"{args.vectors} does not hold this model's vector for {records.unit} {done + wrong + 1} of "
                f"{records.name}; embed it again, or give the --model, --prompt and --precision that it "
                "was made with"
            )
        done += len(rows)
    # The tolerance of a lower precision could hide a small edit of a text, so such a check is not recorded.
    if encoder.precision == "float32":
        saved_vectors.write_provenance(args.vectors, Provenance(saved.digest, records.digest, model, prompt))


def search(args: argparse.Namespace, records: Records) -> None:
    """Prints the texts that are most similar to the query."""
    encoder = _load_embedder(args)
    reranker = (
        Encoder.load(args.rerank, precision=args.precision, device=args.device)
        if args.rerank is not None
        else None
    )
    if reranker is not None and (reranker.num_labels, reranker.task) != (1, "sequence_classification"):
        raise Error(f"{args.rerank} is not a reranker, which gives one score for a pair of texts")
    matches = _nearest(args, records, encoder, max(args.top, args.candidates) if reranker else args.top)
    if reranker is not None:
        ranks = reranker.rank(args.query, [record.text for _, record in matches], args.top)
        matches = [(rank["score"], matches[rank["corpus_id"]][1]) for rank in ranks]
    for score, record in matches:
        if args.json:
            key = records.unit if args.id is None else "id"
            print(json.dumps({"score": round(score, 6), key: record.id, "text": record.text}))
        else:
            text = record.text.replace("\n", " ")
            print(f"{score:.4f}\t{printable('' if record.id is None else str(record.id))}\t{printable(text)}")


def _nearest(
    args: argparse.Namespace, records: Records, encoder: Encoder, count: int
) -> list[tuple[float, Record]]:
    similarity = SIMILARITIES[encoder.similarity_fn_name]
    query = encoder.encode_query(args.query, prompt=_prompt(args.query_prompt, encoder, "query"))
    with ExitStack() as stack:
        if args.vectors:
            file = stack.enter_context(open(args.vectors, "rb"))
            saved = SavedVectors(args.vectors, file, (records.count, encoder.output_size))
            _check_vectors(args, records, encoder, saved)
            batches = saved.with_rows(_batches(records))
        else:
            batches = _vectors_of(records, encoder, _text_prompt(args, encoder))
        scores = np.empty(0, np.float32)
        best: list[Record] = []
        for batch, vectors in batches:
            has_text = [bool(record.text.strip()) for record in batch]
            # The best so far come first, so of equal scores the earlier text wins.
            top = _ops.top_k(np.concatenate([scores, similarity(vectors, query)[has_text]]), count)
            candidates = best + list(compress(batch, has_text))
            scores, best = top.out.numpy(), [candidates[i] for i in top.index.tolist()]
        return list(zip(scores.tolist(), best, strict=True))
