"""Formulas: Jinja templates in which a line `name = expression` names a vector."""

import math
import re
import traceback
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from .errors import KilnError, suggestion
from .tables import read_text
from .values import FormulaError, Value

MAX_LINES = 500
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=(?!=)(.*)")
_NOTE = re.compile(r"\s*//(.*)")


class _Environment(SandboxedEnvironment):
    intercepted_binops = frozenset({"**"})

    def call_binop(self, context: object, operator: str, left: Any, right: Any) -> float:
        if isinstance(left, Value) or isinstance(right, Value):
            raise FormulaError("** takes only numbers; for vectors, multiply or use exp")
        # In integers, a tower of powers would run for hours.
        return math.pow(left, right)


_ENVIRONMENT = _Environment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])
_ENVIRONMENT.globals = {name: _ENVIRONMENT.globals[name] for name in ("range", "namespace")}


@dataclass(frozen=True)
class Formula:
    source: str
    path: Path
    lines: range = range(1, MAX_LINES + 1)  # Those of the file that hold the source.
    stable_words_only: bool = False

    def uses(self, name: str) -> int:
        return self._names[name]

    def error(self, line: int, problem: str) -> KilnError:
        place = f":{self.lines[min(line, len(self.lines)) - 1]}" if self.lines else ""
        return KilnError(f"{self.path}{place}: {problem}")

    def error_about(self, name: str, problem: str) -> KilnError:
        """At the last line that sets `name`, or else at the last that sets anything."""
        matches = enumerate(map(_ASSIGNMENT.fullmatch, self.source.split("\n")), 1)
        setters = [(match[1] == name, line) for line, match in matches if match]
        return self.error(max(setters, default=(False, 1))[1], problem)

    def run(self, scope: dict[str, Any]) -> dict[str, Any]:
        """Returns what the formula named. `scope` holds `let`, `note`, words and arguments."""
        template = self._template
        try:
            module = template.make_module(scope)
        except jinja2.UndefinedError as error:
            raise self._located(error, f"{error}{self._nearest(str(error), scope)}") from None
        except Exception as error:
            # A formula is a program, and can raise whatever Python can.
            raise self._located(error, str(error) or type(error).__name__) from None
        if stray := str(module).strip():
            text = stray.splitlines()[0].strip()
            line = self.source[: max(self.source.find(text), 0)].count("\n") + 1
            raise self.error(line, f"expected 'name = expression' or '// comment': {text}")
        return vars(module)

    def _nearest(self, message: str, scope: dict[str, Any]) -> str:
        if not (unknown := re.fullmatch(r"'(\w+)' is undefined", message)):
            return ""
        words = {name for name, value in scope.items() if callable(value)} - {"let", "note"}
        if re.search(rf"\b{unknown[1]}\s*\(", self.source):
            return suggestion(unknown[1].lower(), words, always=True)
        named = re.findall(r"(?m)^\s*(\w+)\s*=", self.source)
        return suggestion(unknown[1].lower(), {*scope, *named} - {unknown[1]})

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", re.sub(r"//.*|(?s:\{#.*?#\})", "", self.source)))

    @cached_property
    def _template(self) -> jinja2.Template:
        lines = self.source.rstrip().split("\n")
        if len(lines) > MAX_LINES:
            raise KilnError(f"{self.path}: the formula is past the limit of {MAX_LINES} lines")
        try:
            return _ENVIRONMENT.from_string("\n".join(map(self._to_jinja, enumerate(lines, 1))))
        except jinja2.TemplateSyntaxError as error:
            raise self.error(error.lineno, str(error.message)) from None
        except (RecursionError, SyntaxError, MemoryError, ValueError):
            longest = lines.index(max(lines, key=len)) + 1
            raise self.error(longest, "the expression is too long: name its parts") from None

    def _to_jinja(self, numbered: tuple[int, str]) -> str:
        number, line = numbered
        if match := _NOTE.fullmatch(line):
            return f"{{% do note({match[1].strip()!r}) %}}"
        if not (match := _ASSIGNMENT.fullmatch(line)):
            return line
        expression = match[2].partition("//")[0].strip().removesuffix(";")
        if expression.count("(") != expression.count(")") or not expression:
            raise self.error(number, f"expected a whole expression on one line: {line.strip()}")
        if suffixed := re.search(r"(?<![\w.])([\d.]+(?:e[-+]?\d+)?)[fF]\b", expression):
            raise self.error(number, f"numbers have no suffix: write {suffixed[1]}")
        return f'{{% set {match[1]} = let("{match[1]}", ({expression})) %}}'

    def _located(self, error: Exception, problem: str) -> KilnError:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 1 for frame in frames if frame.filename == "<template>"]
        return self.error(self._template.get_corresponding_lineno([*lines, 1][0]), problem)


def formula_in(path: Path) -> Formula:
    return Formula(read_text(path), path)
