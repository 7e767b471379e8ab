"""A network as a LiteRT file, with signed bytes throughout."""

from collections.abc import Callable
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from ..calls import Array
from .networks import Network


class File:
    def __init__(self, net: Network, outputs: list[int]) -> None:
        self._net = net
        self._graph = schema.SubGraphT(tensors=[], inputs=[0], outputs=outputs, operators=[])
        self._model = schema.ModelT(3, [], [self._graph], buffers=[schema.BufferT()])
        for tensor in net.tensors:
            self._tensor(tensor.shape, schema.TensorType.INT8, [tensor.scale], tensor.zero_point)
        for index in range(net.last):
            self._step(index)

    def contents(self) -> bytes:
        builder = flatbuffers.Builder()
        builder.Finish(self._model.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def _tensor(self, shape: Any, kind: int, scales: Any, zero_point: int, axis: int = 0) -> int:
        quantization = schema.QuantizationParametersT(
            scale=scales, zeroPoint=[zero_point] * len(scales), quantizedDimension=axis
        )
        tensors = self._graph.tensors
        tensors.append(schema.TensorT(list(shape), kind, 0, f"t{len(tensors)}", quantization))
        return len(tensors) - 1

    def _constant(self, values: Array, scales: Any = (), axis: int = 0) -> int:
        kind = getattr(schema.TensorType, values.dtype.name.upper())
        index = self._tensor(values.shape, kind, list(scales), 0, axis)
        self._graph.tensors[index].buffer = len(self._model.buffers)
        self._model.buffers.append(schema.BufferT(np.frombuffer(values.tobytes(), np.uint8)))
        return index

    def _step(self, index: int) -> None:
        step = self._net.steps[index]
        x, inputs = self._net.tensors[step.inputs[0]], list(step.inputs)
        activation = {0: "NONE", np.inf: "RELU", 6: "RELU6"}[step.most]
        fields = {"fusedActivationFunction": getattr(schema.ActivationFunctionType, activation)}
        window = {"padding": schema.Padding.SAME, "strideW": step.stride, "strideH": step.stride}
        if step.kind == "add":
            op, options = "ADD", "Add"
        elif step.kind == "mean":
            op, options, fields = "MEAN", "Reducer", {"keepDims": True}
            inputs.append(self._constant(np.array([1, 2], np.int32)))
        elif step.kind != "conv":
            op, options = f"{step.kind.upper()}_POOL_2D", "Pool2D"
            fields |= window | {"filterWidth": step.kernel, "filterHeight": step.kernel}
        else:
            weights, scales, bias = step.quantized(x.scale)
            op, options, order = "CONV_2D", "Conv2D", (0, 2, 3, 1)
            fields |= window
            if step.groups != 1:
                op, options, order = "DEPTHWISE_CONV_2D", "DepthwiseConv2D", (1, 2, 3, 0)
                fields["depthMultiplier"] = len(weights) // step.groups
            inputs.append(self._constant(weights.transpose(order), scales, order.index(0)))
            inputs.append(self._constant(bias, scales * np.float32(x.scale)))
        code = getattr(schema.BuiltinOperator, op)
        self._model.operatorCodes.append(schema.OperatorCodeT(code, builtinCode=code))
        kind = getattr(schema.BuiltinOptions, f"{options}Options")
        table = getattr(schema, f"{options}OptionsT")(**fields)
        self._graph.operators.append(schema.OperatorT(index, inputs, [index + 1], kind, table))


def prepare(
    net: Network, outputs: list[int], *, reference: bool = False
) -> tuple[Callable[[], object], Callable[[], list[Array]]]:
    """A function that runs it on one thread, with XNNPACK or else LiteRT's reference kernels, and
    one that then reads these tensors."""
    interpreter = Interpreter(
        model_content=File(net, outputs).contents(),
        num_threads=1,
        experimental_op_resolver_type=OpResolverType["BUILTIN_REF" if reference else "AUTO"],
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, net.tensors[0].quantized())
    return interpreter.invoke, lambda: [interpreter.get_tensor(at) for at in outputs]
