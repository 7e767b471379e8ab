#!/usr/bin/env python3
"""Fits every coefficient, and writes templates/math/constants.toml. Needs mpmath."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import mpmath as mp

Real = Any  # mpmath has no type annotations.
OUTPUT = Path(__file__).resolve().parents[2] / "templates/math/constants.toml"
GRID_POINTS = 90
ROUNDS = 25
mp.mp.dps = 80


@dataclass(frozen=True)
class Format:
    name: str
    significand_bits: int
    max_exponent: int
    exp_degree: int
    coth_terms: int

    def round(self, value: Real, bits: int = 0, direction: str = "n") -> Real:
        return mp.fadd(value, 0, prec=bits or self.significand_bits, rounding=direction)


FORMATS = (Format("f32", 24, 127, 6, 3), Format("f64", 53, 1023, 12, 6))


def minimax(rows: list[tuple[list[Real], Real]]) -> list[Real]:
    """Minimizes the largest residual of a linear system, by Lawson's reweighting."""
    shares = [mp.mpf(1)] * len(rows)
    indices = range(len(rows[0][0]))
    for _ in range(ROUNDS):
        columns = [[s * row[j] for s, (row, _) in zip(shares, rows, strict=True)] for j in indices]
        normal = [[mp.fdot(c, (row[j] for row, _ in rows)) for j in indices] for c in columns]
        solution = list(mp.lu_solve(normal, [mp.fdot(c, (y for _, y in rows)) for c in columns]))
        errors = [abs(mp.fdot(row, solution) - y) for row, y in rows]
        total = mp.fdot(shares, errors)
        shares = [share * error / total for share, error in zip(shares, errors, strict=True)]
    return solution


def chebyshev_points(low: Real, high: Real) -> list[Real]:
    nodes = (mp.cospi((index + mp.mpf(0.5)) / GRID_POINTS) for index in range(GRID_POINTS))
    return [(high + low + (high - low) * node) / 2 for node in nodes]


def fit(
    number: Format,
    target: Callable[[Real], tuple[Real, Real]],
    interval: tuple[Real, Real],
    terms: int,
    pinned: list[int],
) -> list[Real]:
    """Coefficients from the constant term up. Each is rounded before the rest are refitted."""
    grid = [(x, *target(x)) for x in chebyshev_points(*interval)]
    coefficients = [mp.mpf(value) for value in pinned]
    while len(coefficients) < terms:
        powers = range(len(coefficients), terms)
        rows = [
            ([weight * x**p for p in powers], weight * (y - mp.polyval(coefficients[::-1], x)))
            for x, y, weight in grid
        ]
        coefficients.append(number.round(minimax(rows)[0]))
    return coefficients


def exp_target(t: Real) -> tuple[Real, Real]:
    """The error counts in ULP, which are half as large below 1."""
    return mp.exp(t), 2 if t < 0 else 1


def coth_target(t_squared: Real) -> tuple[Real, Real]:
    """t coth t. An error in it moves e^2t, and so sigmoid and tanh, in proportion to t."""
    t = mp.sqrt(t_squared)
    return t * mp.coth(t), t


def fit_rational_tanh(number: Format, name: str, reach: float, degree: int) -> dict[str, Any]:
    """tanh x = x P(x^2) / Q(x^2), two polynomials of that degree, of which P is monic."""
    numerator, denominator = [mp.mpf(1)], [mp.mpf(1)]
    for _ in range(6):
        # x P - Q tanh x is linear, and dividing by the last round's Q makes it the true error.
        rows = []
        for x in chebyshev_points(mp.mpf(0), mp.mpf(reach)):
            weight = 1 / mp.polyval(denominator[::-1], x * x)
            terms = [-(x ** (2 * power + 1)) for power in range(degree)]
            terms += [mp.tanh(x) * x ** (2 * power) for power in range(degree + 1)]
            rows.append(([weight * term for term in terms], weight * x ** (2 * degree + 1)))
        solution = [number.round(coefficient) for coefficient in minimax(rows)]
        numerator, denominator = [*solution[:degree], mp.mpf(1)], solution[degree:]
    parts = {"reach": reach, "numerator": numerator, "denominator": denominator}
    return {f"{name}_{part}": value for part, value in parts.items()}


def normal_tail_target(a: Real) -> tuple[Real, Real]:
    """P, where Q(a) = 2^(a P(a) - 1). GELU's error is relative up to 1, and absolute beyond."""
    tail = mp.ncdf(-a)
    return (mp.log(tail, 2) + 1) / a, a * (1 if a < 1.05 else max(a * tail, mp.mpf(1e-6)))


