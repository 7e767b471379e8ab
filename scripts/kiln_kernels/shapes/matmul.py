"""Matrix products: kernels that take one block, from a driver. See docs/architecture.md."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from kiln_kernels.errors import suggestion
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.types import OPERAND_TYPES, Element
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.primitives import Primitives, primitives_of
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.kernels.family import Family, Shape, Variant
from kiln_kernels.shapes.byte_dots import ByteDots
from kiln_kernels.shapes.patches import RULES, Patch, takes_lanes, taller_patches
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.shapes.square import Square
from kiln_kernels.shapes.sums import Sums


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

    def repeats(self, patch: Patch) -> bool:
        """Whether it also stands in for shorter ones, by repeating the last row."""
        rows = self.patches[0].rows
        return patch.vectors == 1 or (patch == (rows, 2) and self.heights[0] > rows)

    def band(self, rows: int) -> list[Patch]:
        """The best patch for so many rows at each width, from one vector to their widest."""
        usable = [p for p in self.patches if p.rows == rows or (p.rows > rows and self.repeats(p))]
        usable.sort(key=lambda patch: (patch.rows != rows, -patch.vectors, patch.rows))
        widths = range(1, max(self.widths(rows), default=1) + 1)
        return [next(patch for patch in usable if patch.vectors <= width) for width in widths]

    def label(self, width: str) -> str:
        return f"{self.patches[0].rows}x{width}"

    def unrolled(self, unrolls: Iterable[int]) -> list[Tile]:
        return []


def _tiling(rule: str, primitives: Primitives) -> Tiling:
    patches = (*sorted(RULES[rule](primitives), reverse=True), *taller_patches(rule, primitives))
    return Tiling(primitives.style, patches[0].vectors, patches)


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
            isa = library.isas[name]
            style = primitives_of(isa, element).name("product") if "dot" in storage.tables else ""
            tiles[name] = (_tiling(rule, primitives_of(isa, element, style)),)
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
        tiling, primitives = variant.tile, variant.primitives
        assert isinstance(tiling, Tiling)
        # A patch that takes every register needs hints.
        tight = [p for p in tiling.patches if (p.rows + 1) * p.vectors + 1 == variant.isa.registers]
        return {
            "tiling": tiling,
            "tallest": tiling.heights[0],
            "tight": tight[0] if tight and not variant.scalable else None,
            "by_lane": takes_lanes(primitives),
            "lanes": "lanes" if variant.scalable else int(primitives.lanes),
            "has_partial": primitives.lanes != "1",
            "declare_sums": partial(Sums.declare, builder, writer),
            "square": Square(builder),
            "dots": ByteDots(builder, writer),
            "Patch": Patch,
            "prefix": f"{variant.family.symbol}_{variant.isa.name}",
            "tiling_by": lambda rule: _tiling(rule, primitives),
        }
