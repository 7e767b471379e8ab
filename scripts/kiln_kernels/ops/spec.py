"""Reads op specs. docs/your-own-op.md and docs/adding-an-op.md describe the keys."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from kiln_kernels.errors import KilnError, suggestion
from kiln_kernels.kernels.names import OP_NAME
from kiln_kernels.library import Library
from kiln_kernels.ops.activations import Activation, load_activations
from kiln_kernels.ops.op import Op
from kiln_kernels.shapes import family_keys, read_family
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.tables import Table

SPEC_VERSION = 2
_KEYS_WITHOUT_KERNELS = frozenset({"version", "name", "needs", "fuses_activations", "drivers"})
_OP_KEYS = _KEYS_WITHOUT_KERNELS | {"extends", "extras", "kernels", "activation"}
_NOT_INHERITED = ("kernels", "sweep", "activation")


def load_ops(library: Library) -> list[Op]:
    """Kiln's ops, each after those that it needs."""
    specs = _specs_by_name(library.root / "src")
    activations = load_activations(library.root)
    ops = {name: _load_op(library, name, specs, activations) for name in sorted(specs)}
    ops = {name: _with_guests(op, ops.values()) for name, op in ops.items()}
    ordered: dict[str, Op] = {}

    def visit(op: Op, waiting: tuple[str, ...]) -> None:
        for name in op.needs:
            if name not in ops or name in waiting:
                problem = "it needs this op in turn" if name in ops else "no such op"
                hint = "" if name in ops else suggestion(name, ops)
                raise KilnError(f"{op.spec}: key 'needs': '{name}': {problem}{hint}")
            visit(ops[name], (*waiting, name))
        ordered.setdefault(op.name, op)

    owners: dict[str, Op] = {}
    for op in ops.values():
        visit(op, (op.name,))
        for family in op.families:
            if (owner := owners.setdefault(family.symbol, op)) is not op:
                problem = f"'{family.name}' is already defined by {owner.name}"
                raise KilnError(f"{op.spec}: key 'kernels': {problem}")
    return list(ordered.values())


def _with_guests(host: Op, ops: Iterable[Op]) -> Op:
    """Adds the ops whose kernels it runs. They name it, so a new one edits no list."""
    guests: dict[int, tuple[str, Op]] = {}
    for op in ops:
        for family in (family for family in op.families if family.shape.host == host.name):
            name, number = family.shape.constant(family)
            if (rival := guests.setdefault(number, (name, op))[1]) is not op:
                raise KilnError(f"{op.spec}: {rival.name} has the number {number} too")
    ordered = sorted(guests.items())
    return replace(
        host,
        extras=host.extras + tuple(op.name for _, (_, op) in ordered),
        constants=tuple((name, number) for number, (name, _) in ordered),
    )


def _specs_by_name(src: Path) -> dict[str, Table]:
    """Those of ops, and of their parts: a part is a folder with a spec, or a spec alone."""
    specs: dict[str, Table] = {}
    for path in sorted([*src.glob("*/spec.toml"), *src.glob("*/*/*.toml")]):
        spec = _read_spec(path)
        name = spec.get("name", str, _name_by_place(path.relative_to(src)))
        if not OP_NAME.fullmatch(name):
            raise KilnError(f"{path}: the op's name must be lower-case words joined by '-'")
        if (rival := specs.setdefault(name, spec)) is not spec:
            raise KilnError(f"{path}: {rival.path} has the name {name} too")
    return specs


def _load_op(
    library: Library, name: str, specs: dict[str, Table], activations: list[Activation]
) -> Op:
    spec, path = specs[name], specs[name].path
    needs = spec.array("needs", str)
    if spec.values.keys() <= _KEYS_WITHOUT_KERNELS:
        # C alone, on top of other ops' kernels.
        own_drivers = tuple(path.parent / file for file in spec.array("drivers", str))
        if fuses := spec.get("fuses_activations", bool, False):
            needs += tuple(each.op for each in activations if not each.note)
        return Op(name, path, (), needs, own_drivers, fuses_activations=fuses)
    home = path.parent
    if base := spec.get("extends", str, ""):
        if base not in specs:
            raise spec.error("extends", f"no op is called '{base}'")
        home, inherited = specs[base].path.parent, specs[base].values
        shared = {key: value for key, value in inherited.items() if key not in _NOT_INHERITED}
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
    is_unary = families[0].is_unary and families[0].element.name == "f32"
    if "activation" in spec.values and not (is_unary and name in (a.op for a in activations)):
        raise spec.error("activation", "it is for an op called f32-v<name> that takes (n, x, y)")
    drivers = tuple(source.file("drivers", file) for file in spec.array("drivers", str))
    shape = families[0].shape
    return Op(
        name,
        path,
        tuple(families),
        spec.array("needs", str) + shape.needs,
        drivers + tuple(library.root / template for template in shape.drivers),
        spec.array("extras", str),
    )


def _name_by_place(path: Path) -> str:
    """lstm/layer/spec.toml is lstm-layer, and linear/formats/q4_0.toml is linear-q4_0."""
    return "-".join(path.parent.parts if path.stem == "spec" else (path.parts[0], path.stem))


def _read_spec(path: Path) -> Table:
    spec = Table.read(path)
    spec.require_version(SPEC_VERSION, oldest=1)
    spec.allow_only(_OP_KEYS | family_keys(spec))
    return spec
