"""Conversion of Arrow arrays, and of Polars and pandas columns."""

import numpy as np
import pytest

import raglan
from raglan import Tensor

pa = pytest.importorskip("pyarrow")

LISTS = [[1.0, 2.0], [], [3.0], [4.0, 5.0, 6.0]]


@pytest.mark.parametrize("kind", [pa.list_, pa.large_list, pa.list_view])
def test_every_slice_of_a_nested_array_round_trips(kind):
    nested = [LISTS[:2], [], LISTS[2:], LISTS]
    array = pa.array(nested, kind(kind(pa.float32())))
    for begin in range(5):
        for end in range(begin, 5):
            tensor = Tensor(array[begin:end])
            assert (tensor.dtype, len(tensor.lod)) == ("float32", 2)
            assert tensor.tolist() == nested[begin:end] == pa.array(tensor).to_pylist()


def test_values_are_shared_and_read_only():
    array = pa.array(LISTS)
    tensor = Tensor(array[2:])
    assert tensor.is_read_only and np.shares_memory(tensor.numpy(), array.values.to_numpy())
    assert np.shares_memory(tensor.to_arrow().values.to_numpy(), tensor.numpy())


def test_lists_of_a_fixed_size_are_rows():
    array = pa.array([[[1, 2]], [[3, 4], [5, 6]]], pa.list_(pa.list_(pa.float32(), 2)))
    sums = raglan.sequence_pool(array[1:], "sum").to_arrow()
    assert (sums.to_pylist(), sums.type) == ([[8, 10]], pa.list_(pa.float32(), 2))


def test_chunks_are_joined():
    assert Tensor(pa.chunked_array([LISTS[:1], [], LISTS[1:]], pa.list_(pa.float64()))).tolist() == LISTS


def test_a_polars_column_round_trips():
    pl = pytest.importorskip("polars")
    column = pl.Series("x", LISTS)[1:]
    assert pl.Series(raglan.scale(column, scale=2)).to_list() == [[], [6], [8, 10, 12]]
    assert Tensor([3, 4, 5, 6], lengths=column.list.len()).tolist() == LISTS[1:]
    assert Tensor(column.cast(pl.List(pl.UInt16)), dtype="int32").tolist() == LISTS[1:]


@pytest.mark.parametrize("dtype", ["Int64", "category"])
def test_a_null_in_a_pandas_array_is_refused(dtype):
    column = pytest.importorskip("pandas").Series([1, None], dtype=dtype)
    for value in [column, column.values]:
        with pytest.raises(raglan.Error, match="null"):
            Tensor(value)


def test_a_pandas_column_is_accepted_whether_numpy_or_arrow_stores_it():
    pd = pytest.importorskip("pandas")
    for column in [
        pa.array(LISTS).to_pandas(),
        pd.Series(LISTS),
        pd.Series(LISTS, dtype=pd.ArrowDtype(pa.list_(pa.float64()))),
    ]:
        assert Tensor(column).tolist() == LISTS
    for nested in [[LISTS, LISTS[:1]], [[], LISTS]]:
        assert Tensor(pa.array(nested).to_pandas()).tolist() == nested


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([[1.0], None], "nulls, in 1 of its 2 lists"),
        ([[1.0, None, 2.0]], "nulls, in 1 of its 3 values"),
        ([["a"]], "string"),
    ],
)
def test_nulls_and_text_are_refused(values, cause):
    with pytest.raises(raglan.Error, match=f"^sequence_pool: x .*{cause}"):
        raglan.sequence_pool(pa.array(values), "sum")


def test_nulls_outside_a_slice_are_ignored():
    assert Tensor(pa.array([None, [None], [1.0]])[2:]).tolist() == [[1]]


