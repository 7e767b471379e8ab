"""Rows: formulas that also take sums or maxima over all n elements."""

from dataclasses import dataclass
from typing import Self

from kiln_kernels.ir.writer import LOOP_NAMES
from kiln_kernels.kernels.family import Family
from kiln_kernels.shapes.passes import REDUCTION_PREFIX
from kiln_kernels.shapes.vector import VectorShape
from kiln_kernels.tables import Table


@dataclass(frozen=True)
class RowShape(VectorShape):
    # A sum keeps this many running totals, whatever the ISA: that fixes its order, and its bits.
    columns: int
    # A C function with the kernels' signature. It takes each row for which a mask of the formula's
    # list `usual` is false.
    otherwise: str

    template = "templates/shapes/vector/row.c.j2"
    test_adapter = "templates/shapes/vector/row-test.j2"
    keys = VectorShape.keys | {"results", "result_type", "columns", "otherwise"}

    @classmethod
    def of(cls, spec: Table, cost: str) -> Self:
        if spec.get("type", str) != "f32":
            raise spec.error("type", "a row op must be f32")
        if (columns := spec.get("columns", int, 64)) not in (16, 32, 64):
            raise spec.error("columns", "expected 16, 32 or 64")
        return cls(cost, columns, spec.get("otherwise", str, ""))

    @staticmethod
    def is_taken(name: str) -> bool:
        return VectorShape.is_taken(name) or name in LOOP_NAMES or name.startswith(REDUCTION_PREFIX)

    def reference(self, family: Family) -> tuple[str, dict[str, str]]:
        operands = family.operands
        return "void", (
            {"n": "size_t"}
            | dict.fromkeys(operands.inputs, "const double*")
            | dict.fromkeys(operands.scalars, "double")
            | dict.fromkeys(operands.outputs + operands.results, "double*")
        )
