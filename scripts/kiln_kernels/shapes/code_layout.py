"""How one ISA multiplies one format's codes, and how it lays out quantized x and a panel."""

from dataclasses import dataclass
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
    one_grid: bool = False  # x has one step for each row, not for each part.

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
        return 0 if self.flips else self.format.zero

    @property
    def narrow_steps(self) -> int:
        """How many steps fit in 16-bit sums; 0 if the sums have 32 bits."""
        if not (products := self.primitives.number("narrow_products")):
            return 0
        whole_span = WORDS // self.format.spans
        if self.starts_narrow:
            return whole_span
        fitting = _fitting(products, 128 if self.flips else (1 << self.format.bits) - 1)
        return min(1 << fitting.bit_length() - 1, whole_span)

    @property
    def starts_narrow(self) -> bool:
        """Whether a span's two 16-bit sums start from `-zero * x`. They may then wrap on the way,
        so only codes less their zero must fit."""
        largest = max(self.zero, (1 << self.format.bits) - 1 - self.zero)
        in_pairs = self.primitives.number("narrow_products") == 2
        return bool(self.zero) and in_pairs and _fitting(2, largest) >= WORDS // self.format.spans

    @property
    def paired(self) -> bool:
        """Two rows share a record, and take turns in it by two words."""
        return self.primitives.has("dot_squares")

    @cached_property
    def fields(self) -> dict[str, int]:
        """Where the words that follow a record's codes are."""
        names = ["step"] + ["sum"] * bool(self.format.minimum)
        names += ["gain"] * (self.format.by_row and not self.one_grid)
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
        return 0 if self.format.by_row else self.format.spans + bool(self.format.minimum)

    @property
    def factors_at(self) -> int:
        return WORDS * self.operands * self.panel_columns

    @property
    def part_words(self) -> int:
        return self.factors_at + self.factors * self.line_words

    def function(self, job: str) -> str:
        """The name of a function that formats share. It has all that the code depends on."""
        codes = self.format
        records = {
            self.primitives.style: True,
            "wrapping": self.starts_narrow,
            "minimum": codes.minimum,
            f"span{codes.span}": codes.spans > 1,
            "one_grid" if self.one_grid else "by_row": codes.by_row,
        }
        jobs: dict[str, dict[str, object]] = {
            "largest": {},
            "decode": {f"{codes.bits}_bits": True},
            "quantize": records | {f"zero{self.zero}": self.zero},
            "multiply": records
            | {"zero": self.zero, f"batch{self.narrow_steps}": self.narrow_steps},
        }
        traits = (name for name, holds in jobs[job].items() if holds)
        return "_".join(["kiln_linear", self.primitives.isa.name, job, *traits])
