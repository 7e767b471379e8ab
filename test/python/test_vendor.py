"""`kiln list` and `kiln vendor` as commands: the manifest, updates, and mistakes."""

import json
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
from conftest import ROOT, contents, edit, run
from hypothesis import given
from hypothesis import strategies as st

from kiln_kernels.errors import KilnError
from kiln_kernels.vendor.amalgam import Amalgam
from kiln_kernels.vendor.manifest import Manifest, digest, read_manifest
from kiln_kernels.vendor.prefix import check_prefix, with_prefix
from kiln_kernels.vendor.selection import Choice

SMALL = ["f32-vmul", "--isa", "sse2", "--prefix", "my"]


@pytest.fixture
def manifest(tmp_path, kiln):
    assert kiln("vendor", *SMALL, "--selftest", "-o", tmp_path / "copy")[0] == 0
    return tmp_path / "copy/my.manifest.json"


def change_manifest(manifest, **values):
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | values))


def test_list_agrees_with_the_checked_in_kernels(kiln):
    status, printed = kiln("list")
    assert status == 0
    ops = {path.name for path in ROOT.glob("gen/*/") if path.is_dir()}
    assert set(re.findall(r"^\S+", printed, re.MULTILINE)) == ops
    assert re.search(r"(?m)^linear-q4_0 +\(KILN_STORAGE_Q4_0 for the functions of linear", printed)
    assert re.search(r"(?m)^f32-gemm-dot +\(a part of f32-gemm\)", printed)
    (op,) = json.loads(kiln("list", "--json", "qu8-vmul")[1])["ops"]
    assert "kiln_qu8_vmul_params_init" in op["functions"]
    variants = [variant for family in op["families"] for variant in family["variants"]]
    checked_in = re.findall(r"kiln_qu8_vmul_\w+", (ROOT / "gen/kernels.txt").read_text())
    assert [variant["name"] for variant in variants] == checked_in
    defaults = [variant["isa"] for variant in op["families"][0]["variants"] if variant["default"]]
    assert defaults == list(dict.fromkeys(v["isa"] for v in op["families"][0]["variants"]))
    assert checked_in[0] in kiln("list", "qu8-vmul")[1]


def test_the_default_is_two_files_and_a_manifest_named_kiln(tmp_path, monkeypatch, kiln):
    monkeypatch.chdir(tmp_path)
    assert kiln("vendor", "f32-vmul")[0] == 0
    assert {path.name for path in tmp_path.iterdir()} == {"kiln.c", "kiln.h", "kiln.manifest.json"}


def test_a_current_copy_is_not_touched(manifest, kiln):
    times = {path: path.stat().st_mtime_ns for path in manifest.parent.iterdir()}
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 0
    assert kiln("vendor", "--manifest", manifest)[0] == 0
    assert times == {path: path.stat().st_mtime_ns for path in manifest.parent.iterdir()}


def test_a_version_1_manifest_still_updates_its_copy(tmp_path, kiln):
    manifest = Path(shutil.copy(ROOT / "test/python/formats/v1.manifest.json", tmp_path))
    (tmp_path / "v1.c").write_bytes(b"// From an older Kiln.\n")
    before = contents(tmp_path)
    status, printed = kiln("vendor", "--manifest", manifest, "--check")
    assert (status, contents(tmp_path)) == (1, before)
    assert "v1.c: out of date" in printed
    assert "v1.h: missing" in printed

    assert kiln("vendor", "--manifest", manifest)[0] == 0
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 0
    variants = re.findall(r"v1_f32_(\w+_ukernel__\w+);", (tmp_path / "v1.h").read_text())
    assert {"vsigmoid_ukernel__sse2_x12", "vmul_ukernel__scalar_x1"} < set(variants)
    assert len(variants) == 3
    assert "#define V1_ALWAYS_REPRODUCIBLE" in (tmp_path / "v1.c").read_text()
    assert (tmp_path / "v1_selftest.c").exists()


@pytest.mark.parametrize("name", ["my.c", "my.h", "my_selftest.c"])
def test_an_edited_file_is_replaced_or_removed_only_by_force(manifest, kiln, name):
    edit(manifest.with_name(name), "Do not edit.", "Mine now.")
    before = contents(manifest.parent)
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 1
    status, printed = kiln("vendor", "f32-vadd", *SMALL, "-o", manifest.parent)
    assert (status, contents(manifest.parent)) == (2, before)
    assert f"{name}: edited since it was written" in printed
    assert kiln("vendor", "f32-vadd", *SMALL, "-o", manifest.parent, "--force")[0] == 0
    assert {path.name for path in manifest.parent.iterdir()} == {"my.c", "my.h", manifest.name}
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 0


