"""`raglan.torch.convert`, against the modules that it converts."""

import copy
import io
import os
import subprocess
from pathlib import Path

import pytest

import raglan

torch = pytest.importorskip("torch")
convert = pytest.importorskip("raglan.torch").convert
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


def assert_alike(converted, module, x):
    with torch.no_grad():
        expected = module(x)
        torch.testing.assert_close(converted(x), expected)
        torch.testing.assert_close(converted(x, expected[1]), module(x, expected[1]))
        assert type(converted(x)[0]) is type(expected[0])


def test_it_is_called_as_the_original_is(module):
    sequences = [torch.randn(length, 3) for length in [9, 4, 4, 1]]
    shuffled = rnn.pack_sequence([sequences[index] for index in [2, 0, 3, 1]], enforce_sorted=False)
    for x in [rnn.pack_sequence(sequences), shuffled, torch.randn(5, 2, 3), sequences[0]]:
        assert_alike(convert(module), module, x)


def test_it_follows_its_parameters_and_can_be_copied_and_saved(module):
    converted, x = convert(module), torch.randn(4, 2, 3)
    module.reset_parameters()
    assert_alike(converted, module, x)
    other = copy.deepcopy(module)
    other.reset_parameters()
    converted.load_state_dict(other.state_dict())
    torch.save(converted, file := io.BytesIO())
    for again in [
        converted,
        copy.deepcopy(converted),
        torch.load(io.BytesIO(file.getvalue()), weights_only=False),
    ]:
        assert_alike(again, other, x)


def test_it_refuses_to_train():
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
