"""The C names that come from the name of an op or a family."""

import re
from dataclasses import dataclass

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
