"""What ONNX says an op should give: its test vectors, and onnxruntime's results."""

from pathlib import Path
from typing import NamedTuple

import onnx
import onnxruntime
from onnx import helper, numpy_helper

ONNX_CASES = Path("/usr/share/libonnx-testdata/data/node")


class Case(NamedTuple):
    node: onnx.NodeProto
    inputs: dict  # Arrays by name, with the model's constants.
    outputs: dict


def attributes_of(node):
    return {each.name: helper.get_attribute_value(each) for each in node.attribute}


def load_case(folder):
    def arrays(kind, names):
        paths = sorted(folder.glob(f"test_data_set_0/{kind}_*.pb"))
        values = (numpy_helper.to_array(onnx.load_tensor(path)) for path in paths)
        return dict(zip(names, values, strict=True))

    graph = onnx.load(folder / "model.onnx").graph
    [node] = graph.node
    constants = {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    inputs = arrays("input", [each.name for each in graph.input if each.name not in constants])
    return Case(node, inputs | constants, arrays("output", [each.name for each in graph.output]))


def onnxruntime_outputs(nodes, inputs, *, opset, constants=None):
    """Those of the last node. `inputs` and `constants` are arrays by name."""
    graph = helper.make_graph(
        nodes,
        "graph",
        [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(a.dtype), a.shape)
            for name, a in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(name) for name in nodes[-1].output],
        [numpy_helper.from_array(a, name) for name, a in (constants or {}).items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
