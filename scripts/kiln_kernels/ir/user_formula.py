"""The formulas of users' own ops: assignments and stable words alone, checked line by line.

Kiln's own formulas are Jinja and see every word. That is too much to promise to every later
release, and its errors speak of Jinja. Python's parser reads this smaller language.
"""

import ast
import operator
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from kiln_kernels import ctext
from kiln_kernels.errors import KilnError, suggestion
from kiln_kernels.ir.formula import Formula
from kiln_kernels.ir.user_names import as_written, in_c
from kiln_kernels.ir.values import FormulaError
from kiln_kernels.ir.words import Word

MAX_CHARACTERS = 20_000
MAX_DEPTH = 250
# Lists can be joined and reused, so that a short formula could ask for any amount of work.
MAX_COEFFICIENTS = 10_000
_SELECT = "write select(a < b, this, that), and nest it for more conditions"
_UNDEFINED = "set it on an earlier line, or list it in the spec's `inputs` or `scalars`"
_TOO_LONG = "the expression is too long: name its parts"
# What people bring from C, and what to write for it.
_HABITS = {
    r"\?|&&|\|\|": _SELECT,
    r"\b\d[\d.]*(e[-+]?\d+)?[fF]\b": "numbers have no suffix: write 0.5, not 0.5f",
    r"^\w+ +\w+ *=": "expected 'name = expression', with no type",
}
# Functions of libm and NumPy. A word that is spelled like one of them means something else.
_OTHER_FUNCTIONS = re.compile(
    r"(sum|prod|mean|var|std|norm|dot|arg(max|min)|cum(sum|prod)|softmax|softplus|sign|sqrt|rsqrt"
    r"|cbrt|pow|log(2|10|1p)?|exp(2|10|m1)|a?(sin|cos)h?|a?tan|atan[h2]|erfc?|floor|ceil|trunc"
    r"|round|rint|f?mod|hypot|elu|selu)f?"
)
# What a row op writes for these.
_ROW_IDIOMS = {
    "mean": "sum(x) / n",
    "dot": "sum(a * b)",
    "norm": "sqrt(sum(x * x))",
    "max": "largest(x)",
    "min": "smallest(x)",
}
_OPERATORS: dict[type[ast.AST], Callable[..., object]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


@dataclass(frozen=True)
class _Step:
    """An assignment; or, with no value, a comment for the generated C."""

    line: int
    text: str
    value: ast.expr | None = None


@dataclass(frozen=True)
class UserFormula(Formula):
    steps: tuple[_Step, ...] = field(default=(), compare=False)
    # The C names of its inputs and scalars, and of a row's n, by the names that it uses.
    arguments: Mapping[str, str] = field(default_factory=dict, compare=False)

    def uses(self, name: str) -> int:
        return super().uses(as_written(name))

    def error_about(self, name: str, problem: str) -> KilnError:
        written = as_written(name)
        return super().error_about(written, problem.replace(f"'{name}'", f"'{written}'"))

    def run(self, scope: dict[str, Any]) -> dict[str, Any]:
        """`scope` and the result go by C names. The formula's own names see neither."""
        named: dict[str, Any] = {}
        visible = {name: scope[c_name] for name, c_name in self.arguments.items()}
        for step in self.steps:
            if step.value is None:
                scope["note"](step.text)
                continue
            name = in_c(step.text)
            try:
                value = _evaluate(step.value, visible, scope["word"])
                if isinstance(value, list):
                    value = [scope["let"](name, item) for item in value]
                visible[step.text] = named[step.text] = scope["let"](name, value)
            except (FormulaError, ArithmeticError, TypeError) as error:
                raise self.error(step.line, str(error)) from None
        # Only these can be outputs.
        return {in_c(name): value for name, value in named.items() if name.islower()}


def _evaluate(node: ast.expr, names: dict[str, Any], call: Callable[..., object]) -> Any:
    def of(part: ast.expr) -> Any:
        return _evaluate(part, names, call)

    match node:
        case ast.Name(name):
            return names[name]
        case ast.Constant(int() | float() as number):
            return float(number)
        case ast.List(items):
            return [of(item) for item in items]
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](of(operand))
        case ast.BinOp(left, symbol, right) | ast.Compare(left, [symbol], [right]):
            return _OPERATORS[type(symbol)](of(left), of(right))
        case ast.Call(ast.Name(word), arguments, keywords):
            options = {str(each.arg): ast.literal_eval(each.value) for each in keywords}
            return call(word, *map(of, arguments), **options)
    raise AssertionError(f"the checker let through {ast.dump(node)}")


