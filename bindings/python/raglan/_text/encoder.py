"""`Encoder`, which runs pretrained models of the BERT family."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from raglan import _core
from raglan._core import Tensor
from raglan._errors import Error
from raglan._frozen import Frozen
from raglan._text import inputs
from raglan._types import Precision, TensorLike, precision_in_repr

if TYPE_CHECKING:
    from raglan._text.model_files import ModelFiles
    from raglan._text.tokenizer import Tokenizer, Tokens

Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.float32]]"
_BATCH_SIZE = 256


class TruncationWarning(UserWarning):
    """Warns that `count` texts were longer than the model's limit, and were truncated."""

    __module__ = "raglan"

    def __init__(self, count: int, total: int, limit: int) -> None:
        super().__init__(count, total, limit)
        self.count = count

    def __str__(self) -> str:
        return "{:,} of {:,} texts went past the model's limit of {} tokens, and were cut".format(*self.args)


class Encoder(Frozen):
    """Computes sentence vectors, token states or scores with BERT, RoBERTa, XLM-RoBERTa or DistilBERT."""

    __module__ = "raglan"
    _packed: _core.PackedEncoder
    _files: ModelFiles

    def __init__(self) -> None:
        raise TypeError("an Encoder is made by Encoder.load")

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, precision: Precision = "float32", device: object = None
    ) -> Encoder:
        """Loads a model from a folder, or from the Hugging Face hub if no folder has that name.

        `precision` is the arithmetic of the matrix products. "int8" is the fastest, and needs no calibration.
        """
        # These are imported here, because most programs never load a model.
        from raglan._text.hub import find_folder
        from raglan._text.model_files import ModelFiles

        encoder = cls.__new__(cls)
        found = find_folder(folder)
        encoder._files = ModelFiles(found.absolute())
        encoder._packed = _core.PackedEncoder.load(os.fsencode(found), device, precision)
        if ModelFiles(found.absolute()) != encoder._files:
            raise Error(f"{folder}: it changed while it was read", "io_error")
        return encoder

    def encode(self, texts: str | Iterable[str], *, prompt: str | None = None) -> Floats:
        """Returns a row for each text, or one vector for a single text. `prompt` is put before each text."""
        prompt = self._default_prompt if prompt is None else inputs.checked_text("prompt", prompt)
        items = ((prompt + text,) for text in inputs.texts_in(texts))
        vectors = self._run(self.encode_ids, items, self.output_size)
        return vectors[0] if isinstance(texts, str) else vectors

    def score(self, pairs: Iterable[tuple[str, str] | list[str] | str]) -> Floats:
        """Returns a score for each pair or single text, or a row of scores if the model has several labels.

        A tuple of two texts is one pair, and its result has no batch dimension.
        """
        scores = self._run(self.score_ids, self._pairs(pairs), self.num_labels)
        scores = scores[:, 0] if self.num_labels == 1 else scores
        return scores[0] if inputs.is_one_pair(pairs) else scores

    def encode_ids(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """Returns a row for each sequence of `ids`, which must have its special tokens and no padding."""
        return _core.PackedEncoder.encode(self._packed, *self._checked_ids(ids, token_types))

    def token_states(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """Returns a row for each token, with the LoD of `ids`."""
        return _core.PackedEncoder.token_states(self._packed, *self._checked_ids(ids, token_types))

    def score_ids(
        self, ids: TensorLike | list[list[int]], *, token_types: TensorLike | None = None
    ) -> Tensor:
        """Returns a row of `num_labels` scores for each sequence."""
        return _core.PackedEncoder.score(self._packed, *self._checked_ids(ids, token_types))

    def tokenize(self, texts: Iterable[str]) -> Tensor:
        """Returns the token ids of the texts, truncated to `max_tokens`. No prompt is added."""
        return self._tokenize([(text,) for text in inputs.texts_in(texts)]).ids

    def tokenize_pairs(
        self, pairs: Iterable[tuple[str, str] | list[str] | str]
    ) -> tuple[Tensor, Tensor | None]:
        """Returns the `ids` and the `token_types` that `score` would pass to `score_ids`."""
        tokens = self._tokenize(list(self._pairs(pairs)))
        return tokens.ids, self._token_types_of(tokens)

    @property
    def hidden_size(self) -> int:
        return self._packed.hidden_size

    @property
    def output_size(self) -> int:
        return self._packed.output_size

    @property
    def num_labels(self) -> int:
        """The number of scores for each sequence, or 0 if the model has no classification head."""
        return self._packed.num_labels

    @property
    def num_token_types(self) -> int:
        """The number of token types, or 0 if the model takes none."""
        return self._packed.num_token_types

    @property
    def max_tokens(self) -> int:
        return self._packed.max_tokens

    @property
    def precision(self) -> Precision:
        return self._packed.precision

    @property
    def device(self) -> str:
        return self._packed.device

    def __repr__(self) -> str:
        settings = f"output_size={self.output_size}{precision_in_repr(self.precision)}, device={self.device}"
        return f"Encoder({str(self._files.folder)!r}, {settings})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("an Encoder's packed weights suit only this process; load it in each")

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        from raglan._text.tokenizer import Tokenizer

        return Tokenizer(self._files, self.max_tokens)

    @cached_property
    def _sentence_transformers_config(self) -> dict[str, Any]:
        return self._files.settings("config_sentence_transformers.json")

    @cached_property
    def _prompts(self) -> dict[str, str]:
        saved = self._sentence_transformers_config.get("prompts") or {}
        if not isinstance(saved, dict):
            raise Error(
                f"{self._files.folder}: its prompts are {saved!r:.60}, expected texts by name", "invalid_file"
            )
        return {name: inputs.checked_text(f"the prompt {name!r}", text or "") for name, text in saved.items()}

    @cached_property
    def _default_prompt(self) -> str:
        name = self._sentence_transformers_config.get("default_prompt_name")
        # sentence-transformers always defines the prompts "query" and "document", though they may be empty.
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
            or self._sentence_transformers_config.get("model_type") == "CrossEncoder"
            or "sentence_transformers" in config
            or "sbert_ce_default_activation_function" in config
        )

    @cached_property
    def _pad_id(self) -> object:
        return self._files.settings("config.json").get("pad_token_id")

    def _checked_ids(self, ids: Any, token_types: Any) -> tuple[Any, Any]:
        checked = inputs.ids_in("ids", ids), inputs.ids_in("token_types", token_types)
        inputs.check_not_padded(ids, self._pad_id)
        return checked

    def _pairs(self, pairs: Iterable[Any]) -> Iterator[tuple[str, ...]]:
        checked = inputs.pairs_in(pairs, self._is_reranker)
        return ((self._default_prompt + first, *rest) for first, *rest in checked)

    def _tokenize(self, texts: list[tuple[str, ...]]) -> Tokens:
        tokens = self._tokenizer(texts)
        if tokens.num_truncated:
            warnings.warn(TruncationWarning(tokens.num_truncated, len(texts), self.max_tokens), stacklevel=3)
        return tokens

    def _token_types_of(self, tokens: Tokens) -> Tensor | None:
        return tokens.token_types if self.num_token_types > 1 else None

    def _run(self, method: Callable[..., Tensor], texts: Iterator[tuple[str, ...]], width: int) -> Floats:
        parts, num_truncated = [np.empty((0, width), np.float32)], 0
        for batch in inputs.batches_of(texts, _BATCH_SIZE, lambda item: sum(map(len, item))):
            tokens = self._tokenizer(batch)
            result = method(tokens.ids, token_types=self._token_types_of(tokens))
            parts.append(result.to("cpu").numpy())
            num_truncated += tokens.num_truncated
        if num_truncated:
            warnings.warn(
                TruncationWarning(num_truncated, sum(map(len, parts)), self.max_tokens), stacklevel=3
            )
        return np.concatenate(parts)
