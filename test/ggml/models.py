"""Small models with seeded weights."""

import gguf
import numpy as np

WORDS, WIDTH, HIDDEN, HEAD, LAYERS, EXPERTS, RANK = 4096, 128, 96, 32, 2, 6, 8
TYPES = gguf.GGMLQuantizationType
# Each one's architecture, type of weights, and further keys.
SMALL = {
    "dense": ("llama", TYPES.Q4_0, {}),
    "experts": ("llama", TYPES.Q8_0, {"expert_count": EXPERTS, "expert_used_count": 2}),
    "window": ("gemma2", TYPES.Q5_0, {"attention.sliding_window": 100}),
}


def finish(writer):
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def shapes_of(name):
    layer = {"attn_norm": (WIDTH,), "ffn_norm": (WIDTH,)}
    layer |= {"attn_q": (WIDTH, WIDTH), "attn_output": (WIDTH, WIDTH)}
    layer |= {"attn_k": (2 * HEAD, WIDTH), "attn_v": (2 * HEAD, WIDTH)}
    ffn = {"ffn_gate": (HIDDEN, WIDTH), "ffn_up": (HIDDEN, WIDTH), "ffn_down": (WIDTH, HIDDEN)}
    if name == "experts":
        ffn = {f"{part}_exps": (EXPERTS, *shape) for part, shape in ffn.items()}
        ffn["ffn_gate_inp"] = (EXPERTS, WIDTH)
    if name == "window":
        layer |= {"post_attention_norm": (WIDTH,), "post_ffw_norm": (WIDTH,)}
    shapes = {"token_embd": (WORDS, WIDTH), "output_norm": (WIDTH,)}
    for i in range(LAYERS):
        shapes |= {f"blk.{i}.{part}": shape for part, shape in (layer | ffn).items()}
    return shapes


def write_small(folder):
    """Each model, and a LoRA for it."""
    random = np.random.default_rng(0)

    def normal(*shape):
        return random.normal(len(shape) == 1, shape[-1] ** -0.5, shape).astype(np.float32)

    for name, (architecture, kind, keys) in SMALL.items():
        writer = gguf.GGUFWriter(folder / f"{name}.gguf", architecture)
        writer.add_tokenizer_model("no_vocab")
        writer.add_layer_norm_rms_eps(1e-5)
        sizes = {"vocab_size": WORDS, "context_length": 4096, "block_count": LAYERS}
        sizes |= {"embedding_length": WIDTH, "feed_forward_length": HIDDEN}
        sizes |= {"attention.head_count": WIDTH // HEAD, "attention.head_count_kv": 2}
        for key, size in (sizes | keys).items():
            writer.add_uint32(f"{architecture}.{key}", size)
        for tensor, shape in shapes_of(name).items():
            stored = TYPES.F32 if len(shape) == 1 or tensor.endswith("_inp") else kind
            values = gguf.quantize(normal(*shape), stored)
            writer.add_tensor(f"{tensor}.weight", values, raw_dtype=stored)
        finish(writer)

        writer = gguf.GGUFWriter(folder / f"{name}-lora.gguf", architecture)
        writer.add_type("adapter")
        writer.add_string("adapter.type", "lora")
        writer.add_float32("adapter.lora.alpha", RANK)
        writer.add_tensor("blk.0.attn_output.weight.lora_a", normal(RANK, WIDTH))
        writer.add_tensor("blk.0.attn_output.weight.lora_b", normal(WIDTH, RANK))
        finish(writer)
