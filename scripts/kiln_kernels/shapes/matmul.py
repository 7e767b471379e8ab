"""Specs of matrix products: those with `shape = "matrix"`. docs/gemm.md describes the keys."""

import re
from dataclasses import dataclass

from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.ir.types import TYPES, Element
from kiln_kernels.library import Library
from kiln_kernels.kernels.names import Named
from kiln_kernels.tables import Table

MATRIX_KEYS = frozenset({"version", "shape", "needs", "summary", "type", "template", "tiles"})
MAX_ACCUMULATORS = 32


@dataclass(frozen=True)
class MatrixTile:
    """The part of C that one loop over k keeps in registers."""

    rows: int
    vectors: int


@dataclass(frozen=True)
class Tiling:
    """The tiles with which one kernel covers a product of any size."""

    style: str  # A choice among the template's loops, or "".
    tiles: tuple[MatrixTile, ...]  # Tallest first, then widest. The first is the main tile.

    @property
    def heights(self) -> list[int]:
        return sorted({tile.rows for tile in self.tiles}, reverse=True)


@dataclass(frozen=True, eq=False)
class MatrixFamily(Named):
    """Kernels that take a block of a product. They are in the registry, but not in kiln.h."""

    summary: str
    element: Element
    template: str
    tilings: dict[str, Tiling]  # By ISA.

    direct = False
    public = False

    @property
    def op(self) -> str:
        return self.name

    @property
    def error(self) -> ErrorBound:
        """For each rounding in an output's chain of additions."""
        return ErrorBound(0.5 if self.element.output.is_float else 0.0)


def read_matrix_families(library: Library, spec: Table) -> tuple[MatrixFamily, ...]:
    template = spec.get("template", str)
    if not (library.root / template).is_file():
        raise spec.error("template", f"there is no file {library.root / template}")
    storage = TYPES[spec.choice("type", TYPES)]
    tiles = spec.table("tiles")
    tiles.allow_only(library.isas)
    if "scalar" not in tiles.values:
        raise tiles.error("scalar", "every op needs a scalar kernel")
    family = MatrixFamily(
        name=spec.path.parent.name,
        summary=spec.get("summary", str),
        element=Element(storage, storage),
        template=template,
        tilings={isa: _read_tiling(tiles, isa) for isa in tiles.values},
    )
    return (family,)


def _read_tiling(table: Table, isa: str) -> Tiling:
    """Reads "4x3 4x2 1x8", which may start with a style."""
    words = table.get(isa, str).split()
    style = words.pop(0) if words and words[0].isalpha() else ""
    tiles = set()
    for word in words:
        match = re.fullmatch(r"([1-9]\d?)x([1-9]\d?)", word)
        if not match or int(match[1]) * int(match[2]) > MAX_ACCUMULATORS:
            expected = f"ROWSxVECTORS with at most {MAX_ACCUMULATORS} accumulators"
            raise table.error(isa, f"expected {expected}, found '{word}'")
        tiles.add(MatrixTile(int(match[1]), int(match[2])))
    if all(tile.rows > 1 for tile in tiles):
        raise table.error(isa, "it needs a tile of one row")
    return Tiling(style, tuple(sorted(tiles, key=lambda tile: (-tile.rows, -tile.vectors))))
