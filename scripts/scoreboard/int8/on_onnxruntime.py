"""A network as ONNX's QLinear operators. onnxruntime's fast kernels take unsigned images."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnxruntime
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ..calls import Array
from .networks import Network, unsigned


class Graph:
    def __init__(self, net: Network, signed_weights: bool) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._net, self._signed_weights = net, signed_weights
        # onnxruntime computes in NHWC too, and cancels the transposes.
        self.names = [self.node("Transpose", "x", perm=[0, 3, 1, 2])]
        for index in range(net.last):
            self.names.append(self._step(index))

    def node(self, op: str, *inputs: str | Array, **attributes: Any) -> str:
        names = []
        for each in inputs:
            names.append(each if isinstance(each, str) else f"c{len(self.constants)}")
            if not isinstance(each, str):
                self.constants.append(numpy_helper.from_array(each, names[-1]))
        self.nodes.append(helper.make_node(op, names, [f"v{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _step(self, index: int) -> str:
        """The range of each output is all the activation that it needs."""
        step, tensors = self._net.steps[index], self._net.tensors

        def quantization(at: int) -> list[Array]:
            tensor = tensors[at]
            return [np.array(tensor.scale, np.float32), np.array(tensor.zero_point + 128, np.uint8)]

        inputs: list[str | Array] = []
        for at in step.inputs:
            inputs += [self.names[at], *quantization(at)]
        x, y = tensors[step.inputs[0]], quantization(index + 1)
        window = {"kernel_shape": [step.kernel] * 2, "strides": [step.stride] * 2}
        window["pads"] = step.padding(x.shape[1])
        if step.kind == "max":
            return self.node("MaxPool", inputs[0], **window)
        if step.kind == "average":
            return self.node("QLinearAveragePool", *inputs, *y, **window, domain="com.microsoft")
        if step.kind != "conv":
            op = "QLinearAdd" if step.kind == "add" else "QLinearGlobalAveragePool"
            return self.node(op, *inputs, *y, domain="com.microsoft")
        weights, scales, bias = step.quantized(x.scale)
        inputs += [weights, scales, np.zeros_like(scales, np.int8)]
        if not self._signed_weights:
            inputs[3:] = [unsigned(weights), scales, np.full_like(scales, 128, np.uint8)]
        return self.node("QLinearConv", *inputs, *y, bias, group=step.groups, **window)


def prepare(
    net: Network, outputs: list[int], *, signed_weights: bool = False
) -> tuple[Callable[[], object], list[Array]]:
    """A function that runs it on one thread, and the arrays in which it leaves these tensors."""
    graph = Graph(net, signed_weights)
    names = [graph.node("Transpose", graph.names[at], perm=[0, 2, 3, 1]) for at in outputs]
    shapes = [net.tensors[at].shape for at in (0, *outputs)]
    x, *ys = map(
        helper.make_tensor_value_info, ["x", *names], [TensorProto.UINT8] * len(shapes), shapes
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, net.name, [x], ys, graph.constants),
        opset_imports=[helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)],
        ir_version=10,
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    binding = session.io_binding()
    image = onnxruntime.OrtValue.ortvalue_from_numpy(unsigned(net.tensors[0].quantized()))
    binding.bind_ortvalue_input("x", image)
    arrays = [np.empty(shape, np.uint8) for shape in shapes[1:]]
    for name, array in zip(names, arrays, strict=True):
        binding.bind_output(name, "cpu", 0, np.uint8, array.shape, array.ctypes.data)

    def run(_lives: object = (image, arrays)) -> object:
        return session.run_with_iobinding(binding)

    return run, arrays
