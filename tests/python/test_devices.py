"""Tensors on OpenCL, which runs the kernels, and on the stand-in for CUDA, which records the streams."""

import copy
import os
import subprocess
import sys
import textwrap

import numpy as np
import pytest

import raglan


def batch():
    return raglan.Tensor(np.arange(8, dtype=np.float32).reshape(4, 2), lod=[0, 3, 3, 4]).to("opencl")


def test_a_call_runs_where_its_tensors_are():
    pooled = raglan.sequence_pool(batch(), "sum")
    assert (pooled.device, repr(pooled)) == ("opencl:0", "<raglan.Tensor float32 [3, 2] on opencl:0>")
    assert pooled.to("cpu").numpy().tolist() == pooled.tolist() == [[6, 9], [0, 0], [6, 7]]
    assert raglan.elementwise_sub(1, raglan.elementwise_mul(batch()[2], [2, 3])).tolist() == [[-11, -20]]
    assert "opencl:0" in [info.device for info in raglan.devices()]


def test_a_call_without_tensors_is_told_its_device_or_follows_out():
    made = raglan.full([2], 3, device="opencl")
    assert (made.device, made.tolist()) == ("opencl:0", [3, 3])
    assert (
        raglan.initialize(raglan.init.Uniform(), [2], out=made).tolist()
        == raglan.initialize("uniform", [2]).tolist()
    )
    custom = raglan.init.Custom(lambda tensor, options: np.array([5, 6]))
    assert raglan.initialize(custom, [2], device="opencl").tolist() == [5, 6]
    with pytest.raises(raglan.Error, match="out is on device opencl:0, but the call runs on cpu"):
        raglan.full([2], 3, device="cpu", out=made)


def test_nothing_crosses_unasked():
    with pytest.raises(raglan.Error, match="y is on device cpu, but the call runs on opencl:0"):
        raglan.elementwise_add(batch(), np.ones(2, np.float32))
    for read in [np.asarray, raglan.Tensor.to_sequences, raglan.Tensor.to_arrow]:
        with pytest.raises((raglan.Error, ImportError), match=r"to\('cpu'\)|pyarrow"):
            read(batch())
    with pytest.raises(raglan.Error, match="max is a tensor on a GPU"):
        raglan.clip(batch(), 0, raglan.full([], 1, device="opencl"))
    with pytest.raises(BufferError):
        np.from_dlpack(batch())
    assert np.from_dlpack(batch(), device="cpu")[3, 1] == 7
    with pytest.raises(raglan.Error, match='device is "gpu", expected cpu, cuda'):
        batch().to("gpu")
    with pytest.raises(raglan.Error, match=r"^cuda:99 is not available"):
        batch().to("cuda:99")


def test_a_copy_and_a_pickle_stay_on_the_device():
    for other in [batch().copy(), copy.deepcopy(batch()), raglan.Tensor(batch(), dtype="float16")]:
        assert (other.device, other.tolist()) == ("opencl:0", batch().tolist())


def test_a_list_of_tensors_stays_on_its_device():
    joined = raglan.Tensor([batch()[2], [], batch()[0]])
    assert (joined.device, joined.tolist()) == ("opencl:0", [[[6, 7]], [], [[0, 1], [2, 3], [4, 5]]])
    with pytest.raises(raglan.Error, match="sequence 1 of array is on cpu, but sequence 0 is on opencl:0"):
        raglan.Tensor([batch()[2], np.ones((1, 2), np.float32)])


def test_what_comes_of_a_refused_call_is_refused_each_time():
    later = raglan.relu(raglan.lookup_table(raglan.Tensor([4]).to("opencl"), batch()))
    for read in [raglan.Tensor.tolist, raglan.Tensor.tolist, copy.deepcopy]:
        with pytest.raises(raglan.Error, match="ids holds 4 at position 0"):
            read(later)
    raglan.synchronize()


def test_a_failed_check_arrives_at_synchronize():
    raglan.lookup_table(raglan.Tensor([0, 4]).to("opencl"), batch())
    with pytest.raises(raglan.Error, match=r"^lookup_table: ids holds 4 at position 1") as caught:
        raglan.synchronize()
    assert caught.value.code == "out_of_range"
    raglan.synchronize("opencl")
    raglan.release_cached_memory()


PRELUDE = """
import ctypes, os, sys, types, weakref
driver = ctypes.CDLL(os.environ["RAGLAN_CUDA_STAND_IN"])
driver.stand_in_make_stream.restype, driver.stand_in_take_log.restype = ctypes.c_void_p, ctypes.c_char_p
import raglan

def streams_of(*functions):
    lines = [line.split(" ", 1) for line in driver.stand_in_take_log().decode().splitlines()]
    assert [rest for first, rest in lines if first == "violation"] == []
    return [int(stream) for function, stream in lines if function in functions]

class Foreign:
    def __init__(self, tensor): self.tensor = tensor
    def __dlpack_device__(self): return (2, 0)
    def __dlpack__(self, **_): return self.tensor.__dlpack__(stream=-1)

mine, theirs = driver.stand_in_make_stream(0), driver.stand_in_make_stream(0)
x = raglan.Tensor([1.0, 2.0]).to("cuda")
streams_of()
"""


