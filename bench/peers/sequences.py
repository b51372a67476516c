"""The Pooling and Softmax groups. Peers are given their index tables in advance, like a LoD."""

import logging
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import engines
import numpy as np
import openvino.opset16 as ov
import torch
from method import Array, Comparison, Runner, Workload, copy_limit, empty, lengths_in, random, read_limit

import raglan


@cache
def fbgemm() -> Any:
    """FBGEMM's operators, or None. FBGEMM loads only with the PyTorch that it was built for."""
    logging.disable()  # It logs many lines when it fails to load.
    try:
        import fbgemm_gpu  # noqa: F401
    except (ImportError, OSError, AttributeError, RuntimeError):
        return None
    finally:
        logging.disable(logging.NOTSET)
    return torch.ops.fbgemm


class Batch:
    def __init__(self, lengths: Array, width: int) -> None:
        self.lengths, self.width = lengths, width
        self.offsets = np.concatenate([[0], np.cumsum(lengths)])
        self.owners = np.repeat(np.arange(len(lengths)), lengths)
        self.filled = np.flatnonzero(lengths)
        self.x = random(len(self.owners), width)
        self.tensor = raglan.Tensor(self.x, self.offsets)
        self.dense = self.x.reshape(len(lengths), -1, width) if np.ptp(lengths) == 0 else None

    def padded_groups(self) -> Iterator[tuple[Any, Any, Any]]:
        """For each group of similar lengths: its sequences, their padded row numbers, and which are real."""
        classes = np.ceil(2 * np.log2(self.lengths[self.filled]))
        for kind in np.unique(classes):
            members = self.filled[classes == kind]
            lengths = self.lengths[members, None]
            steps = np.arange(lengths.max())
            rows = self.offsets[members, None] + np.minimum(steps, lengths - 1)
            yield torch.from_numpy(members), torch.from_numpy(rows), torch.from_numpy(steps < lengths)


def average_peers(batch: Batch, out: Array) -> dict[str, Runner]:
    x, offsets, rows = batch.x, batch.offsets.astype(np.int32), np.arange(len(batch.x), dtype=np.int32)
    shares = (1 / np.maximum(batch.lengths, 1)).astype(np.float32)[:, None]
    x_t, out_t, offsets_t, rows_t, shares_t, owners_t = map(
        torch.from_numpy, (x, out, offsets, rows, shares, batch.owners)
    )
    means = torch.sparse_csr_tensor(offsets_t, rows_t, shares_t[owners_t, 0], check_invariants=True)
    peers: dict[str, Runner] = {
        # PyTorch's embedding_bag has a fast path only for sums.
        "PyTorch embedding_bag sum": lambda: torch.embedding_bag(
            x_t, rows_t, offsets_t, include_last_offset=True
        )[0].mul_(shares_t),
        "PyTorch sparse mm": lambda: torch.mm(means, x_t, out=out_t),
        "OpenVINO EmbeddingBagOffsets": engines.openvino_graph(
            lambda *nodes: ov.embedding_bag_offsets(*nodes, reduction="mean"), [x, rows, offsets[:-1]], out
        ),
    }
    if batch.width == 1:
        peers["PyTorch index_add_"] = lambda: (
            out_t.zero_()[:, 0].index_add_(0, owners_t, x_t[:, 0]).mul_(shares_t[:, 0])
        )
        if fbgemm():
            peers["FBGEMM segment_sum_csr"] = lambda: (
                fbgemm().segment_sum_csr(1, offsets_t, x_t[:, 0]).mul_(shares_t[:, 0])
            )
    return peers


def max_peers(batch: Batch, out: Array) -> dict[str, Runner]:
    x_t, out_t, owners_t = map(torch.from_numpy, (batch.x, out, batch.owners))
    groups, each_owner = list(batch.padded_groups()), owners_t[:, None].expand_as(x_t)

    def in_padded_groups() -> Any:
        out_t.zero_()
        for members, rows, _ in groups:
            out_t.index_copy_(0, members, x_t.index_select(0, rows.view(-1)).view(*rows.shape, -1).amax(1))
        return out_t

    return {
        "PyTorch padded groups": in_padded_groups,
        "PyTorch scatter_reduce_": lambda: out_t.zero_().scatter_reduce_(
            0, each_owner, x_t, "amax", include_self=False
        ),
        "OpenVINO SegmentMax": engines.openvino_graph(
            lambda x, owners: ov.segment_max(x, owners, np.int32(len(out)), fill_mode="ZERO"),
            [batch.x, batch.owners.astype(np.int32)],
            out,
        ),
    }


