"""Layers on images against ONNX's vectors and onnxruntime, up to a whole ResNet-18."""

import re
import sys
from ctypes import byref, c_float, c_size_t

import numpy as np
import pytest
from conftest import ROOT
from onnx import helper
from onnx_truth import ONNX_CASES, attributes_of, load_case, onnxruntime_outputs

sys.path.insert(0, str(ROOT / "scripts"))
from scoreboard import resnet, vocoder
from scoreboard.calls import Copy

FAST, ACCUMULATE, CEIL, COUNT_PADDING = 2, 0x400, 0x40000, 0x80000
RELU = 3
TIES = b"round_prefer_floor round_prefer_ceil floor ceil".split()
GRIDS = b"half_pixel pytorch_half_pixel align_corners asymmetric".split()


class Kiln:
    """A vendored copy, with ONNX's operators and attributes. Images are NCHW here."""

    def __init__(self, library):
        self.library, self._call = library, library.check

    def Conv(self, x, weights, bias=None, *, group=1, flags=0, activation=0, add=None, **window):
        window["kernel_shape"] = weights.shape[2:]
        shape = sizes(x.shape[1], len(weights), group, *window_of(x, **window))
        options = np.zeros(32, np.uint32)
        options[:2] = flags | (0 if add is None else ACCUMULATE), activation
        size, height, width = c_size_t(), c_size_t(), c_size_t()
        self._call("f32_conv2d_packed_size", shape, options, byref(size))
        packed = np.empty(size.value, np.uint8)
        self._call("f32_conv2d_pack", shape, weights, bias, packed, size, options)
        self._call("conv2d_output_size", shape, *x.shape[2:], byref(height), byref(width))
        y = np.empty((len(x), height.value, width.value, len(weights)), np.float32)
        y = y if add is None else nhwc(add).copy()
        self._call("f32_conv2d", len(x), *x.shape[2:], nhwc(x), packed, y, options)
        return y.transpose(0, 3, 1, 2)

    def ConvTranspose(self, x, weights, bias=None, *, group=1, output_padding=(0, 0), **window):
        window["kernel_shape"], outputs = weights.shape[2:], weights.shape[1] * group
        shape = sizes(x.shape[1], outputs, group, *window_of(x, **window), *output_padding)
        size, height, width = c_size_t(), c_size_t(), c_size_t()
        self._call("f32_conv_transpose2d_packed_size", shape, None, byref(size))
        packed = np.empty(size.value, np.uint8)
        self._call("f32_conv_transpose2d_pack", shape, weights, bias, packed, size, None)
        self._call("conv_transpose2d_output_size", shape, *x.shape[2:], byref(height), byref(width))
        y = np.empty((len(x), height.value, width.value, outputs), np.float32)
        self._call("f32_conv_transpose2d", len(x), *x.shape[2:], nhwc(x), packed, y, None)
        return y.transpose(0, 3, 1, 2)

    def Resize(self, x, roi=None, scales=None, size=None, *, mode=b"nearest", **names):
        size = size[2:] if scales is None else (x.shape[2:] * scales[2:]).astype(int)
        tie = TIES.index(names.pop("nearest_mode", TIES[0]))
        grid = GRIDS.index(names.pop("coordinate_transformation_mode", GRIDS[0]))
        assert (roi, names) == (None, {})
        shape = sizes(x.shape[1], *size, 0, 0)
        shape[3:4].view(np.int32)[:] = {b"linear": 0, b"nearest": 1 + tie}[mode], grid
        shape[4:5].view(np.float32)[:] = 0 if scales is None else scales[2:]
        y = np.empty((len(x), *size, x.shape[1]), np.float32)
        self._call("f32_resize2d", shape, len(x), *x.shape[2:], nhwc(x), y, None)
        return y.transpose(0, 3, 1, 2)

    def LeakyRelu(self, x, alpha=0.01):
        y = np.empty_like(x)
        self.library.call("f32_vleakyrelu", x.size, x, c_float(alpha), y)
        return y

    def MaxPool(self, x, **attributes):
        return self._pool("max", x, **attributes)

    def AveragePool(self, x, **attributes):
        return self._pool("average", x, **attributes)

    def GlobalAveragePool(self, x):
        y = np.empty((*x.shape[:2], 1, 1), np.float32)
        self._call("f32_global_average_pool2d", len(x), *x.shape[2:], x.shape[1], nhwc(x), y, None)
        return y

    def _pool(self, kind, x, *, ceil_mode=0, count_include_pad=0, **window):
        shape = sizes(x.shape[1], *window_of(x, **window))
        options = np.zeros(32, np.uint32)
        options[0] = ceil_mode * CEIL | count_include_pad * COUNT_PADDING
        height, width = c_size_t(), c_size_t()
        self._call("pool2d_output_size", shape, *x.shape[2:], options, byref(height), byref(width))
        y = np.empty((len(x), height.value, width.value, x.shape[1]), np.float32)
        self._call(f"f32_{kind}_pool2d", shape, len(x), *x.shape[2:], nhwc(x), y, options)
        return y.transpose(0, 3, 1, 2)


