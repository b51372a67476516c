"""The calls on which the schedules that many operators share are timed, and their bits checked.

A new operator needs nothing here. declared.py adds the sample of each operator that has a kernel of its own,
and makes the suite of a schedule that is not listed here from its operators' workloads.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from raglan_tune import calls
from raglan_tune.calls import Batch, Call, call

Calls = Callable[[Batch], list[Call]]
# The lengths (a file of bench/data/, or one length for all), the number of sequences (0 for the whole file),
# and the width.
BatchSize = tuple[str | int, int, int]


@dataclass(frozen=True)
class Suite:
    timed: Calls
    # The batches that are timed unless the user gives others.
    batches: list[BatchSize]
    # These calls are only checked. With the timed ones, they must reach every kernel that uses the schedule.
    checked: Calls = lambda batch: []
    # The widths at which a float32 call uses this schedule.
    widths: range = range(1, 1 << 16)
    # A batch is cut short so that rows * width**order is at most about this.
    most_work: int = 1 << 24
    order: int = 1
    # The operators that use the schedule, other than those that are timed.
    serves: str = ""
    # The dtype of its kernels, if that is not the dtype of the call.
    kernel_dtype: str = ""


def unaries(batch: Batch, names: str) -> list[Call]:
    return [calls.unary(batch, name) for name in names.split()]


def binaries(batch: Batch, names: str) -> list[Call]:
    return [
        calls.binary(batch, f"elementwise_{name}", to_each_row)
        for name in names.split()
        for to_each_row in (False, True)
    ]


def light(batch: Batch) -> list[Call]:
    return [*binaries(batch, "add"), calls.unary(batch, "clip", min=-1, max=1)]


def other_elementwise(batch: Batch) -> list[Call]:
    return [
        *binaries(batch, "sub mul max min div floordiv mod pow"),
        *unaries(batch, "exp tanh sigmoid"),
        calls.unary(batch, "scale", scale=3, bias=1),
        *(
            calls.unary(batch, "cast", dtype=dtype)
            for dtype in ["float16", "bfloat16", "float64", "int32", "uint8"]
        ),
        call("initialize", {}, initializer="bilinear", shape=[1, 1, 5, batch.width], dtype=batch.dtype),
        calls.fc(replace(batch, dtype="float16"), 3, 5),
    ]


def pools(batch: Batch) -> list[Call]:
    return [calls.pool(batch, "average"), calls.pool(batch, "max")]


def other_pools(batch: Batch) -> list[Call]:
    return [
        *(calls.pool(batch, kind) for kind in ["sum", "sqrt", "min"]),
        call("sequence_logsumexp", {"x": batch.x}),
        calls.unary(replace(batch, width=min(batch.width, 5)), "reduce_sum", axis=1),
    ]


def bags(batch: Batch) -> list[Call]:
    return [calls.lookup(batch, "int64", "embedding_bag", pool_type=kind) for kind in ["sum", "max"]]


def softmax(batch: Batch) -> list[Call]:
    return [call("sequence_softmax", {"x": batch.x})]


def other_softmax(batch: Batch) -> list[Call]:
    """A long sequence goes through other kernels than a short one."""
    long = replace(batch, lengths=(5000 // batch.width + 1,))
    return [calls.unary(batch, "log_softmax", axis=0), *softmax(long)]


def attention(batch: Batch) -> list[Call]:
    """The width is that of one head."""
    x = batch.dense(batch.rows, 4, batch.width) | {"lengths": batch.lengths, "dtype": "float32"}
    return [call("sequence_attention", {"q": x, "k": x, "v": x}, causal=causal) for causal in (False, True)]


def gemms(batch: Batch) -> list[Call]:
    """A layer's width is often four times that of its input, or a quarter."""
    width = 4 * batch.width if batch.width <= 1024 else batch.width // 4
    rows = min(batch.rows, max(1, (1 << 27) // (batch.width * width)))
    return [
        *(calls.fc(batch, count, width) for count in dict.fromkeys([1, 7, rows])),
        # Without a prepared layer, the weights are read where they are for a few rows, and packed for many.
        *(calls.fc(batch, count, width, False) for count in dict.fromkeys([1, 7, rows])),
    ]


def other_gemms(batch: Batch) -> list[Call]:
    y = batch.dense(2, 35, batch.width)
    return [
        *(
            calls.fc(batch, rows, 48 + rows % 2 * 29, False, act=["relu", "tanh", "gelu"][rows % 3])
            for rows in range(1, 14)
        ),
        call("matmul", {"x": batch.dense(2, batch.rows, batch.width), "y": y}, transpose_y=True),
        calls.sequence_conv(batch),
        *cells(batch),
    ]


def low_precision_suite(precision: str) -> Suite:
    def layers(batch: Batch, sizes: list[tuple[int, int]]) -> list[Call]:
        return [calls.fc(replace(batch, dtype="float32"), *size) | {"precision": precision} for size in sizes]

    def timed(batch: Batch) -> list[Call]:
        width = 4 * batch.width if batch.width <= 1024 else batch.width // 4
        rows = min(batch.rows, max(1, (1 << 27) // (batch.width * width)))
        return layers(batch, [(count, width) for count in dict.fromkeys([1, 11, rows])])

    return Suite(
        timed,
        sentences((16, 256), (8, 384), (8, 1536)),
        lambda batch: layers(batch, [(rows, 64 + rows % 3 * 17) for rows in [*range(1, 14), 17, 33]]),
        kernel_dtype=precision,
    )


def cells(batch: Batch) -> list[Call]:
    return [calls.recurrent(batch, "lstm"), calls.recurrent(batch, "gru")]


def other_cells(batch: Batch) -> list[Call]:
    return [calls.recurrent(batch, op) for op in ["rnn", "dynamic_lstm", "dynamic_gru"]]


def draws(batch: Batch) -> list[Call]:
    return [calls.initialize(batch, name) for name in ["uniform", "normal"]]


def truncated_draws(batch: Batch) -> list[Call]:
    ranges = [(-2, 2), (0.1, 0.2), (5, 9)]
    return [
        calls.initialize(batch, ["truncatednormal", {"sigma": 1, "low": low, "high": high}])
        for low, high in ranges
    ]


def steps(batch: Batch) -> list[Call]:
    return [calls.by_rank(batch, "lod_tensor_to_array"), calls.by_rank(batch, "array_to_lod_tensor")]


def reorder(batch: Batch) -> list[Call]:
    return [calls.by_rank(batch, "reorder_lod_tensor_by_rank")]


def long_runs(batch: Batch) -> list[Call]:
    """Only runs that are long on average go through the kernel."""
    return reorder(replace(batch, lengths=(3, 1, 60_000 // batch.width)))


def sequence_maps(batch: Batch) -> list[Call]:
    """The backward pass of a maximum spreads each sequence's gradient over its rows."""
    return [
        call("sequence_reverse", {"x": batch.x}),
        calls.expand(batch),
        calls.backward(calls.pool(batch, "max")),
    ]


def other_sequence_maps(batch: Batch) -> list[Call]:
    windows = call("sequence_enumerate", {"x": calls.ids_below(batch, 99, "int32")}, win_size=batch.width)
    return [calls.mask(batch), windows]


def other_gathers(batch: Batch) -> list[Call]:
    single_rows = replace(batch, lengths=tuple(min(length, 1) for length in batch.lengths))
    return [
        calls.lookup(batch, "int32"),
        calls.pool(batch, "last"),
        calls.gather_in_planes(batch),
        call("sequence_pad", {"x": single_rows.x}, maxlen=1),  # Runs of one row are scattered.
    ]


def sentences(*sizes: tuple[int, int]) -> list[BatchSize]:
    return [("sentences", count, width) for count, width in sizes]


GRAPH = 63596
DENSE = sentences((16, 384), (128, 384), (1024, 100))
MOVED = sentences((2519, 16), (512, 100), (1024, 256))

ALONG_AN_AXIS = "reduce_sum reduce_mean reduce_max arg_max sequence_logsumexp"
IN_RUNS = (
    "sequence_pad sequence_unpad sequence_concat sequence_slice sequence_expand "
    "split_lod_tensor merge_lod_tensor"
)

SUITES = {
    "attention/any": Suite(
        attention,
        sentences((64, 32), (32, 64), (32, 100)),
        lambda batch: attention(replace(batch, lengths=(300,))),
        most_work=1 << 19,
    ),
    "bags/any": Suite(bags, sentences((1024, 16), (1024, 64), (512, 100), (512, 384))),
    "rnn/any": Suite(
        cells,
        sentences((32, 64), (16, 100), (8, 256)),
        other_cells,
        serves="rnn dynamic_lstm dynamic_gru",
        most_work=1 << 24,
        order=2,
    ),
    "copy/rows": Suite(
        lambda batch: [
            calls.strided_copy(batch, 1),
            calls.strided_copy(batch, 2),
            calls.unary(batch, "fill", value=1),
        ],
        sentences((256, 16), (128, 100), (128, 384)),
        serves="fill_constant fill_constant_batch_size_like full reshape shrink_rnn_memory concat",
    ),
    "copy/transposed": Suite(
        lambda batch: [calls.unary(batch, "transpose", perm=[1, 0])],
        sentences((256, 16), (64, 100), (32, 1024)),
        widths=range(4, 1 << 16),
    ),
    "elementwise/light": Suite(light, DENSE, other_elementwise),
    "elementwise/heavy": Suite(
        lambda batch: [*unaries(batch, "exp tanh"), calls.binary(batch, "elementwise_div")],
        DENSE[:2],
        other_elementwise,
        most_work=1 << 22,
    ),
    "elementwise/scalar": Suite(
        lambda batch: binaries(batch, "pow mod"),
        sentences((4, 100), (16, 100)),
        other_elementwise,
        most_work=1 << 17,
    ),
    "flat_reduce/any": Suite(lambda batch: [calls.unary(batch, "clip_by_norm", max_norm=1)], DENSE),
    "ids/marks": Suite(
        lambda batch: [calls.erase(batch)],
        sentences((2519, 1), (2519, 8), (2519, 200)),
        lambda batch: [calls.erase(batch, "int32")],
        serves="ctc_align",
        kernel_dtype="int64",
    ),
    "ids/sums": Suite(lambda batch: [calls.scatter(batch)], sentences((2519, 16), (1024, 1000))),
    "norm/any": Suite(
        lambda batch: unaries(batch, "layer_norm rms_norm l2_normalize"),
        DENSE,
        lambda batch: unaries(batch, "softmax log_softmax"),
    ),
    "gemm/any": Suite(
        gemms,
        sentences((16, 256), (8, 384), (8, 1536)),
        other_gemms,
        serves="matmul sequence_conv lstm gru rnn dynamic_lstm dynamic_gru",
    ),
    **{
        f"gemm/{precision}{suffix}": low_precision_suite(precision)
        for precision in ["int8", "bfloat16"]
        for suffix in ["", "_amx"]
    },
    "projection/any": Suite(
        lambda batch: [calls.initialize(batch, "orthogonal", min(batch.width, 256))],
        sentences((1, 100), (1, 256), (1, 1000)),
        widths=range(1, 4096),
        kernel_dtype="float64",
    ),
    "random/any": Suite(draws, DENSE[:2], truncated_draws, most_work=1 << 22),
    "row_moves/gather": Suite(
        lambda batch: [calls.lookup(batch, "int64")],
        sentences((2519, 1), (512, 16), (512, 64), (512, 100), (512, 384)),
        other_gathers,
        serves="sequence_first_step sequence_last_step gather",
    ),
    "row_moves/steps": Suite(steps, MOVED),
    "row_moves/runs": Suite(
        reorder, [*MOVED, ("graph", GRAPH, 4), ("sentences", 32, 1024)], long_runs, serves=IN_RUNS
    ),
    "row_moves/sequences": Suite(
        sequence_maps,
        [*MOVED, ("sentences", 2519, 1)],
        other_sequence_maps,
        serves="sequence_expand sequence_positions sequence_enumerate",
    ),
    "segment_reduce/column": Suite(
        pools, [("graph", GRAPH, 1), ("sentences", 2519, 1)], other_pools, range(1, 2), serves=ALONG_AN_AXIS
    ),
    "segment_reduce/narrow": Suite(
        pools,
        [*sentences((2519, 3), (512, 16)), ("graph", GRAPH, 16), ("graph", GRAPH, 32)],
        other_pools,
        range(2, 33),
        serves=ALONG_AN_AXIS,
    ),
    "segment_reduce/wide": Suite(
        pools,
        [*sentences((64, 64), (512, 100), (256, 384)), ("graph", GRAPH // 2, 64)],
        other_pools,
        range(33, 1 << 16),
        serves=ALONG_AN_AXIS,
    ),
    "segment_reduce/blocks": Suite(pools, [("documents", 64, 16), ("documents", 16, 128)], other_pools),
    "sort/ranks": Suite(
        lambda batch: [calls.sort(batch, "sequence_sort")],
        [("sentences", 2519, 1), ("graph", GRAPH, 1)],
        serves="sequence_top_k top_k",
        kernel_dtype="int32",
    ),
    "sort/least": Suite(
        lambda batch: [calls.sort(batch, "sequence_top_k", k=10)],
        [(50_000, 16, 1)],
        serves="top_k",
        kernel_dtype="int32",
    ),
    "edit_distance/any": Suite(
        lambda batch: [
            call("edit_distance", {"x": calls.ids_below(batch, 9), "y": calls.ids_below(batch, 9)})
        ],
        sentences((2519, 1)),
        kernel_dtype="int64",
    ),
    "softmax/rows": Suite(
        softmax,
        sentences((512, 3), (512, 12), (256, 64), (64, 384)),
        other_softmax,
        most_work=1 << 22,
        serves="softmax log_softmax",
    ),
    "softmax/packed": Suite(
        softmax,
        [("sentences", 512, 1), ("graph", GRAPH, 1), ("graph", GRAPH, 8), ("documents", 64, 1)],
        other_softmax,
        widths=range(1, 9),
        most_work=1 << 22,
        serves="softmax log_softmax",
    ),
    "viterbi/any": Suite(
        lambda batch: [calls.viterbi(batch)],
        sentences((256, 9), (64, 45), (16, 128)),
        widths=range(1, 4096),
        order=2,
    ),
    # On a GPU, each of these families has one schedule for all shapes.
    "elementwise/any": Suite(light, DENSE, other_elementwise),
    "ids/any": Suite(
        lambda batch: [calls.erase(batch), calls.scatter(batch)],
        sentences((2519, 8), (2519, 200)),
        serves="ctc_align",
    ),
    "row_moves/any": Suite(
        lambda batch: [calls.lookup(batch, "int64"), *reorder(batch)],
        MOVED,
        lambda batch: [
            *steps(batch),
            *sequence_maps(batch),
            *other_sequence_maps(batch),
            *other_gathers(batch),
        ],
        serves="lod_tensor_to_array array_to_lod_tensor gather sequence_reverse sequence_expand_as "
        + IN_RUNS,
    ),
    "segment_reduce/any": Suite(
        lambda batch: [*pools(batch), *softmax(batch)],
        [*sentences((2519, 16), (1024, 384)), ("graph", GRAPH, 1)],
        lambda batch: [*other_pools(batch), *other_softmax(batch), *bags(batch)],
        serves=f"embedding_bag softmax log_softmax {ALONG_AN_AXIS}",
    ),
}
