"""Formulas: Jinja templates in which a line `name = expression` names a vector."""

import re
import traceback
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from kiln_kernels.errors import KilnError, suggestion
from kiln_kernels.ir.values import FormulaError
from kiln_kernels.tables import MAX_FILE_BYTES, read_text

# Names that a formula needs for itself, or that Jinja takes.
RESERVED = frozenset("let note word none true false self loop caller varargs kwargs".split())
_ASSIGNMENT = re.compile(r"\s*(\w+)\s*=(?!=)(.*)")
_NOTE = re.compile(r"\s*//(.*)")
_NULL_TEST = re.compile(r"\bis +(not +)?(null|NULL|None)\b")
_ENVIRONMENT = SandboxedEnvironment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])


class Absent(jinja2.StrictUndefined):
    """An optional input that is null. A formula may name it and ask `is none`, but not use it."""

    @staticmethod
    def input(name: str) -> "Absent":
        hint = f"'{name}' is optional: write `a if {name} is none else b`"
        return Absent(hint, name=name, exc=_AbsentError)


class _AbsentError(FormulaError, jinja2.TemplateRuntimeError):
    pass


_ENVIRONMENT.tests["none"] = lambda value: value is None or isinstance(value, Absent)


@dataclass(frozen=True)
class Formula:
    source: str
    path: Path
    lines: range = range(1, MAX_FILE_BYTES)  # Those of the file that hold the source.

    def uses(self, name: str) -> int:
        """How often the source mentions it, assignments included."""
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
            hint = "".join(
                suggestion(name, scope) for name in re.findall(r"'(\w+)'", str(error))[-1:]
            )
            raise self._located(error, f"{error}{hint}") from None
        except Exception as error:
            # A formula is a program, and can raise whatever Python can.
            raise self._located(error, str(error) or type(error).__name__) from None
        if stray := str(module).strip():
            text = stray.splitlines()[0].strip()
            line = self.source[: max(self.source.find(text), 0)].count("\n") + 1
            raise self.error(line, f"expected 'name = expression' or '// comment': {text}")
        return vars(module)

    @cached_property
    def _names(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", re.sub(r"//.*|(?s:\{#.*?#\})", "", self.source)))

    @cached_property
    def _template(self) -> jinja2.Template:
        lines = self.source.split("\n")
        for number, line in enumerate(lines, 1):
            if test := _NULL_TEST.search(re.sub(r"//.*|\{#.*", "", line)):
                raise self.error(
                    number, f"write `is {'not ' * bool(test[1])}none`, not `{test[0]}`"
                )
        try:
            return _ENVIRONMENT.from_string("\n".join(map(_to_jinja, lines)))
        except jinja2.TemplateSyntaxError as error:
            raise self.error(error.lineno, str(error.message)) from None
        except (RecursionError, SyntaxError, MemoryError):
            longest = lines.index(max(lines, key=len)) + 1
            raise self.error(longest, "the expression is too long: name its parts") from None

    def _located(self, error: Exception, problem: str) -> KilnError:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno or 1 for frame in frames if frame.filename == "<template>"]
        return self.error(self._template.get_corresponding_lineno([*lines, 1][0]), problem)


def _to_jinja(line: str) -> str:
    if match := _NOTE.fullmatch(line):
        return f"{{% do note({match[1].strip()!r}) %}}"
    if match := _ASSIGNMENT.fullmatch(line):
        return f'{{% set {match[1]} = let("{match[1]}", {match[2].split("//")[0]}) %}}'
    return line


def formula_in(path: Path) -> Formula:
    return Formula(read_text(path), path)
