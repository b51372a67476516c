"""The Matrix product and Recurrent groups. Every library prepares its weights beforehand.

The peers' times leave out sorting and padding their batches, and putting their results back in order.
"""

import ctypes
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import engines
import numpy as np
import openvino
import torch
from method import Array, Comparison, Limit, Runner, Workload, empty, lengths_in, random
from sequences import Batch

import raglan

GEMM_SHAPES = [(rows, *size) for size in [(256, 1024), (384, 1536), (1536, 384)] for rows in [1, 7, 64, 1035]]
GROUP_SIZES = [4, 8, 16, 32, 64]
# For each of ONNX's gates, its index in PyTorch's order.
ONNX_GATES = {"LSTM": [0, 3, 1, 2], "GRU": [1, 0, 2]}


def peak_limit(multiply_adds: int) -> Limit:
    """The time of the multiply-adds if each thread runs at one core's peak."""
    at_peak = ctypes.CDLL(str(Path(raglan.__file__).parents[2] / "lib/libfma_peak.so")).multiply_adds_at_peak
    at_peak.argtypes, at_peak.restype = [ctypes.c_int64], ctypes.c_int64
    # The limit runs for as long as the workload, so that it is interrupted as often.
    count = max(multiply_adds // torch.get_num_threads(), 10**7)
    return Limit([partial(at_peak, count)], multiply_adds / at_peak(count) / torch.get_num_threads())


def gemm(rows: int, depth: int, width: int) -> Comparison:
    x, w, bias, out = (
        random(rows, depth),
        random(width, depth, seed=1),
        random(width, seed=2),
        empty(rows, width),
    )
    layer = raglan.Linear(w, "out_in", bias=bias)
    x_t, w_t, bias_t, out_t = map(torch.from_numpy, (x, w, bias, out))
    w_by_input = w_t.T.contiguous()

    def make_peers() -> dict[str, Runner]:
        peers: dict[str, Runner] = {
            "PyTorch addmm": lambda: torch.addmm(bias_t, x_t, w_by_input, out=out_t),
            "PyTorch addmm, transposed": lambda: torch.addmm(bias_t, x_t, w_t.T, out=out_t),
            "NumPy matmul": partial(
                lambda w: np.add(np.matmul(x, w, out=out), bias, out=out), w_by_input.numpy()
            ),
            **engines.in_both("Gemm", [x], out, [w, bias], transB=1),
        }
        if torch.backends.mkldnn.is_available():
            for_onednn = torch.ops.mkldnn._reorder_linear_weight(w_t, rows)
            peers["PyTorch oneDNN, packed"] = lambda: torch.ops.mkldnn._linear_pointwise(
                x_t, for_onednn, bias_t, "none", [], ""
            )
        if torch.backends.mkl.is_available():
            for_mkl = torch.ops.mkl._mkl_reorder_linear_weight(w_t, rows)
            peers["PyTorch MKL, packed"] = lambda: torch.ops.mkl._mkl_linear(x_t, for_mkl, w_t, bias_t, rows)
        return peers

    return Comparison(lambda: layer(x, out=out), make_peers, out, lambda: peak_limit(rows * depth * width))


class Deferred:
    """An answer that is put in order only if it is compared."""

    def __init__(self, make: Callable[[], Array]) -> None:
        self.make = make

    def __array__(self, dtype: Any = None, copy: Any = None) -> Array:
        return self.make()


class Groups:
    """Sequences of about one length, each group padded at the end and in time-major order."""

    def __init__(self, batch: Batch, size: int) -> None:
        order = np.argsort(-batch.lengths, kind="stable")
        self.batch, self.rows, self.is_real = batch, [], []
        for members in np.split(order, range(size, len(order), size)):
            lengths = batch.lengths[members]
            steps = np.arange(lengths.max())[:, None]
            self.rows.append(batch.offsets[members] + np.minimum(steps, lengths - 1))
            self.is_real.append(steps < lengths)
        self.inputs = [np.take(batch.x, rows, 0, empty(*rows.shape, batch.width)) for rows in self.rows]

    def answer(self, results: list[Any]) -> Deferred:
        def unpadded() -> Array:
            out = np.empty_like(self.batch.x)
            for rows, is_real, result in zip(self.rows, self.is_real, results, strict=True):
                out[rows[is_real]] = np.asarray(result).reshape(*rows.shape, -1)[is_real]
            return out

        return Deferred(unpadded)

    def in_turn(self, runs: list[Runner]) -> Runner:
        return lambda: self.answer([run() for run in runs])

    def side_by_side(self, runs: list[Runner]) -> Runner:
        """Each thread takes the longest group that is left."""
        pool = ThreadPoolExecutor(torch.get_num_threads())
        return lambda: self.answer(list(pool.map(lambda run: run(), runs)))


def engine_peers(kind: str, module: Any, groups: Groups, label: str, in_int8: bool) -> dict[str, Runner]:
    """One model serves all the groups, so that its weights stay in cache.

    Only ONNX Runtime's LSTM has a dynamic int8 form. The others stay in float32.
    """

    def in_onnx_order(weight: Any) -> Array:
        return np.concatenate(
            [np.split(weight.numpy(), len(ONNX_GATES[kind]))[gate] for gate in ONNX_GATES[kind]]
        )

    w, r, b_ih, b_hh = map(in_onnx_order, module.state_dict().values())
    constants = [w[None], r[None], np.concatenate([b_ih, b_hh])[None]]
    attributes = {"hidden_size": module.hidden_size} | ({"linear_before_reset": 1} if kind == "GRU" else {})
    outs = [empty(len(x), 1, *x.shape[1:]) for x in groups.inputs]
    calls = [([x], out) for x, out in zip(groups.inputs, outs, strict=True)]
    any_shape = engines.onnx_model(kind, *calls[0][:1], constants, outs[0], attributes, is_dynamic=True)

    is_quantized = in_int8 and kind == "LSTM"
    onnx_name = "ONNX Runtime int8" if is_quantized else "ONNX Runtime"
    for_onnx = engines.quantized_dynamically(any_shape) if is_quantized else any_shape

    def engines_on(threads: int) -> dict[str, list[Runner]]:
        return {
            onnx_name: engines.calls_in_onnx_runtime(for_onnx, calls, threads),
            "OpenVINO": engines.calls_in_openvino(openvino.Core().read_model(any_shape), calls, threads),
        }

    threads = torch.get_num_threads()
    peers = {f"{name}{label}": groups.in_turn(runs) for name, runs in engines_on(threads).items()}
    if threads > 1 and len(calls) > 1:
        runs = engines.calls_in_onnx_runtime(for_onnx, calls, 1)
        peers[f"{onnx_name}{label}, side by side"] = groups.side_by_side(runs)
    if len(calls) == 1:
        fixed = engines.onnx_model(kind, *calls[0][:1], constants, outs[0], attributes)
        peers[f"OpenVINO{label}, fixed shape"] = groups.in_turn(
            [engines.in_openvino(openvino.Core().read_model(fixed), *calls[0])]
        )
    return peers


def recurrent(kind: str, lengths: Array, hidden: int, in_int8: bool = False) -> Comparison:
    torch.manual_seed(0)
    exact, batch = getattr(torch.nn, kind)(hidden, hidden).eval(), Batch(lengths, hidden)
    layer, out = getattr(raglan, kind)(exact.state_dict()), empty(len(batch.x), hidden)
    module = torch.ao.quantization.quantize_dynamic(torch.nn.Sequential(exact))[0] if in_int8 else exact
    pytorch = "PyTorch int8" if in_int8 else "PyTorch"
    outputs = {name: empty(1, len(lengths), hidden) for name in layer(batch.tensor)._fields[1:]}

    packed = torch.nn.utils.rnn.pack_sequence(
        torch.from_numpy(batch.x).split(lengths.tolist()), enforce_sorted=False
    )

    def unpacked(result: Any) -> Deferred:
        return Deferred(lambda: torch.cat(torch.nn.utils.rnn.unpack_sequence(result)).numpy())

    def make_peers() -> dict[str, Runner]:
        peers: dict[str, Runner] = {f"{pytorch} packed": lambda: unpacked(module(packed)[0])}
        for size in sorted({min(size, len(lengths)) for size in [*GROUP_SIZES, len(lengths)]}):
            groups, label = Groups(batch, size), f" in groups of {size}" if size < len(lengths) else ""
            runs: list[Runner] = [partial(lambda x: module(x)[0], torch.from_numpy(x)) for x in groups.inputs]
            peers |= {
                pytorch + label: groups.in_turn(runs),
                **engine_peers(kind, exact, groups, label, in_int8),
            }
        return peers

    def runner(layer: Any) -> Runner:
        return lambda: layer(batch.tensor, out=out, **outputs).out

    if in_int8:
        quantized = getattr(raglan, kind)(exact.state_dict(), precision="int8")
        return Comparison(runner(quantized), make_peers, out, tolerance=0.1, float32=runner(layer))
    work = len(batch.x) * len(ONNX_GATES[kind]) * hidden * 2 * hidden
    return Comparison(runner(layer), make_peers, out, lambda: peak_limit(work))


def workloads() -> Iterator[Workload]:
    for rows, depth, width in GEMM_SHAPES:
        yield Workload(
            "Matrix product", f"fc [{rows}, {depth}] [{depth}, {width}]", partial(gemm, rows, depth, width)
        )
    sentences = lengths_in("sentences")
    uneven = {"64 sentences": sentences[:64], "1 sentence": sentences[:1], "256 sentences": sentences[:256]}
    batches = uneven | {"64 of 32 rows": np.full(64, 32), "256 of 32 rows": np.full(256, 32)}
    for kind, name, hidden in [
        ("LSTM", "64 sentences", 256),
        ("GRU", "64 sentences", 256),
        ("LSTM", "1 sentence", 128),
        ("LSTM", "256 sentences", 64),
        ("LSTM", "64 of 32 rows", 256),
        ("GRU", "64 of 32 rows", 256),
        ("LSTM", "256 of 32 rows", 64),
    ]:
        yield Workload(
            "Recurrent",
            f"{kind} {name} x {hidden}",
            partial(recurrent, kind, batches[name], hidden),
            name in uneven,
        )
