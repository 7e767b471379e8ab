"""Expands a family into its kernels: one for each ISA and tile that has something to add."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

from kiln_kernels.isa.primitives import Dialect, dialect_of
from kiln_kernels.ir.builder import Emitter
from kiln_kernels.errors import KilnError
from kiln_kernels.kernels.family import Family
from kiln_kernels.isa.definition import Isa
from kiln_kernels.library import Library
from kiln_kernels.kernels.names import VariantOf
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.ir.values import FormulaError, Value


@dataclass(frozen=True, eq=False)
class Variant(VariantOf[Family]):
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
    def offsets(self) -> list[str]:
        """C for where each vector of a pass starts."""
        steps = range(1, self.tile.unroll)
        if self.scalable:
            return ["i", *(f"i + {step} * lanes".replace("+ 1 * ", "+ ") for step in steps)]
        return ["i", *(f"i + {step * int(self.dialect.lanes)}" for step in steps)]

    @property
    def walk(self) -> str:
        """The template in templates/loops/ that takes its elements in turn."""
        if self.scalable:
            return "scalable.j2"
        has_tail = self.dialect.lanes != "1"
        return "converting.j2" if self.family.element.converts and has_tail else "fixed.j2"


@dataclass(frozen=True, eq=False)
class Kernel(Variant):
    """A variant with its C source."""

    source: str
    fused: bool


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
    """None if the kernel would only repeat an older ISA's, and the spec does not list it."""
    family, isa = variant.family, variant.isa
    code = Emitter(library, variant.dialect)

    def evaluate(inputs: dict[str, object], stage: int) -> dict[str, object]:
        given = dict.fromkeys(family.inputs) | inputs | _scalars(code, family)
        results = code.run(family.formula, {"stage": stage} | family.options | given)
        for output in family.outputs:
            if output not in results and stage == 1:
                raise family.formula.error_about(output, f"the output '{output}' is never set")
            if output in results:
                results[output] = _as_output(code, family, output, results[output])
        return results

    try:
        functions = library.render(
            family.template,
            variant=variant,
            family=family,
            code=code,
            v=SimpleNamespace(**code.words),
            evaluate=evaluate,
        )
    except FormulaError as error:
        raise KilnError(f"{family.template}: {error}") from None
    wanted = family.cost in isa.reencodes or isa.name in family.tiles
    if not wanted and all(primitive.owner is not isa for primitive in code.used.values()):
        return None
    kernel = Kernel(family, isa, variant.tile, "", code.fused)
    return replace(kernel, source=code.frame(kernel, functions))


def _as_output(code: Emitter, family: Family, name: str, value: object) -> object:
    try:
        return code.coerce(f"the output '{name}'", "stored", value)
    except FormulaError as error:
        raise family.formula.error_about(name, str(error)) from None


class _Params:
    """`params.field` in a formula."""

    def __init__(self, code: Emitter) -> None:
        self._code = code

    def __getitem__(self, field: str) -> Value:
        return self._code.scalar(f"params->private_{field}")


def _scalars(code: Emitter, family: Family) -> dict[str, object]:
    if family.params:
        plain = {name: code.scalar(name) for name in family.scalars}
        return plain | {"params": _Params(code), "rounding": family.rounding}
    return {name: code.let(f"{name}_lanes", code.call("splat", name)) for name in family.scalars}
