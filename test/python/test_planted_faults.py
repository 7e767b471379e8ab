"""The harness must notice a broken kernel."""

import signal

import pytest
from conftest import ROOT, copy_checkout, edit, run


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harness")
    sources = (ROOT / "test/harness").glob("*.cc")
    run("c++", "-std=c++17", f"-I{ROOT}", "-c", *sources, cwd=folder)
    return list(folder.glob("*.o"))


def run_op_tests(root, op, harness, kiln):
    assert kiln("generate", "--root", root)[0] == 0
    sources = [f"gen/{op}/{op}-unity.c", f"gen/{op}/{op}-spec.c", *root.glob("src/runtime/*.c")]
    run("cc", *sources, *harness, "-lgtest", "-lstdc++", "-lm", cwd=root)
    return run(root / "a.out", "--effort=quick", check=False)


def test_a_wrong_coefficient_fails(tmp_path, harness, kiln):
    root = copy_checkout(tmp_path, ["f32-vtanh"])
    assert run_op_tests(root, "f32-vtanh", harness, kiln).returncode == 0
    edit(root / "templates/math/constants.toml", " 0.333332", " 0.333342")
    result = run_op_tests(root, "f32-vtanh", harness, kiln)
    assert "[  FAILED  ] VectorOp.StaysWithinItsBound" in result.stdout


def test_a_tail_that_reads_one_byte_too_far_fails(tmp_path, harness, kiln):
    root = copy_checkout(tmp_path, ["qu8-vmul"])
    # The results stay right, so only a guard page can tell.
    overread = "(void)((const volatile uint8_t*)from)[count];\n  uint32_t front = 0;"
    edit(root / "src/runtime/tails.h", "uint32_t front = 0;", overread)
    result = run_op_tests(root, "qu8-vmul", harness, kiln)
    assert result.returncode == -signal.SIGSEGV
    assert "IsSafeOnAnyBuffer" in result.stdout.splitlines()[-1]
