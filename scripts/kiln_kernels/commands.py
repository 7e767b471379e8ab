"""What each subcommand does, once its arguments are parsed. Each returns the exit status."""

import os
import shlex
import sys
from argparse import Namespace
from pathlib import Path

from . import destination, listing, tree, tune
from .catalog import Catalog
from .errors import KilnError
from .generate import generate
from .library import Library
from .manifest import manifest_name, read_manifest
from .selection import Choice
from .spec import load_ops
from .tables import Table
from .transaction import apply_changes
from .tuning_file import read_tuning, tuning_text
from .vendor import selftest_name, vendor
from .verdicts import judge

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries its own copy of the sources and templates.
_INSTALLED = (_PACKAGE / "data/templates").is_dir()
ROOT = _PACKAGE / "data" if _INSTALLED else _PACKAGE.parents[1]


def _catalog(root: Path) -> Catalog:
    library = Library(root.resolve())
    return Catalog(library, load_ops(library))


def _refuse_with(arguments: Namespace, mode: str, options: dict[str, str]) -> None:
    for attribute, spelling in options.items():
        if getattr(arguments, attribute) not in (None, False, []):
            raise KilnError(f"{spelling} cannot be combined with {mode}")


def run_generate(arguments: Namespace) -> int:
    root = arguments.root or (Path.cwd() if _INSTALLED else ROOT)
    if not (root / "templates/words.toml").is_file():
        raise KilnError(f"{root} is not a checkout of Kiln: name one with --root")
    catalog = _catalog(root)
    catalog = catalog.tuned(read_tuning(catalog, arguments.tuning))
    files = generate(catalog.library, list(catalog.ops.values()))
    difference = tree.compare(root, files)
    if not arguments.check:
        tree.update(root, files, difference)
        written, removed = len(difference.stale), len(difference.orphaned)
        print(f"{len(files)} generated files: {written} written, {removed} removed")
        return 0
    problems = [f"stale: {name}" for name in difference.stale]
    problems += [f"orphaned: {name}" for name in difference.orphaned]
    if problems:
        print(*problems, "Run scripts/generate.sh.", sep="\n", file=sys.stderr)
        return 1
    print(f"{len(files)} generated files are up to date")
    return 0


def run_list(arguments: Namespace) -> int:
    catalog = _catalog(ROOT)
    ops = [catalog.op(name) for name in arguments.names]
    if arguments.json:
        print(listing.as_json(catalog, ops or list(catalog.ops.values())))
    else:
        print(listing.details(catalog, ops) if ops else listing.overview(catalog))
    return 0


def run_vendor(arguments: Namespace) -> int:
    catalog = _catalog(ROOT)
    folder, choice = _recorded(arguments) if arguments.manifest else _chosen(catalog, arguments)
    files = vendor(catalog, choice)
    changes = destination.plan(folder, choice, files)
    manifest = folder / manifest_name(choice.prefix)
    if not changes:
        print(f"{manifest}: the copy is up to date")
        return 0
    if arguments.check:
        for change in changes:
            print(f"{change.path}: {change.reason}", file=sys.stderr)
        print("To update the copy, run the same command without --check.", file=sys.stderr)
        return 1
    destination.carry_out(changes, force=arguments.force)
    for change in changes:
        print(f"{'Wrote' if change.text else 'Removed'} {change.path}")
    if choice.selftest:
        sources = [f"{choice.prefix}.c", selftest_name(choice.prefix)]
        paths = " ".join(shlex.quote(str(folder / name)) for name in sources)
        if choice.split:
            paths += f" {shlex.quote(str(folder / choice.prefix))}_*_ukernel__*.c"
        print(f"To test it: cc -O2 {paths} -lm -o selftest && ./selftest")
    return 0


def _chosen(catalog: Catalog, arguments: Namespace) -> tuple[Path, Choice]:
    if bool(arguments.names) == arguments.all:
        raise KilnError("give one of: names of ops (see `kiln list`), --all, or --manifest FILE")
    return arguments.output or Path(), Choice(
        prefix="kiln" if arguments.prefix is None else arguments.prefix,
        names=tuple(sorted(set(arguments.names))),
        all=arguments.all,
        isas=tuple(isa.name for isa in catalog.isas(arguments.isa)),
        reproducible=arguments.reproducible,
        split=arguments.split,
        selftest=arguments.selftest,
        tuned=read_tuning(catalog, arguments.tuning),
    )


def _recorded(arguments: Namespace) -> tuple[Path, Choice]:
    flags = "all output prefix isa reproducible split selftest tuning".split()
    options = {"names": "an op's name"} | {flag: f"--{flag}" for flag in flags}
    _refuse_with(arguments, "--manifest, which records the choice", options)
    return arguments.manifest.parent, read_manifest(arguments.manifest).choice


def run_tune(arguments: Namespace) -> int:
    catalog = _catalog(ROOT)
    output = arguments.emit or arguments.output or Path("kiln-tuning.toml")
    if output.exists() and not arguments.force:
        raise KilnError(f"{output} exists; --force would replace it")
    if arguments.read:
        options = {flag: f"--{flag}" for flag in ("all", "isa", "size", "cc", "emit")}
        _refuse_with(arguments, "--read", {"names": "an op's name"} | options)
        return _conclude(catalog, Table.read(arguments.read), output)

    if bool(arguments.names) == arguments.all:
        raise KilnError("give one of: names of ops (see `kiln list`), --all, or --read FILE")
    everything = [op for op in catalog.ops.values() if op.families]
    ops = tune.tunable(catalog, [catalog.op(name) for name in arguments.names] or everything)
    size = tune.DEFAULT_SIZE if arguments.size is None else arguments.size
    if not 1 <= size <= tune.MAX_SIZE:
        raise KilnError(f"--size must be from 1 to {tune.MAX_SIZE}, not {size}")
    isas = catalog.isas(arguments.isa)
    if arguments.emit:
        _refuse_with(arguments, "--emit", {"cc": "--cc", "output": "--output"})
        isas = isas or list(catalog.library.isas.values())
        apply_changes({output: tune.tuning_program(catalog, ops, isas, size)})
        print(f"Wrote {output}. Build it with -O2 and -lm, and run it on the device.")
        print("Save what it prints as REPORT, then run: kiln tune --read REPORT")
        return 0
    compiler = arguments.cc or os.environ.get("CC") or "cc"
    isas = isas or [tune.newest_isa(catalog, compiler)]
    report = tune.measure(tune.tuning_program(catalog, ops, isas, size), compiler)
    return _conclude(catalog, report, output)


def _conclude(catalog: Catalog, report: Table, output: Path) -> int:
    outcome = judge(catalog, report)
    for name, failure in outcome.wrong.items():
        print(f"kiln: warning: {name} is wrong, and was left out: {failure}", file=sys.stderr)
    apply_changes({output: tuning_text(outcome.verdicts, outcome.size)})
    print(*outcome.verdicts, sep="\n")
    changed = sum(verdict.changes for verdict in outcome.verdicts)
    print(f"Wrote {output}, which changes {changed} of {len(outcome.verdicts)} defaults")
    return 0
