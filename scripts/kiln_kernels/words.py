"""The words that formulas are written in: their signatures and meanings."""

import re
from dataclasses import dataclass
from pathlib import Path

from .tables import Table

SCALAR_KINDS = frozenset({"number", "int", "size", "in", "out"})
_SIGNATURE = re.compile(r"(\w+)\((.*)\) -> (\w+)")


@dataclass(frozen=True)
class Word:
    name: str
    parameters: dict[str, str]  # Kinds by name, in order.
    result: str
    meaning: str
    group: str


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
            words[match[1]] = Word(match[1], parameters, match[3], meaning, group)
    return words
