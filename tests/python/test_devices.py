"""Tensors and calls on a GPU device. These tests use OpenCL, which can run the kernels without a GPU."""

import copy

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


def test_a_call_without_inputs_runs_on_its_device_argument_or_on_the_device_of_out():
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


def test_no_tensor_moves_between_devices_implicitly():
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


def test_every_read_of_a_result_that_depends_on_a_failed_call_raises():
    later = raglan.relu(raglan.lookup_table(raglan.Tensor([4]).to("opencl"), batch()))
    for read in [raglan.Tensor.tolist, raglan.Tensor.tolist, copy.deepcopy]:
        with pytest.raises(raglan.Error, match="ids holds 4 at position 0"):
            read(later)
    raglan.synchronize()


def test_synchronize_raises_a_failed_device_check():
    raglan.lookup_table(raglan.Tensor([0, 4]).to("opencl"), batch())
    with pytest.raises(raglan.Error, match=r"^lookup_table: ids holds 4 at position 1") as caught:
        raglan.synchronize()
    assert caught.value.code == "out_of_range"
    raglan.synchronize("opencl")
    raglan.release_cached_memory()
