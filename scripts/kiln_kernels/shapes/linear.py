"""Linear layers: one op for each format of weights, whose kernels the op `linear` runs."""

from dataclasses import dataclass, replace
from functools import partial

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.types import PACKED, TYPES, Element
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.definition import Isa
from kiln_kernels.isa.primitives import primitives_of
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.kernels.family import Family, Shape, Variant
from kiln_kernels.shapes.byte_dots import ByteDots
from kiln_kernels.shapes.code_layout import CodeLayout
from kiln_kernels.shapes.code_patch import CodePatch
from kiln_kernels.shapes.format_spec import KEYS, read_format
from kiln_kernels.shapes.matmul import Tiling
from kiln_kernels.shapes.patches import BUSY_SUMS, Patch
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.shapes.sums import Sums
from kiln_kernels.shapes.weight_format import CHUNK, GROUP_ROWS, STRIP, Codes, Floats

_ELEMENT = Element(PACKED, TYPES["f32"])


def _code_tiling(isa: Isa, codes: Codes) -> Tiling:
    """The main patch, then those that decode in registers: for four, two and one row."""
    schemes = (primitives_of(isa, _ELEMENT, name) for name in ("bytes", "narrow", "shorts"))
    bits = (len(codes.levels) - 1).bit_length()
    primitives = next(s for s in schemes if s.exists and bits <= (s.number("code_bits") or 8))
    lanes, roomy = int(primitives.lanes), isa.registers >= 32
    # Sums of single products take two registers. The float sums may live in memory.
    per_vector = GROUP_ROWS * (2 if primitives.number("narrow_products") == 1 else 1)
    widest = min(3 if lanes == STRIP else 2, (isa.registers - 4) // per_vector)
    group = min(STRIP // lanes, 2 if roomy else 1)
    single = 1 if lanes == 1 else min(STRIP // lanes, 4 if roomy else 2)
    couple = single
    if CodeLayout(codes, primitives, STRIP, "").rolls_lines:
        group, single = 2, 4  # A step then keeps few operands.
    main = widest if primitives.number("expands") else group
    patches = (
        Patch(GROUP_ROWS, main),
        Patch(GROUP_ROWS, group),
        Patch(2, couple),
        Patch(1, single),
    )
    return Tiling(primitives.style, main, patches)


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
            kept_isas=tuple(tiles) if shape.kind == "floats" else (),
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
        layouts, prefix = [], f"{variant.family.symbol}_{variant.isa.name}"
        if isinstance(codes := self.format, Codes):
            layout = CodeLayout(
                codes, variant.primitives, max(STRIP, variant.tile_size), f"{prefix}_table_of_codes"
            )
            layouts = [replace(layout, one_grid=True)] * codes.by_row + [layout]
        return {
            "declare_sums": partial(Sums.declare, builder, writer),
            "format": self.format,
            "layouts": layouts,
            "dots": ByteDots(builder, writer),
            "CodePatch": CodePatch,
            "Patch": Patch,
            "lanes": int(variant.primitives.lanes),
            "has": variant.primitives.has,
            "prefix": prefix,
            "STRIP": STRIP,
            "CHUNK": CHUNK,
        }

    def _tiling(self, isa: Isa) -> Tiling:
        if isinstance(self.format, Floats):
            return _float_tiling(isa)
        return _code_tiling(isa, self.format)
