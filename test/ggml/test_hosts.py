"""The hosts' own programs and tests, built with Kiln, on real models."""

import json
import re
import socket
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import ROOT, from_packages, programs_of, run

pytestmark = pytest.mark.full
OFF = {"GGML_KILN": "0"}
TEXT = "/usr/share/common-licenses/GPL-3"
FILES = ["smollm2/Q4_0", "smollm2/Q4_K_M", "smollm2/Q8_0", "granite/Q4_K_M"]


@pytest.fixture(scope="module", autouse=True)
def _packages():
    from_packages("require_packages hosts")


def llama(program):
    return programs_of("llama.cpp", program) / program


def model(name):
    family, kind = name.split("/")
    return Path(run(ROOT / "examples/llm/fetch.sh", family).stdout.strip()) / f"{kind}.gguf"


@pytest.mark.parametrize("op", ["MUL_MAT", "MUL_MAT_ID", "FLASH_ATTN_EXT"])
def test_backend_ops(op):
    result = run(llama("test-backend-ops"), "-b", "CPU", "-o", op, env={"GGML_KILN": "test"})
    taken = sum(map(int, re.findall(rf"kiln: ran (\d+) {op} nodes", result.stderr)))
    print(f"Kiln ran {taken} {op} nodes:", re.findall(r"\d+/\d+ tests passed", result.stdout))
    assert taken > 100


def test_every_architecture(tmp_path):
    """The test itself turns packing off, so its models also run as a user's would."""
    run(llama("test-llama-archs"))
    run(llama("test-llama-archs"), "-o", tmp_path)
    bench, files = llama("llama-bench"), sorted(tmp_path.glob("*.gguf"))
    assert len(files) > 100

    def works(file, env):
        return (
            run(bench, "-m", file, *"-p 20 -n 2 -r 1".split(), env=env, check=False).returncode == 0
        )

    assert [file.name for file in files if not works(file, {}) and works(file, OFF)] == []


@pytest.mark.parametrize("name", FILES)
def test_perplexity_is_within_a_hundredth(name, tmp_path):
    """Of llama.cpp's own, unless that is over a hundredth above what the decoded weights give."""

    def perplexity(file, env):
        result = run(llama("llama-perplexity"), "-m", file, "-f", TEXT, "--chunks", 6, env=env)
        return float(re.search(r"PPL = ([\d.]+)", result.stdout + result.stderr)[1])

    own, with_kiln = perplexity(model(name), OFF), perplexity(model(name), {})
    print(f"{name}: {with_kiln} against {own}")
    assert with_kiln != own
    assert with_kiln < 1.01 * own
    if with_kiln < 0.99 * own:
        decoded = tmp_path / "decoded.gguf"
        run(llama("llama-quantize"), "--allow-requantize", model(name), decoded, "F16")
        exact = perplexity(decoded, OFF)
        decoded.unlink()
        print(f"{name}: {exact} decoded")
        assert with_kiln == pytest.approx(exact, rel=0.01)


@pytest.mark.parametrize("mode", ["mmap", "none"])
@pytest.mark.parametrize("name", FILES)
def test_memory_is_within_a_tenth(name, mode):
    def peak(env):
        command = [
            llama("llama-bench"),
            "-m",
            model(name),
            "-lm",
            mode,
            *"-p 128 -n 8 -r 1".split(),
        ]
        return int(run("/usr/bin/time", "-f", "%M", *command, env=env).stderr.split()[-1]) // 1024

    own, with_kiln = peak(OFF), peak({})
    print(f"{name}, {mode}: {with_kiln} MB against {own}")
    assert with_kiln < 1.1 * own


def test_the_server_answers_alike_alone_and_among_others(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    words = Path(TEXT).read_text().split()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def ask(first, count):
        request = {"prompt": " ".join(words[first : first + count]), "n_predict": 24, "n_probs": 5}
        request |= {"temperature": 0, "cache_prompt": False}
        with direct.open(
            f"http://127.0.0.1:{port}/completion", json.dumps(request).encode()
        ) as reply:
            return json.load(reply)["completion_probabilities"]

    command = [llama("llama-server"), "-m", model("smollm2/Q4_0"), "--port", str(port), "-ub", "96"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(300):
                try:
                    alone = ask(0, 230)
                    break
                except OSError:
                    time.sleep(0.1)
            with ThreadPoolExecutor(4) as pool:
                answers = list(pool.map(ask, (900, 0, 500, 2000), (17, 230, 120, 333)))
        finally:
            server.terminate()
    assert len(alone) == 24
    assert answers[1] == alone


def test_llama_cpp_python_takes_the_libraries(pinned_source, tmp_path):
    package = pinned_source.parents[1]
    run(sys.executable, "-m", "pip", "install", "--target", tmp_path, "diskcache")
    script = """import llama_cpp, sys
print(llama_cpp.Llama(sys.argv[1])("The capital of France is", max_tokens=3, temperature=0))"""
    env = {"PYTHONPATH": f"{package}:{tmp_path}"}
    env["LLAMA_CPP_LIB_PATH"] = programs_of("llama.cpp", "llama", "mtmd")
    result = run(sys.executable, "-B", "-c", script, model("smollm2/Q8_0"), env=env)
    assert "Paris" in result.stdout
    assert "CPU_KILN" in result.stderr


def test_a_gpus_layers_are_left_alone(packaged, small_models):
    """Mesa's Vulkan driver for the CPU stands in for a GPU."""
    env = packaged.env | {"GGML_VK_VISIBLE_DEVICES": "0"}
    command = [packaged.libraries.parent / "bin/llama-bench", "-m", small_models / "dense.gguf"]

    def sizes(env):
        log = run(*command, *"-ngl 2 --no-host 1 -p 8 -n 2 -r 1 -v".split(), env=env).stderr
        return dict(re.findall(r"(\w+) model buffer size = +([\d.]+)", log))

    assert float(sizes(env)["CPU_KILN"]) > 0
    assert sizes(env)["Vulkan0"] == sizes(env | OFF)["Vulkan0"]


def test_whisper_gives_the_same_transcript():
    script = "from scoreboard.programs import fetch_models; print(fetch_models('whisper'))"
    env = {"PYTHONPATH": ROOT / "scripts", "KILN_CACHE": from_packages('echo "$KILN_CACHE"')}
    folder = Path(run(sys.executable, "-B", "-c", script, env=env).stdout.strip())
    speech = from_packages("require_host_source whisper.cpp") / "samples/jfk.wav"
    command = [programs_of("whisper.cpp", "whisper-cli") / "whisper-cli", "-nt", "-t", "2", speech]
    own, with_kiln = (run(*command, "-m", folder / "Q8_0.bin", env=env) for env in (OFF, {}))
    assert "ask not what your country can do for you" in own.stdout
    assert with_kiln.stdout == own.stdout
    assert "CPU_KILN" in with_kiln.stderr
