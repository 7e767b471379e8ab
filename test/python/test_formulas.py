"""Random formulas, compiled and run, against an evaluator that shares nothing with Kiln."""

import ctypes
import math
import random
import struct

import pytest
from conftest import edit, only_full, run

OUTPUTS = [f"out{number}" for number in range(12)]
ISAS = ("scalar", "sse2")
# Allow the compiler every fusion, since the kernels must forbid it themselves.
HOSTILE = ["-O2", "-march=native", "-ffp-contract=fast"]


class UnspecifiedError(Exception):
    """The vocabulary leaves this result to the ISA."""


class Arithmetic:
    """The vocabulary, from its documentation, on one element."""

    def __init__(self, code):
        self.code = code

    def round(self, value):
        # For these operations, rounding a double's result to f32 is rounding the true one.
        try:
            return struct.unpack(self.code, struct.pack(self.code, value))[0]
        except OverflowError:
            return math.copysign(math.inf, value)

    def div(self, a, b):
        if b == 0:
            return math.copysign(math.inf, b) * a
        return self.round(a / b)

    def with_sign(self, magnitude, x):
        if math.isnan(x):
            raise UnspecifiedError
        return math.copysign(magnitude, x)

    def min(self, a, b):
        return math.nan if math.isnan(a) or math.isnan(b) else min(a, b)

    def max(self, a, b):
        return math.nan if math.isnan(a) or math.isnan(b) else max(a, b)

    def sqrt(self, x):
        return math.nan if x < 0 else self.round(math.sqrt(x))

    def nearest(self, x):
        return math.copysign(round(x), x) if math.isfinite(x) else x

    def sum(self, terms):
        """In the documented order: 64 running totals for each 32 lines, folded by halves."""
        total = 0.0
        for start in range(0, len(terms), 2048):
            columns = [0.0] * 64
            for index, term in enumerate(terms[start : start + 2048]):
                columns[index % 64] = self.round(columns[index % 64] + term)
            while half := len(columns) // 2:
                columns = [self.round(columns[i] + columns[i + half]) for i in range(half)]
            total += columns[0]
        return self.round(total)

    def muladd(self, a, b, c):
        return self.round(self.round(a * b) + c)

    def polynomial(self, x, first, second, third):
        return self.muladd(self.muladd(third, x, second), x, first)


def forms(m):
    """Text, the kinds of its operands (real, number or mask), and its meaning."""
    real = [
        ("{} + {}", "rr", lambda a, b: m.round(a + b)),
        ("{} - {}", "rr", lambda a, b: m.round(a - b)),
        ("{} * {}", "rr", lambda a, b: m.round(a * b)),
        ("{} / {}", "rr", m.div),
        ("{} * {}", "nr", lambda a, b: m.round(a * b)),
        ("{} - {}", "nr", lambda a, b: m.round(a - b)),
        ("{} / {}", "rn", m.div),
        ("-{}", "r", lambda a: -a),
        ("abs({})", "r", abs),
        ("with_sign(abs({}), {})", "rr", lambda a, b: m.with_sign(abs(a), b)),
        ("muladd({}, {}, {})", "rrr", m.muladd),
        ("mulsub({}, {}, {})", "rnr", lambda a, b, c: m.muladd(a, b, -c)),
        ("polynomial({}, [{}, {}, {}])", "rrnr", m.polynomial),
        ("select({}, {}, {})", "mrr", lambda where, a, b: a if where else b),
        ("select({}, {}, {})", "mrn", lambda where, a, b: a if where else b),
        ("zero_where({}, {})", "mr", lambda where, a: 0.0 if where else a),
        ("min({}, {})", "rr", m.min),
        ("max({}, {})", "rr", m.max),
        ("max({}, {})", "rn", m.max),
        ("clamp({}, {}, {})", "rrr", lambda x, low, high: m.min(m.max(x, low), high + 0.0)),
        ("at_most({}, {})", "rn", m.min),
        ("at_least({}, {})", "rn", m.max),
        ("sqrt({})", "r", m.sqrt),
        ("round({})", "r", m.nearest),
        ("relu({})", "r", lambda a: 0.0 if a <= 0 else a),
    ]
    mask = [
        ("{} < {}", "rr", lambda a, b: a < b),
        ("{} <= {}", "rr", lambda a, b: a <= b),
        ("{} > {}", "rr", lambda a, b: a > b),
        ("{} >= {}", "rr", lambda a, b: a >= b),
        ("less_equal({}, {})", "nr", lambda a, b: a <= b),
    ]
    return {"r": real, "m": mask}


def expression(rng, m, kind, names, depth):
    """Text, and a function of the names' values."""
    if kind == "n":
        number = rng.choice([1, 2, -2, 0.5, -3.25, 0.1, 1e-3, 7])
        return f"({number})", lambda _: m.round(number)
    if kind == "r" and (depth <= 0 or rng.random() < 0.15):
        name = rng.choice(names)
        return name, lambda values: values[name]
    text, kinds, meaning = rng.choice(forms(m)[kind])
    operands = [expression(rng, m, each, names, depth - 1) for each in kinds]
    filled = text.format(*(operand for operand, _ in operands))
    return f"({filled})", lambda values: meaning(*(value(values) for _, value in operands))


def write_op(folder, real, lines, outputs):
    folder.mkdir()
    (folder / "reference.c").write_text("")
    (folder / "formula.txt").write_text("\n".join(lines))
    (folder / "spec.toml").write_text(
        f"version = 1\nsummary = 'Random.'\ntype = '{real}'\ninputs = ['a', 'b', 'c']\n"
        f"scalars = ['s']\noutputs = {outputs}\nformula_file = 'formula.txt'\n"
        "tiles = { scalar = [1], sse2 = [1] }\nerror = { bound = 1 }\n"
    )


