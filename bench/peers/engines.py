"""One operator as a compiled model in ONNX Runtime or OpenVINO, bound to the caller's memory.

Neither keeps that memory alive, so each runner holds a reference to it.
"""

import logging
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import onnx
import onnxruntime
import openvino
import torch
from method import Array, Runner
from onnxruntime.quantization import quantize_dynamic

Call: TypeAlias = "tuple[list[Array], Array]"


def onnx_model(
    op: str,
    inputs: list[Array],
    constants: list[Array],
    out: Array,
    attributes: dict[str, Any],
    is_dynamic: bool = False,
) -> bytes:
    """A dynamic model fixes only the last dimension of each tensor."""

    def declared(name: str, array: Array) -> Any:
        shape = [None] * (array.ndim - 1) + [array.shape[-1]] if is_dynamic else array.shape
        return onnx.helper.make_tensor_value_info(
            name, onnx.helper.np_dtype_to_tensor_dtype(array.dtype), shape
        )

    names = [f"x{index}" for index in range(len(inputs) + len(constants))]
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(op, names, ["out"], **attributes)],
        op,
        list(map(declared, names, inputs)),
        [declared("out", out)],
        list(map(onnx.numpy_helper.from_array, constants, names[len(inputs) :])),
    )
    opsets = [onnx.helper.make_opsetid("", 18), onnx.helper.make_opsetid("com.microsoft", 1)]
    model = onnx.helper.make_model(graph, ir_version=9, opset_imports=opsets[: 1 + ("domain" in attributes)])
    return bytes(model.SerializeToString())


def quantized_dynamically(model: bytes, *, reduce_range: bool = False) -> bytes:
    """The model after ONNX Runtime's own quantizer, with int8 weights and a scale for each column."""
    logging.getLogger().setLevel(logging.ERROR)  # The quantizer warns about each node that it leaves alone.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(
            onnx.load_from_string(model),
            path,
            per_channel=True,
            reduce_range=reduce_range,
            extra_options=options,
        )
        return path.read_bytes()


def calls_in_onnx_runtime(model: bytes, calls: list[Call], threads: int) -> list[Runner]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def bound(inputs: list[Array], out: Array) -> Runner:
        binding = session.io_binding()
        for index, array in enumerate(inputs):
            binding.bind_cpu_input(f"x{index}", array)
        binding.bind_output("out", "cpu", 0, out.dtype.type, out.shape, out.ctypes.data)
        return lambda: (session.run_with_iobinding(binding), inputs, out)[-1]

    return [bound(*call) for call in calls]


def calls_in_openvino(model: Any, calls: list[Call], threads: int) -> list[Runner]:
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
    }
    compiled = openvino.Core().compile_model(model, "CPU", settings)

    def bound(inputs: list[Array], out: Array) -> Runner:
        request = compiled.create_infer_request()
        for index, array in enumerate(inputs):
            request.set_input_tensor(index, openvino.Tensor(array, shared_memory=True))
        request.set_output_tensor(openvino.Tensor(out, shared_memory=True))
        # The base class's call skips the Python code that sorts out arguments.
        infer = super(type(request), request).infer
        return lambda: (infer({}, True, False), inputs, out)[-1]

    return [bound(*call) for call in calls]


def in_onnx_runtime(model: bytes, inputs: list[Array], out: Array) -> Runner:
    return calls_in_onnx_runtime(model, [(inputs, out)], torch.get_num_threads())[0]


def in_openvino(model: Any, inputs: list[Array], out: Array) -> Runner:
    return calls_in_openvino(model, [(inputs, out)], torch.get_num_threads())[0]


def openvino_graph(build: Callable[..., Any], inputs: list[Array], out: Array) -> Runner:
    """For an operation that ONNX has no operator for. `build` takes a node for each input."""
    parameters = [openvino.opset16.parameter(array.shape, array.dtype) for array in inputs]
    return in_openvino(openvino.Model([build(*parameters)], parameters), inputs, out)


def in_both(
    op: str, inputs: list[Array], out: Array, constants: list[Array] | None = None, **attributes: Any
) -> dict[str, Runner]:
    model = onnx_model(op, inputs, constants or [], out, attributes)
    return {
        f"ONNX Runtime {op}": in_onnx_runtime(model, inputs, out),
        f"OpenVINO {op}": in_openvino(openvino.Core().read_model(model), inputs, out),
    }
