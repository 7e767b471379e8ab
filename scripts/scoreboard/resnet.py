"""timm's ResNet-18 for bench/peers/vision.cc: weights and biases, with batch norm folded in."""

from pathlib import Path

import matplotlib
import numpy as np
from huggingface_hub import hf_hub_download
from matplotlib import image
from numpy.typing import NDArray
from safetensors.numpy import load_file

Floats = NDArray[np.float32]
EPSILON = 1e-5


def load(model: str = "timm/resnet18.a1_in1k") -> dict[str, Floats]:
    return load_file(hf_hub_download(model, "model.safetensors"))


def folded(tensors: dict[str, Floats], conv: str, norm: str) -> tuple[Floats, Floats]:
    """The weights and the bias of a convolution with no bias, and the batch norm after it."""
    scale = tensors[f"{norm}.weight"] / np.sqrt(tensors[f"{norm}.running_var"] + EPSILON)
    weights = tensors[f"{conv}.weight"] * scale[:, None, None, None]
    return weights, tensors[f"{norm}.bias"] - tensors[f"{norm}.running_mean"] * scale


def photograph() -> Floats:
    """matplotlib's portrait of Grace Hopper, as timm's models take it: [1, 224, 224, 3]."""
    path = Path(matplotlib.get_data_path(), "sample_data/grace_hopper.jpg")
    pixels = image.imread(path)[None, 76:524:2, 32:480:2] / 255
    return np.asarray((pixels - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225], np.float32)


def write_models(folder: Path) -> None:
    if (folder / "resnet18.f32").exists():
        return
    tensors = load()
    arrays = [*folded(tensors, "conv1", "bn1")]
    for block in (f"layer{stage}.{index}" for stage in range(1, 5) for index in range(2)):
        for conv, norm in (("conv1", "bn1"), ("downsample.0", "downsample.1"), ("conv2", "bn2")):
            if f"{block}.{conv}.weight" in tensors:
                arrays += folded(tensors, f"{block}.{conv}", f"{block}.{norm}")
    arrays += [tensors["fc.weight"], tensors["fc.bias"]]
    folder.mkdir(parents=True, exist_ok=True)
    np.concatenate([array.ravel() for array in arrays]).tofile(folder / "partial")
    (folder / "partial").replace(folder / "resnet18.f32")
