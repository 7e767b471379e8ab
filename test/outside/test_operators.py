"""Softmax, clamp, quantize and dequantize against ONNX's vectors and onnxruntime."""

import ctypes

import numpy as np
import pytest
from onnx import helper
from onnx_truth import ONNX_CASES, attributes_of, load_case, onnxruntime_outputs

OPS = "f32-softmax f32-vclamp qu8-quantize qs8-quantize qu8-dequantize qs8-dequantize".split()


@pytest.fixture(scope="module")
def kiln(vendored_library):
    return vendored_library(*OPS)


def softmax(kiln, x, axis=-1):
    def of_row(row):
        row = row.copy()
        kiln.call("f32_softmax", row.size, row, row)
        return row

    return np.apply_along_axis(of_row, axis, x)


def clip(kiln, x, min=-np.inf, max=np.inf):
    y = np.empty_like(x)
    kiln.call("f32_vclamp", x.size, x, ctypes.c_float(min), ctypes.c_float(max), y)
    return y


def convert(kiln, x, scales, zero_points, axis=1):
    """Either way. With several scales, one call for each slice along `axis`."""
    op = "quantize" if x.dtype == np.float32 else "dequantize"
    name = f"{'qu8' if zero_points.dtype == np.uint8 else 'qs8'}_{op}"
    slices = np.split(x, scales.size, axis) if scales.ndim else [x]
    results = []
    for part, scale, zero_point in zip(slices, scales.flat, zero_points.flat, strict=True):
        params = np.zeros(16, np.uint32)
        kiln.check(f"{name}_params_init", params, ctypes.c_float(scale), ctypes.c_int(zero_point))
        results.append(np.empty(part.shape, zero_points.dtype if op == "quantize" else np.float32))
        kiln.call(name, part.size, np.ascontiguousarray(part), results[-1], params)
    return np.concatenate(results, axis) if scales.ndim else results[0]


def cases(pattern, count):
    found = [
        p
        for p in sorted(ONNX_CASES.glob(pattern))
        if not ({"expanded", "int8"} & set(p.name.split("_")))
    ]
    assert len(found) >= count
    return pytest.mark.parametrize("case", found, ids=lambda path: path.name)


def load(case):
    """The inputs by name, the node's attributes, and the outputs."""
    node, inputs, outputs = load_case(case)
    return inputs, attributes_of(node), outputs.values()


@cases("test_softmax_*", 7)
def test_softmax_vectors(kiln, case):
    inputs, attributes, [expected] = load(case)
    np.testing.assert_allclose(
        softmax(kiln, **inputs, **attributes), expected, rtol=1e-5, atol=1e-9
    )


@cases("test_clip*", 8)
def test_clip_vectors(kiln, case):
    inputs, _, [expected] = load(case)
    np.testing.assert_array_equal(clip(kiln, **inputs), expected)


@cases("test_*quantizelinear*", 7)
def test_conversion_vectors(kiln, case):
    inputs, attributes, [expected, *chosen] = load(case)
    # The dynamic op also outputs the scale and zero point that it chose.
    actual = convert(kiln, *inputs.values(), *chosen, **attributes)
    np.testing.assert_array_equal(actual, expected, strict=True)


def onnxruntime_result(op, *inputs):
    named = {f"input{index}": each for index, each in enumerate(inputs)}
    return onnxruntime_outputs([helper.make_node(op, named, ["y"])], named, opset=13)[0]


@pytest.mark.parametrize("byte", [np.uint8, np.int8])
def test_conversions_give_onnxruntimes_bytes_at_ties_and_for_nan(kiln, byte):
    random = np.random.default_rng(9)
    for _ in range(40):
        scale = np.array(2 ** random.uniform(-12, 4), np.float32)
        zero_point = np.array(random.integers(np.iinfo(byte).min, np.iinfo(byte).max + 1), byte)
        ties = (np.arange(-256, 256, dtype=np.float32) + np.float32(0.5)) * scale
        around = [np.nextafter(ties, np.float32(side)) for side in (-np.inf, np.inf)]
        x = np.concatenate([np.array([np.nan, np.inf, -np.inf, 3e38], np.float32), ties, *around])
        y = convert(kiln, x, scale, zero_point)
        np.testing.assert_array_equal(y, onnxruntime_result("QuantizeLinear", x, scale, zero_point))
        expected = onnxruntime_result("DequantizeLinear", y, scale, zero_point)
        np.testing.assert_array_equal(convert(kiln, y, scale, zero_point), expected)
