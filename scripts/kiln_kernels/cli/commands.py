"""What each subcommand does, once its arguments are parsed. Each returns the exit status."""

import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from kiln_kernels.cli import listing
from kiln_kernels.cli.test_command import run_every_variant
from kiln_kernels.errors import KilnError, warn
from kiln_kernels.generate import tree
from kiln_kernels.generate.cache import OpCache
from kiln_kernels.generate.files import generate
from kiln_kernels.kernels.variants import render_variant
from kiln_kernels.library import Library
from kiln_kernels.ops.catalog import Catalog, Renderer
from kiln_kernels.ops.op import Op
from kiln_kernels.ops.references import check_reference
from kiln_kernels.ops.spec import load_ops
from kiln_kernels.ops.user_ops import is_folder, load_user_op, starting_files
from kiln_kernels.tables import Table
from kiln_kernels.transaction import apply_changes
from kiln_kernels.tune import program as tune
from kiln_kernels.tune.report import decide
from kiln_kernels.tune.tuning_file import read_tuning, tuning_text
from kiln_kernels.vendor import destination
from kiln_kernels.vendor.copy import selftest_name, vendor
from kiln_kernels.vendor.kernel_cache import KernelCache
from kiln_kernels.vendor.manifest import manifest_name, migrated, read_manifest
from kiln_kernels.vendor.selection import Choice

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries its own copy of the sources and templates.
_INSTALLED = (_PACKAGE / "data/templates").is_dir()
ROOT = _PACKAGE / "data" if _INSTALLED else _PACKAGE.parents[1]


def _catalog(root: Path, render: Renderer = render_variant) -> Catalog:
    library = Library(root.resolve())
    return Catalog(library, load_ops(library), render)


def _with_folders(
    names: Sequence[str], render: Renderer = render_variant
) -> tuple[Catalog, list[str]]:
    """The catalog with the user's ops among `names`, and `names` with theirs for the folders."""
    catalog = _catalog(ROOT, render)
    built_in = {op.spec.resolve(): op for op in catalog.ops.values()}
    ops = {
        name: built_in.get(Path(name, "spec.toml").resolve())
        or load_user_op(catalog.library, Path(name))
        for name in names
        if is_folder(name)
    }
    catalog = catalog.with_user_ops(op for op in ops.values() if op.from_user)
    return catalog, [ops[name].name if name in ops else name for name in names]


def _compiler(arguments: Namespace) -> str:
    return str(arguments.cc or os.environ.get("CC") or "cc")


def _vector_ops(catalog: Catalog, names: Sequence[str], verb: str) -> list[Op]:
    """These ops, or else all, and those that they need, where they are not matrix products."""
    ops = [catalog.op(name) for name in names]
    for op in ops:
        if not any(each.callable_families for each in catalog.with_needs([op])):
            raise KilnError(f"{op.name} has nothing to {verb}: `kiln {verb}` takes vector kernels")
        if not op.callable_families:
            warn(
                f"`kiln {verb}` takes only the vector kernels that {op.name} needs; "
                f"`kiln vendor {op.name} --selftest` checks the op itself"
            )
    return [op for op in catalog.with_needs(ops or catalog.ops.values()) if op.callable_families]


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
    # A check must not trust what an earlier run left, and a read-only checkout can be checked.
    cache = None if arguments.check else OpCache(catalog.library)
    files = generate(catalog.library, list(catalog.ops.values()), cache)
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


def run_new(arguments: Namespace) -> int:
    catalog, folder = _catalog(ROOT), arguments.name
    files = starting_files(catalog.library, folder, arguments.example)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise KilnError(f"{folder} exists, and is not an empty folder")
    if catalog.is_op(folder.name.replace("_", "-")):
        raise KilnError(f"Kiln already has an op called {folder.name}")
    apply_changes(files)
    for path in files:
        print(f"Wrote {path}")
    typed = shlex.quote(str(folder))
    print(f"Edit them, then run `kiln test {typed}` and `kiln vendor {typed} -o DIR`.")
    return 0


def run_test(arguments: Namespace) -> int:
    catalog, names = _with_folders(arguments.names)
    ops = _vector_ops(catalog, names, "test")
    return 0 if run_every_variant(catalog, ops, _compiler(arguments), arguments.runner) else 1


def run_list(arguments: Namespace) -> int:
    catalog, names = _with_folders(arguments.names)
    ops = [catalog.op(name) for name in names]
    if arguments.words:
        _refuse_with(arguments, "--words", {"names": "an op's name", "json": "--json"})
        print(listing.vocabulary(catalog))
    elif arguments.json:
        print(listing.as_json(catalog, ops or list(catalog.ops.values())))
    else:
        print(listing.details(catalog, ops) if ops else listing.overview(catalog))
    return 0


