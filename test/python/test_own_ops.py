"""Users' own ops: `kiln new`, `kiln test`, and their folders in the other commands."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, contents, copy_checkout, edit, run
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kiln_kernels import commands
from kiln_kernels.errors import KilnError
from kiln_kernels.library import Library
from kiln_kernels.own_ops import load_own_op
from kiln_kernels.variants import Variant, render_variant, tiles_of

EVERY_WORD = ROOT / "test/python/formats/v1-op"
QUICK = ["--cc", "cc -O1 -DKILN_WITHOUT_AVX"]
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"


@pytest.fixture
def gate(tmp_path, kiln, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert kiln("new", "f32-gate")[0] == 0
    return Path("f32-gate")


@pytest.mark.parametrize("name", ["my_gate", "deep/er/f64-gate"])
def test_a_new_op_passes_as_it_is(name, tmp_path, kiln):
    assert kiln("new", tmp_path / name)[0] == 0
    status, printed = kiln("test", tmp_path / name, "--cc", f"cc -std=c99 {STRICT}")
    assert status == 0, printed
    assert {"scalar", "sse2"} <= set(re.findall(r"ok +\w+_ukernel__(\w+)_x", printed))
    assert re.search(r"Not run.*neon", printed)


def test_the_docs_show_what_kiln_new_writes(gate):
    page = (ROOT / "docs/your-own-op.md").read_text()
    for path in gate.iterdir():
        assert path.read_text() in page


@pytest.mark.parametrize(
    ("compiler", "runner", "isas"),
    [
        ("cc", "env", {"sse2"}),
        ("aarch64-linux-gnu-gcc -static", "qemu-aarch64", {"neon", "neonfma", "sve"}),
        ("arm-linux-gnueabihf-gcc -static", "qemu-arm", {"neon"}),
        (
            "clang-19 --target=riscv64-linux-gnu -march=rv64gcv -static",
            "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0",
            {"rvv"},
        ),
    ],
)
def test_a_version_1_op_with_every_word_still_passes(compiler, runner, isas, kiln):
    status, printed = kiln("test", EVERY_WORD, "--cc", f"{compiler} {STRICT}", "--runner", runner)
    assert status == 0, printed
    assert isas <= set(re.findall(r"ok +\w+_ukernel__(\w+)_x", printed))


def test_every_stable_word_is_listed_and_in_that_op(kiln):
    words = re.findall(r"(?m)^(\w+)\(", kiln("list", "--words")[1])
    assert {"sigmoid", "select"} < set(words)
    for word in words:
        assert f"{word}(" in (EVERY_WORD / "spec.toml").read_text()
        assert f"`{word}(" in (ROOT / "docs/vocabulary.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gate + c", "gate - c", "it misses a known answer: a = 4, b = 0, c = 3 gives -1, not 5"),
        ("sigmoid(b)", 'sigmoid(b, precision="fast")', "it exceeds its bound of 3e-06"),
        # These two are right between -8 and 8.
        ("sigmoid(b)", "exp(b) / (1 + exp(b))", "nan, not"),
        ("sigmoid(b)", "sigmoid(select(b < 1e9, b, 1e9))", "b = nan"),
    ],
)
def test_a_wrong_formula_fails_with_its_inputs(gate, kiln, old, new, message):
    edit(gate / "formula.j2", old, new)
    status, printed = kiln("test", gate, *QUICK)
    assert status == 1
    assert message in printed.replace("-nan", "nan")
    assert "\n0 passed" in printed


def test_a_read_past_the_buffer_fails(gate, kiln, tmp_path, monkeypatch):
    root = copy_checkout(tmp_path / "broken", [])
    old = "const __m128 front = _mm_unpacklo_ps(_mm_load_ss(from),"
    edit(root / "templates/isa/sse2.toml", old, f"(void)((const volatile float*)from)[count];{old}")
    monkeypatch.setattr(commands, "ROOT", root)
    status, printed = kiln("test", gate, *QUICK)
    assert status == 1
    assert "FAILED   kiln_f32_gate_ukernel__sse2_x8: it crashed" in printed
    assert "ok       kiln_f32_gate_ukernel__scalar_x1" in printed


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("formula.j2", "sigmoid", "sigmod", ":2: 'sigmod' is undefined (did you mean 'sigmoid'?)"),
        ("formula.j2", "sigmoid", "fmaxf", ":2: 'fmaxf' is undefined (did you mean 'max'?)"),
        ("formula.j2", "sigmoid", "Tanh", "(did you mean 'tanh'?)"),
        ("formula.j2", "sigmoid", "pow2", ":2: 'pow2' is undefined (did you mean '"),
        ("formula.j2", "* gate", "* gat", ":3: 'gat' is undefined (did you mean 'gate'?)"),
        ("formula.j2", "(b)", "(b", ":2: expected a whole expression"),
        ("formula.j2", "(b)", "(b, c)", ":2: sigmoid takes (x)"),
        ("formula.j2", "(b)", "", ":3: mul needs a value of kind 'real', not a word"),
        ("formula.j2", "(b)", '(b, precison="fast")', ":2: sigmoid has no option 'precison'"),
        ("formula.j2", "(b)", '(b, precision="quick")', ':2: sigmoid\'s precision is "full" or'),
        ("formula.j2", "(b)", '("abort()")', ":2: sigmoid needs a value of kind 'real'"),
        ("formula.j2", "+ c", "+ 0.5f", ":3: numbers have no suffix: write 0.5"),
        ("formula.j2", "+ c", "+ c ** 2", ":3: ** takes only numbers"),
        ("formula.j2", "+ c", "+ 9 ** (9 ** 99)", ":3: math range error"),
        ("formula.j2", "+ c", "+ polynomial(c, [])", ":3: polynomial needs a list"),
        ("formula.j2", "+ c", "+ select(a == c, 0, 1)", ":3: vectors are compared only by"),
        ("formula.j2", "+ c", "< c", ":3: the output 'y' needs a value of kind 'real', not mask"),
        ("formula.j2", "+ c", "+ c" * 5000, ":3: the expression is too long"),
        ("formula.j2", "y =", "z =", ":3: the output 'y' is never set"),
        ("formula.j2", "y =", "float y =", ":3: expected 'name = expression'"),
        ("formula.j2", "y =", "a = a\n" * 600 + "y =", ": the formula is past the limit of 500"),
        ("spec.toml", "version = 1", "version = 2", ":2: key 'version': this Kiln reads version 1"),
        ("spec.toml", "scalars =", "scalar =", ":6: key 'scalar': unknown key (did you mean"),
        ("spec.toml", "scalars =", "needs =", ":6: key 'needs': unknown key"),
        ("spec.toml", '"f32"', '"qu8"', ":4: key 'type': 'qu8' is not one of f32, f64"),
        ("spec.toml", '"c"]', '"linux"]', ":5: key 'inputs': the name 'linux' is already taken"),
        ("spec.toml", '"absolute" }', '"abs" }', ":10: key 'error.unit'"),
        ("spec.toml", "{ a = [", "{ x = [", ":14: key 'test.domain.x': unknown key"),
        ("spec.toml", "c = 3, ", "", ":15: key 'test.examples[0].c': it is missing"),
        (
            "spec.toml",
            'formula_file = "formula.j2"',
            'formula = """\n\ny = tan(a)"""',
            ":10: 'tan'",
        ),
        (
            "reference.c",
            "f32_gate_ref",
            "gate_ref",
            ": to match the spec, it must define double f32_",
        ),
        ("reference.c", ", double c", "", ":4: to match the spec, it must define"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_gets_its_file_and_line(gate, kiln, file, old, new, message):
    edit(gate / file, old, new)
    status, printed = kiln("test", gate)
    assert status == 2
    assert f"kiln: error: {gate / file}" in printed
    assert message in printed


def test_the_compiler_names_the_line_of_a_bad_reference(gate):
    edit(gate / "reference.c", "exp(-b)", "exp(-d)")
    result = run(ROOT / "scripts/kiln", "test", gate, check=False)
    assert result.returncode == 2
    assert "f32-gate/reference.c:5:" in result.stderr


TOKENS = "a b c y 1 0.5 1e99 none 'x' + - * / ** % < == ( ) [ ] , . = | ~ if else {{ }} {% %} {# \n"
LIBRARY = Library(ROOT)
WORDS = [f"{name}(" for name in LIBRARY.words][:30]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=400)
@given(st.lists(st.sampled_from([*TOKENS.split(" "), *WORDS]), max_size=8))
def test_no_formula_gives_a_traceback(gate, tokens):
    line = " ".join(tokens)
    (gate / "formula.j2").write_text(f"y = {line}{')' * (line.count('(') - line.count(')'))}")
    family, isa = load_own_op(LIBRARY, gate).families[0], LIBRARY.isas["scalar"]
    try:
        assert (
            "y[i] = "
            in render_variant(LIBRARY, Variant(family, isa, tiles_of(family, isa)[-1])).source
        )
    except KilnError as error:
        assert re.match(r"f32-gate/formula.j2:\d+: ", str(error))


def test_files_as_windows_saves_them_give_the_same_copy(gate, kiln):
    assert kiln("vendor", gate, "--selftest", "-o", "copy")[0] == 0
    for path in gate.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert kiln("vendor", gate, "--selftest", "-o", "copy", "--check")[0] == 0
    assert kiln("test", gate, *QUICK)[0] == 0


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("f32-gate", "is not an empty folder"),
        ("f32-vmul", "Kiln already has an op"),
        ("My Op", "lower-case words"),
        ("x" * 49, "at most 48 characters"),
        ("status", "Kiln's own C uses the name kiln_status"),
    ],
)
def test_new_refuses_a_bad_name_and_writes_nothing(gate, kiln, tmp_path, name, message):
    before = contents(tmp_path)
    status, printed = kiln("new", name)
    assert (status, contents(tmp_path)) == (2, before)
    assert message in printed


def test_a_manifest_follows_its_project_and_sees_edits(gate, kiln, tmp_path, monkeypatch):
    shutil.move(gate, "project/ops/f32-gate")
    choice = ["project/ops/f32-gate/", "f32-vtanh", "--prefix", "my", "-o", "project/vendor"]
    assert kiln("vendor", *choice)[0] == 0
    shutil.move("project", "moved")
    monkeypatch.chdir("moved/ops")
    update = ["vendor", "--manifest", "../vendor/my.manifest.json"]
    assert kiln(*update, "--check")[0] == 0
    edit(gate / "formula.j2", "+ c", "- c")
    assert kiln(*update, "--check")[0] == 1
    assert kiln(*update)[0] == 0
    assert str(tmp_path) not in "".join(path.read_text() for path in Path("../vendor").iterdir())


def test_tuning_reaches_the_copy(gate, kiln):
    assert kiln("tune", gate, "--isa", "sse2", "--emit", "tune.c")[0] == 0
    run("cc", "-O1", "tune.c", "-lm")
    Path("report.txt").write_text(run("./a.out").stdout)
    status, printed = kiln("tune", gate, "--read", "report.txt")
    assert (status, "f32-gate: sse2_x16 takes" in printed) == (0, True)
    Path("t.toml").write_text('version = 1\ndefaults = ["kiln_f32_gate_ukernel__sse2_x12"]')
    assert kiln("vendor", gate, "--tuning", "t.toml", "--isa", "sse2", "-o", "copy")[0] == 0
    assert "kiln_f32_gate_ukernel__sse2_x12" in Path("copy/kiln.h").read_text()


def test_an_op_keeps_working_when_kiln_later_takes_its_name(gate, kiln):
    edit(gate / "reference.c", "f32_gate", "f32_vmul")
    gate.rename("f32-vmul")
    assert kiln("vendor", "f32-vmul", "-o", "copy")[0] == 0
    assert "const float* c, float* y" in Path("copy/kiln.h").read_text()
    assert "hides an op that lstm needs" in kiln("vendor", "f32-vmul", "lstm", "-o", "copy")[1]


def test_kilns_own_ops_pass_too(kiln):
    ops = ["f32-softmax", "f32-vgelu", "qs8-quantize", "qs8-dequantize", "qu8-vmulc", "qu8-vadd"]
    status, printed = kiln("test", *ops, *QUICK)
    assert status == 0, printed
    assert all(f"ok       kiln_{op.replace('-', '_')}_" in printed for op in ops)
