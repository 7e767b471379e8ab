"""timm's networks as lists of steps, quantized on one photograph. Images are NHWC."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from .. import resnet
from ..calls import Array
from ..resnet import Floats

Kind = Literal["conv", "add", "max", "average", "mean"]


@dataclass
class Tensor:
    """Its values in f32, and how signed bytes stand for them."""

    values: Floats
    scale: float
    zero_point: int

    @staticmethod
    def covering(values: Floats) -> "Tensor":
        low, high = min(float(values.min()), 0), max(float(values.max()), 0)
        scale = float(np.float32((high - low) / 255))
        return Tensor(values, scale, round(-low / scale) - 128)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    def quantized(self) -> NDArray[np.int8]:
        steps = np.round(self.values / self.scale) + self.zero_point
        return np.asarray(np.clip(steps, -128, 127), np.int8)


@dataclass
class Step:
    kind: Kind
    inputs: list[int]
    most: float = 0  # The activation: 0 for none, infinity for ReLU, or 6.
    kernel: int = 1
    stride: int = 1
    groups: int = 1
    weights: Floats = field(default_factory=lambda: np.empty(0, np.float32))  # In PyTorch's order.
    bias: Floats = field(default_factory=lambda: np.empty(0, np.float32))

    def padding(self, side: int) -> list[int]:
        """LiteRT's SAME, which all three runtimes take without a further step."""
        total = max((side - 1) // self.stride * self.stride + self.kernel - side, 0)
        return [total // 2] * 2 + [total - total // 2] * 2

    def quantized(self, x_scale: float) -> tuple[NDArray[np.int8], Floats, NDArray[np.int32]]:
        """The weights, their scales, and the bias, for which a dead channel must leave room."""
        largest = np.abs(self.weights).max(axis=(1, 2, 3))
        scales = np.maximum(largest / 127, np.abs(self.bias) / x_scale / 2**24).astype(np.float32)
        weights = np.round(self.weights / scales[:, None, None, None]).astype(np.int8)
        return weights, scales, np.round(self.bias / scales / x_scale).astype(np.int32)


class Network:
    """Tensor 0 is the image, and step i makes tensor i + 1."""

    def __init__(self, name: str, image: Floats) -> None:
        self.name = name
        self.steps: list[Step] = []
        self.tensors = [Tensor.covering(image)]

    @property
    def last(self) -> int:
        return len(self.steps)

    def append(self, step: Step) -> int:
        x = self.tensors[step.inputs[0]]
        values = self._in_floats(step, x.values)
        values = np.asarray(np.clip(values, 0, step.most) if step.most else values, np.float32)
        is_alike = step.kind in ("max", "average")
        self.steps.append(step)
        self.tensors.append(
            Tensor(values, x.scale, x.zero_point) if is_alike else Tensor.covering(values)
        )
        return self.last

    def convolve(self, x: int, layer: tuple[Floats, Floats], most: float, stride: int = 1) -> int:
        weights, bias = layer
        groups = self.tensors[x].shape[3] // weights.shape[1]
        return self.append(Step("conv", [x], most, weights.shape[2], stride, groups, weights, bias))

    def classify(self, weights: Floats, bias: Floats) -> "Network":
        self.convolve(self.append(Step("mean", [self.last])), (weights[..., None, None], bias), 0)
        return self

    def _in_floats(self, step: Step, x: Floats) -> Any:
        if step.kind == "add":
            return x + self.tensors[step.inputs[1]].values
        if step.kind == "mean":
            return x.mean(axis=(1, 2), keepdims=True)
        sides = step.padding(x.shape[1])[::2]
        padded = np.pad(x, [(0, 0), sides, sides, (0, 0)])
        windows = sliding_window_view(padded, (step.kernel,) * 2, axis=(1, 2))
        windows = windows[:, :: step.stride, :: step.stride]
        if step.kind != "conv":
            return (windows.max if step.kind == "max" else windows.mean)(axis=(4, 5))
        if step.groups == 1:
            return np.tensordot(windows, step.weights, ((3, 4, 5), (1, 2, 3))) + step.bias
        inputs = windows.repeat(len(step.weights) // step.groups, axis=3)
        return np.einsum("nhwcij,cij->nhwc", inputs, step.weights[:, 0]) + step.bias


def resnet18() -> Network:
    tensors, net = resnet.load(), Network("ResNet-18", resnet.photograph())
    net.convolve(0, resnet.folded(tensors, "conv1", "bn1"), np.inf, 2)
    net.append(Step("max", [net.last], kernel=3, stride=2))
    for stage, index in np.ndindex(4, 2):
        at, stride, x = f"layer{stage + 1}.{index}.", 2 if stage and not index else 1, net.last
        net.convolve(x, resnet.folded(tensors, at + "conv1", at + "bn1"), np.inf, stride)
        y = net.convolve(net.last, resnet.folded(tensors, at + "conv2", at + "bn2"), 0)
        if stride == 2:
            shortcut = resnet.folded(tensors, at + "downsample.0", at + "downsample.1")
            x = net.convolve(x, shortcut, 0, 2)
        net.append(Step("add", [y, x], np.inf))
    return net.classify(tensors["fc.weight"], tensors["fc.bias"])


def mobilenet_v2() -> Network:
    tensors = resnet.load("timm/mobilenetv2_100.ra_in1k")
    net = Network("MobileNetV2", resnet.photograph())
    net.convolve(0, resnet.folded(tensors, "conv_stem", "bn1"), 6, 2)
    for stage, blocks in enumerate([1, 2, 3, 4, 3, 3, 1]):
        for index in range(blocks):
            at, x = f"blocks.{stage}.{index}.", net.last
            names = ["conv_pw", "conv_dw", "conv_pwl"] if stage else ["conv_dw", "conv_pw"]
            for number, name in enumerate(names, 1):
                stride = 2 if name == "conv_dw" and not index and stage in (1, 2, 3, 5) else 1
                layer = resnet.folded(tensors, at + name, f"{at}bn{number}")
                net.convolve(net.last, layer, 0 if name == names[-1] else 6, stride)
            if index:
                net.append(Step("add", [net.last, x]))
    net.convolve(net.last, resnet.folded(tensors, "conv_head", "bn2"), 6)
    return net.classify(tensors["classifier.weight"], tensors["classifier.bias"])


def unsigned(signed: Array) -> NDArray[np.uint8]:
    """The same values, for a zero point that is 128 larger."""
    return np.asarray(signed.view(np.uint8) ^ 128)
