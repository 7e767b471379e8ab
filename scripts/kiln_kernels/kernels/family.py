"""A family: kernels that compute one function, and so can stand in for each other."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.formula import Formula
from kiln_kernels.ir.types import Element
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.definition import Isa
from kiln_kernels.isa.primitives import Primitives, primitives_of
from kiln_kernels.isa.tiles import Tile
from kiln_kernels.kernels.bounds import ErrorBound
from kiln_kernels.kernels.names import Named
from kiln_kernels.kernels.operands import Operands
from kiln_kernels.kernels.spec_tests import SpecTests, Sweep


class Shape(ABC):
    """The loops around a family's arithmetic. The plug-ins are in shapes/."""

    # A template that defines how the test harness calls the op's reference.
    test_adapter: ClassVar[str] = ""
    per_element: ClassVar[bool] = False  # Each output depends on one element of each input.
    # The op whose driver runs its kernels, if not their own. That op takes them as extras.
    host: ClassVar[str] = ""
    types: ClassVar[str] = ""  # Names the C types of its kernels, if families share them.
    drivers: ClassVar[tuple[str, ...]] = ()  # Templates of C for each op of this shape.

    @abstractmethod
    def context(self, variant: "Variant", builder: Builder, writer: Writer) -> dict[str, object]:
        """What its template sees, beside the writer's tools."""

    @property
    def needs(self) -> tuple[str, ...]:
        """Ops that every op of this shape needs."""
        return ()

    def constant(self, family: "Family") -> tuple[str, int]:
        """The public name and number by which its host's callers ask for it."""
        raise NotImplementedError(f"{family.name} has no host")

    def reference(self, family: "Family") -> tuple[str, dict[str, str]]:
        """The result type and the parameters of the function in the op's reference.c."""
        raise NotImplementedError(f"{family.name} is tested through its driver")


@dataclass(frozen=True, eq=False, kw_only=True)
class Family(Named):
    op: str
    summary: str
    shape: Shape
    template: str
    element: Element
    error: ErrorBound
    tiles: dict[str, tuple[Tile, ...]]  # By ISA. The first is the default.
    kept_isas: tuple[str, ...]  # They get a kernel even if it repeats an older ISA's source.
    # A header that declares what its kernels take. Only the op's driver can then call them.
    contract: str = ""
    operands: Operands = field(default_factory=Operands)
    formula: Formula | None = None
    options: dict[str, object] = field(default_factory=dict)  # Constants for the formula.
    direct: bool = False  # Whether the generator writes the dispatched function.
    public_variants: bool = False  # Whether kiln.h declares each kernel by name.
    tests: SpecTests = field(default_factory=SpecTests)
    sweep: Sweep = field(default_factory=Sweep)

    @property
    def kernel_types(self) -> str:
        """The stem of the C types of its kernels."""
        return Named(self.shape.types or self.name).symbol

    @property
    def parameters(self) -> dict[str, str]:
        """The C type of each parameter of its kernels, in order."""
        return self.operands.parameters(self.element)

    @property
    def signature(self) -> str:
        return ", ".join(f"{c_type} {name}" for name, c_type in self.parameters.items())

    @property
    def return_type(self) -> str:
        return self.operands.result_c_type if self.operands.returns_result else "void"

    @property
    def is_unary(self) -> bool:
        """Its kernels take (n, x, y) of one type, and work on each element alone."""
        return self.shape.per_element and len(self.parameters) == 3 and not self.element.converts

    @property
    def domain_text(self) -> str:
        """Such as "a in [-8, 8], c in [0, 1]", for the inputs and scalars that have limits."""
        operands = self.operands.written
        limited = self.tests.limited(operands.inputs + operands.scalars)
        return ", ".join(f"{name} in [{low:g}, {high:g}]" for name, (low, high) in limited.items())

    @property
    def error_text(self) -> str:
        where = f" That holds for {self.domain_text}." if self.domain_text else ""
        return self.error.describe(self.operands.written.inputs[0]) + where


@dataclass(frozen=True, eq=False)
class Variant:
    family: Family
    isa: Isa
    tile: Tile

    @property
    def primitives(self) -> Primitives:
        return primitives_of(self.isa, self.family.element, self.tile.style)

    @property
    def scalable(self) -> bool:
        return self.primitives.scalable

    @property
    def tile_size(self) -> int:
        """Elements in a step; vectors, if their width is scalable."""
        return self.tile.unroll * (1 if self.scalable else int(self.primitives.lanes))

    @property
    def tile_label(self) -> str:
        return self.tile.label(f"{self.tile_size}{'v' if self.scalable else ''}")

    @property
    def suffix(self) -> str:
        """Such as avx_x16; for a product, the ISA alone."""
        return f"{self.isa.name}_{self.tile_label}" if self.tile.in_name else self.isa.name

    @property
    def name(self) -> str:
        return f"{self.family.symbol}_ukernel__{self.suffix}"

    @property
    def file(self) -> str:
        return f"{self.family.name}-{self.suffix.replace('_', '-')}.c"

    @property
    def public(self) -> bool:
        """Whether the public header declares it."""
        return self.family.public_variants

    @property
    def approx_when(self) -> str:
        return self.isa.approx_when if self.family.element.output.is_float else ""