def read_user_formula(
    formula: Formula, arguments: Mapping[str, str], words: Mapping[str, Word]
) -> UserFormula:
    lines = [line.strip() for line in re.split(r"\r\n?|\n", formula.source.rstrip())]
    if len(formula.source) > MAX_CHARACTERS:
        raise KilnError(
            f"{formula.path}: the formula is past the limit of {MAX_CHARACTERS:,} characters"
        )
    code = [line.partition("//")[0] for line in lines]
    steps = {n: _Step(n, line[2:].strip()) for n, line in enumerate(lines, 1) if line[:2] == "//"}
    checker = _Checker(formula, arguments, {n: w for n, w in words.items() if w.stable})
    try:
        statements = ast.parse("\n".join(code)).body
    except (SyntaxError, ValueError) as error:
        line = min(getattr(error, "lineno", None) or 1, len(code))
        habits = (hint for habit, hint in _HABITS.items() if re.search(habit, code[line - 1]))
        raise formula.error(line, next(habits, getattr(error, "msg", str(error)))) from None
    except (RecursionError, MemoryError):
        raise formula.error(code.index(max(code, key=len)) + 1, _TOO_LONG) from None
    for statement in statements:
        if statement.lineno in steps:
            raise formula.error(statement.lineno, "expected one assignment a line")
        steps[statement.lineno] = checker.assignment(statement)
    ordered = tuple(steps[line] for line in sorted(steps))
    return UserFormula("\n".join(lines), formula.path, formula.lines, ordered, arguments)


class _Checker:
    def __init__(
        self, formula: Formula, operands: Iterable[str], words: Mapping[str, Word]
    ) -> None:
        self._formula = formula
        self._lengths = dict.fromkeys(operands, 0)  # Of the list that each name holds, if any.
        self._words = words
        self._coefficients = 0

    def assignment(self, statement: ast.stmt) -> _Step:
        match statement:
            case ast.Assign([ast.Name(name)], value) if ctext.IDENTIFIER.fullmatch(name):
                self._lengths[name] = self._check(value, 0)
                return _Step(statement.lineno, name, value)
        raise self._error(statement, "expected 'name = expression'")

    def _check(self, node: ast.expr, depth: int) -> int:
        """Returns the length of a list, and otherwise 0."""
        if depth > MAX_DEPTH:
            raise self._error(node, _TOO_LONG)
        match node:
            case ast.Name(name) if name in self._words and name not in self._lengths:
                raise self._error(node, f"{name} must be called: {self._words[name].usage}")
            case ast.Name(name) if name not in self._lengths:
                hint = suggestion(name, self._lengths) or f"; {_UNDEFINED}"
                raise self._error(node, f"'{name}' is undefined{hint}")
            case ast.Name(name):
                return self._counted(node, self._lengths[name])
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                if number > sys.float_info.max:
                    raise self._error(node, "the number is not finite")
                return 0
            case ast.List(items):
                if any(self._check(item, depth + 1) for item in items):
                    raise self._error(node, "a list cannot hold a list")
                return max(len(items), 1)
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return self._check(operand, depth + 1)
            case ast.BinOp(left, symbol, right) | ast.Compare(left, [symbol], [right]) if (
                type(symbol) in _OPERATORS
            ):
                return self._check(left, depth + 1) + self._check(right, depth + 1)
            case ast.Compare(_, [_], _):
                raise self._error(node, "vectors are compared only by <, <=, > and >=")
            case ast.Compare() | ast.BoolOp() | ast.IfExp():
                raise self._error(node, _SELECT)
            case ast.Call(ast.Name(name)):
                self._check_call(node, name, depth)
                return 0
        expected = "names, numbers, + - * /, comparisons and words"
        raise self._error(node, f"a formula has only {expected}, not {ast.unparse(node)}")

    def _counted(self, node: ast.expr, length: int) -> int:
        self._coefficients += length
        if self._coefficients > MAX_COEFFICIENTS:
            limit = f"{MAX_COEFFICIENTS:,} items, counting each use"
            raise self._error(node, f"the formula's lists are past the limit of {limit}")
        return length

    def _check_call(self, node: ast.Call, name: str, depth: int) -> None:
        word = self._words.get(name)
        if name in _ROW_IDIOMS and (not word or len(node.args) == 1):
            usage = f"expected {word.usage}" if word else f"no word is called '{name}'"
            raise self._error(node, f"{usage}; over a row, write {_ROW_IDIOMS[name]}")
        if not word:
            hint = suggestion(name.lower(), self._words, always=True)
            if _OTHER_FUNCTIONS.fullmatch(name.lower()):
                hint = suggestion(name.lower(), {name.lower().removesuffix("f")} & set(self._words))
                hint = hint or ", and none has that meaning"
            raise self._error(node, f"no word is called '{name}'{hint}; see `kiln list --words`")
        if len(node.args) != len(word.parameters) or any(
            o.arg not in word.choices for o in node.keywords
        ):
            raise self._error(node, f"expected {word.usage}, with no other arguments or names")
        for option in node.keywords:
            choices = word.choices[str(option.arg)]
            if not (isinstance(option.value, ast.Constant) and option.value.value in choices):
                expected = " or ".join(f'"{choice}"' for choice in choices)
                raise self._error(node, f"{name}'s {option.arg} is {expected}")
        for argument in node.args:
            self._check(argument, depth + 1)

    def _error(self, node: ast.stmt | ast.expr, problem: str) -> KilnError:
        return self._formula.error(node.lineno, problem)
