"""Piper's vocoder, a HiFi-GAN, on Kiln and on onnxruntime. A signal is an image of height 1."""

import argparse
from ctypes import byref, c_float
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper

from .calls import Array, Call, ConvOptions, Copy, score

OPS = ("f32-conv2d", "f32-vadd", "f32-vscal", "f32-videntity")
_ACCUMULATE, _TANH, _LEAKY_RELU = 0x400, 2, 10
_SLOPE, _LAST_SLOPE = 0.1, 0.01
_BLOCKS = 3  # After each upsampling. Their outputs are averaged.


def load() -> onnx.ModelProto:
    """The voice's decoder alone, from [1, 192, frames] to 256 samples for each frame."""
    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    whole = onnx.load(hf_hub_download("rhasspy/piper-voices", voice))
    nodes = [node for node in whole.graph.node if node.name.startswith("/dec/")]
    used = {name for node in nodes for name in node.input}
    x = helper.make_tensor_value_info(nodes[0].input[0], TensorProto.FLOAT, [1, 192, None])
    y = helper.make_tensor_value_info(nodes[-1].output[0], TensorProto.FLOAT, None)
    weights = [each for each in whole.graph.initializer if each.name in used]
    graph = helper.make_graph(nodes, "vocoder", [x], [y], weights)
    return helper.make_model(graph, opset_imports=whole.opset_import, ir_version=whole.ir_version)


def on_onnxruntime(model: onnx.ModelProto, latents: Array) -> tuple[Call, Array]:
    """A function that runs it on one thread, and its samples. `latents` is [frames, 192]."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    inputs = {model.graph.input[0].name: np.ascontiguousarray(latents.T[None])}
    return lambda: session.run(None, inputs), session.run(None, inputs)[0].ravel()


class OnKiln:
    """Calling it leaves the samples in `samples`."""

    def __init__(self, kiln: Copy, model: onnx.ModelProto, latents: Array) -> None:
        self._kiln, self._length = kiln, len(latents)
        self._arrays = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
        self._layers = [node for node in model.graph.node if node.op_type.startswith("Conv")]
        self._calls: list[Call] = []
        x, raised, total, block, middle = np.empty((5, len(latents) * 256 * 32), np.float32)
        size = self._convolve(latents, total, activation=_LEAKY_RELU, slope=_SLOPE)
        while len(self._layers) > 1:
            size = self._convolve(total, x)
            self._map("vleakyrelu", size, x, c_float(_SLOPE), raised)
            for index in range(_BLOCKS):
                # Both convolutions add to their own input. The last block may have x itself.
                own = total if index == 0 else x if index == _BLOCKS - 1 else block
                if own is not x:
                    self._map("videntity", size, x, own)
                self._convolve(raised, own, flags=_ACCUMULATE)
                self._map("vleakyrelu", size, own, c_float(_SLOPE), middle)
                self._convolve(middle, own, flags=_ACCUMULATE)
                if own is not total:
                    self._map("vadd", size, total, own, total)
            self._map("vscal", size, total, c_float(1 / _BLOCKS), total)
            slope = _SLOPE if len(self._layers) > 1 else _LAST_SLOPE
            self._map("vleakyrelu", size, total, c_float(slope), total)
        self.samples = x[: self._convolve(total, x, activation=_TANH)]

    def __call__(self) -> None:
        for call in self._calls:
            call()

    def _map(self, op: str, *arguments: object) -> None:
        self._calls.append(self._kiln.bound(f"f32_{op}", *arguments))

    def _convolve(self, x: Array, y: Array, **options: float) -> int:
        """Adds the next layer, and returns the size of its output."""
        node = self._layers.pop(0)
        given = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        weights, *bias = (self._arrays[name] for name in node.input[1:])
        is_plain = node.op_type == "Conv"
        op = "f32_conv2d" if is_plain else "f32_conv_transpose2d"
        inputs, outputs = weights.shape[1::-1] if is_plain else weights.shape[:2]
        [stride], [dilation], [before, after] = given["strides"], given["dilations"], given["pads"]
        window = [1, weights.shape[2], 1, stride, 1, dilation, 0, before, 0, after]
        shape = np.array([inputs, outputs, 1, *window, 0, 0, 0, 0], np.uintp)
        packed = self._kiln.packed(op, shape, weights, bias[0] if bias else None)
        settings = byref(ConvOptions(**options))
        self._calls.append(self._kiln.bound(op, 1, 1, self._length, x, packed, y, settings))
        self._length *= stride
        return int(self._length * outputs)


def latents_of(frames: int) -> Array:
    return np.random.default_rng(0).normal(0, 1, (frames, 192)).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path, help="a vendored copy, as a shared library")
    parser.add_argument("seconds", type=float, help="for one length")
    arguments = parser.parse_args()
    model = load()
    for name, frames in (("1 s", 86), ("4 s", 345)):
        peer, expected = on_onnxruntime(model, latents_of(frames))
        own = OnKiln(Copy(arguments.library), model, latents_of(frames))
        own()
        is_right = np.allclose(own.samples, expected, rtol=0, atol=1e-4)
        score(
            "Piper's vocoder",
            f"{name} of speech",
            1.3,
            [("Kiln", own, is_right), ("onnxruntime", peer, None)],
            arguments.seconds,
        )


if __name__ == "__main__":
    main()
