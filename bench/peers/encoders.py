"""The Encoder group. The peers' times leave out sorting, grouping and padding their batches."""

import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import onnxruntime
import openvino
import torch
from huggingface_hub import hf_hub_download
from layers import Deferred, peak_limit
from method import DEFAULT_PACE, LONG_CALLS, Array, Comparison, Runner, Workload, empty
from onnxruntime.transformers.optimizer import optimize_model
from sequences import lengths_in

import raglan

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LAYERS, WIDTH, HEADS = 6, 384, 12
GROUP_SIZES = [1, 2, 4, 8]

Engine = Callable[[dict[str, Array]], Array]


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
def in_openvino(threads: int) -> Engine:
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
    }
    request = openvino.Core().compile_model(exported(), "CPU", settings).create_infer_request()
    return lambda inputs: request.infer(inputs, share_inputs=True, share_outputs=True)[0]


def in_groups(engine: Engine, texts: list[Array], size: int, workers: int = 1) -> Runner:
    order = np.argsort([-len(text) for text in texts], kind="stable")
    groups = []
    for members in np.split(order, range(size, len(order), size)):
        ids = np.array([np.pad(texts[i], (0, len(texts[members[0]]) - len(texts[i]))) for i in members])
        inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
        groups.append((inputs, np.sign(ids).astype(np.float32)[:, None]))

    def vectors(group: tuple[dict[str, Array], Array]) -> Array:
        sums = (group[1] @ engine(group[0]))[:, 0]
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))

    each = ThreadPoolExecutor(workers).map if workers > 1 else map

    def run() -> Deferred:
        results = list(each(vectors, groups))
        return Deferred(lambda: np.concatenate(results)[np.argsort(order)])

    return run


def encode(lengths: Array) -> Comparison:
    encoder, threads = raglan.Encoder.load(MODEL), torch.get_num_threads()
    texts = [np.random.default_rng(seed).integers(1000, 30000, size) for seed, size in enumerate(lengths)]
    ids = raglan.Tensor.from_sequences(texts)

    def make_peers() -> dict[str, Runner]:
        peers = {}
        for size in sorted({min(size, len(texts)) for size in GROUP_SIZES}):
            label = f" in groups of {size}" if len(texts) > 1 else ""
            for name, model in {"ONNX Runtime": exported(), "ONNX Runtime fused": fused()}.items():
                peers[name + label] = in_groups(in_onnx_runtime(model, threads), texts, size)
                if 1 < threads < len(texts):
                    peers[f"{name}{label}, side by side"] = in_groups(
                        in_onnx_runtime(model, 1), texts, size, threads
                    )
            peers[f"OpenVINO{label}"] = in_groups(in_openvino(threads), texts, size)
        return peers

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
