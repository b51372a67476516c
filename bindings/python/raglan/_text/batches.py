"""Tokenizes the texts of one call in batches, and counts those that are truncated."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

from raglan._core import Tensor
from raglan._text import inputs
from raglan._text.optional import import_optional
from raglan._text.results import Floats
from raglan._text.tokenizer import Tokenizer, Tokens


class TruncationWarning(UserWarning):
    """Warns that `count` texts were longer than the model's limit, and were truncated."""

    __module__ = "raglan"

    def __init__(self, count: int, total: int, limit: int) -> None:
        super().__init__(count, total, limit)
        self.count = count

    def __str__(self) -> str:
        return "{:,} of {:,} texts went past the model's limit of {} tokens, and were cut".format(*self.args)


def tokenized(
    tokenizer: Tokenizer, items: Iterable[tuple[str, ...]], batch_size: int, **options: Any
) -> Iterator[Tokens]:
    """Each item is one text or a pair. One warning at the end counts the truncated ones."""
    total = num_truncated = 0
    for batch in inputs.batches_of(items, batch_size, lambda item: sum(map(len, item))):
        total += len(batch)
        for _, alike in groupby(batch, len):
            tokens = tokenizer.tokenize(*zip(*alike, strict=True), **options)
            num_truncated += tokens.num_truncated
            yield tokens
    if num_truncated:
        warning = TruncationWarning(num_truncated, total, options["max_tokens"])
        warnings.warn(warning, stacklevel=_depth_of_caller())


def rows_from(method: Callable[..., Tensor], tokenized: Iterable[Tokens], width: int) -> Floats:
    """Calls `method` on each batch, and joins the rows that it returns."""
    parts = [method(tokens.ids, token_types=tokens.token_types).to("cpu").numpy() for tokens in tokenized]
    return np.concatenate([np.empty((0, width), np.float32), *parts])


def with_progress(
    items: Iterable[tuple[str, ...]], given: object, shows: bool | None
) -> Iterable[tuple[str, ...]]:
    """`given` is the user's argument, which may know how many items there are."""
    if not shows:
        return items
    total = len(given) if hasattr(given, "__len__") and not isinstance(given, str) else None
    shown: Iterable[tuple[str, ...]] = import_optional("tqdm").tqdm(items, total=total, unit=" texts")
    return shown


def _depth_of_caller() -> int:
    """Returns the `stacklevel` of the first frame outside this package."""
    depth = 1
    while sys._getframe(depth).f_globals.get("__package__") == __package__:
        depth += 1
    return depth
