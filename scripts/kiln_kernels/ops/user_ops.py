"""Users' own ops: folders outside Kiln, which `kiln new` starts."""

import os
import re
from dataclasses import replace
from pathlib import Path

from kiln_kernels.errors import KilnError
from kiln_kernels.library import Library
from kiln_kernels.kernels.names import OP_NAME, Named
from kiln_kernels.ops.op import Op
from kiln_kernels.ir.user_formula import read_own_formula
from kiln_kernels.ops.spec import SPEC_VERSION, STABLE_KEYS, read_family
from kiln_kernels.tables import Table

MAX_NAME_LENGTH = 48
_DEFAULT_DOMAIN = (-8.0, 8.0)


def is_folder(name: str) -> bool:
    """A folder wins over one of Kiln's ops, so that new ops of Kiln's break no one's command."""
    return "/" in name or os.sep in name or name in (".", "..") or Path(name, "spec.toml").exists()


def load_own_op(library: Library, folder: Path) -> Op:
    if not folder.is_dir():
        raise KilnError(f"{folder} is not a folder")
    name = _op_name(library, folder)
    spec = Table.read(folder / "spec.toml")
    spec.require_version(SPEC_VERSION)
    spec.allow_only(STABLE_KEYS)
    spec.choice("type", ("f32", "f64"))
    spec.choice("cost", ("light", "heavy"), "heavy")
    spec.table("test").allow_only({"domain", "range", "examples"})
    family = read_family(library, spec, name, folder, op=name)
    bounded = {
        operand: replace(argument, domain=_DEFAULT_DOMAIN)
        for operand, argument in family.trials.arguments.items()
        if operand not in spec.table("test").table("domain").values
    }
    trials = replace(family.trials, arguments=family.trials.arguments | bounded)
    formula = read_own_formula(family.formula, family.arguments, library.words)
    return Op(name, folder, (replace(family, trials=trials, formula=formula),), own=True)


def starting_files(library: Library, folder: Path) -> dict[Path, str | None]:
    op = Named(_op_name(library, folder))
    context = {
        "symbol": op.symbol,
        "identifier": op.identifier,
        "type": "f64" if op.identifier.startswith("f64_") else "f32",
        "version": SPEC_VERSION,
    }
    return {
        folder / template.stem: library.render(f"templates/new/{template.name}", **context)
        for template in sorted((library.root / "templates/new").glob("*.j2"))
    }


def _op_name(library: Library, folder: Path) -> str:
    name = Path(os.path.abspath(folder)).name  # noqa: PTH100 (a link keeps its own name)
    if not OP_NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
        raise KilnError(
            f"{folder}: an op is named after its folder: lower-case words joined by '-' or '_', "
            f"of at most {MAX_NAME_LENGTH} characters"
        )
    shared = ("include/kiln.h", "src/runtime/*", "templates/standalone/*", "test/harness/spec.h")
    shared += ("test/harness/portable/*",)
    code = "".join(path.read_text() for each in shared for path in library.root.glob(each))
    symbol = Named(name).symbol
    if name == "runtime" or re.search(rf"\b{symbol}(_spec|_family)?\b", code):
        raise KilnError(f"{folder}: Kiln's own C uses the name {symbol}; choose another")
    if "kiln" in re.split("[-_]", name):
        raise KilnError(
            f"{folder}: leave 'kiln' out of the name: it is the prefix, which may change"
        )
    return name
