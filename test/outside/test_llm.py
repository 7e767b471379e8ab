"""examples/llm on SmolLM2-135M-Instruct, against float64 and llama.cpp."""

import functools
import subprocess
from pathlib import Path

import gguf
import numpy as np
import pytest
from conftest import ROOT

TOKENS = 256
QUESTION = "<|im_start|>user\nWhat is the capital of France?<|im_end|>\n<|im_start|>assistant\n"
OPS = "f32-argmax f32-attention f32-rmsnorm f32-rope f32-vswiglu linear".split()


def output_of(*command, **options):
    return subprocess.run(
        list(map(str, command)), stdout=subprocess.PIPE, check=True, **options
    ).stdout


@pytest.fixture(scope="module")
def models():
    return Path(output_of(ROOT / "examples/llm/fetch.sh", text=True).strip())


@pytest.fixture(scope="module")
def llama_cpp(models):
    script = 'source scripts/packages.sh && echo "$KILN_LLAMA_CPP"'
    return Path(output_of("bash", "-c", script, cwd=ROOT, text=True).strip())


@pytest.fixture(scope="module")
def llm(build, models):
    program = build("examples/llm:llm")
    return lambda *words: subprocess.run(
        [program, *map(str, words)], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def tokens(models, llama_cpp):
    """Of an English text that every Debian machine has."""
    text = " ".join(Path("/usr/share/common-licenses/GPL-3").read_text().split())
    command = [
        llama_cpp / "bin/llama-tokenize",
        "-m",
        models / "Q4_0.gguf",
        "--ids",
        "--log-disable",
    ]
    printed = output_of(*command, "-p", text[text.index("Preamble") :][:3000], text=True)
    return np.array(printed.strip("[]\n").split(","), np.int32)[:TOKENS]


@pytest.fixture(scope="module")
def logits(build, models, tokens):
    program = build("test/outside:llm_logits")

    @functools.cache
    def run(name, engine, batch=1, threads=1, count=TOKENS):
        command = [program, models / f"{name}.gguf", engine, batch, threads]
        printed = output_of(*command, input=tokens[:count].tobytes())
        return np.frombuffer(printed, np.float32).reshape(count // batch, -1)

    return run


@pytest.fixture(scope="module")
def truth(models, tokens):
    """The logits after each token, in float64 on the F16 weights."""
    reader = gguf.GGUFReader(models / "F16.gguf")
    tensors = {tensor.name.removesuffix(".weight"): tensor.data for tensor in reader.tensors}

    def setting(key):
        return reader.fields[f"llama.{key}"].contents()

    def times(x, name):
        return x @ tensors[name].astype(np.float64).T

    def normed(x, name):
        squares = (x * x).mean(axis=1, keepdims=True)
        return x / np.sqrt(squares + setting("attention.layer_norm_rms_epsilon")) * tensors[name]

    size = setting("embedding_length") // setting("attention.head_count")
    group = setting("attention.head_count") // setting("attention.head_count_kv")
    frequencies = setting("rope.freq_base") ** (-np.arange(0, size, 2) / size)
    turns = np.exp(1j * np.outer(np.arange(TOKENS), frequencies))
    hidden = np.triu(np.full((TOKENS, TOKENS), -np.inf), 1)

    def heads(x, name, repeats):
        return times(x, name).reshape(TOKENS, -1, size).swapaxes(0, 1).repeat(repeats, axis=0)

    def turned(x):
        return (x.view(np.complex128) * turns).view(np.float64)

    x = tensors["token_embd"][tokens].astype(np.float64)
    for layer in (f"blk.{i}." for i in range(setting("block_count"))):
        h = normed(x, layer + "attn_norm")
        q, k = turned(heads(h, layer + "attn_q", 1)), turned(heads(h, layer + "attn_k", group))
        weights = np.exp(log_softmax(q @ k.swapaxes(1, 2) / np.sqrt(size) + hidden))
        attended = (weights @ heads(h, layer + "attn_v", group)).swapaxes(0, 1)
        x += times(attended.reshape(TOKENS, -1), layer + "attn_output")
        h = normed(x, layer + "ffn_norm")
        gate = times(h, layer + "ffn_gate")
        x += times(
            gate * (1 + np.tanh(gate / 2)) / 2 * times(h, layer + "ffn_up"), layer + "ffn_down"
        )
    return times(normed(x, "output_norm"), "token_embd")


def log_softmax(x):
    below = x.astype(np.float64) - x.max(axis=-1, keepdims=True)
    return below - np.log(np.exp(below).sum(axis=-1, keepdims=True))


def divergence(truth, logits):
    true = log_softmax(truth)
    return (np.exp(true) * (true - log_softmax(logits))).sum(axis=1).mean()


@pytest.mark.parametrize(("cache", "bound"), [("f32", 2e-3), ("f16", 0.1)])
def test_f16_weights_give_the_true_logits(logits, truth, cache, bound):
    error = np.abs(logits("F16", cache, batch=8) - truth[7::8]).max()
    print(f"With an {cache} cache, the worst logit is off by {error:.2g}.")
    assert error <= bound


@pytest.mark.parametrize("name", ["Q8_0", "Q4_0", "Q4_K_M"])
def test_quantized_weights_lose_no_more_than_in_llama_cpp(logits, truth, name):
    own = divergence(truth, logits(name, "f16"))
    peer = divergence(truth, logits(name, "llama.cpp", threads=2))
    print(f"{name}: the KL divergence is {own:.4f}, and llama.cpp's {peer:.4f}.")
    assert own <= 1.1 * peer


def test_a_prompt_has_the_same_bits_whole_and_token_by_token_on_any_threads(logits):
    alone = logits("Q4_K_M", "f16").view(np.uint32)
    for batch, threads, count in [(TOKENS, 1, TOKENS), (50, 2, 250), (1, 2, 32)]:
        together = logits("Q4_K_M", "f16", batch, threads, count).view(np.uint32)
        np.testing.assert_array_equal(together, alone[batch - 1 : count : batch])


def test_one_command_answers_a_question(models):
    assert "Paris" in output_of(ROOT / "examples/llm/run.sh", text=True)


def test_only_the_continuation_goes_to_standard_output(llm, models):
    result = llm("-n", 3, "-t", 2, "-r", models / "Q8_0.gguf", QUESTION)
    assert (result.returncode, result.stdout) == (0, "The capital of")
    assert "Generated: 3 at" in result.stderr


def test_a_vendored_copy_runs_the_example(llm, models, llama_cpp, tmp_path):
    output_of(ROOT / "scripts/kiln", "vendor", *OPS, "--isa", "avx2,neonfma", "-o", tmp_path)
    # The header for threads looks for kiln.h beside itself.
    (tmp_path / "kiln_pthreadpool.h").write_bytes(
        (ROOT / "include/kiln_pthreadpool.h").read_bytes()
    )
    sources = [tmp_path / "kiln.c", *ROOT.glob("examples/llm/*.c")]
    libraries = [llama_cpp / "lib/libllama.so", llama_cpp / "lib/libggml-base.so", "-lpthreadpool"]
    flags = [f"-I{tmp_path}", f"-I{llama_cpp}/include", f"-Wl,-rpath,{llama_cpp}/lib"]
    output_of("cc", *flags, *sources, *libraries, "-o", tmp_path / "llm")
    arguments = ["-n", 3, models / "Q4_K_M.gguf", "Once upon a"]
    assert output_of(tmp_path / "llm", *arguments, text=True) == llm(*arguments).stdout != ""


def changed(source, target, change):
    """A copy of a file, after `change` has edited a reader's fields in place."""
    target.write_bytes(source.read_bytes())
    change(gguf.GGUFReader(target, "r+"))
    return target


def test_bad_input_gets_a_message_that_names_it(llm, models, tmp_path):
    model, other = models / "Q4_0.gguf", tmp_path / "other.gguf"

    def message(*arguments):
        result = llm(*arguments)
        assert result.returncode in (1, 2)
        assert result.stdout == ""
        return result.stderr

    def rename(reader):
        reader.fields["general.architecture"].parts[-1][:] = list(b"gemma")

    def retype(reader):
        (tensor,) = (t for t in reader.tensors if t.name == "blk.3.ffn_up.weight")
        tensor.field.parts[-2][0] = gguf.GGMLQuantizationType.I16

    assert "architecture is 'gemma'" in message(changed(model, other, rename), "a")
    retyped = changed(models / "F16.gguf", other, retype)
    assert "blk.3.ffn_up.weight is of type i16" in message(retyped, "a")
    for size in (0, 1000, model.stat().st_size - 100):
        other.write_bytes(model.read_bytes()[:size])
        assert "cut short" in message(other, "a")
    assert "9000 tokens, beyond the model's context of 8192" in message(model, " a" * 9000)
    assert "the prompt is empty" in message(model, "")
    assert "No such file" in message(tmp_path / "absent.gguf", "a")
    assert "TOKENS must be a number" in message("-n", "many", model, "a")
    assert "usage" in message(model)
