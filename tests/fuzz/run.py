"""Runs each libFuzzer target from seeds of its format. `make fuzz` builds them and calls this."""

import argparse
import base64
import io
import json
import os
import re
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import safetensors.numpy

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "fuzz"


def saved(save, *arrays):
    file = io.BytesIO()
    save(file, *arrays)
    return file.getvalue()


def specs():
    cases = (ROOT / "tests/conformance/initialize.jsonl").read_text().splitlines()
    yield from (json.loads(case)["attrs"].get("initializer", "") for case in cases)
    yield '["orthogonal", {"scale": 1.5, "rand_type": "normal"}]'
    yield '["msraprelu", {"factor_type": "in", "slope": 0.5}]'
    yield '["xavier", {"rnd_type": "gaussian", "factor_type": "out", "magnitude": 2}]'
    yield '["truncatednormal", {"mean": 1e30, "sigma": 1e-30, "low": -Infinity, "high": 1e300}]'
    yield '["mixed", {"patterns": ["(?!b)(a{1,9}|[^_]*?)+\\\\."], "initializers": ["normal"]}]'
    options = '"init": "xavier", "num_hidden": 2, "num_layers": 1, "mode": "lstm", "bidirectional": false'
    yield f'["fusedrnn", {{{options}, "forget_bias": 2}}]'


def tokenizers():
    """Yields small tokenizer files that cover every step and model, each followed by a NUL and a text."""
    ids = {
        token: index
        for index, token in enumerate(["?", "a", "b", "ab", "##b", "▁", "Ġ", "Ġa", "é", "<0xC3>"])
    }
    trie = [0] * 256
    trie[0], trie[96], trie[98] = 1 << 10, 2 << 10 | 0x100 | ord("a"), 1 << 31  # It replaces "a" by "bé".
    table = base64.b64encode(struct.pack("<257I", 1024, *trie) + "bé\0".encode()).decode()
    plain = ["BertNormalizer", "NFC", "NFKD", "Lowercase", "StripAccents", "Nmt", "Strip", "ByteLevel"]
    normalizers = [
        *({"type": name} for name in plain),
        {"type": "Precompiled", "precompiled_charsmap": table},
        {"type": "Replace", "pattern": {"Regex": r"\s+|^"}, "content": "▁"},
        {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, {"type": "NFKC"}]},
    ]
    plain = ["BertPreTokenizer", "ByteLevel", "Whitespace", "Digits", "Punctuation", "FixedLength"]
    splitters = [
        *({"type": name} for name in plain),
        {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"},
        {"type": "Split", "pattern": {"Regex": r"\w{1,3}|b*"}, "behavior": "MergedWithNext", "invert": True},
    ]
    models = [
        {"type": "WordPiece", "vocab": ids, "unk_token": "?", "continuing_subword_prefix": "##"},
        {"type": "BPE", "vocab": ids, "merges": ["a b", ["Ġ", "a"]], "unk_token": "?", "byte_fallback": True},
        {"type": "Unigram", "vocab": [[token, -index] for token, index in ids.items()], "unk_id": 0},
    ]
    first, second = ({"Sequence": {"id": name, "type_id": 1}} for name in "AB")
    template = {"single": [{"SpecialToken": {"id": "?", "type_id": 0}}, first], "pair": [first, second]}
    processors = [
        {"type": "RobertaProcessing", "cls": ["?", 0], "sep": ["?", 0]},
        {"type": "TemplateProcessing", **template, "special_tokens": {"?": {"ids": [0]}}},
    ]
    for index in range(44):
        parts = {
            "normalizer": normalizers,
            "pre_tokenizer": splitters,
            "model": models,
            "post_processor": processors,
        }
        saved = {name: choices[index % len(choices)] for name, choices in parts.items()}
        saved["added_tokens"] = [
            {"content": "<m>", "lstrip": True, "rstrip": True},
            {"content": " ", "single_word": True},
        ]
        saved["truncation"] = {"direction": "Left" if index % 5 == 0 else "Right"}
        text = "ab  <m> É\u0316\u0301 12½, 東京 가 👩‍👧\r\n" * (1 + index % 2 * 20)
        yield f"{json.dumps(saved, ensure_ascii=False)}\0{text}".encode()


def seeds():
    arrays = [np.arange(6, dtype=">i4").reshape(2, 3).T, np.float16(1), np.zeros((0, 2)), np.ones(900, bool)]
    lod = {"raglan.version": "1", "raglan.lod.x": "[[0,2],[0,1,3]]", "format": "pt"}
    record = struct.pack("<IQQ3QIi4B2f", 0, 1, 24, 0, 1, 2, 0, 4, 8, 5, 16, 2, 1, 2)
    array = struct.pack("<Iiiqiiif", 0xF993FAC9, 0, 1, 1, 1, 0, 0, 1) + struct.pack("<5if", 1, 1, 1, 0, 0, 1)
    random_inputs = np.random.default_rng(1).integers(0, 256, (500, 200), np.uint8)
    return {
        "c": [bytes(row) for row in random_inputs],
        "eval": [bytes(row[:40]) for row in random_inputs],
        "encoder": [bytes(row[:80]) for row in random_inputs],
        "spec": [spec.encode() for spec in specs()],
        "tokenizer": list(tokenizers()),
        "npy": [saved(np.save, array) for array in arrays],
        "npz": [saved(save, *arrays[:count]) for save in (np.savez, np.savez_compressed) for count in (1, 4)],
        "safetensors": [safetensors.numpy.save({"x": np.ones(3, "f4"), "y": np.ones((), bool)}, lod)],
        "paddle": [record, record * 2],
        "mxnet": [struct.pack("<3Q", 0x112, 0, 2) + array + struct.pack("<2QcQc", 2, 1, b"a", 1, b"b")],
    }


def fuzz(name, files, seconds):
    corpus = BUILD / "corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(files):
        (corpus / f"seed-{number}").write_bytes(content)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-malloc_limit_mb=64", "-max_len=4096"]
    command = [BUILD / "bin" / f"fuzz_{name}", *limits, f"-artifact_prefix={BUILD}/{name}-", corpus]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    lines = result.stderr.splitlines()
    summary = [line for line in lines if "DONE" in line or line.startswith("Done")]
    report = [line for line in lines if not re.match(r"#\d+\t", line)]
    print(name, *(report if result.returncode else summary), sep="\n  ", flush=True)
    return result.returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="by default, all")
    parser.add_argument("--seconds", type=int, default=1200, help="for each target")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    files = seeds()
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(
            pool.map(lambda name: fuzz(name, files[name], options.seconds), options.targets or files)
        )
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
