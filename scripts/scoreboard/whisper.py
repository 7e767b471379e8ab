"""Writes OpenAI's whisper-tiny from Hugging Face in whisper.cpp's format, in F16 and in Q8_0."""

import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import safetensors.numpy
from huggingface_hub import hf_hub_download

# Hugging Face's names, and whisper.cpp's. They are replaced in this order.
_NAMES = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"embed_positions\.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
    r"encoder\.layer_norm": "encoder.ln_post",
    r"decoder\.layer_norm": "decoder.ln",
    "final_layer_norm": "mlp_ln",
    "_layer_norm": "_ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
}


def _record(name: str, values: np.typing.NDArray[np.float32]) -> bytes:
    for pattern, replacement in _NAMES.items():
        name = re.sub(pattern, replacement, name)
    is_half = values.ndim > 1 and not name.endswith("positional_embedding")
    shape = (1, values.size) if re.search(r"conv\d\.bias", name) else values.shape[::-1]
    head = struct.pack(f"<{3 + len(shape)}i", len(shape), len(name), is_half, *shape)
    return head + name.encode() + values.astype(np.float16 if is_half else np.float32).tobytes()


def write_models(folder: Path, source: Path, quantize: Path) -> None:
    """whisper.cpp's `source` has a model without tensors: its sizes, filters and vocabulary."""
    if (folder / "Q8_0.bin").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    tensors = safetensors.numpy.load_file(
        hf_hub_download("openai/whisper-tiny", "model.safetensors")
    )
    start = (source / "models/for-tests-ggml-tiny.bin").read_bytes()
    records = (_record(*each) for each in tensors.items() if each[0].startswith("model."))
    (folder / "F16.bin").write_bytes(start + b"".join(records))
    partial = folder / "partial.bin"
    subprocess.run([quantize, folder / "F16.bin", partial, "q8_0"], capture_output=True, check=True)
    partial.rename(folder / "Q8_0.bin")
