"""What users built and stored with a release keeps working: see docs/stability.md."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, edit, only_full, run

from kiln_kernels import __version__
from kiln_kernels.library import Library
from kiln_kernels.ops.catalog import Catalog
from kiln_kernels.ops.spec import load_ops
from kiln_kernels.project.test_matrix import load_kernel_list
from kiln_kernels.vendor.manifest import migrated
from kiln_kernels.vendor.selection import Choice


def test_the_header_and_the_package_have_one_version():
    assert f'KILN_VERSION_STRING "{__version__}"' in (ROOT / "include/kiln.h").read_text()


def names_today(release):
    """Of each of its kernels, by the name that it had."""
    lines = re.findall(r"(?m)^(kiln_\w+) (\S+) (\S+)", (release / "gen/kernels.txt").read_text())
    return {
        name: name if "_x" in name else f"kiln_{family.replace('-', '_')}_ukernel__{isa}"
        for name, family, isa in lines
    }


def stored_choice(manifest):
    values = json.loads(manifest.read_text())
    return {key: values[key] for key in values.keys() - {"kiln_version", "files"}}


def update(kiln, manifest):
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 1
    status, printed = kiln("vendor", "--manifest", manifest)
    assert status == 0, printed
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 0


@pytest.mark.parametrize("layout", [[], only_full(["--split"])])
def test_a_folder_vendored_by_a_release_updates(release, layout, tmp_path, monkeypatch, kiln):
    monkeypatch.chdir(tmp_path)
    old_kiln = release / "scripts/kiln"
    # The second is called what a product's kernel was.
    own = ["f32-gate", "i8-gemm-sse2-4x8"]
    for name in own:
        run(old_kiln, "new", name)
    families = ["f32-gemm"]
    if (release / "templates/new/row").exists():
        run(old_kiln, "new", "--row", "f32-center")
        own.append("f32-center")
        families += ["f32-gemm-dot", "f32-conv2d", "linear-q4_0"]
    tuned = "kiln_f32_gate_ukernel__sse2_x12"
    Path("tuning.toml").write_text(f'version = 1\ndefaults = ["{tuned}"]\n')
    products = [next(release.glob(f"gen/{each}/{each}-sse2-*.c")).name for each in families]
    others = [*own, "qu8-vmul", "f32-vexp-sse2-x4.c", "kiln_f32_vtanh_ukernel__sse2_x4"]
    options = ["--isa=scalar,sse2", "--tuning=tuning.toml", "--selftest", *layout]
    run(old_kiln, "vendor", *products, *others, *options, "-o", "copy")

    manifest = Path("copy/kiln.manifest.json")
    before = stored_choice(manifest)
    update(kiln, manifest)
    kernels = {each: f"kiln_{each.replace('-', '_')}_ukernel__sse2" for each in families}
    assert stored_choice(manifest) == before | {"names": sorted([*others, *kernels.values()])}
    run("cc", *Path("copy").glob("*.c"), "-lm")
    printed = run("./a.out").stdout
    for family, kernel in (kernels | {"f32-gate": tuned}).items():
        assert f"chosen   {family}: {kernel}\n" in printed
    for name in own:
        assert f"ok       {name}\n" in printed


def test_an_update_removes_the_file_of_a_renamed_kernel(release, tmp_path, kiln):
    old = "kiln_f32_gemm_ukernel__scalar_4x2"
    choice = [old, "f32-gemm-scalar-4x2", "--isa=scalar", "--split", "-o", tmp_path]
    run(release / "scripts/kiln", "vendor", *choice)
    assert (tmp_path / f"{old}.c").exists()
    update(kiln, tmp_path / "kiln.manifest.json")
    new = "kiln_f32_gemm_ukernel__scalar"
    assert [path.stem for path in tmp_path.glob("*_ukernel__*")] == [new]
    assert stored_choice(tmp_path / "kiln.manifest.json")["names"] == [new]


def test_a_tuning_file_and_a_report_of_a_release_load(release, tmp_path, monkeypatch, kiln):
    monkeypatch.chdir(tmp_path)
    old_kiln = release / "scripts/kiln"
    run(old_kiln, "tune", "f32-vmul", "--isa=scalar", "--emit=tune.c")
    run("cc", "tune.c", "-lm")
    # A winner by far, so that the file has a choice to lose.
    winner = "kiln_f32_vmul_ukernel__scalar_x6"
    report = re.sub(rf"(?<={winner} = ).*", str([1e-6] * 7), run("./a.out").stdout)
    Path("report.txt").write_text(report)
    run(old_kiln, "tune", "--read=report.txt")
    assert kiln("tune", "--read=report.txt", "-o", "today.toml")[0] == 0
    for file in ["kiln-tuning.toml", "today.toml"]:
        assert kiln("vendor", "f32-vmul", "--isa=scalar", "--tuning", file)[0] == 0
        assert stored_choice(Path("kiln.manifest.json"))["tuned"] == [winner]
        assert f"{winner}(" in Path("kiln.c").read_text()


def test_the_specs_of_a_release_are_those_that_are_tested_today(release):
    """test_own_ops.py runs them. They have every key and word of their versions."""
    specs = list(release.glob("test/python/formats/v*-op/*"))
    assert specs
    for path in specs:
        assert (ROOT / path.relative_to(release)).read_bytes() == path.read_bytes()


def test_a_manifest_may_name_every_op_and_kernel_of_a_release(release):
    library = Library(ROOT)
    catalog = Catalog(library, load_ops(library))
    assert {path.parent.name for path in release.glob("src/*/spec.toml")} <= catalog.ops.keys()
    checked_in = load_kernel_list(ROOT)
    for old, new in names_today(release).items():
        file = old.removeprefix("kiln_").replace("_ukernel_", "").replace("_", "-")
        file = re.sub(r"(?<=linear-q\d)-", "_", file)
        for name in [old] if old == new else [old, file, f"{file}.c"]:
            choice = Choice("kiln", (name,), (), False, (), False, False, False, ())
            assert migrated(choice, catalog).names == (new,)
        assert new in checked_in or catalog.variant(new).name == new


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