def run_vendor(arguments: Namespace) -> int:
    # A check must not trust what an earlier run left.
    cache = None if arguments.check else KernelCache(ROOT)
    read_choice = _recorded if arguments.manifest else _chosen
    catalog, folder, choice = read_choice(arguments, cache.render if cache else render_variant)
    files = vendor(catalog, choice)
    if cache:
        cache.save()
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


def _chosen(arguments: Namespace, render: Renderer) -> tuple[Catalog, Path, Choice]:
    catalog, names = _with_folders(arguments.names, render)
    own = [op for op in catalog.ops.values() if op.from_user]
    if arguments.all and len(set(names)) > len(own):
        raise KilnError("--all takes every op of Kiln's: beside it, name only your own folders")
    if not names and not arguments.all:
        raise KilnError("give one of: names of ops (see `kiln list`), --all, or --manifest FILE")
    # Beside one of its variants, a folder only says where the op is.
    if own:
        located = {catalog.variant(name).family.op for name in names if not catalog.is_op(name)}
        names = [name for name in names if name not in located & {op.name for op in own}]
    folder = arguments.output or Path()
    # Relative, so that the manifest still works in another clone of the user's project.
    folders = (os.path.relpath(op.folder.absolute(), folder.resolve()) for op in own)
    choice = Choice(
        prefix="kiln" if arguments.prefix is None else arguments.prefix,
        names=tuple(sorted(set(names))),
        folders=tuple(sorted(Path(each).as_posix() for each in folders)),
        all=arguments.all,
        isas=tuple(isa.name for isa in catalog.isas(arguments.isa)),
        reproducible=arguments.reproducible,
        split=arguments.split,
        selftest=arguments.selftest,
        tuned=read_tuning(catalog, arguments.tuning),
    )
    return catalog, folder, choice


def _recorded(arguments: Namespace, render: Renderer) -> tuple[Catalog, Path, Choice]:
    flags = "all output prefix isa reproducible split selftest tuning".split()
    options = {"names": "an op's name"} | {flag: f"--{flag}" for flag in flags}
    _refuse_with(arguments, "--manifest, which records the choice", options)
    catalog, folder = _catalog(ROOT, render), arguments.manifest.parent
    choice = read_manifest(arguments.manifest).choice
    for each in choice.folders:
        if not (folder / each).is_dir():
            raise KilnError(
                f"{arguments.manifest}: key 'folders': there is no folder {folder / each}"
            )
    own = (load_user_op(catalog.library, folder / each) for each in choice.folders)
    catalog = catalog.with_user_ops(own)
    return catalog, folder, migrated(choice, catalog)


def run_tune(arguments: Namespace) -> int:
    catalog, names = _with_folders(arguments.names)
    output = arguments.emit or arguments.output or Path("kiln-tuning.toml")
    if output.exists() and not arguments.force:
        raise KilnError(f"{output} exists; --force would replace it")
    if arguments.read:
        options = {flag: f"--{flag}" for flag in ("all", "isa", "size", "cc", "emit")}
        # The report names its variants, but not where the user's own ops are.
        arguments.names = [name for name in arguments.names if not is_folder(name)]
        _refuse_with(arguments, "--read", {"names": "an op's name"} | options)
        return _conclude(catalog, Table.read(arguments.read), output)

    if bool(arguments.names) == arguments.all:
        raise KilnError("give one of: names of ops (see `kiln list`), --all, or --read FILE")
    ops = _vector_ops(catalog, names, "tune")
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
    compiler = _compiler(arguments)
    for op in (op for op in ops if op.from_user):
        check_reference(op, compiler)
    isas = isas or [tune.newest_isa(catalog, compiler)]
    report = tune.measure(tune.tuning_program(catalog, ops, isas, size), compiler)
    return _conclude(catalog, report, output)


def _conclude(catalog: Catalog, report: Table, output: Path) -> int:
    outcome = decide(catalog, report)
    for name, failure in outcome.wrong.items():
        warn(f"{name} is wrong, and was left out: {failure}")
    apply_changes({output: tuning_text(outcome.verdicts, outcome.size)})
    print(*outcome.verdicts, sep="\n")
    changed = sum(verdict.changes for verdict in outcome.verdicts)
    print(f"Wrote {output}, which changes {changed} of {len(outcome.verdicts)} defaults")
    return 0
