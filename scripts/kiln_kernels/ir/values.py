"""What the names in a formula stand for."""

from collections.abc import Callable
from dataclasses import dataclass, field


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
    """C expressions, one for each vector of a pass, so that unrolled code comes out interleaved."""

    call: Callable[..., object] = field(repr=False)  # Applies a word by name.
    kind: str
    parts: tuple[str, ...]
    uniform: bool = False  # The same in every pass, so it can be computed before the loop.
    product: bool = False  # An add must not be fused with it.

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


def describe(value: object) -> str:
    """For messages."""
    return value.kind if isinstance(value, Value) else repr(value)
