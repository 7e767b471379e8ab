"""Expands words and formulas into the C of one kernel."""

import math
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import jinja2

from kiln_kernels import ctext
from kiln_kernels.ir.body import FunctionBody
from kiln_kernels.isa.primitives import Dialect, Primitive
from kiln_kernels.errors import KilnError
from kiln_kernels.ir.expression import Slot, parse
from kiln_kernels.ir.formula import Formula
from kiln_kernels.library import Library
from kiln_kernels.ir.values import Constant, FormulaError, Value, describe
from kiln_kernels.ir.words import SCALAR_KINDS, Word

_COMMON_NUMBERS = {"0.0": "zero", "0.5": "one_half", "1.0": "one", "2.0": "two"}


class Emitter:
    """Loop templates see this as `code`, and its words as `v`."""

    def __init__(self, library: Library, dialect: Dialect) -> None:
        self.dialect = dialect
        self.used: dict[str, Primitive] = {}
        self.spoken: list[str] = []  # Every word, in order, whether primitive or formula.
        self.body = FunctionBody([])
        self.words = {name: partial(self.call, name) for name in library.words}
        self._library = library
        self._prefix = ""  # Tells apart the names of a word that one kernel uses several times.
        self._expanding: list[str] = []
        self._notes: set[str] = set()

    @property
    def fused(self) -> bool:
        return not self.used.keys().isdisjoint({"muladd", "mulsub"})

    def frame(self, kernel: object, functions: str) -> str:
        """The kernel's file: these functions, after the helpers that they use."""
        helpers = [primitive.helper for primitive in self.used.values() if primitive.helper]
        return self._library.render(
            "templates/loops/kernel.c.j2", kernel=kernel, helpers=helpers, functions=functions
        )

    def begin_function(self, parameters: list[str]) -> None:
        self.body = FunctionBody(parameters)

    def scalar(self, *expressions: str, uniform: bool = True) -> Value:
        """C text as an argument of a word."""
        return Value(self.call, "int", expressions, uniform)

    def let(self, name: str, value: object) -> object:
        """Gives a value a name in the generated C."""
        if isinstance(value, jinja2.Undefined):
            value._fail_with_undefined_error()
        if isinstance(value, int | float) and not isinstance(value, bool | Constant):
            return Constant.named(name, value)
        if not isinstance(value, Value) or all(map(ctext.IDENTIFIER.fullmatch, value.parts)):
            return value
        if not ctext.IDENTIFIER.fullmatch(name):
            raise FormulaError(f"'{name}' is not a C identifier")
        c_type = self.dialect.c_type(value.kind)
        if not value.uniform:
            return replace(value, parts=self.body.declare(self._prefix + name, c_type, value.parts))
        names = [name, *(f"{word}_{name}" for word in self._expanding[:1])]
        return replace(value, parts=tuple(self.body.hoist(names, c_type, e) for e in value.parts))

    def vectors(self, *variables: str) -> Value:
        """C variables of a loop, as an argument of a word."""
        return Value(self.call, "real", variables)

    def run(self, formula: Formula, arguments: dict[str, object]) -> dict[str, Any]:
        constants = self._library.constants[self.dialect.element.real]
        tools = {"let": self._let_in_formula, "note": self._note, "word": self.call}
        facts = {"k": constants, "scalar": self.scalar, "has": self.dialect.has}
        return formula.run(self.words | tools | facts | arguments)

    def call(self, name: str, /, *arguments: object, **options: object) -> object:
        word = self._library.words[name]
        if len(arguments) != len(word.parameters):
            raise FormulaError(f"{name} takes ({', '.join(word.parameters)})")
        self.spoken.append(name)
        primitive = self.dialect.primitive(word)
        if primitive is None:
            return self._expand(word, arguments, options)
        self.used.setdefault(name, primitive)
        values = [
            self.coerce(word.name, kind, argument)
            for kind, argument in zip(word.parameters.values(), arguments, strict=True)
        ]
        if name in ("add", "sub"):
            values = [self._unfusable(value) if value.product else value for value in values]
        parts = _substitute(primitive.patterns, values)
        if word.result == "void":
            for part in parts:
                self.body.append(f"{part};")
            return None
        uniform = all(value.uniform for value in values)
        product = _may_be_product(name, values)
        return Value(self.call, self.dialect.resolve(word.result), parts, uniform, product)

    def _unfusable(self, product: Value) -> Value:
        rounded = self.call("rounded", product)
        assert isinstance(rounded, Value)
        return rounded

    def _let_in_formula(self, name: str, value: object) -> object:
        # A word's result is left for its caller to name.
        return value if self._expanding and name == "y" else self.let(name, value)

    def _note(self, text: str) -> None:
        if text not in self._notes:
            self._notes.add(text)
            self.body.append(ctext.comment(text))

    def _expand(self, word: Word, arguments: tuple[object, ...], options: dict[str, Any]) -> object:
        formula = self._library.formulas.get(word.name)
        if formula is None:
            raise FormulaError(
                f"{self.dialect.isa.name} has no '{word.name}' for {self.dialect.element.name}"
            )
        outer_prefix = self._prefix
        if scope := options.pop("scope", None):
            self._prefix += f"{scope}_"
        for (name, kind), argument in zip(word.parameters.items(), arguments, strict=True):
            if kind == "list" and not (isinstance(argument, list | tuple) and argument):
                raise FormulaError(f"{word.name} needs a list such as [1, 0.5] for '{name}'")
            if kind in SCALAR_KINDS | {"list", "record"}:
                options[name] = argument
            else:
                vector = self.coerce(word.name, kind, argument)
                options[name] = self.let(name, vector) if formula.uses(name) > 1 else vector
        self._expanding.append(word.name)
        try:
            results = self.run(formula, options)
        except KilnError as error:
            # The mistake is more likely in the call, so its line comes first.
            raise FormulaError(f"in {word.name}: {error}") from None
        self._expanding.pop()
        self._prefix = outer_prefix
        return SimpleNamespace(**results) if word.result == "record" else results["y"]

    def coerce(self, user: str, kind: str, argument: object) -> Value:
        """The argument as a value of that kind. `user` is for messages."""
        kind = self.dialect.resolve(kind)
        match argument:
            case jinja2.Undefined():
                argument._fail_with_undefined_error()
            case Value() if argument.kind == kind or {argument.kind, kind} <= SCALAR_KINDS:
                return argument
            case int() | float() if kind == "real":
                splat = self.call("splat", argument)
                name = _COMMON_NUMBERS.get(repr(float(argument)))
                name = name or getattr(argument, "name", "constant")
                return self.coerce(user, kind, self.let(name, splat))
            case int() | float() if kind == "number":
                return self.scalar(self._literal(argument))
            case int() | float() if kind in SCALAR_KINDS:
                return self.scalar(str(int(argument)))
            case str() if kind in SCALAR_KINDS:
                return self.scalar(argument)
        raise FormulaError(f"{user} needs a value of kind '{kind}', not {describe(argument)}")

    def _literal(self, number: float) -> str:
        real = self.dialect.element.real
        if not math.isfinite(ctext.to_f32(number) if real == "f32" else number):
            raise FormulaError(f"{number} is not a finite {real}")
        return ctext.literal(number, real)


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


def _may_be_product(word: str, values: list[Value]) -> bool:
    """A compiler sees through signs and choices, and multiplies to divide by a power of two."""
    if word in ("negate", "abs", "select", "zero_where"):
        return any(value.product for value in values)
    return word == "mul" or (word == "div" and values[1].uniform)
