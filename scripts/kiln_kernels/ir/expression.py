"""C expressions that know their precedence, and patterns that are filled with them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

PLACEHOLDER = re.compile(r"\{(\d)(?:\.(first|second))?\}")
_TOKEN = re.compile(
    rf"{PLACEHOLDER.pattern}|\d[\w.]*(?:(?<=e)[-+]\w+)?|\w+|->|<<|>>|&&|\|\||[-+*/<>=!&|^]=|\S"
)
_OPENERS, _CLOSERS = ("(", "["), (")", "]")


class Precedence(IntEnum):
    """As much of C's order as it takes to place brackets."""

    LOOSE = 0  # Shifts, comparisons, logic and choices.
    ARITHMETIC = 1
    CAST = 2
    POSTFIX = 3  # Names, literals, calls and subscripts.


class Expression(str):
    precedence: Precedence

    @staticmethod
    def of(text: str, precedence: Precedence) -> "Expression":
        expression = Expression(text)
        expression.precedence = precedence
        return expression


@dataclass(frozen=True)
class Slot:
    """A placeholder: `{1}`, or `{1.first}` for one of a pair of vectors."""

    argument: int
    half: str | None
    before: str  # The neighbouring tokens, or "" at an end of the pattern.
    after: str

    def weakest(self, *, is_offset: bool) -> Precedence:
        """The lowest precedence that needs no brackets here."""
        ends = self.after in ("", ",", *_CLOSERS)
        if ends and self.before in ("", ",", "=", *_OPENERS):
            return Precedence.LOOSE
        # Integer sums may be regrouped. Floating-point ones may not.
        if is_offset and self.before == "+" and (ends or self.after == "+"):
            return Precedence.ARITHMETIC
        return Precedence.POSTFIX if self.after in ("[", ".", "->") else Precedence.CAST


@dataclass(frozen=True)
class Pattern:
    pieces: tuple[str | Slot, ...]
    precedence: Precedence

    def fill(self, argument: Callable[[Slot], tuple[str, bool]]) -> Expression:
        """`argument` gives a slot's expression, and whether that is an integer offset."""
        texts = []
        for piece in self.pieces:
            if isinstance(piece, str):
                texts.append(piece)
                continue
            text, is_offset = argument(piece)
            if len(self.pieces) == 1:
                return Expression.of(text, precedence_of(text))
            fits = precedence_of(text) >= piece.weakest(is_offset=is_offset)
            texts.append(text if fits else f"({text})")
        return Expression.of("".join(texts), self.precedence)


def precedence_of(text: str) -> Precedence:
    """Plain text, such as a template's "n - i", is parsed."""
    return text.precedence if isinstance(text, Expression) else parse(text).precedence


@cache
def parse(text: str) -> Pattern:
    matches = list(_TOKEN.finditer(text))
    tokens = ["", *(match[0] for match in matches), ""]
    pieces: list[str | Slot] = []
    precedence, depth, done = Precedence.POSTFIX, 0, 0
    for index, match in enumerate(matches):
        before, token, after = tokens[index : index + 3]
        if match[1]:
            pieces += [text[done : match.start()], Slot(int(match[1]), match[2], before, after)]
            done = match.end()
        if depth == 0:
            precedence = min(precedence, _outer_precedence(before, token))
        depth += (token in _OPENERS) - (token in _CLOSERS)
    return Pattern(tuple(piece for piece in (*pieces, text[done:]) if piece != ""), precedence)


def _outer_precedence(before: str, token: str) -> Precedence:
    if token in ("+", "-", "*", "/", "%"):
        return Precedence.ARITHMETIC  # A sign too: `a - -b` reads badly, and `--b` is wrong.
    if token == "(" or token[0].isalnum() or token[0] in "_{":
        return Precedence.CAST if before == ")" else Precedence.POSTFIX
    return Precedence.POSTFIX if token in ("[", ".", "->") else Precedence.LOOSE
