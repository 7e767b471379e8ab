"""No name that a user picks meets one of Kiln's or of C's. Names are drawn from generated code."""

import json
import keyword
import random
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, STRICT, copy_checkout, only_full, run

from kiln_kernels.cli import commands

# As <windows.h>, <complex.h> and GNU C have them.
MACROS = ["-Dsmall=char", "-Dnear=", "-Dcomplex=_Complex", "-DI=1.0i", "-Dunix=1"]
FLAGS = [*STRICT, "-Wshadow", "-DKILN_WITHOUT_AVX"]
# What no generated file need have.
HARD = "small near complex unix template errno let word note kiln a_kiln_b a_my_b my".split()
OPERANDS = ["a", "b", "s", "y", "z", "r"]
TEMPORARIES = ["t", "u", "v", "w"]

SPEC = """version = 2
summary = "Names."
type = "f32"
inputs = ["{a}", "{b}"]
scalars = ["{s}"]
outputs = ["{y}", "{z}"]
formula_file = "formula.txt"
error = {{ bound = 1e-3, unit = "absolute" }}
tiles = {{ scalar = [2], sse2 = [2] }}
"""
# The temporaries are a number, a value for the whole call, and vectors.
MAP = (
    "{t} = 3\n{u} = {s} * {t}\n{v} = {a} * {u}\n{w} = sigmoid({b})\n"
    "{y} = {v} + {w}\n{z} = {w} - {s}"
)
MAP_REFERENCE = """#include <math.h>
void {op}_reference(double p, double q, double c, double* one, double* two) {{
  *one = p * c * 3 + 1 / (1 + exp(-q));
  *two = 1 / (1 + exp(-q)) - c;
}}
"""
ROW = (
    "{t} = 3\n{v} = {a} * {a}\n{u} = 1 / (sum({v}) + 1)\n{w} = {b} * {u}\n"
    "{r} = sum({w}) * {u}\n{y} = {w} * {t} + {r}\n{z} = {a} + {s}"
)
ROW_REFERENCE = """#include <stddef.h>
void {op}_reference(size_t n, const double* p, const double* q, double c, double* one, double* two,
                    double* three) {{
  double squares = 1, total = 0;
  for (size_t i = 0; i < n; i++) squares += p[i] * p[i], total += q[i];
  *three = total / squares / squares;
  for (size_t i = 0; i < n; i++) one[i] = q[i] / squares * 3 + *three, two[i] = p[i] + c;
}}
"""


def write_op(folder, shape, **names):
    names = {name: name for name in OPERANDS + TEMPORARIES} | names
    is_row = shape == "row"
    files = {
        "spec.toml": SPEC + 'shape = "row"\nresults = ["{r}"]\n' * is_row,
        "formula.txt": ROW if is_row else MAP,
        "reference.c": ROW_REFERENCE if is_row else MAP_REFERENCE,
    }
    folder.mkdir()
    for file, text in files.items():
        (folder / file).write_text(text.format(op=folder.name.replace("-", "_"), **names))
    return folder


def identifiers(*files):
    code = re.sub(r'//.*|"(\\.|[^"\\\n])*"', "", "".join(file.read_text() for file in files))
    return set(re.findall(r"\b[A-Za-z_]\w*", code))


def vendor(kiln, folder, *arguments):
    status, printed = kiln("vendor", *arguments, "--selftest", "-o", folder)
    assert status == 0, printed
    return printed


def selftest(folder, *flags):
    run("cc", *FLAGS, *flags, *folder.glob("*.c"), "-lm", "-o", folder / "selftest")
    return run(folder / "selftest").stdout


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names_in_kernels(kiln):
    """Those of a map's and a row's own code on every ISA, and their stems."""
    ops = [write_op(Path(shape), shape) for shape in ("map", "row")]
    vendor(kiln, Path("plain"), *ops, "--split", "--prefix=my")
    found = identifiers(*Path("plain").glob("*_ukernel__*.c"))
    found |= identifiers(
        *(ROOT / f"gen/f32-vmul/f32-vmul-{each}.c" for each in ("dispatch", "spec"))
    )
    found |= {name.rstrip("0123456789_") for name in found}
    return {name for name in found if name and not keyword.iskeyword(name)} - {"n", "within"}


