"""The recorded cases of tests/conformance, as Python values."""

import json
from pathlib import Path

import numpy as np

import raglan

FILES = sorted((Path(__file__).parents[1] / "conformance").glob("*.jsonl"))
CASES = [json.loads(line) for file in FILES for line in file.read_text().splitlines()]


def number(value):
    return float(value) if value in ("nan", "inf", "-inf") else value


def values_of(recorded):
    dtype = recorded["dtype"].replace("bfloat16", "float32")
    return np.array([number(value) for value in recorded["data"]], dtype).reshape(recorded["shape"])


def argument_of(recorded):
    if isinstance(recorded, list):
        return [argument_of(item) for item in recorded]
    if "rank_table_of" in recorded:
        lod = recorded["rank_table_of"]
        return raglan.lod_rank_table(raglan.Tensor(np.zeros(lod[-1][-1]), lod), level=recorded["level"])
    if "lod" in recorded or recorded["dtype"] == "bfloat16":
        return raglan.Tensor(values_of(recorded), recorded.get("lod"), dtype=recorded["dtype"])
    return values_of(recorded)


def attributes_of(case):
    return {name: number(value) for name, value in case.get("attrs", {}).items()}
