"""Measures each library's cost of one sentence's vector, in a new process, with the model on the disk."""

import os
import re
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path

from huggingface_hub import hf_hub_download

import raglan
from raglan._text.hub import find_folder

TOKENS = """
import numpy, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(FOLDER + "/tokenizer.json")
tokenizer.no_padding()
ids = numpy.array([tokenizer.encode(TEXT).ids])
inputs = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": 0 * ids}
"""
PROGRAMS = {
    "raglan": "import raglan; raglan.Encoder.load(FOLDER).encode(TEXT)",
    "raglan in int8": "import raglan; raglan.Encoder.load(FOLDER, precision='int8').encode(TEXT)",
    "onnxruntime": TOKENS
    + "import onnxruntime as ort; ort.InferenceSession(ONNX).run(None, inputs)[0].mean(1)",
    "openvino": TOKENS + "from openvino import compile_model\n"
    "compile_model(ONNX, 'CPU', {'INFERENCE_PRECISION_HINT': 'f32'})(inputs)[0].mean(1)",
    "sentence-transformers": "import sentence_transformers as st\n"
    "st.SentenceTransformer(FOLDER).encode(TEXT)",
}


def needs(package: str, found: dict[str, metadata.Distribution]) -> dict[str, metadata.Distribution]:
    """The package and its installed requirements, recursively."""
    for distribution in metadata.distributions(name=package):
        if found.setdefault(distribution.name, distribution) is distribution:
            for requirement in distribution.requires or []:
                if "extra ==" not in requirement or "cuda-toolkit" in distribution.name:
                    needs(re.split(r"[^\w.-]", requirement)[0], found)
    return found


def installed_bytes(package: str) -> int:
    """The size leaves out NumPy, and the tokenizer that the other libraries need. Raglan's has its own."""
    if package == "raglan":
        return sum(file.stat().st_size for file in Path(raglan.__file__).parent.glob("*.*"))
    common = needs("tokenizers", needs("numpy", {}))
    own = [each for name, each in needs(package, {}).items() if name not in common]
    return sum(file.size or 0 for each in own for file in each.files or [])


def start(program: str) -> tuple[float, int]:
    """The seconds until the program has its vector, and its peak memory in bytes."""
    report = (
        "\nimport time; print(time.time(), open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    began = time.time()
    printed = subprocess.check_output(
        [sys.executable, "-c", program + report],
        env=os.environ | {"HF_HUB_OFFLINE": "1"},
        stderr=subprocess.DEVNULL,
    )
    ended, peak = printed.split()
    return float(ended) - began, int(peak) * 1024


def main() -> None:
    folder = str(find_folder("sentence-transformers/all-MiniLM-L6-v2"))
    exported = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    names = f"FOLDER, ONNX, TEXT = {folder!r}, {exported!r}, 'How do threads keep the same bits?'\n"
    print("| Library | First vector, s | Peak memory, MB | Installed, MB |\n|---|--:|--:|--:|")
    for name, program in PROGRAMS.items():
        package = name.split()[0]
        seconds, peak = min(start(names + program) for _ in range(3))
        print(f"| {name} | {seconds:.2f} | {peak / 1e6:,.0f} | {installed_bytes(package) / 1e6:,.0f} |")


if __name__ == "__main__":
    main()
