"""Formats of a linear layer's weights: vendoring some of them, and adding one."""

import random
import re
import shutil

import pytest
from conftest import PROGRAMS, ROOT, STRICT, copy_checkout, edit, kiln_ops, run, symbols

from kiln_kernels.cli import commands
from kiln_kernels.shapes.block_expression import parse_expression
from kiln_kernels.shapes.weight_format import Codes

HALF = 1 + 0x3C / 1024  # The f16 whose bytes are both 0x3C.
NOT_VENDORED = "this copy of Kiln was vendored without that storage type"


def build(kiln, folder, *arguments):
    status, printed = kiln("vendor", *arguments, "--selftest", "-o", folder)
    assert status == 0, printed
    run("cc", "-std=c99", *STRICT, "-Dmalloc=counted_malloc", "-c", "kiln.c", cwd=folder)
    run("cc", "-I.", PROGRAMS / "formats.c", "kiln.o", "-o", "formats", cwd=folder)
    run("cc", "-Dcounted_malloc=malloc", "kiln_selftest.c", "kiln.c", "-lm", cwd=folder)
    assert "ok       linear\n" in run(folder / "a.out").stdout
    return lambda *types: run(folder / "formats", *types).stdout.splitlines()


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    linear = kiln_ops()["linear"]
    root = copy_checkout(
        tmp_path / "checkout", ["linear", "linear-q4_0", "linear-s8", *linear.needs]
    )
    (root / "src/f32-gemm").mkdir()
    shutil.copy(ROOT / "src/f32-gemm/kernel.h", root / "src/f32-gemm")
    shutil.copy(ROOT / "LICENSE", root)
    monkeypatch.setattr(commands, "ROOT", root)
    return root


def test_a_copy_has_only_the_formats_that_are_named(kiln, tmp_path):
    answers = build(kiln, tmp_path, "linear-q4_0", "--isa", "avx2")
    assert answers(2, 8, 1, 4) == [
        f"{HALF * (0xC - 8):g} after 0 allocations",
        NOT_VENDORED,
        NOT_VENDORED,
        "this function does not take that storage type",
    ]
    defined = " ".join(symbols(tmp_path / "kiln.o"))
    assert set(re.findall(r"kiln_(\w*(?:linear|gemm)\w*)_ukernel", defined)) == {"linear_q4_0"}


def test_floats_and_the_widest_records_need_no_allocation(kiln, tmp_path):
    answers = build(kiln, tmp_path, "linear-f16", "linear-q6_k", "--isa", "sse2")
    assert answers(1, 14, 2) == [
        f"{HALF:g} after 0 allocations",
        f"{HALF * 0x3C * (0xC - 32):g} after 0 allocations",
        NOT_VENDORED,
    ]


def test_formats_that_compute_alike_share_their_code(kiln, tmp_path):
    names = ("linear-q4_1", "linear-q4_k", "--isa", "sse2")
    assert kiln("vendor", *names, "-o", tmp_path / "whole")[0] == 0
    quantizers = re.findall(
        r"static void (\w+_sse2_quantize\w*)", (tmp_path / "whole/kiln.c").read_text()
    )
    assert quantizers == ["kiln_linear_sse2_quantize_shorts_minimum"]
    # Each kernel still compiles alone: in gen/, and split.
    assert kiln("vendor", *names, "--split", "-o", tmp_path / "split")[0] == 0
    (split,) = (tmp_path / "split").rglob("*q4_k*sse2.c")
    for path in (split, ROOT / "gen/linear-q4_k/linear-q4_k-sse2.c"):
        run("cc", "-std=c99", *STRICT, "-c", path, cwd=tmp_path)


def test_the_format_of_the_guide_needs_only_its_file(checkout, kiln, tmp_path):
    guide = (ROOT / "docs/adding-a-format.md").read_text()
    path, spec = re.search(r"(?s)`(src/\S+\.toml)`:\n\n```toml\n(.*?)```", guide).groups()
    (checkout / path).write_text(spec)
    answers = build(kiln, tmp_path / "copy", "linear-tq2_0", "--isa", "avx2,sse2")
    assert answers(35) == [f"{HALF * (0x3C % 4 - 1):g} after 0 allocations"]
    assert "KILN_STORAGE_TQ2_0 = 35" in (tmp_path / "copy/kiln.h").read_text()


def test_features_that_no_gguf_type_combines(checkout, kiln, tmp_path):
    """The self-test holds each kernel to the decoded weights."""
    head = (
        'version = 2\nshape = "linear"\nsummary = "A test."\nblock_values = 64\nblock_bytes = 72\n'
    )
    half = 'scale = "half(0)"\nspan = 16\nscale_multiplier = "block[4 + i / 16]"\n'
    codes = 'bits = {0}\ncodes = "fields(8 + i, 0, {0})"\n'.format
    specs = {
        "minimums": half + codes(7) + 'minimum = "half(2)"\nminimum_multiplier = "block[i / 16]"',
        "minimum": half + codes(1) + 'minimum = "half(2)"',
        "table": half + codes(4) + f"values = {list(range(-128, 128, 17))}",
        "positive": half + codes(4) + f"values = {list(range(3, 83, 5))}",
        "power": codes(8) + 'zero = 128\nscale_type = "power"\nscale = "block[0]"',
    }
    for number, (name, spec) in enumerate(specs.items(), 900):
        text = f"{head}storage = {number}\n{spec}\n"
        (checkout / f"src/linear/formats/{name}.toml").write_text(text)
    build(kiln, tmp_path / "copy", *(f"linear-{name}" for name in specs), "--isa", "avx2")


