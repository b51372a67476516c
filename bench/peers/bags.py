"""The Bags group. The ids are uniform, so a large table's rows come from memory."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import engines
import numpy as np
import openvino.opset16 as ov
import torch
from method import Array, Comparison, Runner, Workload, empty, lengths_in, random, read_limit

import raglan


def bags(pool_type: Any, lengths: Array, words: int, width: int) -> Comparison:
    table, out = random(words, width), empty(len(lengths), width)
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    ids = np.random.default_rng(0).integers(words, size=offsets[-1])
    tensor, mode = raglan.Tensor(ids, offsets), pool_type.replace("average", "mean")
    table_t, ids_t, offsets_t = map(torch.from_numpy, (table, ids, offsets))
    shares_t = torch.from_numpy(1 / lengths[:, None]).float()

    def in_pytorch(mode: str) -> Any:
        return torch.nn.functional.embedding_bag(
            ids_t, table_t, offsets_t, mode=mode, include_last_offset=True
        )

    def make_peers() -> dict[str, Runner]:
        peers: dict[str, Runner] = {"PyTorch embedding_bag": partial(in_pytorch, mode)}
        if mode == "mean":
            # PyTorch's embedding_bag has a fast path only for sums.
            peers["PyTorch embedding_bag sum"] = lambda: in_pytorch("sum").mul_(shares_t)
        if mode != "max":
            peers["OpenVINO EmbeddingBagOffsets"] = engines.openvino_graph(
                lambda *nodes: ov.embedding_bag_offsets(*nodes, reduction=mode),
                [table, ids.astype(np.int32), offsets[:-1].astype(np.int32)],
                out,
            )
        return peers

    return Comparison(
        lambda: raglan.embedding_bag(tensor, table, pool_type=pool_type, out=out),
        make_peers,
        out,
        lambda: read_limit(random(len(ids), width)),
    )


def workloads() -> Iterator[Workload]:
    sentences = lengths_in("sentences")
    for pool_type in ["sum", "average", "max"]:
        for words, width in [(1_000_000, 64), (30_522, 384)]:
            yield Workload(
                "Bags",
                f"bag {pool_type} in {words:,} x {width}",
                partial(bags, pool_type, sentences, words, width),
            )