def fit_gelu(number: Format) -> dict[str, Any]:
    """As accurate as f32 needs, whatever the format."""
    single, half = FORMATS[0], mp.mpf(0.5)
    slope = fit(single, normal_tail_target, (mp.mpf(0), mp.mpf(5.5)), 6, [])
    exp2 = fit(single, lambda t: (2**t, 2**-t), (-half, half), 6, [1])
    underflow = 1 - single.max_exponent
    reach = mp.findroot(lambda a: a * mp.polyval(slope[::-1], a) - underflow, 12)
    return {"normal_tail": slope, "normal_tail_reach": number.round(reach), "exp2": exp2}


def fit_softmax_term(number: Format, reach: Real) -> dict[str, Any]:
    """120 e^t, whose polynomial can end in t^5: softmax divides the factor out again."""
    low = fit(number, lambda t: (120 * mp.exp(t) - t**5, mp.exp(-t)), (-reach, reach), 5, [120])
    return {"scaled_exp": low}


def log_target(t: Real) -> tuple[Real, Real]:
    """P, where log(1 + t) = t + t^2 P(t). The error is relative."""
    return (mp.log1p(t) - t) / t**2, t**2 / abs(mp.log1p(t))


def sin_target(r_squared: Real) -> tuple[Real, Real]:
    """P, where sin r = r P(r^2). The error is absolute."""
    r = mp.sqrt(r_squared)
    return mp.sin(r) / r, r


def fit_log_and_sin(number: Format) -> dict[str, Any]:
    # With 12 bits, its product with any half-integer up to 8192 / pi is exact.
    pi_high = number.round(mp.pi, 12)
    # At x = 8192, rounding x / pi moves the reduced range by a few parts in 10,000.
    reach = mp.pi / 2 * (1 + mp.mpf(2) ** -10)
    return {
        "log": fit(number, log_target, (mp.mpf(-0.25), mp.mpf(0.5)), 8, []),
        "one_over_pi": number.round(1 / mp.pi),
        "pi_high": pi_high,
        "pi_low": number.round(mp.pi - pi_high),
        "sin": fit(number, sin_target, (mp.mpf(0), reach**2), 5, [1]),
    }


def constants(number: Format) -> dict[str, Any]:
    ln2 = mp.log(2)
    # Rounding x / ln 2 before it is made an integer widens the reduced range a little.
    reach = ln2 / 2 * (1 + mp.mpf(2) ** -13)
    squares = (mp.mpf(0), (reach / 2) ** 2)
    ln2_high = number.round(ln2, number.significand_bits - (number.max_exponent + 1).bit_length())
    return (
        {
            "significand_bits": number.significand_bits,
            "max_exponent": number.max_exponent,
            "exponent_magic": 3 * 2 ** (number.significand_bits - 2) + number.max_exponent,
            "log2e": number.round(1 / ln2),
            "ln2": number.round(ln2),
            "ln2_high": ln2_high,
            "ln2_low": number.round(ln2 - ln2_high),
            "ln_smallest_normal": number.round((1 - number.max_exponent) * ln2, direction="c"),
            # Small enough to change no result, yet its square is still normal.
            "negligible_state": mp.ldexp(1, -2 * number.significand_bits - 2),
            "exp": fit(number, exp_target, (-reach, ln2), number.exp_degree + 1, [1, 1]),
            "coth_full": fit(number, coth_target, squares, number.coth_terms, [1]),
            "coth_coarse": fit(number, coth_target, squares, number.coth_terms * 5 // 6, []),
            "coth_fast": fit(number, coth_target, squares, 1, []),
        }
        | fit_rational_tanh(number, "tanh", 5, 2)
        | fit_gelu(number)
        | fit_softmax_term(number, reach)
        | (fit_log_and_sin(number) if number.name == "f32" else {})
        | (fit_rational_tanh(number, "short_tanh", 7.75, 4) if number.name == "f32" else {})
    )


def render() -> str:
    lines = ["# Written by scripts/maths/fit.py. Formulas see these as `k.<name>`."]
    for number in FORMATS:
        lines += ["", f"[{number.name}]"]
        for name, value in constants(number).items():
            if isinstance(value, list):
                lines += [f"{name} = [", *(f"  {float(item)!r}," for item in value), "]"]
            else:
                lines.append(f"{name} = {float(value)!r}")
    return "\n".join(lines) + "\n"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the file would change")
    check = parser.parse_args().check
    text = render()
    if not check:
        OUTPUT.write_text(text)
    elif OUTPUT.read_text() != text:
        print(f"{OUTPUT} is not what the fit gives. Run scripts/maths/fit.py.", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