def compiled_kernels(folder, kiln, compiler):
    assert kiln("vendor", folder, "--isa", "sse2", "-o", folder)[0] == 0
    run(compiler, *HOSTILE, "-shared", "-fPIC", "kiln.c", "-o", "op.so", cwd=folder)
    library = ctypes.CDLL(str(folder / "op.so"))
    symbols = run("nm", "-Dj", folder / "op.so").stdout.split()
    kernels = {name: library[name] for name in symbols if "_ukernel__" in name}
    assert len(kernels) == len(ISAS)
    return kernels


def call(kernel, element, inputs, scalar, outputs):
    array = element * len(inputs[0])
    results = [array() for _ in range(outputs)]
    columns = (array(*column) for column in inputs)
    kernel(ctypes.c_size_t(len(inputs[0])), *columns, element(scalar), *results)
    return results


def test_a_choice_after_less_or_equal_keeps_its_brackets(tmp_path, kiln):
    write_op(tmp_path / "op", "f32", ["y = select(a <= max(b, 1), a, 0)"], ["y"])
    for kernel in compiled_kernels(tmp_path / "op", kiln, "cc").values():
        assert list(call(kernel, ctypes.c_float, [[5, 2]] + [[2, 2]] * 2, 0, 1)[0]) == [0, 2]


@pytest.mark.parametrize("seed", [*range(12), *map(only_full, range(12, 60))])
def test_random_formulas_mean_what_they_say(seed, tmp_path, kiln):
    rng = random.Random(seed)
    real, element = ("f64", ctypes.c_double) if seed % 3 == 2 else ("f32", ctypes.c_float)
    m = Arithmetic(element._type_)
    names, steps = ["a", "b", "c", "s"], []
    # The variables are called what the generator's own are, and one is set twice.
    for name in ["one", "a0", "constant", "b", *OUTPUTS]:
        steps.append((name, *expression(rng, m, "r", list(names), 2 if len(steps) < 4 else 4)))
        names += [name] if name not in OUTPUTS else []
    write_op(tmp_path / "op", real, [f"{name} = {text}" for name, text, _ in steps], OUTPUTS)

    specials = [0.0, -0.0, 1.0, 2.0, -2.0, 0.5, math.inf, -math.inf, math.nan]
    inputs = [
        [
            rng.choice(specials) if rng.random() < 0.2 else m.round(rng.gauss(0, 3))
            for _ in range(103)
        ]
        for _ in "abc"
    ]
    scalar = m.round(rng.gauss(0, 2))
    kernels = compiled_kernels(tmp_path / "op", kiln, "clang-19" if seed % 2 else "gcc")
    results = {name: call(k, element, inputs, scalar, len(OUTPUTS)) for name, k in kernels.items()}
    compared = 0
    for index, operands in enumerate(zip(*inputs, strict=True)):
        values = dict(zip("abcs", (*operands, scalar), strict=True))
        for name, text, meaning in steps:
            try:
                values[name] = meaning(values)
            except (UnspecifiedError, KeyError):
                # Without a value, it leaves open only the later steps that read it.
                values.pop(name, None)
                continue
            for kernel in kernels if name in OUTPUTS else ():
                actual = results[kernel][OUTPUTS.index(name)][index]
                assert repr(actual) == repr(values[name]), (kernel, text, values)
                compared += 1
    assert compared > 200


@pytest.mark.parametrize("seed", range(6))
def test_random_row_formulas_mean_what_they_say(seed, tmp_path, kiln):
    rng, m = random.Random(seed), Arithmetic("f")
    # Each reduction may use those before it. The limits keep one NaN from hiding all else.
    names, steps = ["a", "b", "c", "s", "n"], []
    for name, word in zip(["p", "q", "r"], rng.sample(["sum", "sum", "largest"], 3), strict=True):
        text, meaning = expression(rng, m, "r", list(names), 3)
        steps.append((name, word, text, meaning))
        names.append(name)
    lines = [
        f"t = {text}\n{name} = {word}(select(abs(t) < 99, t, a))" for name, word, text, _ in steps
    ]
    write_op(tmp_path / "op", "f32", [*lines, "y = a * p - q + r"], ["y"])
    spec, unroll = tmp_path / "op/spec.toml", [1, 2, 3, 4, 6, 8][seed]
    edit(spec, "version = 1", "version = 2\nshape = 'row'\nresults = ['p', 'q', 'r']")
    edit(spec, "[1]", f"[{unroll}]")
    kernels = compiled_kernels(tmp_path / "op", kiln, "clang-19" if seed % 2 else "gcc")

    compared = 0
    for n in [1, 3, 4, 21, 64, 127, 300, 4099]:
        inputs = [[m.round(rng.gauss(0, 3)) for _ in range(n)] for _ in "abc"]
        known = {"s": 1.5, "n": float(n)}
        rows = [dict(zip("abc", each, strict=True)) for each in zip(*inputs, strict=True)]
        try:
            for name, word, _, meaning in steps:
                terms = [t if abs(t := meaning(row | known)) < 99 else row["a"] for row in rows]
                known[name] = m.sum(terms) if word == "sum" else max(terms) + 0.0
        except UnspecifiedError:
            continue
        p, q, r = (known[name] for name in "pqr")
        for kernel in kernels.values():
            y, *results = call(kernel, ctypes.c_float, inputs, 1.5, 4)
            assert [result[0] for result in results] == [p, q, r]
            assert list(y) == [m.round(m.round(m.round(a * p) - q) + r) for a in inputs[0]]
            compared += 1
    assert compared > 0
