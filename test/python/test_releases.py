"""What users built and stored with a release keeps working: see docs/stability.md."""

import re
import shutil

import pytest
from conftest import ROOT, copy_checkout, edit, run

from kiln_kernels import __version__
from kiln_kernels.cli import commands


def test_the_header_and_the_package_have_one_version():
    assert f'KILN_VERSION_STRING "{__version__}"' in (ROOT / "include/kiln.h").read_text()


@pytest.mark.parametrize("options", [["--selftest"], ["--selftest", "--split"]])
def test_a_folder_vendored_by_a_release_updates(release, options, tmp_path, monkeypatch, kiln):
    monkeypatch.chdir(tmp_path)
    old_kiln = release / "scripts/kiln"
    run(old_kiln, "new", "f32-gate")
    tuned = "kiln_f32_gate_ukernel__sse2_x12"
    (tmp_path / "tuning.toml").write_text(f'version = 1\ndefaults = ["{tuned}"]\n')
    product = next(release.glob("gen/f32-gemm/f32-gemm-sse2-*.c")).name
    names = ["f32-gate", "qu8-vmul", product, "kiln_f32_vtanh_ukernel__sse2_x4"]
    run(old_kiln, "vendor", *names, "--isa=sse2", "--tuning=tuning.toml", *options, "-o", "copy")

    # A later Kiln, in which the product has another tile.
    root = copy_checkout(tmp_path / "later", ["gemm", "f32-gemm", "qu8-vmul", "f32-vtanh"])
    shutil.copy(ROOT / "LICENSE", root)
    edit(root / "templates/isa/sse2.toml", "registers = 16", "registers = 32")
    monkeypatch.setattr(commands, "ROOT", root)

    update = ["vendor", "--manifest", "copy/kiln.manifest.json"]
    assert kiln(*update, "--check")[0] == 1
    assert kiln(*update)[0] == 0
    assert kiln(*update, "--check")[0] == 0
    run("cc", *(tmp_path / "copy").glob("*.c"), "-lm")
    printed = run("./a.out").stdout
    assert f"chosen   f32-gate: {tuned}" in printed
    assert "chosen   f32-gemm: kiln_f32_gemm_ukernel__sse2_8x12" in printed


def test_a_tuning_file_and_a_report_of_a_release_load(release, tmp_path, monkeypatch, kiln):
    monkeypatch.chdir(tmp_path)
    old_kiln = release / "scripts/kiln"
    run(old_kiln, "tune", "f32-vmul", "--isa=scalar", "--emit=tune.c")
    run("cc", "tune.c", "-lm")
    (tmp_path / "report.txt").write_text(run("./a.out").stdout)
    run(old_kiln, "tune", "--read=report.txt")
    assert kiln("vendor", "f32-vmul", "--tuning=kiln-tuning.toml")[0] == 0
    assert kiln("tune", "--read=report.txt", "--force")[0] == 0


def test_every_released_op_and_variant_can_still_be_vendored(release, tmp_path, kiln):
    ops = {path.parent.name for path in release.glob("src/*/spec.toml")}
    assert ops <= set(re.findall(r"(?m)^\S+", kiln("list")[1]))
    released = re.findall(r"(?m)^kiln_\w+", (release / "gen/kernels.txt").read_text())
    current = (ROOT / "gen/kernels.txt").read_text().split()
    # Those that are no longer checked in, and one that is.
    names = [name for name in released if name not in current] + released[:1]
    assert kiln("vendor", *names, "-o", tmp_path)[0] == 0


@pytest.fixture(scope="module")
def pins(tmp_path_factory):
    """All of //test:compatibility that does not depend on today's header."""
    folder = tmp_path_factory.mktemp("pins")
    flags = [f"-I{ROOT}", "-c"]
    run("cc", *flags, "-DKILN_RELEASED_HEADER", ROOT / "test/released/facts.c", cwd=folder)
    run("c++", *flags, ROOT / "test/compatibility_test.cc", cwd=folder)
    return list(folder.glob("*.o"))


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("gen/ops.h", "float min, max;", "float max, min;", "offset of kiln_f32_gemm_options.min"),
        ("gen/ops.h", "float gate_clip;", "int gate_clip;", "kind of kiln_lstm_options.gate_clip"),
        ("gen/ops.h", "size_t reserved[3];", "size_t reserved[4];", "size of kiln_f32_gemm_opt"),
        ("gen/ops.h", "KILN_GATES_IFGO = 1", "KILN_GATES_IFGO = 3", "KILN_GATES_IFGO"),
        ("gen/ops.h", "ACCUMULATE 0x400u", "ACCUMULATE 0x4000u", "KILN_GEMM_ACCUMULATE"),
        ("include/kiln.h", "_at(size_t index)", "_at(int index)", "conflicting types"),
    ],
)
def test_a_change_to_the_released_api_fails(pins, tmp_path, file, old, new, complaint):
    shutil.copytree(ROOT / "include", tmp_path / "include")
    shutil.copytree(ROOT / "gen", tmp_path / "gen", ignore=shutil.ignore_patterns("*.c"))
    edit(tmp_path / file, old, new)
    # Only the test of layouts runs, so the library's functions may stay undefined.
    link = [*pins, "-lgtest_main", "-lgtest", "-lstdc++", "-no-pie"]
    link.append("-Wl,--unresolved-symbols=ignore-all")
    source = ROOT / "test/released/facts.c"
    result = run("cc", "-I.", f"-I{ROOT}", source, *link, cwd=tmp_path, check=False)
    if result.returncode == 0:
        result = run(tmp_path / "a.out", "--gtest_filter=*Layouts*", check=False)
    assert result.returncode != 0
    assert complaint in result.stdout + result.stderr
