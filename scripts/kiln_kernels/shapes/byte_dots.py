"""An ISA's byte dot products, as all kernels use them. docs/adding-an-isa.md has the schemes."""

from dataclasses import replace
from typing import Any

from kiln_kernels.ir.statements import Statements
from kiln_kernels.ir.values import Value, joined


class ByteDots(Statements):
    @property
    def lanes(self) -> int:
        return int(self.primitives.lanes)

    @property
    def a_type(self) -> tuple[str, str]:
        """How the driver packs A, and the C type of that."""
        as_bytes = ("S8", "int8_t") if self.primitives.number("signed") else ("U8", "uint8_t")
        others = {"shorts": ("S16", "int16_t"), "squares": ("S8_PAIRS", "int8_t")}
        return others.get(self.primitives.style, as_bytes)

    def add(self, sums: Value, a: Value, b: Value, lane: int | str = 0) -> Any:
        """`sums`, plus the products of `b` with a group of what `load_a` gave."""
        if self.has("dot_lane"):
            return self.v.dot_lane(sums, a, b, lane)
        dot = self.v.dot if self.has("dot") else self.v.dot_squares
        return dot(sums, replace(a, kind="b_operand"), b)

    def sums(self, stem: str, rows: int, vectors: int) -> list[Value]:
        return self.variables(stem, [self.v.splat(0, type="i32")] * rows, vectors)

    def load_group(self, b: str, vectors: int, at: int | None = None) -> Value:
        """One group of k from a panel; without `at`, from a row-major B."""
        found: list[Value] = []
        group = self.primitives.number("group")
        # One load may serve two vectors.
        while len(found) < vectors:
            column = len(found) * (2 if self.has("dot_squares") else self.lanes)
            if at is not None or group == 1:
                found += self.v.load_b(self.pointer("i8", b), (at or 0) + column * group).split()
            else:
                found += self.v.load_b_rows(self.pointer("i8", f"{b} + {column}"), "ldb").split()
        return joined(found)

    def rows_of(self, squares: list[Value]) -> list[Value]:
        """Two rows from each row of 2x2 squares."""
        halves = [(joined(each.split()[::2]), joined(each.split()[1::2])) for each in squares]
        return [row(*pair) for pair in halves for row in (self.v.first_row, self.v.second_row)]

    def fold(self, word: str, x: Value, distances: tuple[int, ...]) -> Value:
        """The vectors' sum or maximum as one, in which lanes at these distances are joined too."""
        v, join = self.v, getattr(self.v, word)
        while half := len(x.parts) // 2:
            x = self.let("folded", join(joined(x.split()[:half]), joined(x.split()[half:])))
        for far in (far for far in distances if far < self.lanes):
            x = self.let("folded", join(x, v.bits_of(v.lanes_from(v.from_bits(x), far))))
        return x

    def total(self, word: str, x: Value, distances: tuple[int, ...] = (8, 4, 2, 1)) -> Any:
        """The same as a scalar."""
        if self.has("first_integer"):
            return self.v.first_integer(self.fold(word, x, distances))
        return self.builder.call(f"{word}_lanes", self.fold(word, x, ()))
