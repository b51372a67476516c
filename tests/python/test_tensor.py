"""Tensors, LoDs and rank tables as Python objects, and ragged data from lists."""

import copy
import pickle

import numpy as np
import pytest

import raglan
from raglan import Lod, Tensor

NESTED = [[[1.0, 2.0], []], [], [[3.0], [4.0, 5.0, 6.0]]]


@pytest.fixture
def nested():
    return Tensor.from_sequences(NESTED, levels=2)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: Tensor(x, [0, 2, 2, 3]),
        lambda x: Tensor(x, [[0, 2, 2, 3]]),
        lambda x: Tensor(x, np.int32([0, 2, 2, 3])),
        lambda x: Tensor(x, Lod.from_lengths([2, 0, 1])),
        lambda x: Tensor(x, lengths=np.uint16([2, 0, 1])),
        lambda x: Tensor(x, lengths=map(int, "201")),
        lambda x: Tensor([x[:2], x[:0], x[2:]]),
        lambda x: Tensor([x[:2], [], x[2:].tolist()]),
        lambda x: Tensor.from_sequences(part.tolist() for part in np.split(x, [2, 2])),
    ],
)
def test_ragged_data_in_any_form_round_trips(make):
    x = np.float32([[1, 2], [3, 4], [5, 6]])
    tensor = make(x)
    assert (tensor.dtype, tensor.lod, tensor.lod.lengths().tolist()) == ("float32", [[0, 2, 2, 3]], [2, 0, 1])
    assert [part.shape for part in tensor.to_sequences()] == [(2, 2), (0, 2), (1, 2)]
    np.testing.assert_array_equal(np.concatenate(tensor.to_sequences()), x)


def test_an_empty_list_of_lengths_is_an_empty_batch():
    assert raglan.sequence_pool(Tensor(np.ones((0, 3)), lengths=[]), "sum").shape == (0, 3)


def test_an_operator_takes_a_list_of_arrays():
    assert raglan.sequence_pool([np.float32([1, 2]), np.float32([5])], "sum").tolist() == [3, 5]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Tensor([1.0, 2.0], [0, 3]), "3"),
        (lambda: Tensor([1.0, 2.0], [0, 2, 1, 2]), "offset"),
        (lambda: Tensor([1.0, 2.0], [0, 0.5, 2]), "0.5"),
        (lambda: Tensor([1.0, 2.0], lengths=[3, -1]), "-1"),
        (lambda: Tensor([1.0], [0, 1], lengths=[1]), "not both"),
        (lambda: Tensor([[1.0], [2.0, 3.0]]), "from_sequences"),
        (lambda: Tensor([np.zeros(1), None]), "sequence 1 of array is null"),
        (lambda: Tensor([np.zeros((1, 2)), np.zeros((1, 3))]), r"sequence 1 .* float64 \[3\]"),
        (lambda: Tensor([np.zeros(1), np.zeros(1, np.int32)]), "sequence 1 .* int32"),
        (lambda: Tensor([None, np.zeros(1)]), "sequence 0 of array is null"),
        (lambda: Tensor([2**53 + 1, 1.0], dtype="int64"), "exact"),
        (lambda: Tensor([300], dtype="uint8"), "300"),
    ],
)
def test_bad_data_is_refused_with_its_cause(make, cause):
    with pytest.raises(raglan.Error, match=cause):
        make()


def test_items_are_the_outermost_sequences(nested):
    assert len(nested) == 3
    assert [item.tolist() for item in nested] == NESTED == nested.tolist()
    assert nested[-1][1][2].item() == 6
    for begin in range(-4, 5):
        for end in range(-4, 5):
            assert nested[begin:end].tolist() == NESTED[begin:end]
    assert np.shares_memory(nested[2].numpy(), nested.numpy())


def test_a_bad_index_raises_the_same_exception_as_for_a_list(nested):
    for index, kind in [
        (3, IndexError),
        (-4, IndexError),
        (1 << 70, IndexError),
        (1.0, TypeError),
        (slice(0, 3, 0), ValueError),
    ]:
        with pytest.raises(kind):
            nested[index]
    with pytest.raises(TypeError):
        len(Tensor(1.0))


def test_repr_shows_the_dtype_the_shape_and_the_sequences(nested):
    assert repr(nested).startswith("<raglan.Tensor float32 [6]")
    assert "[0, 2, 2, 4]" in repr(nested)
    assert len(repr(Tensor(np.zeros((1000, 1000)), lengths=[1] * 1000))) < 2000
    assert f"{Tensor([1 / 3]):.2}".endswith("[0.33]")


@pytest.mark.parametrize("protocol", range(2, pickle.HIGHEST_PROTOCOL + 1))
def test_pickles_keep_everything(nested, protocol):
    def round_trip(value):
        return pickle.loads(pickle.dumps(value, protocol))

    for tensor in [
        nested,
        nested[2:],
        raglan.cast(nested, "bfloat16"),
        Tensor(np.eye(3, 2).T),
        Tensor(True),
        Tensor([]),
    ]:
        assert (round_trip(tensor).dtype, round_trip(tensor).tolist()) == (tensor.dtype, tensor.tolist())
    table = raglan.lod_rank_table(nested, level=1)
    assert (round_trip(table).indices.tolist(), round_trip(table).level) == ([3, 0, 2, 1], 1)
    assert round_trip(nested.lod) == nested.lod
    assert round_trip(raglan.relu) is raglan.relu
    assert round_trip(raglan.Error("why", "invalid_lod")).code == "invalid_lod"


def test_a_stored_pickle_still_opens():
    # This has the names and the arguments of a stored pickle. Its array is built from a list, for brevity.
    array = b"cnumpy\narray\n((I1\nI2\nlVint32\ntR"
    stored = b"craglan._methods\nunpickle_tensor\n(" + array + b"Vint32\ncraglan\nLod\n(((I0\nI2\nlltRtR."
    assert pickle.loads(stored).tolist() == [[1, 2]]


def test_a_deep_copy_has_its_own_elements(nested):
    for made in [copy.deepcopy(nested), nested.copy()]:
        assert made.tolist() == NESTED and not np.shares_memory(made.numpy(), nested.numpy())


def test_a_lod_cannot_be_changed_through_its_offsets(nested):
    with pytest.raises(ValueError, match="read-only"):
        nested.lod.offsets()[0] = 1
    assert {nested.lod: 1}[Lod(nested.lod.tolist())] == 1


def test_a_lod_has_the_same_counts_as_in_cpp():
    lod = raglan.Lod.from_offsets([[0, 2], [0, 1, 5]])
    assert (lod.depth, lod.sequences, lod.rows) == (2, 2, 5)
    assert lod == raglan.Lod.from_lengths([[2], [1, 4]]) != raglan.Lod([0, 1, 5])
