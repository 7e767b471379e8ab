"""One line in an op's spec makes it an activation that layers fuse."""

import re
import shutil

import pytest
from conftest import ROOT, STRICT, copy_checkout, edit, kiln_ops, run

from kiln_kernels.cli import commands

PROGRAM = """
#include <stdio.h>
#include "kiln.h"
int main(void) {
  static float packed[1024];
  const int8_t weight = 1;
  const float scale = 1, x = 127.0f / 128;
  float y = 0, expected = 0;
  kiln_linear_options options = {0};
  kiln_status status = kiln_activation_from_name("ACTIVATION", &options.activation);
  status |= kiln_linear_pack(KILN_STORAGE_S8, 1, 1, &weight, 0, &scale, packed, 4096, &options);
  status |= kiln_f32_linear_packed(1, 1, 1, &x, 1, packed, &y, 1, &options);
  kiln_f32_vgelu_tanh(1, &x, &expected);
  const kiln_kernel* kernel = kiln_activation_kernel("ACTIVATION", "f32", 0, 0);
  printf("%d %d %d %s", status, options.activation == CONSTANT, y == expected, kernel->op);
  return 0;
}
"""
LINE = 'activation = { name = "trial", number = 63 }'


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    ops = {"linear", "linear-s8", "f32-vgelu-tanh", "f32-vadd", *kiln_ops()["linear"].needs}
    root = copy_checkout(tmp_path / "checkout", ops)
    (root / "src/f32-gemm").mkdir()
    shutil.copy(ROOT / "src/f32-gemm/kernel.h", root / "src/f32-gemm")
    shutil.copy(ROOT / "LICENSE", root)
    monkeypatch.setattr(commands, "ROOT", root)
    return root


def declare(checkout, op, line):
    spec = checkout / "src" / op / "spec.toml"
    spec.write_text(re.sub(r"(?m)^activation = .*\n", "", spec.read_text()))
    edit(spec, "version = 2\n", f"version = 2\n{line}\n")


def test_one_line_makes_a_constant_and_a_name_that_layers_take(checkout, kiln, tmp_path):
    declare(checkout, "f32-vgelu-tanh", LINE)
    assert kiln("vendor", "linear-s8", "--isa", "scalar", "-o", tmp_path / "copy")[0] == 0
    program = PROGRAM.replace("ACTIVATION", "trial").replace("CONSTANT", "KILN_ACT_TRIAL")
    (tmp_path / "copy/main.c").write_text(program)
    run("cc", *STRICT, "main.c", "kiln.c", cwd=tmp_path / "copy")
    assert run(tmp_path / "copy/a.out").stdout == "0 1 1 f32-vgelu-tanh"


@pytest.mark.parametrize(
    ("op", "line", "message"),
    [
        ("f32-vgelu-tanh", LINE.replace("63", "4"), "f32-videntity has it too"),
        ("f32-vgelu-tanh", LINE.replace("63", "64"), "expected 1 to 63"),
        ("f32-vgelu-tanh", LINE.replace("trial", "gelu"), "f32-vgelu has it too"),
        ("f32-vgelu-tanh", LINE.replace("trial", "a-b"), "expected lower-case words"),
        ("f32-vadd", LINE, "that takes (n, x, y)"),
    ],
)
def test_a_bad_line_is_named(checkout, kiln, op, line, message):
    declare(checkout, op, line)
    status, printed = kiln("list")
    assert status != 0
    assert message in printed
