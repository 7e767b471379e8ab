"""What bench/peers/minilm.cc races: all-MiniLM-L6-v2 as ONNX and as GGUF, and a text's tokens."""

import re
import shutil
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
TEXT = Path("/usr/share/common-licenses/GPL-3")
TOKENS = 128


def write_weights(path: Path) -> None:
    tensors = load_file(hf_hub_download(MODEL, "model.safetensors"))
    writer = gguf.GGUFWriter(path, "bert")
    for name, values in tensors.items():
        if ".query." in name:
            three = [tensors[name.replace("query", part)] for part in ("query", "key", "value")]
            writer.add_tensor(name.replace("query", "qkv"), np.concatenate(three))
        elif ".self." not in name and values.dtype == np.float32:
            writer.add_tensor(name, values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def write_tokens(path: Path) -> None:
    """Words that are no token by themselves are left out."""
    lines = Path(hf_hub_download(MODEL, "vocab.txt")).read_text(encoding="utf-8").split("\n")
    numbers = {word: number for number, word in enumerate(lines)}
    words = re.findall(r"\w+|\S", TEXT.read_text().lower().partition("preamble")[2])
    known = [word for word in words if word in numbers][: TOKENS - 2]
    np.array([numbers[word] for word in ("[CLS]", *known, "[SEP]")], np.int64).tofile(path)


def write_models(folder: Path) -> None:
    if (folder / "tokens.bin").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("model.onnx", "model_quantized.onnx"):
        shutil.copyfile(hf_hub_download(ONNX_MODEL, f"onnx/{name}"), folder / name)
    write_weights(folder / "model.gguf")
    write_tokens(folder / "tokens.bin")
