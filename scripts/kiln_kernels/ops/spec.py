"""Reads op specs. docs/your-own-op.md and docs/adding-an-op.md describe the keys."""

import re
from dataclasses import replace
from keyword import iskeyword
from pathlib import Path

from kiln_kernels import ctext
from kiln_kernels.kernels.bounds import read_error_bound
from kiln_kernels.ir.types import TYPES, Element
from kiln_kernels.errors import KilnError, suggestion
from kiln_kernels.kernels.family import Family
from kiln_kernels.ir.formula import RESERVED, Formula, formula_in
from kiln_kernels.library import Library
from kiln_kernels.shapes.matmul import MATRIX_KEYS, read_matrix_families
from kiln_kernels.kernels.names import OP_NAME
from kiln_kernels.ops.op import Op
from kiln_kernels.tables import Table
from kiln_kernels.isa.tiles import Tile, read_tiles
from kiln_kernels.kernels.spec_tests import ROLES, read_sweep, read_trials

SPEC_VERSION = 1
MAX_OPERANDS = 12
# What users' own ops may say. These keys keep their meaning; the others are free to change.
STABLE_KEYS = frozenset(
    "version summary type inputs scalars outputs formula formula_file cost tiles error test".split()
)
_FAMILY_KEYS = (STABLE_KEYS - {"version"}) | frozenset(
    """output_type optional params settings rounding direct options stages default_tiles_only
    sweep""".split()
)
# A driver is C alone, on top of other ops' kernels.
_KEYS_BY_SHAPE = {
    "elementwise": _FAMILY_KEYS | {"version", "extends", "needs", "drivers", "kernels", "shape"},
    "row": _FAMILY_KEYS | {"version", "shape", "template"},
    "matrix": MATRIX_KEYS,
    "driver": frozenset({"version", "shape", "needs"}),
}
# Names that the loops and the test adapters declare beside the operands.
_LOOP_NAMES = frozenset("n i count lanes params kernel arguments results".split())


def load_ops(library: Library) -> list[Op]:
    """Kiln's ops, each after those that it needs."""
    paths = sorted((library.root / "src").glob("*/spec.toml"))
    ops = {path.parent.name: _load_op(library, path) for path in paths}
    ordered: dict[str, Op] = {}

    def visit(op: Op, waiting: tuple[str, ...]) -> None:
        for name in op.needs:
            if name not in ops or name in waiting:
                problem = "it needs this op in turn" if name in ops else "no such op"
                hint = "" if name in ops else suggestion(name, ops)
                raise KilnError(f"{op.folder}/spec.toml: key 'needs': '{name}': {problem}{hint}")
            visit(ops[name], (*waiting, name))
        ordered.setdefault(op.name, op)

    owners: dict[str, Op] = {}
    for op in ops.values():
        visit(op, (op.name,))
        for family in op.families:
            if (owner := owners.setdefault(family.symbol, op)) is not op:
                problem = f"'{family.name}' is already defined by {owner.name}"
                raise KilnError(f"{op.folder}/spec.toml: key 'kernels': {problem}")
    return list(ordered.values())


def _load_op(library: Library, path: Path) -> Op:
    name = path.parent.name
    if not OP_NAME.fullmatch(name):
        raise KilnError(f"{path}: the folder's name must be lower-case words joined by '-'")
    spec = _read_spec(path)
    needs = spec.array("needs", str)
    if spec.values.get("shape") == "driver":
        return Op(name, path.parent, (), needs)
    if spec.values.get("shape") == "matrix":
        return Op(name, path.parent, (), needs, (), read_matrix_families(library, spec))
    home = path.parent
    if base := spec.get("extends", str, ""):
        home = library.root / "src" / base
        if not OP_NAME.fullmatch(base) or not (home / "spec.toml").exists():
            raise spec.error("extends", f"no op is called '{base}'")
        inherited = _read_spec(home / "spec.toml").values
        shared = {key: value for key, value in inherited.items() if key not in ("kernels", "sweep")}
        spec = replace(spec, values=shared | spec.values)

    kernels = spec.table("kernels")
    families = []
    for family in kernels.values or [name]:
        if not OP_NAME.fullmatch(family):
            raise kernels.error(family, "expected lower-case words joined by '-'")
        own = kernels.table(family)
        own.allow_only(_FAMILY_KEYS)
        table = replace(spec, values=spec.values | own.values)
        families.append(read_family(library, table, family, home, op=name))
    drivers = tuple(_file(spec, "drivers", file, home) for file in spec.array("drivers", str))
    return Op(name, path.parent, tuple(families), spec.array("needs", str), drivers)


def _read_spec(path: Path) -> Table:
    spec = Table.read(path)
    spec.require_version(SPEC_VERSION)
    spec.allow_only(_KEYS_BY_SHAPE[spec.choice("shape", _KEYS_BY_SHAPE, "elementwise")])
    return spec


def _file(spec: Table, key: str, name: str, home: Path) -> Path:
    """A file of the op, or else of the op that it extends."""
    for folder in (spec.path.parent, home):
        if name in {path.name for path in folder.iterdir()}:
            return folder / name
    raise spec.error(key, f"the op's folder has no file '{name}'")


