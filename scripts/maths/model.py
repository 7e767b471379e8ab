#!/usr/bin/env python3
"""Models the main loops of ISAs that this machine may lack, with llvm-mca.

The figures guide the order of tiles in templates/isa/. Compare them only within one CPU model.
It also finds the families where NEON beats 128-bit SVE, and fails if sve.toml lists others.
"""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from checkout import ROOT

from kiln_kernels.kernels.variants import Kernel, expand_family
from kiln_kernels.library import Library
from kiln_kernels.ops.spec import load_ops
from kiln_kernels.project.loop_model import assembly_of, straight_loops, total_cycles
from kiln_kernels.project.pages import markdown_table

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
NARROW_SVE = ("aarch64-linux-gnu", "neoverse-v2")
SVE_LANES = {"svcntb()": 16, "svcnth()": 8, "svcntw()": 4, "svcntd()": 2}  # At its 128 bits.
CLEAR_WIN = 1.03
# The first loop over `i` after each declaration of it, up to its step.
MAIN_LOOP = re.compile(r"(size_t i = [^;]+;[^;]+for \(;[^;]+; )")
MARK = "main loop"


@cache
def main_loops(kernel: Kernel, triple: str) -> list[str]:
    """The main loop of each pass. A usual call has only the first group of optional inputs, and
    quantizes without dividing."""
    folder = ROOT / "gen" / kernel.family.op
    source = (folder / kernel.file).read_text().replace("params->private_divides", "0")
    for number, group in enumerate(kernel.family.operands.optional):
        source = re.sub(rf"\b{group[0]} == NULL", "1" if number else "0", source)
    source = MAIN_LOOP.sub(rf'\1({{ __asm__ volatile("// {MARK}"); }}), ', source)
    flags = [f"--target={triple}", "-O2", "-fno-unroll-loops", "-w", "-iquote", str(folder)]
    assembly = assembly_of(["clang-19", *flags, "-xc", "-"], source)
    loops = straight_loops(assembly, ".LBB", MARK)
    marked = len(re.findall(rf"(?://|#) {MARK}", assembly))
    return loops if len(loops) == marked else []


@cache
def cycles_per_element(kernel: Kernel, triple: str, cpu: str) -> float | None:
    """None if a main loop has branches inside."""
    loops = main_loops(kernel, triple)
    cycles = sum(total_cycles(loop, triple, cpu, ITERATIONS) for loop in loops)
    elements = kernel.tile_size * SVE_LANES.get(kernel.primitives.lanes, 1)
    return cycles / ITERATIONS / elements if loops else None


def shown(cycles: float | None) -> str:
    return "" if cycles is None else f"{cycles:.2f}"


def tiles_table(kernels: list[Kernel], triple: str) -> str:
    cpus = TARGETS[triple]
    rows = []
    for kernel in kernels:
        figures = [
            shown(cycles_per_element(kernel, triple, cpu)) if kernel.isa.name in isas else ""
            for cpu, isas in cpus.items()
        ]
        if any(figures):
            rows.append((kernel.family.name, kernel.suffix, *figures))
    return markdown_table(["Op", "Variant", *cpus], rows)


def against_neon(kernels: list[Kernel]) -> tuple[float, float] | None:
    """The cycles of a family's default SVE kernel, and of the one that would run without SVE."""
    isas = [kernel.isa.name for kernel in kernels]
    if "sve" not in isas:
        return None
    fallback = next(k for k in kernels if k.isa.name != "sve" and "NEON" in k.isa.features)
    sve, neon = (cycles_per_element(k, *NARROW_SVE) for k in (kernels[isas.index("sve")], fallback))
    return (sve, neon) if sve and neon else None


def main() -> None:
    library = Library(ROOT)
    families = [f for op in load_ops(library) for f in op.families if f.formula]
    kernels = {family.name: expand_family(library, family) for family in families}
    chosen = [kernel for name in FAMILIES for kernel in kernels[name]]
    tables = "\n\n".join(tiles_table(chosen, triple) for triple in TARGETS)

    with ThreadPoolExecutor() as pool:
        pairs = dict(zip(kernels, pool.map(against_neon, kernels.values()), strict=True))
    wins = {name: pair for name, pair in pairs.items() if pair and pair[0] > CLEAR_WIN * pair[1]}
    rows = [(name, *map(shown, pair)) for name, pair in wins.items()]
    losses = markdown_table(["Family", "SVE", "NEON"], rows)
    print(tables, losses, sep="\n\n")
    print("Not modelled:", *(name for name, pair in pairs.items() if not pair))
    if differing := wins.keys() ^ set(library.isas["sve"].loses_at_128_bits):
        sys.exit(f"loses_at_128_bits in sve.toml disagrees about {', '.join(sorted(differing))}")


if __name__ == "__main__":
    main()
