"""Arrays are shared with tensors without copies, and their lifetimes and read-only flags are respected."""

import array
import gc
import weakref

import numpy as np
import pytest

import raglan
from raglan import Tensor

DTYPES = ["float32", "float64", "float16", "int8", "uint8", "int32", "int64", "bool"]
VIEWS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.T,
    "stepped": lambda x: x[::2, 1::3],
    "reversed": lambda x: x[::-1, ::-1],
    "repeated": lambda x: np.broadcast_to(x[0], x.shape),
    "one element": lambda x: x[2, 3, ...],
}


class OnlyDLPack:
    def __init__(self, source):
        self.__dlpack__, self.__dlpack_device__ = source.__dlpack__, source.__dlpack_device__


def grid(dtype="float32"):
    return np.arange(-20, 22).reshape(6, 7).astype(dtype)


def read_only(values):
    values.flags.writeable = False
    return values


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("wrap", [np.asarray, OnlyDLPack, memoryview])
def test_memory_is_shared_both_ways(dtype, view, wrap):
    source = view(grid(dtype))
    tensor = Tensor(wrap(source))
    for back in [tensor.numpy(), np.asarray(tensor), np.from_dlpack(tensor)]:
        assert (back.ctypes.data, back.dtype) == (source.ctypes.data, source.dtype)
        assert back.flags.writeable <= source.flags.writeable
        np.testing.assert_array_equal(back, source)


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_operators_read_and_write_any_strides(view):
    x = view(grid())
    np.testing.assert_array_equal(raglan.relu(x), np.maximum(x, 0))
    whole, expected = grid(), grid()
    if view(whole).flags.writeable:
        raglan.relu(x, out=view(whole))
        np.maximum(x, 0, out=view(expected))
        np.testing.assert_array_equal(whole, expected)


@pytest.mark.parametrize(
    "wrap", [np.asarray, OnlyDLPack, memoryview, Tensor, lambda x: raglan.reshape(x, [6, 7])]
)
def test_a_read_only_array_is_never_written(wrap):
    x = read_only(grid())
    for write in [lambda out: raglan.relu(x, out=out), lambda out: raglan.init.fill(out, "one")]:
        with pytest.raises(raglan.Error, match="read-only"):
            write(wrap(x))
    assert not Tensor(wrap(x)).numpy().flags.writeable
    np.testing.assert_array_equal(x, grid())


@pytest.mark.parametrize(
    "view",
    [
        Tensor,
        lambda x: raglan.transpose(x, [1, 0]),
        lambda x: raglan.reshape(x, [-1]),
        lambda x: Tensor(OnlyDLPack(x))[1:],
        lambda x: Tensor(x).numpy(),
        lambda x: np.from_dlpack(Tensor(x)),
        lambda x: Tensor(x).__dlpack__(),
    ],
)
def test_a_view_keeps_its_owner_alive_until_the_view_is_deleted(view):
    owner = grid()
    weak_reference = weakref.ref(owner)
    result = view(owner)
    del owner
    gc.collect()
    assert weak_reference() is not None
    del result
    gc.collect()
    assert weak_reference() is None


@pytest.mark.parametrize("dtype", ["float32", "int64"])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[0], np.s_[:, :1], np.s_[1, 1, ...]], ids=str)
def test_a_result_that_bypasses_the_cpu_cache_is_complete_and_stays_in_bounds(dtype, part):
    x = np.random.default_rng(0).integers(-99, 99, (801, 4099)).astype(dtype)
    y = x[::-1][part]
    for margin in [0, 3]:
        whole, expected = np.zeros((2, 801, 4099 + 2 * margin), dtype)
        inside = np.s_[:, margin : margin + 4099]
        raglan.elementwise_sub(y, x, out=whole[inside])
        expected[inside] = y - x
        assert np.array_equal(whole, expected)


def test_a_result_does_not_keep_its_input_alive():
    x = grid()
    weak_reference = weakref.ref(x)
    result = raglan.relu(x)
    del x
    assert weak_reference() is None and result.shape == (6, 7)


def test_a_call_may_write_over_its_input():
    x = grid()
    raglan.elementwise_mul(x, x, out=x)
    np.testing.assert_array_equal(x, grid() ** 2)


