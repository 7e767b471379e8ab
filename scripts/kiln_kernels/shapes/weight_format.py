"""A format of a linear layer's weights: its spec, and its layout once packed.

docs/adding-a-format.md describes the keys, and src/linear/kernel.h the terms.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kiln_kernels.ir.types import TYPES
from kiln_kernels.tables import Table

# As in src/linear/kernel.h.
STRIP, PART, CHUNK, GROUP_ROWS = 16, 32, 512, 4
WORDS = PART // 4  # A word has four codes.
_EXPRESSIONS = ("codes", "scale", "minimum", "scale_multiplier", "minimum_multiplier")
KEYS = frozenset(
    [*"summary storage floats block_values block_bytes bits zero span".split(), *_EXPRESSIONS]
)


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
    """weight = scale * scale_multiplier * (code - zero) + minimum * minimum_multiplier"""

    storage: int
    block_values: int
    block_bytes: int
    bits: int
    zero: int
    span: int  # Values that share a `scale_multiplier`.
    # C expressions of `block` and `i`, or "".
    codes: str
    scale: str
    minimum: str
    scale_multiplier: str
    minimum_multiplier: str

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
        """For each block."""
        return bool(self.scale) + bool(self.minimum)

    @property
    def multipliers(self) -> int:
        """For each part: the spans', then the minimum's."""
        return self.spans * bool(self.scale_multiplier) + bool(self.minimum_multiplier)

    @property
    def part_bytes(self) -> int:
        """Of a strip, with a share of its block's halves."""
        return STRIP * (4 * self.bits + self.multipliers) + -(
            -STRIP * 2 * self.halves // self.parts
        )

    @property
    def block_scale_bytes(self) -> int:
        """Of one column."""
        return 2 * self.halves + self.parts * self.multipliers

    @property
    def lines_at(self) -> str:
        """C for the offset of a strip's lines, from `k`."""
        scales = f"k / {self.block_values} * {self.block_scale_bytes}"
        return f"KILN_LINEAR_LINES_AT({'sizeof(float)' if self.by_row else scales})"

    @cached_property
    def pieces(self) -> list[list[Piece]]:
        """Where each word's codes lie in a part's `bits` lines. Most lie whole, and the others
        fill the gaps, so that few instructions decode them."""
        whole = 8 // self.bits
        words = [
            [Piece(line, slot * self.bits, 0, self.bits)]
            for line in range(self.bits)
            for slot in range(whole)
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


def _may_change_within(expression: str, step: int) -> bool:
    """Kernels read one multiplier for each step, and would be wrong where it changes sooner."""
    uses = re.findall(r"([*/%] *)?\bi\b(?: *% *(\d+))?(?: */ *(\d+))?", expression)
    return any(
        before or not by or int(by) % step or int(wrap or 0) % step for before, wrap, by in uses
    )


def read_format(spec: Table) -> Floats | Codes:
    storage = spec.get("storage", int)
    if "floats" in spec.values:
        return Floats(storage, spec.choice("floats", ("f32", "f16", "bf16")))
    expressions = {key: " ".join(spec.get(key, str, "").split()) for key in _EXPRESSIONS}
    codes = Codes(
        storage,
        spec.get("block_values", int),
        spec.get("block_bytes", int),
        spec.get("bits", int),
        spec.get("zero", int, 0),
        spec.get("span", int, PART),
        **expressions,
    )
    blocks = (1,) if codes.by_row else (32, 64, 128, 256)
    faults = {
        "codes": (not codes.codes, "it is missing"),
        "bits": (not 1 <= codes.bits <= 8, "expected 1 to 8"),
        "zero": (not 0 <= codes.zero <= 128, "expected 0 to 128"),
        "scale": (
            codes.by_row and (codes.halves, codes.multipliers, codes.bits) != (0, 0, 8),
            "it is missing",
        ),
        "block_values": (codes.block_values not in blocks, f"expected one of {list(blocks)}"),
        "block_bytes": (8 * codes.block_bytes < codes.bits * codes.block_values, "too few"),
        "span": (
            codes.span not in ((16, 32) if codes.scale_multiplier else (32,)),
            "expected 32, or 16 with a scale_multiplier",
        ),
        "minimum": (bool(codes.minimum_multiplier) and not codes.minimum, "it is missing"),
        "storage": (not 0 <= storage <= 1000, "expected 0 to 1000"),
    }
    for key, step in (("scale_multiplier", codes.span), ("minimum_multiplier", PART)):
        problem = f"it may change only every {step} values: divide i by a multiple of {step}"
        faults[key] = (_may_change_within(expressions[key], step), problem)
    for key, (is_wrong, problem) in faults.items():
        if is_wrong:
            raise spec.error(key, problem)
    if codes.minimum and codes.zero:
        raise spec.error("zero", "a format with a minimum has no zero")
    if codes.bits == 8 and codes.zero != 128:
        raise spec.error("zero", "8-bit codes need 128")
    return codes
