"""Times a forward and a backward pass in `raglan.torch`, against PyTorch's fastest way.

Usage: training.py THREADS [PATTERN [DEVICE]]. Both sides get the gradients of their inputs and of their
weights, and those are compared first. A peer is given its batch already padded, sorted or indexed, and in
whichever layout it prefers.
"""

import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch
from method import LONG_CALLS, Array, Runner, best_seconds, lengths_in, until_done
from torch.nn import functional
from torch.nn.utils import rnn

import raglan
import raglan.torch as ragged

GROUPS = [1, 2, 4, 8, 16]


@dataclass
class Race:
    """Each runner returns gradients. The last one has the same layout on both sides, and is compared."""

    raglan: Runner
    peers: dict[str, Runner]


class Batch:
    def __init__(self, lengths: Array) -> None:
        self.lengths = torch.as_tensor(lengths)
        self.offsets = functional.pad(self.lengths.cumsum(0), (1, 0))
        self.rows = int(self.offsets[-1])

    def random(self, *row_shape: int) -> Any:
        return ragged.Ragged(torch.randn(self.rows, *row_shape, requires_grad=True), self.offsets)

    def groups(self, count: int) -> list[Any]:
        """The numbers of the sequences, sorted by length and cut into groups."""
        return list(self.lengths.argsort(descending=True, stable=True).chunk(count))

    def longest_start(self) -> int:
        """The first row of the first sequence of the first group."""
        return int(self.offsets[self.groups(1)[0][0]])

    def padded(self, rows: Any, members: Any) -> Any:
        sequences = rows.detach().split(self.lengths.tolist())
        padded = rnn.pad_sequence([sequences[member] for member in members], batch_first=True)
        return padded.requires_grad_(rows.requires_grad)

    def is_row(self, members: Any) -> Any:
        return torch.arange(int(self.lengths[members].max())) < self.lengths[members, None]


def in_groups(make: Callable[[int], Runner], counts: list[int] = GROUPS) -> dict[str, Runner]:
    return {"padded" if count == 1 else f"{count} sorted groups": make(count) for count in counts}


def recurrent(kind: str, width: int, lengths: Array) -> Race:
    batch, module = Batch(lengths), getattr(torch.nn, kind)(width, width, batch_first=True)
    converted, weights = ragged.convert(module), list(module.parameters())
    x, g = batch.random(width), torch.randn(batch.rows, width)

    def on_groups(groups: list[Any]) -> Runner:
        xs, gs = ([batch.padded(rows, members) for members in groups] for rows in (x.values, g))
        return lambda: torch.autograd.grad([module(each)[0] for each in xs], xs + weights, gs)

    peers = in_groups(lambda count: on_groups(batch.groups(count)))
    order = batch.groups(1)[0]
    if lengths.max() > 10 * lengths.mean():
        del peers["padded"]
        peers |= {
            f"the longest alone, and the rest in {count} groups": on_groups(
                [order[:1], *order[1:].chunk(count)]
            )
            for count in (2, 4)
        }
    return Race(lambda: torch.autograd.grad(converted(x)[0].values, [x.values, *weights], g), peers)


def softmax(lengths: Array, width: int) -> Race:
    batch = Batch(lengths)
    x, g = batch.random(width), torch.randn(batch.rows, width)
    owners = torch.repeat_interleave(batch.lengths)

    def scattered() -> Any:
        zeros = g.new_zeros(len(lengths), width)
        peaks = zeros.scatter_reduce(
            0, owners[:, None].expand(-1, width), x.values.detach(), "amax", include_self=False
        )
        powers = (x.values - peaks.index_select(0, owners)).exp()
        return powers / zeros.index_add(0, owners, powers).index_select(0, owners)

    return Race(
        lambda: torch.autograd.grad(ragged.sequence_softmax(x).values, x.values, g),
        {"scatter": lambda: torch.autograd.grad(scattered(), x.values, g)},
    )


