"""Sentence vectors for a file of one text a line."""

from __future__ import annotations

import argparse
import heapq
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from typing import NoReturn

import numpy as np

import raglan
from raglan import _saved_vectors, _texts
from raglan._encoder import Floats
from raglan._lines import Lines, open_lines
from raglan._model_files import text_package
from raglan._saved_vectors import Record, SavedVectors
from raglan._types import printable

Batches = Iterator[tuple[list[str], Floats]]

_LINES_AT_ONCE = 128
# By the names that sentence-transformers saves. A distance is negated, so that the nearest is the highest.
_SIMILARITIES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "cosine": lambda rows, query: (raglan.l2_normalize(rows).numpy() * raglan.l2_normalize(query)).sum(1),
    "dot": lambda rows, query: (rows * query).sum(1),
    "euclidean": lambda rows, query: -np.linalg.norm(rows - query, axis=1),
    "manhattan": lambda rows, query: -np.abs(rows - query).sum(1),
}


def _batches(lines: Lines) -> Iterator[list[str]]:
    return _texts.batches_of(lines, _LINES_AT_ONCE, len)


def _vectors_of(lines: Lines, encoder: raglan.Encoder, prompt: str) -> Batches:
    cut = 0
    with text_package("tqdm").tqdm(total=lines.count, unit=" lines", disable=None, leave=False) as progress:
        for texts in _batches(lines):
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", raglan.TruncationWarning)
                vectors = encoder.encode(texts, prompt=prompt)
            cut += sum(
                each.message.count for each in caught if isinstance(each.message, raglan.TruncationWarning)
            )
            yield texts, vectors
            progress.update(len(texts))
    if cut:
        print(f"warning: {raglan.TruncationWarning(cut, lines.count, encoder.max_tokens)}", file=sys.stderr)


def _prompt(given: str | None, encoder: raglan.Encoder, *names: str) -> str:
    """The flag's, or else the model's prompt under one of those names, or else its default prompt."""
    if given is not None:
        return given
    saved = [encoder._prompts[name] for name in names if name in encoder._prompts]
    return next(filter(None, saved), "") if saved else encoder._default_prompt


def _line_prompt(given: argparse.Namespace, encoder: raglan.Encoder) -> str:
    return _prompt(given.prompt, encoder, "document", "passage", "corpus")


def _embed(given: argparse.Namespace, lines: Lines) -> None:
    _saved_vectors.check_replaceable(given.output)
    if given.file != "-" and os.path.exists(given.output) and os.path.samefile(given.output, given.file):
        raise raglan.Error(f"{given.output} is the input; give -o another name")
    encoder = raglan.Encoder.load(given.model, device=given.device)
    model, prompt = encoder._files.digest(), _line_prompt(given, encoder)
    shape = (lines.count, encoder.output_size)
    batches = (vectors for _, vectors in _vectors_of(lines, encoder, prompt))
    digest = _saved_vectors.write_vectors(given.output, shape, batches)
    _saved_vectors.write_record(given.output, Record(digest, lines.digest, model, prompt))
    print(printable(f"Wrote {shape[0]:,} x {shape[1]} to {given.output}"), file=sys.stderr)


def _first_wrong_row(saved: SavedVectors, rows: Floats, fresh: Floats) -> int | None:
    """Another CPU rounds differently, and the file may have been stored in a narrower float since."""
    tolerance = max(1e-4, float(np.finfo(saved.dtype).eps))
    is_right = np.linalg.norm(rows - fresh, axis=1) <= tolerance * np.linalg.norm(fresh, axis=1)
    return None if is_right.all() else int(is_right.argmin())


