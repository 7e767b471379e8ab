"""Specs of matrix products, as someone who changes a tiling meets them."""

import pytest
from conftest import copy_checkout, edit, run

TILING = 'sse2 = "4x2 1x8 1x4"'


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path, ["gemm", "f32-gemm"])


def test_a_new_tiling_gives_a_kernel_that_compiles_alone(checkout, kiln):
    edit(checkout / "src/f32-gemm/spec.toml", TILING, 'sse2 = "1x2 3x3"')
    assert kiln("generate", "--root", checkout)[0] == 0
    source = checkout / "gen/f32-gemm/f32-gemm-sse2-3x12.c"
    run("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", source)
    assert "ukernel__" not in (checkout / "gen/ops.h").read_text().split("// ----", 1)[1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (TILING, 'sse2 = "4x2"', "key 'tiles.sse2': it needs a patch of one row"),
        (TILING, 'sse2 = "9x9 1x4"', "at most 32 accumulators, found '9x9'"),
        (TILING, 'sse2 = "4by2 1x4"', "found '4by2'"),
        ("sse2 =", "sse3 =", "key 'tiles.sse3': unknown key"),
        ('scalar = "4x2 1x4"', "", "every op needs a scalar kernel"),
        ("gemm-f32.c.j2", "absent.c.j2", "key 'template': there is no file"),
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
        ("f32-gemm", "gemm-f32.c.j2", "sum + bias.part(j)", "v.gelu(v.log(sum))"),
        ("i8-gemm", "gemm-i8.c.j2", "row + offset", "v.bits_of(v.gelu(v.log(v.to_real(row))))"),
    ],
)
def test_maths_words_work_in_a_product(op, template, old, new, tmp_path, kiln):
    root = copy_checkout(tmp_path, ["gemm", op])
    edit(root / "templates/shapes" / template, old, new)
    assert kiln("generate", "--root", root)[0] == 0
    unity = root / f"gen/{op}/{op}-unity.c"
    for compiler in ["cc", "aarch64-linux-gnu-gcc"]:
        run(compiler, "-std=c99", "-Wall", "-Wno-unused", "-Werror", "-fsyntax-only", unity)
