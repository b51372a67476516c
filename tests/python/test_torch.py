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


def test_a_jagged_tensor_is_viewed_and_goes_back():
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


def test_a_list_of_tensors_is_one_sequence_each():
    assert Tensor([torch.tensor([1, 2]), torch.tensor([3])]).tolist() == [[1, 2], [3]]


def test_pytorch_cannot_write_a_read_only_array():
    x = np.zeros(2)
    x.flags.writeable = False
    Tensor(x).to_torch().fill_(1)
    assert x.tolist() == [0, 0]


def test_gradients_are_not_dropped_in_silence():
    weight = torch.ones(2, requires_grad=True)
    with pytest.raises(raglan.Error, match="detach"):
        raglan.relu(weight)
    with torch.no_grad():
        raglan.init.fill(weight, "zero")
    assert weight.tolist() == [0, 0]


def test_pytorch_learns_that_a_tensor_was_written():
    weight, x = torch.ones(2, requires_grad=True), torch.ones(2)
    loss = (weight * x).sum()
    raglan.fill(x, 9, out=x)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()
    with torch.inference_mode():
        assert raglan.relu(x, out=torch.empty(2)).tolist() == [9, 9]


def test_lengths_may_have_any_integer_type():
    assert Tensor([1, 2], lengths=torch.tensor([2], dtype=torch.int16)).tolist() == [[1, 2]]
