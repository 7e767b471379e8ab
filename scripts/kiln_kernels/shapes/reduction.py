"""The arithmetic of a sum or a maximum over a row."""

from dataclasses import dataclass
from functools import reduce

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.values import Value, joined

_MINUS_INFINITY_BITS = -0x800000


@dataclass(frozen=True)
class Reduction:
    builder: Builder
    word: str
    name: str  # Of the C variable that holds its result.
    terms: Value
    loose: bool  # A faster `largest`, for a formula that minds neither NaN nor the sign of 0.

    @property
    def stage(self) -> int:
        return self.terms.stage

    def start(self) -> Value:
        """What changes no total."""
        if self.word == "sum":
            return self.builder.coerce(self.word, "real", 0.0)
        bits = self.builder.call("splat", _MINUS_INFINITY_BITS, type="i32")
        lowest: Value = self.builder.let("minus_infinity", self.builder.call("from_bits", bits))
        return lowest

    def combine(self, total: Value, terms: Value) -> Value:
        word = "add" if self.word == "sum" else "at_least" if self.loose else "larger"
        combined: Value = self.builder.call(word, total, terms)
        return combined

    def accumulate(self, totals: Value, terms: Value, vectors: int) -> Value:
        """Deals that many vectors of terms out to the totals in turn."""
        each, across = (terms.split() * vectors)[:vectors], len(totals.parts)
        lines = (joined(each[first : first + across]) for first in range(0, vectors, across))
        return reduce(self.combine, lines, totals)

    def fold(self, totals: Value) -> Value:
        """Combines the upper half of the vectors with the lower, until one is left."""
        while (half := len(totals.parts) // 2) > 0:
            each = totals.split()
            totals = self.builder.let(
                "folded", self.combine(joined(each[:half]), joined(each[half:]))
            )
        return totals

    def across_lanes(self, totals: Value, lanes: int) -> Value:
        """The same within one vector, to a number."""
        while (lanes := lanes // 2) > 0:
            upper = self.builder.call("lanes_from", totals, lanes)
            totals = self.builder.let(f"folded{lanes}", self.combine(totals, upper))
        number: Value = self.builder.call("first_lane", totals)
        return number
