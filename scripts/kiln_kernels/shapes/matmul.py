"""Matrix products: kernels that take one block, from a driver. docs/gemm.md describes the keys."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.types import OPERAND_TYPES, Element
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.kernels.family import Family, Shape
from kiln_kernels.kernels.variants import Variant
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.tables import Table

MAX_ACCUMULATORS = 32


class Patch(NamedTuple):
    """The part of C that one loop over k keeps in registers."""

    rows: int
    vectors: int


@dataclass(frozen=True)
class Tiling(Tile):
    """The patches with which one kernel covers a block of any size."""

    loop: str  # A choice among the template's loops, or "".
    patches: tuple[Patch, ...]  # Tallest first, then widest. The first is the main one.

    @property
    def heights(self) -> list[int]:
        return sorted({patch.rows for patch in self.patches}, reverse=True)

    def label(self, width: str) -> str:
        return f"{self.patches[0].rows}x{width}"

    def unrolled(self, unrolls: Iterable[int]) -> list[Tile]:
        return []

    def current_name(self, name: str, width: str) -> str:
        """An ISA has one kernel, so a name with any tile finds it."""
        return re.sub(r"(?<=[-_])\d+x\d+v?(?=(\.c)?$)", self.label(width), name)


@dataclass(frozen=True)
class MatmulShape(Shape):
    keys = frozenset({"summary", "type", "template", "tiles"})

    @classmethod
    def read(cls, source: FamilySource) -> Family:
        spec, library = source.spec, source.library
        template = spec.get("template", str)
        if not (library.root / template).is_file():
            raise spec.error("template", f"there is no file {library.root / template}")
        storage = OPERAND_TYPES[spec.choice("type", OPERAND_TYPES)]
        tiles = spec.table("tiles")
        tiles.allow_only(library.isas)
        if "scalar" not in tiles.values:
            raise tiles.error("scalar", "every op needs a scalar kernel")
        for isa in tiles.values:
            if storage.tables[0] == "dot" and "dot" not in library.isas[isa].tables:
                raise tiles.error(isa, "that ISA has no [dot] table")
        return Family(
            name=source.name,
            op=source.op,
            summary=spec.get("summary", str),
            shape=cls(),
            template=template,
            element=Element(storage, storage),
            # For each rounding in an output's chain of additions.
            error=ErrorBound(0.5 if storage.is_float else 0.0),
            tiles={isa: (_read_tiling(tiles, isa),) for isa in tiles.values},
            kept_isas=tuple(tiles.values),
            contract=f"src/{source.op}/kernel.h",
        )

    def context(self, variant: Variant, builder: Builder, writer: Writer) -> dict[str, object]:
        return {"Patch": Patch, "prefix": f"{variant.family.symbol}_{variant.isa.name}"}


def _read_tiling(table: Table, isa: str) -> Tiling:
    """Reads "4x3 4x2 1x8", which may start with the name of a loop."""
    words = table.get(isa, str).split()
    loop = words.pop(0) if words and words[0].isalpha() else ""
    patches = set()
    for word in words:
        match = re.fullmatch(r"([1-9]\d?)x([1-9]\d?)", word)
        if not match or int(match[1]) * int(match[2]) > MAX_ACCUMULATORS:
            expected = f"ROWSxVECTORS with at most {MAX_ACCUMULATORS} accumulators"
            raise table.error(isa, f"expected {expected}, found '{word}'")
        patches.add(Patch(int(match[1]), int(match[2])))
    if all(patch.rows > 1 for patch in patches):
        raise table.error(isa, "it needs a patch of one row")
    ordered = tuple(sorted(patches, reverse=True))
    return Tiling("", ordered[0].vectors, loop, ordered)