@pytest.mark.parametrize("name", ["my.h", "my.manifest.json"])
def test_someone_elses_file_is_replaced_only_by_force(tmp_path, kiln, name):
    (tmp_path / name).write_text("precious")
    status, printed = kiln("vendor", *SMALL, "-o", tmp_path)
    assert (status, contents(tmp_path)) == (2, {tmp_path / name: b"precious"})
    assert name in printed
    assert kiln("vendor", *SMALL, "-o", tmp_path, "--force")[0] == 0


def test_a_copied_manifest_does_not_hand_over_another_copys_files(manifest, kiln):
    before = contents(manifest.parent)
    shutil.copy(manifest, manifest.with_name("other.manifest.json"))
    assert kiln("vendor", *SMALL, "--prefix", "other", "-o", manifest.parent, "--force")[0] == 0
    assert before.items() <= contents(manifest.parent).items()


def test_a_copy_as_windows_checks_it_out_is_current(manifest, kiln):
    manifest.write_text(manifest.read_text().replace("\n", "\n\n"))
    for path in manifest.parent.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 0


@pytest.mark.parametrize("folder", ["copy", "new/folder"])
@pytest.mark.parametrize("method", ["write_bytes", "replace"])
@pytest.mark.parametrize("failing_call", [1, 2, 3])
def test_a_failure_leaves_nothing_half_written(
    manifest, tmp_path, monkeypatch, kiln, folder, method, failing_call
):
    original, calls = getattr(Path, method), []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == failing_call:
            raise OSError(28, "No space left on device")
        return original(*arguments)

    before = contents(tmp_path)
    monkeypatch.setattr(Path, method, failing)
    status, printed = kiln("vendor", "f32-vadd", *SMALL, "-o", tmp_path / folder)
    assert (status, contents(tmp_path)) == (2, before)
    assert "No space left" in printed


