"""The arguments of the `kiln` command."""

import argparse
from pathlib import Path

from kiln_kernels import __version__
from kiln_kernels.cli import commands
from kiln_kernels.tune.program import DEFAULT_SIZE

_EXAMPLES = {
    "": """
  kiln list
  kiln vendor f32-vsigmoid qu8-vmul f32-gemm --prefix my -o third_party/kiln
  kiln new f32-gate && kiln test f32-gate

exit status: 0 on success, 1 if a test fails or --check finds a difference, 2 on an error""",
    "new": """
  kiln new ops/f32-gate      defines kiln_f32_gate
  kiln new ops/f64-gate      a name that starts with f64 makes an op on doubles
  kiln new --row ops/f32-l2  an op that may take sums over its n elements""",
    "test": """
  kiln test ops/f32-gate
  kiln test ops/f32-gate --cc 'aarch64-linux-gnu-gcc -static' --runner qemu-aarch64""",
    "generate": """
  kiln generate --check
  kiln generate --tuning kiln-tuning.toml""",
    "list": """
  kiln list                  every op and its functions
  kiln list f32-vsigmoid     its variants too
  kiln list --words          what a formula may call""",
    "vendor": """
  kiln vendor f32-vsigmoid qu8-vmul f32-gemm --prefix my -o DIR --selftest
  kiln vendor ops/f32-gate f32-vtanh -o DIR             with an op of your own
  kiln vendor kiln_f32_vmul_ukernel__avx_x16 -o DIR     one kernel, and no dispatcher
  kiln vendor --manifest DIR/my.manifest.json           update a copy
  kiln vendor --manifest DIR/my.manifest.json --check   is it current?""",
    "tune": """
  kiln tune f32-vsigmoid qu8-vmul          on this machine
  kiln tune f32-vsigmoid --emit tune.c     for another: build tune.c, and run it there,
  kiln tune --read report.txt              then read what it printed""",
}


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def _add_isa(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "--isa", type=_words, action="extend", default=[], metavar="ISA[,ISA]", help=meaning
    )


def _add_tuning(parser: argparse.ArgumentParser) -> None:
    meaning = "take defaults from this file of `kiln tune`; may be repeated"
    parser.add_argument(
        "--tuning", type=Path, action="append", default=[], metavar="FILE", help=meaning
    )


def _add_flag(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    parser.add_argument(flag, action="store_true", help=meaning)


def _add_compiler(parser: argparse.ArgumentParser) -> None:
    meaning = "the C compiler, with any flags (default: $CC, or cc)"
    parser.add_argument("--cc", metavar="COMMAND", help=meaning)


def _new_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", type=Path, metavar="NAME", help="the folder, which names the op")
    parser.set_defaults(run=commands.run_new)
    parser.add_argument(
        "--row",
        dest="example",
        action="store_const",
        const="row",
        default="map",
        help="start an op on a whole row, such as a norm",
    )


def _test_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="+", metavar="OP", help="an op's folder, or one of Kiln's")
    _add_compiler(parser)
    meaning = "an emulator, to run what a cross compiler built"
    parser.add_argument("--runner", metavar="COMMAND", help=meaning)
    parser.set_defaults(run=commands.run_test)


def _generate_arguments(parser: argparse.ArgumentParser) -> None:
    _add_flag(parser, "--check", "write nothing; fail on stale or orphaned files")
    meaning = "the checkout (default: this one; if Kiln is installed, the current folder)"
    parser.add_argument("--root", type=Path, metavar="DIR", help=meaning)
    _add_tuning(parser)
    parser.set_defaults(run=commands.run_generate)


def _list_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="OP", help="show the variants of these ops")
    _add_flag(parser, "--json", "print ops, functions and variants as JSON")
    _add_flag(parser, "--words", "print the vocabulary of formulas")
    parser.set_defaults(run=commands.run_list)


def _vendor_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="an op, an op's folder, or an exact variant"
    )
    _add_flag(parser, "--all", "take every op")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="the folder (default: .)")
    parser.add_argument("--prefix", help="starts every name in C, and the files' (default: kiln)")
    _add_isa(parser, "keep only the best kernel for each of these ISAs, and the scalar one")
    _add_flag(parser, "--reproducible", "keep only kernels that give the same bits on every CPU")
    _add_flag(parser, "--split", "write one file for each kernel")
    _add_flag(parser, "--selftest", "also write PREFIX_selftest.c, a program that tests the copy")
    _add_tuning(parser)
    meaning = "repeat the choice that this manifest records, in its folder"
    parser.add_argument("--manifest", type=Path, metavar="FILE", help=meaning)
    _add_flag(parser, "--check", "write nothing; fail if the copy is not current")
    _add_flag(parser, "--force", "replace files that were edited, or that Kiln did not write")
    parser.set_defaults(run=commands.run_vendor)


def _tune_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="OP", help="an op, or an op's folder")
    _add_flag(parser, "--all", "tune every op on vectors")
    meaning = "the tuning file (default: kiln-tuning.toml)"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=meaning)
    _add_isa(parser, "tune for these ISAs (default: this CPU's newest; with --emit, all)")
    meaning = f"elements in each timed call (default: {DEFAULT_SIZE})"
    parser.add_argument("--size", type=int, metavar="N", help=meaning)
    _add_compiler(parser)
    meaning = "time nothing; write a C program to run on another machine"
    parser.add_argument("--emit", type=Path, metavar="FILE", help=meaning)
    meaning = "time nothing; read what that program printed"
    parser.add_argument("--read", type=Path, metavar="FILE", help=meaning)
    _add_flag(parser, "--force", "replace the output file if it exists")
    parser.set_defaults(run=commands.run_tune)


_COMMANDS = {
    "list": ("show the ops and their variants", _list_arguments),
    "vendor": ("copy ops into your project, as one C file and one header", _vendor_arguments),
    "tune": ("time more unrolls than are checked in, and keep clear winners", _tune_arguments),
    "new": ("start an op of your own, in a new folder", _new_arguments),
    "test": ("check every variant that can run here against its op's reference", _test_arguments),
    "generate": ("expand a checkout's templates/ and src/ into gen/", _generate_arguments),
}


def parse(argv: list[str]) -> argparse.Namespace:
    # Abbreviated flags would break as soon as another flag is added.
    layout = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(
        prog="kiln",
        description="Kiln's neural-network microkernels, for your project and your machine.",
        epilog=f"examples:{_EXAMPLES['']}",
        formatter_class=layout,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"kiln {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (summary, add_arguments) in _COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=f"examples:{_EXAMPLES[name]}",
            formatter_class=layout,
            allow_abbrev=False,
        )
        add_arguments(subparser)
    if argv and argv[0] in _COMMANDS:
        # Only a parser without subcommands lets names follow flags.
        return subparsers.choices[argv[0]].parse_intermixed_args(argv[1:])
    return parser.parse_args(argv)
