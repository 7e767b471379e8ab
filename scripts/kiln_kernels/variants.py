"""Expands a family into its kernels: one for each ISA and tile that has something to add."""

from dataclasses import dataclass
from types import SimpleNamespace

from .dialect import Dialect, dialect_of
from .emitter import Emitter
from .errors import KilnError
from .isa import Isa
from .library import Library
from .spec import Family
from .tiles import Tile
from .values import FormulaError, Value


@dataclass(frozen=True, eq=False)
class Variant:
    family: Family
    isa: Isa
    tile: Tile

    @property
    def dialect(self) -> Dialect:
        return dialect_of(self.isa, self.family.element, self.tile.style)

    @property
    def scalable(self) -> bool:
        return self.isa.scalable

    @property
    def tile_size(self) -> int:
        """Elements per pass; vectors, on a scalable ISA."""
        return self.tile.unroll * (1 if self.isa.scalable else int(self.dialect.lanes))

    @property
    def suffix(self) -> str:
        size = f"x{self.tile_size}{'v' if self.isa.scalable else ''}"
        return "_".join(filter(None, (self.isa.name, self.tile.style, size)))

    @property
    def name(self) -> str:
        return f"{self.family.symbol}_ukernel__{self.suffix}"

    @property
    def file(self) -> str:
        return f"{self.family.name}-{self.suffix.replace('_', '-')}.c"


@dataclass(frozen=True, eq=False)
class Kernel(Variant):
    """A variant with its C source."""

    source: str
    fused: bool

    @property
    def approx_when(self) -> str:
        return self.isa.approx_when if self.family.element.is_float else ""


def tiles_of(family: Family, isa: Isa) -> tuple[Tile, ...]:
    if isa.name in family.tiles:
        return family.tiles[isa.name]
    return isa.tiles.get(family.cost, ())[: 1 if family.default_tiles_only else None]


def expand_family(library: Library, family: Family) -> list[Kernel]:
    """The most preferred kernel comes first."""
    kernels = []
    for isa in reversed(library.isas.values()):
        for tile in tiles_of(family, isa):
            variant = Variant(family, isa, tile)
            if variant.dialect.exists and (kernel := render_variant(library, variant)):
                kernels.append(kernel)
    return kernels


def render_variant(library: Library, variant: Variant) -> Kernel | None:
    """None if the kernel would only repeat that of an older ISA."""
    family, isa = variant.family, variant.isa
    code = Emitter(library, variant.dialect)

    def evaluate(inputs: dict[str, object], stage: int) -> dict[str, object]:
        given = dict.fromkeys(family.inputs) | inputs | _scalars(code, family)
        results = code.run(family.formula, family.options | given | {"stage": stage})
        for output in family.outputs:
            if output not in results and stage == 1:
                raise KilnError(f"{family.formula.origin}: the output '{output}' is never set")
        return results

    try:
        functions = library.render(
            "templates/loops/elementwise.c.j2",
            variant=variant,
            family=family,
            code=code,
            v=SimpleNamespace(**code.words),
            evaluate=evaluate,
        )
    except FormulaError as error:
        raise KilnError(f"{family.formula.origin}: {error}") from None
    if family.cost not in isa.reencodes and all(p.owner is not isa for p in code.used.values()):
        return None
    kernel = Kernel(
        family, isa, variant.tile, "", not code.used.keys().isdisjoint({"muladd", "mulsub"})
    )
    source = library.render(
        "templates/loops/kernel.c.j2", kernel=kernel, helpers=code.helpers, functions=functions
    )
    return Kernel(family, isa, variant.tile, source, kernel.fused)


class _Params:
    """`params.field` in a formula."""

    def __init__(self, code: Emitter) -> None:
        self._code = code

    def __getitem__(self, field: str) -> Value:
        return self._code.scalar(f"params->private_{field}")


def _scalars(code: Emitter, family: Family) -> dict[str, object]:
    if family.params:
        return {"params": _Params(code), "rounding": family.rounding}
    used = (name for name in family.scalars if family.formula.uses(name))
    return {name: code.let(f"{name}_lanes", code.call("splat", name)) for name in used}
