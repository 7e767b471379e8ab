#!/usr/bin/env python3
"""Rewrites test/exported_symbols.txt from the public headers. Run it for a release."""

from pathlib import Path

from kiln_kernels.api import declared_functions

ROOT = Path(__file__).resolve().parents[1]
LIST = ROOT / "test/exported_symbols.txt"
HEADING = """\
# What libkiln has exported, on any architecture. A test fails if one of these goes; additions pass.
# scripts/symbols.py rewrites this file.
"""


def main() -> None:
    headers = (ROOT / "include/kiln.h", ROOT / "gen/ops.h")
    names = {name for path in headers for name in declared_functions(path.read_text())}
    before = set(LIST.read_text().splitlines()) if LIST.exists() else set()
    removed = sorted(name for name in before - names if not name.startswith("#"))
    LIST.write_text(HEADING + "".join(f"{name}\n" for name in sorted(names)))
    for name in removed:
        print(f"removed: {name}")
    print(f"{len(names)} symbols: {len(names - before)} added, {len(removed)} removed")


if __name__ == "__main__":
    main()
