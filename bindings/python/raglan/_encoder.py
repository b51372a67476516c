"""Published encoders of the BERT family."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from raglan import _core, _texts
from raglan._core import Tensor
from raglan._types import Error, Frozen, TensorLike

if TYPE_CHECKING:
    from raglan._model_files import ModelFiles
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


class Encoder(Frozen):
    """Sentence vectors, token states or scores from a BERT, RoBERTa, XLM-RoBERTa or DistilBERT model."""

    __module__ = "raglan"
    _packed: _core.PackedEncoder
    _files: ModelFiles

    def __init__(self) -> None:
        raise TypeError("an Encoder is made by Encoder.load")

    @classmethod
    def load(cls, folder: str | os.PathLike[str], *, device: object = None) -> Encoder:
        """If there is no folder of that name, it names a model on the Hugging Face hub."""
        from raglan._model_files import ModelFiles, find_folder  # Most programs never load one.

        encoder = cls.__new__(cls)
        found = find_folder(folder)
        encoder._files = ModelFiles(found.absolute())
        encoder._packed = _core.PackedEncoder.load(os.fsencode(found), device)
        if ModelFiles(found.absolute()) != encoder._files:
            raise Error(f"{folder}: it changed while it was read", "io_error")
        return encoder

    def encode(self, texts: str | Iterable[str], *, prompt: str | None = None) -> Floats:
        """A row for each text, or one vector for one text. `prompt` goes before each text."""
        prompt = self._default_prompt if prompt is None else _texts.checked_text("prompt", prompt)
        items = ((prompt + text,) for text in _texts.texts_in(texts))
        vectors = self._run(self.encode_ids, items, self.output_size)
        return vectors[0] if isinstance(texts, str) else vectors

    def score(self, pairs: Iterable[tuple[str, str] | list[str] | str]) -> Floats:
        """A score for each pair, or each lone text. With several labels, a row of them.

        A tuple of two texts is one pair, and gives its score alone.
        """
        scores = self._run(self.score_ids, self._pairs(pairs), self.num_labels)
        scores = scores[:, 0] if self.num_labels == 1 else scores
        return scores[0] if _texts.is_one_pair(pairs) else scores

    def encode_ids(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """A row for each sequence of `ids`, which has its special tokens and no padding."""
        return _core.PackedEncoder.encode(self._packed, *self._checked(ids, token_types))

    def token_states(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """A row for each token, with the LoD of `ids`."""
        return _core.PackedEncoder.token_states(self._packed, *self._checked(ids, token_types))

    def score_ids(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """A row of `num_labels` scores for each sequence."""
        return _core.PackedEncoder.score(self._packed, *self._checked(ids, token_types))

    def tokenize(self, texts: Iterable[str]) -> Tensor:
        """Ids for the methods above, cut at `max_tokens`. It adds no prompt."""
        return self._tokens([(text,) for text in _texts.texts_in(texts)]).ids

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
        return f"Encoder({str(self._files.folder)!r}, output_size={self.output_size}, device={self.device})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Encoder's packed weights suit only this process; load it in each")

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from raglan._tokenizer import Tokenizer

        return Tokenizer(self._files, self.max_tokens)

    @cached_property
    def _package_settings(self) -> dict[str, Any]:
        return self._files.settings("config_sentence_transformers.json")

    @cached_property
    def _prompts(self) -> dict[str, str]:
        saved = self._package_settings.get("prompts") or {}
        if not isinstance(saved, dict):
            raise Error(
                f"{self._files.folder}: its prompts are {saved!r:.60}, expected texts by name", "invalid_file"
            )
        return {name: _texts.checked_text(f"the prompt {name!r}", text or "") for name, text in saved.items()}

    @cached_property
    def _default_prompt(self) -> str:
        name = self._package_settings.get("default_prompt_name")
        # sentence-transformers always has those two, though they may be empty.
        if name not in (None, "query", "document", *self._prompts):
            raise Error(
                f"{self._files.folder}: its default_prompt_name {name!r} names no prompt", "invalid_file"
            )
        return self._prompts.get(name or "", "")

    @cached_property
    def _is_reranker(self) -> bool:
        config = self._files.settings("config.json")
        return (
            self.num_labels == 1
            or self._package_settings.get("model_type") == "CrossEncoder"
            or "sentence_transformers" in config
            or "sbert_ce_default_activation_function" in config
        )

    @cached_property
    def _pad_id(self) -> object:
        return self._files.settings("config.json").get("pad_token_id")

    def _checked(self, ids: Any, token_types: Any) -> tuple[Any, Any]:
        checked = _texts.ids_in("ids", ids), _texts.ids_in("token_types", token_types)
        _texts.check_not_padded(ids, self._pad_id)
        return checked

    def _pairs(self, pairs: Iterable[Any]) -> Iterator[tuple[str, ...]]:
        checked = _texts.pairs_in(pairs, self._is_reranker)
        return ((self._default_prompt + first, *rest) for first, *rest in checked)

    def _tokens(self, texts: list[tuple[str, ...]]) -> Tokens:
        tokens = self._tokenizer(texts)
        if tokens.cut:
            warnings.warn(TruncationWarning(tokens.cut, len(texts), self.max_tokens), stacklevel=3)
        return tokens

    def _types_in(self, tokens: Tokens) -> Tensor | None:
        return tokens.token_types if self.num_token_types > 1 else None

    def _run(self, method: Callable[..., Tensor], texts: Iterator[tuple[str, ...]], width: int) -> Floats:
        parts, cut = [np.empty((0, width), np.float32)], 0
        for batch in _texts.batches_of(texts, _TEXTS_AT_ONCE, lambda item: sum(map(len, item))):
            tokens = self._tokenizer(batch)
            result = method(tokens.ids, token_types=self._types_in(tokens))
            parts.append(result.to("cpu").numpy())
            cut += tokens.cut
        if cut:
            warnings.warn(TruncationWarning(cut, sum(map(len, parts)), self.max_tokens), stacklevel=3)
        return np.concatenate(parts)
