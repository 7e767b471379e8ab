"""A family's error bound: the `error` table of its spec."""

import math
from dataclasses import dataclass

from kiln_kernels.tables import Table


@dataclass(frozen=True)
class ErrorBound:
    bound: float
    unit: str = "ulp"
    plus: float = 0.0  # An absolute error that is allowed on top of a relative one.
    absolute_below: float = -math.inf  # Where the first input is lower, the bound is absolute.

    @property
    def is_exact(self) -> bool:
        return self.bound <= (0.5 if self.unit == "ulp" else 0)

    @property
    def floor(self) -> float:
        """A relative error is measured against the true value's magnitude plus this."""
        return self.plus / self.bound if self.plus else 0.0

    def describe(self, first_input: str) -> str:
        if self.is_exact:
            return "Correctly rounded." if self.bound == 0.5 else "Exact."
        if self.unit == "ulp":
            return f"Error at most {self.bound:g} ULP."
        text = f"{self.unit.capitalize()} error at most {self.bound:g}"
        if self.plus:
            text += f", plus {self.plus:g} absolute"
        if self.absolute_below > -math.inf:
            text += f"; absolute where {first_input} < {self.absolute_below:g}"
        return f"{text}."


def read_error_bound(table: Table) -> ErrorBound:
    unit = table.choice("unit", ("ulp", "absolute", "relative"), "ulp")
    table.allow_only({"bound", "unit", "plus", "absolute_below"})
    error = ErrorBound(
        table.get("bound", float),
        unit,
        table.get("plus", float, 0.0),
        table.get("absolute_below", float, -math.inf),
    )
    for key, value in {"bound": error.bound, "plus": error.plus}.items():
        if not 0 <= value < math.inf:
            raise table.error(key, "expected a finite number, zero or more")
    for key in table.values.keys() & {"plus", "absolute_below"}:
        if unit != "relative" or error.bound == 0:
            raise table.error(key, 'it needs unit = "relative", and a bound above zero')
    return error
