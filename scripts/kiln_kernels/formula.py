"""Formulas: Jinja templates in which a line `name = expression` names a vector."""

import re
import traceback
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from .errors import KilnError, suggestion
from .tables import read_text
from .values import FormulaError

_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=(?!=)(.*)")
_NOTE = re.compile(r"\s*//(.*)")
_ENVIRONMENT = SandboxedEnvironment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])


@dataclass(frozen=True)
class Formula:
    source: str
    origin: str  # Where the source came from, for messages.

    def uses(self, name: str) -> int:
        return self._names[name]

    def run(self, scope: dict[str, Any]) -> dict[str, Any]:
        """Returns what the formula named. `scope` holds `let`, `note`, words and arguments."""
        try:
            module = self._template.make_module(scope)
        except jinja2.UndefinedError as error:
            unknown = re.findall(r"'(\w+)'", str(error))[-1:]
            hint = "".join(suggestion(name, scope) for name in unknown)
            raise self._located(error, f"{error}{hint}") from None
        except (FormulaError, jinja2.TemplateRuntimeError, TypeError, ArithmeticError) as error:
            raise self._located(error, str(error)) from None
        if stray := str(module).strip():
            text = stray.splitlines()[0].strip()
            line = self.source[: max(self.source.find(text), 0)].count("\n") + 1
            raise KilnError(f"{self.origin}, line {line}: expected 'name = expression': {text}")
        return vars(module)

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", re.sub(r"//.*|(?s:\{#.*?#\})", "", self.source)))

    @cached_property
    def _template(self) -> jinja2.Template:
        try:
            return _ENVIRONMENT.from_string("\n".join(map(_to_jinja, self.source.splitlines())))
        except jinja2.TemplateSyntaxError as error:
            raise KilnError(f"{self.origin}, line {error.lineno}: {error.message}") from None

    def _located(self, error: Exception, problem: str) -> KilnError:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == "<template>"]
        generated_line = lines[0] or 1
        line = self._template.get_corresponding_lineno(generated_line)
        return KilnError(f"{self.origin}, line {line}: {problem}")


def _to_jinja(line: str) -> str:
    if match := _NOTE.fullmatch(line):
        return f"{{% do note({match[1].strip()!r}) %}}"
    if match := _ASSIGNMENT.fullmatch(line):
        return f'{{% set {match[1]} = let("{match[1]}", {match[2].split("//")[0]}) %}}'
    return line


@cache
def formula_in(path: Path) -> Formula:
    return Formula(read_text(path), str(path))
