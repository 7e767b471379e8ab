"""`kiln vendor` keeps the kernels that it renders, and that never changes a copy."""

import shutil
from pathlib import Path

import pytest
from conftest import ROOT, copy_checkout, edit, in_parallel, run

from kiln_kernels.cli import commands
from kiln_kernels.vendor import kernel_cache


@pytest.fixture(autouse=True)
def versions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KILN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/rendered-kernels"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = copy_checkout(tmp_path / "checkout", ["f32-vmul"])
    shutil.copy(ROOT / "LICENSE", root)
    monkeypatch.setattr(commands, "ROOT", root)
    return root


@pytest.fixture
def vendor(kiln):
    """Gives the source of a copy, which must be the one that --check renders with no cache."""

    def source(*choice):
        for check in ([], ["--check"]):
            status, printed = kiln("vendor", *choice, "--isa=sse2", *check)
            assert status == 0, printed
        return Path("kiln.c").read_text()

    return source


def test_a_second_copy_renders_no_kernel(vendor, monkeypatch):
    ops = ["f32-softmax", "qu8-vmul", "f32-gemm", "i8-gemm", "linear-q4_0"]
    first = vendor(*ops)
    monkeypatch.delattr(kernel_cache, "render_variant")
    assert vendor(*ops) == first


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("src/f32-vmul/spec.toml", '"y = a * b"', '"y = a + b"'),
        ("templates/isa/sse2.toml", "_loadu_$p", "_load_$p"),
    ],
)
def test_an_edit_reaches_the_copy(checkout, vendor, file, old, new):
    before = vendor("f32-vmul")
    edit(checkout / file, old, new)
    assert vendor("f32-vmul") != before


def test_another_generator_has_other_entries(checkout, vendor, versions, monkeypatch):
    vendor("f32-vmul")
    monkeypatch.setattr(kernel_cache, "_GENERATOR", "another")
    vendor("f32-vmul")
    assert len(list(versions.iterdir())) == 2


def test_tuning_reaches_the_copy(checkout, vendor):
    before = vendor("f32-vmul")
    assert vendor("f32-vmul", "--tuning", ROOT / "test/python/formats/v1-tuning.toml") != before


def test_an_edit_to_a_users_op_reaches_the_copy(checkout, vendor, kiln):
    assert kiln("new", "f32-gate")[0] == 0
    before = vendor("f32-gate")
    edit(Path("f32-gate/formula.txt"), "+ c", "- c")
    assert vendor("f32-gate") != before


def test_nothing_is_kept_after_an_edit_during_the_run(checkout, versions, kiln, monkeypatch):
    render = kernel_cache.render_variant

    def edit_and_render(*arguments):
        (checkout / "templates/added.j2").touch()
        return render(*arguments)

    monkeypatch.setattr(kernel_cache, "render_variant", edit_and_render)
    assert kiln("vendor", "f32-vmul", "--isa=sse2")[0] == 0
    assert not versions.exists()


def test_an_entry_that_is_cut_short_is_rendered_again(checkout, vendor, versions):
    before = vendor("f32-vmul")
    entry = max(versions.rglob("*.json"), key=lambda path: path.stat().st_size)
    whole = entry.read_text()
    entry.write_text(whole[:-1])
    assert (vendor("f32-vmul"), entry.read_text()) == (before, whole)


def test_a_cache_that_cannot_be_written_is_no_error(checkout, vendor):
    Path("cache").write_text("A file, where a folder should be.")
    assert "kiln_f32_vmul_ukernel__sse2" in vendor("f32-vmul")


def test_runs_side_by_side_agree(vendor):
    command = [ROOT / "scripts/kiln", "vendor", "f32-vexp", "--isa=sse2", "-o"]
    in_parallel(lambda folder: run(*command, folder), "ab")
    assert Path("a/kiln.c").read_text() == Path("b/kiln.c").read_text() == vendor("f32-vexp")


def test_old_versions_go(checkout, vendor, versions, monkeypatch):
    monkeypatch.setattr(kernel_cache, "MOST_KEPT_VERSIONS", 1)
    vendor("f32-vmul")
    (old,) = versions.iterdir()
    (checkout / "templates/added.j2").touch()
    vendor("f32-vmul")
    (new,) = versions.iterdir()
    assert new != old
