#!/usr/bin/env python3
"""Models the linear layers' main loops on Arm cores, with llvm-mca.

It fails if a loop spills, if dot products fill too few of its cycles, or if four rows are too slow.
"""

import re
import sys
from typing import NamedTuple

from checkout import ROOT

from kiln_kernels.project.loop_model import assembly_of, straight_loops, total_cycles
from kiln_kernels.project.pages import markdown_table

FORMATS = ("q4_0", "q8_0")
COMPILERS = {"GCC 12": "aarch64-linux-gnu-gcc", "Clang 19": "clang-19 --target=aarch64-linux-gnu"}
ITERATIONS = 200
PRODUCTS = {"sdot": 16, "smmla": 32}
FOUR_ROWS_TARGET = 24  # Cycles for 1,000 products, of Q4_0 on the last core.


class Core(NamedTuple):
    cpu: str
    isa: str
    instruction: str
    pipes: int  # Dot products that can start in a cycle.
    target: float


CORES = (
    Core("neoverse-n1", "dotprod", "sdot", 2, 0.55),
    Core("neoverse-v2", "i8mm", "smmla", 4, 0.42),
)


def main_loop(name: str, core: Core, compiler: str, job: str = r"\w+_multiply_\w+") -> str:
    """By default of the product with a panel, as a build with no flag but -O2 has it."""
    source = ROOT / f"gen/linear-{name}/linear-{name}-{core.isa}.c"
    assembly = assembly_of([*compiler.split(), "-O2", str(source)])
    function = re.split(rf"(?m)^kiln_{job}:", assembly)[1].partition("\t.size")[0]
    # GCC may enter a loop in its middle.
    function = re.sub(r"(?s)\tb\t(\.L\w+)\n(.*?)\1:\n", r"\2", function, count=1)
    (loop,) = straight_loops(function, ".L", core.instruction)
    return loop


def busy_share(loop: str, core: Core) -> float:
    cycles = total_cycles(loop, "aarch64", core.cpu, ITERATIONS) / ITERATIONS
    return loop.count(f"\t{core.instruction}\t") / core.pipes / cycles


def four_rows_cycles(compiler: str) -> float:
    """For 1,000 products, with the weights decoded in registers."""
    core = CORES[-1]
    loop = main_loop("q4_0", core, f"{compiler} -fno-inline", r"\w+_group\S*")
    return 1000 / (busy_share(loop, core) * core.pipes * PRODUCTS[core.instruction])


def main() -> None:
    rows, faults = [], []
    for core in CORES:
        for name in FORMATS:
            cells = []
            for title, compiler in COMPILERS.items():
                loop = main_loop(name, core, compiler)
                share, spills = busy_share(loop, core), len(re.findall(r"\[(sp|x29)", loop))
                cells.append(f"{share:.0%}, {spills or 'no'} spills")
                if spills or share < core.target:
                    faults.append(f"{name} on {core.cpu} by {title}: {cells[-1]}")
            rows.append([name.upper(), f"{core.isa} on {core.cpu}", *cells])
    table = markdown_table(["Type", "Model", *COMPILERS], rows)
    print(table)
    for title, compiler in COMPILERS.items():
        cycles = four_rows_cycles(compiler)
        print(f"Four rows of Q4_0 by {title}: {cycles:.1f} modelled cycles for 1,000 products")
        if cycles > FOUR_ROWS_TARGET:
            faults.append(f"four rows by {title}: {cycles:.1f} cycles")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