def pool(is_max: bool, lengths: Array, width: int) -> Comparison:
    batch, out = Batch(lengths, width), empty(len(lengths), width)
    x, filled, starts = batch.x, batch.filled, batch.offsets[batch.filled]
    x_t, out_t, offsets_t, rows_t = map(torch.from_numpy, (x, out, batch.offsets, np.arange(len(x))))
    counts = lengths[filled, None].astype(np.float32)
    mode = "max" if is_max else "mean"

    def in_numpy() -> Array:
        reduced = np.maximum.reduceat(x, starts) if is_max else np.add.reduceat(x, starts) / counts
        if len(filled) == len(out):
            return reduced
        out.fill(0)
        out[filled] = reduced
        return out

    def by_segments() -> Any:
        reduced = torch.segment_reduce(x_t, mode, offsets=offsets_t, unsafe=True)
        return reduced if len(filled) == len(out) else reduced.nan_to_num_(0, neginf=0)

    def make_peers() -> dict[str, Runner]:
        peers = (max_peers if is_max else average_peers)(batch, out) | {
            "NumPy reduceat": in_numpy,
            "PyTorch segment_reduce": by_segments,
            "PyTorch embedding_bag": lambda: torch.nn.functional.embedding_bag(
                rows_t, x_t, offsets_t, mode=mode, include_last_offset=True
            ),
        }
        if batch.dense is not None:
            peers["PyTorch dense"] = partial(
                torch.amax if is_max else torch.mean, torch.from_numpy(batch.dense), 1, out=out_t
            )
            peers |= engines.in_both(f"Reduce{mode.title()}", [batch.dense], out, [np.array([1])], keepdims=0)
        return peers

    pool_type: Any = "max" if is_max else "average"
    return Comparison(
        lambda: raglan.sequence_pool(batch.tensor, pool_type, out=out),
        make_peers,
        out,
        lambda: read_limit(x),
        tolerance=1e-4,
    )


def softmax(lengths: Array, width: int) -> Comparison:
    batch = Batch(lengths, width)
    x, out, starts, counts = (
        batch.x,
        empty(*batch.x.shape),
        batch.offsets[batch.filled],
        lengths[batch.filled],
    )
    x_t, out_t, offsets_t, owners_t = map(torch.from_numpy, (x, out, batch.offsets, batch.owners))
    groups = [
        (rows, torch.where(real, 0, -torch.inf)[..., None], rows[real], real.view(-1).nonzero()[:, 0])
        for _, rows, real in batch.padded_groups()
    ]

    def in_numpy() -> Array:
        np.exp(np.subtract(x, np.maximum.reduceat(x, starts).repeat(counts, 0), out=out), out=out)
        return np.multiply(out, (1 / np.add.reduceat(out, starts)).repeat(counts, 0), out=out)

    def by_segments() -> Any:
        def spread(values: Any, mode: str) -> Any:
            return torch.segment_reduce(values, mode, offsets=offsets_t, unsafe=True).index_select(
                0, owners_t
            )

        return out_t.div_(spread(torch.sub(x_t, spread(x_t, "max"), out=out_t).exp_(), "sum"))

    def in_padded_groups() -> Any:
        for rows, mask, targets, real in groups:
            padded = x_t.index_select(0, rows.view(-1)).view(*rows.shape, -1).add_(mask)
            out_t.index_copy_(0, targets, padded.softmax(1).view(-1, width).index_select(0, real))
        return out_t

    def make_peers() -> dict[str, Runner]:
        peers: dict[str, Runner] = {
            "NumPy reduceat": in_numpy,
            "PyTorch segment_reduce": by_segments,
            "PyTorch padded groups": in_padded_groups,
        }
        if fbgemm():
            peers["FBGEMM jagged_softmax"] = partial(
                fbgemm().jagged_softmax_forward, x_t, offsets_t, int(lengths.max())
            )
        if batch.dense is not None:
            dense = batch.dense[..., 0] if width == 1 else batch.dense
            peers["PyTorch dense"] = partial(
                torch.softmax, torch.from_numpy(dense), 1, out=out_t.view(dense.shape)
            )
            peers |= engines.in_both("Softmax", [dense], out.reshape(dense.shape), axis=1)
        return peers

    return Comparison(
        lambda: raglan.sequence_softmax(batch.tensor, out=out),
        make_peers,
        out,
        lambda: copy_limit(x, out),
        tolerance=1e-3,
    )


def workloads() -> Iterator[Workload]:
    sentences = lengths_in("sentences")
    uneven = {
        "256 sentences": sentences[:256],
        "512 sentences": sentences[:512],
        "graph": lengths_in("graph"),
    }
    batches = uneven | {"512 of 32 rows": np.full(512, 32), "a million rows": np.array([1_000_000])}
    for kind in ["average", "max"]:
        for name, width in [
            ("256 sentences", 384),
            ("512 sentences", 16),
            ("graph", 1),
            ("graph", 32),
            ("512 of 32 rows", 64),
            ("a million rows", 16),
        ]:
            yield Workload(
                "Pooling",
                f"{kind} {name} x {width}",
                partial(pool, kind == "max", batches[name], width),
                name in uneven,
            )
    for name, width in [
        ("512 sentences", 1),
        ("512 sentences", 12),
        ("graph", 1),
        ("graph", 8),
        ("512 of 32 rows", 1),
        ("512 of 32 rows", 12),
        ("a million rows", 1),
    ]:
        yield Workload(
            "Softmax", f"softmax {name} x {width}", partial(softmax, batches[name], width), name in uneven
        )
