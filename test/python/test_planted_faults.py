"""The harness must notice a broken kernel."""

import re
import signal

import pytest
from conftest import ROOT, copy_checkout, edit, run

PLANTED = ROOT / "test/python/planted"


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


def build_with_fault(fault, folder, *main):
    flags = [f"-I{ROOT}", f"-DFAULT={fault}", "-O1"]
    run("cc", *flags, PLANTED / "ops.c", *main, "-lm", cwd=folder)
    return folder / "a.out"


def run_both_harnesses(fault, folder, harness):
    """The results of the Bazel tests' harness, and of the one behind `kiln test`."""
    program = build_with_fault(fault, folder, *harness, "-lgtest", "-lstdc++")
    suite = run(program, "--effort=quick", check=False)
    return suite, run(build_with_fault(fault, folder, PLANTED / "examine.c"), check=False)


def test_right_rows_and_conversions_pass(tmp_path, harness):
    suite, standalone = run_both_harnesses("NONE", tmp_path, harness)
    assert suite.returncode == 0, suite.stdout
    assert standalone.returncode == 0, standalone.stdout
    assert len(re.findall(r"kiln-ran \w+ ", suite.stdout)) == standalone.stdout.count("ok ") == 4


@pytest.mark.parametrize(
    ("fault", "op"),
    [
        ("MISSES_THE_LAST_ELEMENT", "shift"),
        ("FORGETS_THE_SHIFT_WITHOUT_A_WEIGHT", "shift"),
        ("LEAVES_A_RESULT_UNSET", "shift"),
        ("PICKS_THE_LAST_TIE", "argmax"),
        ("SKIPS_NAN", "argmax"),
        ("ROUNDS_TIES_AWAY", "narrow"),
        ("FLUSHES_SUBNORMALS", "widen"),
    ],
)
def test_both_harnesses_blame_the_broken_op(tmp_path, harness, fault, op):
    suite, standalone = run_both_harnesses(fault, tmp_path, harness)
    assert set(re.findall(r"FAILED  \] \w+\.\w+/(\w+)", suite.stdout)) == {op}
    assert re.findall(r"FAILED +(\w+)", standalone.stdout) == [op]


def test_a_store_through_a_null_result_fails(tmp_path, harness):
    suite, standalone = run_both_harnesses("STORES_A_NULL_RESULT", tmp_path, harness)
    assert suite.returncode == -signal.SIGSEGV
    assert "shift: it crashed" in standalone.stdout
