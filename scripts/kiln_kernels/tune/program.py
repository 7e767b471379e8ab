"""Writes the program that checks and times candidates, and runs it on this machine."""

import sys
from collections.abc import Sequence
from pathlib import Path

from kiln_kernels.compiler import built, execute
from kiln_kernels.errors import KilnError
from kiln_kernels.isa.definition import Isa
from kiln_kernels.kernels.family import Family
from kiln_kernels.kernels.variants import Kernel, render_variant, variants_of
from kiln_kernels.ops.catalog import Catalog, best_for, can_be_plain
from kiln_kernels.ops.op import Op
from kiln_kernels.tables import Table
from kiln_kernels.tune.report import REPORT_VERSION, ROUNDS
from kiln_kernels.vendor.bundle import Bundle
from kiln_kernels.vendor.selection import Selection, variants_alone

UNROLLS = (1, 2, 3, 4, 6, 8)
DEFAULT_SIZE = 2048
MAX_SIZE = 1 << 24


def tuning_program(catalog: Catalog, ops: Sequence[Op], isas: Sequence[Isa], size: int) -> str:
    """One C file, with candidates for the kernels that dispatch picks on each of these ISAs."""
    selection = variants_alone(ops, lambda family: _candidates(catalog, family, isas))
    bundle = Bundle(catalog.library, selection)
    settings = {"size": size, "rounds": ROUNDS, "version": REPORT_VERSION}
    program = bundle.program("tune.c.j2", with_library=True, **settings)
    usage = "// Made by `kiln tune`. Build it with `cc -O2 FILE -lm`, and run it on the device.\n"
    return f"{usage}// Give what it prints to `kiln tune --read`.\n\n{program}"


def _candidates(catalog: Catalog, family: Family, isas: Sequence[Isa]) -> list[Kernel]:
    defaults = catalog.defaults(family, isas)
    plain = [kernel for kernel in defaults if can_be_plain(kernel)]
    wanted = {best_for(isa, pool) for isa in isas for pool in (defaults, plain)}
    variants = (v for k in defaults if k.isa in wanted for v in variants_of(family, k.isa, UNROLLS))
    rendered = (render_variant(catalog.library, variant) for variant in variants)
    return [kernel for kernel in rendered if kernel]


def newest_isa(catalog: Catalog, compiler: str) -> Isa:
    """The one that this compiler can build and this CPU can run."""
    bundle = Bundle(catalog.library, Selection([], [], {}))
    isas = catalog.library.isas
    probe = bundle.program("probe.c.j2", with_library=True, isas=isas.values())
    return isas[_build_and_run(probe, compiler).split()[-1]]


def measure(program: str, compiler: str) -> Table:
    print("Compiling the candidates", file=sys.stderr, flush=True)
    return Table.parse(Path("the tuning program's output"), _build_and_run(program, compiler))


def _build_and_run(source: str, compiler: str) -> str:
    with built(source, compiler, "tuning") as program:
        status, printed = execute(program, "for another machine, use --emit")
    if status != 0:
        raise KilnError(f"the tuning program failed with status {status}")
    return printed
