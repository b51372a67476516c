"""Validates and batches the texts, the pairs of texts and the token ids that `Encoder` takes."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar, cast

import numpy as np

from raglan._convert import containers, detect
from raglan._core import Tensor
from raglan._errors import Error

_Item = TypeVar("_Item")
_Method = TypeVar("_Method", bound=Callable[..., Any])
_MAX_BATCH_CHARACTERS = 1 << 24


def with_aliases(method: _Method) -> _Method:
    """sentence-transformers calls the first argument `inputs`, and used to call it `sentences`."""

    @functools.wraps(method)
    def call(self: object, *arguments: object, **options: object) -> object:
        aliased = [options.pop(name) for name in ("inputs", "sentences") if name in options]
        return method(self, *arguments, *aliased, **options)

    return cast(_Method, call)


def texts_in(texts: Any, name: str = "Encoder: texts") -> Iterator[str]:
    if isinstance(texts, str):
        return iter([checked_text(name, texts)])
    if hasattr(texts, "_fields"):
        raise Error(f"{name} is a {type(texts).__name__}, a named tuple; give one of its fields")
    return (
        text if type(text) is str and text.isascii() else checked_text(f"{name}[{index}]", text)
        for index, text in enumerate(_items(name, texts, "a text or a list of texts"))
    )


def is_one_pair(pairs: Any) -> bool:
    return isinstance(pairs, tuple) and len(pairs) == 2 and all(isinstance(text, str) for text in pairs)


def is_two_texts(pairs: Any) -> bool:
    """sentence-transformers takes any such sequence as one pair."""
    is_sequence = isinstance(pairs, list | tuple) or (isinstance(pairs, np.ndarray) and pairs.ndim == 1)
    return is_sequence and len(pairs) == 2 and all(isinstance(text, str) for text in pairs)


def pairs_in(pairs: Any, is_reranker: bool) -> Iterator[tuple[str, ...]]:
    """Returns an iterator over validated tuples, each of two texts or of one."""
    items = _items(
        "Encoder: pairs", [pairs] if is_one_pair(pairs) else pairs, "a pair, or a list of pairs or of texts"
    )
    start = list(islice(items, 3))
    if is_reranker and len(start) == 2 and isinstance(start[0], str):
        raise Error(
            "Encoder: pairs holds two texts, which may be one pair or two single texts; "
            "give (query, document) or [(text,), (text,)]"
            if isinstance(start[1], str)
            else f"Encoder: pairs holds a text and a {type(start[1]).__name__}; "
            "for one query, give [(query, document) for document in documents]"
        )
    return (_pair(f"Encoder: pairs[{index}]", pair) for index, pair in enumerate(chain(start, items)))


def checked_text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise Error(f"{name} is of type {type(text).__name__}, expected str")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Error(f"{name} has a lone surrogate at {error.start}, so it is not Unicode") from None
    return text


def checked_count(name: str, count: Any, most: float = math.inf) -> int:
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= most:
        expected = "above 0" if most == math.inf else f"from 1 to {most}"
        raise Error(f"Encoder: {name} is {count!r:.60}, expected a whole number {expected}")
    return int(count)


def ids_in(name: str, ids: Any) -> Any:
    """Validates token ids. Nested lists become sequences, even if they all have the same length."""
    is_list = isinstance(ids, list | tuple)
    is_text = isinstance(ids, str) or (isinstance(ids, np.ndarray) and ids.dtype.kind in "SUT")
    if is_text or (is_list and any(isinstance(item, str) for item in ids)):
        raise Error(f"Encoder: {name} holds text, expected token ids; tokenize makes them")
    containers.check_not_record(f"Encoder: {name}", ids)
    if isinstance(ids, tuple) and len(ids) == 2 and isinstance(ids[0], Tensor) and ids[0].lod:
        raise Error(
            f"Encoder: {name} is the tuple that tokenize_pairs returns; unpack it, and pass the second as "
            "token_types"
        )
    if not is_list or not all(hasattr(item, "__len__") for item in ids):
        return ids
    if not all(isinstance(item, list | tuple) or type(item) is np.ndarray for item in ids):
        return Tensor.from_sequences(ids)
    values = np.array([value for item in ids for value in item] or np.empty(0, np.int64))
    if values.dtype.kind in "SU":
        raise Error(f"Encoder: {name} holds text, expected token ids; tokenize makes them")
    return Tensor(values, lod=[np.cumsum([0, *map(len, ids)])])


def batches_of(
    items: Iterable[_Item], count: int, characters: Callable[[_Item], int]
) -> Iterator[list[_Item]]:
    """Groups the items into lists of `count`. A list ends early if its texts are very long."""
    batch: list[_Item] = []
    size = 0
    for item in items:
        batch.append(item)
        size += characters(item)
        if len(batch) == count or size >= _MAX_BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _items(name: str, value: Any, expected: str) -> Iterator[Any]:
    items = containers.items_of(name, value, expected)
    if not hasattr(value, "to_pylist") or not detect.is_arrow(value):
        return items
    return (scalar.as_py() for scalar in items)


def _pair(name: str, pair: Any) -> tuple[str, ...]:
    if isinstance(pair, str):
        return (checked_text(name, pair),)
    if isinstance(pair, np.void):  # A row of a structured array.
        pair = pair.tolist()
    texts = list(_items(name, pair, "two texts"))
    if len(texts) not in (1, 2):
        raise Error(f"{name} has {len(texts)} items, expected two texts")
    return tuple(checked_text(f"{name}[{index}]", text) for index, text in enumerate(texts))
