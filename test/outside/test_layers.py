"""The LSTM and GRU layers against PyTorch's outputs, ONNX's vectors and onnxruntime."""

import ctypes
import json
import struct
import subprocess

import numpy as np
import pytest
from conftest import ROOT
from onnx import helper
from onnx_truth import ONNX_CASES, attributes_of, load_case, onnxruntime_outputs

PYTORCH, ONNX = 0, 2
BATCH_FIRST, DIRECTION_MAJOR = 0x100, 0x200
DIRECTIONS = ["forward", "reverse", "bidirectional"]
ACTIVATIONS = {"Sigmoid": 1, "Tanh": 2, "Relu": 3, "HardSigmoid": 5}
OPERANDS = ["X", "W", "R", "B", "sequence_lens", "initial_h", "initial_c", "P"]


@pytest.fixture(scope="module")
def run_layer(build):
    program = build("test/outside:layer_pipe")

    def run(kind, layout, x, weights, *, h=None, c=None, lengths=None, flags=0, **options):
        """`weights` has, for each direction, the five arrays of kiln_f32_rnn_weights."""
        steps, batch = x.shape[1::-1] if flags == BATCH_FIRST else x.shape[:2]
        zeros = np.zeros((len(weights), batch, weights[0][1].shape[1]))
        activations = [ACTIVATIONS[name] for name in options.get("activations", [])]
        message = struct.pack(
            "11iI2f",
            *(kind == "LSTM", x.shape[2], zeros.shape[2], steps, batch, layout),
            *(DIRECTIONS.index(options.get("direction", "forward")), options.get("form", 0)),
            *[*activations, 0, 0, 0][:3],
            *(flags, options.get("clip", 0), options.get("slope", 0)),
        )
        message += np.array([steps] * batch if lengths is None else lengths, np.uintp).tobytes()
        states = [zeros if state is None else state for state in (h, c)]
        for array in [*(array for direction in weights for array in direction), x, *states]:
            floats = np.asarray([] if array is None else array, np.float32)
            message += struct.pack("N", floats.size) + floats.tobytes()
        reply = subprocess.run([program], input=message, stdout=subprocess.PIPE, check=True)
        return np.split(np.frombuffer(reply.stdout, np.float32), [-2 * zeros.size, -zeros.size])

    return run


def run_node(run_layer, node, feeds):
    """Runs an ONNX node on Kiln. Returns its outputs by name, flattened."""
    given = {role: feeds[name] for role, name in zip(OPERANDS, node.input, strict=False) if name}
    attributes = attributes_of(node)
    batch_first = attributes.get("layout", 0) == 1
    directions = len(given["W"])
    per_direction = 3 if node.op_type == "LSTM" else 2
    y, h, c = run_layer(
        node.op_type,
        ONNX,
        given["X"],
        [
            [given[role][d] if role in given else None for role in ("W", "R", "B", "", "P")]
            for d in range(directions)
        ],
        h=given.get("initial_h"),
        c=given.get("initial_c"),
        lengths=given.get("sequence_lens"),
        flags=BATCH_FIRST if batch_first else DIRECTION_MAJOR,
        direction=attributes.get("direction", b"forward").decode(),
        form=attributes.get("linear_before_reset", 0),  # 0 is the layout's default.
        activations=[name.decode() for name in attributes.get("activations", [])][:per_direction],
        clip=attributes.get("clip", 0),
        slope=attributes.get("activation_alpha", [0])[0],
    )
    assert not batch_first or directions == 1  # Otherwise ONNX would order the states otherwise.
    return {name: array for name, array in zip(node.output, (y, h, c), strict=False) if name}


@pytest.mark.parametrize("kind", ["LSTM", "GRU"])
def test_rtneural_models_match_pytorch(run_layer, data, kind):
    name = kind.lower()
    text = (data / f"rtneural/{name}_torch.json").read_text()
    state = {key: np.array(value) for key, value in json.loads(text).items()}
    x = np.loadtxt(data / f"rtneural/{name}_input.csv").reshape(-1, 1, 1)
    for module, level in [(name, 0), (f"{name}2", 0), (f"{name}2", 1), (f"{name}2", 2)]:
        parts = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        weights = [*(state[f"{module}.{part}_l{level}"] for part in parts), None]
        x = run_layer(kind, PYTORCH, x, [weights])[0].reshape(len(x), 1, -1)
    y = x[:, 0] @ state["dense.weight"][0] + state["dense.bias"]
    error = np.abs(y - np.loadtxt(data / f"rtneural/{name}_expected.csv")).max()
    print(f"{kind}: worst error {error:.2g}")
    assert len(y) == 1000
    assert error <= 1e-6


def test_onnx_vectors(run_layer):
    cases = [*ONNX_CASES.glob("test_lstm_*"), *ONNX_CASES.glob("test_gru_*")]
    assert len(cases) >= 8
    for case in cases:
        node, inputs, outputs = load_case(case)
        actual = run_node(run_layer, node, inputs)
        for name, expected in outputs.items():
            np.testing.assert_allclose(actual[name], expected.ravel(), atol=1e-6, err_msg=case.name)


