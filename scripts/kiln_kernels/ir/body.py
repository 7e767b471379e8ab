"""The declarations and statements of one C function, under names that do not clash."""

import itertools
import re
from collections.abc import Iterable, Iterator

from kiln_kernels.ctext import IDENTIFIER, is_reserved

_DECLARATION = re.compile(r"const \w+ (\w+) =")


class FunctionBody:
    def __init__(self, parameters: Iterable[str]) -> None:
        self._referenced: set[str] = set()
        self._prologue: list[str] = []
        self._statements: list[str] = []
        self._hoisted: dict[tuple[str, str], str] = {}
        self._outer_names = set(parameters)
        self._block_names: set[str] = set()
        self._earlier_names: set[str] = set()

    def hoist(self, names: Iterable[str], c_type: str, expression: str) -> str:
        """Declares a value once, before the loops, under the first of `names` that is free."""
        if (c_type, expression) not in self._hoisted:
            taken = self._outer_names | self._block_names | self._earlier_names
            name = next(name for name in _candidates(names) if name not in taken)
            self._outer_names.add(name)
            self._hoisted[c_type, expression] = name
            self._prologue.append(f"const {c_type} {name} = {expression};")
        return self._hoisted[c_type, expression]

    def declare(self, name: str, c_type: str, expressions: tuple[str, ...]) -> tuple[str, ...]:
        """Declares one numbered variable for each expression."""
        for stem in _candidates([name]):
            separator = "_" if stem[-1].isdigit() else ""
            names = tuple(f"{stem}{separator}{index}" for index in range(len(expressions)))
            if self._outer_names.isdisjoint(names) and self._block_names.isdisjoint(names):
                break
        self._block_names.update(names)
        for variable, expression in zip(names, expressions, strict=True):
            self.append(f"const {c_type} {variable} = {expression};")
        return names

    def append(self, line: str) -> None:
        self._statements.append(line)

    def end_block(self) -> str:
        """The statements since the last call, less unused values. Their names go out of scope."""
        needed: set[str] = set()
        text = "\n".join(_pruned(self._statements, needed))
        self._referenced |= needed
        self._statements = []
        self._earlier_names |= self._block_names
        self._block_names = set()
        return text

    def prologue(self) -> list[str]:
        """The hoisted values that the ended blocks use."""
        return _pruned(self._prologue, self._referenced)

    def uses(self, name: str) -> bool:
        self.prologue()
        return name in self._referenced


def _pruned(lines: list[str], needed: set[str]) -> list[str]:
    """Drops the declarations that nothing needs, and adds to `needed` what the rest use."""
    kept = []
    for line in reversed(lines):
        declared = _DECLARATION.match(line)
        if not declared or declared[1] in needed:
            kept.append(line)
            needed.update(IDENTIFIER.findall(line.partition("//")[0]))
    return kept[::-1]


def _candidates(names: Iterable[str]) -> Iterator[str]:
    name = ""
    for wanted in names:
        name = f"v{wanted}" if is_reserved(wanted) else wanted
        yield name
    for number in itertools.count(2):
        yield f"{name}_{number}"
