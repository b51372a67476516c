"""Compares the results of `raglan.torch.convert` with the original modules."""

import copy
import functools
import io
import os
import re
import subprocess
import sys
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


def gradients_of(module, x, *states):
    out, final = module(x, *states)
    results = [out.data if isinstance(out, rnn.PackedSequence) else out]
    results += final if isinstance(final, tuple) else [final]
    data = x.data if isinstance(x, rnn.PackedSequence) else x
    return torch.autograd.grad(sum(each.sin().sum() for each in results), [data, *module.parameters()])


def test_a_converted_module_has_the_gradients_of_the_original(module):
    packed = rnn.pack_sequence(
        [torch.randn(n, 3, requires_grad=True) for n in [4, 9, 1, 4]], enforce_sorted=False
    )
    for x in [packed, torch.randn(5, 2, 3, requires_grad=True), torch.randn(5, 3, requires_grad=True)]:
        torch.testing.assert_close(
            gradients_of(convert(module), x), gradients_of(module, x), rtol=1e-4, atol=1e-4
        )


def test_a_converted_module_takes_ragged_batches(module):
    sequences = [torch.randn(length, 3) for length in [4, 9, 1]]
    expected = [module(sequence)[0] for sequence in sequences]
    for x in [
        raglan.torch.Ragged.from_sequences(sequences),
        torch.nested.as_nested_tensor(sequences, layout=torch.jagged),
    ]:
        out, _ = convert(module)(x)
        assert type(out) is type(x)
        torch.testing.assert_close(list(out.unbind()), expected)


def test_dropout_is_between_the_layers_and_only_in_training():
    x, h_0 = torch.randn(6, 2, 3, requires_grad=True), torch.randn(6, 2, 4)
    for dropout, is_the_same in [(1.0, True), (1e-12, True), (0.5, False)]:
        original = nn.GRU(3, 4, num_layers=3, dropout=dropout, bidirectional=True)
        converted = convert(original)
        ours, theirs = gradients_of(converted, x, h_0), gradients_of(original, x, h_0)
        assert all(torch.allclose(a, b, atol=1e-5) for a, b in zip(ours, theirs, strict=True)) == is_the_same
        assert converted(x)[0].ne(0).all()
        torch.testing.assert_close(converted.eval()(x, h_0), original.eval()(x, h_0))
    with pytest.raises(raglan.Error, match="a state has shape"):
        converted.train()(x, torch.randn(8, 2, 4))


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "sum"},
        {"mode": "mean", "padding_idx": 2},
        {"mode": "max"},
        {"mode": "sum", "sparse": True},
        {"max_norm": 1.0},
        {"include_last_offset": True},
    ],
)
def test_a_converted_embedding_bag_trains_as_the_original_does(options):
    original = nn.EmbeddingBag(9, 5, **options)
    converted = convert(copy.deepcopy(original))
    ids, offsets = torch.tensor([1, 2, 2, 8, 0, 1]), torch.tensor([0, 3, 3, 6])
    weights = torch.randn(6) if original.mode == "sum" else None
    for arguments in [(ids, offsets, weights), (ids.view(2, 3),)]:
        ours, theirs = converted(*arguments), original(*arguments)
        torch.testing.assert_close(ours, theirs)
        (found,), (expected,) = (
            torch.autograd.grad(out.sin().sum(), m.weight)
            for out, m in [(ours, converted), (theirs, original)]
        )
        assert found.is_sparse == expected.is_sparse
        torch.testing.assert_close(found.to_dense(), expected.to_dense())
    with pytest.raises(raglan.Error, match="with offsets"):
        converted(ids)


def test_a_whole_model_is_converted_and_the_original_is_left_alone():
    shared = nn.GRU(3, 3)
    model = nn.ModuleDict(
        {"inner": nn.Sequential(nn.EmbeddingBag(4, 3), nn.Dropout()), "a": shared, "b": shared}
    )
    converted = convert(model).eval()
    assert (type(converted.a), type(converted.inner[0])) == (raglan.torch.GRU, raglan.torch.EmbeddingBag)
    assert converted.a is converted.b
    assert type(model.a) is nn.GRU
    assert all(part.training for part in model.modules())
    assert list(converted.state_dict()) == list(model.state_dict())
    assert all(a is b for a, b in zip(converted.parameters(), model.parameters(), strict=True))
    with pytest.raises(raglan.Error, match="scale_grad_by_freq"):
        convert(nn.EmbeddingBag(4, 3, scale_grad_by_freq=True))


