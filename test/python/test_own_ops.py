"""Users' own ops: `kiln new`, `kiln test`, and their folders in the other commands."""

import re
import shutil
from pathlib import Path

import pytest
from conftest import QUICK, ROOT, contents, copy_checkout, edit, only_full, run
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kiln_kernels.cli import commands
from kiln_kernels.errors import KilnError
from kiln_kernels.kernels.variants import render_variant, variants_of
from kiln_kernels.library import Library
from kiln_kernels.ops.user_ops import load_user_op

# Between them, these have every key and every word.
STORED_OPS = sorted((ROOT / "test/python/formats").glob("v*-op"))
STRICT = "-Wall -Wextra -Wpedantic -Wshadow -Werror"


@pytest.fixture
def gate(tmp_path, kiln, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert kiln("new", "f32-gate")[0] == 0
    return Path("f32-gate")


@pytest.mark.parametrize("name", ["my_gate", "deep/er/f64-gate", "row"])
def test_a_new_op_passes_as_it_is(name, tmp_path, kiln):
    assert kiln("new", *["--row"] * (name == "row"), tmp_path / name)[0] == 0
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
        only_full("aarch64-linux-gnu-gcc -static", "qemu-aarch64", {"neon", "neonfma", "sve"}),
        only_full("arm-linux-gnueabihf-gcc -static", "qemu-arm", {"neon"}),
        only_full(
            "clang-19 --target=riscv64-linux-gnu -march=rv64gcv -static",
            "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0",
            {"rvv"},
        ),
    ],
)
def test_ops_of_every_version_with_every_word_still_pass(compiler, runner, isas, kiln):
    status, printed = kiln("test", *STORED_OPS, "--cc", f"{compiler} {STRICT}", "--runner", runner)
    assert status == 0, printed
    assert isas <= set(re.findall(r"ok +\w+_ukernel__(\w+)_x", printed))


def test_a_new_op_passes_under_an_emulator(gate, kiln):
    tools = ["--cc", f"aarch64-linux-gnu-gcc -static -O1 {STRICT}", "--runner", "qemu-aarch64"]
    status, printed = kiln("test", gate, *tools)
    assert status == 0, printed
    assert {"neon", "neonfma", "sve"} <= set(re.findall(r"ok +\w+_ukernel__(\w+)_x", printed))


def test_every_stable_word_is_listed_and_in_those_ops(kiln):
    words = re.findall(r"(?m)^(\w+)\(", kiln("list", "--words")[1])
    assert {"sigmoid", "select"} < set(words)
    for word in words:
        assert f"{word}(" in "".join((op / "spec.toml").read_text() for op in STORED_OPS)
        assert f"`{word}(" in (ROOT / "docs/vocabulary.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gate + c", "gate - c", "it misses a known answer: a = 4, b = 0, c = 3 gives -1, not 5"),
        ("sigmoid(b)", 'sigmoid(b, precision="fast")', "it exceeds its bound of 3e-06"),
        # These are right between -8 and 8.
        ("sigmoid(b)", "sigmoid(select(abs(b) < 3e38, b, 0 * b))", "it exceeds its bound"),
        ("sigmoid(b)", "exp(b) / (1 + exp(b))", "nan, not"),
        ("sigmoid(b)", "sigmoid(select(b < 1e9, b, 1e9))", "b = nan"),
    ],
)
def test_a_wrong_formula_fails_with_its_inputs(gate, kiln, old, new, message):
    edit(gate / "formula.txt", old, new)
    status, printed = kiln("test", gate, *QUICK)
    assert status == 1
    assert message in printed.replace("-nan", "nan")
    assert "\n0 passed" in printed


def test_formulas_as_people_write_them(gate, kiln):
    (gate / "formula.txt").write_text(
        "# Names may be those of words and of macros.\n"
        "  sigmoid = sigmoid(b);  // As in C.\n"
        "INT32_MAX = .5\n"
        "a = a * 2. * INT32_MAX\n"
        "y = (a * sigmoid\n     + c + 0 * sigmoid(-1e-7))\n"
    )
    assert kiln("test", gate, *QUICK)[0] == 0


def test_a_reused_list_does_not_double_the_code(gate, kiln):
    doubling = "p = [polynomial(a, p) + polynomial(b, p)]\n"
    (gate / "formula.txt").write_text(f"p = [a] + []\n{doubling * 16}y = polynomial(c, p)")
    assert kiln("vendor", gate, "--isa", "scalar")[0] == 0
    assert Path("kiln.c").stat().st_size < 100_000


def test_references_may_share_names_and_a_header(gate, kiln):
    Path("common.h").write_text(
        "#pragma once\n#define ONE 1\nstatic double one(void) { return ONE; }\n"
    )
    edit(gate / "reference.c", "<math.h>", '<math.h>\n#include "../common.h"')
    edit(gate / "reference.c", "(1 +", "(one() +")
    shutil.copytree(gate, "other")
    edit(Path("other/reference.c"), "f32_gate", "other")
    assert kiln("test", gate, "other", "--cc", f"{QUICK[1]} {STRICT}")[0] == 0


