"""Instruction sets, read from templates/isa/."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kiln_kernels.errors import suggestion
from kiln_kernels.isa.tiles import Tile, read_tiles
from kiln_kernels.tables import Table

_SETTINGS = frozenset(
    "extends rank gate attribute features headers entry approx reencodes one_at_a_time".split()
) | {"tiles", "registers", "loses_at_128_bits", "linear_kernels"}
# The tables within `[dot]`. Each is a style of its own.
DOT_SCHEMES = ("squares", "bytes", "narrow", "shorts")


@dataclass(frozen=True, eq=False)
class Isa:
    name: str
    path: Path
    parent: "Isa | None"
    rank: int  # Dispatch prefers the highest that the CPU can run.
    gate: str  # A preprocessor condition, on top of the parent's.
    registers: int  # How many vectors a kernel can keep in them.
    attribute: str
    features: tuple[str, ...]
    headers: tuple[str, ...]  # The system's, or Kiln's own by their path from the root.
    entry: str  # A statement that starts each of its kernels.
    approx_when: str  # A C condition under which its float kernels are of class approx.
    approx_slack: int  # What their error bounds are then multiplied by.
    approx_only_fused: bool  # Its other float kernels are exact.
    reencodes: tuple[str, ...]  # Costs that it speeds up even with the parent's source.
    one_at_a_time: tuple[str, ...]  # Costs whose unrolled vectors are not interleaved.
    loses_at_128_bits: tuple[str, ...]  # Families that prefer a lower rank at that vector length.
    linear_kernels: tuple[str, ...]  # It has its own for weights that are "codes", or "floats".
    tiles: dict[str, tuple[Tile, ...]]  # By cost.
    tables: dict[str, dict[str, Any]]  # Words, names and kinds, with the inherited ones.

    @property
    def macro(self) -> str:
        return f"KILN_HAVE_{self.name.upper()}"

    def ancestors(self) -> Iterator["Isa"]:
        """From the parent upward."""
        if self.parent:
            yield self.parent
            yield from self.parent.ancestors()


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in own.items()
    }


def _tables(own: Table, parent: Isa | None) -> dict[str, dict[str, Any]]:
    """An ISA refines its parent's tables key by key."""
    tables = {key: dict(own.get(key, dict)) for key in own.values if key not in _SETTINGS}
    dot = tables.get("dot", {})
    tables |= {scheme: dot.pop(scheme) for scheme in DOT_SCHEMES if scheme in dot}
    tables = _merged(parent.tables if parent else {}, tables)
    if product := tables.get("dot", {}).get("names", {}).get("product"):
        scheme = Table(own.path, tables.get(product, {}))
        found = {"names.group": "group" in scheme.table("names").values}
        found["load_b"] = "load_b" in scheme.values
        for key in (key for key, is_there in found.items() if not is_there):
            raise own.error(f"dot.{product}.{key}", "it is missing: the 8-bit product needs it")
    return tables


def _make_isa(own: Table, parent: Isa | None, inherited: dict[str, Any]) -> Isa:
    settings = Table(own.path, inherited | own.values)
    approx = settings.table("approx")
    tiles = own.table("tiles")
    return Isa(
        name=own.path.stem,
        path=own.path,
        parent=parent,
        rank=own.get("rank", int),
        gate=own.get("gate", str, ""),
        registers=settings.get("registers", int),
        attribute=settings.get("attribute", str, ""),
        features=settings.array("features", str),
        headers=settings.array("headers", str),
        entry=settings.get("entry", str, ""),
        approx_when=approx.get("when", str, ""),
        approx_slack=approx.get("slack", int, 1),
        approx_only_fused=approx.get("only_fused", bool, False),
        reencodes=own.array("reencodes", str),
        one_at_a_time=settings.array("one_at_a_time", str),
        loses_at_128_bits=own.array("loses_at_128_bits", str),
        linear_kernels=own.array("linear_kernels", str),
        tiles=(parent.tiles if parent else {}) | {c: read_tiles(tiles, c) for c in tiles.values},
        tables=_tables(own, parent),
    )


def load_isas(folder: Path) -> dict[str, Isa]:
    """Every ISA by name, in order of rank."""
    files = {path.stem: Table.read(path) for path in sorted(folder.glob("*.toml"))}
    isas: dict[str, Isa] = {}
    settings: dict[str, dict[str, Any]] = {"": {}}
    for name, own in sorted(files.items(), key=lambda item: item[1].get("rank", int)):
        for rival in (isa for isa in isas.values() if isa.rank == own.get("rank", int)):
            raise own.error("rank", f"{rival.name} has it too, so dispatch could not choose")
        parent = own.get("extends", str, "")
        if parent not in settings:
            problem = f"no ISA of lower rank is called '{parent}'{suggestion(parent, isas)}"
            raise own.error("extends", problem)
        isas[name] = _make_isa(own, isas.get(parent), settings[parent])
        settings[name] = settings[parent] | own.values
    return isas