@pytest.mark.parametrize("removed_from", [0, 1])
@pytest.mark.parametrize("is_pruned_first", [True, False])
def test_removing_the_pruning_of_one_model_leaves_no_stale_weight_in_the_other(removed_from, is_pruned_first):
    model, ids = nn.Sequential(nn.EmbeddingBag(5, 3), nn.Linear(3, 1)), torch.tensor([[0, 1]])
    if is_pruned_first:
        prune.l1_unstructured(model[1], "weight", 1)
    models = [model, convert(model)]
    prune.l1_unstructured(model[1], "weight", 1)
    torch.testing.assert_close(models[0](ids), models[1](ids))
    with torch.no_grad():
        model[1].weight_orig += 1
    prune.remove(models[removed_from][1], "weight")
    torch.testing.assert_close(models[0](ids), models[1](ids))


def test_a_replica_has_the_training_mode_of_the_converted_module():
    assert not convert(nn.GRU(3, 4)).eval()._replicate_for_data_parallel().training


class RefersToItself(nn.Module):
    def __init__(self):
        super().__init__()
        self.gru, self.dropout = nn.GRU(3, 3), nn.Dropout()
        self.gru.register_forward_hook(self.keep)
        self.steps = [{"run": functools.partial(self.run, self.dropout)}]
        self.steps.append(self.steps)

    def keep(self, module, _, result):
        self.kept = (type(module), result[0])

    def run(self, dropout, x):
        self.gru(x)
        return dropout(self.kept[1])

    def forward(self, x):
        return self.steps[0]["run"](x)


def test_a_converted_model_never_runs_the_original():
    model, x = RefersToItself(), torch.randn(5, 3)
    converted = convert(model).eval()
    torch.testing.assert_close(converted(x), model.gru.forward(x)[0])
    assert converted.kept[0] is raglan.torch.GRU
    assert not hasattr(model, "kept")

    with pytest.raises(raglan.Error, match="closure over the model"):
        convert(torch.compile(nn.Sequential(nn.GRU(3, 3)), backend="eager"))
    model.step = lambda x: model.gru(x)
    with pytest.raises(raglan.Error, match=r"RefersToItself\.step holds a closure"):
        convert(model)


def test_a_weight_may_be_set_before_each_call():
    original, x = nn.LSTM(3, 3), torch.randn(5, 3)
    expected, weight = original(x)[0], original._parameters.pop("weight_hh_l0")
    converted = convert(original)
    converted.weight_hh_l0 = weight * 1
    torch.testing.assert_close(converted(x)[0], expected)
    with pytest.raises(raglan.Error, match="expected the pair"):
        converted(x, torch.zeros(2, 1, 3))


def test_a_crf_learns_to_decode_its_labels():
    torch.manual_seed(0)
    crf, scores = raglan.torch.CRF(3), raglan.torch.Ragged(torch.randn(8, 3) / 10, [0, 5, 5, 8])
    tags = torch.tensor([0, 1, 2, 0, 1, 0, 1, 2])
    optimizer = torch.optim.SGD(crf.parameters(), lr=1)
    for _ in range(20):
        optimizer.zero_grad()
        crf(scores, tags).backward()
        optimizer.step()
    assert crf.decode(scores).values.tolist() == tags.tolist()
    torch.testing.assert_close(crf.loss(scores, tags, "none").sum(), crf.loss(scores, tags, "sum"))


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


@pytest.mark.skipif("RAGLAN_PROGRAMS" not in os.environ, reason="the examples are not built")
def test_the_tagger_example_trains_as_pytorch_does_and_its_program_gives_the_same_tags(tmp_path):
    pytest.importorskip("safetensors.torch")
    pytest.importorskip("tqdm")
    script = Path(__file__).resolve().parents[2] / "examples/train_tagger.py"
    run = functools.partial(subprocess.run, cwd=tmp_path, check=True, capture_output=True, text=True)
    printed = run([sys.executable, script, "model", "--steps=80"]).stdout
    assert float(re.search(r"two curves: (.*)", printed)[1]) < 1e-3
    first, last = map(float, re.search(r"Raglan: the loss went from (.*) to (.*),", printed).groups())
    assert last < first / 2

    expected = re.findall(r"(?m)^> (.*)", printed)
    plain = [re.sub(r"[,.:;?]", "", line).lower() for line in expected]
    assert plain != expected
    program = Path(os.environ["RAGLAN_PROGRAMS"], "tag_text")
    assert run([program, "model"], input="\n".join(plain)).stdout.splitlines() == expected
