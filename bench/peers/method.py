"""Defines a comparison of Raglan with its peers, and how it is timed."""

import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch

Array: TypeAlias = "np.ndarray[Any, Any]"
Runner: TypeAlias = Callable[[], Any]

TURN_SECONDS = 0.02
SAMPLE_SECONDS = 0.0002
CLOSE = 1.25
MIN_COSINE = 0.9


@dataclass(frozen=True)
class Pace:
    turns: int
    # The number of turns if Raglan and the fastest peer are within the factor CLOSE.
    close_turns: int
    # Pairs of a turn and a factor. After that turn, only the peers within that factor of the fastest go on.
    cuts: tuple[tuple[int, float], ...]
    # A short call must first bring its data back into the caches.
    first_calls: int


DEFAULT_PACE = Pace(15, 50, ((3, 5.0), (12, 1.3)), 2)
LONG_CALLS = Pace(8, 12, ((1, 1.6), (3, 1.15), (6, 1.05)), 1)


@dataclass
class Limit:
    """Plain ways to do the same memory traffic or arithmetic. The limit is the best time times `scale`."""

    ways: list[Runner]
    scale: float = 1


@dataclass
class Comparison:
    """Each runner returns its answer. A peer's name starts with its library's.

    The peers and the limit are made on demand, because compiling the peers' models is slow.
    """

    raglan: Runner
    make_peers: Callable[[], dict[str, Runner]]
    out: Array
    make_limit: Callable[[], Limit] | None = None
    tolerance: float = 1e-5
    digest: Callable[[Array], Array] = np.copy
    pace: Pace = DEFAULT_PACE
    # For a lower precision, Raglan's own float32. It is timed too, and each answer's accuracy is against it.
    float32: Runner | None = None
    # Converts any runner's answer, which is not timed.
    as_array: Callable[[Any], Array] = np.asarray


@dataclass
class Workload:
    group: str
    name: str
    prepare: Callable[[], Comparison] = field(repr=False)
    in_mean: bool = True


def lengths_in(name: str) -> Array:
    return np.loadtxt(Path(__file__).parents[1] / f"data/{name}.txt", np.int64)


def empty(*shape: int) -> Array:
    """Aligned to a cache line, as PyTorch's own tensors are."""
    memory = np.empty(int(np.prod(shape)) + 16, np.float32)
    return memory[-memory.ctypes.data % 64 // 4 :][: len(memory) - 16].reshape(shape)


def random(*shape: int, seed: int = 0) -> Array:
    return np.random.default_rng(seed).standard_normal(dtype=np.float32, out=empty(*shape))


def copy_limit(x: Array, out: Array, scale: float = 1) -> Limit:
    source, target = torch.from_numpy(x), torch.from_numpy(out)
    return Limit(
        [lambda: np.copyto(out, x), lambda: target.copy_(source), lambda: torch.neg(source, out=target)],
        scale,
    )


def read_limit(x: Array) -> Limit:
    return Limit([x.max, torch.from_numpy(x).sum])


def answer_of(comparison: Comparison, runner: Runner) -> Array:
    comparison.out.fill(np.nan)
    return comparison.digest(comparison.as_array(runner()).reshape(comparison.out.shape))


def assert_close(name: str, theirs: Array, ours: Array, tolerance: float) -> None:
    atol = tolerance * np.abs(ours).max()
    np.testing.assert_allclose(theirs, ours, rtol=0, atol=atol, equal_nan=False, err_msg=name)


def cosines(name: str, rows: Array, exact: Array) -> tuple[float, float]:
    """Returns the mean and the worst cosine of the rows to the exact ones."""
    a, b = rows.astype(np.float64), exact.astype(np.float64)
    each = (a * b).sum(1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
    if not each.mean() > MIN_COSINE:
        raise AssertionError(f"{name} computes something else: its mean cosine is {each.mean():.3f}")
    return float(each.mean()), float(each.min())


def wait_for_idle_threads() -> None:
    """Each library's threads spin after its last call, and would take a core from the next library."""
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.0005:
            return
    raise RuntimeError("a library's threads never stop spinning")


def until_done(runner: Runner, device: Any) -> Runner:
    """A call to a GPU only queues work, so its runner must also wait."""
    if device.type == "cpu":
        return runner
    return lambda: (runner(), torch.cuda.synchronize(device))


def take_turn(runner: Runner, first_calls: int) -> float:
    wait_for_idle_threads()
    timer = timeit.Timer(runner)
    best = min(timer.repeat(first_calls, 1))
    calls = max(1, round(SAMPLE_SECONDS / best))
    end = time.perf_counter() + TURN_SECONDS
    while time.perf_counter() < end and best < 5 * TURN_SECONDS:
        best = min(best, timer.timeit(calls) / calls)
    return best


def best_seconds(runners: list[Runner], peers: range, pace: Pace) -> list[float]:
    """Raglan is the first runner."""
    best = [np.inf] * len(runners)
    running = list(range(len(runners)))
    for turn in range(1, pace.close_turns + 1):
        # The best time of several equal peers is partly luck, so Raglan gets as many turns as they do.
        chances = sum(index in peers for index in running) if turn > pace.turns else 1
        # A runner finds the caches as the previous one left them, so the order is shuffled.
        for index in np.random.default_rng(turn).permutation(running + [0] * (chances - 1)):
            best[index] = min(best[index], take_turn(runners[index], pace.first_calls))
        fastest = min(best[index] for index in peers)
        running = [
            index
            for index in running
            if index not in peers or best[index] < fastest * dict(pace.cuts).get(turn, np.inf)
        ]
        if turn >= pace.turns and not 1 / CLOSE < fastest / best[0] < CLOSE:
            break
    return best
