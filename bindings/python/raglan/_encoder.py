"""Published encoders of the BERT family."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from raglan import _core
from raglan._core import Tensor
from raglan._types import Error, TensorLike

if TYPE_CHECKING:
    from pathlib import Path

    from raglan._tokenizer import Tokenizer, Tokens

Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float32]]"
_TEXTS_AT_ONCE = 256


class TruncationWarning(UserWarning):
    """`count` texts were longer than the model's limit, and only their start was read."""

    __module__ = "raglan"

    def __init__(self, count: int, total: int, limit: int) -> None:
        super().__init__(count, total, limit)
        self.count = count

    def __str__(self) -> str:
        return "{:,} of {:,} texts went past the model's limit of {} tokens, and were cut".format(*self.args)


class Encoder:
    """Sentence vectors, token states or scores from a BERT, RoBERTa, XLM-RoBERTa or DistilBERT model."""

    __module__ = "raglan"
    _packed: _core.PackedEncoder
    _folder: Path

    def __init__(self) -> None:
        raise TypeError("an Encoder is made by Encoder.load")

    @classmethod
    def load(cls, folder: str | os.PathLike[str], *, device: object = None) -> Encoder:
        """If there is no folder of that name, it names a model on the Hugging Face hub."""
        from raglan._model_files import find_folder  # Most programs never load one.

        encoder = cls.__new__(cls)
        found = find_folder(folder)
        encoder._packed = _core.PackedEncoder.load(os.fsencode(found), device)
        encoder._folder = found.absolute()
        return encoder

    def encode(self, texts: str | Iterable[str], *, prompt: str | None = None) -> Floats:
        """A row for each text, or one vector for one text. `prompt` goes before each text."""
        prompt = self._tokenizer.default_prompt if prompt is None else prompt
        listed = [texts] if isinstance(texts, str) else texts
        checked = (prompt + _text(f"texts[{index}]", text) for index, text in enumerate(listed))
        vectors = self._run(self.encode_ids, checked, self.output_size)
        return vectors[0] if isinstance(texts, str) else vectors

    def score(self, pairs: Iterable[tuple[str, str] | list[str] | str]) -> Floats:
        """A score for each pair, or each lone text. With several labels, a row of them."""
        scores = self._run(self.score_ids, self._pairs(pairs), self.num_labels)
        return scores[:, 0] if self.num_labels == 1 else scores

    def encode_ids(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """A row for each sequence of `ids`, which has its special tokens and no padding."""
        return _core.PackedEncoder.encode(self._packed, _ragged(ids), _ragged(token_types))

    def token_states(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """A row for each token, with the LoD of `ids`."""
        return _core.PackedEncoder.token_states(self._packed, _ragged(ids), _ragged(token_types))

    def score_ids(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """A row of `num_labels` scores for each sequence."""
        return _core.PackedEncoder.score(self._packed, _ragged(ids), _ragged(token_types))

    def tokenize(self, texts: Iterable[str]) -> Tensor:
        """Ids for the methods above, cut at `max_tokens`. It adds no prompt."""
        listed = [texts] if isinstance(texts, str) else texts
        return self._tokens([_text(f"texts[{index}]", text) for index, text in enumerate(listed)]).ids

    def tokenize_pairs(
        self, pairs: Iterable[tuple[str, str] | list[str] | str]
    ) -> tuple[Tensor, Tensor | None]:
        """The `ids` and the `token_types` that `score` would give to `score_ids`."""
        tokens = self._tokens(list(self._pairs(pairs)))
        return tokens.ids, self._types_in(tokens)

    @property
    def hidden_size(self) -> int:
        return self._packed.hidden_size

    @property
    def output_size(self) -> int:
        return self._packed.output_size

    @property
    def num_labels(self) -> int:
        """0 if it has no head."""
        return self._packed.num_labels

    @property
    def num_token_types(self) -> int:
        """0 if it takes none."""
        return self._packed.num_token_types

    @property
    def max_tokens(self) -> int:
        return self._packed.max_tokens

    @property
    def device(self) -> str:
        return self._packed.device

    def __repr__(self) -> str:
        return f"Encoder({str(self._folder)!r}, output_size={self.output_size}, device={self.device})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Encoder's packed weights suit only this process; load it in each")

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from raglan._tokenizer import Tokenizer

        return Tokenizer(self._folder, self.max_tokens)

    def _pairs(self, pairs: Iterable[Any]) -> Iterator[str | tuple[str, str]]:
        if isinstance(pairs, str):
            raise Error("Encoder: pairs is one text, expected a list of pairs or of texts")
        prompt = self._tokenizer.default_prompt
        for index, pair in enumerate(pairs):
            name = f"pairs[{index}]"
            if isinstance(pair, str):
                yield prompt + _text(name, pair)
            elif hasattr(pair, "__len__") and len(pair) == 2:
                yield prompt + _text(f"{name}[0]", pair[0]), _text(f"{name}[1]", pair[1])
            else:
                raise Error(f"Encoder: {name} is {pair!r:.60}, expected two texts")

    def _tokens(self, texts: list[Any]) -> Tokens:
        tokens = self._tokenizer(texts)
        if tokens.cut:
            warnings.warn(TruncationWarning(tokens.cut, len(texts), self.max_tokens), stacklevel=3)
        return tokens

    def _types_in(self, tokens: Tokens) -> Tensor | None:
        return tokens.token_types if self.num_token_types > 1 else None

    def _run(self, method: Callable[..., Tensor], texts: Iterator[Any], width: int) -> Floats:
        parts, cut = [np.empty((0, width), np.float32)], 0
        while batch := list(islice(texts, _TEXTS_AT_ONCE)):
            tokens = self._tokenizer(batch)
            result = method(tokens.ids, token_types=self._types_in(tokens))
            parts.append(result.to("cpu").numpy())
            cut += tokens.cut
        if cut:
            warnings.warn(TruncationWarning(cut, sum(map(len, parts)), self.max_tokens), stacklevel=3)
        return np.concatenate(parts)


def _text(name: str, text: object) -> str:
    if not isinstance(text, str):
        raise Error(f"Encoder: {name} is of type {type(text).__name__}, expected str")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise Error(f"Encoder: {name} has a lone surrogate at {error.start}, so it is not Unicode") from None
    return text


def _ragged(ids: Any) -> Any:
    """Lists are texts here, whatever their lengths."""
    if not isinstance(ids, list | tuple) or not all(hasattr(text, "__len__") for text in ids):
        return ids
    values = np.array([value for text in ids for value in text] or np.empty(0, np.int64))
    return Tensor(values, lod=[np.cumsum([0, *map(len, ids)])])
