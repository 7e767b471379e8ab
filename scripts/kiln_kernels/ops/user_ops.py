"""Users' own ops: folders outside Kiln, which `kiln new` starts."""

import os
import re
from dataclasses import replace
from pathlib import Path

from kiln_kernels.ctext import names_in
from kiln_kernels.errors import KilnError
from kiln_kernels.kernels.names import OP_NAME, Named
from kiln_kernels.library import Library
from kiln_kernels.ops.op import Op
from kiln_kernels.ops.spec import SPEC_VERSION
from kiln_kernels.shapes import STABLE_SHAPES, family_keys, read_family
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.tables import Table, read_text

MAX_NAME_LENGTH = 48
# What users' specs may say, by the version that brought it. The other keys are free to change.
_STABLE_KEYS = {
    1: "summary type inputs scalars outputs formula formula_file cost tiles error test".split(),
    2: ["shape", "results"],
}
_DEFAULT_DOMAIN = (-8.0, 8.0)


def is_folder(name: str) -> bool:
    """A folder wins over one of Kiln's ops, so that new ops of Kiln's break no one's command."""
    return "/" in name or os.sep in name or name in (".", "..") or Path(name, "spec.toml").exists()


def load_user_op(library: Library, folder: Path) -> Op:
    if not folder.is_dir():
        raise KilnError(f"{folder} is not a folder")
    name = _op_name(library, folder)
    spec = Table.read(folder / "spec.toml")
    version = spec.require_version(SPEC_VERSION, oldest=1)
    for since, keys in _STABLE_KEYS.items():
        for key in (key for key in keys if key in spec.values and since > version):
            raise spec.error(key, f"it needs version = {since}")
    if "results" in spec.values and "shape" not in spec.values:
        raise spec.error("results", 'it needs shape = "row"')
    if "optional" in spec.values:
        raise spec.error("optional", "only ops under Kiln's src/ may use it")
    stable = {key for keys in _STABLE_KEYS.values() for key in keys}
    spec.allow_only({"version", *(stable & family_keys(spec, STABLE_SHAPES))})
    spec.choice("type", ("f32", "f64"))
    spec.choice("cost", ("light", "heavy"), "heavy")
    spec.table("test").allow_only({"domain", "range", "examples"})
    family = read_family(FamilySource(library, spec, name, name, folder, from_user=True))
    bounded = {
        operand: replace(argument, domain=_DEFAULT_DOMAIN)
        for operand, argument in family.tests.arguments.items()
        if operand not in spec.table("test").table("domain").values
    }
    tests = replace(family.tests, arguments=family.tests.arguments | bounded)
    return Op(name, spec.path, (replace(family, tests=tests),), from_user=True)


def starting_files(library: Library, folder: Path, example: str) -> dict[Path, str | None]:
    """`example` is a folder of templates/new/."""
    op = Named(_op_name(library, folder))
    context = {
        "symbol": op.symbol,
        "identifier": op.identifier,
        "type": "f64" if op.identifier.startswith("f64_") else "f32",
        "version": SPEC_VERSION,
    }
    home = f"templates/new/{example}"
    return {
        folder / template.stem: library.render(f"{home}/{template.name}", **context)
        for template in sorted((library.root / home).glob("*.j2"))
    }


def _op_name(library: Library, folder: Path) -> str:
    name = Path(os.path.abspath(folder)).name  # noqa: PTH100 (a link keeps its own name)
    if not OP_NAME.fullmatch(name) or len(name) > MAX_NAME_LENGTH:
        raise KilnError(
            f"{folder}: an op is named after its folder: lower-case words joined by '-' or '_', "
            f"of at most {MAX_NAME_LENGTH} characters"
        )
    public = names_in(read_text(library.root / "include/kiln.h"))
    if shared := Named(name).c_names & public:
        raise KilnError(f"{folder}: Kiln's own C uses the name {min(shared)}; choose another")
    if "kiln" in re.split("[-_]", name):
        raise KilnError(
            f"{folder}: leave 'kiln' out of the name: it is the prefix, which may change"
        )
    return name
