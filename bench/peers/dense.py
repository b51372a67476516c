"""The Dense, Random and Python call groups."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import engines
import numpy as np
import torch
from method import Array, Comparison, Limit, Runner, Workload, copy_limit, empty, random

import raglan


def add(shape: tuple[int, ...], y_shape: tuple[int, ...], axis: int = -1) -> Comparison:
    x, y, out = random(*shape), random(*y_shape, seed=1), empty(*shape)
    lined_up = y if axis < 0 else y.reshape(y_shape + (1,) * (len(shape) - axis - len(y_shape)))
    x_t, y_t, out_t = map(torch.from_numpy, (x, lined_up, out))
    return Comparison(
        (lambda: raglan.elementwise_add(x, y, out=out))
        if axis < 0
        else lambda: raglan.elementwise_add(x, y, axis=axis, out=out),
        lambda: {
            "NumPy add": lambda: np.add(x, lined_up, out=out),
            "PyTorch add": lambda: torch.add(x_t, y_t, out=out_t),
            **engines.in_both("Add", [x, lined_up], out),
        },
        out,
        lambda: copy_limit(x, out, 1 + y.size / x.size / 2),
    )


def clip(*shape: int) -> Comparison:
    x, out = random(*shape), empty(*shape)
    x_t, out_t = map(torch.from_numpy, (x, out))
    bounds = [np.array(bound, np.float32) for bound in (-1, 1)]
    return Comparison(
        lambda: raglan.clip(x, -1.0, 1.0, out=out),
        lambda: {
            "NumPy clip": lambda: x.clip(*bounds, out=out),
            "PyTorch clamp": lambda: torch.clamp(x_t, -1.0, 1.0, out=out_t),
            **engines.in_both("Clip", [x], out, bounds),
        },
        out,
        lambda: copy_limit(x, out),
    )


def small_call() -> Comparison:
    comparison = add((4, 8), (8,))
    comparison.make_limit = None
    return comparison


def in_numpy_threads(draw: str, bits: type[np.random.BitGenerator], out: Array) -> Runner:
    parts = np.array_split(out, torch.get_num_threads())
    draws = [getattr(np.random.Generator(bits(seed)), draw) for seed in range(len(parts))]
    pool = ThreadPoolExecutor(len(parts))
    return lambda: (list(pool.map(lambda draw, part: draw(dtype=np.float32, out=part), draws, parts)), out)[1]


def draw(is_uniform: bool) -> Comparison:
    """The libraries draw different values, so their deciles are compared."""
    out = empty(1 << 24)
    out_t = torch.from_numpy(out)
    initializer = raglan.init.Uniform(scale=1) if is_uniform else raglan.init.Normal(sigma=1)
    in_numpy = "random" if is_uniform else "standard_normal"

    def deciles(values: Array) -> Array:
        """Values are standardised first, because NumPy draws from 0 to 1 and is not charged for rescaling."""
        return np.asarray(np.quantile((values[::5] - values.mean()) / values.std(), np.arange(1, 10) / 10))

    return Comparison(
        lambda: raglan.initialize(initializer, out.shape, out=out),
        lambda: {
            "NumPy PCG64": in_numpy_threads(in_numpy, np.random.PCG64, out),
            "NumPy SFC64": in_numpy_threads(in_numpy, np.random.SFC64, out),
            "PyTorch": partial(out_t.uniform_, -1, 1) if is_uniform else out_t.normal_,
        },
        out,
        lambda: Limit([partial(out.fill, 1), partial(out_t.fill_, 1)]),
        tolerance=0.01,
        digest=deciles,
    )


def workloads() -> Iterator[Workload]:
    for shape, y_shape, axis in [
        ((64, 128, 32), (128,), 1),
        ((4096, 384), (384,), -1),
        ((65536, 3), (3,), -1),
        ((16, 64, 7, 7), (64,), 1),
        ((2048, 2048), (2048, 2048), -1),
    ]:
        yield Workload("Dense", f"add {list(shape)} {list(y_shape)}", partial(add, shape, y_shape, axis))
    yield Workload("Dense", "clip [512, 384]", partial(clip, 512, 384))
    yield Workload("Random", "uniform 2^24", partial(draw, True))
    yield Workload("Random", "normal 2^24", partial(draw, False))
    yield Workload("Python call", "add [4, 8] [8]", small_call)
