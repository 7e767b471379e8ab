"""The `[test]` and `[sweep]` tables of a spec: what the harness checks beyond the reference."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from kiln_kernels import ctext
from kiln_kernels.ir.types import Storage
from kiln_kernels.kernels.operands import Operands
from kiln_kernels.tables import Table

Interval = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Example:
    n: int
    values: tuple[float, ...]  # Of the inputs, scalars, settings, outputs and results, in turn.
    within: float  # Zero asks for the very bits.


@dataclass(frozen=True)
class Sweep:
    """The `[sweep]` table, which scripts/maths/sweep.py writes."""

    maths: str = ""  # The fingerprint of the formula that was swept.
    # By class: the error, and the input that gives it.
    worst: dict[str, tuple[float, float]] = field(default_factory=dict)


def read_sweep(table: Table) -> Sweep:
    table.allow_only({"maths", "plain", "fma"})
    classes = {name: table.table(name) for name in table.values if name != "maths"}
    return Sweep(
        table.get("maths", str, ""),
        {name: (row.get("error", float), row.get("at", float)) for name, row in classes.items()},
    )


@dataclass(frozen=True)
class Argument:
    """What tests and benchmarks may pass."""

    role: str
    domain: Interval  # Where the error bound holds.
    typical: float  # NaN if it is to be drawn.


@dataclass(frozen=True)
class SpecTests:
    arguments: dict[str, Argument] = field(default_factory=dict)
    output_range: Interval = UNBOUNDED
    odd: bool = False
    examples: tuple[Example, ...] = ()

    def limited(self, names: Iterable[str]) -> dict[str, Interval]:
        domains = {name: self.arguments[name].domain for name in names}
        return {name: domain for name, domain in domains.items() if domain != UNBOUNDED}


def read_tests(table: Table, operands: Operands, storage: Storage, per_element: bool) -> SpecTests:
    """Unless `per_element`, an example gives an array for each input and output."""
    table.allow_only({"domain", "typical", "range", "odd", "examples"})
    roles = dict.fromkeys(operands.inputs + operands.scalars, "element") | operands.settings
    domain, typical = table.table("domain"), table.table("typical")
    domain.allow_only(roles)
    typical.allow_only(roles.keys() - operands.inputs)
    lowest, highest = storage.limits or UNBOUNDED
    usual = {"scale": ctext.to_f32(0.0071), "minimum": lowest + 1, "maximum": highest - 1}
    arguments = {}
    for index, (name, role) in enumerate(roles.items()):
        usual["zero_point"] = lowest + 120 + index
        value = typical.get(name, float, usual.get(role, math.nan))
        arguments[name] = Argument(role, _interval(domain, name), value)
    examples = tuple(_read_example(row, operands, per_element) for row in table.rows("examples"))
    odd = table.get("odd", bool, False)
    return SpecTests(arguments, _interval(table, "range"), odd, examples)


def _read_example(row: Table, operands: Operands, per_element: bool) -> Example:
    names = (*operands.arguments, *operands.outputs, *operands.results)
    row.allow_only({*names, "within"})
    if not row.get("within", float, 0.0) >= 0:
        raise row.error("within", "expected a number, zero or more")
    arrays = () if per_element else operands.inputs + operands.outputs
    n = len(row.get(arrays[0], list)) if arrays else 1
    values: list[float] = []
    for name in names:
        if (
            name in arrays
            and name in operands.outputs
            and type(row.values.get(name)) in (int, float)
        ):
            problem = "an output is an array; list one value for the row in `results` instead"
            raise row.error(name, problem)
        if name in arrays and not 0 < len(row.get(name, list)) == n:
            raise row.error(
                name, f"expected as many numbers as '{arrays[0]}' has, and at least one"
            )
        values += row.array(name, float) if name in arrays else [row.get(name, float)]
    return Example(n, tuple(values), row.get("within", float, 0.0))


def _interval(table: Table, key: str) -> Interval:
    ends = table.array(key, float) if key in table.values else UNBOUNDED
    if len(ends) != 2 or not ends[0] <= ends[1]:
        raise table.error(key, "expected [lowest, highest]")
    return ends[0], ends[1]
