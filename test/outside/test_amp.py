"""examples/amp, on Neural Amp Modeler's example models and on files that it must refuse."""

import json
import os
import re
import resource
import struct
import subprocess

import numpy as np
import pytest

NOISE = np.random.default_rng(0).uniform(-0.5, 0.5, 1000).astype("<f4")


def wav(samples, rate=48000):
    """A file of [frame] or [frame, channel], in the samples' own type."""
    channels, size = (samples.shape[1:] or (1,))[0], samples.itemsize
    kind = 3 if samples.dtype.kind == "f" else 1
    frame = channels * size
    form = struct.pack("<IHHIIHH", 16, kind, channels, rate, rate * frame, frame, 8 * size)
    body = b"WAVEfmt " + form + b"data" + struct.pack("<I", samples.nbytes) + samples.tobytes()
    return b"RIFF" + struct.pack("<I", len(body)) + body


def read_float_wav(path, rate=48000):
    contents, chunks, at = path.read_bytes(), {}, 12
    while at < len(contents):
        name, length = struct.unpack_from("<4sI", contents, at)
        chunks[name] = contents[at + 8 : at + 8 + length]
        at += 8 + length + length % 2
    kind, channels, own_rate, _, _, bits = struct.unpack_from("<HHIIHH", chunks[b"fmt "])
    assert (kind, own_rate, bits) == (3, rate, 32)
    samples = np.frombuffer(chunks[b"data"], "<f4")
    return samples if channels == 1 else samples.reshape(-1, channels)


def random_weights(count):
    return np.random.default_rng(1).uniform(-0.5, 0.5, count).astype("f").tolist()


def small_lstm():
    config = {"input_size": 1, "hidden_size": 5, "num_layers": 2}
    return {"architecture": "LSTM", "config": config, "weights": random_weights(386)}


def small_wavenet():
    both = {"condition_size": 1, "activation": "Tanh", "gated": False}
    first = {"input_size": 1, "channels": 3, "head_size": 2, "head_bias": False, "kernel_size": 2}
    second = {"input_size": 3, "channels": 2, "head_size": 1, "head_bias": True, "kernel_size": 1}
    layers = [both | first | {"dilations": [1, 300]}, both | second | {"dilations": [1]}]
    config = {"layers": layers, "head": None, "head_scale": 0.02}
    return {"architecture": "WaveNet", "config": config, "weights": random_weights(105)}


@pytest.fixture(scope="module")
def program(build):
    return build("examples/amp:amp")


class Amp:
    """Runs the program on files of its own folder."""

    def __init__(self, program, folder):
        self.program, self.folder, self.flags = program, folder, []
        self.model, self.input, self.output = (folder / n for n in ("m.nam", "in.wav", "out.wav"))

    def run(self, model, audio, output, **options):
        self.model.write_bytes(model if isinstance(model, bytes) else json.dumps(model).encode())
        self.input.write_bytes(audio if isinstance(audio, bytes) else wav(audio))
        self.before = self.files()
        command = [self.program, *self.flags, self.model, self.input, output or self.output]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    def files(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.iterdir()}

    def plays(self, model, audio=NOISE, rate=48000):
        result = self.run(model, audio, None)
        assert (result.returncode, result.stderr) == (0, "")
        assert re.search(r"\d% of real time", result.stdout)
        return read_float_wav(self.output, rate)

    def refuses(self, model, *words, audio=NOISE, output=None, **options):
        result = self.run(model, audio, output, **options)
        assert (result.returncode, result.stdout) == (1, "")
        assert all(str(word) in result.stderr for word in words), result.stderr
        assert self.files() == self.before


@pytest.fixture
def amp(program, tmp_path):
    return Amp(program, tmp_path)


