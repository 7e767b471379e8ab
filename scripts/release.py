#!/usr/bin/env python3
"""Freezes today's C API into test/released/, against which every later commit is tested."""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

from kiln_kernels.project.test_matrix import load_kernel_list
from kiln_kernels.transaction import apply_changes
from kiln_kernels.vendor.amalgam import Amalgam

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "test/released"
BANNER = "// Written by scripts/release.py. Do not edit.\n"
# Only Kiln allocates these, so they may grow.
GROWING_STRUCTS = ("kiln_kernel",)
_STRUCT = re.compile(r"typedef struct \w* ?\{(.*?)\} (\w+);", re.DOTALL)


def _constants(code: str) -> Iterator[str]:
    names = re.findall(r"\b(KILN_\w+) = ", code)
    names += re.findall(r"(?m)^#define (KILN_\w+) +(?:\d|\(UINT)", code)
    return (f"KILN_CONSTANT({name})" for name in names if not name.startswith("KILN_VERSION"))


def _layouts(code: str) -> Iterator[str]:
    for body, struct in _STRUCT.findall(code):
        if struct not in GROWING_STRUCTS:
            yield f"KILN_STRUCT({struct})"
        for function, other in re.findall(r"\(\*(\w+)\)\([^;]*;|(\w+)(?:\[\w+\])?[,;]", body):
            if not (field := function or other).startswith(("reserved", "private_")):
                yield f"KILN_FIELD({struct}, {field})"


def _declarations(code: str) -> Iterator[str]:
    """Typedefs and functions. The variants are among the kernels."""
    for declaration in re.findall(r"(?m)^(?:typedef|KILN_API) [^;]*;", _STRUCT.sub("", code)):
        if "_ukernel__" not in declaration:
            yield f"KILN_DECLARATION({' '.join(declaration.split())})"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    header = Amalgam(ROOT / "include", {}).merge([ROOT / "include/kiln.h"])
    code = re.sub(r"//.*", "", header)
    kernels = (
        f'KILN_KERNEL("{name}", "{kernel.family}", "{kernel.isa}")'
        for name, kernel in load_kernel_list(ROOT).items()
    )
    items = [*_constants(code), *_layouts(code), *_declarations(code), *kernels]
    apply_changes(
        {
            FOLDER / "kiln.h": BANNER + header,
            FOLDER / "api.inc": BANNER + "".join(f"{item}\n" for item in items),
        }
    )
    print(f"Froze {len(items)} items. Add this commit to RELEASES in test/python/conftest.py.")


if __name__ == "__main__":
    main()
