"""What maps and rows share: a formula over vectors of n elements."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from kiln_kernels import ctext
from kiln_kernels.errors import KilnError, suggestion
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.formula import RESERVED, Formula, formula_in
from kiln_kernels.ir.types import OPERAND_TYPES, Element
from kiln_kernels.ir.user_formula import read_user_formula
from kiln_kernels.ir.user_names import in_c, is_users
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.tiles import Tile, read_tiles
from kiln_kernels.kernels.bounds import read_error_bound
from kiln_kernels.kernels.family import Family, Shape, Variant
from kiln_kernels.kernels.operands import Operands, read_operands
from kiln_kernels.kernels.spec_tests import read_sweep, read_tests
from kiln_kernels.library import Library
from kiln_kernels.shapes.passes import Passes
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.tables import Table


@dataclass(frozen=True)
class VectorShape(Shape):
    cost: str  # Selects the tiles of each ISA.

    template: ClassVar[str]
    keys: ClassVar[frozenset[str]] = frozenset(
        """summary type inputs optional scalars outputs formula formula_file options cost tiles
        default_tiles_only direct public_variants error test""".split()
    )

    @classmethod
    @abstractmethod
    def of(cls, spec: Table, cost: str) -> Self:
        """Reads the keys that only this shape has."""

    @staticmethod
    def is_taken(name: str) -> bool:
        """Kiln's own operands keep their names in Jinja and in C, so they must avoid these."""
        beside = "n i count lanes params kernel arguments results".split()
        return name in beside or name in RESERVED or ctext.is_reserved(name) or is_users(name)

    @classmethod
    def read(cls, source: FamilySource) -> Family:
        spec, library = source.spec, source.library
        if not (spec.path.parent / "reference.c").exists():
            raise KilnError(f"{spec.path}: the op needs a reference.c beside its spec")
        operands = read_operands(
            spec, (lambda name: name == "n") if source.from_user else cls.is_taken
        )
        element = _read_element(spec, operands)
        shape = cls.of(spec, _read_cost(spec, element))
        listed = _read_tiles(library, spec.table("tiles"))
        most = 1 if spec.get("default_tiles_only", bool, False) else None
        usual = {isa.name: isa.tiles.get(shape.cost, ())[:most] for isa in library.isas.values()}
        faster = (isa.name for isa in library.isas.values() if shape.cost in isa.reencodes)
        return Family(
            name=source.name,
            op=source.op,
            summary=spec.get("summary", str),
            shape=shape,
            template=cls.template,
            element=element,
            error=read_error_bound(spec.table("error")),
            tiles=usual | listed,
            kept_isas=(*listed, *faster),
            operands=operands.renamed(in_c) if source.from_user else operands,
            formula=shape._read_formula(source, operands),
            options=spec.table("options").values,
            direct=spec.get("direct", bool, True),
            public_variants=spec.get("public_variants", bool, source.from_user),
            tests=read_tests(spec.table("test"), operands, element.narrowest, cls.per_element),
            sweep=read_sweep(spec.table("sweep")),
        )

    def context(self, variant: Variant, builder: Builder, writer: Writer) -> dict[str, object]:
        return {"passes": Passes(variant.family, builder, writer)}

    def _read_formula(self, source: FamilySource, operands: Operands) -> Formula:
        spec = source.spec
        if "formula_file" not in spec.values:
            formula = Formula(spec.get("formula", str), spec.path, spec.lines_of_string("formula"))
        elif "formula" in spec.values:
            raise spec.error("formula_file", "give this or 'formula', not both")
        else:
            formula = formula_in(source.file("formula_file", spec.get("formula_file", str)))
        if not source.from_user:
            return formula
        names = {name: in_c(name) for name in operands.arguments}
        count = {} if self.per_element else {"n": "n"}
        return read_user_formula(formula, names | count, source.library.words)


def _read_element(spec: Table, operands: Operands) -> Element:
    name = spec.choice("type", OPERAND_TYPES)
    output = spec.choice("output_type", OPERAND_TYPES, name)
    element = Element(OPERAND_TYPES[name], OPERAND_TYPES[output])
    if name not in ("f32", "f64", "qu8", "qs8") and not element.converts:
        raise spec.error(
            "type", f"'{name}' is not one of f32, f64, qu8, qs8, unless it is converted"
        )
    if element.converts:
        if {name, output} - {"qu8", "qs8", "f16", "bf16"} != {"f32"}:
            raise spec.error("output_type", "conversions are between f32 and qu8, qs8, f16 or bf16")
        if (len(operands.inputs), len(operands.scalars), len(operands.outputs)) != (1, 0, 1):
            raise spec.error("inputs", "a conversion has one input, one output and no scalars")
    return element


def _read_cost(spec: Table, element: Element) -> str:
    if element.narrowest.is_float:
        return spec.choice("cost", ("light", "heavy", "cell"), "heavy")
    if "cost" in spec.values:
        raise spec.error("cost", "it is only for floats")
    return "conversion" if element.converts else "quantized"


def _read_tiles(library: Library, table: Table) -> dict[str, tuple[Tile, ...]]:
    table.allow_only(library.isas)
    tiles = {isa: read_tiles(table, isa) for isa in table.values}
    if tiles.get("scalar") == ():
        raise table.error("scalar", "every op needs a scalar kernel")
    for isa, listed in tiles.items():
        styles = {tile.style for known in library.isas[isa].tiles.values() for tile in known}
        for tile in listed:
            if tile.style not in styles:
                raise table.error(isa, f"no style '{tile.style}'{suggestion(tile.style, styles)}")
    return tiles
