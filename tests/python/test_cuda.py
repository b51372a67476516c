"""Exchanges tensors with other libraries on a real CUDA device. Without one, every test is skipped."""

import threading

import numpy as np
import pytest

import raglan

try:
    import torch
except ImportError:
    torch = None

pytestmark = [
    pytest.mark.skipif(torch is None, reason="it needs PyTorch"),
    pytest.mark.skipif(
        "cuda:0" not in [info.device for info in raglan.devices()], reason="there is no CUDA device"
    ),
]


def delay_the_stream():
    """Blocks the stream for about 0.1 s, so that any work that fails to wait for it runs too early."""
    torch.cuda._sleep(200_000_000)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16", "int64", "bool"])
def test_memory_is_shared_with_pytorch_both_ways(dtype):
    x = torch.arange(24, device="cuda").reshape(4, 6).to(getattr(torch, dtype))[1:, ::2].T
    back = raglan.Tensor(x).to_torch()
    assert (back.data_ptr(), back.stride(), back.device) == (x.data_ptr(), x.stride(), x.device)
    assert raglan.Tensor(x).copy().tolist() == x.tolist()


def test_a_jagged_tensor_is_pooled_into_a_pytorch_tensor():
    sequences = [torch.randn(length, 48, device="cuda") for length in [3, 0, 700, 40]]
    out = torch.empty(4, 48, device="cuda")
    raglan.sequence_pool(torch.nested.nested_tensor(sequences, layout=torch.jagged), "sum", out=out)
    torch.testing.assert_close(out, torch.stack([rows.sum(0) for rows in sequences]), atol=1e-4, rtol=0)


@pytest.mark.parametrize("in_other_stream", [False, True], ids=["in-pytorchs-stream", "in-another"])
def test_a_call_waits_for_its_input(in_other_stream):
    theirs, other = torch.cuda.Stream(), torch.cuda.Stream()
    ours = other if in_other_stream else theirs
    with torch.cuda.stream(theirs), raglan.stream(ours):
        x = torch.zeros(1000, device="cuda")
        raglan.relu(x).tolist()  # Compiling and allocating would wait for the device.
        delay_the_stream()
        assert raglan.relu(x.fill_(2)).tolist() == [2] * 1000


def test_pytorch_waits_for_a_result_and_the_host_does_not():
    ours, theirs = torch.cuda.Stream(), torch.cuda.Stream()
    for value in [1, 2]:
        with torch.cuda.stream(ours):
            delay_the_stream()
            result = raglan.full([1000], value, device="cuda")
        with torch.cuda.stream(theirs):
            imported = torch.from_dlpack(result)
            was_busy = not ours.query()
            assert imported.tolist() == [value] * 1000
        del result, imported
    assert was_busy


@pytest.mark.parametrize("name", ["cupy", "jax.numpy"])
def test_cupy_and_jax_arrays_round_trip(name):
    library = pytest.importorskip(name)
    result = raglan.relu(library.arange(6, dtype="float32") - 2)
    assert result.device == "cuda:0"
    assert (library.from_dlpack(result) + 1).tolist() == [1, 1, 1, 2, 3, 4]


def test_a_bad_id_is_refused_before_pytorch_sees_a_result():
    ids, table = torch.tensor([0, 4], device="cuda"), torch.zeros(4, 3, device="cuda")
    out = torch.ones(2, 3, device="cuda")
    with pytest.raises(raglan.Error, match="ids holds 4 at position 1"):
        raglan.lookup_table(ids, table, out=out)
    assert out.tolist() == [[1] * 3] * 2
    later = raglan.relu(raglan.lookup_table(ids, table))
    with pytest.raises(raglan.Error, match="ids holds 4 at position 1"):
        later.to_torch()


def test_a_list_of_tensors_stays_on_the_device():
    batch = raglan.Tensor([torch.ones(2, device="cuda"), torch.zeros(1, device="cuda")])
    assert (batch.device, batch.tolist()) == ("cuda:0", [[1, 1], [0]])


def test_a_view_of_a_resized_tensor_is_refused():
    x = torch.ones(4, device="cuda")
    view = raglan.Tensor(x)
    x.resize_(1 << 20)
    with pytest.raises(raglan.Error, match="memory has since been moved"):
        view.tolist()


def test_capturing_a_graph_is_refused():
    x = torch.ones(4, device="cuda")
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        x += 1
        with pytest.raises(raglan.Error, match="CUDA graph"):
            raglan.relu(x)


def test_the_device_works_after_running_out_of_memory():
    total_bytes = torch.cuda.get_device_properties(0).total_memory
    with pytest.raises(raglan.Error) as caught:
        raglan.full([total_bytes // 4], 1, device="cuda")
    assert caught.value.code == "out_of_memory"
    assert raglan.full([2], 1, device="cuda").tolist() == [1, 1]


def test_threads_in_their_own_streams_share_a_batch():
    batch = raglan.Tensor(torch.randn(5000, 64, device="cuda"), lengths=[1000, 0, 3990, 10])
    expected, results = raglan.sequence_softmax(batch).tolist(), []

    def work():
        with torch.cuda.stream(torch.cuda.Stream()):
            results.append([raglan.sequence_softmax(batch) for _ in range(20)][-1].tolist())

    threads = [threading.Thread(target=work) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [expected] * 8


@pytest.mark.parametrize("kind", ["LSTM", "GRU", "RNN"])
def test_a_converted_module_runs_on_the_device(kind):
    convert = pytest.importorskip("raglan.torch").convert
    module = getattr(torch.nn, kind)(3, 20, num_layers=2, bidirectional=True).requires_grad_(False)
    x = torch.nn.utils.rnn.pack_sequence([torch.randn(n, 3) for n in [4, 9, 1]], enforce_sorted=False)
    expected = module(x)[0].data
    torch.testing.assert_close(convert(module.cuda())(x.cuda())[0].data.cpu(), expected)


def test_an_encoder_returns_the_same_vectors_as_on_the_cpu(save_tiny_model):
    folder, ids = save_tiny_model("Bert")[1], [[2, 5, 6, 3], [2, 3], [2, 7, 1, 8, 9, 10, 11, 3] * 4]
    vectors = [raglan.Encoder.load(folder, device=device).encode_ids(ids) for device in ["cuda", "cpu"]]
    np.testing.assert_allclose(*(raglan.Tensor(each).tolist() for each in vectors), atol=1e-5)
