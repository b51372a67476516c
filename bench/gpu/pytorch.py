"""Times PyTorch on the workloads in the results of raglan_gpu_bench, by the same method.

pytorch.py DEVICE RESULTS_FILE
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

ROUNDS = 7
TURN_SECONDS = 0.02
# PyTorch has no such operator.
NOT_COMPARED = ("crf",)

Call = Callable[[], object]


def dense_ways(op: str, x: Any, columns: int) -> list[Call]:
    y, out, transposed = torch.rand_like(x), torch.empty_like(x), x.T.contiguous()
    row, weights = y[0], torch.rand(x.shape[1], columns, dtype=x.dtype, device=x.device)
    product = x.new_empty(len(x), columns)
    ways: dict[str, Call] = {
        "add": lambda: torch.add(x, y, out=out),
        "add_row": lambda: torch.add(x, row, out=out),
        "clip": lambda: torch.clamp(x, -0.5, 0.5, out=out),
        "tanh": lambda: torch.tanh(x, out=out),
        "transpose": lambda: transposed.copy_(x.T),
        "layer_norm": lambda: torch.nn.functional.layer_norm(x, x.shape[1:]),
        "row_softmax": lambda: torch.softmax(x, 1, out=out),
        "normal": out.normal_,
        "fc": lambda: torch.mm(x, weights, out=product),
    }
    return [ways[op]]


def ragged_ways(op: str, x: Any, columns: int, offsets: Any) -> list[Call]:
    """PyTorch's index tables are made beforehand, since Raglan caches its own on the LoD."""
    lengths = offsets.diff()
    rows, owners = torch.arange(len(x), device=x.device), torch.repeat_interleave(lengths)

    def reduce(values: Any, how: str) -> Any:
        return torch.segment_reduce(values, how, offsets=offsets, unsafe=True)

    def softmax() -> Any:
        terms = (x - reduce(x, "max")[owners]).exp_()
        return terms.div_(reduce(terms, "sum")[owners])

    if op == "softmax":
        return [softmax]
    if op == "lstm":
        lstm = torch.nn.LSTM(x.shape[1], x.shape[1], bias=False, device=x.device)
        packed = torch.nn.utils.rnn.pack_sequence(x.split(lengths.tolist()), enforce_sorted=False)
        padded = torch.nn.utils.rnn.pad_packed_sequence(packed)[0]
        return [lambda: lstm(packed), lambda: lstm(padded)]
    if op == "attention":
        # Attention on jagged tensors calls this kernel, after much slower Python code.
        q, k, v = torch.rand(3, 1, *x.shape, columns, device=x.device)
        starts, longest = offsets.int(), int(lengths.max())
        attend = torch.ops.aten._efficient_attention_forward
        return [lambda: attend(q, k, v, None, starts, starts, longest, longest, 0.0, 0)]
    if op == "bags":
        ids = torch.randint_like(rows, len(x))
        return [
            lambda: torch.nn.functional.embedding_bag(ids, x, offsets, mode="sum", include_last_offset=True)
        ]
    if op in ("reorder", "reverse"):
        mirrored = (offsets[:-1] + offsets[1:] - 1)[owners] - rows
        order = mirrored if op == "reverse" else lengths[owners].argsort(descending=True, stable=True)
        out = torch.empty_like(x)
        return [lambda: torch.index_select(x, 0, order, out=out)]
    how = op.removeprefix("pool_")
    pooled, places = x.new_zeros(len(lengths), x.shape[1]), owners[:, None].expand_as(x)
    return [
        lambda: reduce(x, how),
        lambda: torch.nn.functional.embedding_bag(rows, x, offsets, mode=how, include_last_offset=True),
        lambda: pooled.scatter_reduce_(0, places, x, "amax" if how == "max" else how, include_self=False),
    ]


def best_seconds(call: Call, wait: Call) -> float:
    times = [TURN_SECONDS]
    for _ in range(ROUNDS + 1):
        calls = max(1, int(TURN_SECONDS / times[-1]))
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        times.append((time.perf_counter() - start) / calls)
    return min(times[2:])


def main() -> None:
    device = torch.device(sys.argv[1])
    print(f"Raglan's speed over that of PyTorch {torch.__version__}, in the fastest of its ways")
    for line in Path(sys.argv[2]).read_text().splitlines():
        op, label, ours, dtype, rows, width, columns, offsets = line.split("\t")
        if op in NOT_COMPARED:
            continue
        x = torch.rand(int(rows), int(width), dtype=getattr(torch, dtype), device=device)
        table = torch.tensor([int(offset) for offset in offsets.split()], device=device)
        ways = ragged_ways(op, x, int(columns), table) if offsets else dense_ways(op, x, int(columns))
        theirs = 1e6 * min(
            best_seconds(way, lambda: getattr(torch, device.type).synchronize(device)) for way in ways
        )
        print(f"{op + ', ' + label:44}{theirs:10.1f} us{theirs / float(ours):8.2f}x", flush=True)


if __name__ == "__main__":
    with torch.no_grad():
        main()
