"""A format of a linear layer's weights, and its layout once packed.

docs/adding-a-format.md describes its fields, and src/linear/kernel.h the terms.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kiln_kernels.ir.types import TYPES

# As in src/linear/kernel.h.
STRIP, PART, CHUNK, GROUP_ROWS = 16, 32, 512, 4
WORDS = PART // 4  # A word has four codes.


class Piece(NamedTuple):
    """`width` bits from bit `at` of each byte of a line, which are a code's bits from `to` on."""

    line: int
    at: int
    to: int
    width: int

    def mask(self, shift: int) -> int:
        return ((1 << self.width) - 1 << shift) * 0x01010101


@dataclass(frozen=True)
class Floats:
    storage: int
    element: str

    @property
    def block_values(self) -> int:
        return 1

    @property
    def block_bytes(self) -> int:
        return TYPES[self.element].size


@dataclass(frozen=True)
class Codes:
    """weight = scale * scale_multiplier * level + minimum * minimum_multiplier

    A code's level is `code - zero`, or `values[code]`.
    """

    storage: int
    block_values: int
    block_bytes: int
    bits: int
    zero: int
    span: int  # Values that share a multiplier.
    # C expressions of `block` and `i`, or "".
    codes: str
    scale: str
    minimum: str
    scale_multiplier: str
    minimum_multiplier: str
    values: tuple[int, ...] = ()
    is_power: bool = False  # The scale is a byte e, which stands for 2^(e - 128).
    multiplier_bits: int = 8  # With 4, a span's two multipliers share a byte.

    @property
    def levels(self) -> range:
        """From the lowest to the highest."""
        if self.values:
            return range(min(0, *self.values), max(0, *self.values) + 1)
        return range(-self.zero, (1 << self.bits) - self.zero)

    @property
    def by_row(self) -> bool:
        """The caller gives a scale for each row."""
        return not self.scale

    @property
    def spans(self) -> int:
        return PART // self.span

    @property
    def parts(self) -> int:
        """In a block."""
        return max(1, self.block_values // PART)

    @property
    def halves(self) -> int:
        """The numbers that a whole block shares."""
        return bool(self.scale) + bool(self.minimum)

    @property
    def half_bytes(self) -> int:
        return 1 if self.is_power else 2

    @property
    def minimums(self) -> int:
        """For each part."""
        return self.spans if self.minimum_multiplier else int(bool(self.minimum))

    @property
    def multipliers(self) -> int:
        """Their bytes, for each part."""
        count = bool(self.scale_multiplier) + bool(self.minimum_multiplier)
        return self.spans * count * self.multiplier_bits // 8

    def multiplier_row(self, of_minimum: bool, span: int) -> int:
        """Which of those bytes holds one."""
        return (self.multipliers - self.spans) * of_minimum + span

    @property
    def block_scale_bytes(self) -> int:
        """Of one column."""
        return self.half_bytes * self.halves + self.parts * self.multipliers

    @property
    def unit_blocks(self) -> int:
        """As many as fill one line with their scales."""
        return 1 if self.by_row else max(1, 4 // self.block_scale_bytes)

    @property
    def unit_values(self) -> int:
        return self.unit_blocks * self.block_values

    @property
    def head_words(self) -> int:
        """The scales that start a unit of a strip."""
        return -(-self.unit_blocks * self.block_scale_bytes // 4) * STRIP

    @property
    def part_bytes(self) -> int:
        """Of a strip, with a share of its unit's scales."""
        return 4 * STRIP * self.bits + 4 * self.head_words // (self.unit_blocks * self.parts)

    @cached_property
    def pieces(self) -> list[list[Piece]]:
        """Where each word's codes lie in a part's `bits` lines. Most lie whole, and the others
        fill the gaps, so that few instructions decode them. Neighbours lie alike in two lines."""
        whole = 8 // self.bits
        words = [
            [Piece(line, slot * self.bits, 0, self.bits)]
            for first in range(0, self.bits, 2)
            for slot in range(whole)
            for line in range(first, min(first + 2, self.bits))
        ]
        gaps = [(line, whole * self.bits) for line in range(self.bits)]
        while len(words) < WORDS:
            word: list[Piece] = []
            while (done := sum(piece.width for piece in word)) < self.bits:
                line, at = gaps.pop(0)
                word.append(Piece(line, at, done, min(8 - at, self.bits - done)))
                gaps += [(line, at + word[-1].width)] * (at + word[-1].width < 8)
            words.append(word)
        return words

    def packed_line(self, line: int) -> str:
        """C for one of a part's lines, from its words w0 to w7."""
        terms = []
        for word, pieces in enumerate(self.pieces):
            for piece in (piece for piece in pieces if piece.line == line):
                is_whole, up = piece.width == self.bits, piece.at - piece.to
                bits = f"w{word}" if is_whole else f"(w{word} & 0x{piece.mask(piece.to):08X}u)"
                terms.append(f"{bits} {'<<' if up > 0 else '>>'} {abs(up)}" if up else bits)
        return " | ".join(terms)

    def packed_word(self, word: int) -> str:
        """The inverse: C for one of a part's words, from its `lines`."""
        terms = []
        for piece in self.pieces[word]:
            line, down = f"lines[{STRIP * piece.line}]", piece.at - piece.to
            moved = f"{line} {'>>' if down > 0 else '<<'} {abs(down)}" if down else line
            terms.append(f"({moved} & 0x{piece.mask(piece.to):08X}u)")
        return " | ".join(terms)
