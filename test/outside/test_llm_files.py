"""examples/llm implements each key and tensor of a file, or names it. The models here are tiny."""

import subprocess
from pathlib import Path

import gguf
import numpy as np
import pytest
from conftest import ROOT

WIDTH, HIDDEN, HEAD, WORDS = 64, 32, 32, 259
TOKENS = np.random.default_rng(0).integers(0, WORDS, 48, np.int32)
KEYS = {
    "llama.context_length": 512,
    "llama.block_count": 1,
    "llama.embedding_length": WIDTH,
    "llama.feed_forward_length": HIDDEN,
    "llama.attention.head_count": 2,
    "llama.attention.head_count_kv": 1,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "tokenizer.ggml.model": "llama",
    "tokenizer.ggml.tokens": ["<unk>", "<s>", "</s>", *(f"<0x{i:02X}>" for i in range(256))],
    "tokenizer.ggml.token_type": [2, 3, 3] + [6] * 256,
}
SHAPES = {
    "token_embd": (WORDS, WIDTH),
    "output_norm": (WIDTH,),
    "output": (WORDS, WIDTH),
    "blk.0.attn_norm": (WIDTH,),
    "blk.0.attn_q": (WIDTH, WIDTH),
    "blk.0.attn_k": (HEAD, WIDTH),
    "blk.0.attn_v": (HEAD, WIDTH),
    "blk.0.attn_output": (WIDTH, WIDTH),
    "blk.0.ffn_norm": (WIDTH,),
    "blk.0.ffn_gate": (HIDDEN, WIDTH),
    "blk.0.ffn_up": (HIDDEN, WIDTH),
    "blk.0.ffn_down": (WIDTH, HIDDEN),
}
TENSORS = {
    f"{name}.weight": np.random.default_rng(seed).normal(len(shape) == 1, 0.15, shape)
    for seed, (name, shape) in enumerate(SHAPES.items())
}
DIVISORS = {"rope_freqs.weight": np.linspace(1, 8, HEAD // 2)}


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, **options)


@pytest.fixture(scope="module")
def llama_cpp():
    script = 'source scripts/packages.sh && require_packages llm && echo "$KILN_LLAMA_CPP"'
    return Path(run("bash", "-c", script, cwd=ROOT, text=True, check=True).stdout.strip())


@pytest.fixture
def model(tmp_path):
    """Writes the model, with these keys and tensors added or replaced."""

    def write(changes):
        path = tmp_path / "tiny.gguf"
        writer = gguf.GGUFWriter(path, "llama")
        for name, value in (KEYS | TENSORS | changes).items():
            if isinstance(value, np.ndarray):
                writer.add_tensor(name, value.astype(np.float32))
            elif type(value) is int:
                writer.add_uint32(name, value)
            else:
                writer.add_key_value(name, value, gguf.GGUFValueType.get_type(value))
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return path

    return write


@pytest.fixture(scope="module")
def logits(build, llama_cpp):
    program = build("test/outside:llm_logits")

    def of(path, engine):
        result = run(program, path, engine, 1, 1, input=TOKENS.tobytes())
        assert result.returncode == 0, result.stderr
        return np.frombuffer(result.stdout, np.float32).reshape(len(TOKENS), WORDS)

    return of


@pytest.fixture(scope="module")
def llm(build, llama_cpp):
    program = build("examples/llm:llm")
    return lambda path: run(program, "-n", 2, path, "a b")


def assert_refused(result, *words):
    assert (result.returncode, result.stdout) == (1, b"")
    assert all(word in result.stderr.decode() for word in words), result.stderr


def rope(**keys):
    return {f"llama.rope.scaling.{key}": value for key, value in keys.items()}


@pytest.mark.parametrize(
    "changes",
    [
        {"llama.rope.scale_linear": 4.0},
        rope(factor=2.5),
        rope(type="linear", factor=4.0, original_context_length=128, finetuned=True),
        rope(factor=2.0) | {"llama.rope.scale_linear": 8.0},
        DIVISORS | {"llama.rope.freq_base": 500000.0},
        DIVISORS | rope(factor=3.0),
    ],
    ids=" ".join,
)
def test_scaled_frequencies_give_llama_cpps_logits(model, logits, changes):
    unscaled = logits(model({}), "f32")
    path = model(changes)
    expected = logits(path, "llama.cpp")
    # llama.cpp's attention is in f16.
    assert np.abs(logits(path, "f32") - expected).max() < 0.02
    assert np.abs(unscaled - expected).max() > 1


def test_divisors_of_one_give_the_unscaled_logits(model, logits):
    for rotated in (2, 12, HEAD):
        keys = {"llama.rope.dimension_count": rotated, "llama.rope.freq_base": 500000.0}
        expected = logits(model(keys), "f32")
        actual = logits(model(keys | {"rope_freqs.weight": np.ones(rotated // 2)}), "f32")
        np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_keys_that_change_nothing_are_accepted(model, logits):
    expected = logits(model({}), "f32")
    usual = {
        "general.type": "model",
        "general.description": "Any text.",
        "llama.vocab_size": WORDS,
        "llama.attention.key_length": HEAD,
        "llama.attention.value_length": HEAD,
        "llama.attention.causal": True,
        "llama.expert_count": 0,
        "llama.expert_used_count": 0,
        "llama.tensor_data_layout": "Meta AI original pth",
    }
    for changes in (usual, rope(type="none", factor=4.0), rope(factor=0.0)):
        np.testing.assert_array_equal(logits(model(changes), "f32"), expected)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("general.type", "adapter"),
        ("llama.attention.causal", False),
        ("llama.attention.clamp_kqv", 8.0),
        ("llama.attention.head_count_kv", [1]),
        ("llama.attention.layer_norm_rms_epsilon", -1.0),
        ("llama.attention.scale", 0.5),
        ("llama.attention.sliding_window", 4),
        ("llama.attention.value_length", 16),
        ("llama.expert_count", 8),
        ("llama.not_yet_invented", 1),
        ("llama.rope.dimension_count", HEAD + 2),
        ("llama.rope.freq_base", 0.0),
        ("llama.rope.scale_linear", 4),
        ("llama.rope.scaling.attn_factor", 1.5),
        ("llama.rope.scaling.factor", float("nan")),
        ("llama.rope.scaling.type", "yarn"),
        ("llama.tensor_data_layout", "other"),
        ("llama.vocab_size", WORDS + 1),
        ("blk.0.attn_q.bias", np.ones(WIDTH)),
        ("blk.1.attn_norm.weight", np.ones(WIDTH)),
        ("rope_freqs.weight", np.ones(HEAD)),
        ("rope_freqs.weight", np.zeros(HEAD // 2)),
    ],
)
def test_what_is_not_implemented_is_named(model, llm, name, value):
    assert_refused(llm(model({name: value})), name)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("name", ["output.weight", "blk.0.ffn_down.weight"])
def test_a_weight_that_spoils_the_logits_is_named(model, llm, name, value):
    damaged = TENSORS[name].copy()
    damaged[-1, -1] = value
    assert_refused(llm(model({name: damaged})), "not finite", name)


def test_logits_that_overflow_are_an_error(model, llm):
    huge = {"output.weight": np.sign(TENSORS["output.weight"]) * 3e38}
    assert_refused(llm(model(huge)), "not finite", "overflowed")


def test_a_model_in_parts_is_refused_until_they_are_joined(model, llm, llama_cpp, tmp_path):
    split, whole = llama_cpp / "bin/llama-gguf-split", model({})
    run(split, "--split-max-tensors", 8, whole, tmp_path / "part", check=True)
    first, second = sorted(tmp_path.glob("part*"))
    for part in (first, second):
        assert_refused(llm(part), part.name, "2 parts", "llama-gguf-split --merge")
    run(split, "--merge", first, tmp_path / "joined.gguf", check=True)
    joined = llm(tmp_path / "joined.gguf")
    assert joined.returncode == 0
    assert joined.stdout == llm(whole).stdout != b""
