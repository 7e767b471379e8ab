"""How one ISA multiplies one format's codes, and how it lays out quantized x and a panel."""

from dataclasses import dataclass, replace
from functools import cached_property

from kiln_kernels.isa.primitives import Primitives
from kiln_kernels.shapes.weight_format import GROUP_ROWS, WORDS, Codes


def _fitting(products: int, largest_code: int) -> int:
    """How many steps of so many products fit in an int16."""
    return 32767 // (products * largest_code * 127)


@dataclass(frozen=True)
class CodeLayout:
    format: Codes
    primitives: Primitives
    panel_columns: int
    table_name: str  # In C.
    one_grid: bool = False  # x has one step for each row, not for each part.
    in_nibbles: bool = False  # A record has the low four bits of its bytes, then the high ones.

    @property
    def for_few_rows(self) -> "CodeLayout":
        """One or two rows would spend more on widening the codes than on cutting x in two."""
        return replace(self, in_nibbles=self.operands == 2 and self.primitives.has("widen_sums"))

    @property
    def operands(self) -> int:
        """Vectors for each word of codes: two if they are widened to 16 bits."""
        return 2 if self.primitives.has("even_codes") else 1

    @property
    def flips(self) -> bool:
        """Whether 8-bit codes are packed as signed bytes."""
        return self.format.bits == 8 and bool(self.primitives.number("signed"))

    @property
    def zero(self) -> int:
        """What an operand exceeds its level by."""
        codes = self.format
        if self.primitives.number("signed") and (codes.bits == 8 or codes.values):
            return 0
        return 128 if codes.values and len(codes.levels) > 128 else -codes.levels[0]

    @property
    def table(self) -> list[int]:
        """The operand of each code, as an int8."""
        return [(value + self.zero + 128) % 256 - 128 for value in self.format.values]

    def _largest(self, zero: int) -> int:
        return max(abs(self.format.levels[end] + zero) for end in (0, -1))

    @property
    def winograd(self) -> bool:
        """Whether a panel's product pairs each value with the one 16 further on, as in
        a * v + b * w = (a + w) * (b + v) - a * b - v * w. That halves the multiplies."""
        return bool(self.primitives.number("winograd")) and self.format.spans == 1

    @property
    def prefetches(self) -> bool:
        return self.primitives.lanes != "1" and not self.primitives.number("lacks_prefetch")

    @property
    def rolls_lines(self) -> bool:
        """Whether a real loop goes over a part's lines, which must all be alike for that."""
        are_alike = self.format.bits in (2, 4, 8) and self.format.spans == 1
        return are_alike and self.operands == 2 and bool(self.primitives.number("rolls"))

    @property
    def has_gain(self) -> bool:
        """A scale that can have any size comes last. See KILN_LINEAR_HUGE_GAIN."""
        return self.format.is_power or (self.format.by_row and not self.one_grid)

    @property
    def narrow_steps(self) -> int:
        """How many steps fit in 16-bit sums; 0 if the sums have 32 bits."""
        if not (products := self.primitives.number("narrow_products")):
            return 0
        whole_span = WORDS // self.format.spans
        if self.starts_narrow:
            return whole_span
        fitting = _fitting(products, self._largest(self.zero))
        return min(1 << fitting.bit_length() - 1, whole_span)

    @property
    def starts_narrow(self) -> bool:
        """Whether a span's two 16-bit sums start from `-zero * x`. They may then wrap on the way,
        so only codes less their zero must fit."""
        in_pairs = self.primitives.number("narrow_products") == 2
        return (
            bool(self.zero)
            and in_pairs
            and _fitting(2, self._largest(0)) >= WORDS // self.format.spans
        )

    @property
    def paired(self) -> bool:
        """Two rows share a record, and take turns in it by two words."""
        return self.primitives.has("dot_squares")

    @cached_property
    def fields(self) -> dict[str, int]:
        """Where the words that follow a record's codes are."""
        names = ["step"] + [f"sum{span}" for span in range(self.format.minimums)]
        names += ["gain"] * self.has_gain + ["winograd_start"] * self.winograd
        names += [f"start{span}" for span in range(self.format.spans) if self.zero]
        first, size = (2 * WORDS, 4) if self.paired else (WORDS * self.operands, 1)
        return {name: first + index * size for index, name in enumerate([*names, "end"])}

    @property
    def group_words(self) -> int:
        """The records of one part of a group of rows."""
        return self.row_at(GROUP_ROWS)

    def row_at(self, row: int) -> int:
        end = self.fields["end"]
        return row // 2 * end + row % 2 * 2 if self.paired else row * end

    def places(self, values: range) -> list[int]:
        """Where these values of a part lie in its record."""
        return [i // 8 * 16 + i % 8 if self.paired else i for i in values]

    @property
    def doubling(self) -> int:
        """Vectors of a panel for each vector of columns."""
        return 2 if self.paired else 1

    @property
    def line_words(self) -> int:
        """A part of a panel has a line for each step, then one for each factor."""
        return self.doubling * self.panel_columns

    @property
    def factors(self) -> int:
        return 0 if self.format.by_row else self.format.spans + self.format.minimums

    @property
    def factors_at(self) -> int:
        return WORDS * self.operands * self.panel_columns

    @property
    def own_products_at(self) -> int:
        """Winograd's sums of v * w."""
        return self.factors_at + self.factors * self.line_words

    @property
    def part_words(self) -> int:
        return self.own_products_at + self.winograd * self.line_words

    def function(self, job: str) -> str:
        """The name of a function that formats share. It has all that the code depends on."""
        codes = self.format
        records = {
            self.primitives.style: True,
            "nibbles": self.in_nibbles,
            "wrapping": self.starts_narrow,
            "minimum" + "s" * (codes.minimums > 1): codes.minimum,
            "power": codes.is_power,
            f"span{codes.span}": codes.spans > 1,
            "one_grid" if self.one_grid else "by_row": codes.by_row,
        }
        jobs: dict[str, dict[str, object]] = {
            "largest": {},
            "decode": {f"{codes.bits}_bits": True},
            "squares": {f"{codes.bits}_bits": True},
            "quantize": records | {f"zero{self.zero}": self.zero},
            "multiply": records
            | {"zero": self.zero, f"batch{self.narrow_steps}": self.narrow_steps},
        }
        traits = (name for name, holds in jobs[job].items() if holds)
        return "_".join(["kiln_linear", self.primitives.isa.name, job, *traits])
