"""The Linear and Recurrent groups in int8. Every library quantizes its input within the timed call."""

from collections.abc import Iterator
from functools import partial

import engines
import layers
import numpy as np
import torch
from method import Comparison, Runner, Workload, empty, lengths_in, random

import raglan


def gemm(rows: int, depth: int, width: int) -> Comparison:
    x, w, bias = random(rows, depth), random(width, depth, seed=1), random(width, seed=2)
    out = empty(rows, width)
    exact, layer = (raglan.Linear(w, "out_in", bias=bias, precision=each) for each in ("float32", "int8"))

    def make_peers() -> dict[str, Runner]:
        x_t, w_t, scales = torch.from_numpy(x), torch.from_numpy(w), np.abs(w).max(1) / 127
        quantized = torch.quantize_per_channel(
            w_t, torch.from_numpy(scales), torch.zeros(width, dtype=torch.int64), 0, torch.qint8
        )
        constants = [quantized.int_repr().numpy().T.copy(), scales, np.zeros(width, np.int8), bias]
        model = engines.onnx_model("DynamicQuantizeMatMul", [x], constants, out, {"domain": "com.microsoft"})
        peers = {"ONNX Runtime int8": engines.in_onnx_runtime(model, [x], out)}
        for engine in sorted({"fbgemm", "onednn"} & set(torch.backends.quantized.supported_engines)):
            torch.backends.quantized.engine = engine
            packed = torch.ops.quantized.linear_prepack(quantized, torch.from_numpy(bias))
            # The last argument keeps the input to 7 bits, as PyTorch's own module does.
            peers[f"PyTorch int8, {engine}"] = partial(torch.ops.quantized.linear_dynamic, x_t, packed, True)
        if "x86" in torch.backends.quantized.supported_engines:
            torch.backends.quantized.engine = "x86"  # The default.
        return peers

    return Comparison(
        lambda: layer(x, out=out), make_peers, out, tolerance=0.1, float32=lambda: exact(x, out=out)
    )


def workloads() -> Iterator[Workload]:
    for rows, depth, width in layers.GEMM_SHAPES:
        name = f"Linear int8 [{rows}, {depth}] [{depth}, {width}]"
        yield Workload("Linear, int8", name, partial(gemm, rows, depth, width))
    for name, lengths in {
        "64 sentences": lengths_in("sentences")[:64],
        "64 of 32 rows": np.full(64, 32),
    }.items():
        for kind in ["LSTM", "GRU"]:
            prepare = partial(layers.recurrent, kind, lengths, 256, in_int8=True)
            yield Workload("Recurrent, int8", f"{kind} int8 {name} x 256", prepare, "sentences" in name)
