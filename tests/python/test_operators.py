"""Python's operators on tensors."""

import datetime
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest

import raglan
from raglan import Tensor

X, Y = np.float32([[1.5, -2, 3], [4, 0.25, -6]]), np.float32([2, 0.25, 3])
BINARY = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "lt", "le", "gt", "ge", "eq", "ne"]


@pytest.mark.parametrize("name", BINARY)
def test_a_binary_operator_is_numpys(name):
    apply = getattr(operator, name)
    ragged = Tensor(X, lengths=[0, 2])
    for ours, theirs in [
        ((ragged, Y), (X, Y)),
        ((ragged, 3), (X, 3)),
        ((3, ragged), (3, X)),
        ((np.float64(3), ragged), (3, X)),
    ]:
        found = apply(*ours)
        assert found.lod == ragged.lod
        np.testing.assert_allclose(found.numpy(), apply(*theirs), rtol=1e-6, strict=True)


def test_unary_and_logical_operators():
    x = Tensor([-1, 0, 2], lengths=[1, 2])
    assert [(-x).tolist(), (+x).tolist(), abs(x).tolist()] == [[[1], [0, -2]], x.tolist(), [[1], [0, 2]]]
    assert ((x >= 0) & ~(x == 2) | (x < 0)).tolist() == [[True], [True, False]]


@pytest.mark.parametrize(("x", "y"), [(X, X.T), (X, Y), (Y, X.T), (Y, Y), (X[None], Y)])
def test_matmul_takes_vectors_too(x, y):
    np.testing.assert_allclose((Tensor(x) @ y).numpy(), np.asarray(x @ y), strict=True)


def test_a_product_with_a_vector_keeps_the_lod():
    assert (Tensor(X, lengths=[0, 2]) @ [1, 0, 0]).tolist() == [[], [1.5, 4]]


def test_integers_stay_exact_and_are_not_divided():
    times = Tensor(np.int64([2**62 + 1, 2**62]))
    assert (times - 2**62).tolist() == [1, 0] and (times != 2**62).tolist() == [True, False]
    assert (Tensor([2**64 - 1, 2**64 - 2, 0], dtype="uint64") == 2**64 - 1).tolist() == [True, False, False]
    for divide in [lambda: times / 2, lambda: 2 / times]:
        with pytest.raises(raglan.Error, match="needs floats"):
            divide()


def test_a_tensor_is_still_an_object():
    x = Tensor([1, 2])
    assert {x: "found"}[x] == "found"
    assert [x == other for other in (None, "x", object())] == [False] * 3 and operator.ne(x, None) is True
    assert type(np.int64([1, 1]) + x) is np.ndarray
    with pytest.raises(raglan.Error, match="neither true nor false"):
        bool(x == 1)
    with pytest.raises(TypeError):
        x + None


def test_with_lod_shares_the_elements():
    x = Tensor(X).with_lod([0, 0, 2])
    assert x.lod.tolist() == [[0, 0, 2]] and not x.with_lod(None).lod
    assert np.shares_memory(x.numpy(), X)


@pytest.mark.parametrize("dtype", ["int16", "uint16", "uint32", "uint64"])
def test_the_other_integers_pass_through_files_dlpack_and_pickles(dtype, tmp_path):
    values = np.array([np.iinfo(dtype).min, 1, np.iinfo(dtype).max], dtype)
    x = Tensor(values)
    np.save(tmp_path / "x.npy", values)
    raglan.io.write_safetensors(tmp_path / "x.safetensors", {"x": x})
    read = [tensor for file in tmp_path.iterdir() for tensor in raglan.io.read(file).values()]
    for same in [*read, pickle.loads(pickle.dumps(x)), Tensor(np.from_dlpack(x))]:
        assert (same.dtype, same.tolist()) == (dtype, values.tolist())
    assert str(values[-1]) in str(x)


def test_integers_beside_a_large_one_never_become_floats():
    assert Tensor([np.uint64(2**53 + 1), -1]).tolist() == [2**53 + 1, -1]
    for numbers in [[2**63 + 1, 1], [2**63 + 1, -1]]:
        with pytest.raises(raglan.Error, match="int64"):
            Tensor(numbers)


@pytest.mark.parametrize("other", [np.timedelta64(5, "ns"), datetime.date(2020, 1, 1), Fraction(5)], ids=repr)
def test_a_quantity_that_is_not_a_plain_number_is_refused(other):
    with pytest.raises(raglan.Error):
        operator.eq(Tensor([5]), other)


def test_numpy_takes_a_mask_of_one_element_as_a_mask():
    assert np.float32([10])[Tensor([1]) > 5].tolist() == []
