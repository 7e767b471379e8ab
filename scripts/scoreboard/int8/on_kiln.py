"""A network's steps as calls of a vendored copy, with their arguments made once."""

import ctypes
from collections.abc import Callable
from ctypes import byref, c_float, c_int32, c_size_t, c_void_p
from pathlib import Path

import numpy as np

from ..calls import Array, Call, ConvOptions, Copy
from .networks import Network, Step, Tensor, unsigned

OPS = ("i8-conv2d", "i8-pool2d", "qs8-vadd", "qu8-vadd")
FLOAT_OPS = ("f32-conv2d", "f32-pool2d", "f32-vadd", "f32-vaddrelu")
FP32, TFLITE = 0, 2
_CLAMP = 8
_WORKSPACE = np.empty(1 << 20, np.uint8)


class Requantization(ctypes.Structure):
    _fields_ = (
        ("scales", c_float * 2),
        ("weight_scales", c_void_p),
        ("weight_scale_count", c_size_t),
        ("zero_points", c_int32 * 3),
        ("rounding", c_int32),
        ("reserved", c_size_t * 4),
    )


def options_of(step: Step) -> object:
    workspace = _WORKSPACE.ctypes.data, _WORKSPACE.size
    return byref(ConvOptions(0, _CLAMP if step.most else 0, (0, step.most), None, *workspace))


def shape_of(step: Step, side: int, *channels: int) -> Array:
    window = [*[step.kernel] * 2, *[step.stride] * 2, 1, 1, *step.padding(side)]
    return np.array([*channels, *window, 0, 0, 0, 0], np.uintp)


def _chained(
    net: Network, image: Array, call_of: Callable[[Network, int, list[Array], Array], Call]
) -> tuple[Call, Array]:
    """A buffer is used again once it is free."""
    largest = max(tensor.values.size for tensor in net.tensors)
    buffers, arrays, calls = [np.empty(largest, image.dtype) for _ in range(4)], [image], []
    for index, step in enumerate(net.steps):
        needed = [arrays[at] for later in net.steps[index:] for at in later.inputs if at <= index]
        free = next(each for each in buffers if all(array.base is not each for array in needed))
        arrays.append(free[: net.tensors[index + 1].values.size])
        calls.append(call_of(net, index, [arrays[at] for at in step.inputs], arrays[-1]))
    return lambda: [call() for call in calls], arrays[-1]


class Kiln(Copy):
    """`signs` is qs8, qu8 or u8s8."""

    def __init__(self, library: Path, signs: str = "qs8", rounding: int = FP32) -> None:
        super().__init__(library)
        self._signs, self._rounding = signs, rounding
        self._shift = 0 if signs == "qs8" else 128
        self._images = "qu8" if self._shift else "qs8"

    def step(self, net: Network, index: int, inputs: list[Array], y: Array) -> Call:
        step, out = net.steps[index], net.tensors[index + 1]
        x = net.tensors[step.inputs[0]]
        given = Requantization((x.scale, out.scale), rounding=self._rounding)
        given.zero_points[:2] = x.zero_point + self._shift, out.zero_point + self._shift
        if step.kind == "conv":
            return self._convolution(step, x, given, inputs[0], y)
        if step.kind == "add":
            return self._sum([x, net.tensors[step.inputs[1]], out], inputs, y)
        if step.kind == "mean":
            name = f"{self._images}_global_average_pool2d"
            return self.bound(name, *x.shape, *inputs, y, byref(given), None)
        shape, rest = shape_of(step, x.shape[1], x.shape[3]), [byref(given)] * (step.kind != "max")
        name = f"{self._images}_{step.kind}_pool2d"
        return self.bound(name, shape, *x.shape[:3], *inputs, y, *rest, None)

    def whole(self, net: Network) -> tuple[Call, Array]:
        """A function that runs it, and its logits."""
        image = net.tensors[0].quantized()
        return _chained(net, unsigned(image) if self._shift else image, self.step)

    def _convolution(
        self, step: Step, x: Tensor, given: Requantization, image: Array, y: Array
    ) -> Call:
        signed, scales, bias = step.quantized(x.scale)
        given.weight_scales, given.weight_scale_count = scales.ctypes.data, len(scales)
        given.zero_points[2] = 128 if self._signs == "qu8" else 0
        weights = unsigned(signed) if self._signs == "qu8" else signed
        op, shape = (
            f"{self._signs}_conv2d",
            shape_of(step, x.shape[1], x.shape[3], len(bias), step.groups),
        )
        packed = self.packed(op, shape, weights, bias, byref(given))
        return self.bound(op, *x.shape[:3], image, packed, y, options_of(step))

    def _sum(self, tensors: list[Tensor], inputs: list[Array], y: Array) -> Call:
        """The output's range is all the activation that it needs."""
        params, op = np.empty(16, np.int32), f"{self._images}_vadd"
        zero_points = (c_int32(tensor.zero_point + self._shift) for tensor in tensors)
        scales = (c_float(tensor.scale) for tensor in tensors)
        limits = (c_int32(limit + self._shift) for limit in (-128, 127))
        self.bound(f"{op}_params_init", params, *zero_points, *scales, *limits)()
        return self.bound(op, y.size, *inputs, y, params)


def in_floats(kiln: Kiln, net: Network) -> Call:
    """The same network before it was quantized."""

    def call_of(net: Network, index: int, inputs: list[Array], y: Array) -> Call:
        step = net.steps[index]
        *sides, channels = net.tensors[step.inputs[0]].shape
        if step.kind == "add":
            return kiln.bound("f32_vaddrelu" if step.most else "f32_vadd", y.size, *inputs, y)
        if step.kind == "mean":
            return kiln.bound("f32_global_average_pool2d", *sides, channels, *inputs, y, None)
        if step.kind != "conv":
            shape = shape_of(step, sides[1], channels)
            return kiln.bound(f"f32_{step.kind}_pool2d", shape, *sides, *inputs, y, None)
        shape = shape_of(step, sides[1], channels, len(step.bias), step.groups)
        packed = kiln.packed("f32_conv2d", shape, step.weights, step.bias)
        return kiln.bound("f32_conv2d", *sides, *inputs, packed, y, options_of(step))

    return _chained(net, net.tensors[0].values, call_of)[0]
