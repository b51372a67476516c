"""The arguments that only the functions of `raglan.gradients` have."""

import numpy as np
import pytest

import raglan
from raglan import gradients


def test_only_the_wanted_gradients_are_returned():
    x, y = np.array([1.0, 2.0]), np.array([3.0, 4.0])
    found = gradients.elementwise_mul_backward(x, y, out_grad=np.ones(2), wanted=["y"])
    assert {name: each.tolist() for name, each in found.items()} == {"y": [1, 2]}
    with pytest.raises(raglan.Error, match='wanted has "z", but only x, y can have a gradient'):
        gradients.elementwise_mul_backward(x, y, out_grad=np.ones(2), wanted=["z"])


def test_a_backward_pass_needs_a_float_gradient():
    with pytest.raises(raglan.Error, match="no gradient is given, expected out_grad"):
        gradients.relu_backward(np.ones(2))
    with pytest.raises(raglan.Error, match="only a float has a gradient"):
        gradients.relu_backward(np.ones(2, int), out_grad=np.ones(2, int))


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_a_sparse_gradient_costs_only_the_rows_that_were_used(dtype):
    table = np.zeros((1_000_000, 2), dtype)
    ids, g = (
        raglan.Tensor([999_999, 7, 3, 7], lengths=[3, 1]),
        np.array([[1, 2], [3, 4], [5, 6], [7, 8]], dtype),
    )
    found = gradients.lookup_table_backward(ids, table, padding_idx=3, out_grad=g, sparse=True)
    assert (found["table_rows"].tolist(), found["table"].tolist()) == ([7, 999_999], [[10, 12], [1, 2]])
    found = gradients.embedding_bag_backward(
        ids, table, pool_type="mean", padding_idx=3, out_grad=g[:2], sparse=True
    )
    assert (found["table_rows"].tolist(), found["table"].tolist()) == ([7, 999_999], [[3.5, 5], [0.5, 1]])
    with pytest.raises(raglan.Error, match="ids holds 999999 at position 0"):
        gradients.lookup_table_backward(ids, table[:9], out_grad=g, sparse=True)


def test_a_forward_function_saves_what_its_backward_function_would_compute():
    x, weights = raglan.Tensor([[1.0], [2.0], [3.0]], lengths=[2, 1]), [np.full((3, 1), 0.5, np.float32)] * 2
    out, _, saved = gradients.gru_forward(x, weights, bias=False)
    assert out.tolist() == raglan.gru(x, weights, bias=False).out.tolist()
    found = [
        gradients.gru_backward(x, weights, bias=False, out_grad=out, saved=each) for each in (saved, None)
    ]
    assert found[0]["x"].tolist() == found[1]["x"].tolist()
