"""Converts texts to token ids, and truncates them as sentence-transformers does.

When the `tokenizers` package truncates, it stores all the overflowing tokens, and for a pair it stores every
combination of the overflowing pieces. So this module truncates instead, and tokenizes only as much of a long
text as it needs.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from raglan._core import Tensor
from raglan._errors import Error
from raglan._text import tokenizer_loader
from raglan._text.model_files import ModelFiles

# A long text is tokenized a window of characters at a time. The margins on either side give each word of the
# window its context, and their own tokens are dropped.
_WINDOW, _MARGIN, _WIDE_MARGIN = 8192, 1024, 65536
_BATCH_SIZE = 64
_PLACEHOLDERS = (2**32 - 1, 2**32 - 2)  # These ids stand for the first and the second text in a template.


class Tokens(NamedTuple):
    ids: Tensor
    token_types: Tensor | None
    num_truncated: int


class _TokenStream:
    """A text's tokens, starting at the end that truncation keeps. `read_more` tokenizes another window."""

    def __init__(self, windows: Iterator[list[int]], max_tokens: int) -> None:
        self._windows, self._max_tokens = windows, max_tokens
        self.ids: list[int] = []
        self.count = 0
        while self.count <= max_tokens and self.read_more():
            pass

    def read_more(self) -> bool:
        if (window := next(self._windows, None)) is None:
            return False
        self.ids += window[: self._max_tokens - len(self.ids)]
        self.count += len(window)
        return True


class Tokenizer:
    def __init__(self, files: ModelFiles, max_tokens: int) -> None:
        self._tokenizer, self._truncates_left, self._has_token_types = tokenizer_loader.load(files)
        self._max_tokens = max_tokens
        self._templates = {count: self._template(count) for count in (1, 2)}

    def __call__(self, items: Sequence[tuple[str, ...]]) -> Tokens:
        """Tokenizes the items, each of which is one text or a pair."""
        ids: list[int] = []
        types: list[int] = []
        offsets, num_truncated = [0], 0
        texts = self._read(list(chain.from_iterable(items)))
        for item in items:
            parts = [next(texts) for _ in item]
            template = self._templates[len(parts)]
            counts = self._truncated_lengths(parts, self._max_tokens - len(template) + len(parts))
            num_truncated += any(count < part.count for part, count in zip(parts, counts, strict=True))
            text_ids = {
                placeholder: part.ids[:count][:: -1 if self._truncates_left else 1]
                for placeholder, part, count in zip(_PLACEHOLDERS, parts, counts, strict=False)
            }
            for token, token_type in template:
                run = text_ids.get(token, [token])
                ids += run
                types += [token_type] * len(run)
            offsets.append(len(ids))
        column = Tensor(np.array(ids, np.int32), lod=[offsets])
        return Tokens(
            column,
            Tensor(np.array(types, np.int32), column.lod) if self._has_token_types else None,
            num_truncated,
        )

    def _template(self, texts: int) -> list[tuple[int, int]]:
        """Returns the id and the type of each special token, with a placeholder where each text goes."""
        encodings = [self._tokenizer.encode("", add_special_tokens=False) for _ in range(texts)]
        for index, encoding in enumerate(encodings):
            encoding.truncate(0)
            encoding.pad(1, pad_id=_PLACEHOLDERS[index], pad_type_id=index)
        whole = self._tokenizer.post_process(*encodings)
        return list(zip(whole.ids, whole.type_ids, strict=True))

    def _truncated_lengths(self, parts: list[_TokenStream], budget: int) -> list[int]:
        """Returns how many tokens each text keeps, out of `budget` in all.

        The longer text of a pair is truncated first, and keeps the extra token if the budget is odd.
        """
        if budget < 0:
            raise Error(
                f"Encoder: the model's limit of {self._max_tokens} tokens has no room for its special ones"
            )
        if len(parts) == 1:
            return [min(parts[0].count, budget)]
        first, second = parts
        if budget % 2 == 1 and min(first.count, second.count) > budget // 2:
            while (first if first.count <= second.count else second).read_more():
                pass
        shorter = min(first.count, second.count, budget // 2)
        longer = min(max(first.count, second.count), budget - shorter)
        return [shorter, longer] if first.count <= second.count else [longer, shorter]

    def _read(self, texts: list[str]) -> Iterator[_TokenStream]:
        for start in range(0, len(texts), _BATCH_SIZE):
            batch = texts[start : start + _BATCH_SIZE]
            short = [text for text in batch if len(text) <= _WINDOW]
            encodings = iter(self._tokenizer.encode_batch_fast(short, add_special_tokens=False))
            for text in batch:
                windows = iter([next(encodings).ids]) if len(text) <= _WINDOW else self._windows(text)
                yield _TokenStream(
                    (ids[::-1] for ids in windows) if self._truncates_left else windows, self._max_tokens
                )

    def _windows(self, text: str) -> Iterator[list[int]]:
        starts = range(0, len(text) + 1, _WINDOW)
        count = 0
        for start in reversed(starts) if self._truncates_left else starts:
            ids, is_word_split = self._window(text, start, _MARGIN)
            # A word's tokens can depend on both its ends, so a split word needs a wider margin. That does not
            # matter past the limit, where tokens are only counted.
            if is_word_split and count < self._max_tokens:
                ids, _ = self._window(text, start, _WIDE_MARGIN)
            count += len(ids)
            yield ids

    def _window(self, text: str, start: int, margin: int) -> tuple[list[int], bool]:
        """Returns the tokens that start in the window, and whether any of their words crosses a margin."""
        first, end = max(start - margin, 0), start + _WINDOW + margin
        encoding: Any = self._tokenizer.encode(text[first:end], add_special_tokens=False)
        ids, words = encoding.ids, encoding.word_ids
        inside = [
            at for at, (begin, _) in enumerate(encoding.offsets) if 0 <= first + begin - start < _WINDOW
        ]
        is_word_split = bool(inside) and (
            (first > 0 and words[inside[0]] == words[0])
            or (end < len(text) and words[inside[-1]] == words[-1])
        )
        return [ids[at] for at in inside], is_word_split
