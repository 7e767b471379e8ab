"""What a family's kernels take and give."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from keyword import iskeyword

from kiln_kernels import ctext
from kiln_kernels.errors import suggestion
from kiln_kernels.ir.types import Element
from kiln_kernels.ir.user_names import as_written
from kiln_kernels.tables import Table

MAX_OPERANDS = 12
# Of the arguments that fill a params struct.
ROLES = ("zero_point", "scale", "minimum", "maximum")
_RESULT_TYPES = {"f32": "float", "index": "size_t"}


@dataclass(frozen=True)
class Operands:
    inputs: tuple[str, ...] = ()
    optional: tuple[tuple[str, ...], ...] = ()  # Groups of inputs that may be null together.
    scalars: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    results: tuple[str, ...] = ()  # One value each for a whole row.
    result_type: str = "f32"
    params: str = ""  # The struct that the kernels take last, if any.
    settings: dict[str, str] = field(default_factory=dict)  # Those that fill it, with their roles.
    rounding: str = ""

    @property
    def arguments(self) -> tuple[str, ...]:
        """Those of the reference."""
        return (*self.inputs, *self.scalars, *self.settings)

    @property
    def returns_result(self) -> bool:
        """A lone result is the return value. Any other is written through a pointer."""
        return len(self.results) == 1 and not self.outputs

    @property
    def result_c_type(self) -> str:
        return _RESULT_TYPES[self.result_type]

    @property
    def written(self) -> "Operands":
        """Under their names in the spec, which for a user's op are not those in C."""
        return self.renamed(as_written)

    def renamed(self, rename: Callable[[str], str]) -> "Operands":
        return replace(
            self,
            inputs=tuple(map(rename, self.inputs)),
            scalars=tuple(map(rename, self.scalars)),
            outputs=tuple(map(rename, self.outputs)),
            results=tuple(map(rename, self.results)),
        )

    def parameters(self, element: Element) -> dict[str, str]:
        return (
            {"n": "size_t"}
            | dict.fromkeys(self.inputs, f"const {element.input.c_type}*")
            | dict.fromkeys(self.scalars, element.input.c_type)
            | dict.fromkeys(self.outputs, f"{element.output.c_type}*")
            | dict.fromkeys(() if self.returns_result else self.results, f"{self.result_c_type}*")
            | ({"params": f"const {self.params}*"} if self.params else {})
        )


def read_operands(spec: Table, is_taken: Callable[[str], bool]) -> Operands:
    """`is_taken` knows the names that no operand may have."""
    names = {key: spec.array(key, str) for key in ("inputs", "scalars", "outputs", "results")}
    names["settings"] = tuple(spec.table("settings").values)
    if "outputs" not in spec.values:
        names["outputs"] = ("y",)
    _check_names(spec, names, is_taken)
    params = spec.get("params", str, "")
    if params and not ctext.IDENTIFIER.fullmatch(params):
        raise spec.error("params", f"'{params}' is not a C identifier")
    return Operands(
        inputs=names["inputs"],
        optional=_read_optional(spec, names["inputs"]),
        scalars=names["scalars"],
        outputs=names["outputs"],
        results=names["results"],
        result_type=spec.choice("result_type", _RESULT_TYPES, "f32"),
        params=params,
        settings={key: spec.table("settings").choice(key, ROLES) for key in names["settings"]},
        rounding=spec.choice("rounding", ("fp32", "rndnu"), ""),
    )


def _read_optional(spec: Table, inputs: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    groups = spec.values.get("optional", [])
    if not (
        type(groups) is list and len(groups) <= 2 and all(type(g) is list and g for g in groups)
    ):
        form = 'inputs that may be null together, such as [["weight"], ["a", "b"]]'
        raise spec.error("optional", f"expected at most two groups of {form}")
    names = [name for group in groups for name in group]
    for name in names:
        if name not in inputs:
            raise spec.error("optional", f"{name!r} is not an input{suggestion(str(name), inputs)}")
        if names.count(name) > 1:
            raise spec.error("optional", f"'{name}' is listed twice")
    return tuple(map(tuple, groups))


def _check_names(
    spec: Table, operands: dict[str, tuple[str, ...]], is_taken: Callable[[str], bool]
) -> None:
    """An operand may hide a word. Otherwise each new word could break someone's spec."""
    required = ("inputs",) if operands["results"] else ("inputs", "outputs")
    seen = set()
    for key, names in operands.items():
        if len(names) > MAX_OPERANDS or (not names and key in required):
            raise spec.error(key, f"expected 1 to {MAX_OPERANDS} names, found {len(names)}")
        for name in names:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise spec.error(key, f"'{name}' is not a lower-case C identifier")
            if is_taken(name) or iskeyword(name):
                raise spec.error(key, f"the name '{name}' is reserved")
            if name in seen:
                raise spec.error(key, f"the name '{name}' is already taken")
            seen.add(name)
