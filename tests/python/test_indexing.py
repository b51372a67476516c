"""Compares indexing with NumPy's for dense tensors, and with Awkward Array's for ragged ones."""

import random
from itertools import pairwise

import numpy as np
import pytest

import raglan
from raglan import Tensor


def random_key(rng, axes, size):
    def bound():
        return rng.choice([None, None, rng.randint(-5, 5)])

    kinds = [
        lambda: rng.randint(-2, 2),
        lambda: slice(None),
        lambda: slice(None),
        lambda: slice(bound(), bound(), rng.choice([None, 2, -1, -3])),
        lambda: slice(bound(), bound()),
        lambda: rng.choice([None, ...]),
        lambda: np.int64(rng.choices(range(-2, 3), k=rng.randint(1, 3))),
        lambda: np.array(rng.choices([False, True], k=size)),
    ]
    return tuple(rng.choice(kinds)() for _ in range(rng.randint(1, axes)))


def test_a_dense_tensor_is_indexed_as_in_numpy():
    array, rng, agreed = np.arange(81).reshape(3, 3, 3, 3).transpose(1, 0, 3, 2), random.Random(0), 0
    for key in (random_key(rng, 5, 3) for _ in range(3000)):
        try:
            found = Tensor(array)[key]
        except IndexError as error:
            if "at most one array" not in str(error):
                with pytest.raises(IndexError):
                    array[key]
            continue
        np.testing.assert_array_equal(found.numpy(), np.asarray(array[key]), strict=True, err_msg=str(key))
        agreed += 1
    assert agreed > 1500


def test_masks_and_arrays_may_have_several_dimensions():
    array = np.arange(24).reshape(2, 3, 4)
    x = Tensor(array)
    for key in [array % 3 == 0, (1, array[0] > 4), array[..., 0] > 5, (..., np.uint32([[3], [0]])), []]:
        np.testing.assert_array_equal(x[key].numpy(), array[key], strict=True)
    assert x[x > 21].tolist() == [22, 23]
    assert np.shares_memory(x[1, ::-1, None].numpy(), array)


@pytest.mark.parametrize("lengths", [[[3, 4, 3]], [[4, 0, 6]], [[2, 1, 1], [3, 2, 0, 5]]], ids=str)
@pytest.mark.parametrize("shape", [(10,), (10, 3)], ids=str)
def test_a_ragged_tensor_is_indexed_as_in_awkward_or_refused(lengths, shape):
    ak = pytest.importorskip("awkward")
    values, rng, agreed = np.arange(np.prod(shape)).reshape(shape), random.Random(1), 0
    ours, theirs = Tensor(values, lengths=lengths), values
    for level in reversed(lengths):
        theirs = ak.unflatten(theirs, level)
    for key in (random_key(rng, len(lengths) + len(shape), 3) for _ in range(400)):
        # Awkward 2 reads uninitialized memory for an array that follows an integer.
        if any(isinstance(a, int) and isinstance(b, np.ndarray) for a, b in pairwise(key)):
            continue
        try:
            found = ours[key]
        except IndexError:
            continue
        assert found.tolist() == ak.to_list(theirs[key]), key
        agreed += 1
    assert agreed > 120


def test_ragged_masks_and_positions_work_within_each_sequence():
    x = Tensor([5, 1, 7, 2, 9], lengths=[3, 0, 2])
    assert x[x > 4].tolist() == [[5, 7], [], [9]]
    assert x[raglan.sequence_sort(x).index].tolist() == [[1, 5, 7], [], [2, 9]]
    assert x[raglan.sequence_lengths(x) > 0][:, -1].tolist() == [7, 9]
    assert x[:, -(10**30) : 2].tolist() == [[5, 1], [], [2, 9]]


def test_an_index_that_would_mean_something_else_is_refused():
    x = Tensor([5, 1, 7, 2, 9], lengths=[3, 0, 2])
    column, nested = x[..., None], x.with_lod([[0, 1, 3], [0, 3, 3, 5]])
    for index, message in [
        (lambda: x[x.numpy() > 4], "give the mask the tensor's LoD"),
        (lambda: x[:, 0], "outside sequence 1"),
        (lambda: x[np.ones((3, 3), bool)], "one dimension"),
        (lambda: x[None], "LoD's axes"),
        (lambda: column[column > 4], "one value for each row"),
        (lambda: nested[x > 4], "number of LoD levels"),
        (lambda: x.with_lod(None)[x > 4], "of a ragged tensor"),
        (lambda: x[np.uint64([2**64 - 1])], "outside 3 items"),
    ]:
        with pytest.raises(IndexError, match=message):
            index()
    for key in [1.0, True, "a", np.float32([0])]:
        with pytest.raises(TypeError):
            x[key]
