"""Linear layers against float64 products over weights that the `gguf` package decodes."""

import re
import runpy

import gguf
import numpy as np
import pytest
from conftest import ROOT

TYPES = dict(re.findall(r"KILN_STORAGE_(\w+) = (\d+)", (ROOT / "gen/ops.h").read_text()))
FAST = 2
GGUF_NAMES = [name for name in TYPES if name != "S8"]
REPRODUCIBLE = 1


@pytest.fixture(scope="module")
def kiln(vendored_library):
    return vendored_library("linear", level="-O1")


def decoded(name, raw):
    with np.errstate(all="ignore"):
        return gguf.quants.dequantize(raw, gguf.GGMLQuantizationType[name])


def random_weights(name, n, k, random):
    """Random bytes, less the blocks that are not finite, or so large that a sum would overflow."""
    values, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[name]]
    blocks = random.integers(0, 256, (3 * n * k // values, size), np.uint8)
    usable = blocks[(np.abs(decoded(name, blocks)) < 1e30).all(axis=1)]
    return usable[: n * k // values].reshape(n, -1)


def on_grid(x, span):
    blocks = x.reshape(len(x), -1, span)
    a = np.abs(blocks).max(axis=2, keepdims=True)
    q = np.rint(blocks * (np.float32(127) / a))
    return (q.astype(np.float64) * (a / np.float32(127))).reshape(x.shape)


def linear(kiln, name, x, raw, flags, scales=None):
    (m, k), n, storage = x.shape, len(raw), int(TYPES[name])
    options = np.zeros(32, np.uint32)
    options[0] = flags
    size = np.zeros(1, np.uintp)
    kiln.check("linear_packed_size", storage, n, k, options, size)
    packed, y = np.empty(size[0], np.uint8), np.empty((m, n), np.float32)
    kiln.check("linear_pack", storage, n, k, raw, 0, scales, packed, packed.size, options)
    kiln.check("f32_linear_packed", m, n, k, x, k, packed, y, n, options)
    return y


def test_the_blocks_of_the_bazel_test_are_what_the_package_gives():
    script = runpy.run_path(str(ROOT / "scripts/maths/gguf_blocks.py"))
    assert script["FIXTURE"].read_text() == script["fixture"](), "Run scripts/maths/gguf_blocks.py."


@pytest.mark.parametrize("name", GGUF_NAMES)
def test_a_type_has_ggufs_number_and_decodes_to_its_bits(kiln, name):
    assert int(TYPES[name]) == gguf.GGMLQuantizationType[name]
    raw = random_weights(name, 1, 1 << 16, np.random.default_rng(1))
    y = np.empty((1, 1 << 16), np.float32)
    kiln.check("storage_to_f32", int(TYPES[name]), y.size, raw, y)
    np.testing.assert_array_equal(y.view(np.uint32), decoded(name, raw).view(np.uint32))


@pytest.mark.parametrize("flags", [0, REPRODUCIBLE, FAST])
@pytest.mark.parametrize("name", TYPES)
def test_products_are_within_their_bound(kiln, name, flags):
    random = np.random.default_rng(2)
    for m, n, k in [(1, 77, 16384), (4, 33, 256), (35, 101, 1280)]:
        x = (random.standard_normal((m, k)) * 10 ** random.uniform(-3, 3, (m, k))).astype("f")
        if name == "S8":
            raw, scales = random.integers(-128, 128, (n, k), np.int8), random.random(n, np.float32)
            w, seen = (
                raw * scales[:, None].astype(np.float64),
                on_grid(x, k if flags == FAST else 32),
            )
        else:
            raw, scales = random_weights(name, n, k, random), None
            w = decoded(name, raw).astype(np.float64)
            seen = on_grid(x, 32) if "Q" in name or "FP4" in name else x.astype(np.float64)
        bound = 1e-5 * np.outer(np.abs(seen).sum(axis=1), np.abs(w).max(axis=1))
        assert (np.abs(linear(kiln, name, x, raw, flags, scales) - seen @ w.T) <= bound).all()
