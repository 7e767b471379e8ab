"""How much work a kernel does in one step of its main loop."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from kiln_kernels.tables import Table

MAX_UNROLL = 16


@dataclass(frozen=True)
class Tile:
    style: str  # A table of the ISA's file that refines its words, or "".
    unroll: int  # Vectors in a step.

    in_name: ClassVar[bool] = True  # Whether its label ends a variant's name.

    def label(self, width: str) -> str:
        """How tables show it. `width` counts a step's elements."""
        return "_".join(filter(None, (self.style, f"x{width}")))

    def unrolled(self, unrolls: Iterable[int]) -> list["Tile"]:
        """The tiles that a user may ask for in its place."""
        return [Tile(self.style, unroll) for unroll in unrolls]


def read_tiles(table: Table, key: str) -> tuple[Tile, ...]:
    """Reads `[4, 2]` or `[["ld64", 2], ["ld64", 1]]`. The first tile is the default."""
    tiles = []
    for entry in table.get(key, list):
        match entry:
            case int() if not isinstance(entry, bool):
                tile = Tile("", entry)
            case [str(style), int(unroll)]:
                tile = Tile(style, unroll)
            case _:
                raise table.error(key, f"expected an unroll or [style, unroll], found {entry!r}")
        if not 1 <= tile.unroll <= MAX_UNROLL:
            raise table.error(key, f"an unroll must be from 1 to {MAX_UNROLL}, not {tile.unroll}")
        if tile in tiles:
            raise table.error(key, f"{entry!r} is listed twice")
        tiles.append(tile)
    return tuple(tiles)
