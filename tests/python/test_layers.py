"""The prepared layers: `Linear`, `LSTM`, `GRU` and `RNN`."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import raglan

NAMES = ["weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"]
KINDS = [(raglan.LSTM, raglan.lstm, 4), (raglan.GRU, raglan.gru, 3), (raglan.RNN, raglan.rnn, 1)]


def floats(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).uniform(-1, 1, shape).astype(np.float32)


def state_dict(gates=4):
    shapes = [(5 * gates, 3), (5 * gates, 5), (5 * gates,), (5 * gates,)]
    return {name: floats(*shapes[index], seed=index) for index, name in enumerate(NAMES)}


def lists(outputs):
    return [np.asarray(output).tolist() for output in outputs]


X = raglan.Tensor(floats(7, 3), lengths=[2, 0, 5])


def test_linear_takes_either_weight_order():
    w, bias = floats(3, 3), floats(3)
    expected = raglan.fc(X, w, bias=bias, act="tanh").tolist()
    assert raglan.Linear(w, "in_out", bias=bias, act="tanh")(X).tolist() == expected
    out = np.empty((7, 3), np.float32)
    assert raglan.Linear(w.T, "out_in", bias=bias, act="tanh")(X, out=out).tolist() == expected
    np.testing.assert_allclose(out, np.tanh(X.numpy() @ w + bias), atol=1e-6)
    with pytest.raises(TypeError, match="order"):
        raglan.Linear(w)
    with pytest.raises(raglan.Error, match=r"Linear: .*order.*in_out"):
        raglan.Linear(w, "rows")


@pytest.mark.parametrize(("layer", "operator", "gates"), KINDS)
def test_a_layer_returns_the_same_as_its_operator(layer, operator, gates):
    weights, h_0 = state_dict(gates), floats(1, 3, 5)
    expected = operator(X, list(weights.values()), h_0=h_0)
    assert lists(layer(weights)(X, h_0)) == lists(layer(weights.values())(X, h_0)) == lists(expected)
    assert lists(layer(weights)(X, h_0, h_n=np.empty_like(h_0))) == lists(expected)
    outputs = {name: np.empty_like(output) for name, output in expected._asdict().items()} | {"h_n": h_0}
    layer(weights)(X, h_0, **outputs)
    assert lists(outputs.values()) == lists(expected)


def test_weights_come_from_files_of_whole_models(tmp_path):
    model = {f"rnn.{name}": weight for name, weight in state_dict().items()} | {"head.weight": floats(2, 5)}
    pytest.importorskip("safetensors.numpy").save_file(model, tmp_path / "a model.safetensors")
    np.savez_compressed(tmp_path / "model.npz", **model)
    expected = lists(raglan.LSTM(state_dict())(X))
    for weights in [tmp_path / "a model.safetensors", str(tmp_path / "model.npz"), model | {"note": None}]:
        assert lists(raglan.LSTM(weights)(X)) == expected


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (dict(list(state_dict().items())[:3]), "LSTM: weights has no bias_hh_l0"),
        (state_dict() | {"bias_ih_l0": floats(4)}, r"bias_ih_l0 has shape \[4\], expected \[20\]"),
        (state_dict() | {"bias_ih_l0": "text"}, "LSTM: bias_ih_l0"),
        (floats(2, 2), "expected a dict, a list or a path"),
        ("no such file", "LSTM: .*no such file"),
    ],
)
def test_an_error_names_what_is_wrong_with_the_weights(weights, message):
    with pytest.raises(raglan.Error, match=message):
        raglan.LSTM(weights)


def test_a_layer_can_be_shared_between_threads_but_not_pickled():
    layer = raglan.LSTM(state_dict())
    assert repr(layer) == "LSTM(3, 5, num_layers=1, bidirectional=False, device=cpu)"
    assert copy.deepcopy(layer) is layer
    with pytest.raises(TypeError, match="save those that it was made from"):
        pickle.dumps(layer)
    batches = [[floats(50 * length, 3), floats(length, 3)] for length in range(1, 30)]
    with ThreadPoolExecutor(4) as pool:
        assert list(map(lists, pool.map(layer, batches))) == [lists(layer(batch)) for batch in batches]


def test_a_layer_lives_on_one_device():
    layer = raglan.GRU(state_dict(3), device="opencl")
    out = layer(X.to("opencl")).out
    assert (layer.device, out.device) == ("opencl:0", "opencl:0")
    np.testing.assert_allclose(out.to("cpu"), raglan.GRU(state_dict(3))(X).out, atol=1e-6)
    with pytest.raises(raglan.Error, match=r"opencl:0.*cpu|cpu.*opencl:0"):
        layer(X)


def test_a_layer_is_immutable():
    with pytest.raises(AttributeError, match="bias cannot be set"):
        raglan.Linear([[1.0]], "in_out").bias = [1.0]


@pytest.mark.parametrize(("precision", "error"), [("bfloat16", 0.02), ("int8", 0.08)])
def test_a_lower_precision_is_close_and_is_shown(precision, error):
    def outputs(**options):
        layers = [kind(state_dict(gates), **options) for kind, _, gates in KINDS]
        linear = raglan.Linear(floats(3, 9), "in_out", **options)
        return [*layers, linear], [*(layer(X).out.numpy() for layer in layers), linear(X).numpy()]

    for layer, found, default, exact in zip(*outputs(precision=precision), *outputs(), strict=True):
        assert 0 < np.abs(found - exact).max() < error
        assert (layer.precision, default.precision) == (precision, "float32")
        assert f"precision={precision}" in repr(layer) and "precision" not in repr(default)
    with pytest.raises(raglan.Error, match=r"precision.*float16.*int8"):
        raglan.Linear(floats(3, 9), "in_out", precision="float16")
