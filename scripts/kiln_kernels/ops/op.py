"""Ops: Kiln's own under src/, their parts, and users' own."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from kiln_kernels.ctext import names_in
from kiln_kernels.kernels.family import Family
from kiln_kernels.ops.api import declared_functions
from kiln_kernels.tables import read_text


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    spec: Path
    families: tuple[Family, ...]
    needs: tuple[str, ...] = ()  # Ops whose kernels or declarations its drivers use.
    drivers: tuple[Path, ...] = ()  # Templates of C that is written once for several types.
    # Ops that make it faster. They come with it, unless it only comes as the need of another.
    extras: tuple[str, ...] = ()
    constants: tuple[tuple[str, int], ...] = ()  # By which callers ask for the ops that it hosts.
    fuses_activations: bool = False  # Then it needs their ops.
    from_user: bool = False  # Then only its spec, formula and reference count.

    @property
    def folder(self) -> Path:
        return self.spec.parent

    @property
    def location(self) -> str:
        """Its folder from the root, as generated files name it. A user's op stands in src/."""
        parts = ("src", self.name) if self.from_user else self.folder.parts
        return "/".join(parts[len(parts) - parts[::-1].index("src", 1) - 1 :])

    @property
    def callable_families(self) -> tuple[Family, ...]:
        """Those whose kernels need no driver, so that programs can test and time them alone."""
        return tuple(family for family in self.families if not family.contract)

    @property
    def api(self) -> str:
        """Its hand-written public declarations. Its constants follow the first `typedef`."""
        text = read_text(self.folder / "api.h").strip() if self.has("api.h") else ""
        if not self.constants:
            return text
        lines = ",\n".join(f"  {name} = {number}" for name, number in self.constants)
        return re.sub(r"(?m)^typedef .*", rf"\g<0>\nenum {{\n{lines}\n}};", text, count=1)

    @property
    def functions(self) -> list[str]:
        direct = [family.symbol for family in self.families if family.direct]
        return direct + declared_functions(self.api)

    @cached_property
    def fixed_names(self) -> set[str]:
        """The C names that cannot give way to a user's op: the public ones, or all of a user's."""
        own = (f.c_names if self.from_user else f.public_names for f in self.families)
        return names_in(self.api).union(*own)

    @property
    def sources(self) -> list[str]:
        """Its hand-written library code."""
        names = {path.name for path in self.folder.glob("*.c") if self.has(path.name)}
        return sorted(names - {"reference.c", "selftest.c"})

    def has(self, file: str) -> bool:
        return (file == "reference.c" or not self.from_user) and (self.folder / file).exists()
