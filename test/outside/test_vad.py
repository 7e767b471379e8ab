"""The examples, on the trained silero-vad model."""

import struct
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

RUNNER = Path(__file__).resolve().parents[2] / "toolchain/run"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.fixture(scope="module")
def vad(build):
    return build("examples/vad:vad")


@pytest.fixture(scope="module")
def model(data):
    return data / "silero-vad/silero_vad_16k.safetensors"


@pytest.fixture(scope="module")
def speech(data):
    return data / "silero-vad/speech.wav"


@pytest.fixture(scope="module")
def expected(data):
    return np.loadtxt(data / "silero-vad/expected_probabilities.txt")


def assert_matches(result, expected):
    assert result.returncode == 0, result.stderr
    actual = np.array([float(line) for line in result.stdout.splitlines()])
    assert len(actual) == len(expected) == 1875
    print(f"worst error {np.abs(actual - expected).max():.2g}")
    assert np.abs(actual - expected).max() <= 1e-4


def assert_refused(result, *words):
    assert (result.returncode, result.stdout) == (1, "")
    assert all(str(word) in result.stderr for word in words), result.stderr


def write_silence(path, rate=16000, channels=1, samples=700):
    with wave.open(str(path), "wb") as audio:
        audio.setparams((channels, 2, rate, 0, "NONE", ""))
        audio.writeframes(bytes(2 * channels * samples))
    return path


def test_the_cell_replays_recorded_gates(build, data):
    files = [data / f"silero-vad/lstm_{name}.f32" for name in ("gates", "expected_h")]
    result = run(build("examples/replay:replay"), "128", *files)
    print(result.stdout)
    assert result.returncode == 0
    assert "500 steps" in result.stdout
    assert "scalar" not in result.stdout


def test_probabilities(vad, model, speech, expected):
    assert_matches(run(vad, model, speech), expected)


def test_probabilities_on_wasm(build, model, speech, expected, tmp_path):
    for name, tensor in load_file(model).items():
        tensor.tofile(tmp_path / f"{name}.f32")
    with wave.open(str(speech)) as audio:
        samples = np.frombuffer(audio.readframes(audio.getnframes()), "<i2")
    (samples / 32768).astype("f").tofile(tmp_path / "samples.f32")
    program = build("test/outside:raw_vad", "--config=wasm-relaxed")
    assert_matches(run(RUNNER, "wasm-relaxed", program, cwd=tmp_path), expected)


def test_segments_cover_the_speech_and_little_else(vad, model, speech, expected):
    segments = np.loadtxt(run(vad, "--segments", model, speech).stdout.splitlines())
    assert (np.diff(segments.ravel()) > 0).all()
    middles = (np.arange(len(expected)) + 0.5) * 0.032
    inside = np.searchsorted(segments.ravel(), middles) % 2 == 1
    assert inside[expected > 0.51].all()
    assert (expected[inside] < 0.35).mean() < 0.05


@pytest.mark.parametrize(("samples", "frames"), [(0, 0), (1, 1), (512, 1), (513, 2)])
def test_the_last_frame_is_padded(vad, model, tmp_path, samples, frames):
    result = run(vad, model, write_silence(tmp_path / "a.wav", samples=samples))
    assert (result.returncode, len(result.stdout.splitlines())) == (0, frames)


def test_bad_audio_is_named(vad, model, speech, tmp_path):
    path = tmp_path / "a.wav"
    assert_refused(run(vad, model, path), path)
    assert_refused(run(vad, model, write_silence(path, rate=44100)), path, "44100", "16000")
    assert_refused(run(vad, model, write_silence(path, channels=2)), path, "2 channels")
    path.write_bytes(speech.read_bytes()[:100_000])
    assert_refused(run(vad, model, path), path, "truncated")


def test_a_truncated_aiff_is_named(vad, model, tmp_path):
    rate = bytes.fromhex("400cfa00000000000000")  # 16000 as an 80-bit float.
    chunks = b"AIFFCOMM" + struct.pack(">IHIH", 18, 1, 1024, 16) + rate
    chunks += b"SSND" + struct.pack(">I", 8 + 2048) + bytes(8 + 2048)
    whole = b"FORM" + struct.pack(">I", len(chunks)) + chunks
    path = tmp_path / "a.aiff"
    path.write_bytes(whole)
    assert len(run(vad, model, path).stdout.splitlines()) == 2
    path.write_bytes(whole[:-500])
    assert_refused(run(vad, model, path), path, "truncated")


def test_a_bad_model_is_named(vad, model, speech, tmp_path):
    path = tmp_path / "m.safetensors"
    assert_refused(run(vad, speech, speech), speech, "not a safetensors file")
    for size in (0, 100, 600_000, model.stat().st_size - 1):
        path.write_bytes(model.read_bytes()[:size])
        assert_refused(run(vad, path, speech), path, "truncated")
    tensors = load_file(model)
    for name, tensor in tensors.items():
        others = {key: value for key, value in tensors.items() if key != name}
        for change, fault in [
            ({}, "missing"),
            ({name: tensor[..., None]}, "shape"),
            ({name: tensor.astype(np.float16)}, "F32"),
        ]:
            save_file(others | change, path)
            assert_refused(run(vad, path, speech), name, fault)
