"""`Encoder`, whose methods on texts are those of sentence-transformers."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from raglan._core import Tensor
from raglan._errors import Error
from raglan._ops import softmax
from raglan._text import batches, inputs, results
from raglan._text.results import Floats
from raglan._text.tasks import Tasks
from raglan._text.tokenizer import Tokens

_Method = TypeVar("_Method", bound=Callable[..., Any])


class Windows(NamedTuple):
    """Both tensors have a row for each window, and a sequence for each text."""

    vectors: Tensor
    offsets: Tensor
    """Where each window begins and ends, as indices into its text."""


Windows.__module__ = "raglan"


def _with_aliases(method: _Method) -> _Method:
    """sentence-transformers calls the first argument `inputs`, and used to call it `sentences`."""

    @functools.wraps(method)
    def call(self: object, *arguments: object, **options: object) -> object:
        aliased = [options.pop(name) for name in ("inputs", "sentences") if name in options]
        return method(self, *arguments, *aliased, **options)

    return cast(_Method, call)


class Encoder(Tasks):
    """Runs a published model on texts, for their vectors, scores, labels, entities or answers."""

    __module__ = "raglan"

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("an Encoder is made by Encoder.load")

    @_with_aliases
    def encode(
        self,
        texts: str | Iterable[str],
        prompt_name: str | None = None,
        prompt: str | None = None,
        *,
        batch_size: int | None = None,
        show_progress_bar: bool | None = None,
        output_value: str | None = "sentence_embedding",
        precision: str | None = "float32",
        convert_to_numpy: bool = True,
        convert_to_tensor: bool = False,
        device: object = None,
        normalize_embeddings: bool = False,
        truncate_dim: int | None = None,
    ) -> Any:
        """Returns a NumPy array with a row for each text, or one vector for a single text.

        The arguments mean what they do in sentence-transformers, which calls the first `inputs` or
        `sentences`. `batch_size` never changes a result.
        """
        results.check_precision(precision)
        self._check_device(device)
        if output_value not in ("sentence_embedding", "token_embeddings", None):
            raise Error(
                f"Encoder: output_value is {output_value!r:.60}, expected 'sentence_embedding', "
                "'token_embeddings' or None"
            )
        width = (
            self._truncate_dim if truncate_dim is None else inputs.checked_count("truncate_dim", truncate_dim)
        )
        items = batches.with_progress(((text,) for text in inputs.texts_in(texts)), texts, show_progress_bar)
        prompt = self._prompt(prompt, prompt_name)
        tokenized, to_vectors = self._tokenized(items, prompt, batch_size), self._vectors_with(prompt)
        if output_value == "sentence_embedding":
            vectors = np.ascontiguousarray(_rows(to_vectors, tokenized, self.output_size)[:, :width])
            vectors = results.normalized(vectors) if normalize_embeddings else vectors
            found = results.converted(
                results.in_precision(vectors, precision), self.device, convert_to_numpy, convert_to_tensor
            )
        elif precision not in (None, "float32"):
            raise Error(
                f"Encoder: precision is {precision!r}, which is only for sentence vectors", "unsupported"
            )
        else:
            found = [
                each
                for tokens in tokenized
                for each in self._by_token(tokens, to_vectors if output_value is None else None, width)
            ]
        return found[0] if isinstance(texts, str) else found

    @_with_aliases
    def encode_query(
        self, texts: str | Iterable[str], *, prompt_name: str | None = None, **options: Any
    ) -> Any:
        """Like `encode`, but by default with the model's prompt for queries."""
        return self.encode(texts, prompt_name=prompt_name or "query", **options)

    @_with_aliases
    def encode_document(
        self, texts: str | Iterable[str], *, prompt_name: str | None = None, **options: Any
    ) -> Any:
        """Like `encode`, but by default with the model's prompt for documents."""
        return self.encode(texts, prompt_name=prompt_name or "document", **options)

    def encode_windows(
        self,
        texts: str | Iterable[str],
        *,
        overlap: int = 32,
        prompt_name: str | None = None,
        prompt: str | None = None,
    ) -> Windows:
        """Embeds long texts whole. Each is cut into windows of `max_tokens` that share `overlap` tokens.

        Each window starts with the prompt. `sequence_pool(vectors, "average")` then gives one vector for each
        text.
        """
        items = ((text,) for text in inputs.texts_in(texts))
        if overlap is None:
            raise Error("Encoder: overlap is None, expected a whole number")
        vectors, counts, offsets = [np.empty((0, self.output_size), np.float32)], [], []
        prompt = self._prompt(prompt, prompt_name)
        for tokens in self._tokenized(items, prompt, overlap=overlap, offsets=True):
            vectors.append(_rows(self._vectors_with(prompt), [tokens], self.output_size))
            counts += np.diff(tokens.ids.lod[0]).tolist()
            assert tokens.offsets is not None
            for token_offsets in _sequences(tokens.offsets):
                own = token_offsets[token_offsets[:, 1] > 0]
                offsets.append((own[0, 0], own[-1, 1]) if len(own) else (0, 0))
        return Windows(
            Tensor(np.concatenate(vectors), lengths=counts),
            Tensor(np.array(offsets, np.int32).reshape(-1, 2), lengths=counts),
        )

    def similarity(self, embeddings1: Any, embeddings2: Any) -> Any:
        """Returns the model's similarity of each vector of the first argument to each of the second.

        The result is a PyTorch tensor, or a NumPy array if PyTorch is not installed.
        """
        found = results.similarities(self.similarity_fn_name, embeddings1, embeddings2, pairwise=False)
        return results.to_torch_if_installed(found, self.device)

    def similarity_pairwise(self, embeddings1: Any, embeddings2: Any) -> Any:
        """Like `similarity`, but compares each vector only with the one at the same position."""
        found = results.similarities(self.similarity_fn_name, embeddings1, embeddings2, pairwise=True)
        return results.to_torch_if_installed(found, self.device)

    def get_embedding_dimension(self) -> int:
        """The length of the vectors that `encode` returns."""
        return min(self.output_size, self._truncate_dim or self.output_size)

    get_sentence_embedding_dimension = get_embedding_dimension

    def score(self, pairs: Iterable[tuple[str, str] | list[str] | str]) -> Floats:
        """Returns a score for each pair or single text, or a row of scores if the model has several labels.

        A tuple of two texts is one pair, and its result has no batch dimension.
        """
        tokenized = self._tokenized(inputs.pairs_in(pairs, self._is_reranker), self._prompt())
        scores = self._scores(tokenized, self._activation_fn)
        scores = scores[:, 0] if self.num_labels == 1 else scores
        return scores[0] if inputs.is_one_pair(pairs) else scores

    @_with_aliases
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

    def _scores(self, tokenized: Iterable[Tokens], activation_fn: Callable[[Any], Any] | None) -> Floats:
        if activation_fn is None or self.task != "sequence_classification":
            return _rows(self.score_ids, tokenized, self.num_labels)
        logits = _rows(self.logits_of_ids, tokenized, self.num_labels)
        scores = activation_fn(results.to_torch_if_installed(logits, "cpu"))
        return np.asarray(scores.detach() if hasattr(scores, "detach") else scores, np.float32)

    def _by_token(
        self, tokens: Tokens, to_vectors: Callable[..., Tensor] | None, width: int | None
    ) -> Iterator[Any]:
        """Yields the token states of each text, or with `to_vectors` a dict that adds its ids and vector."""
        columns = {
            "token_embeddings": _sequences(self.token_states(tokens.ids, token_types=tokens.token_types))
        }
        if to_vectors:
            columns["input_ids"] = [ids.astype(np.int64) for ids in _sequences(tokens.ids)]
            if tokens.token_types is not None:
                columns["token_type_ids"] = [each.astype(np.int64) for each in _sequences(tokens.token_types)]
            columns["attention_mask"] = [np.ones_like(ids) for ids in columns["input_ids"]]
            columns["sentence_embedding"] = list(_rows(to_vectors, [tokens], self.output_size)[:, :width])
        for arrays in zip(*columns.values(), strict=True):
            values = [results.to_torch_if_installed(array, self.device) for array in arrays]
            yield dict(zip(columns, values, strict=True)) if to_vectors else values[0]

    def _check_device(self, device: object) -> None:
        if device is not None and str(device) not in (self.device, self.device.removesuffix(":0")):
            raise Error(
                f"Encoder: device is {device!r:.60}, but the model is on {self.device}; give it to "
                "Encoder.load"
            )


def _rows(method: Callable[..., Tensor], tokenized: Iterable[Tokens], width: int) -> Floats:
    parts = [method(tokens.ids, token_types=tokens.token_types).to("cpu").numpy() for tokens in tokenized]
    return np.concatenate([np.empty((0, width), np.float32), *parts])


def _sequences(tensor: Tensor) -> list[Any]:
    """Returns a NumPy array for each sequence of the last level."""
    return np.split(tensor.to("cpu").numpy(), tensor.lod[-1][1:-1])
