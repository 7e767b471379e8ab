"""Attention: kernels that read keys and values of several types. See src/f32-attention/kernel.h."""

from dataclasses import dataclass
from functools import partial

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.types import PACKED, TYPES, Element
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.primitives import Primitives, primitives_of
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.kernels.family import Family, Shape, Variant
from kiln_kernels.shapes.matmul import Tiling
from kiln_kernels.shapes.patches import Patch
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.shapes.square import Square
from kiln_kernels.shapes.sums import Sums

_ELEMENT = Element(PACKED, TYPES["f32"])
# As in kernel.h.
STRIP, PATCH_ROWS = 16, 4


def _patches(primitives: Primitives, columns: int) -> list[Patch]:
    """At each height, the widest that has up to so many columns."""
    widest = max(1, columns // int(primitives.lanes))
    roomy = primitives.isa.registers >= 32
    heights = range(1, PATCH_ROWS + 1)
    return [Patch(rows, min(widest, 4 if roomy or rows <= 2 else 2)) for rows in heights]


def _value_patches(primitives: Primitives) -> list[Patch]:
    """Rows by vectors of a value's elements, and for the rest of a head by one strip."""
    wide = _patches(primitives, 4 * STRIP)
    return wide + [patch for patch in _patches(primitives, STRIP) if patch not in wide]


@dataclass(frozen=True)
class AttentionShape(Shape):
    keys = frozenset({"summary"})

    @classmethod
    def read(cls, source: FamilySource) -> Family:
        tiles: dict[str, tuple[Tile, ...]] = {}
        for isa in source.library.isas.values():
            if "floats" in isa.linear_kernels:
                patches = _value_patches(primitives_of(isa, _ELEMENT))
                tiles[isa.name] = (Tiling("", patches[0].vectors, tuple(patches)),)
        return Family(
            name=source.name,
            op=source.op,
            summary=source.spec.get("summary", str),
            shape=cls(),
            template="templates/shapes/attention/attention.c.j2",
            element=_ELEMENT,
            error=ErrorBound(0.5),
            tiles=tiles,
            kept_isas=tuple(tiles),
            contract="src/f32-attention/kernel.h",
        )

    def context(self, variant: Variant, builder: Builder, writer: Writer) -> dict[str, object]:
        primitives = variant.primitives
        return {
            "declare_sums": partial(Sums.declare, builder, writer),
            "square": Square(builder),
            "score_patches": _patches(primitives, STRIP),
            "value_patches": _value_patches(primitives),
            "lanes": int(primitives.lanes),
            "has": primitives.has,
            "settle": "KILN_HOLD" * primitives.number("settles_sums"),
            "prefix": f"{variant.family.symbol}_{variant.isa.name}",
            "STRIP": STRIP,
        }
