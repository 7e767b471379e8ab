"""Writes a Llama, or Granite's mixture of experts, from Hugging Face as an F16 GGUF file.

Usage: make_gguf.py MODEL PATH
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

# By Hugging Face's type of model: the architecture and the pre-tokenizer.
KINDS = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "granitemoe": (gguf.MODEL_ARCH.GRANITE_MOE, "refact"),
}


@dataclass
class Model:
    name: str

    def fetch(self, file: str) -> bytes:
        return Path(hf_hub_download(self.name, file)).read_bytes()

    @cached_property
    def config(self) -> Any:
        return json.loads(self.fetch("config.json"))

    @property
    def architecture(self) -> gguf.MODEL_ARCH:
        return KINDS[self.config["model_type"]][0]


def add_shape(writer: gguf.GGUFWriter, model: Model) -> None:
    config = model.config
    writer.add_name(model.name)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    if model.architecture == gguf.MODEL_ARCH.GRANITE_MOE:
        writer.add_expert_count(config["num_local_experts"])
        writer.add_expert_used_count(config["num_experts_per_tok"])
        writer.add_attention_scale(config["attention_multiplier"])
        writer.add_embedding_scale(config["embedding_multiplier"])
        writer.add_residual_scale(config["residual_multiplier"])
        writer.add_logit_scale(config["logits_scaling"])


def add_tokenizer(writer: gguf.GGUFWriter, model: Model) -> None:
    tokenizer = json.loads(model.fetch("tokenizer.json"))
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    numbers = tokenizer["model"]["vocab"] | special
    tokens = sorted(numbers, key=numbers.get)
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(KINDS[model.config["model_type"]][1])
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in merges])
    writer.add_bos_token_id(model.config["bos_token_id"])
    writer.add_eos_token_id(model.config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(model.fetch("tokenizer_config.json"))["chat_template"])


def tensors_of(model: Model) -> Iterator[tuple[str, Any]]:
    config = model.config
    names = gguf.get_tensor_name_map(model.architecture, config["num_hidden_layers"])
    half = config["hidden_size"] // config["num_attention_heads"] // 2
    # Its reader for NumPy has no bf16.
    tensors = safetensors.deserialize(model.fetch("model.safetensors"))  # type: ignore[no-untyped-call]
    for name, tensor in sorted(tensors):
        raw = np.frombuffer(tensor["data"], np.uint8)
        values = gguf.dequantize(raw, gguf.GGMLQuantizationType[tensor["dtype"]])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Hugging Face rotates the halves of a head, and GGUF adjacent pairs.
            values = values.reshape(-1, 2, half, tensor["shape"][1]).swapaxes(1, 2)
        values = values.reshape(tensor["shape"])
        if name.endswith("input_linear.weight"):
            for part, experts in zip(("gate", "up"), np.split(values, 2, axis=1), strict=True):
                yield f"blk.{name.split('.')[2]}.ffn_{part}_exps.weight", experts
        else:
            yield str(names.get_name(name, [".weight"])), values


def add_tensors(writer: gguf.GGUFWriter, model: Model) -> None:
    for name, values in tensors_of(model):
        is_exact = values.ndim == 1 or "ffn_gate_inp" in name
        writer.add_tensor(name, values.astype(np.float32 if is_exact else np.float16))


def main() -> None:
    model = Model(sys.argv[1])
    writer = gguf.GGUFWriter(sys.argv[2], gguf.MODEL_ARCH_NAMES[model.architecture])
    for add in (add_shape, add_tokenizer, add_tensors):
        add(writer, model)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main()
