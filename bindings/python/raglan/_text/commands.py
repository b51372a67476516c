"""The `embed` and `search` commands of `python -m raglan`."""

from __future__ import annotations

import argparse
import heapq
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack

import numpy as np

from raglan._errors import Error, printable
from raglan._ops import l2_normalize
from raglan._text import inputs, saved_vectors
from raglan._text.encoder import Encoder, Floats, TruncationWarning
from raglan._text.lines import Lines
from raglan._text.optional import import_optional
from raglan._text.saved_vectors import Record, SavedVectors

Batches = Iterator[tuple[list[str], Floats]]

_BATCH_SIZE = 128
# How far a saved vector may be from its recomputed one, as a share of its length.
_TOLERANCES = {"float32": 1e-4, "bfloat16": 0.015, "int8": 0.08}
# The keys are the names that sentence-transformers saves. A distance is negated, so that the nearest line
# always has the highest score.
_SIMILARITIES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "cosine": lambda rows, query: (l2_normalize(rows).numpy() * l2_normalize(query)).sum(1),
    "dot": lambda rows, query: (rows * query).sum(1),
    "euclidean": lambda rows, query: -np.linalg.norm(rows - query, axis=1),
    "manhattan": lambda rows, query: -np.abs(rows - query).sum(1),
}


def _batches(lines: Lines) -> Iterator[list[str]]:
    return inputs.batches_of(lines, _BATCH_SIZE, len)


def _vectors_of(lines: Lines, encoder: Encoder, prompt: str) -> Batches:
    num_truncated = 0
    with import_optional("tqdm").tqdm(
        total=lines.count, unit=" lines", disable=None, leave=False
    ) as progress:
        for texts in _batches(lines):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", TruncationWarning)
                vectors = encoder.encode(texts, prompt=prompt)
            num_truncated += sum(
                each.message.count for each in caught if isinstance(each.message, TruncationWarning)
            )
            yield texts, vectors
            progress.update(len(texts))
    if num_truncated:
        print(
            f"warning: {TruncationWarning(num_truncated, lines.count, encoder.max_tokens)}", file=sys.stderr
        )


def _prompt(flag: str | None, encoder: Encoder, *names: str) -> str:
    """Returns the flag's value, or else the model's prompt of one of those names, or else its default."""
    if flag is not None:
        return flag
    saved = [encoder._prompts[name] for name in names if name in encoder._prompts]
    return next(filter(None, saved), "") if saved else encoder._default_prompt


def _line_prompt(args: argparse.Namespace, encoder: Encoder) -> str:
    return _prompt(args.prompt, encoder, "document", "passage", "corpus")


def embed(args: argparse.Namespace, lines: Lines) -> None:
    """Writes a vector for each line to a .npy file."""
    saved_vectors.check_replaceable(args.output)
    if args.file != "-" and os.path.exists(args.output) and os.path.samefile(args.output, args.file):
        raise Error(f"{args.output} is the input; give -o another name")
    encoder = Encoder.load(args.model, precision=args.precision, device=args.device)
    model, prompt = encoder._files.digest(), _line_prompt(args, encoder)
    shape = (lines.count, encoder.output_size)
    batches = (vectors for _, vectors in _vectors_of(lines, encoder, prompt))
    digest = saved_vectors.write_vectors(args.output, shape, batches)
    saved_vectors.write_record(args.output, Record(digest, lines.digest, model, prompt))
    print(printable(f"Wrote {shape[0]:,} x {shape[1]} to {args.output}"), file=sys.stderr)


def _first_wrong_row(saved: SavedVectors, encoder: Encoder, rows: Floats, recomputed: Floats) -> int | None:
    """Returns the index of the first saved row that differs from its recomputed one, or None.

    The comparison has a tolerance, because another CPU rounds differently, and because the file may have been
    converted to a narrower float type.
    """
    tolerance = max(_TOLERANCES[encoder.precision], float(np.finfo(saved.dtype).eps))
    is_right = np.linalg.norm(rows - recomputed, axis=1) <= tolerance * np.linalg.norm(recomputed, axis=1)
    return None if is_right.all() else int(is_right.argmin())


def _find_prompt(args: argparse.Namespace, lines: Lines, encoder: Encoder, saved: SavedVectors) -> str:
    """Guesses the prompt of vectors that have no record, by trying to reproduce their first row."""
    candidates = [_line_prompt(args, encoder)]
    if args.prompt is None:
        candidates += [encoder._default_prompt, "", args.query_prompt or "", "passage: "]
    for texts, rows in saved.with_rows(_batches(lines)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TruncationWarning)
            for prompt in candidates:
                if (
                    _first_wrong_row(saved, encoder, rows[:1], encoder.encode(texts[:1], prompt=prompt))
                    is None
                ):
                    return prompt
        break
    return candidates[0]


def _check_vectors(args: argparse.Namespace, lines: Lines, encoder: Encoder, saved: SavedVectors) -> None:
    """Refuses saved vectors that were not made from these lines, this model and this prompt.

    A matching record is trusted. Otherwise every line is embedded again to compare.
    """
    model, record = encoder._files.digest(), saved_vectors.read_record(args.vectors)
    if record is not None and record.vectors == saved.digest:
        if record.lines != lines.digest:
            raise Error(f"{args.vectors} was made from other lines than {lines.name} has; embed it again")
        if args.prompt not in (None, record.prompt):
            raise Error(f"{args.vectors} was made with the prompt {record.prompt!r}; embed it again")
        if record.model == model:
            return
        prompt = record.prompt
    else:
        prompt = _find_prompt(args, lines, encoder, saved)

    done = 0
    for (_, rows), (_, recomputed) in zip(
        saved.with_rows(_batches(lines)), _vectors_of(lines, encoder, prompt), strict=True
    ):
        if (wrong := _first_wrong_row(saved, encoder, rows, recomputed)) is not None:
            raise Error(
                f"{args.vectors} does not hold this model's vector for line {done + wrong + 1} of "
                f"{lines.name}; embed it again, or give the --model, --prompt and --precision that it "
                "was made with"
            )
        done += len(rows)
    # The tolerance of a lower precision could hide a small edit of a line, so such a check is not recorded.
    if encoder.precision == "float32":
        saved_vectors.write_record(args.vectors, Record(saved.digest, lines.digest, model, prompt))


def search(args: argparse.Namespace, lines: Lines) -> None:
    """Prints the lines that are most similar to the query."""
    encoder = Encoder.load(args.model, precision=args.precision, device=args.device)
    similarity = str(encoder._sentence_transformers_config.get("similarity_fn_name") or "cosine")
    if similarity not in _SIMILARITIES:
        raise Error(f"{args.model} has similarity_fn_name = {similarity}, which is not implemented")
    query = encoder.encode(args.query, prompt=_prompt(args.query_prompt, encoder, "query"))
    with ExitStack() as stack:
        if args.vectors:
            file = stack.enter_context(open(args.vectors, "rb"))
            saved = SavedVectors(args.vectors, file, (lines.count, encoder.output_size))
            _check_vectors(args, lines, encoder, saved)
            batches = saved.with_rows(_batches(lines))
        else:
            batches = _vectors_of(lines, encoder, _line_prompt(args, encoder))
        scored = (
            pair
            for texts, vectors in batches
            for pair in zip(_SIMILARITIES[similarity](vectors, query), texts, strict=True)
        )
        non_blank = ((score, number, text) for number, (score, text) in enumerate(scored, 1) if text.strip())
        for score, number, text in heapq.nlargest(args.top, non_blank, key=lambda found: found[0]):
            print(f"{score:.4f}\t{number}\t{printable(text)}")
