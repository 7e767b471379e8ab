"""How families and their variants are named, whatever their shape."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from kiln_kernels.ir.types import Element
from kiln_kernels.isa.definition import Isa

OP_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")


@dataclass(frozen=True, eq=False)
class Named:
    name: str

    @property
    def identifier(self) -> str:
        return self.name.replace("-", "_")

    @property
    def symbol(self) -> str:
        return f"kiln_{self.identifier}"

    @property
    def c_names(self) -> set[str]:
        """All that the generated C declares for a family, but for its variants."""
        endings = "_ukernel _ukernel_fn _kernels _family _first_call _target _spec _selftest"
        return {self.symbol + ending for ending in ("", *endings.split())}


class _Family(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def symbol(self) -> str: ...
    @property
    def element(self) -> Element: ...


F = TypeVar("F", bound=_Family)


@dataclass(frozen=True, eq=False)
class VariantOf(ABC, Generic[F]):
    family: F
    isa: Isa

    @property
    @abstractmethod
    def suffix(self) -> str:
        """The ISA and the tile, such as avx_x16."""

    @property
    def name(self) -> str:
        return f"{self.family.symbol}_ukernel__{self.suffix}"

    @property
    def file(self) -> str:
        return f"{self.family.name}-{self.suffix.replace('_', '-')}.c"

    def answers_to(self, name: str) -> bool:
        return name in (self.name, self.file, self.file.removesuffix(".c"))

    @property
    def approx_when(self) -> str:
        return self.isa.approx_when if self.family.element.output.is_float else ""
