"""The words that formulas are written in: their signatures and meanings."""

import re
from dataclasses import dataclass
from pathlib import Path

from kiln_kernels.tables import Table

SCALAR_KINDS = frozenset({"number", "int", "size", "in", "out"})
# Users' own ops may use the words of these groups, which therefore keep their meaning.
STABLE_GROUPS = ("arithmetic", "choice", "functions")
_SIGNATURE = re.compile(r"(\w+)\((.*)\) -> (\w+)")


@dataclass(frozen=True)
class Word:
    name: str
    parameters: dict[str, str]  # Kinds by name, in order.
    result: str
    meaning: str
    group: str
    choices: dict[str, list[str]]  # A stable word's options. The first value is the default.

    @property
    def stable(self) -> bool:
        return self.group in STABLE_GROUPS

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
            parameters = {name: kind for kind, name in re.findall(r"(\w+) (\w+)", match[2])}
            meaning = table.get(signature, str)
            choices = {
                key: text.split("|") for key, text in re.findall(r"(\w+)=([\w|]+)", match[2])
            }
            words[match[1]] = Word(match[1], parameters, match[3], meaning, group, choices)
    return words
