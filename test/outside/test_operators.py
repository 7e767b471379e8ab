"""Softmax, clamp, quantize and dequantize against ONNX's vectors and onnxruntime."""

import ctypes
import subprocess

import numpy as np
import onnx
import onnxruntime
import pytest
from conftest import ONNX_CASES, ROOT
from onnx import helper, numpy_helper

OPS = "f32-softmax f32-vclamp qu8-quantize qs8-quantize qu8-dequantize qs8-dequantize".split()


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    """Calls a function of a vendored copy. Arrays go by pointer."""
    folder = tmp_path_factory.mktemp("operators")
    subprocess.run([ROOT / "scripts/kiln", "vendor", *OPS], cwd=folder, check=True)
    subprocess.run("cc -O2 -shared -fPIC kiln.c -o kiln.so".split(), cwd=folder, check=True)
    library = ctypes.CDLL(str(folder / "kiln.so"))

    def call(name, *arguments):
        passed = (
            a.ctypes.data_as(ctypes.c_void_p) if isinstance(a, np.ndarray) else a for a in arguments
        )
        return getattr(library, f"kiln_{name}")(*passed)

    return call


def size(array):
    return ctypes.c_size_t(array.size)


def softmax(kiln, x, axis=-1):
    def of_row(row):
        row = row.copy()
        kiln("f32_softmax", size(row), row, row)
        return row

    return np.apply_along_axis(of_row, axis, x)


def clip(kiln, x, min=-np.inf, max=np.inf):
    y = np.empty_like(x)
    kiln("f32_vclamp", size(x), x, ctypes.c_float(min), ctypes.c_float(max), y)
    return y


def convert(kiln, x, scales, zero_points, axis=1):
    """Either way. With several scales, one call for each slice along `axis`."""
    op = "quantize" if x.dtype == np.float32 else "dequantize"
    name = f"{'qu8' if zero_points.dtype == np.uint8 else 'qs8'}_{op}"
    slices = np.split(x, scales.size, axis) if scales.ndim else [x]
    results = []
    for part, scale, zero_point in zip(slices, scales.flat, zero_points.flat, strict=True):
        params = np.zeros(16, np.uint32)
        assert kiln(f"{name}_params_init", params, ctypes.c_float(scale), int(zero_point)) == 0
        results.append(np.empty(part.shape, zero_points.dtype if op == "quantize" else np.float32))
        kiln(name, size(part), np.ascontiguousarray(part), results[-1], params)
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
    graph = onnx.load(case / "model.onnx").graph

    def tensors(kind):
        paths = sorted(case.glob(f"test_data_set_0/{kind}_*.pb"))
        return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]

    inputs = dict(zip((each.name for each in graph.input), tensors("input"), strict=True))
    return (
        inputs,
        {a.name: helper.get_attribute_value(a) for a in graph.node[0].attribute},
        tensors("output"),
    )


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
    names = [f"input{index}" for index in range(len(inputs))]
    types = [helper.np_dtype_to_tensor_dtype(each.dtype) for each in inputs]
    graph = helper.make_graph(
        [helper.make_node(op, names, ["y"])],
        op,
        [
            helper.make_tensor_value_info(name, kind, None)
            for name, kind in zip(names, types, strict=True)
        ],
        [helper.make_empty_tensor_value_info("y")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    return session.run(None, dict(zip(names, inputs, strict=True)))[0]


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
