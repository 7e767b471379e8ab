"""Applies words and formulas to typed values, and collects the C that results."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import jinja2

from kiln_kernels import ctext
from kiln_kernels.errors import KilnError
from kiln_kernels.ir.body import NOTE, FunctionBody, interleaved
from kiln_kernels.ir.expression import Slot, parse
from kiln_kernels.ir.formula import Absent, Formula
from kiln_kernels.ir.types import TYPES, Storage
from kiln_kernels.ir.values import Constant, FormulaError, Value, describe
from kiln_kernels.ir.words import POINTER_KINDS, SCALAR_KINDS, Word
from kiln_kernels.isa.primitives import Helper, Primitive, Primitives
from kiln_kernels.library import Library

_COMMON_NUMBERS = {"0.0": "zero", "0.5": "one_half", "1.0": "one", "2.0": "two"}


class Builder:
    """One builder makes all the functions of one kernel."""

    def __init__(self, library: Library, primitives: Primitives) -> None:
        self.primitives = primitives
        self.used: dict[str, Primitive] = {}
        self.applied: list[str] = []  # Every word, in order, whether primitive or formula.
        self.body = FunctionBody([])
        self.words = {name: partial(self.call, name) for name in library.words}
        self.library = library
        self.shape_words: dict[str, Callable[..., Value]] = {}  # Those that the loops give.
        self._helpers: dict[str, Helper] = {}  # Each comes after those that it calls.
        self._shared_products: set[str] = set()
        self._prefix = ""  # Tells apart the names of a word that one kernel uses several times.
        self._expanding: list[str] = []
        self._notes: list[str] = []  # Formulas' comments. Each is blanked once it is written.
        self._note_numbers: dict[str, int] = {}
        self._waiting_notes: list[str] = []

    @property
    def fused(self) -> bool:
        return not self.used.keys().isdisjoint({"muladd", "mulsub"})

    def helpers_of(self, code: str) -> list[Helper]:
        """The inline functions that `code` calls, directly or not."""
        needed, helpers = ctext.names_in(code), []
        for helper in reversed(self._helpers.values()):
            if helper.name in needed:
                helpers.append(helper)
                needed |= ctext.names_in(helper.body)
        return helpers[::-1]

    def define(self, helper: Helper) -> None:
        """The kernel gets it if its code names it."""
        self._helpers[helper.name] = helper

    def value(self, kind: str, *expressions: str) -> Value:
        """C text that may differ from one step of a loop to the next."""
        return Value(self.call, kind, expressions)

    def scalar(self, expression: str) -> Value:
        """C text that is the same throughout the function."""
        return Value(self.call, "int", (expression,), uniform=True)

    def pointer(self, storage: Storage | str, *expressions: str) -> Value:
        storage = TYPES[storage] if isinstance(storage, str) else storage
        return Value(self.call, "pointer", expressions, storage=storage)

    def let(self, name: str, value: object) -> Any:
        """Gives a value a name in the generated C."""
        if isinstance(value, jinja2.Undefined) and not isinstance(value, Absent):
            value._fail_with_undefined_error()
        if isinstance(value, int | float) and not isinstance(value, bool | Constant):
            return Constant.named(name, value)
        if not isinstance(value, Value) or all(map(ctext.IDENTIFIER.fullmatch, value.parts)):
            return value
        if not ctext.IDENTIFIER.fullmatch(name):
            raise FormulaError(f"'{name}' is not a C identifier")
        c_type = self.primitives.c_type(value.kind)
        notes: list[str] = []
        if value.stage > 0 or not value.uniform:
            notes, self._waiting_notes = self._waiting_notes, []
        if not value.uniform:
            for note in notes:
                self.body.append(note)
            parts = self.body.declare(self._prefix + name, f"const {c_type}", value.parts)
            return replace(value, parts=parts)
        names = [name, *(f"{word}_{name}" for word in self._expanding[:1])]
        hoisted = (self.body.hoist(names, c_type, part, notes) for part in value.parts)
        return replace(value, parts=tuple(hoisted))

    def finish(self, text: str) -> str:
        """The body of the current function. Each comment of a formula stands once in a kernel."""

        def comment(match: re.Match[str]) -> str:
            note, self._notes[int(match[1])] = self._notes[int(match[1])], ""
            return note

        self._waiting_notes = []
        return NOTE.sub(comment, self.body.finish(text))

    def run(
        self, formula: Formula, arguments: dict[str, Any], unnamed: Collection[str] = ()
    ) -> dict[str, Any]:
        """Returns what the formula named. Those that are `unnamed` get no C variable."""

        def let(name: str, value: object) -> object:
            return value if name in unnamed and isinstance(value, Value) else self.let(name, value)

        constants = self.library.constants[self.primitives.element.real]
        tools = {"let": let, "note": self._note, "word": self.call}
        facts = {"k": constants, "scalar": self.scalar, "has": self.primitives.has}
        return formula.run(self.words | tools | facts | {"branch": self._branch} | arguments)

    def call(self, name: str, /, *arguments: object, **options: Any) -> Any:
        """Applies a word. With `shared=true` its formula becomes a function, written only once."""
        word = self.library.words[name]
        if len(arguments) != len(word.parameters):
            raise FormulaError(f"{name} takes ({', '.join(word.parameters)})")
        if word.f32_only and self.primitives.element.real != "f32":
            raise FormulaError(f"{name} exists only in f32")
        if name in self.shape_words:
            return self.shape_words[name](*arguments, **options)
        if options.pop("shared", False):
            return self._call_shared(word, arguments, options)
        self.applied.append(name)
        over = _type_of_call(word, arguments, options)
        primitive = self.primitives.find(word, over)
        if primitive is None:
            return self._expand(word, over, arguments, options)
        self.used.setdefault(primitive.key, primitive)
        if primitive.helper:
            self._helpers.setdefault(primitive.helper.name, primitive.helper)
        kinds = [_resolved(kind, over) for kind in word.parameters.values()]
        values = [self.coerce(name, *pair) for pair in zip(kinds, arguments, strict=True)]
        if name in ("add", "sub"):
            values = [self.call("rounded", value) if value.product else value for value in values]
        if not all(value.uniform for value in values):
            values = [self.let("per_row", v) if v.uniform and v.stage > 0 else v for v in values]
        parts = _substitute(primitive.patterns, values)
        if word.result == "void":
            for part in parts:
                self.body.append(f"{part};")
            return None
        kind = _resolved(word.result, over)
        return _derived(values, kind, parts, product=kind == "real" and _is_product(name, values))

    def coerce(self, user: str, kind: str, argument: object) -> Value:
        """The argument as a value of that kind. `user` is for messages."""
        match argument:
            case jinja2.Undefined():
                argument._fail_with_undefined_error()
            case Value() if argument.kind == kind or {argument.kind, kind} <= SCALAR_KINDS:
                return argument
            case Value(kind="pointer") if kind in POINTER_KINDS:
                return argument
            case int() | float() if kind in ("real", "i32"):
                splat = self.call("splat", argument, type=kind)
                name = _COMMON_NUMBERS.get(repr(float(argument))) if kind == "real" else None
                named: Value = self.let(name or getattr(argument, "name", "constant"), splat)
                return named
            case int() | float() if kind == "number":
                return self.scalar(self._literal(argument))
            case int() | float() if kind in SCALAR_KINDS:
                return self.scalar(ctext.int_literal(int(argument)))
            case str() if kind in SCALAR_KINDS:
                return self.value("int", argument)
        raise FormulaError(f"{user} needs a value of kind '{kind}', not {describe(argument)}")

    def _literal(self, number: float) -> str:
        real = self.primitives.element.real
        if not math.isfinite(ctext.to_f32(number) if real == "f32" else number):
            raise FormulaError(f"{number} is not a finite {real}")
        return ctext.literal(number, real)

    def _branch(self, condition: Value, this: Value, that: Value, *, likely: bool = False) -> Value:
        """Chooses for all lanes alike, by a C condition. Only the chosen one is computed."""
        values = [condition, this, that]
        pattern = "KILN_OUT_OF_LINE(!{0}) ? {2} : {1}" if likely else "{0} ? {1} : {2}"
        parts = _substitute((pattern,), values)
        return _derived(values, this.kind, parts, product=this.product or that.product)

    def _note(self, text: str) -> None:
        if text not in self._note_numbers:
            self._note_numbers[text] = len(self._notes)
            self._notes.append(f"{ctext.comment(text)}\n")
        self._waiting_notes.append(f"//#{self._note_numbers[text]}")

    def _expand(
        self, word: Word, over: str, arguments: tuple[object, ...], options: dict[str, Any]
    ) -> Any:
        if word.group == "rows" and "sum" not in self.shape_words:
            raise FormulaError(f'{word.name} needs shape = "row" in the spec')
        formulas = self.library.formulas
        formula = formulas.get(f"{over}.{word.name}", formulas.get(word.name))
        if formula is None:
            isa, element = self.primitives.isa, self.primitives.element
            raise FormulaError(f"{isa.name} has no '{word.name}' for {element.name}")
        outer_prefix = self._prefix
        if scope := options.pop("scope", None):
            self._prefix += f"{scope}_"
        for (name, kind), argument in zip(word.parameters.items(), arguments, strict=True):
            if kind == "list" and not (isinstance(argument, list | tuple) and argument):
                raise FormulaError(f"{word.name} needs a list such as [1, 0.5] for '{name}'")
            if kind in SCALAR_KINDS | POINTER_KINDS | {"list", "record"}:
                options[name] = argument
            else:
                vector = self.coerce(word.name, _resolved(kind, over), argument)
                options[name] = self.let(name, vector) if formula.uses(name) > 1 else vector
        self._expanding.append(word.name)
        try:
            # A word's result is left for its caller to name.
            results = self.run(formula, options, unnamed=["y"])
        except KilnError as error:
            # The mistake is more likely in the call, so its line comes first.
            raise FormulaError(f"in {word.name}: {error}") from None
        self._expanding.pop()
        self._prefix = outer_prefix
        return SimpleNamespace(**results) if word.result == "record" else results["y"]

    def _call_shared(
        self, word: Word, arguments: tuple[object, ...], options: dict[str, Any]
    ) -> Value:
        over = _type_of_call(word, arguments, options)
        pairs = zip(word.parameters.values(), arguments, strict=True)
        values = [self.coerce(word.name, _resolved(kind, over), each) for kind, each in pairs]
        isa, element = self.primitives.isa, self.primitives.element
        name = "_".join(["kiln", isa.name, element.name, word.name, *map(str, options.values())])
        if name not in self._helpers:
            self._define_shared(name, word, over, values, options)
        parts = _substitute((self._helpers[name].pattern,), values)
        kind = _resolved(word.result, over)
        return _derived(values, kind, parts, product=name in self._shared_products)

    def _define_shared(
        self, name: str, word: Word, over: str, values: list[Value], options: dict[str, Any]
    ) -> None:
        caller = self.body, self._prefix, self._waiting_notes
        self.body, self._prefix, self._waiting_notes = FunctionBody(word.parameters), "", []
        named = zip(word.parameters, values, strict=True)
        inputs = (Value(self.call, v.kind, (each,), storage=v.storage) for each, v in named)
        result = self.call(word.name, *inputs, **options)
        body = (
            self.finish(f"{interleaved(self.body.flush())}\nreturn {result};")
            .replace("\n\n", "\n")
            .strip()
        )
        self._helpers[name] = self.primitives.helper(name, self.primitives.isa, word, over, body)
        self._shared_products |= {name} if result.product else set()
        self.body, self._prefix, self._waiting_notes = caller


def _type_of_call(word: Word, arguments: tuple[object, ...], options: dict[str, Any]) -> str:
    """Which definition of a generic word applies: that of its pointer, or of its vectors."""
    if not word.generic:
        return ""
    values = [argument for argument in arguments if isinstance(argument, Value)]
    found = [value.storage.access for value in values if value.storage]
    found += [value.kind for value in values if value.kind in ("i32", "i16", "bytes")]
    return str(options.pop("type", None) or [*found, "real"][0])


def _resolved(kind: str, over: str) -> str:
    """`any` is a vector of the call's type, and `element` one of its lanes."""
    vector = TYPES[over].vector if over in TYPES else over
    return {"any": vector, "element": "number" if vector == "real" else "int"}.get(kind, kind)


def _derived(values: list[Value], kind: str, parts: tuple[str, ...], *, product: bool) -> Value:
    uniform = all(value.uniform for value in values)
    return Value(values[0].call, kind, parts, uniform, product, max(v.stage for v in values))


def _substitute(patterns: tuple[str, ...], values: list[Value]) -> tuple[str, ...]:
    joins = ".first}" in patterns[0]
    count = max(len(value.parts) for value in values) // (2 if joins else 1)
    return tuple(_fill(pattern, values, index) for index in range(count) for pattern in patterns)


def _fill(pattern: str, values: list[Value], index: int) -> str:
    def argument(slot: Slot) -> tuple[str, bool]:
        value = values[slot.argument]
        position = {None: index, "first": 2 * index, "second": 2 * index + 1}[slot.half]
        return value.parts[position if len(value.parts) > 1 else 0], value.kind == "int"

    return parse(pattern).fill(argument)


def _is_product(word: str, values: list[Value]) -> bool:
    """A compiler sees through signs and choices, and multiplies to divide by a power of two."""
    if word in ("negate", "abs", "select", "zero_where"):
        return any(value.product for value in values)
    return word == "mul" or (word == "div" and values[1].uniform)