@pytest.mark.parametrize("name", ["lstm", "wavenet", "wavenet_a1_standard"])
def test_example_models(amp, data, name):
    expected = np.fromfile(data / f"nam/{name}.expected.f32", "<f4")
    audio = np.fromfile(data / "nam/input.f32", "<f4")
    actual = amp.plays((data / f"nam/{name}.nam").read_bytes(), audio)
    assert len(actual) == len(expected) == 48000
    print(f"worst error {np.abs(actual - expected).max():.2g}")
    assert np.abs(actual - expected).max() <= 2e-5


@pytest.mark.parametrize(("name", "size"), [("A2", None), ("A2", "0.5"), ("A2_small", "0.49")])
def test_either_size_of_a2(amp, data, name, size):
    amp.flags = ["--size", size] if size else []
    audio = np.fromfile(data / "nam/input.f32", "<f4")
    actual = amp.plays((data / "nam/A2.nam").read_bytes(), audio)
    error = np.abs(actual - np.fromfile(data / f"nam/{name}.expected.f32", "<f4")).max()
    print(f"worst error {error:.2g}")
    assert error <= 1e-5


def container(*models):
    submodels = [{"max_value": (i + 1) / len(models), "model": m} for i, m in enumerate(models)]
    return {"architecture": "SlimmableContainer", "config": {"submodels": submodels}, "weights": []}


def test_a_container_is_checked_as_far_as_it_is_played(amp):
    both = container(small_lstm() | {"version": "0.8.0"}, small_wavenet() | {"sample_rate": 48000})
    np.testing.assert_array_equal(amp.plays(both), amp.plays(small_wavenet()))
    amp.refuses(both | {"sample_rate": 8000}, "submodels[1].model.sample_rate", "container")
    amp.refuses(both | {"weights": [1]}, "needs 0")
    amp.refuses(container(), "submodels", "not empty")
    amp.flags = ["--size=0"]
    amp.refuses(both, "config.submodels[0].model.version", "0.8.0")
    for size in ("2", "small", "nan", ""):
        amp.flags = [f"--size={size}"]
        amp.refuses(both, "--size")


def test_a_model_of_unknown_rate_takes_any(amp):
    played = amp.plays(small_wavenet() | {"sample_rate": -1}, wav(NOISE, 8000), 8000)
    np.testing.assert_array_equal(played, amp.plays(small_wavenet()))


def test_a_wavenet_of_the_newer_form(amp):
    activations = [{"type": "LeakyReLU", "negative_slope": 0.25}, "ReLU", "LeakyReLU"]
    array = {"input_size": 1, "condition_size": 1, "channels": 2, "activation": activations}
    array |= {"kernel_sizes": [2, 1, 3], "dilations": [1, 5, 70]}
    array["head"] = {"out_channels": 1, "kernel_size": 4, "bias": True}
    model = {
        "architecture": "WaveNet",
        "config": {"layers": [array]},
        "weights": random_weights(66),
    }
    take, audio = taker(model), np.r_[np.zeros(200), NOISE][None]
    x, head = take(2, 1) @ audio, 0
    for taps, dilation, slope in zip([2, 1, 3], [1, 5, 70], [0.25, 0, 0.01], strict=True):
        z = causal(take(2, 2, taps), x, dilation) + take(2, 1) + take(2, 1) * audio
        z = np.where(z < 0, slope * z, z)
        head, x = head + z, x + take(2, 2) @ z + take(2, 1)
    expected = (causal(take(1, 2, 4), head, 1) + take(1))[0, 200:] * take(1)
    stereo = amp.plays(model, np.c_[NOISE, NOISE])
    assert np.abs(stereo - expected[:, None]).max() <= 1e-6


def causal(kernel, x, dilation):
    taps = kernel.shape[2]
    past = [np.roll(x, (taps - 1 - tap) * dilation, axis=1) for tap in range(taps)]
    return np.einsum("oik,kit->ot", kernel, past)


def taker(model):
    weights = iter(model["weights"])
    return lambda *shape: np.fromiter(weights, float, np.prod(shape)).reshape(shape)


