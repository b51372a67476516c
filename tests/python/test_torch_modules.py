"""Compares the results of `raglan.torch.convert` with the original modules."""

import copy
import io
import os
import subprocess
from pathlib import Path

import pytest

import raglan

torch = pytest.importorskip("torch")
convert = pytest.importorskip("raglan.torch").convert
prune = pytest.importorskip("torch.nn.utils.prune")
nn, rnn = torch.nn, torch.nn.utils.rnn

pytestmark = pytest.mark.filterwarnings("ignore:LSTM with projections")


@pytest.fixture(
    params=[
        ("LSTM", {}),
        ("LSTM", {"num_layers": 2, "bidirectional": True, "proj_size": 4, "batch_first": True}),
        ("GRU", {"num_layers": 3, "bidirectional": True, "bias": False, "dropout": 0.5}),
        ("RNN", {"nonlinearity": "relu", "batch_first": True}),
    ]
)
def module(request):
    torch.manual_seed(0)
    kind, options = request.param
    return getattr(nn, kind)(3, 20, **options).eval()


def assert_same_outputs(converted, module, x):
    with torch.no_grad():
        expected = module(x)
        torch.testing.assert_close(converted(x), expected)
        torch.testing.assert_close(converted(x, expected[1]), module(x, expected[1]))
        assert type(converted(x)[0]) is type(expected[0])


def test_a_converted_module_is_called_as_the_original_is(module):
    sequences = [torch.randn(length, 3) for length in [9, 4, 4, 1]]
    shuffled = rnn.pack_sequence([sequences[index] for index in [2, 0, 3, 1]], enforce_sorted=False)
    for x in [rnn.pack_sequence(sequences), shuffled, torch.randn(5, 2, 3), sequences[0]]:
        assert_same_outputs(convert(module), module, x)


def test_a_converted_module_shares_parameters_and_can_be_copied_and_saved(module):
    converted, x = convert(module), torch.randn(4, 2, 3)
    module.reset_parameters()
    assert_same_outputs(converted, module, x)
    other = copy.deepcopy(module)
    other.reset_parameters()
    converted.load_state_dict(other.state_dict())
    torch.save(converted, file := io.BytesIO())
    for restored in [
        converted,
        copy.deepcopy(converted),
        torch.load(io.BytesIO(file.getvalue()), weights_only=False),
    ]:
        assert_same_outputs(restored, other, x)


def step_of_a_fused_optimizer(module):
    for parameter in module.parameters():
        parameter.grad = torch.ones_like(parameter)
    torch.optim.Adam(module.parameters(), lr=0.1, fused=True).step()


def write_under_inference_mode(module):
    with torch.inference_mode():
        module.weight_hh_l0.mul_(2)


@pytest.mark.filterwarnings("ignore:.*weight_norm")
@pytest.mark.parametrize(
    "change",
    [
        step_of_a_fused_optimizer,
        write_under_inference_mode,
        lambda module: module.load_state_dict(
            {k: v / 2 for k, v in module.state_dict().items()}, assign=True
        ),
        lambda module: module.weight_hh_l0.data[-1, -1:].add_(1),
        lambda module: module.weight_ih_l0.detach().numpy().fill(0.3),
        lambda module: setattr(
            module, "weight_ih_l0", nn.Parameter(torch.randn_like(module.weight_ih_l0.T).T)
        ),
        lambda module: prune.l1_unstructured(module, "weight_hh_l0", 0.5).weight_hh_l0_orig.data.mul_(2),
        lambda module: nn.utils.weight_norm(module, "weight_hh_l0").weight_hh_l0_g.data.mul_(2),
        lambda module: nn.utils.parametrize.register_parametrization(module, "weight_hh_l0", nn.ReLU()),
    ],
)
def test_a_converted_module_matches_the_original_after_any_change_of_weights(module, change):
    converted, x = convert(module), torch.randn(4, 2, 3)
    with torch.no_grad():
        before = converted(x)[0]
    change(module)
    with torch.no_grad():
        after = converted(x)[0]
        torch.testing.assert_close(after, module(x)[0])
    assert not torch.equal(after, before)