@pytest.mark.parametrize("seed", [0, only_full(1), only_full(2)])
def test_operands_and_temporaries_may_have_any_name(seed, kiln):
    draw = random.Random(seed)
    found = sorted(names_in_kernels(kiln))
    # Variables have short names. The others are mostly intrinsics, of which a few will do.
    short = [name for name in found if re.fullmatch(r"(?!sv|v.*_[fu]$)[a-z_]{1,8}|row_.*", name)]
    pool = sorted({*short, *draw.sample(found, 20), *HARD, "I", "KILN_H"} - {"i"})
    draw.shuffle(pool)
    ops = [write_op(Path("fault"), "row", u="i")]
    while len(pool) >= len(OPERANDS + TEMPORARIES):
        operands = [name for name in pool if re.fullmatch(r"[a-z][a-z0-9_]*", name)]
        if len(operands := operands[: len(OPERANDS)]) < len(OPERANDS):
            break
        pool = [name for name in pool if name not in operands]
        names = dict(zip(OPERANDS + TEMPORARIES, operands + pool, strict=False))
        del pool[: len(TEMPORARIES)]
        ops.append(write_op(Path(f"op{len(ops)}"), ["row", "map"][len(ops) % 2], **names))
    assert len(ops) > 5
    vendor(kiln, Path("copy"), *ops, "--prefix=my", "--isa=sse2,neon,sve")
    printed = selftest(Path("copy"), "-DMY_WITHOUT_AVX")
    assert all(f"ok       {op}\n" in printed for op in ops)
    run("c++", "-xc++", *FLAGS, *MACROS, "-fsyntax-only", "copy/my.c")
    run("aarch64-linux-gnu-gcc", *FLAGS, *MACROS, "-fsyntax-only", "copy/my.c")


def test_a_temporary_may_take_the_name_of_a_scalar_that_its_pass_lacks(kiln):
    op = write_op(Path("op"), "row")
    formula = "t = s * 2\ns = sum(a * t) * 3\nu = s * 2\nr = u\ny = a * u\nz = b"
    (op / "formula.txt").write_text(formula)
    vendor(kiln, Path("copy"), op, "--isa=scalar")
    run("cc", *FLAGS, "-fsyntax-only", "copy/kiln.c")


def test_messages_have_the_names_as_written(kiln):
    op = write_op(Path("op"), "map", a="kiln", y="int")
    (op / "formula.txt").write_text("int = kiln\nz = b")
    printed = kiln("test", op, "--cc", "cc -DKILN_WITHOUT_SSE2")[1]
    assert "That holds for kiln in [-8, 8]" in printed
    assert re.search(r": kiln = .*the kernel's (int|z),", printed)


def private_op_names(kiln, *choice):
    """Those whose function would have a name that Kiln has in its sources, but not its header."""
    vendor(kiln, Path("plain"), *choice)
    assert kiln("tune", "f32-vmul", "--isa=scalar", "--emit=plain/tune.c")[0] == 0
    files = [*Path("plain").glob("*.c"), ROOT / "templates/standalone/examine.h"]
    found = identifiers(*files) - identifiers(Path("plain/kiln.h"))
    matches = (re.fullmatch(r"kiln_([a-z][a-z0-9]*(_[a-z0-9]+)*)", name) for name in found)
    # An op's name with one of these endings could be another drawn op's own.
    endings = ("_kernels", "_family", "_first_call", "_target", "_spec", "_ukernel", "_fn")
    return sorted(m[1].replace("_", "-") for m in matches if m and not m[1].endswith(endings))


