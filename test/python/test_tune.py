"""`kiln tune`. No test depends on how fast anything runs: decisions are fed made-up times."""

import re
import tomllib

import pytest
from conftest import ROOT, contents, copy_checkout, edit, run
from hypothesis import given
from hypothesis import strategies as st

from kiln_kernels.tune.report import NOISE_FLOOR, ROUNDS, compare

VERSION_1 = ROOT / "test/python/formats/v1-tuning.toml"
SCALAR = "kiln_f32_vmul_ukernel__scalar_x"
RIVAL = f"{SCALAR}7"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def default():
    return re.search(rf"{SCALAR}\d+", (ROOT / "gen/kernels.txt").read_text())[0]


def report(times):
    lines = [f"times.{name} = {list(rounds)}" for name, rounds in times.items()]
    return "\n".join(["version = 1", "size = 2048", *lines, "complete = true", ""])


def defaults_in(folder):
    return tomllib.loads((folder / "kiln-tuning.toml").read_text())["defaults"]


def test_tuning_here_writes_a_file_that_vendor_accepts(tmp_path, kiln):
    status, printed = kiln("tune", "f32-vmul", "--cc", "cc -O0 -DKILN_WITHOUT_AVX", "--size", "99")
    assert status == 0
    assert re.search(r"f32-vmul: sse2_x\d+ takes .* ns/element", printed)
    assert kiln("vendor", "f32-vmul", "--tuning", "kiln-tuning.toml")[0] == 0
    before = contents(tmp_path)
    status, printed = kiln("tune", "f32-vmul")
    assert (status, contents(tmp_path)) == (2, before)
    assert "--force" in printed


