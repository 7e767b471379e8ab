"""Op specs: src/<op>/spec.toml. docs/adding-an-op.md describes the keys."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from . import ctext
from .elements import ELEMENTS, Element
from .errors import KilnError, suggestion
from .formula import Formula, formula_in
from .library import Library
from .matrix_spec import MATRIX_KEYS, MatrixFamily, read_matrix_families
from .tables import Table, read_text
from .tiles import Tile, read_tiles
from .trials import Sweep, Trials, read_sweep, read_trials

SPEC_VERSION = 1
MAX_OPERANDS = 12
_OP_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_OP_KEYS = frozenset({"version", "extends", "needs", "drivers", "kernels"})
_FAMILY_KEYS = frozenset(
    """summary type inputs optional scalars outputs params rounding direct formula formula_file
    options stages cost tiles default_tiles_only error test sweep""".split()
)
# An op without a shape is elementwise. A driver is C alone, on top of other ops' kernels.
_KEYS_BY_SHAPE = {"matrix": MATRIX_KEYS, "driver": frozenset({"version", "shape", "needs"})}
# Names that the loop templates and the formula language use themselves.
_RESERVED = frozenset(
    "n i k count lanes params rounding let note scalar kernel stage fuses".split()
)


@dataclass(frozen=True, eq=False)
class Family:
    """Kernels that compute one function, and so can stand in for each other."""

    name: str
    op: str
    summary: str
    element: Element
    inputs: tuple[str, ...]
    optional: tuple[tuple[str, ...], ...]  # Groups of inputs that may be null together.
    scalars: tuple[str, ...]
    outputs: tuple[str, ...]
    params: str  # The struct that carries the scalars, or "" if they are plain arguments.
    rounding: str
    direct: bool  # Whether the generator writes the dispatched function.
    formula: Formula
    options: dict[str, object]  # Constants for the formula.
    stages: int  # Later stages run the formula again, on the outputs of the one before.
    cost: str
    tiles: dict[str, tuple[Tile, ...]]  # By ISA, where the vocabulary's do not suit.
    default_tiles_only: bool
    error_bound: float
    error_unit: str
    trials: Trials
    sweep: Sweep

    public = True  # Its variants are declared in kiln.h.

    @property
    def identifier(self) -> str:
        return self.name.replace("-", "_")

    @property
    def symbol(self) -> str:
        return f"kiln_{self.identifier}"

    @property
    def parameters(self) -> dict[str, str]:
        """The C type of each parameter, in order."""
        c_type = self.element.c_type
        return (
            {"n": "size_t"}
            | dict.fromkeys(self.inputs, f"const {c_type}*")
            | ({} if self.params else dict.fromkeys(self.scalars, c_type))
            | dict.fromkeys(self.outputs, f"{c_type}*")
            | ({"params": f"const {self.params}*"} if self.params else {})
        )

    @property
    def signature(self) -> str:
        return ", ".join(f"{c_type} {name}" for name, c_type in self.parameters.items())


@dataclass(frozen=True, eq=False)
class Op:
    """One folder under src/."""

    name: str
    folder: Path
    families: tuple[Family, ...]
    needs: tuple[str, ...]  # Ops whose kernels or declarations its drivers use.
    drivers: tuple[Path, ...]  # Templates of C that is written once for several types.
    matrix_families: tuple[MatrixFamily, ...] = ()

    @property
    def all_families(self) -> tuple[Family | MatrixFamily, ...]:
        return (*self.families, *self.matrix_families)

    @property
    def api(self) -> str:
        """Its hand-written public declarations."""
        path = self.folder / "api.h"
        return read_text(path).strip() if path.exists() else ""

    @property
    def sources(self) -> list[str]:
        """Its hand-written library code."""
        names = {path.name for path in self.folder.glob("*.c")}
        return sorted(names - {"reference.c", "selftest.c"})

    def has(self, file: str) -> bool:
        return (self.folder / file).exists()


def load_ops(library: Library) -> list[Op]:
    """Every op, each after those that it needs."""
    paths = sorted((library.root / "src").glob("*/spec.toml"))
    ops = {path.parent.name: load_op(library, path) for path in paths}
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
            if (owner := owners.setdefault(family.name, op)) is not op:
                problem = f"'{family.name}' is already defined by {owner.name}"
                raise KilnError(f"{op.folder}/spec.toml: key 'kernels': {problem}")
    return list(ordered.values())


def load_op(library: Library, path: Path) -> Op:
    name = path.parent.name
    if not _OP_NAME.fullmatch(name):
        raise KilnError(f"{path}: the folder's name must be lower-case words joined by '-'")
    spec = _read_spec(path)
    if "shape" in spec.values:
        products = read_matrix_families(library, spec) if spec.values["shape"] == "matrix" else ()
        return Op(name, path.parent, (), spec.array("needs", str), (), products)
    base = spec.get("extends", str, "")
    home = path.parent
    if base:
        home = library.root / "src" / base
        if not _OP_NAME.fullmatch(base) or not (home / "spec.toml").exists():
            raise spec.error("extends", f"no op is called '{base}'")
        inherited = _read_spec(home / "spec.toml").values
        shared = {key: value for key, value in inherited.items() if key not in ("kernels", "sweep")}
        spec = Table(path, shared | spec.values)
    if not (path.parent / "reference.c").exists():
        raise KilnError(f"{path}: the op needs a reference.c beside its spec")

    kernels = spec.table("kernels")
    families = []
    for family in kernels.values or [name]:
        if not _OP_NAME.fullmatch(family):
            raise kernels.error(family, "expected lower-case words joined by '-'")
        own = kernels.table(family)
        own.allow_only(_FAMILY_KEYS)
        table = Table(path, spec.values | own.values)
        families.append(_read_family(library, table, family, home))
    drivers = tuple(_file(spec, "drivers", file, home) for file in spec.array("drivers", str))
    return Op(name, path.parent, tuple(families), spec.array("needs", str), drivers)


def _read_spec(path: Path) -> Table:
    spec = Table.read(path)
    spec.require_version(SPEC_VERSION)
    shape = spec.choice("shape", _KEYS_BY_SHAPE, "")
    spec.allow_only(_KEYS_BY_SHAPE.get(shape, _OP_KEYS | _FAMILY_KEYS))
    return spec


def _file(spec: Table, key: str, name: str, home: Path) -> Path:
    """A file of the op, or else of the op that it extends."""
    for folder in (spec.path.parent, home):
        if name in {path.name for path in folder.iterdir()}:
            return folder / name
    raise spec.error(key, f"the op's folder has no file '{name}'")


def _read_family(library: Library, spec: Table, name: str, home: Path) -> Family:
    operands = _read_operands(library, spec)
    element = ELEMENTS[spec.choice("type", ELEMENTS)]
    params = spec.get("params", str, "")
    if params and not ctext.IDENTIFIER.fullmatch(params):
        raise spec.error("params", f"'{params}' is not a C identifier")
    optional = tuple(tuple(group) for group in spec.array("optional", list))
    if len(optional) > 2 or not all(
        g and all(i in operands["inputs"] for i in g) for g in optional
    ):
        raise spec.error("optional", "expected at most two arrays of input names")

    if (stages := spec.get("stages", int, 1)) not in (1, 2):
        raise spec.error("stages", "expected 1 or 2")
    error = spec.table("error")
    error.allow_only({"bound", "unit"})
    if not 0 <= error.get("bound", float) < math.inf:
        raise error.error("bound", "expected a finite number, zero or more")
    cost = spec.choice("cost", library.isas["scalar"].tiles)
    if (cost == "quantized") == element.is_float:
        raise spec.error("cost", "'quantized' is for the quantized types, and for them alone")
    return Family(
        name=name,
        op=spec.path.parent.name,
        summary=spec.get("summary", str),
        element=element,
        inputs=operands["inputs"],
        optional=optional,
        scalars=operands["scalars"],
        outputs=operands["outputs"],
        params=params,
        rounding=spec.choice("rounding", ("fp32", "rndnu"), ""),
        direct=spec.get("direct", bool, True),
        formula=_read_formula(spec, home),
        options=spec.table("options").values,
        stages=stages,
        cost=cost,
        tiles=_read_own_tiles(library, spec.table("tiles")),
        default_tiles_only=spec.get("default_tiles_only", bool, False),
        error_bound=error.get("bound", float),
        error_unit=error.choice("unit", ("ulp", "absolute"), "ulp"),
        sweep=read_sweep(spec.table("sweep")),
        trials=read_trials(spec.table("test"), operands),
    )


def _read_operands(library: Library, spec: Table) -> dict[str, tuple[str, ...]]:
    operands = {key: spec.array(key, str) for key in ("inputs", "scalars", "outputs")}
    if "outputs" not in spec.values:
        operands["outputs"] = ("y",)
    taken = set(_RESERVED | ctext.KEYWORDS | library.words.keys())
    for key, names in operands.items():
        if len(names) > MAX_OPERANDS or (not names and key != "scalars"):
            raise spec.error(key, f"expected 1 to {MAX_OPERANDS} names, found {len(names)}")
        for name in names:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise spec.error(key, f"'{name}' is not a lower-case C identifier")
            if name in taken:
                raise spec.error(key, f"the name '{name}' is already taken")
            taken.add(name)
    return operands


def _read_formula(spec: Table, home: Path) -> Formula:
    if "formula_file" not in spec.values:
        return Formula(spec.get("formula", str), f"{spec.path}: key 'formula'")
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
