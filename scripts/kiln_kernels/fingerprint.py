"""Tells whether a function's maths is still what was swept."""

import hashlib

from .dialect import dialect_of
from .emitter import Emitter
from .library import Library
from .spec import Family
from .values import Value


def is_sweepable(family: Family) -> bool:
    """A function of one float that is not simply exact."""
    inexact = family.error_unit == "absolute" or family.error_bound > 0.5
    return family.element.is_float and inexact and len(family.inputs + family.scalars) == 1


def fingerprint(library: Library, family: Family) -> str:
    """Covers the operations and constants, and which products may fuse; not loops or comments."""
    code = Emitter(library, dialect_of(library.isas["scalar"], family.element, ""))
    inputs = {name: Value(code.call, "real", (name,)) for name in family.inputs}
    results = code.run(family.formula, family.options | inputs)
    for output in family.outputs:
        code.call("store", output, "0", results[output])
    statements = [*code.body.prologue, *code.body.end_block().splitlines()]
    maths = [line for line in statements if not line.startswith("//")] + code.spoken
    return hashlib.sha256("\n".join(maths).encode()).hexdigest()[:16]
