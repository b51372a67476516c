"""PyTorch's `EmbeddingBag`, run by Raglan."""

from __future__ import annotations

from typing import Any

import torch

from raglan._errors import Error
from raglan.torch._converted import Converted
from raglan.torch._functions import embedding_bag
from raglan.torch._ragged import Ragged, is_jagged


class EmbeddingBag(Converted, torch.nn.EmbeddingBag):  # type: ignore[misc]
    """The result of `convert` for a `torch.nn.EmbeddingBag`."""

    def forward(self, input: Any, offsets: Any = None, per_sample_weights: Any = None) -> Any:
        self._check()
        ids, weights = input, per_sample_weights
        is_ragged = isinstance(input, Ragged) or is_jagged(input)
        if (is_ragged or input.dim() != 1) == (offsets is not None) or not (
            is_ragged or input.dim() in (1, 2)
        ):
            raise Error("EmbeddingBag: expected ids of rank 1 with offsets, or ragged ids or rank 2 without")
        if not is_ragged:
            if weights is not None and weights.shape != input.shape:
                raise Error(
                    f"EmbeddingBag: per_sample_weights has shape {list(weights.shape)}, "
                    f"expected {list(input.shape)}",
                    "invalid_shape",
                )
            ids = Ragged(input.flatten(), self._all_offsets(input, offsets))
            weights = None if weights is None else weights.flatten()
        if self.max_norm is not None:
            used = ids.values() if is_jagged(ids) else ids.values
            torch.embedding_renorm_(self.weight.detach(), used, self.max_norm, self.norm_type)
        return embedding_bag(
            ids, self.weight, weights, pool_type=self.mode, padding_idx=self.padding_idx, sparse=self.sparse
        )

    def _all_offsets(self, ids: torch.Tensor, offsets: Any) -> Any:
        if offsets is None:
            return torch.arange(ids.shape[0] + 1, device="cpu") * ids.shape[1]
        return (
            offsets
            if self.include_last_offset
            else torch.cat([offsets, offsets.new_full((1,), ids.shape[0])])
        )

    def _check(self) -> None:
        if self.scale_grad_by_freq:
            raise Error(
                "EmbeddingBag: scale_grad_by_freq is set, which Raglan does not implement", "unsupported"
            )
