"""Races MPNet and ModernBERT against ONNX Runtime and OpenVINO, at equal precision.

    other_encoders.py THREADS [PATTERN]

A call takes seconds, so these workloads are not among those of compare.py. Each way of running a peer gets
one timed call, and the fastest then takes turns with Raglan.
"""

import re
import sys
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any, Literal

import numpy as np
import texts
import torch
import transformers
from converted_models import calibrated_by_nncf, converted
from encoders import Engines, in_every_way, in_onnx_runtime, in_openvino, onnx_runtime_on, openvino_on
from engines import quantized_dynamically
from method import Array, Runner
from onnxruntime.transformers.optimizer import optimize_model

import raglan

Precision = Literal["float32", "int8"]
MODELS = {"MPNet": "sentence-transformers/all-mpnet-base-v2", "ModernBERT": "answerdotai/ModernBERT-base"}
INPUTS = ["input_ids", "attention_mask"]
CALIBRATION_SENTENCES = 64
TURNS = 2


def exported(model: str) -> str:
    class States(torch.nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.network = transformers.AutoModel.from_pretrained(MODELS[model], dtype=torch.float32)

        def forward(self, input_ids: Any, attention_mask: Any) -> Any:
            return self.network(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    def write(path: str) -> None:
        ids = torch.full((2, 200), 9)
        mask = torch.ones_like(ids).tril(150)
        axes = {name: {0: "batch", 1: "length"} for name in INPUTS}
        torch.onnx.export(
            States().eval(),
            (ids, mask),
            path,
            input_names=INPUTS,
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )

    return converted(model, "exported.onnx", write)


def fused(model: str) -> str:
    return converted(
        model,
        "fused.onnx",
        lambda path: optimize_model(exported(model), "bert", 12, 768, opt_level=0).save_model_to_file(path),
    )


def quantized(model: str) -> str:
    """On a CPU without VNNI the weights have 7 bits, because with 8 these models' sums overflow there."""
    bits = 8 if "vnni" in Path("/proc/cpuinfo").read_text() else 7

    def write(path: str) -> None:
        Path(path).write_bytes(quantized_dynamically(Path(fused(model)).read_bytes(), reduce_range=bits == 7))

    return converted(model, f"quantized-{bits}.onnx", write)


def calibrated(model: str) -> str:
    return calibrated_by_nncf(
        model, lambda: exported(model), lambda: ids_of(model, texts.sentences()[-CALIBRATION_SENTENCES:])
    )


@cache
def encoder_of(model: str, precision: Precision) -> raglan.Encoder:
    return raglan.Encoder.load(MODELS[model], precision=precision)


def ids_of(model: str, batch: list[str]) -> list[Array]:
    encoder = encoder_of(model, "float32")
    tokens = encoder.tokenizer.tokenize(batch, max_tokens=min(encoder.max_tokens, 4096))
    return [np.array(ids) for ids in tokens.ids.tolist()]


def without_types(engines: Engines) -> Engines:
    def make(threads: int, workers: int) -> Any:
        engine = engines(threads, workers)
        return lambda inputs: engine({name: inputs[name] for name in INPUTS})

    return make


def peers(model: str, precision: Precision) -> Iterator[tuple[str, Engines]]:
    if precision == "float32":
        yield "ONNX Runtime, fused", onnx_runtime_on(fused(model))
        yield "OpenVINO", openvino_on(exported(model), "f32")
    else:
        yield "ONNX Runtime int8, fused", onnx_runtime_on(quantized(model))
        yield "OpenVINO int8, calibrated", openvino_on(calibrated(model), None)


def timed(run: Runner) -> tuple[float, Any]:
    start = time.perf_counter()
    result = run()
    return time.perf_counter() - start, result


def race(title: str, model: str, precision: Precision, batch: list[str]) -> None:
    ids = ids_of(model, batch)
    tensor = raglan.Tensor.from_sequences(ids)
    exact = raglan.l2_normalize(encoder_of(model, "float32").encode_ids(tensor)).numpy()
    ways = in_every_way({name: without_types(each) for name, each in peers(model, precision)}, ids)
    fastest = min(ways, key=lambda way: timed(ways[way])[0])
    turns = [
        [timed(lambda: encoder_of(model, precision).encode_ids(tensor)), timed(ways[fastest])]
        for _ in range(TURNS + 1)
    ]
    own, peer = (min(turn[side][0] for turn in turns) for side in [0, 1])
    vectors = [raglan.l2_normalize(turns[0][0][1]).numpy(), np.asarray(turns[0][1][1])]
    cosines = " | ".join(f"{(each * exact).sum(1).mean():.4f}" for each in vectors)
    print(
        f"| {title} | {precision} | {own:.2f} | {fastest} | {peer:.2f} | {peer / own:.2f}x | {cosines} |",
        flush=True,
    )
    in_onnx_runtime.cache_clear()
    in_openvino.cache_clear()


def main() -> None:
    threads, pattern = int(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else ""
    raglan.set_num_threads(threads)
    torch.set_num_threads(threads)
    workloads = [
        ("MPNet, 32 paragraphs", "MPNet", texts.paragraphs()[:32]),
        ("ModernBERT, 32 paragraphs", "ModernBERT", texts.paragraphs()[:32]),
        ("ModernBERT, 4,096 tokens", "ModernBERT", [topics["specialnames"]]),
    ]
    print(
        "| Workload | Precision | Raglan, s | Fastest peer | Its s | Speed | Raglan's cosine | Its cosine |"
    )
    print("|---|---|--:|---|--:|--:|--:|--:|")
    precisions: list[Precision] = ["float32", "int8"]
    for precision in precisions:
        for title, model, batch in workloads:
            if re.search(pattern, f"{title} {precision}"):
                race(title, model, precision, batch)


if __name__ == "__main__":
    main()
