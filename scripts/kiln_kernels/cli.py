"""The `kiln` command."""

import argparse
import sys
from pathlib import Path

from . import tree
from .errors import KilnError
from .generate import generate
from .library import Library

CHECKOUT = Path(__file__).resolve().parents[2]


def _generate(arguments: argparse.Namespace) -> int:
    files = generate(Library(arguments.root))
    difference = tree.compare(arguments.root, files)
    if not arguments.check:
        tree.update(arguments.root, files, difference)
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="kiln", description="Kiln's neural-network microkernels.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    command = commands.add_parser("generate", help="expand templates/ and src/ into gen/")
    command.add_argument(
        "--check", action="store_true", help="write nothing; fail on stale or orphaned files"
    )
    command.add_argument(
        "--root", type=Path, default=CHECKOUT, help="the checkout to work in (default: this one)"
    )
    command.set_defaults(run=_generate)
    return parser


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        return int(arguments.run(arguments))
    except (KilnError, OSError) as error:
        print(f"kiln: error: {error}", file=sys.stderr)
        return 2
