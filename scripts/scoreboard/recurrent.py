"""The models that bench/peers/layers.cc races."""

import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

SILERO = "silero-vad==6.3"
SILERO_WHEEL = "silero_vad-6.3*.whl"


def write_models(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for kind in ("LSTM", "GRU"):
        for hidden in (16, 128, 256):
            _write_layer(folder, kind, hidden)
    # Installing this package would bring all of PyTorch, for three files.
    download = ["download", "--quiet", "--no-deps", "--dest", str(folder), SILERO]
    if not any(folder.glob(SILERO_WHEEL)):
        subprocess.run([sys.executable, "-m", "pip", *download], check=True)
    with zipfile.ZipFile(next(folder.glob(SILERO_WHEEL))) as wheel:
        for name in ("silero_vad.onnx", "silero_vad_16k_op15.onnx", "silero_vad_16k.safetensors"):
            (folder / name).write_bytes(wheel.read(f"silero_vad/data/{name}"))


def _write_layer(folder: Path, kind: str, hidden: int) -> None:
    random = np.random.default_rng(hidden)
    gates = hidden * (4 if kind == "LSTM" else 3)
    shapes = {"W": (1, gates, hidden), "R": (1, gates, hidden), "B": (1, 2 * gates)}
    reach = hidden**-0.5
    weights = {name: random.uniform(-reach, reach, s).astype("f") for name, s in shapes.items()}
    (folder / f"{kind}-{hidden}.f32").write_bytes(b"".join(w.tobytes() for w in weights.values()))

    states = ["h", "c"] if kind == "LSTM" else ["h"]
    initial = [f"initial_{state}" for state in states]
    outputs = ["Y", *(f"Y_{state}" for state in states)]
    node = helper.make_node(kind, ["X", *weights, "", *initial], outputs, hidden_size=hidden)
    if kind == "GRU":
        node.attribute.append(helper.make_attribute("linear_before_reset", 1))

    def tensors(names: list[str]) -> list[onnx.ValueInfoProto]:
        return [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in names]

    # As initializers, the weights are packed once, outside the timing.
    constants = [numpy_helper.from_array(array, name) for name, array in weights.items()]
    graph = helper.make_graph([node], kind, tensors(["X", *initial]), tensors(outputs), constants)
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 14)])
    onnx.save(model, folder / f"{kind}-{hidden}.onnx")
