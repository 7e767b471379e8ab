"""Derives a product's patches from an ISA's registers."""

from collections.abc import Callable
from typing import NamedTuple

from kiln_kernels.isa.primitives import Primitives

# Each row takes a pointer, and x86 has few registers for those.
MOST_ROWS = 8
# Two multiply-adds a cycle, of four cycles each, need this many independent sums.
BUSY_SUMS = 8


class Patch(NamedTuple):
    """The part of C that one loop over k keeps in registers."""

    rows: int
    vectors: int


def takes_lanes(primitives: Primitives) -> bool:
    """Whether a product takes each element of A from a vector of them, and not from memory."""
    return primitives.has("splat_lane") and primitives.isa.registers >= 32


def _outer(primitives: Primitives) -> list[Patch]:
    """Elements of A times vectors of B, at every height. Only the tallest has just one vector."""
    registers, by_lane = primitives.isa.registers, takes_lanes(primitives)
    tallest = 4 if by_lane or registers < 32 else MOST_ROWS
    patches = [Patch(tallest, 1)]
    for rows in range(1, tallest + 1):
        # A's elements, and a product that is not fused, take registers too.
        spare = registers - (rows if by_lane else 1) - (not primitives.has("muladd"))
        enough = BUSY_SUMS if rows == 1 else 4 if rows == 2 or by_lane else 3
        # Past four rows, two vectors keep the multipliers busy. The main patch also saves loads.
        if 4 < rows < tallest:
            enough = 2
        widest = enough if rows == 1 else min(enough, spare // (rows + 1))
        if primitives.lanes == "1":
            widest = 4 if rows == 1 else 2
        # Each patch costs code. Unfused kernels are fallbacks, and get fewer.
        narrower = {2, 4} if rows == 1 or primitives.has("muladd") else set()
        if primitives.lanes in ("1", "4") and not primitives.has("muladd"):
            narrower -= {2}
        # With 16 registers, four rows of two vectors take no longer than fewer, and stand in.
        if taller_patches("outer", primitives) and rows in (2, 3):
            narrower -= {2}
        patches += [Patch(rows, vectors) for vectors in narrower | {widest} if vectors <= widest]
    return patches


def taller_patches(rule: str, primitives: Primitives) -> list[Patch]:
    """Beyond the main height, where 16 registers hold that to four rows. They keep more sums busy
    in a narrow product, and take five or six rows in one pass over B."""
    is_fused_vector = primitives.has("muladd") and primitives.lanes != "1"
    if rule != "outer" or primitives.isa.registers != 16 or not is_fused_vector:
        return []
    return [Patch(MOST_ROWS, 1), Patch(6, 2), Patch(5, 2)]


def _panel(primitives: Primitives) -> list[Patch]:
    """The same on a packed panel of bytes: at least 8 columns and two vectors wide."""
    vectors = max(2, 8 // int(primitives.lanes))
    operands = (vectors + 2) * (2 if primitives.number("winograd") else 1)
    per_row = vectors + (primitives.number("a_groups") > 1)
    tallest = min(MOST_ROWS, max(2, (primitives.isa.registers - operands) // per_row))
    return [Patch(rows, vectors) for rows in range(1, tallest + 1)]


def _pixels(primitives: Primitives) -> list[Patch]:
    """Rows of a staged image by two vectors, with a register to spare for a product."""
    per_row = 2 + (primitives.number("a_groups") > 1)
    tallest = 4 if primitives.lanes == "1" else (primitives.isa.registers - 4) // per_row
    return [Patch(rows, 2) for rows in range(1, min(MOST_ROWS, tallest) + 1)]


def _dot(primitives: Primitives) -> list[Patch]:
    """A vector of partial sums for each output: rows of one operand by four of the other."""
    spare = primitives.isa.registers - (1 if primitives.has("muladd") else 2)
    # Taller patches would save few loads, and cost code.
    tallest = 1 if primitives.lanes == "1" else min(4, spare // 5)
    # A CPU with 16 registers and no FMA multiplies one vector a cycle, so loads do not limit it.
    if primitives.isa.registers == 16 and not (primitives.has("muladd") or primitives.has("dot")):
        tallest = 1
    return [Patch(rows, 4) for rows in {1, min(2, tallest), tallest}]


def _tiny(primitives: Primitives) -> list[Patch]:
    """Patches that tile a tiny product exactly, at the heights that divide most sizes."""
    if primitives.lanes == "1":
        return [Patch(rows, 1) for rows in (1, 4)]
    # Two vectors leave half of the registers to the operands.
    double = [Patch(rows, 2) for rows in (2, 4, MOST_ROWS) if 4 * rows <= primitives.isa.registers]
    return [Patch(rows, 1) for rows in (1, 2, 3, 4, MOST_ROWS)] + double


def _taps(primitives: Primitives) -> list[Patch]:
    """A convolution's. Four rows divide every panel of weights, and fewer need more vectors."""
    spare = primitives.isa.registers - (1 if primitives.has("muladd") else 2)
    widest = min(4, spare // 5)
    widths = {4: range(1, widest + 1), 3: {1, 2, widest}, 2: {1, 2, 4}, 1: {1, 2, 4, BUSY_SUMS}}
    return [Patch(rows, vectors) for rows in widths for vectors in widths[rows]]


def _window(_: Primitives) -> list[Patch]:
    """Pixels by vectors of channels. Loads are the limit, and every ISA has room for 8 totals."""
    return [Patch(4, 2), Patch(4, 1), Patch(1, 4), Patch(1, 1)]


# By the value of a spec's `patches`.
RULES: dict[str, Callable[[Primitives], list[Patch]]] = {
    "outer": _outer,
    "panel": _panel,
    "pixels": _pixels,
    "dot": _dot,
    "tiny": _tiny,
    "window": _window,
    "taps": _taps,
}
