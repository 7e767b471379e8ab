"""Evaluates the C expressions of a format's spec, so that a mistake in one is found at once."""

import operator
import re
from collections.abc import Callable

Expression = Callable[[bytes, int], int]  # Of `block` and `i`.
_TOKEN = re.compile(r"\(\s*(?:u?int\d+_t|int|unsigned|size_t)\s*\)|\w+|<<|>>|[<>=!]=|&&|\|\||\S")


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _shift_left(a: int, b: int) -> int:
    if not 0 <= b < 32:
        raise ValueError(f"it shifts by {b}")
    return a << b


# From the loosest to the tightest.
_BINARY: tuple[dict[str, Callable[[int, int], int]], ...] = (
    {"||": lambda a, b: bool(a or b)},
    {"&&": lambda a, b: bool(a and b)},
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {"==": operator.eq, "!=": operator.ne},
    {"<": operator.lt, ">": operator.gt, "<=": operator.le, ">=": operator.ge},
    {"<<": _shift_left, ">>": lambda a, b: a // _shift_left(1, b)},
    {"+": operator.add, "-": operator.sub},
    {"*": operator.mul, "/": _quotient, "%": lambda a, b: a - b * _quotient(a, b)},
)
_UNARY: dict[str, Callable[[int], int]] = {
    "-": operator.neg,
    "+": operator.pos,
    "~": operator.invert,
    "!": operator.not_,
}


def _read(block: bytes, at: int, count: int) -> int:
    if not 0 <= at <= len(block) - count:
        raise ValueError(f"it reads byte {at + count - 1 if at > 0 else at} of {len(block)}")
    return int.from_bytes(block[at : at + count], "little")


# As in src/linear/format.h.
_HELPERS: dict[tuple[str, int], Callable[..., int]] = {
    ("half", 1): lambda block, at: _read(block, at, 2),
    ("fields", 3): lambda block, at, shift, width: (
        _read(block, at, 4) >> shift & (_shift_left(1, width) - 1) * 0x01010101
    ),
    ("spread", 2): lambda block, at, shift: (
        (_read(block, at, 1) >> shift & 15) * 0x00204081 & 0x01010101
    ),
}


def _cast(token: str) -> Callable[[int], int]:
    name = token.strip("() ")
    count = 1 << int(re.sub(r"\D", "", name) or 32)
    least = -count // 2 if name.startswith("int") else 0
    return lambda x: (x - least) % count + least


def _applied(function: Callable[..., int], *operands: Expression) -> Expression:
    return lambda block, i: function(*(each(block, i) for each in operands))


class _Parser:
    def __init__(self, text: str, has_i: bool) -> None:
        self.tokens, self.has_i = ["", *reversed(_TOKEN.findall(text))], has_i

    def takes(self, token: str) -> bool:
        return self.tokens[-1] == token and self.tokens.pop() == token

    def until(self, end: str) -> Expression:
        found = self.conditional()
        if not self.takes(end):
            raise ValueError(f"expected '{end}'" if end else f"unexpected '{self.tokens[-1]}'")
        return found

    def conditional(self) -> Expression:
        condition = self.binary(0)
        if not self.takes("?"):
            return condition
        this, that = self.until(":"), self.conditional()
        return lambda block, i: (this if condition(block, i) else that)(block, i)

    def binary(self, level: int) -> Expression:
        if level == len(_BINARY):
            return self.operand()
        found = self.binary(level + 1)
        while self.tokens[-1] in _BINARY[level]:
            found = _applied(_BINARY[level][self.tokens.pop()], found, self.binary(level + 1))
        return found

    def operand(self) -> Expression:
        token = self.tokens.pop()
        if token == "(":
            return self.until(")")
        if token in _UNARY or token.startswith("("):
            return _applied(_UNARY.get(token) or _cast(token), self.operand())
        if token == "i" and self.has_i:
            return lambda _, i: i
        if token == "block" and self.takes("["):
            at = self.until("]")
            return lambda block, i: _read(block, at(block, i), 1)
        if match := re.fullmatch(r"(?i)(0x[\da-f]+|(0)[0-7]*|\d+)[ul]*", token):
            number = int(match[1], 8 if match[2] else 0)
            return lambda _, __: number
        for (name, count), helper in _HELPERS.items():
            if token == name and self.takes("("):
                given = [self.until(end) for end in "," * (count - 1) + ")"]
                return lambda block, i: helper(block, *(each(block, i) for each in given))
        raise ValueError(f"unexpected '{token}'" if token else "it ends too soon")


def parse_expression(text: str, has_i: bool) -> Expression:
    """It, and the result when it is called, raise ValueError with the reason."""
    return _Parser(text, has_i).until("")
