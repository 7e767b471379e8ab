#!/usr/bin/env python3
"""Models the main loops of ISAs that this machine may lack, with llvm-mca.

The figures guide the order of tiles in templates/isa/. Compare them only within one CPU model.
"""

import re
import subprocess
from pathlib import Path

from kiln_kernels.kernels.variants import Kernel, expand_family
from kiln_kernels.library import Library
from kiln_kernels.ops.spec import load_ops
from kiln_kernels.project.pages import markdown_table, replace_block

ROOT = Path(__file__).resolve().parents[1]
FAMILIES = ("f32-vmul", "f32-vsigmoid", "f32-lstm-cell", "qu8-vmul-fp32")
ITERATIONS = 100
# By triple: each CPU model, with the ISAs to model on it.
ARM = ("neon", "neonv8", "neonfma")
TARGETS: dict[str, dict[str, tuple[str, ...]]] = {
    "aarch64-linux-gnu": {
        "cortex-a55": ARM,
        "neoverse-n1": ARM,
        "neoverse-v2": (*ARM, "sve"),
    },
    "x86_64-linux-gnu": {
        "skylake-avx512": ("avx", "avx2", "avx512"),
        "znver4": ("avx", "avx2", "avx512"),
    },
}
SVE_BYTES = 16  # Neoverse V2's.


def output_of(command: list[str], text: str | None = None) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def main_loops(kernel: Kernel, triple: str) -> list[str]:
    """The longest loop of each function that a usual call runs."""
    source = ROOT / "gen" / kernel.family.op / kernel.file
    flags = [f"--target={triple}", "-O2", "-fno-inline-functions", "-fno-unroll-loops", "-S"]
    assembly = output_of(["clang-19", *flags, "-o", "-", str(source)])
    usual = ("_without_pi", "_finish") if kernel.family.operands.optional else ("",)
    loops = []
    for suffix in usual:
        function = assembly.split(f"\n{kernel.name}{suffix}:")[1].split(".Lfunc_end")[0]
        blocks = re.split(r"(?m)^(\.LBB\w+):.*\n", function)
        labelled = zip(blocks[1::2], blocks[2::2], strict=True)
        # A loop without branches inside is a block that jumps back to its own label.
        bodies = (block.partition(f"{label}\n") for label, block in labelled)
        loops.append(max((body + jump for body, jump, _ in bodies if jump), key=len))
    return loops


def cycles_per_element(kernel: Kernel, loops: list[str], triple: str, cpu: str) -> float:
    command = ["llvm-mca-19", f"-mtriple={triple}", f"-mcpu={cpu}", f"-iterations={ITERATIONS}"]
    reports = (output_of([*command, "-all-views=0", "-summary-view"], loop) for loop in loops)
    cycles = sum(int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) for report in reports)
    lane_bytes = 4 if kernel.family.element.narrowest.is_float else 2
    elements = kernel.tile_size * (SVE_BYTES // lane_bytes if kernel.scalable else 1)
    return cycles / ITERATIONS / elements


def main() -> None:
    library = Library(ROOT)
    families = [f for op in load_ops(library) for f in op.families if f.name in FAMILIES]
    kernels = [kernel for family in families for kernel in expand_family(library, family)]
    tables = []
    for triple, cpus in TARGETS.items():
        rows = []
        for kernel in kernels:
            if any(kernel.isa.name in isas for isas in cpus.values()):
                loops = main_loops(kernel, triple)
                figures = (
                    f"{cycles_per_element(kernel, loops, triple, cpu):.2f}"
                    if kernel.isa.name in isas
                    else ""
                    for cpu, isas in cpus.items()
                )
                rows.append((kernel.family.name, kernel.suffix, *figures))
        tables.append(markdown_table(["Op", "Variant", *cpus], rows))
    print(*tables, sep="\n\n")
    replace_block(ROOT / "docs/defaults.md", "modelled", "\n\n".join(tables))


if __name__ == "__main__":
    main()
