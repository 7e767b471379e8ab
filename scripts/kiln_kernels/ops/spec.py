"""Reads op specs. docs/your-own-op.md and docs/adding-an-op.md describe the keys."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kiln_kernels.errors import KilnError, suggestion
from kiln_kernels.kernels.names import OP_NAME
from kiln_kernels.library import Library
from kiln_kernels.ops.op import Op
from kiln_kernels.shapes import family_keys, read_family
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.tables import Table

SPEC_VERSION = 2
_OP_KEYS = frozenset({"version", "extends", "needs", "extras", "drivers", "kernels"})


def load_ops(library: Library) -> list[Op]:
    """Kiln's ops, each after those that it needs."""
    paths = sorted((library.root / "src").glob("*/spec.toml"))
    ops = {path.parent.name: _load_op(library, path) for path in paths}
    ops = {name: _with_guests(op, ops.values()) for name, op in ops.items()}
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


def _with_guests(host: Op, ops: Iterable[Op]) -> Op:
    """Adds the ops whose kernels it runs. They name it, so a new one edits no list."""
    guests: dict[int, tuple[str, Op]] = {}
    for op in ops:
        for family in (family for family in op.families if family.shape.host == host.name):
            name, number = family.shape.constant(family)
            if (rival := guests.setdefault(number, (name, op))[1]) is not op:
                raise KilnError(f"{op.folder}/spec.toml: {rival.name} has the number {number} too")
    ordered = sorted(guests.items())
    return replace(
        host,
        extras=host.extras + tuple(op.name for _, (_, op) in ordered),
        constants=tuple((name, number) for number, (name, _) in ordered),
    )


def _load_op(library: Library, path: Path) -> Op:
    name = path.parent.name
    if not OP_NAME.fullmatch(name):
        raise KilnError(f"{path}: the folder's name must be lower-case words joined by '-'")
    spec = _read_spec(path)
    needs = spec.array("needs", str)
    if spec.values.keys() <= {"version", "needs", "drivers"}:
        # C alone, on top of other ops' kernels.
        own_drivers = tuple(path.parent / file for file in spec.array("drivers", str))
        return Op(name, path.parent, (), needs, own_drivers)
    home = path.parent
    if base := spec.get("extends", str, ""):
        home = library.root / "src" / base
        if not OP_NAME.fullmatch(base) or not (home / "spec.toml").exists():
            raise spec.error("extends", f"no op is called '{base}'")
        inherited = _read_spec(home / "spec.toml").values
        shared = {key: value for key, value in inherited.items() if key not in ("kernels", "sweep")}
        spec = replace(spec, values=shared | spec.values)

    source = FamilySource(library, spec, name, name, home)
    kernels = spec.table("kernels")
    families = []
    for family in kernels.values or [name]:
        if not OP_NAME.fullmatch(family):
            raise kernels.error(family, "expected lower-case words joined by '-'")
        own = kernels.table(family)
        own.allow_only(family_keys(spec))
        table = replace(spec, values=spec.values | own.values)
        families.append(read_family(replace(source, spec=table, name=family)))
    drivers = tuple(source.file("drivers", file) for file in spec.array("drivers", str))
    shape = families[0].shape
    return Op(
        name,
        path.parent,
        tuple(families),
        spec.array("needs", str) + shape.needs,
        drivers + tuple(library.root / template for template in shape.drivers),
        spec.array("extras", str),
    )


def _read_spec(path: Path) -> Table:
    spec = Table.read(path)
    spec.require_version(SPEC_VERSION, oldest=1)
    spec.allow_only(_OP_KEYS | family_keys(spec))
    return spec
