"""The Ragged data group. Every library allocates its result, because most of the peers must.

The lists' lengths are geometric, with a mean of 65. Raglan's sorts also give the positions, and the
peers' do not.
"""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

import awkward as ak
import numpy as np
import polars as pl
import torch
from method import Array, Comparison, Runner, Workload, empty, random

import raglan

LISTS, MEAN_LENGTH, GROUPS = 20_000, 65, 50_000


class Lists:
    """The same lists of `float32`, in each library's form."""

    def __init__(self) -> None:
        self.lengths = np.random.default_rng(0).geometric(1 / MEAN_LENGTH, LISTS)
        self.offsets = np.concatenate([[0], np.cumsum(self.lengths)])
        self.starts = self.offsets[:-1]
        self.values = random(self.offsets[-1])
        self.raglan = raglan.Tensor(self.values, self.offsets)
        self.polars = pl.Series(self.raglan)
        self.awkward = ak.unflatten(self.values, self.lengths)
        self.torch, self.torch_lengths = torch.from_numpy(self.values), torch.from_numpy(self.lengths)


lists = cache(Lists)


def flat(answer: Any) -> Array:
    """The values of any library's answer. Of a tuple, the first part has them."""
    if isinstance(answer, tuple):
        return flat(answer[0])
    if isinstance(answer, ak.Array):
        return np.asarray(ak.ravel(answer))
    return np.asarray(raglan.Tensor(answer) if isinstance(answer, pl.Series) else answer)


def comparison(ours: Runner, peers: dict[str, Runner]) -> Comparison:
    return Comparison(ours, lambda: peers, empty(*flat(ours()).shape), as_array=flat)


def filtering() -> Comparison:
    x = lists()

    def in_numpy() -> tuple[Array, Array]:
        mask = x.values > 0
        return np.compress(mask, x.values), np.add.reduceat(mask, x.starts, dtype=np.int32)

    def in_pytorch() -> tuple[Any, Any]:
        rows = (x.torch > 0).nonzero().ravel()
        return x.torch.index_select(0, rows), torch.searchsorted(rows, torch.from_numpy(x.offsets))

    return comparison(
        lambda: x.raglan[x.raglan > 0],
        {
            "Awkward": lambda: x.awkward[x.awkward > 0],
            "Polars": lambda: x.polars.list.filter(pl.element() > 0),
            "NumPy compress": in_numpy,
            "PyTorch nonzero": in_pytorch,
        },
    )


def sorting() -> Comparison:
    x = lists()
    bounds = list(pairwise(x.offsets.tolist()))

    def one_at_a_time() -> Array:
        values = x.values.copy()
        for begin, end in bounds:
            values[begin:end].sort()
        return values

    return comparison(
        lambda: raglan.sequence_sort(x.raglan),
        {
            "Awkward": lambda: ak.sort(x.awkward),
            "Polars": x.polars.list.sort,
            "NumPy, each list": one_at_a_time,
        },
    )


def top_five() -> Comparison:
    x = lists()
    return comparison(
        lambda: raglan.sequence_top_k(x.raglan, 5),
        {
            "Awkward": lambda: ak.sort(x.awkward, ascending=False)[:, :5],
            "Polars sort": lambda: x.polars.list.sort(descending=True).list.head(5),
            "Polars top_k": lambda: x.polars.list.eval(pl.element().top_k(5).sort(descending=True)),
        },
    )


def running_sums() -> Comparison:
    """NumPy and PyTorch sum the whole column, in float64 so that subtracting a list's start is accurate."""
    x = lists()

    def in_numpy() -> Array:
        sums = np.cumsum(x.values, dtype=np.float64)
        sums -= np.repeat(sums[x.starts] - x.values[x.starts], x.lengths)
        return sums.astype(np.float32)

    def in_pytorch() -> Any:
        sums, starts = x.torch.cumsum(0, dtype=torch.float64), torch.from_numpy(x.starts)
        return sums.sub_((sums[starts] - x.torch[starts]).repeat_interleave(x.torch_lengths)).float()

    return comparison(
        lambda: raglan.sequence_cumsum(x.raglan),
        {
            "NumPy": in_numpy,
            "PyTorch": in_pytorch,
            "Polars": lambda: x.polars.list.eval(pl.element().cum_sum()),
        },
    )


