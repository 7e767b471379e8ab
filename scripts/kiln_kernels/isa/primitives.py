"""Selects an ISA's primitives for one element type: its words, as C."""

from dataclasses import dataclass
from functools import cache, cached_property
from string import Template
from typing import Any

from kiln_kernels.errors import KilnError
from kiln_kernels.ir.expression import PLACEHOLDER
from kiln_kernels.ir.types import TYPES, Element
from kiln_kernels.ir.words import Word
from kiln_kernels.isa.definition import Isa

# A generic word in one of these tables is for this type, and in any other for `bytes`. A dotted
# key, such as `real.load`, names the type itself.
_TABLE_TYPES = {"float": "real", "f32": "real", "f64": "real", "i32": "i32", "half": "bits16"}


@dataclass(frozen=True)
class Helper:
    """A static function that a word needs, or that several families' kernels have in common."""

    name: str
    isa: Isa
    result: str
    parameters: str
    body: str
    guarded: bool = True  # Another kernel in the same C file may define it too.
    linkage: str = "KILN_INLINE"
    file: str = ""  # In gen/, if kernel files include it from there.

    @property
    def pattern(self) -> str:
        slots = (f"{{{index}}}" for index in range(self.parameters.count(",") + 1))
        return f"{self.name}({', '.join(slots)})"


@dataclass(frozen=True)
class Primitive:
    """A word in C. Two patterns split each vector; `{0.first}` and `{0.second}` join a pair."""

    key: str  # The word, after its type if it is generic: `i32.add`.
    patterns: tuple[str, ...]
    helper: Helper | None
    owner: Isa  # The oldest ISA that writes it in just this way.


class Primitives:
    def __init__(self, isa: Isa, element: Element, style: str) -> None:
        """A style is one more table of the ISA's file, which overrides the element's."""
        self.isa = isa
        self.element = element
        self.style = style
        self._entries: dict[str, Any] = {}
        self._styled: set[str] = set()
        self._kinds: dict[str, str] = {}
        self._names = {"element": TYPES[element.real].c_type, "stored": element.output.c_type}
        if limits := element.narrowest.limits:
            self._names |= {"lowest": str(limits[0]), "highest": str(limits[1])}
        for name in reversed((style, *element.tables)):
            table = dict(isa.tables.get(name, {}))
            self._names |= table.pop("names", {})
            self._kinds |= table.pop("kinds", {})
            entries = _flattened(table, _TABLE_TYPES.get(name, "bytes"))
            self._entries = {k: v for k, v in (self._entries | entries).items() if v is not False}
            self._styled = set(entries)
        self._kinds = {k: self._expand(text) for k, text in self._kinds.items() if self.exists}
        self._found: dict[str, Primitive] = {}

    @property
    def exists(self) -> bool:
        """Whether the ISA has vectors of this element, in this style."""
        return "lanes" in self._names and (not self.style or self.style in self.isa.tables)

    @cached_property
    def lanes(self) -> str:
        """Elements per vector: a number, or a C expression where only the CPU knows."""
        return self.name("lanes")

    @property
    def scalable(self) -> bool:
        return not self.lanes.isdigit()

    def name(self, key: str) -> str:
        """An entry of the tables' `names`."""
        if key not in self._names:
            raise KilnError(f"{self.isa.path}: the name '{key}' is not defined")
        return self._expand(self._names[key])

    def number(self, key: str) -> int:
        """An entry of `names` that is a number, or 0 if there is none."""
        return int(self.name(key)) if key in self._names else 0

    def has(self, key: str) -> bool:
        """Whether the ISA itself gives a word, such as `muladd` or `f16.load`."""
        return key in self._entries

    def c_type(self, kind: str, over: str = "real") -> str:
        """`over` is the type of a generic word's call."""
        pointee = {"real": TYPES[self.element.real], "bytes": self.element.narrowest} | TYPES
        if kind in ("source", "target"):
            return f"{'const ' * (kind == 'source')}{pointee[over].c_type}*"
        scalars = {"void": "void", "int": "int32_t", "size": "size_t"}
        scalars |= {"number": self._names["element"]}
        if kind == "any":
            kind = TYPES[over].vector if over in TYPES else over
        elif kind == "element":
            kind = "number" if over == "real" else "int"
        if kind not in scalars | self._kinds:
            raise KilnError(f"{self.isa.path}: no C type is given for the kind '{kind}'")
        return scalars.get(kind) or self._kinds[kind]

    def find(self, word: Word, over: str) -> Primitive | None:
        """None if the ISA leaves the word to a formula."""
        key = f"{over}.{word.name}" if over else word.name
        if key in self._entries and key not in self._found:
            self._found[key] = self._make(word, key, over or ("real" if word.f32_only else "bytes"))
        return self._found.get(key)

    def helper(self, name: str, isa: Isa, word: Word, over: str, body: str) -> Helper:
        parameters = ", ".join(f"{self.c_type(k, over)} {p}" for p, k in word.parameters.items())
        return Helper(name, isa, self.c_type(word.result, over), parameters, body)

    def _make(self, word: Word, key: str, over: str) -> Primitive:
        owner = self.isa
        for ancestor in self.isa.ancestors():
            older = primitives_of(ancestor, self.element, self.style)
            if not older.exists or older._text(word, key, over) != self._text(word, key, over):
                break
            owner = ancestor
        patterns = self._patterns(key)
        body = _helper_body(word, patterns)
        if body is None:
            return Primitive(key, patterns, None, owner)
        style = self.style if key in self._styled else ""
        shown = key.removeprefix("real.").removeprefix("bytes.").replace(".", "_")
        name = "_".join(filter(None, ("kiln", owner.name, self.element.name, style, shown)))
        helper = self.helper(name, owner, word, over, body)
        return Primitive(key, (helper.pattern,), helper, owner)

    def _text(self, word: Word, key: str, over: str) -> tuple[str, ...]:
        if key not in self._entries:
            return ()
        return (*self._patterns(key), *(self.c_type(k, over) for k in word.parameters.values()))

    def _patterns(self, key: str) -> tuple[str, ...]:
        entry = self._entries[key]
        return tuple(map(self._expand, entry if isinstance(entry, list) else [entry]))

    def _expand(self, text: str) -> str:
        """A name may stand for other names."""
        template = Template(text)
        return template.substitute({name: self.name(name) for name in template.get_identifiers()})


def _flattened(table: dict[str, Any], own_type: str) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, entry in table.items():
        if isinstance(entry, dict):
            entries |= {f"{key}.{word}": text for word, text in entry.items()}
        else:
            entries |= {key: entry, f"{own_type}.{key}": entry}
    return entries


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
def primitives_of(isa: Isa, element: Element, style: str = "") -> Primitives:
    return Primitives(isa, element, style)