@pytest.mark.parametrize(("seed", "layout"), [(0, []), only_full(1, ["--split"])])
def test_an_op_may_have_any_name_that_kiln_uses_privately(seed, layout, kiln):
    choice = ["f32-gemm", "--isa=sse2"]
    names = random.Random(seed).sample(private_op_names(kiln, *choice), 5)
    # One of dispatch, of kernels, of a host's optional op, of the self-test, and a pasted one.
    names += ["family-best", "scalar-f32-rounded", "f32-gemm-dot", "check", "f32-gemm-sse2-4x2"]
    names.append("f32-gemm-family")
    ops = [write_op(Path(name), "map") for name in dict.fromkeys([*names, "runtime"])]
    vendor(kiln, Path("copy"), *ops, *choice, *layout)
    printed = selftest(Path("copy"))
    assert all(f"ok       {op}\n" in printed for op in [*ops, "f32-gemm"])
    assert all(
        f" kiln_{op.name.replace('-', '_')}(" in Path("copy/kiln.h").read_text() for op in ops
    )


def test_ops_may_have_the_names_of_the_programs_that_test_and_tune_them(kiln):
    ops = [write_op(Path(name), "map") for name in ("examine", "race", "subjects")]
    status, printed = kiln("test", *ops, "--cc", "cc -O1 -DKILN_WITHOUT_SSE2")
    assert status == 0, printed
    assert kiln("tune", *ops, "--isa=scalar", "--emit=tune.c")[0] == 0
    run("cc", *FLAGS, "-fsyntax-only", "tune.c")


def test_a_public_name_cannot_give_way(kiln):
    status, printed = kiln("vendor", write_op(Path("f32-gemm-pack"), "map"), "f32-gemm", "-o", "c")
    assert (status, Path("c").exists()) == (2, False)
    assert "f32-gemm-pack and f32-gemm both define kiln_f32_gemm_pack" in printed


def test_all_leaves_out_the_ops_that_a_users_op_displaces(kiln, tmp_path, monkeypatch):
    """A stored manifest with `all` must open, whatever ops a later release has."""
    root = copy_checkout(tmp_path / "later", ["gemm", "f32-gemm", "f32-gemm-dot", "f32-vmul"])
    shutil.copy(ROOT / "LICENSE", root)
    monkeypatch.setattr(commands, "ROOT", root)
    for name in ["gemm", "f32-gemm-pack"]:
        copy = Path(f"with-{name}")
        printed = vendor(kiln, copy, write_op(Path(name), "map"), "--all", "--isa=scalar")
        assert re.findall(r"--all leaves out (\S+),", printed) == ["f32-gemm", "f32-gemm-dot"]
        assert {name, "f32-vmul"} == set(re.findall(r"chosen +(\S+):", selftest(copy)))


def test_an_op_stays_beside_a_variant_whose_name_starts_with_its_own(kiln):
    vendor(kiln, Path("copy"), write_op(Path("f32"), "map"), "f32-vmul-scalar-x1", "--isa=scalar")
    assert "f32" in json.loads(Path("copy/kiln.manifest.json").read_text())["names"]


def test_a_private_name_gives_way_to_what_the_prefix_makes_of_it(kiln):
    # The self-test has my_trial_run, my_judge_expect and my_call_reference for these.
    ops = [write_op(Path(name), "map") for name in ("my-trial", "my-judge", "my-call")]
    assert "warning" not in vendor(kiln, Path("copy"), *ops, "--prefix=my", "--isa=scalar")
    assert " 0 failed" in selftest(Path("copy"))


@pytest.mark.parametrize(
    ("prefix", "op", "name"),
    [("x", "op", "X_OK"), ("size", "t", "size_t"), ("co", "await", "co_await")],
)
def test_a_prefix_that_makes_a_known_name_gets_a_warning(prefix, op, name, kiln):
    choice = [write_op(Path(op), "map"), "--prefix", prefix, "--isa=scalar"]
    assert f"warning: the prefix '{prefix}' makes {name}," in vendor(kiln, Path("copy"), *choice)
