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


def test_a_failed_check_arrives_at_synchronize():
    raglan.lookup_table(raglan.Tensor([0, 4]).to("opencl"), batch())
    with pytest.raises(raglan.Error, match=r"^lookup_table: ids holds 4 at position 1") as caught:
        raglan.synchronize()
    assert caught.value.code == "out_of_range"
    raglan.synchronize("opencl")
    raglan.release_cached_memory()


PRELUDE = """
import ctypes, os, sys, types
driver = ctypes.CDLL(os.environ["RAGLAN_CUDA_STAND_IN"])
driver.stand_in_make_stream.restype, driver.stand_in_take_log.restype = ctypes.c_void_p, ctypes.c_char_p
import raglan

def streams_of(*functions):
    lines = [line.split(" ", 1) for line in driver.stand_in_take_log().decode().splitlines()]
    assert [rest for first, rest in lines if first == "violation"] == []
    return [int(stream) for function, stream in lines if function in functions]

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
                x.__dlpack__(stream=consumer)
            assert streams_of(*waits) == expected, (producer, consumer)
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
    ],
    ids=["taking", "giving", "pytorchs-stream", "a-temporary", "a-bare-handle-and-a-number"],
)
def test_cuda_follows_dlpacks_stream_rule(program):
    result = subprocess.run(
        [sys.executable, "-c", PRELUDE + textwrap.dedent(program)],
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 0, result.stderr
