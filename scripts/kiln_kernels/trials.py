"""The `[test]` and `[sweep]` tables of a spec: what the harness checks beyond the reference."""

from dataclasses import dataclass

from .tables import Table

Interval = tuple[float, float]


@dataclass(frozen=True)
class Example:
    arguments: tuple[float, ...]  # The inputs, then the scalars.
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
class Trials:
    domains: dict[str, Interval]  # Where the error bound holds, for operands that have limits.
    output_range: Interval | None
    odd: bool
    examples: tuple[Example, ...]


def read_trials(table: Table, operands: dict[str, tuple[str, ...]]) -> Trials:
    table.allow_only({"domain", "range", "odd", "examples"})
    arguments = operands["inputs"] + operands["scalars"]
    domain = table.table("domain")
    domain.allow_only(arguments)
    examples = []
    for index, values in enumerate(table.array("examples", dict)):
        row = Table(table.path, values, f"{table.prefix}examples[{index}].")
        row.allow_only({*arguments, *operands["outputs"], "within"})
        examples.append(
            Example(
                tuple(row.get(name, float) for name in arguments),
                tuple(row.get(name, float) for name in operands["outputs"]),
                row.get("within", float, 0.0),
            )
        )
    return Trials(
        domains={name: _interval(domain, name) for name in domain.values},
        output_range=_interval(table, "range") if "range" in table.values else None,
        odd=table.get("odd", bool, False),
        examples=tuple(examples),
    )


def _interval(table: Table, key: str) -> Interval:
    ends = table.array(key, float)
    if len(ends) != 2 or not ends[0] <= ends[1]:
        raise table.error(key, "expected [lowest, highest]")
    return ends[0], ends[1]
