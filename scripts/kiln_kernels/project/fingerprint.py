"""Tells whether a function's maths is still what was swept."""

import hashlib

from kiln_kernels.isa.primitives import dialect_of
from kiln_kernels.ir.builder import Emitter
from kiln_kernels.kernels.family import Family
from kiln_kernels.library import Library


def is_sweepable(family: Family) -> bool:
    """A function of one float that is not simply exact."""
    return not (family.error.is_exact or family.whole_row) and len(family.arguments) == 1


def fingerprint(library: Library, family: Family) -> str:
    """Covers the operations and constants, and which products may fuse; not loops or comments."""
    code = Emitter(library, dialect_of(library.isas["scalar"], family.element, ""))
    inputs = {name: code.vectors(name) for name in family.inputs}
    results = code.run(family.formula, family.options | inputs)
    for output in family.outputs:
        code.call("store", output, "0", results[output])
    block = code.body.end_block()
    statements = [*code.body.prologue(), *block.splitlines()]
    maths = [line for line in statements if not line.startswith("//")] + code.spoken
    return hashlib.sha256("\n".join(maths).encode()).hexdigest()[:16]
