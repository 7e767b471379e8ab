"""The Python packages, installed and used away from the checkout."""

import os
import re
import shutil
import sys

import pytest
from conftest import ROOT, contents, run

from kiln_kernels import __version__

CHOICE = ["f32-vsigmoid", "qu8-vmul", "f32-gemm", "--prefix", "my", "--selftest"]
ISOLATED = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("source") / "kiln"
    ignored = shutil.ignore_patterns(".git", ".*cache", ".venv", "bazel-*", "build", "dist")
    shutil.copytree(ROOT, folder, ignore=ignored)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """`build` makes the wheel from the sdist, so this tests both."""
    dist = tmp_path_factory.mktemp("dist")
    # Debian's hatchling comes without a dependency that only editable installs use.
    offline = ["--no-isolation", "--skip-dependency-check"]
    run(sys.executable, "-m", "build", *offline, "--outdir", dist, repository)
    assert (dist / f"kiln_kernels-{__version__}.tar.gz").exists()
    return dist / f"kiln_kernels-{__version__}-py3-none-any.whl"


def install(source, tmp_path):
    """Returns a function that runs the installed command in `tmp_path`."""
    # The system's pip, Jinja2 and hatchling stand in for downloads.
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", tmp_path / "venv")
    pip = [tmp_path / "venv/bin/python", "-m", "pip", "install", "--no-index", "--no-cache-dir"]
    run(*pip, "--no-build-isolation", source, env=ISOLATED)

    def installed(*arguments, **options):
        return run(tmp_path / "venv/bin/kiln", *arguments, cwd=tmp_path, env=ISOLATED, **options)

    return installed


def test_the_worked_example_goes_from_new_to_vendored(wheel, tmp_path):
    installed = install(wheel, tmp_path)
    installed("new", "f32-gate")
    assert "ok       kiln_f32_gate_ukernel__sse2" in installed("test", "f32-gate").stdout
    installed("tune", "f32-gate")
    tuning = ["--tuning", "kiln-tuning.toml"]
    installed("vendor", "f32-gate", *tuning, "--prefix", "my", "--selftest", "-o", "copy")
    run("cc", "copy/my.c", "copy/my_selftest.c", "-lm", cwd=tmp_path)
    assert "ok       f32-gate" in run(tmp_path / "a.out").stdout
    (tmp_path / "main.c").write_text(
        '#include "copy/my.h"\n'
        "int main(void) { float a = 4, b = 0, c = 3, y; my_f32_gate(1, &a, &b, &c, &y);"
        " return y != 5; }"
    )
    run("cc", "main.c", "copy/my.c", cwd=tmp_path)
    run(tmp_path / "a.out")


def test_an_l2_normalization_goes_from_new_to_vendored(wheel, tmp_path):
    installed = install(wheel, tmp_path)
    installed("new", "--row", "f32-l2norm")
    guide = (ROOT / "docs/your-own-op.md").read_text().split("## A row op")[1]
    files = re.findall(r"(?ms)^`(\w+\.\w+)`[^\n]*\n\n```\w*\n(.*?)```", guide)
    assert [name for name, _ in files] == ["formula.txt", "spec.toml", "reference.c"]
    for name, text in files:
        (tmp_path / "f32-l2norm" / name).write_text(text)
    assert "ok       kiln_f32_l2norm_ukernel__sse2" in installed("test", "f32-l2norm").stdout
    installed("vendor", "f32-l2norm", "-o", "copy")
    (tmp_path / "main.c").write_text(
        '#include "copy/kiln.h"\n'
        "int main(void) { float x[] = {3, 4}, norm; kiln_f32_l2norm(2, x, 1e-12f, x, &norm);"
        " return norm != 5 || x[1] != 0.8f; }"
    )
    run("cc", "main.c", "copy/kiln.c", cwd=tmp_path)
    run(tmp_path / "a.out")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_kiln_vendors_what_a_checkout_does(origin, wheel, repository, tmp_path, kiln):
    installed = install(wheel if origin == "wheel" else f"git+{repository.as_uri()}", tmp_path)
    assert installed("--version").stdout == f"kiln {__version__}\n"
    assert installed("list").stdout == kiln("list")[1]
    assert "is not a checkout of Kiln" in installed("generate", check=False).stderr
    installed("tune", "f32-vmul", "--isa", "neon", "--emit", "tune.c")
    installed("vendor", *CHOICE, "-o", "copy")
    run("cc", "copy/my.c", "copy/my_selftest.c", "-lm", cwd=tmp_path)
    assert " 0 failed" in run(tmp_path / "a.out").stdout

    before = contents(tmp_path / "copy")
    assert kiln("vendor", *CHOICE, "-o", tmp_path / "copy")[0] == 0
    assert contents(tmp_path / "copy") == before