def test_parametrizing_a_converted_module_leaves_the_original_unchanged():
    original, x = nn.GRU(3, 4), torch.randn(4, 2, 3)
    expected = original(x)[0]
    converted = nn.utils.parametrizations.weight_norm(convert(original), "weight_hh_l0")
    with torch.no_grad():
        torch.testing.assert_close(converted(x)[0], expected)
        converted.parametrizations.weight_hh_l0.original0.mul_(2)
        assert not torch.allclose(converted(x)[0], expected)
    assert original.weight_hh_l0.shape == (12, 4)
    assert torch.equal(original(x)[0], expected)


def test_a_converted_module_has_its_own_training_mode():
    original = nn.GRU(3, 4)
    converted = convert(original).eval()
    assert (original.training, converted.training, copy.deepcopy(converted).training) == (True, False, False)


def test_a_pruned_state_dict_is_refused():
    module = nn.LSTM(3, 4, num_layers=2)
    for name in [name for name, _ in module.named_parameters() if "_l1" in name]:
        prune.identity(module, name)
    with pytest.raises(raglan.Error, match="_l1_mask, which this layer does not use"):
        raglan.LSTM(module.state_dict())


def test_a_converted_module_refuses_a_tangent():
    converted, x = convert(nn.GRU(3, 4).requires_grad_(False)), torch.randn(4, 2, 3)
    weights = dict(converted.named_parameters())
    with pytest.raises(raglan.Error, match="tangent"):
        torch.func.jvp(converted, (x,), (x,))
    with pytest.raises(raglan.Error, match="weight_ih_l0 has a forward-mode tangent"):
        torch.func.jvp(
            lambda parameters: torch.func.functional_call(converted, parameters, x), (weights,), (weights,)
        )


def test_a_converted_module_refuses_to_train():
    converted, x = convert(nn.GRU(3, 4, num_layers=2, dropout=0.5).eval()), torch.randn(4, 2, 3)
    with pytest.raises(raglan.Error, match="GRU: a gradient is wanted"):
        converted(x)
    assert converted.requires_grad_(False)(x)[0].shape == (4, 2, 4)
    with pytest.raises(raglan.Error, match="a gradient is wanted"):
        converted(x.clone().requires_grad_())
    with pytest.raises(raglan.Error, match=r"call eval\(\)"):
        converted.train()(x)


def test_only_float32_recurrent_modules_are_converted():
    with pytest.raises(raglan.Error, match="module is a Linear"):
        convert(nn.Linear(2, 2))
    with pytest.raises(raglan.Error, match="expected float32"):
        convert(nn.LSTM(2, 2).double())


@pytest.mark.skipif("RAGLAN_PROGRAMS" not in os.environ, reason="the examples are not built")
def test_the_saved_lstm_example_gives_pytorchs_outputs(tmp_path):
    files = pytest.importorskip("safetensors.torch")
    model = nn.ModuleDict({"words": nn.Embedding(9, 30), "lstm": nn.LSTM(30, 50, 2, bidirectional=True)})
    lengths = torch.tensor([12, 1, 40, 7])
    x = torch.randn(60, 30)
    files.save_file(model.state_dict(), tmp_path / "model")
    files.save_file({"x": x, "lengths": lengths}, tmp_path / "batch")
    program = Path(os.environ["RAGLAN_PROGRAMS"], "saved_lstm")
    subprocess.run([program, "model", "batch", "results"], cwd=tmp_path, check=True)

    out, (h_n, c_n) = model["lstm"](rnn.pack_sequence(x.split(lengths.tolist()), enforce_sorted=False))
    expected = {"out": torch.cat(rnn.unpack_sequence(out)), "h_n": h_n, "c_n": c_n}
    torch.testing.assert_close(files.load_file(tmp_path / "results"), expected)
