"""The words that formulas are written in: their signatures and meanings."""

import re
from dataclasses import dataclass
from pathlib import Path

from kiln_kernels.tables import Table

SCALAR_KINDS = frozenset({"number", "int", "size"})
POINTER_KINDS = frozenset({"source", "target"})
# Users' own ops may use the words of these groups, which therefore keep their meaning.
STABLE_GROUPS = ("arithmetic", "choice", "functions", "rows")
_SIGNATURE = re.compile(r"(\w+)\((.*)\) -> (\w+)( in f32)?")


@dataclass(frozen=True)
class Word:
    name: str
    parameters: dict[str, str]  # Kinds by name, in order.
    result: str
    meaning: str
    group: str
    choices: dict[str, list[str]]  # A stable word's options. The first value is the default.
    f32_only: bool

    @property
    def stable(self) -> bool:
        return self.group in STABLE_GROUPS

    @property
    def generic(self) -> bool:
        """Whether it has a definition for each kind of vector, such as `i32.add`."""
        return "any" in (self.result, *self.parameters.values())

    @property
    def usage(self) -> str:
        options = (f'{name}="{values[0]}"' for name, values in self.choices.items())
        return f"{self.name}({', '.join((*self.parameters, *options))})"


def load_words(path: Path) -> dict[str, Word]:
    root = Table.read(path)
    words = {}
    for group in root.values:
        table = root.table(group)
        for signature in table.values:
            match = _SIGNATURE.fullmatch(signature)
            if not match:
                raise table.error(signature, "expected 'name(kind parameter, ...) -> kind'")
            name, inside, result, f32_only = match.groups()
            parameters = {each: kind for kind, each in re.findall(r"(\w+) (\w+)", inside)}
            meaning = table.get(signature, str) + (" Only in f32." if f32_only else "")
            choices = {key: text.split("|") for key, text in re.findall(r"(\w+)=([\w|]+)", inside)}
            words[name] = Word(name, parameters, result, meaning, group, choices, bool(f32_only))
    return words
