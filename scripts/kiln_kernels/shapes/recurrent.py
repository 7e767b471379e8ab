"""Small recurrent layers: a kernel holds the time loop, both products and the cell."""

from dataclasses import dataclass
from types import SimpleNamespace

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.formula import formula_in
from kiln_kernels.ir.types import OPERAND_TYPES, Element
from kiln_kernels.ir.values import Value, joined
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.primitives import primitives_of
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import read_error_bound
from kiln_kernels.kernels.family import Family, Shape, Variant
from kiln_kernels.shapes.source import FamilySource


@dataclass(frozen=True)
class RecurrentShape(Shape):
    cell: str  # The op whose cell.j2 the kernels apply.

    keys = frozenset({"summary", "cell", "error"})
    types = "rnn-small"

    @classmethod
    def read(cls, source: FamilySource) -> Family:
        spec, library = source.spec, source.library
        cell = spec.choice("cell", ("lstm", "gru"))
        element = Element(OPERAND_TYPES["f32"], OPERAND_TYPES["f32"])
        # A step is bound by latency.
        isas = [
            name
            for name, isa in library.isas.items()
            if not primitives_of(isa, element).number("gains_only_throughput")
        ]
        return Family(
            name=source.name,
            op=source.op,
            summary=spec.get("summary", str),
            shape=cls(cell),
            template="templates/shapes/product/recurrent.c.j2",
            element=element,
            error=read_error_bound(spec.table("error")),
            tiles=dict.fromkeys(isas, (Tile("", 1),)),
            kept_isas=(),
            contract="src/rnn/kernel.h",
            formula=formula_in(library.root / "src" / cell / "cell.j2"),
        )

    def context(self, variant: Variant, builder: Builder, writer: Writer) -> dict[str, object]:
        arguments: dict[str, object] = {}

        def apply_cell(carried: Value, **given: object) -> SimpleNamespace:
            """The formula's names, and `sent`: what it passes `via` the variables `carried`.
            Arguments are kept from the call before."""
            arguments.update(given)
            sent: list[Value] = []

            def via(_name: str, value: Value) -> Value:
                sent.append(value)
                return carried.part(len(sent) - 1)

            assert variant.family.formula
            builder.shape_words = {"via": via}
            named = builder.run(variant.family.formula, arguments)
            return SimpleNamespace(**named, sent=joined(sent))

        return {"is_lstm": self.cell == "lstm", "apply_cell": apply_cell}
