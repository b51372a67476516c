"""Conversion of PyTorch tensors on the CPU."""

import numpy as np
import pytest

import raglan
from raglan import Tensor

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16, torch.int64, torch.bool])
def test_memory_is_shared_both_ways(dtype):
    x = torch.arange(24).reshape(4, 6).to(dtype)[1:, ::2].T
    back = Tensor(x).to_torch()
    assert (back.data_ptr(), back.stride(), Tensor(x).dtype) == (x.data_ptr(), x.stride(), dtype)
    assert torch.equal(back, x)


def test_an_operator_writes_into_a_tensor():
    x = torch.tensor([1.0, -2.0])
    raglan.relu(x, out=x)
    assert x.tolist() == [1, 0]


def test_a_jagged_tensor_round_trips_without_a_copy():
    x = torch.nested.nested_tensor(
        [torch.ones(2, 3), torch.ones(0, 3), torch.ones(1, 3)], layout=torch.jagged
    )
    assert raglan.sequence_pool(x, "sum").tolist() == [[2] * 3, [0] * 3, [1] * 3]
    back = Tensor(x).to_torch()
    assert (back.values().data_ptr(), back.offsets().tolist()) == (x.values().data_ptr(), [0, 2, 2, 3])
    assert back.to_padded_tensor(0).shape == (3, 2, 3)


def test_a_jagged_tensor_with_gaps_gives_only_its_sequences():
    x = torch.nested.narrow(
        torch.arange(8.0).reshape(2, 4), 1, torch.tensor([1, 0]), torch.tensor([2, 1]), layout=torch.jagged
    )
    assert Tensor(x).tolist() == [[1, 2], [4]]


def test_a_positive_axis_is_refused_for_a_jagged_tensor():
    x = torch.nested.nested_tensor([torch.tensor([[1.0, 2], [3, 5]]), torch.ones(1, 2)], layout=torch.jagged)
    for call in [
        lambda: raglan.softmax(x, axis=1),
        lambda: raglan.reduce_sum(x, np.int64(1)),
        lambda: raglan.concat([x, x], axis=1),
        lambda: raglan.elementwise_add(torch.ones(4, 3, 2), x, axis=1),
    ]:
        with pytest.raises(raglan.Error, match=r"^\w+: \w+ is a nested PyTorch tensor.* axis 1 is ambiguous"):
            call()
    assert raglan.reduce_sum(x, -1).tolist() == raglan.reduce_sum(Tensor(x), 1).tolist() == [[3, 8], [2]]
    assert raglan.reduce_sum(x.values(), 1).tolist() == [3, 8, 2]


def test_the_ragged_dimension_of_a_jagged_tensor_is_never_taken_for_all_the_rows():
    x = torch.nested.nested_tensor([torch.tensor([[1.0, 2], [3, 5]]), torch.ones(1, 2)], layout=torch.jagged)
    with pytest.raises(raglan.Error, match=r"axis -2 .* use sequence_pool for each sequence"):
        raglan.reduce_sum(x, -2)
    expected = torch.cat([sequence.softmax(-2) for sequence in x.unbind()])
    torch.testing.assert_close(raglan.softmax(x, axis=-2).to_torch().values(), expected)


def test_each_tensor_in_a_list_becomes_a_sequence():
    assert Tensor([torch.tensor([1, 2]), torch.tensor([3])]).tolist() == [[1, 2], [3]]


def test_pytorch_cannot_write_a_read_only_array():
    x = np.zeros(2)
    x.flags.writeable = False
    Tensor(x).to_torch().fill_(1)
    assert x.tolist() == [0, 0]


def test_gradients_are_not_silently_dropped():
    weight = torch.ones(2, requires_grad=True)
    with pytest.raises(raglan.Error, match="detach"):
        raglan.relu(weight)
    with torch.no_grad():
        raglan.init.fill(weight, "zero")
    assert weight.tolist() == [0, 0]


def test_autograd_detects_that_a_tensor_was_written():
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * x).sum()
    raglan.fill(x, 9, out=x)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        assert raglan.relu(x, out=torch.empty(2)).tolist() == [9, 9]


def test_lengths_may_have_any_integer_type():
    assert Tensor([1, 2], lengths=torch.tensor([2], dtype=torch.int16)).tolist() == [[1, 2]]


def assert_not_resizable(owner, size):
    with pytest.raises(RuntimeError, match="not resizable"):
        owner.resize_(size)


@pytest.mark.parametrize(
    "change",
    [
        lambda module: module.half(),
        lambda module: setattr(module.weight, "data", torch.zeros(1)),
        lambda module: module.weight.set_(),
        lambda module: assert_not_resizable(module.weight, 2_000_000),
        lambda module: assert_not_resizable(module.weight.untyped_storage(), 0),
    ],
)
@pytest.mark.parametrize(
    "view_of", [Tensor, lambda x: raglan.reshape(x, [-1]), lambda x: raglan.relu(x, out=x)]
)
def test_a_view_stays_valid_when_its_owner_gets_new_memory(view_of, change):
    module = torch.nn.Linear(1000, 1000).requires_grad_(False)
    view = view_of(module.weight.fill_(3))
    change(module)
    torch.zeros(1000, 1000)
    assert (view.numpy() == 3).all()


def test_a_view_of_memory_that_was_moved_is_refused():
    x = torch.ones(1 << 20)
    view = Tensor(x)
    x.share_memory_()
    for use in [raglan.relu, Tensor.numpy, Tensor.copy, Tensor.tolist, np.from_dlpack, str, repr, Tensor]:
        with pytest.raises(raglan.Error, match="memory has since been moved"):
            use(view)


def test_an_argument_stays_resizable():
    x = torch.ones(2)
    raglan.relu(x)
    Tensor([x, x])
    assert x.resize_(100).shape == (100,)


def test_from_dlpack_cannot_write_a_read_only_array():
    x = np.frombuffer(bytes(8))
    torch.from_dlpack(Tensor(x)).fill_(1)
    assert x.tolist() == [0]


def test_no_derivative_is_dropped():
    x = torch.ones(2, 2)
    for call in [
        raglan.relu,
        lambda dual: raglan.sequence_pool([dual], "sum"),
        lambda dual: raglan.scale(x, scale=dual[0, 0]),
        lambda dual: raglan.relu([[dual[0, 0], dual[0, 1]]]),
        lambda dual: raglan.Linear(dual, "in_out"),
    ]:
        with (
            torch.no_grad(),
            torch.autograd.forward_ad.dual_level(),
            pytest.raises(raglan.Error, match="tangent"),
        ):
            call(torch.autograd.forward_ad.make_dual(x, x))
    with pytest.raises(raglan.Error, match="tangent"):
        torch.func.jvp(raglan.relu, (x,), (x,))
    with pytest.raises(raglan.Error, match="scale requires a gradient"):
        raglan.scale(x, scale=torch.tensor(2.0, requires_grad=True))


def test_a_named_tuple_of_tensors_is_not_mistaken_for_sequences():
    ids = [torch.tensor([1, 2]), torch.tensor([3, 4, 5])]
    packed = torch.nn.utils.rnn.pack_sequence(ids, enforce_sorted=False)
    for convert in [
        Tensor,
        Tensor.from_sequences,
        lambda x: Tensor(x, dtype="int64"),
        raglan.sequence_reverse,
    ]:
        with pytest.raises(raglan.Error, match="is a PackedSequence"):
            convert(packed)
        with pytest.raises(raglan.Error, match="a named tuple of arrays"):
            convert(ids[1].topk(2))
