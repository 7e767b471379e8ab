"""The KILN_ACT_ constants. A line in an op's spec makes it one that layers can fuse."""

import re
from dataclasses import dataclass
from pathlib import Path

from kiln_kernels.tables import Table

MAX_NUMBER = 63


@dataclass(frozen=True)
class Activation:
    name: str
    number: int
    op: str
    note: str = ""  # Only for those that layers do not simply run.

    @property
    def constant(self) -> str:
        return f"KILN_ACT_{self.name.upper()}"


_SPECIAL = (
    Activation("identity", 4, "f32-videntity", "No activation."),
    Activation("hard_sigmoid", 5, "f32-vhardsigmoid", "Recurrent only. It needs a slope."),
    Activation("clamp", 8, "f32-vclamp", "To the limits in the same options."),
    Activation("leaky_relu", 10, "f32-vleakyrelu", "With the slope in the same options."),
)


def load_activations(root: Path) -> list[Activation]:
    """By number."""
    found = list(_SPECIAL)
    for spec in map(Table.read, sorted(root.glob("src/f32-v*/spec.toml"))):
        if "activation" in spec.values:
            found.append(_read(spec, found))
    return sorted(found, key=lambda activation: activation.number)


def _read(spec: Table, others: list[Activation]) -> Activation:
    table = spec.table("activation")
    table.allow_only({"name", "number"})
    name, number = table.get("name", str), table.get("number", int)
    if not re.fullmatch(r"[a-z][a-z0-9_]*", name) or name == "default":
        raise table.error("name", "expected lower-case words joined by '_', other than 'default'")
    if not 1 <= number <= MAX_NUMBER:
        raise table.error("number", f"expected 1 to {MAX_NUMBER}")
    for other in others:
        for key in (key for key in ("name", "number") if table.values[key] == getattr(other, key)):
            raise table.error(key, f"{other.op} has it too")
    return Activation(name, number, spec.path.parent.name)
