"""`Encoder`, whose methods on texts are those of sentence-transformers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from raglan._core import Tensor
from raglan._errors import Error
from raglan._text import batches, inputs, results
from raglan._text.reranking import Reranking
from raglan._text.tasks import Tasks
from raglan._text.tokenizer import Tokens


class Windows(NamedTuple):
    """Both tensors have a row for each window, and a sequence for each text."""

    vectors: Tensor
    offsets: Tensor
    """Where each window begins and ends, as indices into its text."""


Windows.__module__ = "raglan"


class Encoder(Reranking, Tasks):
    """Runs a published model on texts, for their vectors, scores, labels, entities or answers."""

    __module__ = "raglan"

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("an Encoder is made by Encoder.load")

    @inputs.with_aliases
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
        task: str | None = None,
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
        tokenized, to_vectors = (
            self._tokenized(items, prompt, batch_size, task=task),
            self._vectors_with(prompt),
        )
        if output_value == "sentence_embedding":
            vectors = np.ascontiguousarray(
                batches.rows_from(to_vectors, tokenized, self.output_size)[:, :width]
            )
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

    @inputs.with_aliases
    def encode_query(
        self, texts: str | Iterable[str], *, prompt_name: str | None = None, **options: Any
    ) -> Any:
        """Like `encode`, but by default with the model's prompt for queries."""
        return self.encode(texts, prompt_name=prompt_name or "query", task="query", **options)

    @inputs.with_aliases
    def encode_document(
        self, texts: str | Iterable[str], *, prompt_name: str | None = None, **options: Any
    ) -> Any:
        """Like `encode`, but by default with the model's prompt for documents."""
        return self.encode(texts, prompt_name=prompt_name or "document", task="document", **options)

    def encode_windows(
        self,
        texts: str | Iterable[str],
        *,
        overlap: int = 32,
        prompt_name: str | None = None,
        prompt: str | None = None,
    ) -> Windows:
        """Embeds long texts whole. Each is cut into windows of `max_tokens` that share `overlap` tokens.

        Each window starts with the prompt. `l2_normalize(sequence_pool(vectors, "average"))` then gives a
        unit vector for each text.
        """
        items = ((text,) for text in inputs.texts_in(texts))
        if overlap is None:
            raise Error("Encoder: overlap is None, expected a whole number")
        vectors, counts, offsets = [np.empty((0, self.output_size), np.float32)], [], []
        prompt = self._prompt(prompt, prompt_name)
        for tokens in self._tokenized(items, prompt, overlap=overlap, offsets=True):
            vectors.append(batches.rows_from(self._vectors_with(prompt), [tokens], self.output_size))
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
            columns["sentence_embedding"] = list(
                batches.rows_from(to_vectors, [tokens], self.output_size)[:, :width]
            )
        for arrays in zip(*columns.values(), strict=True):
            values = [results.to_torch_if_installed(array, self.device) for array in arrays]
            yield dict(zip(columns, values, strict=True)) if to_vectors else values[0]


def _sequences(tensor: Tensor) -> list[Any]:
    """Returns a NumPy array for each sequence of the last level."""
    return np.split(tensor.to("cpu").numpy(), tensor.lod[-1][1:-1])
