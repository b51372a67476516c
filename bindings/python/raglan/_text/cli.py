"""Parses the arguments of `python -m raglan`, runs the command, and reports its errors."""

from __future__ import annotations

import argparse
import os
import sys
from contextlib import suppress
from typing import NoReturn, get_args

from raglan._core import set_num_threads
from raglan._errors import Error, printable
from raglan._text import commands
from raglan._text.records import FORMATS, open_records
from raglan._types import Precision

_DESCRIPTION = "Sentence vectors for the lines of a text file, or the records of a table."


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _character(text: str) -> str:
    character = text.replace("\\t", "\t")
    if len(character) != 1 or character in '"\r\n ':
        raise argparse.ArgumentTypeError(f"{text!r} cannot separate cells")
    return character


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError(f"{name!r} is not the name of an encoding") from None
    return name


def _parser() -> argparse.ArgumentParser:
    common = _Parser(add_help=False)
    common.add_argument(
        "file",
        metavar="FILE",
        help="one text a line, or CSV, TSV, JSON Lines or Parquet; - is the standard input",
    )
    common.add_argument("--format", choices=FORMATS, help="by default, what the file's extension says")
    common.add_argument(
        "--column", action="append", default=[], help="the column of texts; several are joined by spaces"
    )
    common.add_argument("--id", help="the column that identifies a record (default: its number)")
    common.add_argument(
        "--no-header", action="store_true", help="the first row is a record, and the columns are 1, 2, ..."
    )
    common.add_argument("--delimiter", type=_character, help="what separates cells (default: detected)")
    common.add_argument(
        "--encoding", type=_encoding, help="such as windows-1252; UTF-8 and UTF-16 are detected"
    )
    common.add_argument(
        "--model",
        default="sentence-transformers/all-MiniLM-L6-v2",
        help="a folder, or a name on the Hugging Face hub (default: %(default)s)",
    )
    common.add_argument(
        "--prompt",
        help="put before each text, such as 'passage: ' for E5 (default: the model's saved prompt)",
    )
    common.add_argument(
        "--precision",
        choices=get_args(Precision),
        default="float32",
        help="the precision of the matrix products; int8 is the fastest (default: %(default)s)",
    )
    common.add_argument("--device", default="cpu", help="cpu, cuda or opencl (default: %(default)s)")
    common.add_argument("--threads", type=_positive, help="by default, one for each CPU")

    parser = _Parser("python -m raglan", description=_DESCRIPTION, allow_abbrev=False)
    subparsers = parser.add_subparsers(required=True, metavar="{embed,search}")
    embed = subparsers.add_parser(
        "embed", parents=[common], allow_abbrev=False, help="write a vector for each text"
    )
    embed.add_argument(
        "-o", "--out", "--output", dest="output", required=True, help="a .npy file, whose row i is text i"
    )
    embed.set_defaults(run=commands.embed)
    search = subparsers.add_parser(
        "search", parents=[common], allow_abbrev=False, help="print the nearest texts"
    )
    search.add_argument("query", metavar="QUERY")
    search.add_argument(
        "--top", type=_positive, default=5, help="how many matches to print (default: %(default)s)"
    )
    search.add_argument("--vectors", help="what embed wrote for this file and model, to save the time")
    search.add_argument(
        "--query-prompt",
        help="put before the query, such as 'query: ' for E5 (default: the model's saved prompt)",
    )
    search.add_argument("--rerank", metavar="MODEL", help="a reranker, which orders the nearest texts again")
    search.add_argument(
        "--candidates",
        type=_positive,
        default=50,
        help="how many texts the reranker sees (default: %(default)s)",
    )
    search.add_argument("--json", action="store_true", help="print a JSON object for each match")
    search.set_defaults(run=commands.search)
    return parser


def main() -> int:
    args = _parser().parse_args()
    with suppress(AttributeError):
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        set_num_threads(args.threads or 0)
        with open_records(args) as records:
            args.run(args, records)
    except BrokenPipeError:
        # Python flushes stdout again at exit, which would fail on the closed pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        print(f"raglan: {printable(cause)}", file=sys.stderr)
        return 1
    except (Error, ImportError) as error:
        print(f"raglan: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
