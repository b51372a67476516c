"""The part of `Encoder` that scores pairs of texts, as sentence-transformers' `CrossEncoder` does."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from raglan._core import Tensor
from raglan._errors import Error
from raglan._ops import softmax
from raglan._text import batches, inputs, results
from raglan._text.results import Floats
from raglan._text.text_network import TextNetwork
from raglan._text.tokenizer import Tokens
from raglan._types import TensorLike


class Reranking(TextNetwork):
    def score(self, pairs: Iterable[tuple[str, str] | list[str] | str]) -> Floats:
        """Returns a score for each pair or single text, or a row of scores if the model has several labels.

        A tuple of two texts is one pair, and its result has no batch dimension.
        """
        tokenized = self._tokenized(inputs.pairs_in(pairs, self._is_reranker), self._prompt())
        scores = self._scores(tokenized, self._activation_fn)
        scores = scores[:, 0] if self.num_labels == 1 else scores
        return scores[0] if inputs.is_one_pair(pairs) else scores

    @inputs.with_aliases
    def predict(
        self,
        pairs: Iterable[Any],
        *,
        prompt_name: str | None = None,
        prompt: str | None = None,
        batch_size: int | None = None,
        show_progress_bar: bool | None = None,
        activation_fn: Callable[[Any], Any] | None = None,
        apply_softmax: bool | None = False,
        convert_to_numpy: bool = True,
        convert_to_tensor: bool = False,
        device: object = None,
    ) -> Any:
        """Like `score`, with the arguments of sentence-transformers' `CrossEncoder.predict`.

        Any sequence of two texts is one pair. `activation_fn` takes the logits, in place of the model's own.
        """
        self._check_device(device)
        is_single = inputs.is_two_texts(pairs)
        listed = [pairs] if is_single else pairs
        items = batches.with_progress(inputs.pairs_in(listed, self._is_reranker), listed, show_progress_bar)
        tokenized = self._tokenized(items, self._prompt(prompt, prompt_name), batch_size)
        scores = self._scores(tokenized, self._activation_fn if activation_fn is None else activation_fn)
        if apply_softmax and self.num_labels > 1:
            scores = softmax(scores).numpy()
        scores = scores[:, 0] if self.num_labels == 1 else scores
        found = results.converted(scores, self.device, convert_to_numpy, convert_to_tensor)
        return found[0] if is_single else found

    def rank(
        self,
        query: str,
        documents: Iterable[str],
        top_k: int | None = None,
        return_documents: bool = False,
        **options: Any,
    ) -> list[dict[str, Any]]:
        """Returns a `corpus_id` and a `score` for each document, best first.

        `options` are those of `predict`.
        """
        if self.num_labels != 1:
            raise Error(
                f"Encoder: rank needs a reranker with one label, but this model has {self.num_labels}"
            )
        if isinstance(documents, str):
            raise Error("Encoder: documents is one text, expected a list of texts")
        texts = list(inputs.texts_in(documents, "Encoder: documents"))
        inputs.checked_text("Encoder: query", query)
        scores = self.predict([(query, text) for text in texts], **options)
        found: list[dict[str, Any]] = [
            {"corpus_id": index, "score": float(score), **({"text": text} if return_documents else {})}
            for index, (score, text) in enumerate(zip(scores, texts, strict=True))
        ]
        return sorted(found, key=lambda each: each["score"], reverse=True)[:top_k]

    def score_ids(self, ids: TensorLike | list[list[int]], token_types: TensorLike | None = None) -> Tensor:
        """Returns a row of `num_labels` scores for each sequence.

        `score_ids(*tokenize_pairs(pairs))` scores pairs. A reranker refuses them without their token types.
        """
        scores = super().score_ids(ids, token_types)
        if token_types is None and self._is_reranker and self._needs_token_types(ids):
            raise Error(
                "Encoder: ids holds pairs of texts, whose scores would be wrong without token_types; "
                "tokenize_pairs returns both"
            )
        return scores

    def _needs_token_types(self, ids: Any) -> bool:
        """Whether a sequence has the special tokens of a pair, to which the tokenizer gives two types."""
        if self.num_token_types < 2 or isinstance(self._tokenizer, Error):
            return False
        empty_pair = self._tokenizer.tokenize([""], [""])
        if empty_pair.token_types is None or not empty_pair.token_types.numpy().any():
            return False
        specials = empty_pair.ids.numpy()
        given = Tensor(inputs.ids_in("ids", ids)).to("cpu")
        sequences = np.split(given.numpy().ravel(), given.lod[-1][1:-1]) if given.lod else given.numpy()
        return any(
            np.array_equal(each[np.isin(each, specials)], specials)
            and (each[0], each[-1]) == (specials[0], specials[-1])
            for each in sequences
        )

    def _scores(self, tokenized: Iterable[Tokens], activation_fn: Callable[[Any], Any] | None) -> Floats:
        if activation_fn is None or self.task != "sequence_classification":
            return batches.rows_from(self.score_ids, tokenized, self.num_labels)
        logits = batches.rows_from(self.logits_of_ids, tokenized, self.num_labels)
        scores = activation_fn(results.to_torch_if_installed(logits, "cpu"))
        return np.asarray(scores.detach() if hasattr(scores, "detach") else scores, np.float32)
