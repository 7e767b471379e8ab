"""Tells whether a function's maths is still what was swept."""

import hashlib

from kiln_kernels.ir.builder import Builder
from kiln_kernels.isa.primitives import primitives_of
from kiln_kernels.kernels.family import Family
from kiln_kernels.library import Library


def is_sweepable(family: Family) -> bool:
    """A function of one float that is not simply exact."""
    return family.is_unary and not family.error.is_exact


def fingerprint(library: Library, family: Family) -> str:
    """Covers the operations and constants, and which products may fuse; not loops or comments."""
    assert family.formula
    builder = Builder(library, primitives_of(library.isas["scalar"], family.element))
    inputs = {name: builder.value("real", name) for name in family.operands.inputs}
    results = builder.run(family.formula, family.options | inputs)
    for output in family.operands.outputs:
        builder.call("store", builder.pointer(family.element.output, output), 0, results[output])
    code = builder.body.finish("")
    shared = (helper.body for helper in builder.helpers_of(code) if "const" in helper.body)
    lines = "\n".join([code, *shared]).splitlines()
    maths = [line for line in lines if line and not line.startswith("//")] + builder.applied
    return hashlib.sha256("\n".join(maths).encode()).hexdigest()[:16]