def test_an_exact_variant_comes_without_dispatch(gate, kiln):
    assert kiln("vendor", gate, "kiln_f32_gate_ukernel__neon_x8")[0] == 0
    assert "cpu_detect" not in Path("kiln.c").read_text()
    assert "kiln_f32_gate_ukernel__neon_x8(" in Path("kiln.c").read_text()
    assert kiln("vendor", "--manifest", "kiln.manifest.json", "--check")[0] == 0


def test_a_read_past_the_buffer_fails(gate, kiln, tmp_path, monkeypatch):
    root = copy_checkout(tmp_path / "broken", [])
    old = "const __m128 front = _mm_unpacklo_ps(_mm_load_ss(from),"
    edit(root / "templates/isa/sse2.toml", old, f"(void)((const volatile float*)from)[count];{old}")
    monkeypatch.setattr(commands, "ROOT", root)
    status, printed = kiln("test", gate, *QUICK)
    assert status == 1
    assert "FAILED   kiln_f32_gate_ukernel__sse2_x8: it crashed in the kernel" in printed
    assert re.search(r"with signal 11: n = [123]\n", printed)
    assert "ok       kiln_f32_gate_ukernel__scalar_x1" in printed


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "formula.txt",
            "sigmoid",
            "sigmod",
            ":1: no word is called 'sigmod' (did you mean 'sigmoid'?)",
        ),
        ("formula.txt", "sigmoid", "fmaxf", "(did you mean 'max'?)"),
        ("formula.txt", "sigmoid", "Tanh", "(did you mean 'tanh'?)"),
        ("formula.txt", "sigmoid", "pow2", ":1: no word is called 'pow2' (the nearest is '"),
        ("formula.txt", "sigmoid", "sum", ':1: sum needs shape = "row" in the spec'),
        ("formula.txt", "sigmoid", "smallest", ':1: smallest needs shape = "row" in the spec'),
        ("formula.txt", "sigmoid", "min", "expected min(a, b); over a row, write smallest(x)"),
        ("formula.txt", "* gate", "* slope", "or list it in the spec's `inputs` or `scalars`"),
        ("spec.toml", "scalars =", "optional =", ":6: key 'optional': only ops under Kiln's src/"),
        ("formula.txt", "sigmoid", "mean", "'mean'; over a row, write sum(x) / n"),
        ("formula.txt", "sigmoid", "max", "expected max(a, b); over a row, write largest(x)"),
        ("formula.txt", "sigmoid", "argmax", "'argmax', and none has that meaning"),
        ("formula.txt", "sigmoid", "sinh", "'sinh', and none has that meaning"),
        ("formula.txt", "y =", "p = [1]\n" + "p = p + p\n" * 40 + "y =", "the limit of 10,000"),
        ("formula.txt", "y =", "p = [1]\np = [p, p]\ny =", ":3: a list cannot hold a list"),
        ("formula.txt", "+ c", "+ 1 / 0", ":2: float division by zero"),
        ("formula.txt", "* gate", "* gat", ":2: 'gat' is undefined (did you mean 'gate'?)"),
        ("formula.txt", "* gate", "* stage", ":2: 'stage' is undefined"),
        ("formula.txt", "+ c", "+ (c", ":2: '(' was never closed"),
        ("formula.txt", "(b)", "(b, c)", ':1: expected sigmoid(x, precision="full")'),
        ("formula.txt", "(b)", "", ":1: sigmoid must be called"),
        ("formula.txt", "(b)", '(b, precison="fast")', ":1: expected sigmoid(x, precision="),
        ("formula.txt", "(b)", '(b, precision="quick")', ':1: sigmoid\'s precision is "full" or'),
        ("formula.txt", "(b)", '("abort()")', ":1: a formula has only names, numbers"),
        ("formula.txt", "+ c", "+ 0.5f", ":2: numbers have no suffix"),
        ("formula.txt", "+ c", "+ 1e39", ":2: 1e+39 is not a finite f32"),
        ("formula.txt", "+ c", "+ 9 ** 9 ** 99", ":2: a formula has only"),
        ("formula.txt", "+ c", "+ c[0]", ":2: a formula has only"),
        ("formula.txt", "+ c", "> 0 ? a : c", ":2: write select("),
        ("formula.txt", "+ c", "+ select(0 < c < 1, a, c)", ":2: write select("),
        ("formula.txt", "+ c", "+ polynomial(c, [])", ":2: polynomial needs a list"),
        ("formula.txt", "+ c", "+ select(a == c, 0, 1)", ":2: vectors are compared only by"),
        ("formula.txt", "+ c", "< c", ":2: the output 'y' needs a value of kind 'real', not mask"),
        ("formula.txt", "+ c", "+ c" * 5000, ":2: the expression is too long"),
        ("formula.txt", "+ c", "+ c" * 300, ":2: the expression is too long"),
        ("formula.txt", "y =", "z =", ":2: the output 'y' is never set"),
        ("formula.txt", "y =", "float y =", ":2: expected 'name = expression'"),
        ("formula.txt", "y =", "{% for j in [1] %}\ny =", ":2: invalid syntax"),
        ("formula.txt", "y =", "a = a\n" * 4000 + "y =", ": the formula is past the limit"),
        ("reference.c", "double a", "float a", ":4: to match the spec, it must define"),
        ("reference.c", "double a, double b", "double b, double a", ":4: to match the spec"),
        ("spec.toml", "version = 2", "version = 3", ":2: key 'version': this Kiln reads version 1"),
        ("spec.toml", "version = 2", 'version = 1\nshape = "row"', "'shape': it needs version = 2"),
        ("spec.toml", "scalars =", "results =", ":6: key 'results': it needs shape = \"row\""),
        ("spec.toml", "scalars = []", 'shape = "matmul"', "'matmul' is not one of map, row"),
        ("spec.toml", "scalars =", "scalar =", ":6: key 'scalar': unknown key (did you mean"),
        ("spec.toml", "scalars =", "needs =", ":6: key 'needs': unknown key"),
        ("spec.toml", '"f32"', '"qu8"', ":4: key 'type': 'qu8' is not one of f32, f64"),
        ("spec.toml", '"c"]', '"lambda"]', ":5: key 'inputs': the name 'lambda' is reserved"),
        ("spec.toml", '"absolute" }', '"abs" }', ":10: key 'error.unit'"),
        ("spec.toml", "{ a = [", "{ x = [", ":14: key 'test.domain.x': unknown key"),
        ("spec.toml", "c = 3, ", "", ":15: key 'test.examples[0].c': it is missing"),
        (
            "spec.toml",
            'formula_file = "formula.txt"',
            'formula = """\n\ny = tan(a)"""',
            ":10: no word is called 'tan'",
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


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "formula.txt",
            "sum(x) / n",
            "x / n",
            ":2: the result 'mean' must be one value for the row",
        ),
        ("formula.txt", "mean", "average", "the result 'mean' is never set"),
        (
            "formula.txt",
            "sum(x) /",
            "sum(x < 1) /",
            ":2: sum needs a value of kind 'real', not mask",
        ),
        ("formula.txt", "sum(x) /", "sum(x) + " * 12 + "sum(x) /", "at most 12 sums and maxima"),
        ("spec.toml", '"f32"', '"f64"', "key 'type': a row op must be f32"),
        ("spec.toml", "[-2, -1, 3]", "3", "list one value for the row in `results` instead"),
        ("formula.txt", "y = x", "y = 1", "'y' is one value for the row: list it in `results`"),
        ("spec.toml", '["strength"]', '["n"]', "the name 'n' is reserved"),
        ("spec.toml", "[-2, -1, 3]", "[-2, -1]", "examples[0].y': expected as many numbers as 'x'"),
        (
            "reference.c",
            "double* mean",
            "double mean",
            "it must define void row_reference(size_t n",
        ),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_in_a_row_op_is_named(tmp_path, kiln, file, old, new, message):
    assert kiln("new", "--row", tmp_path / "row")[0] == 0
    edit(tmp_path / "row" / file, old, new)
    status, printed = kiln("test", tmp_path / "row")
    assert (status, str(tmp_path / "row" / file) in printed) == (2, True)
    assert message in printed


