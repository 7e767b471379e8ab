"""The formulas of users' own ops: assignments and stable words alone, checked line by line.

Kiln's own formulas are Jinja and see every word. That is too much to promise to every later
release, and its errors speak of Jinja. Python's parser reads this smaller language.
"""

import ast
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace

from . import ctext
from .errors import KilnError, suggestion
from .formula import RESERVED, Formula
from .words import Word

MAX_CHARACTERS = 20_000
_SELECT = "write select(a < b, this, that), and nest it for more conditions"
# What people bring from C, and what to write for it.
_HABITS = {
    r"\?|&&|\|\|": _SELECT,
    r"\b\d[\d.]*(e[-+]?\d+)?[fF]\b": "numbers have no suffix: write 0.5, not 0.5f",
    r"^\w+ +\w+ *=": "expected 'name = expression', with no type",
}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def translate(formula: Formula, operands: Iterable[str], words: Mapping[str, Word]) -> Formula:
    """The same formula as the generator runs it, each statement on the line where it began."""
    lines = [line.strip() for line in re.split(r"\r\n?|\n", formula.source.rstrip())]
    if len(formula.source) > MAX_CHARACTERS:
        raise KilnError(
            f"{formula.path}: the formula is past the limit of {MAX_CHARACTERS:,} characters"
        )
    code = [line.partition("//")[0] for line in lines]
    translated = [line if line.startswith("//") else "" for line in lines]
    checker = _Checker(formula, set(operands), {n: w for n, w in words.items() if w.stable})
    try:
        for statement in ast.parse("\n".join(code)).body:
            if translated[statement.lineno - 1]:
                raise formula.error(statement.lineno, "expected one assignment a line")
            translated[statement.lineno - 1] = checker.assignment(statement)
    except (SyntaxError, ValueError) as error:
        line = min(getattr(error, "lineno", None) or 1, len(code))
        habits = (hint for habit, hint in _HABITS.items() if re.search(habit, code[line - 1]))
        raise formula.error(line, next(habits, getattr(error, "msg", str(error)))) from None
    except (RecursionError, MemoryError):
        longest = code.index(max(code, key=len)) + 1
        raise formula.error(longest, "the expression is too long: name its parts") from None
    return replace(formula, source="\n".join(translated))


class _Checker:
    def __init__(self, formula: Formula, names: set[str], words: Mapping[str, Word]) -> None:
        self._formula = formula
        self._names = names
        self._words = words

    def assignment(self, statement: ast.stmt) -> str:
        match statement:
            case ast.Assign([ast.Name(name)], value) if ctext.IDENTIFIER.fullmatch(name):
                if name in RESERVED:
                    raise self._error(statement, f"the name '{name}' is reserved")
                line = f"{name} = {ast.unparse(self._checked(value))}"
                self._names.add(name)
                return line
        raise self._error(statement, "expected 'name = expression'")

    def _checked(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.Name(name) if name in self._words and name not in self._names:
                raise self._error(node, f"{name} must be called: {self._words[name].usage}")
            case ast.Name(name) if name not in self._names:
                raise self._error(node, f"'{name}' is undefined{suggestion(name, self._names)}")
            case ast.Name():
                return node
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                if number > sys.float_info.max:
                    raise self._error(node, "the number is not finite")
                return ast.Constant(float(number))
            case ast.List(items):
                return ast.List([self._checked(item) for item in items], ast.Load())
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                return ast.UnaryOp(sign, self._checked(operand))
            case ast.BinOp(left, operator, right) if isinstance(operator, _OPERATORS):
                return ast.BinOp(self._checked(left), operator, self._checked(right))
            case ast.Compare(left, [operator], [right]) if isinstance(operator, _COMPARISONS):
                return ast.Compare(self._checked(left), [operator], [self._checked(right)])
            case ast.Compare(_, [_], _):
                raise self._error(node, "vectors are compared only by <, <=, > and >=")
            case ast.Compare() | ast.BoolOp() | ast.IfExp():
                raise self._error(node, _SELECT)
            case ast.Call(ast.Name(name)):
                return self._checked_call(node, name)
        expected = "names, numbers, + - * /, comparisons and words"
        raise self._error(node, f"a formula has only {expected}, not {ast.unparse(node)}")

    def _checked_call(self, node: ast.Call, name: str) -> ast.expr:
        if not (word := self._words.get(name)):
            nearest = suggestion(name.lower(), self._words, always=True)
            raise self._error(node, f"no word is called '{name}'{nearest}; see `kiln list --words`")
        if len(node.args) != len(word.parameters) or any(
            o.arg not in word.choices for o in node.keywords
        ):
            raise self._error(node, f"expected {word.usage}, with no other arguments or names")
        for option in node.keywords:
            choices = word.choices[str(option.arg)]
            if getattr(option.value, "value", None) not in choices:
                expected = " or ".join(f'"{choice}"' for choice in choices)
                raise self._error(node, f"{name}'s {option.arg} is {expected}")
        # By name, so that a variable may be called what a word is.
        arguments = [ast.Constant(name), *map(self._checked, node.args)]
        return ast.Call(ast.Name("word", ast.Load()), arguments, node.keywords)

    def _error(self, node: ast.stmt | ast.expr, problem: str) -> KilnError:
        return self._formula.error(node.lineno, problem)
