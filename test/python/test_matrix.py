"""The checks across targets must be able to fail."""

import re
from fnmatch import fnmatchcase

import pytest
from conftest import ROOT

from kiln_kernels.project.test_matrix import Listed, Run, find_problems, load_matrix

KERNELS = {"a_scalar": Listed("a", "scalar"), "a_neon": Listed("a", "neon")}
HOST = Run("", "native", "", ("scalar",), "", (), False)
ARM = Run("aarch64", "qemu", "", ("neon",), "", (), False)


def report(name, digit, arithmetic="plain"):
    return f"[ RUN ]\nkiln-ran {name} {arithmetic} {digit * 16}\n"


def test_agreeing_runs_pass():
    logs = {HOST: report("a_scalar", "1"), ARM: report("a_neon", "1")}
    assert find_problems(KERNELS, logs, whole=True) == []


def test_a_skipped_kernel_fails():
    logs = {HOST: report("a_scalar", "1")}
    assert find_problems(KERNELS, logs, whole=True) == ["a_neon ran nowhere"]
    assert find_problems(KERNELS, logs | {ARM: ""}, whole=False) == [
        "a_neon did not run on aarch64"
    ]


def test_bits_may_differ_only_between_classes():
    logs = {HOST: report("a_scalar", "1"), ARM: report("a_neon", "2")}
    assert "several outputs in class plain" in find_problems(KERNELS, logs, whole=True)[0]
    assert not find_problems(KERNELS, logs | {ARM: report("a_neon", "2", "fma")}, whole=True)


@pytest.mark.parametrize("target", ["gemm", "rnn"])
def test_tsan_runs_threaded_products_and_layers(target):
    """A filter that matches nothing passes, so renaming a test could empty the run unnoticed."""
    (tsan,) = [run for run in load_matrix(ROOT) if run.config == "tsan"]
    assert f"//test:{target}" in tsan.targets
    source = (ROOT / "src" / target / "test.cc").read_text()
    tests = re.findall(r"(?ms)^\w*TEST\((\w+), (\w+)\)(.*?)^}", source)
    threaded = [f"{suite}.{name}" for suite, name, body in tests if "most_tasks()" in body]
    assert any(fnmatchcase(name, part) for name in threaded for part in tsan.filter.split(":"))
