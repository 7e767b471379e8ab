"""What a shape reads a family from."""

from dataclasses import dataclass
from pathlib import Path

from kiln_kernels.library import Library
from kiln_kernels.tables import Table


@dataclass(frozen=True)
class FamilySource:
    library: Library
    spec: Table
    name: str
    op: str
    home: Path  # The folder of the op that it extends, or else its own.
    from_user: bool = False

    def file(self, key: str, name: str) -> Path:
        """A file of the op, or else of the op that it extends."""
        for folder in (self.spec.path.parent, self.home):
            if name in {path.name for path in folder.iterdir()}:
                return folder / name
        raise self.spec.error(key, f"the op's folder has no file '{name}'")
