"""Runs each libFuzzer target from seeds of its format. `make fuzz` builds them and calls this."""

import argparse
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


def seeds():
    arrays = [np.arange(6, dtype=">i4").reshape(2, 3).T, np.float16(1), np.zeros((0, 2)), np.ones(900, bool)]
    lod = {"raglan.version": "1", "raglan.lod.x": "[[0,2],[0,1,3]]", "format": "pt"}
    record = struct.pack("<IQQ3QIi4B2f", 0, 1, 24, 0, 1, 2, 0, 4, 8, 5, 16, 2, 1, 2)
    array = struct.pack("<Iiiqiiif", 0xF993FAC9, 0, 1, 1, 1, 0, 0, 1) + struct.pack("<5if", 1, 1, 1, 0, 0, 1)
    random_inputs = np.random.default_rng(1).integers(0, 256, (500, 200), np.uint8)
    return {
        "c": [bytes(row) for row in random_inputs],
        "eval": [bytes(row[:40]) for row in random_inputs],
        "spec": [spec.encode() for spec in specs()],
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
