"""Refuses token ids that a tokenizer has padded, because the model would read the padding as text."""

from __future__ import annotations

import numpy as np

from raglan._core import Tensor
from raglan._errors import Error
from raglan._text.tokenizer import Tokenizer
from raglan._types import NDArray


def check_not_padded(ids: Tensor, tokenizer: Tokenizer | None, configured_pad_id: object) -> None:
    """Some published models have the wrong pad id in config.json, so the tokenizer's own comes first."""
    if not ids.lod or "int" not in ids.dtype:
        return
    lengths = ids.lod.lengths()
    if len(lengths) == 0 or lengths[0] < 2 or (lengths != lengths[0]).any():
        return
    # transformers' users pad with the end token if a tokenizer has no pad token.
    candidates = [_id_of(tokenizer, "pad_token"), configured_pad_id, _id_of(tokenizer, "eos_token")]
    pad_id = next((each for each in candidates if isinstance(each, int)), None)
    batch = ids.to("cpu").numpy().reshape(len(lengths), -1)
    if pad_id is None or (batch == pad_id).all():
        return
    if any(_is_padded_at(end, batch, pad_id, tokenizer) for end in (0, -1)):
        raise Error(
            f"Encoder: ids is padded with the id {pad_id}, which would be read as text; "
            "tokenize without padding, or give a Tensor if the texts really hold that token"
        )


def _is_padded_at(end: int, batch: NDArray, pad_id: int, tokenizer: Tokenizer | None) -> bool:
    """Whether the sequences have padding at their start (if `end` is 0) or at their end (if it is -1)."""
    if not (batch[:, end] == pad_id).any():
        return False
    inward = batch if end == 0 else batch[:, ::-1]
    counts = np.cumprod(inward == pad_id, axis=1).sum(axis=1)
    # If the pad token also starts or ends a text, every sequence may have it once. With no tokenizer
    # to ask, it may be the start token.
    has_other_role = (tokenizer is None and end == 0) or pad_id in [
        _id_of(tokenizer, role) for role in ("bos_token", "eos_token", "cls_token", "sep_token")
    ]
    if has_other_role and (counts == 1).all():
        return False
    # Ids that were made in another way can have the pad id by chance. In a tokenizer's batch, the padding of
    # every sequence is next to the special token that the tokenizer adds at that end, if it adds one.
    neighbours = {row[count] for row, count in zip(inward, counts, strict=True) if count < len(row)}
    if tokenizer is None:
        return len(neighbours) == 1
    added = _added_at(end, tokenizer)
    return added in (None, pad_id) or neighbours == {added}


def _added_at(end: int, tokenizer: Tokenizer) -> int | None:
    """Returns the special token that the tokenizer puts at that end of every text, if there is one."""
    # An empty text gives only the special tokens.
    special = tokenizer.tokenize("").ids.tolist()[0]
    outermost = tokenizer.tokenize("a").ids.tolist()[0]
    return int(special[end]) if special and special[end] == outermost[end] else None


def _id_of(tokenizer: Tokenizer | None, role: str) -> int | None:
    return None if tokenizer is None else tokenizer._loaded.id_of_role(role)