def test_nulls_are_counted_over_all_the_chunks():
    with pytest.raises(raglan.Error, match="nulls, in 3 of its 5 values"):
        Tensor(pa.chunked_array([[1.0, None], [None, None, 2.0]]))


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (0, 2, 1, 3), (0, 2, 3, 1), (0, 3, 1, 2)])
def test_a_column_of_tensors_keeps_their_shape(order):
    stored = np.arange(48, dtype=np.float32).reshape(2, 2, 3, 4)
    kind = pa.fixed_shape_tensor(pa.float32(), stored.shape[1:], permutation=[axis - 1 for axis in order[1:]])
    column = pa.ExtensionArray.from_storage(kind, pa.array(stored.reshape(2, -1).tolist(), kind.storage_type))
    expected = stored.transpose(order)
    np.testing.assert_array_equal(Tensor(column), expected)
    np.testing.assert_array_equal(Tensor(pa.chunked_array([column[1:], column])), expected[[1, 0, 1]])
    assert Tensor(pa.ListArray.from_arrays([0, 2], column)).tolist() == [expected.tolist()]


def test_an_unknown_extension_type_is_refused():
    class Cents(pa.ExtensionType):
        def __arrow_ext_serialize__(self):
            return b""

        @classmethod
        def __arrow_ext_deserialize__(cls, storage, serialized):
            return cls(storage, "cents")

    pa.register_extension_type(Cents(pa.int64(), "cents"))
    with pytest.raises(raglan.Error, match="extension type cents"):
        Tensor(pa.ExtensionArray.from_storage(Cents(pa.int64(), "cents"), pa.array([150])))


@pytest.mark.parametrize(
    "kind", ["timestamp[ns]", "timestamp[s]", "duration[ms]", "date32", "date64", "time64[us]"]
)
def test_times_are_their_integers(kind):
    numbers = [[0, 86_400_000], [], [0]]
    kind = pa.type_for_alias(kind)
    column = pa.array(numbers, pa.list_(pa.type_for_alias(f"int{kind.bit_width}"))).cast(pa.list_(kind))
    x = Tensor(column[1:])
    assert (x.dtype, Tensor(column).tolist(), x.tolist()) == (f"int{kind.bit_width}", numbers, numbers[1:])


def test_each_field_of_a_struct_is_a_tensor():
    events = [
        [{"item": item, "price": item / 2, "shop": "a"} for item in items] for items in [[9], [1, 2], [], [3]]
    ]
    column = pa.chunked_array([pa.array(events)[1:3], pa.array(events)[3:]])
    fields = Tensor.from_struct(column, ["price", "item"])
    assert {name: x.tolist() for name, x in fields.items()} == {
        "price": [[0.5, 1], [], [1.5]],
        "item": [[1, 2], [], [3]],
    }
    assert Tensor.from_struct(pa.table({"a": [1, 2], "b": [[3], []]}))["b"].tolist() == [[3], []]
    for convert, message in [
        (lambda: Tensor(column), "Tensor.from_struct"),
        (lambda: Tensor.from_struct(column), "'shop' holds Arrow's string"),
        (lambda: Tensor.from_struct(column, ["time"]), "0 fields named 'time'"),
        (lambda: Tensor.from_struct(pa.array([[{"a": 1}, None]])), "nulls.*drop_nulls"),
        (lambda: Tensor.from_struct(pa.array([[{"a": 1}, {"a": None}]])), "'a' has nulls"),
    ]:
        with pytest.raises(raglan.Error, match=message):
            convert()


def test_pandas_times_are_integers_too_and_categories_are_refused():
    pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
    assert Tensor(pd.Series(np.array([5, 7], "datetime64[s]"))).tolist() == [5, 7]
    with pytest.raises(raglan.Error, match="give their codes"):
        Tensor(pl.Series(["a", "b"], dtype=pl.Categorical))


def test_an_arrow_scalar_is_an_operand():
    column = pa.array([1, 2])
    assert (raglan.Tensor(column) == column[1]).tolist() == [False, True]
    assert (raglan.Tensor(column) - column[1]).tolist() == [-1, 0]
