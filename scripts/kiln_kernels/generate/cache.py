"""Keeps each op's generated files, so that an edit to one op renders that op alone."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import jinja2

from kiln_kernels.library import Library
from kiln_kernels.ops.op import Op
from kiln_kernels.transaction import apply_changes

_GENERATOR = Path(__file__).resolve().parents[1]


class OpCache:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._folder = library.root / ".cache/generate"
        templates = (library.root / "templates").rglob("*")
        shared = [path for path in templates if not path.name.endswith(".md.j2")]
        shared += library.root.glob("src/runtime/*.h")
        self._common = _digest([*_GENERATOR.rglob("*.py"), *shared], jinja2.__version__)

    def get(self, op: Op, render: Callable[[Library, Op], dict[str, str]]) -> dict[str, str]:
        """The op's files by name."""
        # The op's repr has all that its spec says, also what it inherits and what tuning changed.
        files = (path for path in op.folder.iterdir() if path.suffix != ".toml")
        key = _digest([*files, *op.drivers], f"{self._common}{op!r}")
        path = self._folder / op.name / f"{key}.json"
        if path.exists():
            return dict(json.loads(path.read_text()))
        rendered = render(self._library, op)
        apply_changes(dict.fromkeys(path.parent.glob("*.json")) | {path: json.dumps(rendered)})
        return rendered


def _digest(paths: Iterable[Path], more: str) -> str:
    digest = hashlib.sha256(more.encode())
    for path in sorted(path for path in paths if path.is_file()):
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