@pytest.mark.skipif("RAGLAN_CUDA_STAND_IN" not in os.environ, reason="it needs the stand-in for the driver")
@pytest.mark.parametrize(
    "program",
    [
        """
        class Producer:
            told = []
            def __dlpack_device__(self): return (2, 0)
            def __dlpack__(self, stream):  # From before max_version.
                self.told.append(stream)
                return x.__dlpack__(stream=-1)

        assert raglan.relu(Producer()).device == "cuda:0"
        with raglan.stream(types.SimpleNamespace(cuda_stream=mine, device="cuda:0")):
            raglan.relu(Producer())
        assert raglan.Tensor(Producer()).tolist() == [1, 2]
        assert Producer.told == [1, mine, 1]
        assert streams_of("cuLaunchKernel") == [0, mine]
        """,
        """
        waits = ("cuEventRecord", "cuStreamWaitEvent", "cuStreamSynchronize", "cuCtxSynchronize")
        assert x.__dlpack_device__() == (2, 0)
        for producer, consumer, expected in [
            (0, None, []), (0, 1, []), (0, 2, [0, 2]), (0, theirs, [0, theirs]), (mine, -1, []),
            (mine, mine, []), (mine, None, [mine, 0]), (mine, theirs, [mine, theirs]),
        ]:
            with raglan.stream(producer):
                result = raglan.full([2], 1, device="cuda")
                streams_of()
                result.__dlpack__(stream=consumer)
                assert streams_of(*waits) == expected, (producer, consumer)
        streams_of()
        del result  # The consumer may still be reading it.
        assert len(streams_of("cuCtxSynchronize")) == 1
        try:
            x.__dlpack__(stream=0)
            sys.exit("0 was taken")
        except BufferError:
            pass
        """,
        """
        current = lambda index: types.SimpleNamespace(cuda_stream=theirs if index == 0 else 0)
        cuda = types.SimpleNamespace(is_initialized=lambda: True, current_stream=current)
        sys.modules["torch"] = types.SimpleNamespace(cuda=cuda)
        raglan.relu(x)
        assert raglan.relu(x.to("cuda:1")).device == "cuda:1"
        with raglan.stream(mine):
            raglan.relu(x)
        assert streams_of("cuLaunchKernel") == [theirs, 0, mine]
        """,
        """
        class Temporary:  # Its memory is free again when Raglan lets go of it.
            def __dlpack_device__(self): return (2, 0)
            def __dlpack__(self, **_): return raglan.full([5000], 1, device="cuda").__dlpack__(stream=-1)

        kept = [raglan.relu(Temporary())]
        streams_of()
        kept.append(raglan.full([5000], 1, device="cuda"))
        assert len(streams_of("cuMemAlloc_v2")) == 1
        raglan.synchronize()
        raglan.full([5000], 1, device="cuda")
        assert streams_of("cuMemAlloc_v2") == []
        """,
        """
        second = driver.stand_in_make_stream(1)
        with raglan.stream(second):
            raglan.elementwise_mul(raglan.full([2], 1, device="cuda:1"), 2)
        assert streams_of("cuLaunchKernel", "cuMemcpyHtoDAsync_v2") == [second] * 3
        """,
        """
        with raglan.stream(mine):
            made, other = raglan.Tensor([3.0]).to("cuda"), raglan.Tensor([4.0]).to("cuda")
        driver.stand_in_destroy_stream(ctypes.c_void_p(mine))
        streams_of()
        other.__dlpack__(stream=theirs)
        assert streams_of("cuStreamWaitEvent") == [theirs]
        assert made.tolist() == [3]
        """,
        """
        class Stream:
            cuda_stream = mine

        stream = Stream()
        alive = weakref.ref(stream)
        with raglan.stream(stream):
            taken = raglan.Tensor(Foreign(x))
            raglan.relu(taken)
        del stream
        assert alive()
        driver.stand_in_destroy_stream(ctypes.c_void_p(mine))
        del taken
        raglan.synchronize()
        streams_of()
        """,
        """
        raglan.relu(x, out=raglan.full([2], 0, device="cuda"))
        assert streams_of("cuStreamSynchronize") == []
        raglan.relu(x, out=Foreign(raglan.full([2], 0, device="cuda")))
        assert streams_of("cuStreamSynchronize") == [0]
        """,
        """
        ids, table = raglan.Tensor([0]).to("cuda"), raglan.full([1, 2], 1, device="cuda")
        raglan.relu(raglan.lookup_table(ids, table)).__dlpack__()
        driver.stand_in_fail_next_check()
        later = raglan.relu(raglan.lookup_table(ids, table))
        for share in [
            lambda: raglan.relu(later, out=Foreign(table)),
            later.__dlpack__,
            lambda: later.__dlpack__(stream=-1),
            lambda: raglan.relu(later, out=Foreign(table)),
        ]:
            try:
                share()
                sys.exit("it was shared")
            except raglan.Error as error:
                assert error.code == "out_of_range"
        """,
    ],
    ids=[
        "taking",
        "giving",
        "pytorchs-stream",
        "a-temporary",
        "a-bare-handle-and-a-number",
        "after-the-block",
        "a-destroyed-stream",
        "a-foreign-output",
        "a-late-refusal",
    ],
)
def test_cuda_follows_dlpacks_stream_rule(program):
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(program)],
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
