"""The initializers of `raglan.init`, including `Custom`, which calls back into Python."""

import numpy as np
import pytest

import raglan
from raglan import init


def test_an_initializer_equals_its_spec():
    xavier = init.Xavier(magnitude=2)
    filled = np.empty((5, 4), np.float32).T
    init.fill(filled, xavier, seed=3)
    np.testing.assert_array_equal(filled, raglan.initialize(xavier.to_spec(), [4, 5], seed=3))


def test_a_custom_initializer_fills_or_raises():
    x = np.zeros(2, np.float32)
    init.fill(
        x,
        init.Custom(lambda tensor, options: tensor.numpy().fill(options.seed + len(options.name))),
        seed=4,
        name="weight",
    )
    assert x.tolist() == [10, 10]
    with pytest.raises(ZeroDivisionError):
        init.fill(x, init.Custom(lambda tensor, options: tensor.numpy().fill(1) or 1 / 0))
    assert x.tolist() == [10, 10]


def test_a_custom_initializer_may_return_its_values():
    for function in [lambda tensor, *_: np.ones(2), lambda tensor, *_: raglan.fill(tensor, 1, out=tensor)]:
        assert raglan.initialize(init.Custom(function), [2]).tolist() == [1, 1]
    with pytest.raises(raglan.Error, match=r"shape \[3\], expected \[2\]"):
        raglan.initialize(init.Custom(lambda *_: np.ones(3)), [2])


def test_the_options_of_truncated_normal_are_keyword_only():
    with pytest.raises(TypeError):
        init.TruncatedNormal(0.02)
