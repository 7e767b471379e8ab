"""The examples, on the trained silero-vad model."""

import struct
import subprocess
import wave

import numpy as np
import pytest
from conftest import ROOT
from safetensors.numpy import load_file, save_file

RUNNER = ROOT / "toolchain/run"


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


def chunk(name, contents, length=None, order="<"):
    length = len(contents) if length is None else length
    return name + struct.pack(f"{order}I", length) + contents + bytes(len(contents) % 2)


def wav(samples, *, length=None, before=b"", after=b""):
    """A WAV file in the samples' own type. `length` overrides that of their chunk."""
    order = ">" if samples.dtype.byteorder == ">" else "<"
    size = samples.itemsize
    kind = 3 if samples.dtype.kind == "f" else 1
    form = struct.pack(f"{order}HHIIHH", kind, 1, 16000, 16000 * size, size, 8 * size)
    chunks = chunk(b"fmt ", form, order=order) + before
    chunks += chunk(b"data", samples.tobytes(), length, order) + after
    return chunk(b"RIFX" if order == ">" else b"RIFF", b"WAVE" + chunks, order=order)


TAGS = chunk(b"LIST", b"INFO" + chunk(b"ICMT", b"x" * 199 + b"\0") * 12) + chunk(b"JUNK", b"odd")
NOISE = np.random.default_rng(0).integers(-3000, 3000, 2048).astype("<i2")


@pytest.fixture(params=["file", "pipe"])
def listen(request, vad, model, tmp_path):
    """Runs the detector on the bytes of a recording."""

    def result(contents):
        path = tmp_path / "a.wav"
        path.write_bytes(contents)
        if request.param == "file":
            return run(vad, model, path)
        with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as source:
            return run(vad, model, "-", stdin=source.stdout)

    return result


def assert_frames(result, count):
    assert (result.returncode, len(result.stdout.splitlines())) == (0, count), result.stderr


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


@pytest.mark.parametrize(
    "whole", [wav(NOISE, before=TAGS), wav(NOISE.astype(">i2"))], ids=["tagged", "big-endian"]
)
def test_a_cut_wav_is_refused(listen, whole):
    assert_frames(listen(whole), 4)
    for lost in (1, 2000, NOISE.nbytes):
        assert_refused(listen(whole[:-lost]), "truncated")


@pytest.mark.parametrize("length", [0x7FFFF000, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_streamed_wav_needs_no_length(listen, length):
    assert_frames(listen(wav(NOISE, length=length)), 4)


@pytest.mark.parametrize("samples", [NOISE, NOISE * 0], ids=["noise", "silence"])
def test_samples_after_a_length_of_zero_are_refused(listen, samples):
    assert_refused(listen(wav(samples, length=0)), "declares no samples")


@pytest.mark.parametrize("after", [b"", TAGS], ids=["bare", "tagged"])
def test_an_empty_wav_is_no_error(listen, after):
    assert_frames(listen(wav(NOISE[:0], after=after)), 0)


@pytest.mark.parametrize(
    ("value", "word"), [(np.nan, "NaN"), (np.inf, "NaN"), (-np.inf, "NaN"), (3e38, "overflowed")]
)
def test_a_bad_sample_is_refused(listen, value, word):
    samples = (NOISE / 32768).astype("<f4")
    assert_frames(listen(wav(samples)), 4)
    samples[1500] = value
    assert_refused(listen(wav(samples)), word)


def test_a_model_copied_as_text_is_refused(vad, model, speech, tmp_path):
    path = tmp_path / "m.safetensors"
    path.write_bytes(model.read_bytes().replace(b"\n", b"\r\n"))
    assert_refused(run(vad, path, speech), path, "longer than its header says")
    path.write_bytes(model.read_bytes().replace(b"\r\n", b"\n"))
    assert_refused(run(vad, path, speech), path, "truncated")


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_weight_that_is_not_finite_is_named(vad, model, speech, tmp_path, value):
    path = tmp_path / "m.safetensors"
    tensors = load_file(model)
    for name, tensor in tensors.items():
        damaged = tensor.copy()
        damaged.flat[-1] = value
        save_file(tensors | {name: damaged}, path)
        assert_refused(run(vad, path, speech), path, name, "NaN or infinite")


def test_a_tensor_of_another_network_is_named(vad, model, tmp_path):
    path, audio = tmp_path / "m.safetensors", write_silence(tmp_path / "a.wav")
    tensors = load_file(model)
    save_file(tensors, path, metadata={"format": "pt"})
    assert_frames(run(vad, path, audio), 2)
    save_file(tensors | {"stft_conv.bias": np.ones(258, "f")}, path)
    assert_refused(run(vad, path, audio), path, "stft_conv.bias", "not part of")


def test_weights_that_overflow_are_an_error(vad, model, speech, tmp_path):
    path = tmp_path / "m.safetensors"
    tensors = load_file(model)
    for name in ("stft_conv.weight", "conv1.weight"):
        save_file(tensors | {name: np.sign(tensors[name]) * np.float32(3e38)}, path)
        assert_refused(run(vad, path, speech), "overflowed", "weight")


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
