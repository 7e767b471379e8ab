"""The declarations and statements of one C function, under names that do not clash."""

import hashlib
import itertools
import re
from collections.abc import Iterable, Iterator

from kiln_kernels.ctext import IDENTIFIER, is_reserved, names_in
from kiln_kernels.ir.user_names import extended

_DECLARATION = re.compile(r"\s*const \w+ (\w+) = .*;$")
# Stands for a formula's comment, which goes with the declaration on the next line.
NOTE = re.compile(r"^ *//#(\d+)\n", re.MULTILINE)


class FunctionBody:
    def __init__(self, taken: Iterable[str]) -> None:
        """`taken` has the parameters, and the names that the template declares by hand."""
        self._prologue: list[str] = []
        self._pending: list[str] = []
        self._hoisted: dict[tuple[str, str], str] = {}
        self._scopes = [set(taken)]
        self._ever_declared = set(taken)

    def hoist(self, names: Iterable[str], c_type: str, expression: str, notes: list[str]) -> str:
        """Declares a value once, before the loops, under the first of `names` that is free."""
        if (c_type, expression) not in self._hoisted:
            name = next(name for name in _candidates(names) if name not in self._ever_declared)
            self._scopes[0].add(name)
            self._ever_declared.add(name)
            self._hoisted[c_type, expression] = name
            self._prologue += [*notes, f"const {c_type} {name} = {expression};"]
        return self._hoisted[c_type, expression]

    def declare(
        self, name: str, c_type: str, expressions: tuple[str, ...], *, one_line: bool = False
    ) -> tuple[str, ...]:
        """Declares one numbered variable for each expression."""
        for stem in _candidates([name]):
            separator = "_" if stem.removesuffix("_")[-1].isdigit() else ""
            names = tuple(extended(stem, f"{separator}{i}") for i in range(len(expressions)))
            if all(scope.isdisjoint(names) for scope in self._scopes):
                break
        self._scopes[-1].update(names)
        self._ever_declared.update(names)
        each = [f"{variable} = {text}" for variable, text in zip(names, expressions, strict=True)]
        for declarators in [", ".join(each)] if one_line else each:
            self.append(f"{c_type} {declarators};")
        return names

    def append(self, line: str) -> None:
        self._pending.append(line)

    def flush(self) -> str:
        """The lines that were appended since the last call."""
        text, self._pending = "\n".join(self._pending), []
        return text

    def open_scope(self) -> None:
        self._scopes.append(set())

    def close_scope(self, text: str) -> str:
        """The scope's text, less the constants that nothing in it uses."""
        self._scopes.pop()
        return "\n".join(_pruned(f"{text}\n{self.flush()}".splitlines()))

    def finish(self, text: str) -> str:
        """The whole body: the hoisted values that `text` uses, then `text`."""
        lines = [*self._prologue, "", *text.splitlines(), *self.flush().splitlines()]
        # Offsets are pasted into patterns as text, zeros included.
        return re.sub(r" \+ 0(?=[,)\]])", "", "\n".join(_pruned(lines)))


def interleaved(declarations: str) -> str:
    """Orders them by depth, so that independent chains alternate. A CPU then overlaps them well."""
    depths: dict[str, int] = {}
    ordered = []
    for match in re.finditer(r"(?m)(?:^//#.*\n)*^const \w+ (\w+) = (.*)$", declarations):
        depths[match[1]] = 1 + max(depths.get(name, 0) for name in names_in(match[2]))
        ordered.append((depths[match[1]], match[0]))
    return "\n".join(text for _, text in sorted(ordered, key=lambda pair: pair[0]))


def digest(code: str) -> str:
    """The same for two pieces of code that differ only in their constants' names and order."""
    digests: dict[str, str] = {}

    def of(text: str) -> str:
        spelled = IDENTIFIER.sub(lambda name: digests.get(name[0], name[0]), text)
        return hashlib.sha256(spelled.encode()).hexdigest()

    statements = []
    for line in filter(str.strip, re.sub(r"//.*", "", code).splitlines()):
        if declared := _DECLARATION.match(line):
            digests[declared[1]] = of(line.partition(" = ")[2])
        else:
            statements.append(line)
    return of("\n".join(statements))


def _pruned(lines: list[str]) -> list[str]:
    kept = []
    needed: set[str] = set()
    keep = True
    for line in reversed(lines):
        if not line.lstrip().startswith("//#"):
            declared = _DECLARATION.match(line)
            keep = not declared or declared[1] in needed
        if keep:
            kept.append(line)
            needed.update(IDENTIFIER.findall(line.partition("//")[0]))
    return kept[::-1]


def _candidates(names: Iterable[str]) -> Iterator[str]:
    name = ""
    for wanted in names:
        name = f"v{wanted}" if is_reserved(wanted) else wanted
        yield name
    for number in itertools.count(2):
        yield extended(name, f"_{number}")