def _find_prompt(
    given: argparse.Namespace, lines: Lines, encoder: raglan.Encoder, saved: SavedVectors
) -> str:
    """For vectors with no record: the likely prompt that gives their first row, if any does."""
    likely = [_line_prompt(given, encoder)]
    if given.prompt is None:
        likely += [encoder._default_prompt, "", given.query_prompt or "", "passage: "]
    for texts, rows in saved.with_rows(_batches(lines)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", raglan.TruncationWarning)
            for prompt in likely:
                if _first_wrong_row(saved, rows[:1], encoder.encode(texts[:1], prompt=prompt)) is None:
                    return prompt
        break
    return likely[0]


def _check_vectors(
    given: argparse.Namespace, lines: Lines, encoder: raglan.Encoder, saved: SavedVectors
) -> None:
    """Trusts a record that matches. Otherwise it embeds every line to compare, and then writes a record."""
    model, record = encoder._files.digest(), _saved_vectors.read_record(given.vectors)
    if record is not None and record.vectors == saved.digest:
        if record.lines != lines.digest:
            raise raglan.Error(
                f"{given.vectors} was made from other lines than {lines.name} has; embed it again"
            )
        if given.prompt not in (None, record.prompt):
            raise raglan.Error(f"{given.vectors} was made with the prompt {record.prompt!r}; embed it again")
        if record.model == model:
            return
        prompt = record.prompt
    else:
        prompt = _find_prompt(given, lines, encoder, saved)

    done = 0
    for (_, rows), (_, fresh) in zip(
        saved.with_rows(_batches(lines)), _vectors_of(lines, encoder, prompt), strict=True
    ):
        if (wrong := _first_wrong_row(saved, rows, fresh)) is not None:
            raise raglan.Error(
                f"{given.vectors} does not hold this model's vector for line {done + wrong + 1} of "
                f"{lines.name}; embed it again, or give the --model and --prompt that it was made with"
            )
        done += len(rows)
    _saved_vectors.write_record(given.vectors, Record(saved.digest, lines.digest, model, prompt))


def _search(given: argparse.Namespace, lines: Lines) -> None:
    encoder = raglan.Encoder.load(given.model, device=given.device)
    similarity = str(encoder._package_settings.get("similarity_fn_name") or "cosine")
    if similarity not in _SIMILARITIES:
        raise raglan.Error(f"{given.model} has similarity_fn_name = {similarity}, which is not implemented")
    query = encoder.encode(given.query, prompt=_prompt(given.query_prompt, encoder, "query"))
    with ExitStack() as stack:
        if given.vectors:
            file = stack.enter_context(open(given.vectors, "rb"))
            saved = SavedVectors(given.vectors, file, (lines.count, encoder.output_size))
            _check_vectors(given, lines, encoder, saved)
            batches = saved.with_rows(_batches(lines))
        else:
            batches = _vectors_of(lines, encoder, _line_prompt(given, encoder))
        scored = (
            pair
            for texts, vectors in batches
            for pair in zip(_SIMILARITIES[similarity](vectors, query), texts, strict=True)
        )
        filled = ((score, number, text) for number, (score, text) in enumerate(scored, 1) if text.strip())
        for score, number, text in heapq.nlargest(given.top, filled, key=lambda found: found[0]):
            print(f"{score:.4f}\t{number}\t{printable(text)}")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    common = _Parser(add_help=False)
    common.add_argument(
        "file", metavar="FILE", help="one text a line, in UTF-8 or UTF-16; - is the standard input"
    )
    common.add_argument(
        "--model",
        default="sentence-transformers/all-MiniLM-L6-v2",
        help="a folder, or a name on the Hugging Face hub (%(default)s)",
    )
    common.add_argument(
        "--prompt", help="put before each line, such as 'passage: ' for E5 (the model's saved one)"
    )
    common.add_argument("--device", default="cpu", help="cpu, cuda or opencl (%(default)s)")
    common.add_argument("--threads", type=_positive, help="by default, one for each CPU")

    parser = _Parser("python -m raglan", description=__doc__, allow_abbrev=False)
    commands = parser.add_subparsers(required=True, metavar="{embed,search}")
    embed = commands.add_parser(
        "embed", parents=[common], allow_abbrev=False, help="write a vector for each line"
    )
    embed.add_argument(
        "-o", "--out", "--output", dest="output", required=True, help="a .npy file, whose row i is line i"
    )
    embed.set_defaults(run=_embed)
    search = commands.add_parser(
        "search", parents=[common], allow_abbrev=False, help="print the nearest lines"
    )
    search.add_argument("query", metavar="QUERY")
    search.add_argument("--top", type=_positive, default=5, help="how many (%(default)s)")
    search.add_argument("--vectors", help="what embed wrote for this file and model, to save the time")
    search.add_argument(
        "--query-prompt", help="put before the query, such as 'query: ' for E5 (the model's saved one)"
    )
    search.set_defaults(run=_search)
    return parser


def main() -> int:
    given = _parser().parse_args()
    with suppress(AttributeError):
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        raglan.set_num_threads(given.threads or 0)
        with open_lines(given.file) as lines:
            given.run(given, lines)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python would flush it again.
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        print(f"raglan: {printable(cause)}", file=sys.stderr)
        return 1
    except (raglan.Error, ImportError) as error:
        print(f"raglan: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
