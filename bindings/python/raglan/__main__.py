"""Sentence vectors for a file of one text a line."""

from __future__ import annotations

import argparse
import heapq
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np

import raglan
from raglan._encoder import Floats
from raglan._lines import Lines, open_lines
from raglan._model_files import text_package

_LINES_AT_ONCE = 128


def _vectors_of(
    lines: Lines, encoder: raglan.Encoder, prompt: str | None
) -> Iterator[tuple[list[str], Floats]]:
    remaining, cut = iter(lines), 0
    with text_package("tqdm").tqdm(total=lines.count, unit=" lines", disable=None, leave=False) as progress:
        while texts := list(islice(remaining, _LINES_AT_ONCE)):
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


def _embed(given: argparse.Namespace, lines: Lines) -> None:
    output = Path(os.path.realpath(given.output))
    if output.exists() and (not output.is_file() or (given.file != "-" and output.samefile(given.file))):
        raise raglan.Error(f"{given.output} is the input, or is no plain file; give -o another name")
    if not output.parent.is_dir():
        raise raglan.Error(f"{given.output}: there is no such folder")
    encoder = raglan.Encoder.load(given.model, device=given.device)
    shape = (lines.count, encoder.output_size)
    # An earlier result stays whole until the new one is.
    partial = output.with_name(f".raglan-{os.getpid()}.npy")
    try:
        with partial.open("xb") as file:
            np.lib.format.write_array_header_1_0(
                file, {"descr": "<f4", "fortran_order": False, "shape": shape}
            )
            if (
                sum(file.write(vectors.tobytes()) for _, vectors in _vectors_of(lines, encoder, given.prompt))
                != 4 * shape[0] * shape[1]
            ):
                raise raglan.Error(f"{given.file} changed while it was read")
            file.flush()
            os.fsync(file.fileno())
        partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)
    print(f"Wrote {shape[0]:,} x {shape[1]} to {given.output}", file=sys.stderr)


def _saved_vectors(name: str, lines: Lines, width: int) -> Iterator[tuple[list[str], Floats]]:
    try:
        saved = np.lib.format.open_memmap(name, "r")
    except ValueError:
        raise raglan.Error(f"{name} is not a .npy file, or is cut short") from None
    if saved.shape != (lines.count, width):
        raise raglan.Error(
            f"{name} has shape {list(saved.shape)}, but the lines and the model make {[lines.count, width]}"
        )
    remaining = iter(lines)
    for first in range(0, lines.count, 4096):
        yield list(islice(remaining, 4096)), np.asarray(saved[first : first + 4096], np.float32)


def _search(given: argparse.Namespace, lines: Lines) -> None:
    encoder = raglan.Encoder.load(given.model, device=given.device)
    query = raglan.l2_normalize(encoder.encode(given.query, prompt=given.query_prompt)).numpy()
    batches = (
        _saved_vectors(given.vectors, lines, encoder.output_size)
        if given.vectors
        else _vectors_of(lines, encoder, given.prompt)
    )
    scored = (
        pair
        for texts, vectors in batches
        for pair in zip((raglan.l2_normalize(vectors).numpy() * query).sum(1), texts, strict=True)
    )
    filled = ((score, number, text) for number, (score, text) in enumerate(scored, 1) if text.strip())
    for score, number, text in heapq.nlargest(given.top, filled, key=lambda found: found[0]):
        # A terminal would obey control characters.
        shown = re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", lambda found: f"\\x{ord(found[0]):02x}", text)
        print(f"{score:.4f}\t{number}\t{shown}")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "file", metavar="FILE", help="one text a line, in UTF-8 or UTF-16; - is the standard input"
    )
    common.add_argument(
        "--model",
        default="sentence-transformers/all-MiniLM-L6-v2",
        help="a folder, or a name on the Hugging Face hub (%(default)s)",
    )
    common.add_argument("--prompt", help="put before each line, such as 'passage: ' for E5")
    common.add_argument("--device", default="cpu", help="cpu, cuda or opencl (%(default)s)")
    common.add_argument("--threads", type=_positive, help="by default, one for each CPU")

    parser = argparse.ArgumentParser("python -m raglan", description=__doc__, allow_abbrev=False)
    commands = parser.add_subparsers(required=True, metavar="{embed,search}")
    embed = commands.add_parser(
        "embed", parents=[common], allow_abbrev=False, help="write a vector for each line"
    )
    embed.add_argument(
        "-o", "--out", "--output", dest="output", required=True, help="a .npy file, whose row i is line i"
    )
    embed.set_defaults(run=_embed)
    search = commands.add_parser(
        "search", parents=[common], allow_abbrev=False, help="print the nearest lines, by cosine"
    )
    search.add_argument("query", metavar="QUERY")
    search.add_argument("--top", type=_positive, default=5, help="how many (%(default)s)")
    search.add_argument("--vectors", help="what embed wrote for this file and model, to save the time")
    search.add_argument("--query-prompt", help="put before the query, such as 'query: ' for E5")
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
        print(
            f"raglan: {error.filename}: {error.strerror}" if error.filename else f"raglan: {error}",
            file=sys.stderr,
        )
        return 1
    except (raglan.Error, ImportError) as error:
        print(f"raglan: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
