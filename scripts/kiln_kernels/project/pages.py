"""Fills the measured parts of a page of the docs."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from kiln_kernels.errors import KilnError
from kiln_kernels.transaction import apply_changes


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def replace_block(page: Path, name: str, text: str) -> None:
    """Replaces what stands between `<!-- name -->` and `<!-- end -->`."""
    block = re.compile(rf"(<!-- {re.escape(name)} -->\n).*?(<!-- end -->)", re.DOTALL)
    filled, count = block.subn(lambda match: f"{match[1]}{text}\n{match[2]}", page.read_text())
    if count != 1:
        raise KilnError(f"{page}: expected one block called '{name}', found {count}")
    apply_changes({page: filled})
