"""Maps: each element of the outputs depends on that element of the inputs alone."""

from dataclasses import dataclass
from typing import Self

from kiln_kernels.kernels.family import Family
from kiln_kernels.shapes.vector import VectorShape
from kiln_kernels.tables import Table


@dataclass(frozen=True)
class MapShape(VectorShape):
    template = "templates/shapes/vector/map.c.j2"
    test_adapter = "templates/shapes/vector/map-test.j2"
    per_element = True
    keys = VectorShape.keys | {"output_type", "params", "settings", "rounding", "sweep"}

    @classmethod
    def of(cls, spec: Table, cost: str) -> Self:
        return cls(cost)

    def reference(self, family: Family) -> tuple[str, dict[str, str]]:
        wide = "double" if family.element.real == "f32" else "long double"
        parameters = dict.fromkeys(family.operands.arguments, wide)
        if len(family.operands.outputs) == 1:
            return wide, parameters
        return "void", parameters | dict.fromkeys(family.operands.outputs, f"{wide}*")