def test_a_stacked_lstm_at_another_rate(amp):
    model = small_lstm() | {"sample_rate": 8000}
    take, signal = taker(model), np.r_[np.zeros(4000), NOISE][:, None]
    for inputs in (1, 5):
        matrix, bias, h, c = take(20, inputs + 5), take(20), take(5), take(5)
        outputs = []
        for x in signal:
            gates = (matrix @ np.r_[x, h] + bias).reshape(4, 5)
            i, f, _, o = 1 / (1 + np.exp(-gates))
            c = f * c + i * np.tanh(gates[2])
            h = o * np.tanh(c)
            outputs.append(h)
        signal = np.array(outputs)
    expected = signal[4000:] @ take(5) + take(1)
    assert np.abs(amp.plays(model, wav(NOISE, 8000), 8000) - expected).max() <= 2e-5


def test_a_wavenet_of_other_kernel_sizes(amp):
    model = small_wavenet()
    take, audio = taker(model), np.r_[np.zeros(400), NOISE][None]
    x, head = audio, 0
    for array in model["config"]["layers"]:
        channels, taps = array["channels"], array["kernel_size"]
        x = take(channels, array["input_size"]) @ x
        for dilation in array["dilations"]:
            z = causal(take(channels, channels, taps), x, dilation) + take(channels, 1)
            z = np.tanh(z + take(channels, 1) * audio)
            head = head + z
            x = x + take(channels, channels) @ z + take(channels, 1)
        head = take(array["head_size"], channels) @ head
        head += take(array["head_size"], 1) if array["head_bias"] else 0
    assert np.abs(amp.plays(model) - head[0, 400:] * take(1)).max() <= 2e-5


@pytest.mark.parametrize("model", [small_lstm(), small_wavenet()], ids=["lstm", "wavenet"])
def test_any_length_and_each_channel(amp, model):
    whole, backward = amp.plays(model), amp.plays(model, NOISE[::-1])
    for length in (0, 1, 63, 65):
        np.testing.assert_allclose(amp.plays(model, NOISE[:length]), whole[:length], atol=1e-6)
    stereo = amp.plays(model, np.c_[NOISE, NOISE[::-1]])
    np.testing.assert_array_equal(stereo, np.c_[whole, backward])


def test_integer_samples(amp):
    samples = (NOISE * 32768).astype("<i2")
    expected = amp.plays(small_wavenet(), (samples / 32768).astype("<f4"))
    np.testing.assert_array_equal(amp.plays(small_wavenet(), samples), expected)


def test_a_bom_and_crlf_change_nothing(amp):
    text = json.dumps(small_wavenet(), indent=2) + "\n"
    windows = text.replace("\n", "\r\n").encode("utf-8-sig")
    np.testing.assert_array_equal(amp.plays(windows), amp.plays(text.encode()))


@pytest.mark.parametrize(
    ("key", "value", "word"),
    [
        ("gated", True, "true"),
        ("activation", "Softsign", "Softsign"),
        ("activation", [{"type": "PReLU"}], "PReLU"),
        ("activation", {"type": "Tanh", "negative_slope": 1}, "negative_slope"),
        ("activation", ["Tanh", "Tanh"], "1 dilations"),
        ("gating_mode", ["blended"], "blended"),
        ("secondary_activation", ["Sigmoid"], "Sigmoid"),
        ("groups_input", 2, "only 1"),
        ("layer1x1", {"active": False}, "only true"),
        ("head1x1", {"active": True}, "not support"),
        ("slimmable", {"method": "slice"}, "not support"),
        ("bottleneck", 1, "not support"),
        ("conv_pre_film", {"active": True}, "not support"),
        ("condition_size", 2, "must be 1"),
        ("input_size", 4, "must be 3"),
        ("head_size", 2, "must be 1"),
        ("head_bias", 1, "true or false"),
        ("channels", 0, "whole number"),
        ("channels", 1e30, "whole number"),
        ("kernel_size", 2.5, "whole number"),
        ("kernel_size", [2, 3], "whole number"),
        ("dilations", [], "not empty"),
        ("dilations", [-1], "[0] is -1"),
    ],
)
def test_a_feature_of_an_array_is_named(amp, key, value, word):
    model = small_wavenet()
    model["config"]["layers"][1][key] = value
    amp.refuses(model, amp.model, f"config.layers[1].{key}", word)