def pooling(pool_type: Any, lengths: Array, width: int) -> Race:
    batch = Batch(lengths)
    x, g = batch.random(width), torch.randn(len(lengths), width)
    owners = torch.repeat_interleave(batch.lengths)
    reduction, divisors = pool_type.replace("average", "mean"), batch.lengths.clamp(min=1)[:, None].float()
    ways = {
        "scatter_reduce": lambda: torch.zeros_like(g).scatter_reduce(
            0,
            owners[:, None].expand(-1, width),
            x.values,
            reduction.replace("max", "amax"),
            include_self=False,
        ),
        "segment_reduce": lambda: torch.segment_reduce(
            x.values, reduction, offsets=batch.offsets, unsafe=True
        ),
    }
    if pool_type == "average":
        ways["index_add"] = lambda: torch.zeros_like(g).index_add_(0, owners, x.values) / divisors
    return Race(
        lambda: torch.autograd.grad(ragged.sequence_pool(x, pool_type), x.values, g),
        {
            name: partial(lambda way: torch.autograd.grad(way(), x.values, g), way)
            for name, way in ways.items()
        },
    )


def bags(words: int, width: int, sparse: bool) -> Race:
    batch = Batch(lengths_in("sentences"))
    ids = ragged.Ragged(torch.randint(words, (batch.rows,)), batch.offsets)
    table, g = torch.randn(words, width, requires_grad=True), torch.randn(len(batch.lengths), width)

    def built_in() -> Any:
        out = functional.embedding_bag(
            ids.values, table, batch.offsets, mode="sum", sparse=sparse, include_last_offset=True
        )
        (gradient,) = torch.autograd.grad(out, table, g)
        # An optimizer needs the rows of each id summed, as Raglan gives them.
        return [gradient.coalesce() if sparse else gradient]

    return Race(
        lambda: torch.autograd.grad(ragged.embedding_bag(ids, table, sparse=sparse), table, g),
        {"embedding_bag": built_in},
    )


def attention(lengths: Array, heads: int, size: int) -> Race:
    batch = Batch(lengths)
    qkv, g = [batch.random(heads, size) for _ in range(3)], torch.randn(batch.rows, heads, size)

    def on_groups(count: int) -> Runner:
        groups = batch.groups(count)
        masks = [None if len(members) == 1 else batch.is_row(members)[:, None, None] for members in groups]
        inputs = [[batch.padded(x.values, members).transpose(1, 2) for x in qkv] for members in groups]
        gs = [batch.padded(g, members).transpose(1, 2) for members in groups]

        def run() -> Any:
            outs = [
                functional.scaled_dot_product_attention(*own, mask)
                for own, mask in zip(inputs, masks, strict=True)
            ]
            found = torch.autograd.grad(outs, [x for own in inputs for x in own], gs)
            return [*found, found[0][0, :, 0]]

        return run

    longest_start = batch.longest_start()

    def own() -> Any:
        found = torch.autograd.grad(ragged.sequence_attention(*qkv).values, [x.values for x in qkv], g)
        return [*found, found[0][longest_start]]

    return Race(own, in_groups(on_groups, [*GROUPS, len(lengths)]))


def padded_crf(scores: Any, transition: Any, labels: Any, is_row: Any) -> Any:
    start, end, steps = transition[0], transition[1], transition[2:]
    labelled = start[labels[:, 0]] + end[labels.gather(1, is_row.sum(1, keepdim=True) - 1)[:, 0]]
    labelled = labelled + (scores.gather(2, labels[..., None])[..., 0] * is_row).sum(1)
    labelled = labelled + (steps[labels[:, :-1], labels[:, 1:]] * is_row[:, 1:]).sum(1)
    first, *rest = scores.unbind(1)
    paths = start + first
    for t, row in enumerate(rest, 1):
        paths = torch.where(is_row[:, t, None], (paths[..., None] + steps).logsumexp(1) + row, paths)
    return ((paths + end).logsumexp(1) - labelled).sum()


def crf(lengths: Array, tags: int) -> Race:
    batch = Batch(lengths)
    x, labels = batch.random(tags), torch.randint(tags, (batch.rows,))
    transition = torch.randn(tags + 2, tags, requires_grad=True)

    def on_groups(count: int) -> Runner:
        parts = [
            (batch.padded(x.values, m), batch.padded(labels, m), batch.is_row(m)) for m in batch.groups(count)
        ]
        inputs = [part[0] for part in parts] + [transition]
        return lambda: torch.autograd.grad(sum(padded_crf(s, transition, t, r) for s, t, r in parts), inputs)

    return Race(
        lambda: torch.autograd.grad(
            ragged.linear_chain_crf(x, transition, labels).sum(), [x.values, transition]
        ),
        in_groups(on_groups, GROUPS[:4]),
    )