def test_an_emitted_program_runs_on_a_board_and_leaves_out_a_wrong_candidate(tmp_path, kiln):
    ops = ["f32-vmul", "qu8-vmul"]
    assert kiln("tune", *ops, "--isa", "neon", "--size", "99", "--emit", "tune.c")[0] == 0
    broken = "kiln_f32_vmul_ukernel__neon_x24"
    assert broken not in (ROOT / "gen/kernels.txt").read_text()
    start = re.search(rf"void {broken}\(.*?\{{", (tmp_path / "tune.c").read_text(), re.DOTALL)[0]
    edit(tmp_path / "tune.c", start, f"{start} b = a;")
    strict = ["-std=c99", "-D_POSIX_C_SOURCE=200809L", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run("arm-linux-gnueabihf-gcc", *strict, "-static", "tune.c", "-lm")
    result = run("qemu-arm", "-cpu", "cortex-a15", tmp_path / "a.out")
    parsed = tomllib.loads(result.stdout)
    assert list(parsed["wrong"]) == [broken]
    assert broken not in parsed["times"]
    assert "kiln_f32_vmul_ukernel__neon_x32" in parsed["times"]

    # As a serial console delivers it.
    (tmp_path / "report.txt").write_text(result.stderr + result.stdout, newline="\r\n")
    status, printed = kiln("tune", "--read", "report.txt")
    assert status == 0
    assert f"{broken} is wrong" in printed
    assert "qu8-vmul-rndnu: neon_" in printed
    assert broken not in defaults_in(tmp_path)


@pytest.mark.parametrize(
    ("rival_times", "wins"),
    [
        ([0.9] * 7, True),
        ([0.9] * 6 + [5.0], True),  # One interruption.
        ([0.99] * 7, False),  # Steady, but within what code layout changes.
        ([0.8, 0.8, 0.9, 0.9, 0.9, 1.1, 1.1], False),
        ([1.2] * 7, False),
    ],
)
def test_a_default_changes_only_when_the_gain_exceeds_the_noise(
    tmp_path, kiln, default, rival_times, wins
):
    (tmp_path / "report.txt").write_text(report({default: [1.0] * 7, RIVAL: rival_times}))
    assert kiln("tune", "--read", "report.txt")[0] == 0
    assert defaults_in(tmp_path) == ([RIVAL] if wins else [])


rounds = st.lists(st.floats(0.5, 2), min_size=ROUNDS, max_size=ROUNDS)


@given(rounds, rounds, st.floats(0.1, 1))
def test_a_winner_was_faster_in_all_rounds_but_one(old, new, scale):
    new = [time * scale for time in new]
    gain, noise = compare(old, new)
    assert noise >= NOISE_FLOOR
    assert gain <= noise or sum(b < a for a, b in zip(old, new, strict=True)) >= ROUNDS - 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("complete = true", "", "cut short"),
        ("version = 1", "version = 7", "reads version 1, not 7"),
        ("version = 1", "Segmentation fault", "line 1"),
        ("[0.5,", "[0.0,", "7 times above zero"),
        ("[0.5,", "[nan,", "7 times above zero"),
        ("[0.5,", f"[{10**400},", "expected a number"),
        ("[0.5,", "[", "7 times above zero"),
        (RIVAL, "kiln_f32_vmul_ukernel__z80_x1", "no op or variant"),
        ("times.DEFAULT", "# times.DEFAULT", "was not timed"),
        ("times.", "# ", "has no times"),
    ],
)
def test_a_bad_report_is_named_and_writes_nothing(tmp_path, kiln, default, old, new, message):
    text = report({"DEFAULT": [1.0] * 7, RIVAL: [0.5] * 7}).replace(old, new)
    (tmp_path / "report.txt").write_text(text.replace("DEFAULT", default))
    status, printed = kiln("tune", "--read", "report.txt")
    assert (status, list(contents(tmp_path))) == (2, [tmp_path / "report.txt"])
    assert message in printed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["f32-vmull"], "did you mean 'f32-vmul'?"),
        (["gemm"], "nothing to tune"),
        (["f32-vmul", "--size", "0"], "--size must be from 1"),
        (["f32-vmul", "--size", str(1 << 40)], "--size must be from 1"),
        (["f32-vmul", "--cc", "no-such-compiler"], "no-such-compiler: No such file"),
        (["f32-vmul", "--cc", "false; touch made"], "false;: No such file"),
        (["f32-vmul", "--cc", "false"], "failed to build"),
        (["f32-vmul", "--cc", "'"], "is not a command"),
        (["f32-vmul", "--read", "report.txt"], "cannot be combined with --read"),
        ([], "give one of"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(tmp_path, kiln, arguments, message):
    status, printed = kiln("tune", *arguments)
    assert (status, contents(tmp_path)) == (2, {})
    assert message in printed


def test_a_version_1_file_sets_the_defaults_of_vendor_and_outlives_its_deletion(tmp_path, kiln):
    tuning = tmp_path / "tuning.toml"
    tuning.write_bytes(b"\xef\xbb\xbf" + VERSION_1.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert kiln("vendor", "f32-vmul", "--isa", "sse2", "--tuning", tuning, "--selftest")[0] == 0
    run("cc", "kiln.c", "kiln_selftest.c", "-lm")
    printed = run(tmp_path / "a.out").stdout
    assert "chosen   f32-vmul: kiln_f32_vmul_ukernel__sse2_x12\n" in printed
    assert f"ok       {SCALAR}1\n" in printed
    tuning.unlink()
    assert kiln("vendor", "--manifest", "kiln.manifest.json", "--check")[0] == 0


def test_a_version_1_file_sets_the_defaults_of_generate_and_removes_no_variant(tmp_path, kiln):
    root = copy_checkout(tmp_path / "checkout", ["f32-vmul"])
    assert kiln("generate", "--root", root, "--tuning", VERSION_1)[0] == 0
    table = (root / "gen/f32-vmul/f32-vmul-dispatch.c").read_text()
    assert re.search(r"sse2_x\d+", table)[0] == "sse2_x12"
    assert re.search(r"scalar_x\d+", table)[0] == "scalar_x1"
    checked_in = {path.name for path in ROOT.glob("gen/f32-vmul/*")}
    assert checked_in < {path.name for path in root.glob("gen/f32-vmul/*")}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "reads version 1, not 2"),
        ("defaults", "default", "did you mean 'defaults'?"),
        ("sse2_x12", "sse2_x13", "no op or variant is called"),
        ("scalar_x1", "sse2_x20", "cannot both be the default"),
    ],
)
def test_a_bad_tuning_file_is_named(tmp_path, kiln, old, new, message):
    (tmp_path / "tuning.toml").write_text(VERSION_1.read_text().replace(old, new))
    status, printed = kiln("vendor", "f32-vmul", "--tuning", "tuning.toml")
    assert (status, list(contents(tmp_path))) == (2, [tmp_path / "tuning.toml"])
    assert "tuning.toml" in printed
    assert message in printed


def test_tuning_an_op_with_one_variant_for_each_isa_only_adds_one(tmp_path, kiln):
    root = copy_checkout(tmp_path / "checkout", ["f32-vmul"])
    edit(root / "src/f32-vmul/spec.toml", "cost =", "default_tiles_only = true\ncost =")
    assert kiln("generate", "--root", root)[0] == 0
    before = set(root.glob("gen/f32-vmul/*-sse2-*"))
    assert kiln("generate", "--root", root, "--tuning", VERSION_1)[0] == 0
    added = root / "gen/f32-vmul/f32-vmul-sse2-x12.c"
    assert set(root.glob("gen/f32-vmul/*-sse2-*")) == before | {added}
    assert len(before) == 1
