"""Linear layers: one op for each format of weights, whose kernels the op `linear` runs."""

from dataclasses import dataclass
from functools import cached_property, partial

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.types import PACKED, TYPES, Element
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.definition import Isa
from kiln_kernels.isa.primitives import Primitives, primitives_of
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.kernels.family import Family, Shape
from kiln_kernels.kernels.variants import Variant
from kiln_kernels.shapes.matmul import Tiling
from kiln_kernels.shapes.patches import BUSY_SUMS, Patch
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.shapes.sums import Sums
from kiln_kernels.shapes.weight_format import (
    CHUNK,
    GROUP_ROWS,
    KEYS,
    STRIP,
    WORDS,
    Codes,
    Floats,
    read_format,
)

_ELEMENT = Element(PACKED, TYPES["f32"])


def _fitting(products: int, largest_code: int) -> int:
    """How many steps of so many products fit in an int16."""
    return 32767 // (products * largest_code * 127)


@dataclass(frozen=True)
class Scheme:
    """How one ISA multiplies one format's codes, and how it lays out quantized x for that."""

    format: Codes
    primitives: Primitives
    one_grid: bool = False  # x has one step for each row, not for each part.

    @property
    def operands(self) -> int:
        """Vectors for each word of codes: two if they are widened to 16 bits."""
        return 2 if self.primitives.has("even_codes") else 1

    @property
    def flips(self) -> bool:
        """Whether 8-bit codes are packed as signed bytes."""
        return self.format.bits == 8 and bool(self.primitives.number("signed_codes"))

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
        return self.primitives.has("add_squares")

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

    def word_at(self, word: int) -> int:
        return word // 2 * 4 + word % 2 if self.paired else word


def _code_tiling(isa: Isa, codes: Codes) -> Tiling:
    """The main patch, then those that decode in registers: for a group of rows, and for one."""
    fits = codes.bits <= primitives_of(isa, _ELEMENT, "byte_dot").number("code_bits")
    style = "byte_dot" if fits else "short_dot"
    primitives = primitives_of(isa, _ELEMENT, style)
    lanes, roomy = int(primitives.lanes), isa.registers >= 32
    # Sums of single products take two registers. The float sums may live in memory.
    per_vector = GROUP_ROWS * (2 if primitives.number("narrow_products") == 1 else 1)
    widest = min(3 if lanes == STRIP else 2, (isa.registers - 4) // per_vector)
    group = min(STRIP // lanes, 2 if roomy else 1)
    single = 1 if lanes == 1 else min(STRIP // lanes, 4 if roomy else 2)
    main = widest if primitives.number("expands") else group
    patches = (Patch(GROUP_ROWS, main), Patch(GROUP_ROWS, group), Patch(1, single))
    return Tiling(style, main, patches)


def _float_tiling(isa: Isa) -> Tiling:
    """Maybe a patch that takes the place of a panel. Then those for four, two and one row."""
    primitives = primitives_of(isa, _ELEMENT)
    lanes = int(primitives.lanes)
    single = 4 if lanes == 1 else min(BUSY_SUMS, 4 * STRIP // lanes)
    group = 4 if isa.registers >= 32 else 2
    patches = [Patch(GROUP_ROWS, group), Patch(2, 2 if lanes == 1 else 4), Patch(1, single)]
    if rows := primitives.number("widening_rows"):
        patches.insert(0, Patch(rows, group))
    return Tiling("", patches[0].vectors, tuple(patches))


@dataclass(frozen=True)
class LinearShape(Shape):
    format: Floats | Codes

    keys = KEYS
    host = types = "linear"
    drivers = ("templates/shapes/linear/format.c.j2",)

    @classmethod
    def read(cls, source: FamilySource) -> Family:
        if not source.name.startswith("linear-"):
            raise source.spec.error("shape", "a format belongs in src/linear/formats/")
        shape = cls(read_format(source.spec))
        isas = source.library.isas.values()
        tiles: dict[str, tuple[Tile, ...]] = {
            isa.name: (shape._tiling(isa),) for isa in isas if shape.kind in isa.linear_kernels
        }
        return Family(
            name=source.name,
            op=source.op,
            summary=source.spec.get("summary", str),
            shape=shape,
            template=f"templates/shapes/linear/{shape.kind}.c.j2",
            element=_ELEMENT,
            error=ErrorBound(0.5),
            tiles=tiles,
            kept_isas=tuple(tiles),
            contract="src/linear/kernel.h",
        )

    @property
    def kind(self) -> str:
        return "floats" if isinstance(self.format, Floats) else "codes"

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.host, "f32-gemm") if isinstance(self.format, Floats) else (self.host,)

    def constant(self, family: Family) -> tuple[str, int]:
        name = family.identifier.removeprefix("linear_").upper()
        return f"KILN_STORAGE_{name}", self.format.storage

    def context(self, variant: Variant, builder: Builder, writer: Writer) -> dict[str, object]:
        schemes = []
        if isinstance(codes := self.format, Codes):
            schemes.append(Scheme(codes, variant.primitives))
            if codes.by_row:
                schemes.append(Scheme(codes, variant.primitives, one_grid=True))
        return {
            "declare_sums": partial(Sums.declare, builder, writer),
            "format": self.format,
            "schemes": schemes,
            "lanes": int(variant.primitives.lanes),
            "has": variant.primitives.has,
            "prefix": f"{variant.family.symbol}_{variant.isa.name}",
            "STRIP": STRIP,
            "CHUNK": CHUNK,
        }

    def _tiling(self, isa: Isa) -> Tiling:
        if isinstance(self.format, Floats):
            return _float_tiling(isa)
        return _code_tiling(isa, self.format)
