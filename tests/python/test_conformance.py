"""Runs the recorded cases of tests/conformance through the Python functions."""

import numpy as np
import pytest
from recorded_cases import CASES, argument_of, attributes_of, values_of

import raglan


def arguments_of(case):
    return {name: argument_of(value) for name, value in case["inputs"].items()} | attributes_of(case)


def run_case(case):
    arguments = arguments_of(case)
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
    for name, recorded in case.get("outputs", {}).items():
        expect_close(answer[name], recorded, case)


def without_lod(gradient):
    return [without_lod(each) for each in gradient] if isinstance(gradient, list) else gradient.with_lod(None)


@pytest.mark.parametrize(
    "case", [case for case in CASES if "input_grads" in case], ids=lambda case: case["id"]
)
def test_a_backward_function_returns_the_recorded_gradients(case):
    given = {f"{name}_grad": argument_of(value) for name, value in case["output_grads"].items()}
    found = getattr(raglan.gradients, f"{case['op']}_backward")(**arguments_of(case), **given)
    for name, recorded in case["input_grads"].items():
        expect_close(without_lod(found[name]), recorded, case)
