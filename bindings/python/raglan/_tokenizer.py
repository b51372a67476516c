"""From texts to token ids, cut as sentence-transformers cuts them.

The `tokenizers` package keeps all that it cuts off, and for a pair every combination of the pieces. So the
cutting is done here, and a long text is read only as far as its tokens are kept.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from raglan import _tokenizer_files
from raglan._core import Tensor
from raglan._model_files import ModelFiles
from raglan._types import Error

# A long text is tokenized a window of characters at a time. The margins on either side give each word of the
# window its context, and their own tokens are dropped.
_WINDOW, _MARGIN, _WIDE_MARGIN = 8192, 1024, 65536
_TEXTS_AT_ONCE = 64
_PLACEHOLDERS = (2**32 - 1, 2**32 - 2)  # In a template, the ids that stand for the first text and the second.


class Tokens(NamedTuple):
    ids: Tensor
    token_types: Tensor | None
    cut: int


class _Text:
    """A text's tokens, starting at the end that truncation keeps. `read_more` tokenizes another window."""

    def __init__(self, windows: Iterator[list[int]], most_kept: int) -> None:
        self._windows, self._most_kept = windows, most_kept
        self.ids: list[int] = []
        self.count = 0
        while self.count <= most_kept and self.read_more():
            pass

    def read_more(self) -> bool:
        if (window := next(self._windows, None)) is None:
            return False
        self.ids += window[: self._most_kept - len(self.ids)]
        self.count += len(window)
        return True


class Tokenizer:
    def __init__(self, files: ModelFiles, max_tokens: int) -> None:
        self._tokenizer, self._keeps_end, self._gives_types = _tokenizer_files.load(files)
        self._max_tokens = max_tokens
        self._templates = {count: self._template(count) for count in (1, 2)}

    def __call__(self, items: Sequence[tuple[str, ...]]) -> Tokens:
        """Each item is one text or a pair."""
        ids: list[int] = []
        types: list[int] = []
        offsets, cut = [0], 0
        texts = self._read(list(chain.from_iterable(items)))
        for item in items:
            parts = [next(texts) for _ in item]
            template = self._templates[len(parts)]
            counts = self._shares(parts, self._max_tokens - len(template) + len(parts))
            cut += any(count < part.count for part, count in zip(parts, counts, strict=True))
            kept = {
                placeholder: part.ids[:count][:: -1 if self._keeps_end else 1]
                for placeholder, part, count in zip(_PLACEHOLDERS, parts, counts, strict=False)
            }
            for token, token_type in template:
                run = kept.get(token, [token])
                ids += run
                types += [token_type] * len(run)
            offsets.append(len(ids))
        column = Tensor(np.array(ids, np.int32), lod=[offsets])
        return Tokens(
            column, Tensor(np.array(types, np.int32), column.lod) if self._gives_types else None, cut
        )

    def _template(self, texts: int) -> list[tuple[int, int]]:
        """The id and the type of each special token, with a placeholder where each text goes."""
        encodings = [self._tokenizer.encode("", add_special_tokens=False) for _ in range(texts)]
        for index, encoding in enumerate(encodings):
            encoding.truncate(0)
            encoding.pad(1, pad_id=_PLACEHOLDERS[index], pad_type_id=index)
        whole = self._tokenizer.post_process(*encodings)
        return list(zip(whole.ids, whole.type_ids, strict=True))

    def _shares(self, parts: list[_Text], room: int) -> list[int]:
        """How many tokens each text keeps.

        The longer text of a pair is truncated first, and keeps the extra token if the room is odd.
        """
        if room < 0:
            raise Error(
                f"Encoder: the model's limit of {self._max_tokens} tokens has no room for its special ones"
            )
        if len(parts) == 1:
            return [min(parts[0].count, room)]
        first, second = parts
        if room % 2 == 1 and min(first.count, second.count) > room // 2:
            while (first if first.count <= second.count else second).read_more():
                pass
        shorter = min(first.count, second.count, room // 2)
        longer = min(max(first.count, second.count), room - shorter)
        return [shorter, longer] if first.count <= second.count else [longer, shorter]

    def _read(self, texts: list[str]) -> Iterator[_Text]:
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            batch = texts[start : start + _TEXTS_AT_ONCE]
            short = [text for text in batch if len(text) <= _WINDOW]
            encodings = iter(self._tokenizer.encode_batch_fast(short, add_special_tokens=False))
            for text in batch:
                windows = iter([next(encodings).ids]) if len(text) <= _WINDOW else self._windows(text)
                yield _Text((ids[::-1] for ids in windows) if self._keeps_end else windows, self._max_tokens)

    def _windows(self, text: str) -> Iterator[list[int]]:
        starts = range(0, len(text) + 1, _WINDOW)
        count = 0
        for start in reversed(starts) if self._keeps_end else starts:
            ids, is_word_cut = self._window(text, start, _MARGIN)
            # A word's tokens can depend on both its ends. Past the limit, tokens are only counted.
            if is_word_cut and count < self._max_tokens:
                ids, _ = self._window(text, start, _WIDE_MARGIN)
            count += len(ids)
            yield ids

    def _window(self, text: str, start: int, margin: int) -> tuple[list[int], bool]:
        """The tokens that start in the window, and whether a word of theirs goes on past a margin."""
        first, end = max(start - margin, 0), start + _WINDOW + margin
        encoding: Any = self._tokenizer.encode(text[first:end], add_special_tokens=False)
        ids, words = encoding.ids, encoding.word_ids
        kept = [at for at, (begin, _) in enumerate(encoding.offsets) if 0 <= first + begin - start < _WINDOW]
        is_word_cut = bool(kept) and (
            (first > 0 and words[kept[0]] == words[0]) or (end < len(text) and words[kept[-1]] == words[-1])
        )
        return [ids[at] for at in kept], is_word_cut
