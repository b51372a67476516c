"""Calls from several threads, and from a forked process."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import raglan
from raglan import Tensor


def test_a_long_call_lets_other_threads_run():
    """The switch interval is made very long, so the other thread runs only if a call releases the GIL."""
    x, go, ran = np.zeros(1 << 20, np.float32), threading.Lock(), []
    go.acquire()
    other = threading.Thread(target=lambda: ran.append(go.acquire()))
    interval = sys.getswitchinterval()
    other.start()
    sys.setswitchinterval(1000)
    try:
        go.release()
        assert any(raglan.tanh(x, out=x) is not None and ran for _ in range(5000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def result_bits_with(threads):
    raglan.set_num_threads(threads)
    x = Tensor(raglan.initialize("normal", [100_000, 4], seed=1), lengths=[1000] * 100)
    return raglan.sequence_softmax(x).numpy().tobytes()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forks_give_the_same_bits():
    before = raglan.get_num_threads()
    with ThreadPoolExecutor(4) as pool:
        answers = set(pool.map(result_bits_with, [1, 2, 3, 2] * 4))
    raglan.set_num_threads(before)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert answers == {pool.apply_async(result_bits_with, [2]).get(timeout=60)}
