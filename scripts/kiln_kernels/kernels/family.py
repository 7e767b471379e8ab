"""Families of vector kernels, as their specs describe them."""

from dataclasses import dataclass

from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.ir.types import Element
from kiln_kernels.ir.formula import Formula
from kiln_kernels.kernels.names import Named
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.spec_tests import Sweep, Trials


@dataclass(frozen=True, eq=False)
class Family(Named):
    """Kernels that compute one function, and so can stand in for each other."""

    op: str
    summary: str
    element: Element
    inputs: tuple[str, ...]
    optional: tuple[tuple[str, ...], ...]  # Groups of inputs that may be null together.
    scalars: tuple[str, ...]
    outputs: tuple[str, ...]
    params: str  # The struct that its kernels take last, or "".
    settings: dict[str, str]  # The arguments that fill that struct, and the role of each.
    rounding: str
    direct: bool  # Whether the generator writes the dispatched function.
    formula: Formula
    options: dict[str, object]  # Constants for the formula.
    stages: int  # Later stages run the formula again, on the outputs of the one before.
    template: str  # Its loops.
    whole_row: bool  # Each result depends on all the inputs.
    cost: str
    tiles: dict[str, tuple[Tile, ...]]  # By ISA, where the vocabulary's do not suit.
    default_tiles_only: bool
    error: ErrorBound
    trials: Trials
    sweep: Sweep

    public = True  # Its variants are declared in kiln.h.

    @property
    def arguments(self) -> tuple[str, ...]:
        """Those of its reference."""
        return (*self.inputs, *self.scalars, *self.settings)

    @property
    def parameters(self) -> dict[str, str]:
        """The C type of each parameter of its kernels, in order."""
        return (
            {"n": "size_t"}
            | dict.fromkeys(self.inputs, f"const {self.element.input.c_type}*")
            | dict.fromkeys(self.scalars, self.element.input.c_type)
            | dict.fromkeys(self.outputs, f"{self.element.output.c_type}*")
            | ({"params": f"const {self.params}*"} if self.params else {})
        )

    @property
    def is_unary(self) -> bool:
        return len(self.parameters) == 3 and not self.whole_row

    @property
    def signature(self) -> str:
        return ", ".join(f"{c_type} {name}" for name, c_type in self.parameters.items())

    @property
    def domain_text(self) -> str:
        """Such as "a in [-8, 8], c in [0, 1]", for the inputs and scalars that have limits."""
        limited = self.trials.limited(self.inputs + self.scalars)
        return ", ".join(f"{name} in [{low:g}, {high:g}]" for name, (low, high) in limited.items())

    @property
    def error_text(self) -> str:
        where = f" That holds for {self.domain_text}." if self.domain_text else ""
        return self.error.describe(self.inputs[0]) + where
