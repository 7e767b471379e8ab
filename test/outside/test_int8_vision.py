"""Layers on bytes against ONNX's vectors, onnxruntime and LiteRT, each on the peer's own inputs."""

import sys
from ctypes import byref

import numpy as np
import pytest
from conftest import ROOT
from onnx_truth import ONNX_CASES, load_case

sys.path.insert(0, str(ROOT / "scripts"))
from scoreboard.int8 import networks, on_kiln, on_litert, on_onnxruntime
from scoreboard.int8.networks import Network, Step
from scoreboard.int8.on_kiln import Kiln


@pytest.fixture(scope="module")
def library(vendored_library):
    return vendored_library(*on_kiln.OPS, "--isa", "avx2,avx512vnni,i8mm").path


def others():
    """What the two real networks lack: a channel multiplier, a 5x5 layer, and average pooling."""
    random = np.random.default_rng(31)

    def floats(*shape):
        return random.uniform(-1, 1, shape).astype(np.float32)

    net = Network("others", floats(1, 24, 24, 6))
    net.convolve(0, (floats(18, 1, 3, 3), floats(18)), 0)
    net.append(Step("average", [net.last], kernel=2, stride=2))
    net.convolve(net.last, (floats(18, 1, 5, 5), floats(18)), 6, 2)
    net.append(Step("mean", [net.last]))
    return net


@pytest.fixture(scope="module", params=[networks.resnet18, networks.mobilenet_v2, others])
def net(request):
    return request.param()


def worst_errors(kiln, net, tensors):
    """By kind of step. `tensors` are all of the peer's."""
    worst = {}
    for index, step in enumerate(net.steps):
        y = np.empty_like(tensors[index + 1])
        kiln.step(net, index, [tensors[at] for at in step.inputs], y)()
        assert len(np.unique(y)) > 8, "the step would prove little"
        error = np.abs(y.astype(int) - tensors[index + 1]).max()
        worst[step.kind] = max(worst.get(step.kind, 0), error)
    return worst


def assert_exact(worst, but):
    assert "conv" in worst
    assert {kind: error for kind, error in worst.items() if error > (kind in but)} == {}


@pytest.mark.parametrize("signs", ["qu8", "u8s8"])
def test_steps_have_onnxruntimes_bytes(library, net, signs):
    """Its weights are unsigned for both, since its signed ones saturate without VNNI."""
    run, outputs = on_onnxruntime.prepare(net, list(range(1, net.last + 1)))
    run()
    image = networks.unsigned(net.tensors[0].quantized())
    assert_exact(worst_errors(Kiln(library, signs), net, [image, *outputs]), but={"add", "average"})


@pytest.mark.parametrize("reference", [False, True], ids=["xnnpack", "reference"])
def test_steps_have_litert_bytes(library, net, reference):
    run, read = on_litert.prepare(net, list(range(1, net.last + 1)), reference=reference)
    run()
    kiln = Kiln(library, "qs8", on_kiln.TFLITE if reference else on_kiln.FP32)
    worst = worst_errors(kiln, net, [net.tensors[0].quantized(), *read()])
    assert_exact(worst, but={"add"} if reference else {"add", "average"})


def test_onnxs_vector(library):
    node, inputs, outputs = load_case(ONNX_CASES / "test_qlinearconv")
    x, x_scale, x_zero, weights, scales, weight_zero, y_scale, y_zero = (
        inputs[name] for name in node.input
    )
    [expected] = outputs.values()
    zero_points = x_zero.item(), y_zero.item(), weight_zero.item()
    given = on_kiln.Requantization(
        (x_scale.item(), y_scale.item()), scales.ctypes.data, 1, zero_points
    )
    kiln, y = Kiln(library), np.empty_like(expected)
    shape = on_kiln.shape_of(Step("conv", []), 7, 1, 1, 1)
    packed = kiln.packed("qu8_conv2d", shape, weights, None, byref(given))
    kiln.bound("qu8_conv2d", 1, *x.shape[2:], x, packed, y, None)()
    np.testing.assert_array_equal(y, expected)
