"""`Tokenizer`, which turns texts into ragged tensors of token ids."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple, NoReturn

from raglan import _core
from raglan._core import Tensor
from raglan._frozen import Frozen
from raglan._text import inputs


class Tokens(NamedTuple):
    """Each tensor is `int32`, with a row for each token and a sequence for each text, pair or window."""

    ids: Tensor
    token_types: Tensor | None
    """None if the model's folder says that it takes no token types."""
    offsets: Tensor | None
    """Where each token begins and ends, as indices into its text.

    `[CLS]` and the like, and the tokens of the prefix, have 0 and 0.
    """
    word_ids: Tensor | None
    """Which word of its text each token is part of.

    `[CLS]` and the like, and the tokens of the prefix, have -1.
    """
    sequence_ids: Tensor | None
    """0 for a token of the first text, 1 for one of the second, and -1 for `[CLS]` and the like."""
    num_truncated: int


Tokens.__module__ = "raglan"


class Tokenizer(Frozen):
    """Gives the token ids that transformers gives, with no padding."""

    __module__ = "raglan"
    _loaded: _core.LoadedTokenizer
    _path: str

    def __init__(self) -> None:
        raise TypeError("a Tokenizer is made by Tokenizer.load")

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        revision: str | None = None,
        cache_folder: str | os.PathLike[str] | None = None,
        local_files_only: bool = False,
        token: str | bool | None = None,
    ) -> Tokenizer:
        """Loads a model's folder or a `tokenizer.json`, or else that model on the Hugging Face hub."""
        from raglan._text.hub import HubOptions, find_folder

        found = find_folder(
            path, HubOptions(revision, cache_folder, local_files_only, token), has_weights=False
        )
        tokenizer = cls.__new__(cls)
        tokenizer._loaded, tokenizer._path = _core.LoadedTokenizer.load(os.fsencode(found)), str(found)
        return tokenizer

    def tokenize(
        self,
        texts: str | Iterable[str],
        second_texts: str | Iterable[str] | None = None,
        *,
        prefix: str = "",
        max_tokens: int | None = None,
        overlap: int | None = None,
        add_special_tokens: bool = True,
        offsets: bool = False,
    ) -> Tokens:
        """Tokenizes each text, or each pair of a text and a second text. `prefix` is put before each first
        text.

        A sequence is truncated to `max_tokens`. With `overlap` it is instead cut into windows that share that
        many tokens, and the LoD has two levels. `offsets` asks for `offsets`, `word_ids` and `sequence_ids`.
        """
        first = tuple(inputs.texts_in(texts, "Tokenizer: texts"))
        second = (
            None if second_texts is None else tuple(inputs.texts_in(second_texts, "Tokenizer: second_texts"))
        )
        before = inputs.checked_text("Tokenizer: prefix", prefix).encode()
        return Tokens(
            *self._loaded.tokenize(first, second, before, max_tokens, overlap, add_special_tokens, offsets)
        )

    @property
    def vocab_size(self) -> int:
        """One more than the highest id."""
        return self._loaded.vocab_size

    def token_of(self, id: int) -> str | None:
        """Returns the token as the vocabulary spells it, such as "##ing"."""
        return self._loaded.token_of(id)

    def id_of(self, token: str) -> int | None:
        """Returns None if the vocabulary has no such token."""
        return self._loaded.id_of(inputs.checked_text("Tokenizer: token", token).encode())

    def __repr__(self) -> str:
        return f"Tokenizer({self._path!r}, vocab_size={self.vocab_size})"

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Tokenizer cannot be pickled; load it in each process")
