"""Brings the files on disk in line with the generated text."""

from dataclasses import dataclass
from pathlib import Path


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
    staged: dict[Path, Path] = {}
    try:
        # Write everything before replacing anything: a full disk must not leave a mixed tree.
        for name in difference.stale:
            target = root / name
            target.parent.mkdir(parents=True, exist_ok=True)
            staged[target] = target.with_name(f".{target.name}.new")
            staged[target].write_bytes(files[name].encode())
        for target, temporary in staged.items():
            temporary.replace(target)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
    for name in difference.orphaned:
        (root / name).unlink(missing_ok=True)
    for folder in sorted((root / "gen").rglob("*"), reverse=True):
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
