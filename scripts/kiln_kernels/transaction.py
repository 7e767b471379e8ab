"""Changes several files as one: all of them, or none."""

import shutil
import signal
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from kiln_kernels.errors import KilnError

_INTERRUPTS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def apply_changes(changes: Mapping[Path, str | None]) -> None:
    """Writes each text, through any symbolic link, or removes the file for None.

    No file is ever missing or partly written, so that after a kill the same command finishes.
    """
    targets: dict[Path, str | None] = {}
    for path, text in changes.items():
        target = _followed(path) if text is not None else path
        if target.exists() and not target.is_file():
            raise KilnError(f"{path} exists, and is not a regular file")
        if target.absolute() in targets:
            raise KilnError(f"{path} is a link to {target}, which is also to be written")
        targets[target.absolute()] = text
    with _uninterrupted(), ExitStack() as undo_folders:
        folders = dict.fromkeys(target.parent for target in targets)
        for folder in folders:
            _make_folder(folder, undo_folders)
        with ExitStack() as cleanup:
            # Beside the files, since a rename cannot cross file systems.
            scratches = {
                folder: Path(
                    cleanup.enter_context(tempfile.TemporaryDirectory("", ".kiln-", folder))
                )
                for folder in folders
            }
            _swap_in(targets, scratches)
        undo_folders.pop_all()


def _followed(path: Path) -> Path:
    try:
        return path.resolve()
    except RuntimeError:
        raise KilnError(f"{path} is a link that leads back to itself") from None


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Ctrl-C and its kin wait until the block has ended."""
    received: list[int] = []
    handlers = {each: signal.signal(each, lambda n, _: received.append(n)) for each in _INTERRUPTS}
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        for number in received:
            signal.raise_signal(number)


def _make_folder(folder: Path, undo: ExitStack) -> None:
    for missing in reversed([each for each in (folder, *folder.parents) if not each.exists()]):
        missing.mkdir()
        undo.callback(missing.rmdir)
    if not folder.is_dir():
        raise KilnError(f"{folder} is not a folder")


def _swap_in(targets: Mapping[Path, str | None], scratches: Mapping[Path, Path]) -> None:
    def spare(path: Path, age: str) -> Path:
        return scratches[path.parent] / f"{path.name}.{age}"

    # Write everything before replacing anything: a full disk must not leave a mixed copy.
    for path, text in targets.items():
        if text is not None:
            spare(path, "new").write_bytes(text.encode())
        if path.exists():
            shutil.copy2(path, spare(path, "old"), follow_symlinks=False)
            if text is not None:
                shutil.copymode(path, spare(path, "new"))
    with ExitStack() as undo:
        for path, text in targets.items():
            # Each undo is harmless before its change, so there is no gap between the two.
            if path.exists():
                undo.callback(spare(path, "old").replace, path)
            else:
                undo.callback(path.unlink, missing_ok=True)
            if text is None:
                path.unlink(missing_ok=True)
            else:
                spare(path, "new").replace(path)
        undo.pop_all()
