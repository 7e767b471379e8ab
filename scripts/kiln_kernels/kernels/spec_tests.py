"""The `[test]` and `[sweep]` tables of a spec: what the harness checks beyond the reference."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from kiln_kernels import ctext
from kiln_kernels.ir.types import Storage
from kiln_kernels.tables import Table

Interval = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)
# Of the arguments that fill a params struct.
ROLES = ("zero_point", "scale", "minimum", "maximum")


@dataclass(frozen=True)
class Example:
    arguments: tuple[float, ...]  # The inputs, the scalars, then the settings.
    results: tuple[float, ...]
    within: float  # Zero asks for the very bits.


@dataclass(frozen=True)
class Sweep:
    """The `[sweep]` table, which scripts/sweep.py writes."""

    maths: str  # The fingerprint of the formula that was swept.
    worst: dict[str, tuple[float, float]]  # By class: the error, and the input that gives it.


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
class Trials:
    arguments: dict[str, Argument]
    output_range: Interval
    odd: bool
    examples: tuple[Example, ...]

    def limited(self, names: Iterable[str]) -> dict[str, Interval]:
        domains = {name: self.arguments[name].domain for name in names}
        return {name: domain for name, domain in domains.items() if domain != UNBOUNDED}


def read_trials(
    table: Table, operands: dict[str, tuple[str, ...]], settings: dict[str, str], storage: Storage
) -> Trials:
    table.allow_only({"domain", "typical", "range", "odd", "examples"})
    roles = dict.fromkeys(operands["inputs"] + operands["scalars"], "element") | settings
    domain, typical = table.table("domain"), table.table("typical")
    domain.allow_only(roles)
    typical.allow_only(roles.keys() - operands["inputs"])
    lowest, highest = storage.limits or UNBOUNDED
    usual = {"scale": ctext.to_f32(0.0071), "minimum": lowest + 1, "maximum": highest - 1}
    arguments = {}
    for index, (name, role) in enumerate(roles.items()):
        usual["zero_point"] = lowest + 120 + index
        value = typical.get(name, float, usual.get(role, math.nan))
        arguments[name] = Argument(role, _interval(domain, name), value)
    examples = []
    for row in table.rows("examples"):
        row.allow_only({*roles, *operands["outputs"], "within"})
        if not row.get("within", float, 0.0) >= 0:
            raise row.error("within", "expected a number, zero or more")
        examples.append(
            Example(
                tuple(row.get(name, float) for name in roles),
                tuple(row.get(name, float) for name in operands["outputs"]),
                row.get("within", float, 0.0),
            )
        )
    odd = table.get("odd", bool, False)
    return Trials(arguments, _interval(table, "range"), odd, tuple(examples))


def _interval(table: Table, key: str) -> Interval:
    ends = table.array(key, float) if key in table.values else UNBOUNDED
    if len(ends) != 2 or not ends[0] <= ends[1]:
        raise table.error(key, "expected [lowest, highest]")
    return ends[0], ends[1]
