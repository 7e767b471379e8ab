"""Changes several files as one: all of them, or none."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from .errors import KilnError


def apply_changes(changes: dict[Path, str | None]) -> None:
    """Writes each text, or removes the file for None. The files share one folder."""
    if not changes:
        return
    for path in changes:
        if path.exists() and not path.is_file():
            raise KilnError(f"{path} exists, and is not a regular file")
    folder = next(iter(changes)).parent
    with ExitStack() as undo:
        for missing in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
            if not missing.exists():  # It may end in "..".
                missing.mkdir()
                undo.callback(missing.rmdir)
        if not folder.is_dir():
            raise KilnError(f"{folder} is not a folder")
        with tempfile.TemporaryDirectory(prefix=".kiln-", dir=folder) as scratch:
            _swap_in(changes, Path(scratch))
        undo.pop_all()


def _swap_in(changes: dict[Path, str | None], scratch: Path) -> None:
    # Write everything before replacing anything: a full disk must not leave a mixed copy.
    for path, text in changes.items():
        if text is not None:
            (scratch / f"{path.name}.new").write_bytes(text.encode())
    with ExitStack() as undo:
        for path, text in changes.items():
            if path.exists():
                undo.callback(path.replace(scratch / f"{path.name}.old").replace, path)
            if text is not None:
                (scratch / f"{path.name}.new").replace(path)
                undo.callback(path.unlink)
        undo.pop_all()
