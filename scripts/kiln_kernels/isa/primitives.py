"""One ISA's vocabulary, narrowed to an element type and a style."""

from dataclasses import dataclass
from functools import cache
from string import Template
from typing import Any

from kiln_kernels.ir.types import TYPES, Element
from kiln_kernels.errors import KilnError
from kiln_kernels.ir.expression import PLACEHOLDER
from kiln_kernels.isa.definition import Isa
from kiln_kernels.ir.words import Word


@dataclass(frozen=True)
class Helper:
    """A `static inline` function that a word needs."""

    name: str
    attribute: str
    result: str
    parameters: str
    body: str


@dataclass(frozen=True)
class Primitive:
    """A word in C. Two patterns split each vector; `{0.first}` and `{0.second}` join a pair."""

    patterns: tuple[str, ...]
    helper: Helper | None
    owner: Isa  # The oldest ISA that says it in just this way.


class Dialect:
    def __init__(self, isa: Isa, element: Element, style: str) -> None:
        self.isa = isa
        self.element = element
        self.style = style
        self._entries: dict[str, Any] = {}
        self._kinds: dict[str, str] = {}
        self._names = {"element": TYPES[element.real].c_type, "stored": element.output.c_type}
        if limits := element.narrowest.limits:
            self._names |= {"lowest": str(limits[0]), "highest": str(limits[1])}
        for name in reversed((style, *element.tables)):
            table = dict(isa.tables.get(name, {}))
            self._names |= table.pop("names", {})
            self._kinds |= table.pop("kinds", {})
            self._entries |= table
        self._primitives: dict[str, Primitive] = {}

    @property
    def exists(self) -> bool:
        """Whether the ISA has vectors of this element, in this style."""
        return "lanes" in self._names and (not self.style or self.style in self.isa.tables)

    @property
    def lanes(self) -> str:
        """Elements per vector: a number, or a C expression on a scalable ISA."""
        return self._expand(self._names["lanes"])

    def name(self, key: str) -> str:
        """An entry of the vocabulary's `names`."""
        return self._expand(f"${key}")

    @property
    def includes(self) -> list[str]:
        """Headers of src/runtime/ that its words need."""
        return self._names.get("includes", "").split()

    def has(self, word: str) -> bool:
        """Whether the vocabulary itself gives the word."""
        return word in self._entries

    def resolve(self, kind: str) -> str:
        if storage := {"loaded": self.element.input, "stored": self.element.output}.get(kind):
            return "real" if storage.is_float else "bytes"
        return kind

    def c_type(self, kind: str) -> str:
        scalars = {
            "void": "void",
            "int": "int32_t",
            "size": "size_t",
            "number": self._names["element"],
            "in": f"const {self.element.input.c_type}*",
            "out": f"{self.element.output.c_type}*",
            "sums_in": "const int32_t*",
            "sums_out": "int32_t*",
            "a_in": "const void*",
            "wide_out": "int16_t*",
        }
        kind = self.resolve(kind)
        if kind not in scalars | self._kinds:
            raise KilnError(f"{self.isa.path}: no C type is given for the kind '{kind}'")
        return scalars.get(kind) or self._expand(self._kinds[kind])

    def primitive(self, word: Word) -> Primitive | None:
        """None if the ISA leaves the word to a formula."""
        if word.name in self._entries and word.name not in self._primitives:
            self._primitives[word.name] = self._make_primitive(word)
        return self._primitives.get(word.name)

    def _make_primitive(self, word: Word) -> Primitive:
        owner = self.isa
        for ancestor in self.isa.ancestors():
            older = dialect_of(ancestor, self.element, self.style)
            if not older.exists or older._definition(word) != self._definition(word):
                break
            owner = ancestor
        patterns = self._patterns(word)
        body = _helper_body(word, patterns)
        if body is None:
            return Primitive(patterns, None, owner)
        style = self.style if word.name in self.isa.tables.get(self.style, {}) else ""
        name = "_".join(filter(None, ("kiln", owner.name, self.element.name, style, word.name)))
        parameters = ", ".join(f"{self.c_type(k)} {p}" for p, k in word.parameters.items())
        arguments = ", ".join(f"{{{index}}}" for index in range(len(word.parameters)))
        helper = Helper(name, owner.attribute, self.c_type(word.result), parameters, body)
        return Primitive((f"{name}({arguments})",), helper, owner)

    def _definition(self, word: Word) -> tuple[str, ...]:
        if word.name not in self._entries:
            return ()
        return (*self._patterns(word), *map(self.c_type, word.parameters.values()))

    def _patterns(self, word: Word) -> tuple[str, ...]:
        entry = self._entries[word.name]
        return tuple(map(self._expand, entry if isinstance(entry, list) else [entry]))

    def _expand(self, text: str) -> str:
        try:
            return Template(text).substitute(self._names)
        except KeyError as error:
            raise KilnError(f"{self.isa.path}: the name {error} is not defined") from None


def _helper_body(word: Word, patterns: tuple[str, ...]) -> str | None:
    """Statements need a function, and so does an expression that uses an argument twice."""
    if ";" in patterns[0]:
        return patterns[0].strip()
    uses = PLACEHOLDER.findall(patterns[0])
    regroups = len(patterns) > 1 or any(half for _, half in uses)
    if regroups or len(set(uses)) == len(uses):
        return None
    names = list(word.parameters)
    expression = PLACEHOLDER.sub(lambda match: names[int(match[1])], patterns[0])
    return f"{expression};" if word.result == "void" else f"return {expression};"


@cache
def dialect_of(isa: Isa, element: Element, style: str) -> Dialect:
    return Dialect(isa, element, style)
