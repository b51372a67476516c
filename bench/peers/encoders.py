"""The Encoder group. The peers' times leave out sorting, grouping and padding their batches."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from threading import get_ident

import numpy as np
import onnxruntime
import openvino
import torch
from huggingface_hub import hf_hub_download
from layers import Deferred, peak_limit
from method import DEFAULT_PACE, LONG_CALLS, Array, Comparison, Runner, Workload, empty, lengths_in
from onnxruntime.transformers.optimizer import optimize_model

import raglan

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, WIDTH, HEADS = 6, 384, 12
GROUP_SIZES = [1, 2, 4, 8]

Engine = Callable[[dict[str, Array]], Array]
# Makes an engine for a number of threads in all, and a number of workers that will call it at once.
Engines = Callable[[int, int], Engine]


def exported() -> str:
    return str(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))


@cache
def fused() -> bytes:
    """The model after ONNX Runtime's own optimizer for transformers."""
    with tempfile.TemporaryDirectory() as folder:
        optimize_model(exported(), "bert", HEADS, WIDTH, opt_level=0).save_model_to_file(
            f"{folder}/model.onnx"
        )
        return Path(folder, "model.onnx").read_bytes()


@cache
def in_onnx_runtime(model: str | bytes, threads: int) -> Engine:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    return lambda inputs: session.run(None, inputs)[0]


@cache
def in_openvino(model: str, threads: int, precision: str | None = "f32", streams: int = 1) -> Engine:
    """With no `precision`, OpenVINO picks its own. Each of the `streams` serves one calling thread."""
    settings = {"INFERENCE_NUM_THREADS": threads, "NUM_STREAMS": streams, "ENABLE_CPU_PINNING": False}
    hint = {"INFERENCE_PRECISION_HINT": precision} if precision else {}
    compiled = openvino.Core().compile_model(model, "CPU", settings | hint)
    request_of = cache(lambda thread: compiled.create_infer_request())
    return lambda inputs: request_of(get_ident()).infer(inputs, share_inputs=True, share_outputs=True)[0]


def onnx_runtime_on(model: str | bytes) -> Engines:
    return lambda threads, workers: in_onnx_runtime(model, threads // workers)


def openvino_on(model: str, precision: str | None) -> Engines:
    return lambda threads, workers: in_openvino(model, threads, precision, workers)


def in_groups(engine: Engine, texts: list[Array], size: int, workers: int = 1) -> Runner:
    order = np.argsort([-len(text) for text in texts], kind="stable")
    groups = []
    for members in np.split(order, range(size, len(order), size)):
        ids = np.array([np.pad(texts[i], (0, len(texts[members[0]]) - len(texts[i]))) for i in members])
        mask = np.array([np.arange(ids.shape[1]) < len(texts[i]) for i in members], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        groups.append((inputs, mask.astype(np.float32)[:, None]))

    def vectors(group: tuple[dict[str, Array], Array]) -> Array:
        sums = (group[1] @ engine(group[0]))[:, 0]
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))

    each = ThreadPoolExecutor(workers).map if workers > 1 else map

    def run() -> Deferred:
        results = list(each(vectors, groups))
        return Deferred(lambda: np.concatenate(results)[np.argsort(order)])

    return run


def in_every_way(peers: dict[str, Engines], texts: list[Array]) -> dict[str, Runner]:
    """Each peer runs sorted groups of each size, with its threads on one group or on a group each."""
    threads, ways = torch.get_num_threads(), {}
    for size in sorted({min(size, len(texts)) for size in GROUP_SIZES}):
        label = f" in groups of {size}" if len(texts) > 1 else ""
        for name, engines in peers.items():
            ways[name + label] = in_groups(engines(threads, 1), texts, size)
            if 1 < threads < len(texts):
                ways[f"{name}{label}, side by side"] = in_groups(
                    engines(threads, threads), texts, size, threads
                )
    return ways


def encode(lengths: Array) -> Comparison:
    encoder = raglan.Encoder.load(MODEL)
    texts = [np.random.default_rng(seed).integers(1000, 30000, size) for seed, size in enumerate(lengths)]
    ids = raglan.Tensor.from_sequences(texts)

    def make_peers() -> dict[str, Runner]:
        peers = {
            "ONNX Runtime": onnx_runtime_on(exported()),
            "ONNX Runtime fused": onnx_runtime_on(fused()),
            "OpenVINO": openvino_on(exported(), "f32"),
        }
        return in_every_way(peers, texts)

    work = int(LAYERS * WIDTH * (lengths * (12 * WIDTH + 2 * lengths)).sum())
    return Comparison(
        lambda: encoder.encode_ids(ids),
        make_peers,
        empty(len(texts), WIDTH),
        lambda: peak_limit(work),
        pace=LONG_CALLS if len(texts) > 1 else DEFAULT_PACE,
    )


def workloads() -> Iterator[Workload]:
    for name in ["sentences", "paragraphs"]:
        yield Workload("Encoder", f"MiniLM 32 {name}", partial(encode, lengths_in(name)[:32]))
    yield Workload("Encoder", "MiniLM a query of 10 tokens", partial(encode, np.array([10])), in_mean=False)
