"""Ragged batches as PyTorch holds them: `Ragged`, and jagged nested tensors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import torch

from raglan._core import Lod
from raglan._errors import Error


class Ragged:
    """Sequences stored end to end. Sequence `s` is `values[offsets[s]:offsets[s + 1]]`.

    `offsets` is a tensor or a list of integers. For nested sequences it is a list with the offsets of each
    level, outermost first. The offsets are checked and copied once, so the sequences never change.
    """

    def __init__(self, values: torch.Tensor, offsets: Any) -> None:
        if not isinstance(values, torch.Tensor) or values.is_nested:
            raise Error(f"Ragged: values is a {type(values).__name__}, expected a plain tensor")
        self.values = values
        self._levels = offsets if isinstance(offsets, Levels) else Levels.of(offsets)
        lod = self._levels.known_lod
        if lod is not None and (values.dim() == 0 or values.shape[0] != lod.rows):
            raise Error(
                f"Ragged: values has shape {list(values.shape)}, but the offsets end at {lod.rows}",
                "invalid_lod",
            )

    @staticmethod
    def from_sequences(sequences: Iterable[Any]) -> Ragged:
        """Joins one or more tensors, arrays or lists along their first dimension."""
        tensors = [torch.as_tensor(sequence) for sequence in sequences]
        if not tensors:
            raise Error("Ragged: sequences is empty, so it has no dtype; give Ragged(values[:0], [0])")
        if any(tensor.dim() == 0 for tensor in tensors):
            raise Error("Ragged: sequences holds a number, expected only sequences")
        lengths = torch.tensor([0] + [tensor.shape[0] for tensor in tensors], device="cpu")
        # An empty list would make a batch of integers float.
        return Ragged(
            torch.cat([each for each in tensors if each.shape != (0,)] or tensors), lengths.cumsum(0)
        )

    @property
    def offsets(self) -> torch.Tensor:
        """A copy of the offsets of the innermost level, which count rows."""
        return self._levels.tensors[-1].clone()

    @property
    def levels(self) -> tuple[torch.Tensor, ...]:
        """A copy of the offsets of every level, outermost first."""
        return tuple(level.clone() for level in self._levels.tensors)

    def with_values(self, values: torch.Tensor) -> Ragged:
        """Returns other rows in the same sequences, such as the result of a PyTorch layer on `values`."""
        return Ragged(values, self._levels)

    def to(self, *arguments: Any, **options: Any) -> Ragged:
        """Moves or casts the values, as `Tensor.to` does. The offsets stay where they are."""
        return self.with_values(self.values.to(*arguments, **options))

    def unbind(self) -> tuple[torch.Tensor, ...]:
        """Returns a view of each sequence."""
        return tuple(self.values.split(self.offsets.diff().tolist()))

    def __len__(self) -> int:
        return int(self._levels.tensors[-1].shape[0]) - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return Ragged, (self.values, list(self.levels))

    def __repr__(self) -> str:
        offsets = self.offsets if len(self.levels) == 1 else list(self.levels)
        return f"Ragged(values={self.values!r}, offsets={offsets!r})"


class Levels:
    """The offsets of each level as tensors, with the `Lod` that they make.

    While `torch.compile` traces a function the offsets have no values, so there is no `Lod` yet.
    """

    def __init__(self, tensors: tuple[torch.Tensor, ...], lod: Lod | None = None) -> None:
        self.tensors = tensors
        self._lod = lod

    @staticmethod
    def of(offsets: Any) -> Levels:
        is_nested = isinstance(offsets, list | tuple) and len(offsets) > 0 and _has_items(offsets[0])
        given = list(offsets) if is_nested else [offsets]
        if torch.compiler.is_compiling():
            return Levels(tuple(torch.as_tensor(level).clone() for level in given))
        return Levels.of_lod(_lod_of(given))

    @staticmethod
    def of_lod(lod: Lod) -> Levels:
        return Levels(
            tuple(torch.tensor(lod.offsets(level), device="cpu") for level in range(lod.depth)), lod
        )

    @property
    def known_lod(self) -> Lod | None:
        return None if torch.compiler.is_compiling() else self.lod

    @property
    def lod(self) -> Lod:
        if self._lod is None:
            self._lod = _lod_of(self.tensors)
        return self._lod


def _has_items(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def _lod_of(levels: Sequence[Any]) -> Lod:
    return Lod([level.cpu() if isinstance(level, torch.Tensor) else level for level in levels])


def is_jagged(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_nested


def split(name: str, value: Any) -> tuple[Any, Levels | None]:
    """Returns the rows of a ragged batch and its offsets. Anything else is returned as it is, with None."""
    if isinstance(value, Ragged):
        return value.values, value._levels
    if not is_jagged(value):
        return value, None
    if value.layout != torch.jagged:
        raise Error(
            f"{name} is a nested tensor with the strided layout, expected torch.jagged", "unsupported"
        )
    if value._ragged_idx != 1:
        raise Error(f"{name} is not ragged in dimension 1; transpose it back", "invalid_shape")
    rows, offsets = value.values(), value.offsets()
    if (lengths := value.lengths()) is not None:
        # There may be gaps between the sequences. PyTorch's own `contiguous` has a wrong gradient for those.
        packed = torch.cat([lengths.new_zeros(1), lengths.cumsum(0)])
        shifts = (offsets[:-1] - packed[:-1]).repeat_interleave(lengths)
        rows, offsets = rows[shifts + torch.arange(len(shifts), device=shifts.device)], packed
    if not torch.compiler.is_compiling():
        first, last = int(offsets[0]), int(offsets[-1])
        if first != 0 or last != rows.shape[0]:
            rows, offsets = rows[first:last], offsets - first
    return rows, Levels((offsets,))


def joined(rows: torch.Tensor, levels: Levels | None, as_jagged: bool) -> Any:
    """The inverse of `split`. A jagged tensor has one level, so a result with several is a `Ragged`."""
    if levels is None:
        return rows
    if not as_jagged or len(levels.tensors) > 1:
        return Ragged(rows, levels)
    offsets = levels.tensors[0].to(rows.device)
    if torch.compiler.is_compiling():
        return torch.nested.nested_tensor_from_jagged(rows, offsets)
    lengths = levels.lod.lengths()
    shortest, longest = (int(lengths.min()), int(lengths.max())) if len(lengths) else (0, 0)
    return torch.nested.nested_tensor_from_jagged(rows, offsets, min_seqlen=shortest, max_seqlen=longest)