def random_node(random):
    kind = random.choice(["LSTM", "GRU"])
    steps, batch, inputs, hidden = (int(random.integers(1, top)) for top in (12, 6, 20, 40))
    attributes = {"hidden_size": hidden, "direction": random.choice(DIRECTIONS)}
    directions = 2 if attributes["direction"] == "bidirectional" else 1
    gates = hidden * (4 if kind == "LSTM" else 3)
    if kind == "GRU":
        attributes["linear_before_reset"] = int(random.integers(2))
    if random.random() < 0.3:
        attributes["clip"] = 0.4
    if random.random() < 0.4:
        others = random.choice(["Tanh", "Relu"], 2 if kind == "LSTM" else 1)
        attributes["activations"] = ["HardSigmoid", *others] * directions
        attributes["activation_alpha"] = [random.choice([0.2, 1 / 6])] * directions
        attributes["activation_beta"] = [0.5] * directions

    shapes = {
        "X": (steps, batch, inputs),
        "W": (directions, gates, inputs),
        "R": (directions, gates, hidden),
        "B": (directions, 2 * gates),
        "initial_h": (directions, batch, hidden),
    }
    if kind == "LSTM":
        shapes |= {"initial_c": shapes["initial_h"], "P": (directions, 3 * hidden)}
    feeds = {name: random.uniform(-0.4, 0.4, size).astype("f") for name, size in shapes.items()}
    feeds["sequence_lens"] = random.integers(1, steps + 1, batch, np.int32)
    feeds = {name: a for name, a in feeds.items() if name in "XWR" or random.random() < 0.7}
    names = [name if name in feeds else "" for name in OPERANDS[: 8 if kind == "LSTM" else 6]]
    outputs = ["Y", "Y_h", "Y_c"][: 3 if kind == "LSTM" else 2]
    return helper.make_node(kind, names, outputs, **attributes), feeds


@pytest.mark.parametrize("seed", range(300))
def test_agrees_with_onnxruntime(run_layer, seed):
    node, feeds = random_node(np.random.default_rng(seed))
    expected = onnxruntime_outputs([node], feeds, opset=14)
    for actual, wanted in zip(run_node(run_layer, node, feeds).values(), expected, strict=True):
        np.testing.assert_allclose(actual, wanted.ravel(), 1e-5, 1e-5, err_msg=str(node))


def true_lstm_step(x, h, c, ih, hh, bias_ih, bias_hh):
    """The next h and c, in float64, from PyTorch's tensors."""
    gates = (ih @ x.astype(float) + bias_ih + hh @ h + bias_hh).reshape(4, -1)
    i, f, _, o = 1 / (1 + np.exp(-gates))
    c = f * c + i * np.tanh(gates[2])
    return o * np.tanh(c), c


def test_the_pytorch_guide_runs_as_printed(tmp_path):
    guide = (ROOT / "docs/recurrent.md").read_text().split("## From PyTorch to C")[1]
    (tmp_path / "main.c").write_text(guide.split("```c\n")[1].split("```")[0])
    random = np.random.default_rng(0)
    weights = [random.uniform(-1, 1, size).astype("f") for size in [(64, 4), (64, 16), 64, 64]]
    (tmp_path / "lstm.f32").write_bytes(b"".join(array.tobytes() for array in weights))
    x = random.uniform(-1, 1, (5, 1, 4)).astype("f")
    for command in ([ROOT / "scripts/kiln", "vendor", "lstm-layer"], ["cc", "main.c", "kiln.c"]):
        subprocess.run(command, cwd=tmp_path, check=True)
    printed = subprocess.check_output([tmp_path / "a.out"], input=x.tobytes(), cwd=tmp_path)
    h, c = np.zeros(16), np.zeros(16)
    for inputs, actual in zip(
        x[:, 0], np.array(printed.split(), float).reshape(5, 16), strict=True
    ):
        h, c = true_lstm_step(inputs, h, c, *weights)
        np.testing.assert_allclose(actual, h, atol=1e-6)


def test_the_projection_recipe_matches_numpy(tmp_path):
    guide = (ROOT / "docs/recurrent.md").read_text().split("## From PyTorch to C")[1]
    (tmp_path / "step.c").write_text(guide.split("```c\n")[2].split("```")[0])
    for command in (
        [ROOT / "scripts/kiln", "vendor", "f32-gemm", "lstm"],
        ["cc", "-Wall", "-Werror", "-shared", "-fPIC", "step.c", "kiln.c", "-o", "step.so"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True)
    step = ctypes.CDLL(tmp_path / "step.so").projected_step
    step.argtypes = [np.ctypeslib.ndpointer(np.float32)] * 4

    random = np.random.default_rng(0)
    shapes = [(64, 4), (64, 8), 64, 64, (8, 16)]
    tensors = [random.uniform(-0.5, 0.5, shape).astype("f") for shape in shapes]
    model = np.concatenate([tensor.ravel() for tensor in tensors])
    *weights, hr = tensors
    h, c = np.zeros(8, "f"), np.zeros(16, "f")
    expected_h, expected_c = np.zeros(8), np.zeros(16)
    for x in random.uniform(-1, 1, (20, 4)).astype("f"):
        assert step(model, x, h, c) == 0
        wide, expected_c = true_lstm_step(x, expected_h, expected_c, *weights)
        expected_h = hr @ wide
        np.testing.assert_allclose(h, expected_h, atol=1e-5)
