"""The Encoder groups in int8 and bfloat16, on real text. Neither side's time includes tokenizing."""

import tempfile
from collections.abc import Iterator
from functools import cache, partial
from typing import Literal

import ctranslate2
import numpy as np
import texts
import torch
from converted_models import calibrated_by_nncf
from encoders import MODEL, WIDTH, Engine, exported, fused, in_every_way, onnx_runtime_on, openvino_on
from engines import quantized_dynamically
from huggingface_hub import hf_hub_download
from method import DEFAULT_PACE, LONG_CALLS, Array, Comparison, Runner, Workload, empty

import raglan

Precision = Literal["float32", "bfloat16", "int8"]
CALIBRATION_SENTENCES = 300


@cache
def encoder_in(precision: Precision) -> raglan.Encoder:
    return raglan.Encoder.load(MODEL, precision=precision)


def ids_of(batch: list[str]) -> list[Array]:
    ids = encoder_in("float32").tokenize(batch)
    return np.split(ids.numpy().ravel().astype(np.int64), np.cumsum(ids.lod.lengths(0))[:-1])


def calibrated() -> str:
    return calibrated_by_nncf("MiniLM", exported, lambda: ids_of(texts.sentences()[-CALIBRATION_SENTENCES:]))


@cache
def in_ctranslate2(threads: int, workers: int) -> Engine:
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(MODEL).convert(folder, quantization="int8", force=True)
        encoder = ctranslate2.Encoder(
            folder, compute_type="int8", inter_threads=workers, intra_threads=threads // workers
        )
    # CTranslate2 has just changed OpenMP's number of threads, which PyTorch and the other peers go by.
    torch.set_num_threads(threads)

    def run(inputs: dict[str, Array]) -> Array:
        ids, lengths = (
            each.astype(np.int32) for each in (inputs["input_ids"], inputs["attention_mask"].sum(1))
        )
        view = ctranslate2.StorageView.from_array
        return np.asarray(encoder.forward_batch(view(ids), view(lengths)).last_hidden_state)

    return run


@cache
def fused_and_quantized() -> bytes:
    return quantized_dynamically(fused())


def peers_in(precision: Precision, ids: list[Array]) -> dict[str, Runner]:
    if precision == "bfloat16":
        # With no options, OpenVINO picks bfloat16 if the CPU has it. On other CPUs float32 is the fastest.
        peers = {
            "OpenVINO with no options": openvino_on(exported(), None),
            "ONNX Runtime float32, fused": onnx_runtime_on(fused()),
        }
    else:
        published = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
        peers = {
            "ONNX Runtime int8, as published": onnx_runtime_on(published),
            "ONNX Runtime int8, fused": onnx_runtime_on(fused_and_quantized()),
            "OpenVINO int8, calibrated": openvino_on(calibrated(), None),
            "CTranslate2 int8": in_ctranslate2,
        }
    return in_every_way(peers, ids)


def encode(precision: Precision, batch: list[str]) -> Comparison:
    ids = ids_of(batch)
    tensor = raglan.Tensor.from_sequences(ids)
    return Comparison(
        partial(encoder_in(precision).encode_ids, tensor),
        partial(peers_in, precision, ids),
        empty(len(ids), WIDTH),
        tolerance=0.1,
        pace=LONG_CALLS if len(ids) > 1 else DEFAULT_PACE,
        float32=partial(encoder_in("float32").encode_ids, tensor),
    )


def workloads() -> Iterator[Workload]:
    batches = {
        "64 sentences": texts.sentences()[:64],
        "32 paragraphs": texts.paragraphs()[:32],
        "one query": [texts.QUERY],
    }
    for precision in ("int8", "bfloat16"):
        for name, batch in batches.items():
            yield Workload(
                f"Encoder, {precision}", f"MiniLM {precision} {name}", partial(encode, precision, batch)
            )