def read_family(library: Library, spec: Table, name: str, home: Path, *, op: str) -> Family:
    if not (spec.path.parent / "reference.c").exists():
        raise KilnError(f"{spec.path}: the op needs a reference.c beside its spec")
    operands = _read_operands(spec)
    element = _read_element(spec)
    params = spec.get("params", str, "")
    if params and not ctext.IDENTIFIER.fullmatch(params):
        raise spec.error("params", f"'{params}' is not a C identifier")
    settings = {key: spec.table("settings").choice(key, ROLES) for key in operands["settings"]}
    optional = tuple(tuple(group) for group in spec.array("optional", list))
    if len(optional) > 2 or not all(
        group and all(each in operands["inputs"] for each in group) for group in optional
    ):
        raise spec.error("optional", "expected at most two arrays of input names")
    if (stages := spec.get("stages", int, 1)) not in (1, 2):
        raise spec.error("stages", "expected 1 or 2")
    whole_row = spec.values.get("shape") == "row"
    counts = [len(operands[key]) for key in ("inputs", "scalars", "outputs")]
    if (whole_row or element.converts) and (counts != [1, 0, 1] or bool(params) == whole_row):
        raise spec.error(
            "inputs", "a row maps one input to one output; a conversion also takes params"
        )
    loops = "specialized" if optional or stages > 1 else "elementwise"
    return Family(
        name=name,
        op=op,
        summary=spec.get("summary", str),
        element=element,
        inputs=operands["inputs"],
        optional=optional,
        scalars=operands["scalars"],
        outputs=operands["outputs"],
        params=params,
        settings=settings,
        rounding=spec.choice("rounding", ("fp32", "rndnu"), ""),
        direct=spec.get("direct", bool, True),
        formula=_read_formula(spec, home),
        options=spec.table("options").values,
        stages=stages,
        template=spec.get("template", str, f"templates/loops/{loops}.c.j2"),
        whole_row=whole_row,
        cost=_read_cost(spec, element),
        tiles=_read_own_tiles(library, spec.table("tiles")),
        default_tiles_only=spec.get("default_tiles_only", bool, False),
        error=read_error_bound(spec.table("error")),
        sweep=read_sweep(spec.table("sweep")),
        trials=read_trials(spec.table("test"), operands, settings, element.narrowest),
    )


def _read_element(spec: Table) -> Element:
    name = spec.choice("type", TYPES)
    element = Element(TYPES[name], TYPES[spec.choice("output_type", TYPES, name)])
    pair = {element.input.name, element.output.name}
    if element.converts and pair not in ({"f32", "qu8"}, {"f32", "qs8"}):
        raise spec.error("output_type", "conversions are between f32 and qu8 or qs8")
    return element


def _read_cost(spec: Table, element: Element) -> str:
    """The row of each vocabulary's tiles."""
    if element.narrowest.is_float:
        return spec.choice("cost", ("light", "heavy", "cell"), "heavy")
    if "cost" in spec.values:
        raise spec.error("cost", "it is only for floats")
    return "conversion" if element.converts else "quantized"


def _read_operands(spec: Table) -> dict[str, tuple[str, ...]]:
    operands = {key: spec.array(key, str) for key in ("inputs", "scalars", "outputs")}
    operands["settings"] = tuple(spec.table("settings").values)
    if "outputs" not in spec.values:
        operands["outputs"] = ("y",)
    # An operand may hide a word. Otherwise each new word could break someone's spec.
    taken = set()
    for key, names in operands.items():
        if len(names) > MAX_OPERANDS or (not names and key in ("inputs", "outputs")):
            raise spec.error(key, f"expected 1 to {MAX_OPERANDS} names, found {len(names)}")
        for name in names:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise spec.error(key, f"'{name}' is not a lower-case C identifier")
            if name in _LOOP_NAMES | RESERVED or ctext.is_reserved(name) or iskeyword(name):
                raise spec.error(key, f"the name '{name}' is reserved, by C or by Kiln")
            if name in taken:
                raise spec.error(key, f"the name '{name}' is already taken")
            taken.add(name)
    return operands


def _read_formula(spec: Table, home: Path) -> Formula:
    if "formula_file" not in spec.values:
        text = spec.get("formula", str)
        return Formula(text, spec.path, spec.lines_of_string("formula"))
    if "formula" in spec.values:
        raise spec.error("formula_file", "give this or 'formula', not both")
    return formula_in(_file(spec, "formula_file", spec.get("formula_file", str), home))


def _read_own_tiles(library: Library, table: Table) -> dict[str, tuple[Tile, ...]]:
    table.allow_only(library.isas)
    tiles = {isa: read_tiles(table, isa) for isa in table.values}
    if tiles.get("scalar") == ():
        raise table.error("scalar", "every op needs a scalar kernel")
    for isa, listed in tiles.items():
        styles = {tile.style for known in library.isas[isa].tiles.values() for tile in known}
        for tile in listed:
            if tile.style not in styles:
                raise table.error(isa, f"no style '{tile.style}'{suggestion(tile.style, styles)}")
    return tiles