def test_version_1_may_use_later_words_as_names(gate, kiln):
    edit(gate / "spec.toml", "version = 2", "version = 1")
    (gate / "formula.txt").write_text(
        "n = b\nsqrt = sigmoid(n)\nlog = a * sqrt\nsum = c\ny = log + sum"
    )
    assert kiln("test", gate, *QUICK)[0] == 0


def test_a_word_of_f32_alone_is_refused_in_f64(tmp_path, kiln):
    assert kiln("new", tmp_path / "f64-op")[0] == 0
    edit(tmp_path / "f64-op/formula.txt", "sigmoid", "log")
    assert "formula.txt:1: log exists only in f32" in kiln("test", tmp_path / "f64-op")[1]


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
    (gate / "formula.txt").write_text(f"y = {line}{')' * (line.count('(') - line.count(')'))}")
    try:
        family, isa = load_user_op(LIBRARY, gate).families[0], LIBRARY.isas["scalar"]
        assert "y_[i] = " in render_variant(LIBRARY, variants_of(family, isa)[-1]).functions
    except KilnError as error:
        assert re.match(r"f32-gate/formula.txt:\d+: ", str(error))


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
    edit(gate / "formula.txt", "+ c", "- c")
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
    assert "const float* c_, float* y_" in Path("copy/kiln.h").read_text()
    assert "hides an op that lstm needs" in kiln("vendor", "f32-vmul", "lstm", "-o", "copy")[1]


def test_kilns_own_ops_pass_too(kiln):
    ops = ["f32-softmax", "f32-vgelu", "qs8-quantize", "qs8-dequantize", "qu8-vmulc", "qu8-vadd"]
    status, printed = kiln("test", *ops, *QUICK)
    assert status == 0, printed
    assert all(f"ok       kiln_{op.replace('-', '_')}_" in printed for op in ops)
