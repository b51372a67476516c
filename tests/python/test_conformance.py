"""Runs the recorded cases of tests/conformance through the Python functions."""

import json
from pathlib import Path

import numpy as np
import pytest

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


def run_case(case):
    arguments = {name: argument_of(value) for name, value in case["inputs"].items()}
    arguments |= {name: number(value) for name, value in case.get("attrs", {}).items()}
    if "max_index" in case.get("outputs", {}):
        return getattr(raglan, case["op"])(**arguments, max_index=True)._asdict()
    result = getattr(raglan, case["op"])(**arguments)
    if isinstance(result, raglan.RankTable):
        return {"indices": raglan.Tensor(result.indices), "lengths": raglan.Tensor(result.lengths)}
    return result._asdict() if isinstance(result, tuple) else {"out": result}


def expect_close(actual, recorded, case):
    if isinstance(recorded, list):
        for tensor, item in zip(actual, recorded, strict=True):
            expect_close(tensor, item, case)
        return
    assert (actual.dtype, list(actual.shape)) == (recorded["dtype"], recorded["shape"])
    assert actual.lod == recorded.get("lod", [])
    values = (raglan.cast(actual, "float32") if actual.dtype == "bfloat16" else actual).numpy()
    if values.dtype.kind == "f":
        np.testing.assert_allclose(values, values_of(recorded), case.get("rtol", 0), case.get("atol", 0))
    else:
        np.testing.assert_array_equal(values, values_of(recorded))


def test_the_cases_were_found():
    assert len(CASES) > 600


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_an_operator_returns_the_recorded_result(case):
    if "error" in case:
        with pytest.raises((raglan.Error, TypeError)) as refusal:
            run_case(case)
        cause = str(refusal.value).removeprefix(case["op"]).lower()
        assert any(word.lower() in cause for word in case["error"])
        return
    answer = run_case(case)
    for name, recorded in case["outputs"].items():
        expect_close(answer[name], recorded, case)
