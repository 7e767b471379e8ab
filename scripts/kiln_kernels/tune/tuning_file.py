"""The tuning file: variants that replace the defaults of their families and ISAs."""

import json
from collections.abc import Sequence
from pathlib import Path

from kiln_kernels.errors import KilnError
from kiln_kernels.ops.catalog import Catalog
from kiln_kernels.tables import Table
from kiln_kernels.tune.report import Verdict

TUNING_VERSION = 1


def read_tuning(catalog: Catalog, paths: Sequence[Path]) -> tuple[str, ...]:
    """The variants of all these files, which may come from different machines."""
    defaults: list[str] = []
    for path in paths:
        table = Table.read(path)
        table.require_version(TUNING_VERSION)
        table.allow_only({"version", "defaults"})
        if "defaults" not in table.values:
            raise table.error("defaults", "it is missing")
        defaults = list(dict.fromkeys((*defaults, *table.array("defaults", str))))
        try:
            catalog.tuned(defaults)
        except KilnError as error:
            raise table.error("defaults", str(error)) from None
    return tuple(defaults)


def tuning_text(verdicts: Sequence[Verdict], size: int) -> str:
    lines = [
        f"# Measured by `kiln tune`, on {size} elements a call.",
        "# Give it to `kiln vendor` or `kiln generate` with --tuning.",
        f"version = {TUNING_VERSION}",
        "defaults = [",
    ]
    for verdict in verdicts:
        lines.append(f"  # {verdict}")
        lines += [f"  {json.dumps(verdict.challenger.name)},"] if verdict.changes else []
    return "\n".join([*lines, "]", ""])