def test_a_tensor_passed_as_out_is_returned_with_the_lod_of_the_result():
    out = Tensor(np.empty(3, np.float32))
    assert raglan.relu(Tensor([1.0, -2.0, 3.0], [0, 1, 3]), out=out) is out
    assert out.tolist() == [[1], [0, 3]]


@pytest.mark.parametrize(
    "unviewable",
    [
        np.array([1, -2], ">f4"),
        np.frombuffer(bytearray(b"\0" + np.float32([1, -2]).tobytes()), np.float32, offset=1),
        np.array([(0, 1), (0, -2)], "u1,f4")["f1"],
        [1.0, -2.0],
    ],
    ids=["swapped", "unaligned", "field", "list"],
)
def test_an_array_that_cannot_be_viewed_is_copied_as_an_input_and_refused_as_out(unviewable):
    assert raglan.relu(unviewable).tolist() == [1, 0]
    with pytest.raises(raglan.Error, match=r"out is a .* that cannot be written where it lies"):
        raglan.relu([5.0, 5.0], out=unviewable)


def test_the_standard_librarys_arrays_are_viewed():
    values = array.array("f", [1, -2])
    raglan.relu(values, out=values)
    assert values.tolist() == [1, 0]


def test_numbers_take_the_dtype_of_the_other_operand():
    assert [Tensor(value).dtype for value in (1.5, 1, True)] == ["float32", "int64", "bool"]
    assert raglan.elementwise_add(np.float64([1]), 0.1).tolist() == [1.1]
    assert raglan.elementwise_add(np.int32([1, 2]), [3, 4]).dtype == np.int32
    assert raglan.elementwise_sub(1, np.float64([0.25])).tolist() == [0.75]
    assert raglan.elementwise_div(1, 4.0).item() == raglan.elementwise_div(1.0, 4).item() == 0.25
    with pytest.raises(raglan.Error, match=r"0\.5"):
        raglan.elementwise_add(np.int32([1]), 0.5)


def test_bfloat16_comes_from_ml_dtypes():
    x = np.array([1.5, -2], pytest.importorskip("ml_dtypes").bfloat16)
    assert (Tensor(x).dtype, Tensor(x).tolist()) == ("bfloat16", [1.5, -2])


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (np.zeros(2, np.complex64), "complex64"),
        (np.zeros(2, np.complex64), "complex64"),
        (np.zeros([1] * 10, np.float32), "rank"),
        (np.ma.masked_array([1.0], [True]), "mask"),
        ([1.0, None], "None"),
        ("1.0", "str"),
        ({}, "dict"),
    ],
)
def test_an_unsupported_value_is_refused_with_its_cause(value, cause):
    with pytest.raises(raglan.Error, match=rf"^relu: .*{cause}"):
        raglan.relu(value)


@pytest.mark.parametrize(
    "call",
    [
        lambda: raglan.elementwise_mul(np.float16([0.001, 0]), 1e5),
        lambda: raglan.elementwise_mul(100_000, np.float16([0.001, 0])),
        lambda: raglan.elementwise_mul(np.float16([0.001, 0]), [1, 1e5]),
        lambda: raglan.elementwise_mul(Tensor([1.0], dtype="bfloat16"), [1e39]),
        lambda: raglan.relu([1e39]),
    ],
)
def test_a_number_that_would_become_infinite_is_refused(call):
    with pytest.raises(raglan.Error, match=r"too large for b?float"):
        call()
    assert raglan.elementwise_mul(np.float16([1]), [np.inf]).tolist() == [np.inf]


def test_a_list_of_vectors_is_normalized_one_by_one():
    vectors = [np.float32([3, 4]), np.float32([6, 8])]
    np.testing.assert_allclose(raglan.l2_normalize(vectors).tolist(), [[0.6, 0.8], [0.6, 0.8]])
    with pytest.raises(raglan.Error, match="sequence_pool"):
        raglan.reduce_sum(vectors, -1)
    with pytest.raises(TypeError, match="did you mean axis"):
        raglan.reduce_sum(vectors, dim=1)


@pytest.mark.parametrize("sequences", [{(1, 2): [3]}, {(1, 2), (3,)}, [{1: 2}], [[1], {2, 3}]])
def test_a_mapping_or_a_set_is_refused_as_a_list_of_sequences(sequences):
    with pytest.raises(raglan.Error, match=r"a mapping|no order"):
        Tensor.from_sequences(sequences)
