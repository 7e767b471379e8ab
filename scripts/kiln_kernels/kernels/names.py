"""The C names that come from the name of an op or a family."""

import re
from dataclasses import dataclass, field

OP_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")


@dataclass(frozen=True, eq=False)
class Named:
    name: str
    namespace: str = field(default="kiln", kw_only=True)  # See vendor/op_names.py.

    @property
    def identifier(self) -> str:
        return self.name.replace("-", "_")

    @property
    def symbol(self) -> str:
        return f"{self.namespace}_{self.identifier}"

    @property
    def public_names(self) -> set[str]:
        """Those that the header may declare for a family, but for its variants."""
        return {self.symbol + ending for ending in ("", "_ukernel", "_ukernel_fn")}

    @property
    def c_names(self) -> set[str]:
        """The same, and its private ones."""
        endings = "_kernels _family _first_call _target _spec".split()
        return self.public_names | {self.symbol + ending for ending in endings}