def ctc(label_lengths: Array, rows_per_label: int, classes: int) -> Race:
    batch, spelled = Batch(label_lengths * rows_per_label), Batch(label_lengths)
    x = batch.random(classes)
    labels = ragged.Ragged(torch.randint(1, classes, (spelled.rows,)), spelled.offsets)

    def on_groups(count: int) -> Runner:
        groups = batch.groups(count)
        xs = [
            batch.padded(x.values, m).detach().transpose(0, 1).contiguous().requires_grad_() for m in groups
        ]
        rest = [
            (spelled.padded(labels.values, m), batch.lengths[m].cpu(), spelled.lengths[m].cpu())
            for m in groups
        ]

        def run() -> Any:
            parts = zip(xs, rest, strict=True)
            found = torch.autograd.grad(
                sum(functional.ctc_loss(s.log_softmax(2), *more, reduction="sum") for s, more in parts), xs
            )
            return [*found, found[0][0, 0]]

        return run

    longest_start = batch.longest_start()

    def own() -> Any:
        (found,) = torch.autograd.grad(ragged.ctc_loss(x, labels).sum(), x.values)
        return [found, found[longest_start]]

    return Race(own, in_groups(on_groups, GROUPS[:3]))


def workloads() -> Iterator[tuple[str, str, Callable[[], Race]]]:
    sentences, paragraphs, graph = map(lengths_in, ["sentences", "paragraphs", "graph"])
    yield "Recurrent", "LSTM 256, 64 sentences", partial(recurrent, "LSTM", 256, sentences[:64])
    yield "Recurrent", "GRU 256, 64 sentences", partial(recurrent, "GRU", 256, sentences[:64])
    yield "Recurrent", "LSTM 64, 256 sentences", partial(recurrent, "LSTM", 64, sentences[:256])
    yield (
        "Recurrent",
        "LSTM 256, 63 sentences and one of 2,000",
        partial(recurrent, "LSTM", 256, np.append(sentences[:63], 2000)),
    )
    yield "Ragged", "softmax, graph x 8", partial(softmax, graph, 8)
    yield "Ragged", "max pooling, graph x 32", partial(pooling, "max", graph, 32)
    yield "Ragged", "average pooling, graph x 32", partial(pooling, "average", graph, 32)
    yield "Ragged", "bags, table of 30,522 x 384", partial(bags, 30_522, 384, False)
    yield "Ragged", "bags, table of 1,000,000 x 64, sparse", partial(bags, 1_000_000, 64, True)
    yield "Ragged", "attention, 32 sentences, 12 heads of 32", partial(attention, sentences[:32], 12, 32)
    yield "Ragged", "attention, 32 paragraphs, 12 heads of 64", partial(attention, paragraphs[:32], 12, 64)
    yield "Ragged", "CRF, 256 sentences, 17 tags", partial(crf, sentences[:256], 17)
    yield "Ragged", "CTC, 32 sentences, 8 frames per label, 29 classes", partial(ctc, sentences[:32], 8, 29)


def main() -> None:
    threads, pattern = int(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else ""
    device = torch.device(sys.argv[3] if len(sys.argv) > 3 else "cpu")
    raglan.set_num_threads(threads)
    torch.set_num_threads(threads)
    print("| Workload | Raglan, ms | PyTorch's fastest way | Its ms | Speed |\n|---|--:|---|--:|--:|")
    speeds: dict[str, list[float]] = {}
    for group, name, prepare in workloads():
        if not re.search(pattern, f"{group} {name}"):
            continue
        torch.manual_seed(0)
        with device:
            race = prepare()
        ours = race.raglan()[-1].to_dense()
        for peer in race.peers.values():
            torch.testing.assert_close(
                peer()[-1].to_dense(), ours, rtol=0, atol=2e-3 * float(ours.abs().max())
            )
        runners = [until_done(runner, device) for runner in (race.raglan, *race.peers.values())]
        own, *others = best_seconds(runners, range(1, len(runners)), LONG_CALLS)
        best, way = min(zip(others, race.peers, strict=True))
        speeds.setdefault(group, []).append(best / own)
        print(f"| {name} | {own * 1000:.2f} | {way} | {best * 1000:.2f} | {best / own:.2f}x |", flush=True)
    for group, each in speeds.items():
        mean = np.exp(np.log(each).mean())
        print(f"{group}: the geometric mean is {mean:.2f}x, and the lowest is {min(each):.2f}x")


if __name__ == "__main__":
    main()
