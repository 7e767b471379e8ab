"""Row ops: optional inputs, minima, and what `kiln test` says when one is wrong."""

import re

import pytest
from conftest import QUICK, copy_checkout, edit

from kiln_kernels.cli import commands

STRICT = "-O1 -Wall -Wextra -Wshadow -Werror"
SPEC = """version = 2
shape = "row"
summary = "A test."
type = "f32"
inputs = ["x", "bias", "a", "b"]
optional = [["bias"], ["a", "b"]]
results = ["r"]
formula_file = "formula.txt"
default_tiles_only = true
error = { bound = 1e-4, unit = "relative", plus = 1e-9 }

[test]
domain = { x = [1, 2], bias = [1, 2], a = [1, 2], b = [1, 2] }
"""
REFERENCE = """#include <math.h>
#include <stddef.h>
#define EACH for (size_t i = 0; i < n; i++)
#define TOP(top, z) EACH if (isnan(z) || (z) > top) top = (z);
void f32_op_reference(size_t n, const double* x, const double* bias, const double* a,
                      const double* b, double* y, double* r) {
  double s = 0, top = -INFINITY;
  (void)bias, (void)a, (void)b, (void)s, (void)top;
  %s
}
"""
WEIGHTED = "EACH s += bias ? x[i] * bias[i] : x[i]; EACH y[i] = x[i]; *r = s;"
# A formula, and the body of its reference.
FORMULAS = {
    "inside a sum": ("y = x\nr = sum(x if bias is none else x * bias)", WEIGHTED),
    "between sums": ("y = x\nr = sum(x) if bias is none else sum(x * bias)", WEIGHTED),
    "a number in its place": (
        "w = 0 if bias is none else bias\nr = sum(w)\ny = x + w",
        "EACH s += bias ? bias[i] : 0; EACH y[i] = x[i] + (bias ? bias[i] : 0); *r = s;",
    ),
    "a later pass and a result that do not read it": (
        "s = sum(x)\nt = sum(x * s if a is none else x + s)\n"
        "y = x if bias is none else x * t\nr = s if bias is none else 2 * s",
        "double t = 0; EACH s += x[i]; EACH t += a ? x[i] + s : x[i] * s;"
        "EACH y[i] = bias ? x[i] * t : x[i]; *r = bias ? 2 * s : s;",
    ),
    "in every kind of pass": (
        "z = x if bias is none else x + bias\nw = b\nr = largest(z)\n"
        'e = via("y", z * r if w is none else z * r * w)\ny = e * sum(e)',
        "\n#define Z (x[i] + (bias ? bias[i] : 0))\nTOP(top, Z) *r = top;"
        "EACH s += y[i] = Z * top * (b ? b[i] : 1); EACH y[i] *= s;",
    ),
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Makes f32-op the only op of a checkout. Returns its folder."""
    folder = copy_checkout(tmp_path, []) / "src/f32-op"
    folder.mkdir()
    monkeypatch.setattr(commands, "ROOT", tmp_path)

    def write_op(formula, reference=WEIGHTED, spec=SPEC):
        (folder / "spec.toml").write_text(spec)
        (folder / "formula.txt").write_text(formula)
        (folder / "reference.c").write_text(REFERENCE % reference.replace("; ", ";\n"))
        return folder

    return write_op


@pytest.mark.parametrize("name", FORMULAS)
def test_a_null_input_is_never_read(write, kiln, name):
    write(*FORMULAS[name])
    status, printed = kiln("test", "f32-op", "--cc", f"cc {STRICT} -Wno-misleading-indentation")
    assert status == 0, printed


def test_a_null_input_is_never_read_on_arm(write, kiln):
    write(*FORMULAS["in every kind of pass"])
    arm = ["--cc", "aarch64-linux-gnu-gcc -O1 -static", "--runner", "qemu-aarch64"]
    status, printed = kiln("test", "f32-op", *arm)
    assert status == 0, printed
    assert "ok       kiln_f32_op_ukernel__sve" in printed


def test_a_count_reads_no_null_input(write, kiln):
    write(
        "y = x\nr = count_while(x < 1.9 if bias is none else x < bias + 0.5)",
        "size_t k = 0; while (k < n && x[k] < (bias ? (float)(bias[k] + 0.5) : 1.9f)) k++;"
        "*r = k; EACH y[i] = x[i];",
        SPEC.replace("results =", 'result_type = "index"\nresults ='),
    )
    status, printed = kiln("test", "f32-op", *QUICK)
    assert status == 0, printed


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("r = 0 if bias is none else sum(bias)", "Without bias it has: y stored in pass 1."),
        ("r = sum(x) if a is none else largest(x)", "Without a and b it has: sum in pass 1,"),
        ("s = sum(x)\nr = sum(x if bias is none else x - s)", "the same reductions and passes"),
        ("r = sum(x * bias)", ":2: 'bias' is optional: write `a if bias is none else b`"),
        ("r = sum(-b)", ":2: 'b' is optional"),
        ("r = sum(exp(bias))", ":2: 'bias' is optional"),
        ("r = sum(x)\ny = bias", ":3: 'bias' is optional"),
        ("r = sum(x if bias is null else bias)", ":2: write `is none`, not `is null`"),
        ("r = sum(bias if bias is not None else x)", ":2: write `is not none`, not `is not None`"),
    ],
)
def test_a_mistake_with_an_optional_input_is_named(write, kiln, formula, message):
    folder = write(f"y = x\n{formula}")
    status, printed = kiln("test", "f32-op")
    assert (status, str(folder / "formula.txt") in printed) == (2, True)
    assert message in printed


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ('["bias"]', 'such as [["weight"], ["a", "b"]]'),
        ('"bias"', 'such as [["weight"], ["a", "b"]]'),
        ('[["bais"]]', "'bais' is not an input (did you mean 'bias'?)"),
        ('[["a"], ["a", "b"]]', "'a' is listed twice"),
    ],
)
def test_bad_groups_are_named(write, kiln, groups, message):
    edit(write("y = x\nr = sum(x)") / "spec.toml", '[["bias"], ["a", "b"]]', groups)
    status, printed = kiln("test", "f32-op")
    assert (status, ":6: key 'optional'" in printed) == (2, True)
    assert message in printed


SMALLEST = "y = x\nr = smallest(x)"
COPY = "EACH y[i] = x[i]; *r = INFINITY;"


def test_the_smallest_of_zeros_is_plus_zero(write, kiln):
    rest = "bias = [1, 1], a = [1, 1], b = [1, 1]"
    rows = {"0.0, 1": 0.0, "-0.0, 1": 0.0, "-0.0, 0.0": 0.0, "2, -3": -3, "1, nan": "nan"}
    examples = ", ".join(f"{{ x = [{x}], y = [{x}], r = {r}, {rest} }}" for x, r in rows.items())
    reference = f"{COPY} EACH if (isnan(x[i]) || x[i] < *r) *r = x[i];"
    write(SMALLEST, reference, f"{SPEC}examples = [{examples}]\n")
    status, printed = kiln("test", "f32-op", *QUICK)
    assert status == 0, printed


def test_a_reference_that_loses_nan_is_told_so(write, kiln):
    write(SMALLEST, f"{COPY} EACH *r = fmin(*r, x[i]);")
    assert "fmin and fmax do not" in kiln("test", "f32-op", *QUICK)[1]


@pytest.mark.parametrize(
    ("formula", "place", "name"),
    [
        ("y = x\nr = 2 * sum(x)", "result r", "r"),
        ("y = 2 * x\nr = sum(x)", r"y\[\d+\], x = \S+", "y"),
    ],
)
def test_a_shared_failure_is_named_once(write, kiln, formula, place, name):
    write(formula)
    status, printed = kiln("test", "f32-op", *QUICK)
    assert (status, printed.count("FAILED")) == (1, 1)
    assert re.search(rf"__scalar_x\d: .* n = \d+, {place}, bias = null, a = null", printed)
    assert f"(the kernel's {name}, then the reference's)\n         The same in " in printed
    assert re.search(r"The same in .*sse2_x", printed)


@pytest.mark.parametrize(("flags", "end"), [("", "signal 11"), ("-fsanitize=address", "status 1")])
def test_a_crash_names_the_reference_and_the_null_inputs(write, kiln, flags, end):
    write("y = x\nr = sum(x)", "EACH s += x[i] + 0 * bias[i]; EACH y[i] = x[i]; *r = s;")
    status, printed = kiln("test", "f32-op", "--cc", f"{QUICK[1]} {flags}")
    assert status == 1
    assert f"it crashed in the reference, with {end}: n = 2111, bias = null, a = null" in printed
    assert ("add --cc 'cc -g -fsanitize=address'" in printed) == (not flags)
