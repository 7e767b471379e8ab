"""Writes the program that checks and times candidates, and runs it on this machine."""

import shlex
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .bundle import Bundle
from .catalog import AnyFamily, AnyKernel, Catalog, best_for, can_be_plain, unrolled
from .errors import KilnError
from .isa import Isa
from .progress import progress
from .selection import Selection
from .spec import Family, Op
from .tables import Table
from .variants import render_variant
from .verdicts import REPORT_VERSION, ROUNDS

UNROLLS = (1, 2, 3, 4, 6, 8)
DEFAULT_SIZE = 2048
MAX_SIZE = 1 << 24


def tunable(catalog: Catalog, ops: Sequence[Op]) -> list[Op]:
    """These ops and those that they need, where they have elementwise kernels."""
    for op in ops:
        if not any(each.families for each in catalog.with_needs([op])):
            raise KilnError(f"{op.name} has nothing to tune: only elementwise kernels are tuned")
    return [op for op in catalog.with_needs(ops) if op.families]


def tuning_program(catalog: Catalog, ops: Sequence[Op], isas: Sequence[Isa], size: int) -> str:
    """One C file, with candidates for the kernels that dispatch picks on each of these ISAs."""
    bare = []
    kernels: dict[AnyFamily, list[AnyKernel]] = {}
    for op in progress("Generating candidates of", ops, lambda op: op.name):
        families = tuple(replace(family, direct=False) for family in op.families)
        kernels |= {family: _candidates(catalog, family, isas) for family in families}
        bare.append(replace(op, families=families))
    bundle = Bundle(catalog.library, Selection([], bare, kernels))
    settings = {"size": size, "rounds": ROUNDS, "version": REPORT_VERSION}
    program = bundle.program("tune.c.j2", with_library=True, **settings)
    usage = "// Made by `kiln tune`. Build it with `cc -O2 FILE -lm`, and run it on the device.\n"
    return f"{usage}// Give what it prints to `kiln tune --read`.\n\n{program}"


def _candidates(catalog: Catalog, family: Family, isas: Sequence[Isa]) -> list[AnyKernel]:
    defaults = catalog.defaults(family, isas)
    plain = [kernel for kernel in defaults if can_be_plain(kernel)]
    wanted = {best_for(isa, pool) for isa in isas for pool in (defaults, plain)}
    variants = (v for k in defaults if k.isa in wanted for v in unrolled(family, k.isa, UNROLLS))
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
    try:
        command, *flags = shlex.split(compiler)
    except ValueError:
        raise KilnError(f"--cc: {compiler!r} is not a command") from None
    with tempfile.TemporaryDirectory(prefix="kiln-") as scratch:
        file, program = Path(scratch, "tune.c"), Path(scratch, "tune.exe")
        file.write_bytes(source.encode())
        if subprocess.run([command, "-O2", *flags, file, "-o", program, "-lm"]).returncode != 0:
            raise KilnError(f"{compiler!r} failed to build the tuning program")
        try:
            ran = subprocess.run([program], stdout=subprocess.PIPE, text=True)
        except OSError as error:
            problem = f"cannot run what {compiler!r} built: {error.strerror}"
            raise KilnError(f"{problem}; for another machine, use --emit") from None
    if ran.returncode != 0:
        raise KilnError(f"the tuning program failed with status {ran.returncode}")
    return ran.stdout