def test_other_features_are_named(amp):
    amp.refuses(small_lstm() | {"architecture": "ConvNet"}, "architecture", "ConvNet")
    amp.refuses(small_lstm() | {"sample_rate": "fast"}, "sample_rate")
    amp.refuses(small_lstm() | {"oversampling": 2}, "oversampling", "not support")
    for version in ("0.4.0", "0.50.0", "1.0.0", 5):
        amp.refuses(small_lstm() | {"version": version}, "version", version)
    for model, key, value in [
        (small_wavenet(), "head", {"channels": 8}),
        (small_wavenet(), "condition_dsp", small_lstm()),
        (small_lstm(), "input_size", 2),
        (small_lstm(), "out_channels", 2),
    ]:
        model["config"][key] = value
        amp.refuses(model, f"config.{key}")
    for key in ("architecture", "config", "weights"):
        amp.refuses({k: v for k, v in small_lstm().items() if k != key}, f"{key} is missing")


@pytest.mark.parametrize("model", [small_lstm(), small_wavenet()], ids=["lstm", "wavenet"])
def test_bad_weights_are_named(amp, model):
    weights = model["weights"]
    for wrong in (weights[:-1], [*weights, 0], []):
        amp.refuses(model | {"weights": wrong}, f"has {len(wrong)} values", f"needs {len(weights)}")
    for value in (1e39, None, "1"):
        amp.refuses(model | {"weights": [0, 0, value, *weights[3:]]}, "weights[2]")
    amp.refuses(model | {"weights": [3e38] * len(weights)}, "overflows")


def test_a_file_that_is_no_model_is_named(amp):
    text = json.dumps(small_lstm()).encode()
    for contents in (b"", text[:-1], text[:500], text + b"}", b"[]", wav(NOISE)):
        amp.refuses(contents, amp.model, "not a .nam file")


def test_bad_audio_is_named(amp):
    model = small_wavenet()
    amp.refuses(model, amp.input, "44100", "48000", audio=wav(NOISE, 44100))
    amp.refuses(model | {"sample_rate": 96000}, "48000", "96000")
    amp.refuses(model, amp.input, "truncated", audio=wav(NOISE)[:-9])
    amp.refuses(model, amp.input, "NaN", "sample 1000", audio=np.r_[NOISE, np.float32("nan")])
    amp.refuses(model, amp.input, audio=b"")


def test_the_output_replaces_no_input(amp):
    (amp.folder / "link").symlink_to(amp.input)
    for path in (amp.input, amp.model, amp.folder / "link"):
        amp.refuses(small_lstm(), "would overwrite", output=path)


def test_a_failed_write_leaves_nothing(amp):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    amp.refuses(small_lstm(), "no/out.wav", output=amp.folder / "no/out.wav")
    os.mkfifo(amp.folder / "pipe")
    amp.refuses(small_lstm(), "not a regular file", output=amp.folder / "pipe")
    amp.refuses(small_lstm(), amp.output, "too large", preexec_fn=fill_the_disk)
    amp.output.write_text("an earlier take")
    amp.refuses(small_lstm(), amp.output, "too large", preexec_fn=fill_the_disk)


def test_paths_are_the_users_under_bazel_run(amp):
    expected = amp.plays(small_lstm())
    environment = os.environ | {"BUILD_WORKING_DIRECTORY": str(amp.folder)}
    subprocess.run([amp.program, "m.nam", "in.wav", "other.wav"], env=environment, check=True)
    np.testing.assert_array_equal(read_float_wav(amp.folder / "other.wav"), expected)
    result = subprocess.run([amp.program, "m.nam"], capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "usage" in result.stderr
