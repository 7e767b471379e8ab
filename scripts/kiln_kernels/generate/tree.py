"""Brings the files on disk in line with the generated text."""

from dataclasses import dataclass
from pathlib import Path

from kiln_kernels.transaction import apply_changes


@dataclass(frozen=True)
class Difference:
    stale: list[str]  # Missing, or with other content.
    orphaned: list[str]  # In gen/, but no longer generated.


def compare(root: Path, files: dict[str, str]) -> Difference:
    present = (path for path in (root / "gen").rglob("*") if not path.is_dir())
    return Difference(
        stale=sorted(
            name
            for name, text in files.items()
            if not (root / name).is_file() or (root / name).read_bytes() != text.encode()
        ),
        orphaned=sorted({path.relative_to(root).as_posix() for path in present} - files.keys()),
    )


def update(root: Path, files: dict[str, str], difference: Difference) -> None:
    """Leaves unchanged files alone, so that builds stay incremental."""
    changes: dict[Path, str | None] = {root / name: files[name] for name in difference.stale}
    apply_changes(changes | {root / name: None for name in difference.orphaned})
    for folder in sorted((root / "gen").rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
