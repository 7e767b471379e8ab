"""Matrix products: kernels that take one block, from a driver. See docs/architecture.md."""

from collections.abc import Iterable
from dataclasses import dataclass

from kiln_kernels.errors import suggestion
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.types import OPERAND_TYPES, Element
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.primitives import Primitives, primitives_of
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.kernels.family import Family, Shape
from kiln_kernels.kernels.variants import Variant
from kiln_kernels.shapes.patches import RULES, Patch, taller_patches
from kiln_kernels.shapes.source import FamilySource


@dataclass(frozen=True)
class Tiling(Tile):
    """The patches with which one kernel covers a block of any size."""

    patches: tuple[Patch, ...]  # The first is the main one.

    in_name = False  # An ISA has one such kernel, whose name must outlast its patches.

    @property
    def heights(self) -> list[int]:
        return sorted({patch.rows for patch in self.patches}, reverse=True)

    def widths(self, rows: int) -> list[int]:
        return sorted(patch.vectors for patch in self.patches if patch.rows == rows)

    def label(self, width: str) -> str:
        return f"{self.patches[0].rows}x{width}"

    def unrolled(self, unrolls: Iterable[int]) -> list[Tile]:
        return []


def _tiling(rule: str, primitives: Primitives) -> Tiling:
    patches = (*sorted(RULES[rule](primitives), reverse=True), *taller_patches(rule, primitives))
    return Tiling("", patches[0].vectors, patches)


@dataclass(frozen=True)
class MatmulShape(Shape):
    keys = frozenset({"summary", "type", "template", "patches", "isas"})

    @classmethod
    def read(cls, source: FamilySource) -> Family:
        spec, library = source.spec, source.library
        template = spec.get("template", str)
        if not (library.root / template).is_file():
            raise spec.error("template", f"there is no file {library.root / template}")
        storage = OPERAND_TYPES[spec.choice("type", OPERAND_TYPES)]
        element, rule = Element(storage, storage), spec.choice("patches", RULES)
        if "scalar" not in spec.array("isas", str):
            raise spec.error("isas", "every op needs a scalar kernel")
        tiles: dict[str, tuple[Tile, ...]] = {}
        for name in spec.array("isas", str):
            if name not in library.isas:
                raise spec.error(
                    "isas", f"no ISA is called '{name}'{suggestion(name, library.isas)}"
                )
            if storage.tables[0] == "dot" and "dot" not in library.isas[name].tables:
                raise spec.error("isas", f"{name} has no [dot] table")
            tiles[name] = (_tiling(rule, primitives_of(library.isas[name], element)),)
        return Family(
            name=source.name,
            op=source.op,
            summary=spec.get("summary", str),
            shape=cls(),
            template=template,
            element=element,
            # For each rounding in an output's chain of additions.
            error=ErrorBound(0.5 if storage.is_float else 0.0),
            tiles=tiles,
            kept_isas=tuple(tiles),
            contract=(spec.path.parent / "kernel.h").relative_to(library.root).as_posix(),
        )

    def context(self, variant: Variant, builder: Builder, writer: Writer) -> dict[str, object]:
        return {
            "Patch": Patch,
            "prefix": f"{variant.family.symbol}_{variant.isa.name}",
            "tiling_by": lambda rule: _tiling(rule, variant.primitives),
        }