@pytest.mark.parametrize("bits", range(1, 9))
def test_codes_of_any_width_fill_their_lines_exactly(bits):
    words = Codes(0, 32, 40, bits, 0, 32, "codes", "scale", "", "", "").pieces
    places = [(p.line, p.at + bit) for word in words for p in word for bit in range(p.width)]
    assert sorted(places) == [(line, bit) for line in range(bits) for bit in range(8)]
    for word in words:
        assert [p.to + bit for p in word for bit in range(p.width)] == list(range(bits))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("bits = 4", "bits = 9", "key 'bits': expected 1 to 8"),
        ("bits = 4", "bit = 4", "key 'bit': unknown key (did you mean 'bits'?)"),
        ("block_values = 32", "block_values = 48", "key 'block_values': expected one of"),
        ("block_bytes = 18", "block_bytes = 8", "key 'block_bytes': too few"),
        ("zero = 8", "span = 16", "key 'span': expected 32, or 16 with a scale_multiplier"),
        ("storage = 2", "storage = 65538", "key 'storage': expected 0 to 1000"),
        ("zero = 8", 'scale_multiplier = "block[i / 16]"', "may change only every 32 values"),
        ("zero = 8", 'scale_multiplier = "block[2 * i / 32]"', "may change only every 32 values"),
        ("zero = 8", 'scale_multiplier = "block[0] * 2"', "it can be 510, and must be from -128"),
        (
            "zero = 8",
            'minimum = "half(2)"\nmultiplier_bits = 4\n'
            'scale_multiplier = "block[0] & 15"\nminimum_multiplier = "block[0] >> 3"',
            "key 'minimum_multiplier': it can be 31, and must be from 0 to 15",
        ),
        ("zero = 8", "multiplier_bits = 4", "expected 8, or 4 with both multipliers"),
        ("zero = 8", "values = [1, 2, 3]", "key 'values': expected 16"),
        ("zero = 8", f"values = {[200] * 16}", "key 'values': expected -128 to 127"),
        ("zero = 8", f"zero = 8\nvalues = {[1] * 16}", "a table has no zero"),
        ("zero = 8", 'scale_type = "power"', "key 'scale': it can be 65535, and must be from 0"),
        ("zero = 8", 'scale_type = "f32"', "'f32' is not one of f16, power"),
        ("bits = 4", "bits = 3", "key 'codes': a code can have more than 3 bits"),
        ("2 + i % 16", "4 + i % 16", "key 'codes': it reads byte 19 of 18"),
        ('"half(0)"', '"half(i)"', "key 'scale': unexpected 'i'"),
        ('"half(0)"', '"half(0)); abort("', "key 'scale': unexpected ')'"),
        ('scale = "half(0)"', "", "key 'scale': it is missing"),
        ("zero = 8", 'zero = 8\nminimum = "half(2)"', "a format with a minimum has no zero"),
    ],
)
def test_a_bad_spec_is_named(checkout, kiln, old, new, message):
    edit(checkout / "src/linear/formats/q4_0.toml", old, new)
    status, printed = kiln("generate", "--root", checkout)
    assert status != 0
    assert message in printed


def test_expressions_mean_what_they_do_in_c(tmp_path):
    source = random.Random(1)

    def draw(depth):
        if depth == 0:
            return source.choice(["i", "block[2]", "(int8_t)block[1]", "0x1F", "010", "-3", "!i"])
        a, b, c = (draw(source.randrange(depth)) for _ in range(3))
        joints = "+ - & | ^ && || == != < >=".split()
        forms = [f"{a} {joint} {b}" for joint in joints] + [f"({a}) / 3", f"({a}) % 5 * 2"]
        return source.choice([*forms, f"{a} ? {b} : {c}", f"(({a}) >> 2)", f"(uint8_t)~({a})"])

    texts = [draw(4) for _ in range(300)]
    prints = "".join(f'printf("%d ", {text});' for text in texts)
    head = "#include <stdint.h>\n#include <stdio.h>\nuint8_t block[] = {7, 200, 99};"
    (tmp_path / "a.c").write_text(f"{head} int main(void) {{ int i = 36; {prints} }}")
    run("cc", "-w", "a.c", cwd=tmp_path)
    results = [parse_expression(text, has_i=True)(bytes([7, 200, 99]), 36) for text in texts]
    assert results == list(map(int, run(tmp_path / "a.out").stdout.split()))


def test_two_formats_cannot_share_a_number(checkout, kiln):
    formats = checkout / "src/linear/formats"
    shutil.copy(formats / "q4_0.toml", formats / "twin.toml")
    status, printed = kiln("generate", "--root", checkout)
    assert status != 0
    assert "linear-q4_0 has the number 2 too" in printed
