"""The Moving rows group. Peers are given their index tables in advance, just as Raglan is given its LoD."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import engines
import numpy as np
import torch
from method import Array, Comparison, Limit, Runner, Workload, copy_limit, empty, lengths_in, random
from sequences import Batch, fbgemm

import raglan


def gathers(x: Array, rows: Array, out: Array) -> dict[str, Runner]:
    x_t, rows_t, out_t = map(torch.from_numpy, (x, rows, out))
    return {
        "PyTorch index_select": lambda: torch.index_select(x_t, 0, rows_t, out=out_t),
        "NumPy take": lambda: np.take(x, rows, 0, out, mode="clip"),
    } | engines.in_both("Gather", [x, rows], out)


def gathering(ours: Runner, x: Array, rows: Array, out: Array, **others: Runner) -> Comparison:
    """The limit is a copy of as many rows as the result has."""
    return Comparison(
        ours,
        lambda: gathers(x, rows, out) | others,
        out,
        lambda: copy_limit(x[: len(out)] if len(x) >= len(out) else random(*out.shape), out),
    )


def positions(batch: Batch) -> Array:
    return np.asarray(np.arange(len(batch.x)) - batch.offsets[batch.owners])


def by_rank(batch: Batch) -> Array:
    return np.argsort(-batch.lengths[batch.owners], stable=True)


def by_step(batch: Batch) -> Array:
    rows = by_rank(batch)
    return np.asarray(rows[np.argsort(positions(batch)[rows], stable=True)])


def steps_in(rows: Array, batch: Batch) -> list[raglan.Tensor]:
    return list(map(raglan.Tensor, np.split(rows, np.cumsum(np.bincount(positions(batch)))[:-1])))


def padded_rows(batch: Batch) -> Array:
    return np.asarray(batch.owners * batch.lengths.max() + positions(batch))


def reorder(batch: Batch) -> Comparison:
    table, out = raglan.lod_rank_table(batch.tensor), empty(*batch.x.shape)
    return gathering(
        lambda: raglan.reorder_lod_tensor_by_rank(batch.tensor, table, out=out), batch.x, by_rank(batch), out
    )


def to_array(batch: Batch) -> Comparison:
    table, out = raglan.lod_rank_table(batch.tensor), empty(*batch.x.shape)
    steps, lengths = steps_in(out, batch), torch.from_numpy(-np.sort(-batch.lengths))
    # This peer is given its batch sorted, padded and with time first.
    padded = torch.nn.utils.rnn.pad_sequence(
        torch.from_numpy(batch.x[by_rank(batch)]).split(lengths.tolist())
    )
    return gathering(
        lambda: (raglan.lod_tensor_to_array(batch.tensor, table, out=steps), out)[1],
        batch.x,
        by_step(batch),
        out,
        **{
            "PyTorch pack_padded_sequence": lambda: (
                torch.nn.utils.rnn.pack_padded_sequence(padded, lengths).data
            )
        },
    )


def from_array(batch: Batch) -> Comparison:
    table, out, steps = raglan.lod_rank_table(batch.tensor), empty(*batch.x.shape), steps_in(batch.x, batch)
    return gathering(
        lambda: raglan.array_to_lod_tensor(steps, table, out=out), batch.x, np.argsort(by_step(batch)), out
    )


def pad(batch: Batch) -> Comparison:
    count, steps = len(batch.lengths), int(batch.lengths.max())
    out, length = empty(count, steps, batch.width), np.empty(count, np.int64)
    flat, places = out.reshape(-1, batch.width), padded_rows(batch)
    x_t, flat_t, places_t, offsets_t = map(torch.from_numpy, (batch.x, flat, places, batch.offsets))
    # The peers that gather are given an extra row of zeros after the batch.
    sources = np.full(len(flat), len(batch.x))
    sources[places] = np.arange(len(batch.x))

    def make_peers() -> dict[str, Runner]:
        peers = gathers(np.concatenate([batch.x, 0 * batch.x[:1]]), sources, flat) | {
            "PyTorch index_copy_": lambda: flat_t.zero_().index_copy_(0, places_t, x_t),
            "PyTorch jagged to padded": lambda: torch.ops.aten._jagged_to_padded_dense_forward(
                x_t, [offsets_t], [steps]
            ),
        }
        if fbgemm():
            peers["FBGEMM jagged_2d_to_dense"] = partial(fbgemm().jagged_2d_to_dense, x_t, offsets_t, steps)
        return peers

    return Comparison(
        lambda: raglan.sequence_pad(batch.tensor, out=out, length=length)[0],
        make_peers,
        out,
        lambda: Limit([flat_t.zero_, lambda: flat.fill(0)]),
    )


def unpad(batch: Batch) -> Comparison:
    padded, out = raglan.sequence_pad(batch.tensor).out.numpy(), empty(*batch.x.shape)
    padded_t, offsets_t = map(torch.from_numpy, (padded, batch.offsets))
    others: dict[str, Runner] = {
        "PyTorch padded to jagged": lambda: torch.ops.aten._padded_dense_to_jagged_forward(
            padded_t, [offsets_t], len(out)
        )
    }
    if fbgemm():
        others["FBGEMM dense_to_jagged"] = lambda: fbgemm().dense_to_jagged(padded_t, [offsets_t], len(out))[
            0
        ]
    return gathering(
        lambda: raglan.sequence_unpad(padded, batch.lengths, out=out),
        padded.reshape(-1, batch.width),
        padded_rows(batch),
        out,
        **others,
    )


def reverse(batch: Batch) -> Comparison:
    out, rows = empty(*batch.x.shape), batch.offsets[batch.owners + 1] - 1 - positions(batch)
    return gathering(lambda: raglan.sequence_reverse(batch.tensor, out=out), batch.x, rows, out)


def concat(batch: Batch) -> Comparison:
    """The peers are given both batches in one tensor."""
    other = Batch(batch.lengths[::-1], batch.width)
    both, out = random(2 * len(batch.x), batch.width), empty(2 * len(batch.x), batch.width)
    xs = [
        raglan.Tensor(rows, part.offsets)
        for rows, part in zip(np.split(both, 2), (batch, other), strict=True)
    ]
    rows = np.argsort(np.concatenate([batch.owners, other.owners]), stable=True)
    return gathering(lambda: raglan.sequence_concat(xs, out=out), both, rows, out)


def expand(batch: Batch) -> Comparison:
    x, out = random(len(batch.lengths), batch.width), empty(*batch.x.shape)
    x_t, lengths_t = map(torch.from_numpy, (x, batch.lengths))
    others: dict[str, Any] = {
        "PyTorch repeat_interleave": lambda: x_t.repeat_interleave(lengths_t, 0, output_size=len(out)),
        "NumPy repeat": lambda: x.repeat(batch.lengths, 0),
    }
    return gathering(lambda: raglan.sequence_expand(x, batch.tensor, out=out), x, batch.owners, out, **others)


def prepare(move: Callable[[Batch], Comparison], width: int) -> Comparison:
    return move(Batch(lengths_in("sentences"), width))


def workloads() -> Iterator[Workload]:
    for width in [16, 256]:
        for move in [reorder, to_array, from_array, pad, unpad, reverse, concat, expand]:
            name = f"{move.__name__.replace('_', ' ')} sentences x {width}"
            yield Workload("Moving rows", name, partial(prepare, move, width))
