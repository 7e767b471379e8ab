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


def _outer(primitives: Primitives) -> list[Patch]:
    """Elements of A times vectors of B, at every height. Only the tallest has just one vector."""
    registers = primitives.isa.registers
    by_lane = primitives.has("splat_lane") and registers >= 32
    tallest = 4 if by_lane or registers < 32 else MOST_ROWS
    patches = [Patch(tallest, 1)]
    for rows in range(1, tallest + 1):
        # A's elements, and a product that is not fused, take registers too.
        spare = registers - (rows if by_lane else 1) - (not primitives.has("muladd"))
        widest = BUSY_SUMS if rows == 1 else min(4, spare // (rows + 1))
        if primitives.lanes == "1":
            widest = min(widest, 4)
        patches += [Patch(rows, vectors) for vectors in range(2, widest + 1)]
    return patches


def _panel(primitives: Primitives) -> list[Patch]:
    """The same on a packed panel of bytes: at least 8 columns and two vectors wide."""
    vectors = max(2, 8 // int(primitives.lanes))
    operands = (vectors + 2) * (2 if primitives.name("loop") == "winograd" else 1)
    per_row = vectors + (primitives.name("a_groups") != "1")
    tallest = min(MOST_ROWS, max(2, (primitives.isa.registers - operands) // per_row))
    return [Patch(rows, vectors) for rows in range(1, tallest + 1)]


def _dot(primitives: Primitives) -> list[Patch]:
    """A vector of partial sums for each output: rows of one operand by four of the other."""
    spare = primitives.isa.registers - (1 if primitives.has("muladd") else 2)
    return [Patch(rows, 4) for rows in range(1, spare // 5 + 1)]


# By the value of a spec's `patches`.
RULES: dict[str, Callable[[Primitives], list[Patch]]] = {
    "outer": _outer,
    "panel": _panel,
    "dot": _dot,
}