def sizes(*fields):
    """A shape struct, with its reserved space."""
    return np.array([*fields, 0, 0, 0, 0], np.uintp)


def nhwc(x):
    return np.ascontiguousarray(x.transpose(0, 2, 3, 1))


def window_of(x, kernel_shape, strides=(1, 1), dilations=(1, 1), pads=(0,) * 4, auto_pad=b""):
    if auto_pad.startswith(b"SAME"):
        side, extent = np.array(x.shape[2:]), (np.array(kernel_shape) - 1) * dilations + 1
        total = np.maximum((side - 1) // strides * strides + extent - side, 0)
        before = total // 2 if auto_pad == b"SAME_UPPER" else total - total // 2
        pads = [*before, *(total - before)]
    return [*kernel_shape, *strides, *dilations, *pads]


@pytest.fixture(scope="module")
def kiln(vendored_library):
    return Kiln(
        vendored_library(*vocoder.OPS, "f32-pool2d", "f32-resize2d", "--isa", "avx2,neonfma")
    )


def onnxruntime_result(nodes, x, constants):
    return onnxruntime_outputs(nodes, {"x": x}, opset=22, constants=constants)[0]


# Other ranks, filters and grids, and two other ways to state the padding.
NOT_TAKEN = "_[13]d|cubic|_tf_|autopad|output_shape|kernel"


def vectors():
    """Those on 2-D images of floats, with one output."""
    patterns = "test_basic_conv_* test_conv_* test_*pool_2d_* test_globalaveragepool*".split()
    found = [path for pattern in patterns for path in ONNX_CASES.glob(pattern)]
    for pattern in ("test_convtranspose*", "test_resize_*", "test_leakyrelu*"):
        found += (path for path in ONNX_CASES.glob(pattern) if not re.search(NOT_TAKEN, path.name))
    for pattern in ("test_Conv2d*", "test_ConvTranspose2d*", "test_MaxPool2d*", "test_AvgPool2d*"):
        found += (ONNX_CASES.parent / "pytorch-converted").glob(pattern)
    usable = sorted(path for path in found if not {"uint8", "argmax"} & set(path.name.split("_")))
    assert len(usable) >= 65
    return usable


@pytest.mark.parametrize("case", vectors(), ids=lambda path: path.name)
def test_onnx_vectors(kiln, case):
    node, inputs, outputs = load_case(case)
    y = getattr(kiln, node.op_type)(
        *(inputs.get(name) for name in node.input), **attributes_of(node)
    )
    np.testing.assert_allclose(y, *outputs.values(), rtol=1e-5, atol=1e-6, strict=True)


@pytest.mark.parametrize(("op", "count"), [("Conv", 300), ("MaxPool", 150), ("AveragePool", 150)])
def test_random_shapes_match_onnxruntime(kiln, op, count):
    random = np.random.default_rng(19)

    def between(low, high, size=None):
        return random.integers(low, np.add(high, 1), size).tolist()

    def floats(*shape):
        return random.uniform(-1, 1, shape).astype(np.float32)

    for _ in range(count):
        kernel, dilations = between(1, 5, 2), between(1, between(1, 3), 2)
        # onnxruntime's pooling takes no padding as wide as the kernel.
        pads = between(0, np.tile(kernel, 2) + (1 if op == "Conv" else -1))
        window = {"kernel_shape": kernel, "dilations": dilations, "pads": pads}
        window["strides"] = between(1, 3, 2)
        sides = (np.array(kernel) - 1) * dilations + between(1, 14, 2)
        group = int(random.choice([1, 1, 2, 3, 24]))
        inputs, outputs = between(1, 1 if group == 24 else 20), between(1, 40 // group + 1)
        x = floats(between(1, 2), group * inputs, *sides)
        constants = {}
        if op == "Conv":
            window["group"] = group
            constants = {
                "w": floats(group * outputs, inputs, *kernel),
                "b": floats(group * outputs),
            }
        else:
            window["ceil_mode"] = between(0, 1)
            window |= {"count_include_pad": between(0, 1)} if op == "AveragePool" else {}
        node = helper.make_node(op, ["x", *constants], ["y"], **window)
        np.testing.assert_allclose(
            getattr(kiln, op)(x, *constants.values(), **window),
            onnxruntime_result([node], x, constants),
            atol=3e-5 if op == "Conv" else 1e-6,
            err_msg=f"{x.shape} {window}",
            strict=True,
        )


def test_random_transposed_shapes_match_onnxruntime(kiln):
    random = np.random.default_rng(32)
    for _ in range(300):
        kernel, strides, dilations = (random.integers(1, most, 2) for most in (6, 5, 4))
        extents = (kernel - 1) * dilations + 1
        window = {
            "strides": strides,
            "dilations": dilations,
            "output_padding": random.integers(strides),
        }
        window["pads"] = random.integers(np.tile((extents + 1) // 2, 2))
        window = {name: values.tolist() for name, values in window.items()}
        window["group"] = group = int(random.choice([1, 1, 2, 3, 24]))
        inputs, outputs = random.integers(1, 40 // group + 2, 2)
        x_shape = (random.integers(1, 3), group * inputs, *random.integers(1, 12, 2))
        shapes = x_shape, (group * inputs, outputs, *kernel), group * outputs
        x, weights, bias = (random.uniform(-1, 1, shape).astype(np.float32) for shape in shapes)
        node = helper.make_node("ConvTranspose", ["x", "w", "b"], ["y"], **window)
        np.testing.assert_allclose(
            kiln.ConvTranspose(x, weights, bias, **window),
            onnxruntime_result([node], x, {"w": weights, "b": bias}),
            atol=3e-5,
            err_msg=f"{x.shape} {weights.shape} {window}",
            strict=True,
        )


def test_pipers_vocoder_has_onnxruntimes_samples(kiln):
    model, latents = vocoder.load(), vocoder.latents_of(20)
    _, expected = vocoder.on_onnxruntime(model, latents)
    own = vocoder.OnKiln(Copy(kiln.library.path), model, latents)
    own()
    assert expected.std() > 1e-3
    np.testing.assert_allclose(own.samples, expected, rtol=0, atol=1e-5, strict=True)


def resnet18(x, layer, pool):
    """`layer(x, conv, norm, stride, relu, add)` is a convolution and its batch norm."""
    x = pool(layer(x, "conv1", "bn1", 2, True, None))
    for stage, index in np.ndindex(4, 2):
        at, stride = f"layer{stage + 1}.{index}.", 2 if stage and not index else 1
        middle = layer(x, at + "conv1", at + "bn1", stride, True, None)
        if stride == 2:
            x = layer(x, at + "downsample.0", at + "downsample.1", 2, False, None)
        x = layer(middle, at + "conv2", at + "bn2", 1, True, x)
    return x


POOL = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}


@pytest.fixture(scope="module")
def portrait():
    """The weights; matplotlib's photograph of Grace Hopper; and onnxruntime's logits, for which
    batch norm is left as it is."""
    tensors, nodes = resnet.load(), []
    x = np.ascontiguousarray(resnet.photograph().transpose(0, 3, 1, 2))

    def node(op, *inputs, **attributes):
        nodes.append(helper.make_node(op, inputs, [f"v{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def layer(x, conv, norm, stride, relu, add):
        pads = [tensors[f"{conv}.weight"].shape[2] // 2] * 4
        y = node("Conv", x, f"{conv}.weight", strides=[stride] * 2, pads=pads)
        parts = ("weight", "bias", "running_mean", "running_var")
        y = node("BatchNormalization", y, *(f"{norm}.{part}" for part in parts))
        y = node("Add", y, add) if add else y
        return node("Relu", y) if relu else y

    features = resnet18("x", layer, lambda x: node("MaxPool", x, **POOL))
    flat = node("Flatten", node("GlobalAveragePool", features))
    node("Gemm", flat, "fc.weight", "fc.bias", transB=1)
    constants = {name: values for name, values in tensors.items() if values.dtype == np.float32}
    return tensors, x, onnxruntime_result(nodes, x, constants)


@pytest.mark.parametrize(("flags", "bound"), [(0, 1e-4), (FAST, 1e-3)])
def test_resnet18_has_onnxruntimes_logits(kiln, portrait, flags, bound):
    tensors, x, expected = portrait

    def layer(x, conv, norm, stride, relu, add):
        weights, bias = resnet.folded(tensors, conv, norm)
        window = {"strides": [stride] * 2, "pads": [weights.shape[2] // 2] * 4}
        return kiln.Conv(x, weights, bias, flags=flags, activation=RELU * relu, add=add, **window)

    features = kiln.GlobalAveragePool(resnet18(x, layer, lambda x: kiln.MaxPool(x, **POOL)))
    logits = kiln.Conv(features, tensors["fc.weight"][..., None, None], tensors["fc.bias"])
    print(f"Worst error: {np.abs(logits.ravel() - expected).max():.2g}")
    np.testing.assert_allclose(logits.reshape(1, -1), expected, rtol=0, atol=bound)
    bow_tie, military_uniform, suit = 457, 652, 834
    assert logits.argmax() in (bow_tie, military_uniform, suit)
