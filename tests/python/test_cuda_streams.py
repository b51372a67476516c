"""Exchanges tensors through DLPack on the mock of the CUDA driver, which defers work until the host waits."""

import os
import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import ctypes, os, sys, types, weakref
driver = ctypes.CDLL(os.environ["RAGLAN_MOCK_CUDA"])
driver.mock_cuda_make_stream.restype, driver.mock_cuda_take_log.restype = ctypes.c_void_p, ctypes.c_char_p
import raglan

def streams_of(*functions):  # Clears the log, and returns the stream of each call to these functions.
    lines = [line.split(" ", 1) for line in driver.mock_cuda_take_log().decode().splitlines()]
    return [int(stream) for function, stream in lines if function in functions]

class Foreign:
    def __init__(self, tensor): self.tensor = tensor
    def __dlpack_device__(self): return (2, 0)
    def __dlpack__(self, **_): return self.tensor.__dlpack__(stream=-1)

mine, theirs = driver.mock_cuda_make_stream(0), driver.mock_cuda_make_stream(0)
x = raglan.Tensor([1.0, 2.0]).to("cuda")
streams_of()
"""


pytestmark = pytest.mark.skipif("RAGLAN_MOCK_CUDA" not in os.environ, reason="it needs the mock CUDA driver")


def run(program):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(program)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "program",
    [
        """
        class Producer:
            streams = []
            def __dlpack_device__(self): return (2, 0)
            def __dlpack__(self, stream):  # A producer from before DLPack had max_version.
                self.streams.append(stream)
                return x.__dlpack__(stream=-1)

        assert raglan.relu(Producer()).device == "cuda:0"
        with raglan.stream(types.SimpleNamespace(cuda_stream=mine, device="cuda:0")):
            raglan.relu(Producer())
        assert raglan.Tensor(Producer()).tolist() == [1, 2]
        assert Producer.streams == [1, mine, 1]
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
            sys.exit("stream 0 was accepted")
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
        class Temporary:  # Its memory is freed as soon as Raglan releases it.
            def __dlpack_device__(self): return (2, 0)
            def __dlpack__(self, **_): return raglan.full([5000], 1, device="cuda").__dlpack__(stream=-1)

        results = [raglan.relu(Temporary())]
        streams_of()
        results.append(raglan.full([5000], 1, device="cuda"))
        assert len(streams_of("cuMemAlloc_v2")) == 1
        raglan.synchronize()
        raglan.full([5000], 1, device="cuda")
        assert streams_of("cuMemAlloc_v2") == []
        """,
        """
        second = driver.mock_cuda_make_stream(1)
        with raglan.stream(second):
            raglan.elementwise_mul(raglan.full([2], 1, device="cuda:1"), 2)
        assert streams_of("cuLaunchKernel", "cuMemcpyHtoDAsync_v2") == [second] * 3
        """,
        """
        with raglan.stream(mine):
            made, other = raglan.Tensor([3.0]).to("cuda"), raglan.Tensor([4.0]).to("cuda")
        driver.mock_cuda_destroy_stream(ctypes.c_void_p(mine))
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
            imported = raglan.Tensor(Foreign(x))
            raglan.relu(imported)
        del stream
        assert alive()
        driver.mock_cuda_destroy_stream(ctypes.c_void_p(mine))
        del imported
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
        later = raglan.relu(raglan.lookup_table(raglan.Tensor([1]).to("cuda"), table))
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
        "import",
        "export",
        "pytorchs-stream",
        "a-temporary-input",
        "a-bare-handle-and-a-number",
        "after-the-block",
        "a-destroyed-stream",
        "a-foreign-output",
        "a-deferred-error",
    ],
)
def test_cuda_follows_dlpacks_stream_rule(program):
    run(program)


def test_values_cross_between_the_streams_of_two_libraries():
    # The other library calls the driver itself. Its copies run late, so a missing wait gives stale values.
    run("""
        pointer, size, Floats = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_float * 2
        context, event = pointer(), pointer()
        assert driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 100) == 0
        assert driver.cuCtxPushCurrent_v2(context) == driver.cuEventCreate(ctypes.byref(event), 0) == 0
        ctypes.pythonapi.PyCapsule_GetPointer.restype = ctypes.POINTER(pointer)

        def address_in(capsule):
            return pointer(ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), b"dltensor")[0])

        class Producer(Foreign):
            def __init__(self, values, orders_streams):
                self.tensor, self.orders_streams = x, orders_streams
                to = address_in(super().__dlpack__())
                assert driver.cuMemcpyHtoDAsync_v2(to, Floats(*values), size(8), pointer(theirs)) == 0

            def __dlpack__(self, stream, **_):
                if self.orders_streams:
                    assert driver.cuEventRecord(event, pointer(theirs)) == 0
                    assert driver.cuStreamWaitEvent(pointer(stream), event, 0) == 0
                return super().__dlpack__()

        def consume(tensor):
            capsule, values = tensor.__dlpack__(stream=theirs), Floats()
            assert driver.cuMemcpyDtoHAsync_v2(values, address_in(capsule), size(8), pointer(theirs)) == 0
            assert driver.cuStreamSynchronize(pointer(theirs)) == 0
            return list(values)

        def round_trips(orders_streams):
            with raglan.stream(mine):
                return [consume(raglan.relu(Producer([-1, i], orders_streams))) for i in range(20)]

        raglan.synchronize()
        expected = [[0, i] for i in range(20)]
        assert round_trips(True) == expected
        assert round_trips(False) != expected
    """)
