"""Calls of operators on random data, as JSON for the child process."""

from dataclasses import dataclass
from typing import Any, TypeAlias

# An input is a random tensor, a list of them, a column of given integers, or another call's result.
Call: TypeAlias = dict[str, Any]


def call(op: str, inputs: dict[str, Any], is_prepared: bool = False, **attrs: Any) -> Call:
    return {"op": op, "inputs": inputs, "attrs": attrs, "is_prepared": is_prepared, "precision": "float32"}


def backward(forward: Call) -> Call:
    """The call's backward pass. If the operator has none, this is the call itself."""
    return forward | {"is_backward": True}


@dataclass(frozen=True)
class Batch:
    lengths: tuple[int, ...]
    width: int
    dtype: str

    @property
    def rows(self) -> int:
        return sum(self.lengths)

    @property
    def x(self) -> dict[str, Any]:
        return self.ragged(self.width)

    def dense(self, *shape: int, low: float = -1, high: float = 1) -> dict[str, Any]:
        return {"dtype": self.dtype, "shape": shape, "low": low, "high": high}

    def ragged(self, width: int) -> dict[str, Any]:
        return self.dense(self.rows, width) | {"lengths": self.lengths}

    def weights(self, *shape: int) -> dict[str, Any]:
        return self.dense(*shape, low=-(self.width**-0.5), high=self.width**-0.5)


def unary(batch: Batch, op: str, **attrs: Any) -> Call:
    return call(
        op,
        {"x": batch.dense(batch.rows, batch.width, low=-4, high=4)},
        **attrs,
    )


def binary(batch: Batch, op: str, to_each_row: bool = False) -> Call:
    shape = [batch.width] if to_each_row else [batch.rows, batch.width]
    return call(
        op, {"x": batch.dense(batch.rows, batch.width, low=0.01), "y": batch.dense(*shape, low=1, high=3)}
    )


def pool(batch: Batch, pool_type: str) -> Call:
    return call("sequence_pool", {"x": batch.x}, pool_type=pool_type)


def by_rank(batch: Batch, op: str) -> Call:
    table = call("lod_rank_table", {"x": batch.ragged(0)})
    x = by_rank(batch, "lod_tensor_to_array") if op == "array_to_lod_tensor" else batch.x
    return call(op, {"x": x, "rank_table": table})


def ids_below(batch: Batch, count: int, dtype: str = "int64") -> dict[str, Any]:
    return batch.dense(batch.rows, 1, low=0, high=count - 0.5) | {"dtype": dtype, "lengths": batch.lengths}


def lookup(batch: Batch, ids: str, op: str = "lookup_table", **attrs: Any) -> Call:
    words = min(30522, max(1, (1 << 24) // batch.width))
    return call(op, {"ids": ids_below(batch, words, ids), "table": batch.dense(words, batch.width)}, **attrs)


def gather_in_planes(batch: Batch) -> Call:
    index = batch.dense(5, low=0, high=2.5) | {"dtype": "int32"}
    return call("gather", {"x": batch.dense(batch.rows, 3, batch.width), "index": index}, axis=1)


def expand(batch: Batch) -> Call:
    return call(
        "sequence_expand_as", {"x": batch.dense(len(batch.lengths), batch.width), "y": batch.ragged(0)}
    )


def mask(batch: Batch) -> Call:
    lengths = ids_below(batch, batch.width + 1)
    return call("sequence_mask", {"x": lengths}, maxlen=batch.width, dtype=batch.dtype)


def erase(batch: Batch, ids: str = "int64") -> Call:
    """The width is the number of tokens."""
    return call(
        "sequence_erase", {"x": ids_below(batch, 4 * batch.width, ids)}, tokens=list(range(batch.width))
    )


def scatter(batch: Batch) -> Call:
    x = batch.dense(len(batch.lengths), batch.width)
    return call(
        "sequence_scatter", {"x": x, "index": ids_below(batch, batch.width), "updates": batch.ragged(1)}
    )


def sort(batch: Batch, op: str, **attrs: Any) -> Call:
    """The values are float32, whose keys are int32."""
    return call(op, {"x": batch.ragged(1) | {"dtype": "float32"}}, **attrs)


def viterbi(batch: Batch) -> Call:
    return call("crf_decoding", {"x": batch.x, "transition": batch.dense(batch.width + 2, batch.width)})


def strided_copy(batch: Batch, step: int) -> Call:
    """A copy of the first half of each row, or of every second element."""
    source = batch.dense(batch.rows, 2, batch.width) if step == 1 else batch.dense(batch.rows, batch.width, 2)
    return call("slice", {"x": source}, axis=step, end=1)


def initialize(batch: Batch, initializer: object, rows: int | None = None) -> Call:
    shape = [batch.rows if rows is None else rows, batch.width]
    return call("initialize", {}, initializer=initializer, shape=shape, dtype=batch.dtype)


def fc(batch: Batch, rows: int, width: int, is_prepared: bool = True, **attrs: Any) -> Call:
    return call(
        "fc",
        {"x": batch.dense(rows, batch.width), "w": batch.weights(batch.width, width)},
        is_prepared,
        **attrs,
    )


def sequence_conv(batch: Batch) -> Call:
    return call("sequence_conv", {"x": batch.x, "filter": batch.weights(3 * batch.width, batch.width)})


def recurrent(batch: Batch, op: str, **attrs: Any) -> Call:
    """Only Paddle's recurrent operators take every dtype, so they replace the others unless it is float32."""
    gates = {"lstm": 4, "gru": 3, "rnn": 1}[op.removeprefix("dynamic_")] * batch.width
    if op.startswith("dynamic") or batch.dtype != "float32":
        op = "dynamic_lstm" if op.endswith("lstm") else "dynamic_gru"
        gates = (4 if op == "dynamic_lstm" else 3) * batch.width
        return call(op, {"x": batch.ragged(gates), "w": batch.weights(batch.width, gates)}, **attrs)
    weights = [batch.weights(gates, batch.width)] * 2 + [batch.weights(gates)] * 2
    return call(op, {"x": batch.x, "weights": weights}, op != "rnn" and not attrs, **attrs)
