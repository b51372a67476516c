"""A linear-chain conditional random field as a module."""

from __future__ import annotations

from typing import Any, Literal

import torch

from raglan._errors import Error
from raglan.torch._functions import crf_decoding, linear_chain_crf
from raglan.torch._ragged import is_jagged, joined, split


class CRF(torch.nn.Module):  # type: ignore[misc]
    """Scores whole paths of tags, from a score for each tag at each row and from its own `transition`.

    `transition` has the layout that `raglan.linear_chain_crf` and `raglan.crf_decoding` take.
    It starts as zeros.
    """

    def __init__(self, num_tags: int, *, device: Any = None, dtype: Any = None) -> None:
        super().__init__()
        if num_tags < 1:
            raise Error(f"CRF: num_tags is {num_tags}, expected 1 or more")
        self.num_tags = num_tags
        self.transition = torch.nn.Parameter(torch.zeros(num_tags + 2, num_tags, device=device, dtype=dtype))

    def loss(
        self, scores: Any, tags: Any, reduction: Literal["mean", "sum", "none"] = "mean"
    ) -> torch.Tensor:
        """Returns the negative log-likelihood of `tags`: its mean, its sum, or one for each sequence."""
        if reduction not in ("mean", "sum", "none"):
            raise Error(f"CRF: reduction is {reduction!r}, expected mean, sum or none")
        losses = linear_chain_crf(scores, self.transition, tags)[:, 0]
        return losses if reduction == "none" else losses.mean() if reduction == "mean" else losses.sum()

    forward = loss

    def decode(self, scores: Any) -> Any:
        """Returns the best tag for each row, in the sequences of `scores`."""
        tags, levels = split("CRF: scores", crf_decoding(scores, self.transition))
        return joined(tags[:, 0], levels, is_jagged(scores))

    def extra_repr(self) -> str:
        return f"num_tags={self.num_tags}"
