"""The part of `Encoder` that takes token ids."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NoReturn, get_args

from raglan import _core
from raglan._convert.dispatch import as_tensor
from raglan._core import Tensor
from raglan._errors import Error
from raglan._frozen import Frozen
from raglan._text import inputs, padding
from raglan._text.tokenizer import Tokenizer
from raglan._types import Precision, TensorLike, precision_in_repr

if TYPE_CHECKING:
    from raglan._text.model_files import ModelFiles

Task = Literal["embedding", "sequence_classification", "token_classification", "question_answering"]


class Network(Frozen):
    _packed: _core.PackedEncoder
    _files: ModelFiles
    _tokenizer: Tokenizer | Error

    def encode_ids(
        self,
        ids: TensorLike | list[list[int]],
        token_types: TensorLike | None = None,
        *,
        prompt_tokens: int = 0,
    ) -> Tensor:
        """Returns a row for each sequence of `ids`, which must have its special tokens and no padding.

        If the model's pooling leaves out the prompt, it leaves out the first `prompt_tokens` of each
        sequence.
        """
        return _core.PackedEncoder.encode(self._packed, *self._checked_ids(ids, token_types), prompt_tokens)

    def token_states(
        self, ids: TensorLike | list[list[int]], token_types: TensorLike | None = None
    ) -> Tensor:
        """Returns a row for each token, with the LoD of `ids`."""
        return _core.PackedEncoder.token_states(self._packed, *self._checked_ids(ids, token_types))

    def score_ids(self, ids: TensorLike | list[list[int]], token_types: TensorLike | None = None) -> Tensor:
        """Returns a row of `num_labels` scores for each sequence."""
        return _core.PackedEncoder.score(self._packed, *self._checked_ids(ids, token_types))

    def logits_of_ids(
        self, ids: TensorLike | list[list[int]], token_types: TensorLike | None = None
    ) -> Tensor:
        """Returns the head's outputs with no activation: a row for each sequence, or for each token."""
        return _core.PackedEncoder.logits(self._packed, *self._checked_ids(ids, token_types))

    @property
    def task(self) -> Task:
        """What the model's head is for. Every model also gives vectors."""
        task: Task = get_args(Task)[self._packed.task]
        return task

    @property
    def labels(self) -> list[str]:
        """The name of each of the head's outputs."""
        return self._packed.labels

    @property
    def hidden_size(self) -> int:
        return self._packed.hidden_size

    @property
    def output_size(self) -> int:
        return self._packed.output_size

    @property
    def num_labels(self) -> int:
        """The number of the head's outputs, or 0 if the model has no head."""
        return self._packed.num_labels

    @property
    def num_token_types(self) -> int:
        """The number of token types, or 0 if the model takes none."""
        return self._packed.num_token_types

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
        raise TypeError("an Encoder cannot be pickled; load it in each process")

    @cached_property
    def _sentence_transformers_config(self) -> dict[str, Any]:
        return self._files.settings("config_sentence_transformers.json")

    @cached_property
    def _is_reranker(self) -> bool:
        config = self._files.settings("config.json")
        return (
            (self.num_labels == 1 and self.task == "sequence_classification")
            or self._sentence_transformers_config.get("model_type") == "CrossEncoder"
            or "sentence_transformers" in config
            or "sbert_ce_default_activation_function" in config
        )

    @cached_property
    def _configured_pad_id(self) -> object:
        return self._files.settings("config.json").get("pad_token_id")

    def _checked_ids(self, ids: Any, token_types: Any) -> tuple[Any, Any]:
        checked = inputs.ids_in("ids", ids), inputs.ids_in("token_types", token_types)
        if not isinstance(ids, Tensor):  # The caller has set the lengths of a `Tensor` on purpose.
            tokenizer = self._tokenizer if isinstance(self._tokenizer, Tokenizer) else None
            padding.check_not_padded(
                as_tensor("Encoder: ids", checked[0]), tokenizer, self._configured_pad_id
            )
        return checked
