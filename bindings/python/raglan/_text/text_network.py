"""The part of `Encoder` that loads a model, holds its settings for texts, and tokenizes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

from raglan import _core
from raglan._core import Tensor
from raglan._errors import Error
from raglan._ops import concat
from raglan._text import batches, inputs, results
from raglan._text.network import Network
from raglan._text.tokenizer import Tokenizer, Tokens
from raglan._types import Precision

if TYPE_CHECKING:
    from raglan._text.chat import ChatTemplate

_Self = TypeVar("_Self", bound="TextNetwork")
_BATCH_SIZE = 256


class TextNetwork(Network):
    _prompts: dict[str, str]
    _default_prompt_name: str | None
    _similarity_fn_name: str
    _chat: ChatTemplate | None
    _max_tokens: int
    _truncate_dim: int | None
    _activation_fn: Callable[[Any], Any] | None

    @classmethod
    def load(
        cls: type[_Self],
        folder: str | os.PathLike[str],
        *,
        precision: Precision = "float32",
        device: object = None,
        revision: str | None = None,
        cache_folder: str | os.PathLike[str] | None = None,
        local_files_only: bool = False,
        token: str | bool | None = None,
        prompts: Mapping[str, str] | None = None,
        default_prompt_name: str | None = None,
        similarity_fn_name: str | None = None,
        truncate_dim: int | None = None,
        max_tokens: int | None = None,
        max_length: int | None = None,
        activation_fn: Callable[[Any], Any] | None = None,
        ignore_chat_template: bool = False,
    ) -> _Self:
        """Loads a model from a folder, or from the Hugging Face hub if no folder has that name.

        `precision` is the arithmetic of the matrix products. "int8" is the fastest, and needs no calibration.
        `ignore_chat_template` tokenizes texts as they are, where sentence-transformers would wrap them in a
        template. The other arguments mean what they do there, where `max_tokens` is called `max_length`.
        """
        from concurrent.futures import ThreadPoolExecutor

        from raglan._text.hub import HubOptions, find_folder
        from raglan._text.model_files import ModelFiles

        self = cls.__new__(cls)
        found = find_folder(folder, HubOptions(revision, cache_folder, local_files_only, token))
        self._files = ModelFiles(found.absolute())
        # The vocabulary is read on another thread, because a large one takes as long as the weights.
        with ThreadPoolExecutor(1) as pool:
            reading = pool.submit(self._read_text_files, found, ignore_chat_template)
            self._packed = _core.PackedEncoder.load(os.fsencode(found), device, precision)
            reading.result()
        if ModelFiles(found.absolute()) != self._files:
            raise Error(f"{folder}: it changed while it was read", "io_error")

        for name, text in (prompts or {}).items():
            self._prompts[name] = inputs.checked_text(f"Encoder: prompts[{name!r}]", text)
        if default_prompt_name is not None:
            self._prompt(None, default_prompt_name)
            self._default_prompt_name = default_prompt_name
        saved_similarity = self._sentence_transformers_config.get("similarity_fn_name")
        self._similarity_fn_name = str(saved_similarity or "cosine")
        if similarity_fn_name is not None:
            # sentence-transformers also takes its enum SimilarityFunction.
            self._similarity_fn_name = str(getattr(similarity_fn_name, "value", similarity_fn_name))
            results.check_similarity(self._similarity_fn_name)
        self._truncate_dim = (
            None if truncate_dim is None else inputs.checked_count("truncate_dim", truncate_dim)
        )
        self._activation_fn = activation_fn
        self._max_tokens = self._packed.max_tokens
        if max_length is not None and max_tokens is not None:
            raise Error("Encoder: max_tokens and max_length are the same setting; give only one")
        for name, count in [("max_tokens", max_tokens), ("max_length", max_length)]:
            if count is not None:
                self._max_tokens = inputs.checked_count(name, count, self._packed.max_positions)
        return self

    def tokenize(self, texts: Iterable[str]) -> Tensor:
        """Returns the token ids of the texts, truncated to `max_tokens`.

        The model's chat template is applied if it has one, but no prompt is added.
        """
        return self._joined(((text,) for text in inputs.texts_in(texts)), "")[0]

    def tokenize_pairs(
        self, pairs: Iterable[tuple[str, str] | list[str] | str]
    ) -> tuple[Tensor, Tensor | None]:
        """Returns the `ids` and the `token_types` that `score` would pass to `score_ids`."""
        return self._joined(inputs.pairs_in(pairs, self._is_reranker), self._prompt())

    @property
    def tokenizer(self) -> Tokenizer:
        """The model's tokenizer. If its files could not be read, this raises the reason."""
        if isinstance(self._tokenizer, Error):
            raise Error(str(self._tokenizer), self._tokenizer.code)
        return self._tokenizer

    @property
    def max_tokens(self) -> int:
        """The length at which texts are truncated. It is the one setting that can be changed."""
        return self._max_tokens

    @max_tokens.setter
    def max_tokens(self, count: int) -> None:
        self._max_tokens = inputs.checked_count("max_tokens", count, self._packed.max_positions)

    @property
    def max_seq_length(self) -> int:
        """The name that sentence-transformers has for `max_tokens`."""
        return self._max_tokens

    @max_seq_length.setter
    def max_seq_length(self, length: int) -> None:
        self._max_tokens = inputs.checked_count("max_seq_length", length, self._packed.max_positions)

    @property
    def prompts(self) -> Mapping[str, str]:
        """The texts that `prompt_name` can name."""
        return MappingProxyType({"query": "", "document": "", **self._prompts})

    @property
    def default_prompt_name(self) -> str | None:
        return self._default_prompt_name

    @property
    def similarity_fn_name(self) -> str:
        """One of "cosine", "dot", "euclidean" and "manhattan"."""
        results.check_similarity(self._similarity_fn_name)
        return self._similarity_fn_name

    def _read_text_files(self, folder: Path, ignore_chat_template: bool) -> None:
        self._prompts, self._default_prompt_name, self._chat = {}, None, None
        try:
            self._prompts, self._default_prompt_name, has_chat = _core.read_prompts(os.fsencode(folder))
            self._tokenizer = Tokenizer.load(folder)
            if has_chat and not ignore_chat_template:
                from raglan._text.chat import ChatTemplate

                self._chat = ChatTemplate(self._files, self._tokenizer)
        except Error as error:
            if error.code == "out_of_memory":
                raise
            self._tokenizer = Error(f"{error}, so this encoder takes only token ids", error.code)

    def _check_device(self, device: object) -> None:
        if device is not None and str(device) not in (self.device, self.device.removesuffix(":0")):
            raise Error(
                f"Encoder: device is {device!r:.60}, but the model is on {self.device}; give it to "
                "Encoder.load"
            )

    def _prompt(self, prompt: str | None = None, name: str | None = None) -> str:
        if prompt is not None:
            return inputs.checked_text("Encoder: prompt", prompt)
        name = self._default_prompt_name if name is None else name
        if name is not None and (not isinstance(name, str) or name not in self.prompts):
            raise Error(f"Encoder: prompt_name is {name!r:.60}, expected one of {', '.join(self.prompts)}")
        return "" if name is None else self.prompts[name]

    def _tokenized(
        self,
        items: Iterable[tuple[str, ...]],
        prompt: str,
        batch_size: int | None = None,
        uses_chat: bool = True,
        task: str | None = None,
        **options: Any,
    ) -> Iterator[Tokens]:
        size = _BATCH_SIZE if batch_size is None else inputs.checked_count("batch_size", batch_size)
        options |= {"prefix": prompt, "max_tokens": self._max_tokens}
        chat = self._chat if uses_chat else None
        if chat is not None:
            if "overlap" in options:
                chat.refuse("windows")
            items = (chat.render(item, prompt, task) for item in items)
            options |= {"prefix": "", "add_special_tokens": False}
        for tokens in batches.tokenized(self.tokenizer, items, size, **options):
            if chat is not None:
                tokens = chat.with_ending(tokens, prompt, task)
            yield tokens if self.num_token_types > 1 else tokens._replace(token_types=None)

    def _vectors_with(self, prompt: str) -> Callable[..., Tensor]:
        """Returns `encode_ids` for texts that start with this prompt."""
        count = self.tokenizer._loaded.count_prompt_tokens(prompt.encode()) if self._chat is None else 0
        return partial(self.encode_ids, prompt_tokens=count)

    def _joined(self, items: Iterable[tuple[str, ...]], prompt: str) -> tuple[Tensor, Tensor | None]:
        parts = list(self._tokenized(items, prompt)) or [self.tokenizer.tokenize([])]
        types = [
            part.token_types for part in parts if part.token_types is not None and self.num_token_types > 1
        ]
        return concat([part.ids for part in parts]), concat(types) if types else None
