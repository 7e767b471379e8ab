"""What the names in a formula stand for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from kiln_kernels.ir.types import Storage


class FormulaError(Exception):
    """A mistake in a formula. Whoever runs the formula adds its file and line."""


class Constant(float):
    """A number with a name, which it keeps in the generated C."""

    name: str

    @staticmethod
    def named(name: str, value: float) -> "Constant":
        constant = Constant(value)
        constant.name = name
        return constant


def _operator(word: str, *, swapped: bool = False) -> Callable[["Value", object], object]:
    def apply(self: "Value", other: object) -> object:
        return self.call(word, other, self) if swapped else self.call(word, self, other)

    return apply


@dataclass(frozen=True, eq=False)
class Value:
    """C expressions of one kind. There is one for each vector of an unrolled step, so that the
    steps' instructions come out interleaved."""

    call: Callable[..., Any] = field(repr=False)  # Applies a word by name.
    kind: str
    parts: tuple[str, ...]
    uniform: bool = False  # The same in every step, so it can be computed before the loops.
    product: bool = False  # An add must not be fused with it.
    stage: int = 0  # How many passes over the row must end before it is known.
    storage: Storage | None = None  # What a pointer points to.

    __add__ = _operator("add")
    __radd__ = _operator("add", swapped=True)
    __sub__ = _operator("sub")
    __rsub__ = _operator("sub", swapped=True)
    __mul__ = _operator("mul")
    __rmul__ = _operator("mul", swapped=True)
    __truediv__ = _operator("div")
    __rtruediv__ = _operator("div", swapped=True)
    __lt__ = _operator("less")
    __gt__ = _operator("less", swapped=True)
    __le__ = _operator("less_equal")
    __ge__ = _operator("less_equal", swapped=True)

    def __neg__(self) -> object:
        return self.call("negate", self)

    def __pos__(self) -> object:
        return self

    def __bool__(self) -> bool:
        raise FormulaError("a vector is neither true nor false; use select(mask, a, b)")

    def __str__(self) -> str:
        return self.parts[0]

    def part(self, index: int) -> Self:
        return replace(self, parts=(self.parts[index],))

    def added_up(self) -> "Value":
        """The sum of its vectors, as one."""
        each = self.split()
        while len(each) > 1:
            each = [*each[2:], self.call("add", each[0], each[1])]
        return each[0]

    def split(self) -> list[Self]:
        return [self.part(index) for index in range(len(self.parts))]


def joined(values: Iterable[Value]) -> Value:
    """One value with the parts of all these."""
    first, *others = values
    parts = [part for value in (first, *others) for part in value.parts]
    return replace(first, parts=tuple(parts))


def describe(value: object) -> str:
    """For messages."""
    return value.kind if isinstance(value, Value) else repr(value)