# Sends a signal just after the given rename. Arguments: the signal, the count, then kiln's own.
SIGNALLED = """
import os, signal, sys
from kiln_kernels.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits SIG_IGN.
number, left = int(sys.argv[1]), int(sys.argv[2])
def replace(*arguments, original=os.replace):
    global left
    original(*arguments)
    if (left := left - 1) == 0:
        os.kill(os.getpid(), number)
os.replace = replace
sys.exit(main(sys.argv[3:]))
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("rename", [1, 2, 3])
def test_an_interrupted_update_leaves_a_whole_copy(manifest, kiln, number, rename):
    names = {path.name for path in manifest.parent.iterdir()}
    command = ["vendor", "f32-vadd", *SMALL, "--selftest", "-o", manifest.parent]
    python = [sys.executable, "-B", "-c", SIGNALLED, int(number), rename]
    assert run(*python, *command, cwd=ROOT / "scripts", check=False).returncode in (130, -number)
    assert names <= {path.name for path in manifest.parent.iterdir()}
    if number == signal.SIGKILL:
        assert kiln(*command)[0] == 0  # No program can act on this one, so a rerun finishes.
    assert kiln("vendor", "--manifest", manifest, "--check")[0] == 0


@pytest.mark.parametrize("name", ["my.h", "my.c", "my.manifest.json"])
def test_a_link_is_written_through_and_keeps_its_mode(manifest, tmp_path, kiln, name):
    link, target = manifest.with_name(name), tmp_path / "elsewhere"
    link.rename(target).chmod(0o440)
    link.symlink_to("../elsewhere")
    assert kiln("vendor", "f32-vadd", *SMALL, "-o", manifest.parent)[0] == 0
    assert link.is_symlink()
    assert "f32-vadd" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o440


def test_two_links_to_one_file_are_refused(tmp_path, kiln):
    for name in ("my.h", "my.c"):
        (tmp_path / name).symlink_to("shared")
    status, printed = kiln("vendor", *SMALL, "-o", tmp_path)
    assert (status, (tmp_path / "shared").exists()) == (2, False)
    assert "is a link to" in printed


@pytest.mark.parametrize(
    ("redirect", "status", "message"),
    [
        (">&-", 0, ""),
        (">&- 2>&- <&-", 0, ""),
        (">/dev/full", 2, "kiln: error: .*No space left on device\n"),
        ("-o $'not-utf-8-\\xff'", 0, ""),
    ],
)
def test_output_that_cannot_be_printed_gives_no_traceback(tmp_path, redirect, status, message):
    script = f'PYTHONIOENCODING=utf-8 "$0" vendor f32-vmul --isa scalar {redirect}'
    result = run("bash", "-c", script, ROOT / "scripts/kiln", cwd=tmp_path, check=False)
    assert result.returncode == status
    assert re.fullmatch(message, result.stderr)
    assert "kiln_f32_vmul(" in next(tmp_path.rglob("kiln.h")).read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["f32-vsigmod"], "did you mean 'f32-vsigmoid'?"),
        (["f32_vsigmoid"], "did you mean 'f32-vsigmoid'?"),
        (["f32-vmul-sse3-x8"], "did you mean 'f32-vmul-sse2-x8'?"),
        (["f32-gemm-avx-4x16.c"], "no tile in its name, so write kiln_f32_gemm_ukernel__avx;"),
        (["kiln_f32_gemm_ukernel__rvv_4x3v"], "so write kiln_f32_gemm_ukernel__rvv;"),
        (["f32-vmul-sse41-x8"], "would only repeat an older ISA's"),
        (["f32-vexp-avx2-x8", "--reproducible"], "is not of class plain"),
        (["f32-vmul", "--isa", "avx-2"], "did you mean 'avx2'?"),
        (["f32-vmul", "--prefix", "my-lib"], "is not a C identifier"),
        (["f32-vmul", "--prefix", "../x"], "is not a C identifier"),
        (["f32-vmul", "--prefix", ""], "is not a C identifier"),
        (["f32-vmul", "--prefix", "int"], "is not a C identifier"),
        (["f32-vmul", "--prefix", "_mm"], "C reserves"),
        (["f32-vmul", "--prefix", "math"], "hides <math.h>"),
        (["f32-vmul", "--prefix", "x" * 33], "limit of 32"),
        (["f32-vmul", "--all"], "name only your own folders"),
        ([], "give one of"),
        (["f32-vmul", "--manifest", "my.manifest.json"], "cannot be combined with --manifest"),
        (["--manifest", "my.manifest.json"], "No such file"),
        (["--manifest", "."], "Is a directory"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, monkeypatch, kiln, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, printed = kiln("vendor", *arguments)
    assert (status, contents(tmp_path)) == (2, {})
    assert message in printed


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"version": 2, "novelty": 1}, "reads version 1, not 2"),
        ({"isa": []}, "did you mean 'isas'?"),
        ({"names": "f32-vmul"}, "key 'names': expected an array"),
        ({"names": []}, "at least one op"),
        ({"prefix": "a b"}, "key 'prefix'"),
        ({"prefix": "other", "files": {}}, "must be called other.manifest.json"),
        ({"files": {"../my.c": ""}}, "writes no file of this name"),
        ({"tuned": ["x" * (1 << 20)]}, "limit of 1 MiB"),
    ],
)
def test_a_bad_manifest_is_named_and_changes_nothing(manifest, kiln, values, message):
    change_manifest(manifest, **values)
    before = contents(manifest.parent)
    status, printed = kiln("vendor", "--manifest", manifest, "--force")
    assert (status, contents(manifest.parent)) == (2, before)
    assert message in printed


prefixes = st.from_regex(r"[A-Za-z][A-Za-z0-9_]{0,8}", fullmatch=True).map(lambda p: f"{p}0")
names = st.lists(st.text(max_size=8), min_size=1, max_size=3).map(tuple)
flags = st.booleans()


@given(st.builds(Choice, prefixes, names, names, flags, names, flags, flags, flags, names))
def test_a_manifest_reads_back_as_written(tmp_path_factory, choice):
    path = tmp_path_factory.getbasetemp() / f"{choice.prefix}.manifest.json"
    written = Manifest(choice, {f"{choice.prefix}.c": digest(b"")})
    path.write_text(written.text())
    assert read_manifest(path) == written


@given(prefixes)
def test_a_prefix_replaces_only_the_start_of_names(prefix):
    check_prefix(prefix)
    renamed = with_prefix("kiln_a(KILN_B, unkiln_c); // Kiln's kiln.h", prefix)
    assert renamed == f"{prefix}_a({prefix.upper()}_B, unkiln_c); // Kiln's {prefix}.h"


def test_a_header_is_merged_once_unless_its_first_copy_may_be_compiled_out(tmp_path):
    header = {tmp_path / "h.h": "#ifndef H\n#define H\nint marker;\n#endif\n"}

    def copies(source):
        source = source.replace("@", '#include "h.h"')
        unit = Amalgam(tmp_path, header | {tmp_path / "a.c": source})
        return unit.merge([tmp_path / "a.c"]).count("marker")

    assert copies("@\n#if A\n@\n#endif\n@\n") == 1
    assert copies("#if A\n@\n@\n#else\n@\n#endif\n@\n") == 3
    with pytest.raises(KilnError, match="includes itself"):
        copies('#include "a.c"\n')


def test_a_recurrent_layer_is_under_20000_lines(tmp_path, kiln):
    assert kiln("vendor", "lstm-layer", "-o", tmp_path)[0] == 0
    assert sum(len(path.read_text().splitlines()) for path in tmp_path.iterdir()) < 20_000


@pytest.mark.parametrize(("op", "has_dots"), [("f32-gemm", True), ("lstm-layer", False)])
def test_dot_kernels_come_only_with_a_product_that_is_named(op, has_dots, tmp_path, kiln):
    assert kiln("vendor", op, "--isa", "sse2", "-o", tmp_path)[0] == 0
    assert ("kiln_f32_gemm_dot_ukernel__sse2" in (tmp_path / "kiln.c").read_text()) == has_dots