def variances() -> Comparison:
    x = lists()
    counts = x.lengths.astype(np.float32)

    def in_numpy() -> Any:
        deviations = x.values - np.repeat(np.add.reduceat(x.values, x.starts) / counts, x.lengths)
        return np.add.reduceat(np.square(deviations, out=deviations), x.starts) / counts

    def in_pytorch() -> Any:
        mean = partial(torch.segment_reduce, reduce="mean", lengths=x.torch_lengths)
        return mean((x.torch - mean(x.torch).repeat_interleave(x.torch_lengths)).square_())

    return comparison(
        lambda: raglan.sequence_variance(x.raglan),
        {
            "Awkward": lambda: ak.var(x.awkward, axis=1),
            "Polars": lambda: x.polars.list.var(ddof=0),
            "NumPy reduceat": in_numpy,
            "PyTorch segment_reduce": in_pytorch,
        },
    )


def grouping() -> Comparison:
    keys = np.random.default_rng(0).integers(GROUPS, size=len(lists().values))
    keys_t, table = torch.from_numpy(keys), pl.DataFrame({"key": keys}).with_row_index()
    return comparison(
        lambda: raglan.group_by(keys),
        {
            "PyTorch sort": lambda: (keys_t.argsort(stable=True), keys_t.bincount()),
            "NumPy argsort": lambda: (keys.argsort(kind="stable"), np.bincount(keys)),
            # NumPy has a radix sort, but only for 16 bits.
            "NumPy argsort, uint16": lambda: (
                keys.astype(np.uint16).argsort(kind="stable"),
                np.bincount(keys),
            ),
            "Polars": lambda: table.group_by("key").agg("index").sort("key")["index"],
        },
    )


def scattering() -> Comparison:
    x, index = random(200_000, 32), np.random.default_rng(0).integers(GROUPS, size=200_000)
    x_t, index_t = torch.from_numpy(x), torch.from_numpy(index)

    def in_bags() -> Any:
        ends = index_t.bincount(minlength=GROUPS).cumsum(0)
        offsets = torch.cat([ends.new_zeros(1), ends[:-1]])
        return torch.nn.functional.embedding_bag(index_t.argsort(), x_t, offsets, mode="sum")

    return comparison(
        lambda: raglan.scatter_pool(x, index, GROUPS, "sum"),
        {
            "PyTorch index_add": lambda: torch.zeros(GROUPS, 32).index_add_(0, index_t, x_t),
            "PyTorch scatter_add": lambda: torch.zeros(GROUPS, 32).scatter_add_(
                0, index_t[:, None].expand_as(x_t), x_t
            ),
            "PyTorch embedding_bag": in_bags,
        },
    )


def top_ten() -> Comparison:
    x = random(64, 50_000)
    return comparison(
        lambda: raglan.top_k(x, 10),
        {
            "PyTorch": lambda: torch.from_numpy(x).topk(10),
            "NumPy partition": lambda: np.sort(np.partition(x, -10)[:, -10:])[:, ::-1],
        },
    )


def workloads() -> Iterator[Workload]:
    named: dict[str, Callable[[], Comparison]] = {
        "filter of 20,000 lists": filtering,
        "sort of 20,000 lists": sorting,
        "top 5 of 20,000 lists": top_five,
        "cumsum of 20,000 lists": running_sums,
        "variance of 20,000 lists": variances,
        "group_by into 50,000 groups": grouping,
        "scatter_pool of 200,000 x 32": scattering,
        "top_k 10 of 64 x 50,000": top_ten,
    }
    return (Workload("Ragged data", name, prepare) for name, prepare in named.items())
