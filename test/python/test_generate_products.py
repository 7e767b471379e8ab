"""Specs of matrix products, as someone who changes one meets them."""

import pytest
from conftest import copy_checkout, edit, run


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path, ["gemm", "f32-gemm", "f32-gemm-dot"])


def test_more_registers_give_larger_patches_that_compile_alone(checkout, kiln):
    edit(checkout / "templates/isa/sse2.toml", "registers = 16", "registers = 32")
    assert kiln("generate", "--root", checkout)[0] == 0
    table = (checkout / "docs/support.md").read_text()
    assert "| f32-gemm | 8x12 |" in table
    assert "| f32-gemm-dot | 4x16 |" in table
    for source in ["f32-gemm/f32-gemm-sse2.c", "f32-gemm-dot/f32-gemm-dot-sse2.c"]:
        run(
            "cc",
            "-std=c99",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-fsyntax-only",
            checkout / "gen" / source,
        )
    assert "ukernel__" not in (checkout / "gen/ops.h").read_text().split("// ----", 1)[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"outer"', '"inner"', "key 'patches': 'inner' is not one of outer, panel, "),
        ('"sse2"', '"sse3"', "key 'isas': no ISA is called 'sse3' (did you mean 'sse2'?)"),
        ('"scalar", ', "", "every op needs a scalar kernel"),
        ("f32.c.j2", "absent.c.j2", "key 'template': there is no file"),
    ],
)
def test_a_bad_spec_is_named(checkout, kiln, old, new, message):
    edit(checkout / "src/f32-gemm/spec.toml", old, new)
    status, printed = kiln("generate", "--root", checkout)
    assert status != 0
    assert message in printed


def test_a_dot_scheme_inherits_no_optional_word(tmp_path, kiln):
    root = copy_checkout(tmp_path, ["gemm", "i8-gemm"])
    edit(root / "templates/isa/avxvnni.toml", "load_b_rows =", "unused =")
    assert kiln("generate", "--root", root)[0] == 0
    (source,) = (root / "gen/i8-gemm").glob("*avxvnni*")
    assert "_in_place" not in source.read_text()


@pytest.mark.parametrize(
    ("op", "template", "old", "new"),
    [
        ("f32-gemm", "patch.j2", "load(bias, times(j, lanes))", "v.gelu(v.log(sum))"),
        ("i8-gemm", "i8.c.j2", "row + offset", "v.bits_of(v.gelu(v.log(v.to_real(row))))"),
    ],
)
def test_maths_words_work_in_a_product(op, template, old, new, tmp_path, kiln):
    root = copy_checkout(tmp_path, ["gemm", op, f"{op}-dot"])
    edit(root / "templates/shapes/product" / template, old, new)
    assert kiln("generate", "--root", root)[0] == 0
    unity = root / f"gen/{op}/{op}-unity.c"
    for compiler in ["cc", "aarch64-linux-gnu-gcc"]:
        run(compiler, "-std=c99", "-Wall", "-Wno-unused", "-Werror", "-fsyntax-only", unity)
