"""Reads a format's spec, and refuses one that the kernels would get wrong.

docs/adding-a-format.md describes the keys.
"""

import random
import re
from functools import cache

from kiln_kernels.shapes.block_expression import parse_expression
from kiln_kernels.shapes.weight_format import PART, Codes, Floats
from kiln_kernels.tables import Table

_EXPRESSIONS = ("codes", "scale", "minimum", "scale_multiplier", "minimum_multiplier")
_SIZES = ("block_values", "block_bytes", "bits", "zero", "span", "multiplier_bits")
KEYS = frozenset(["summary", "storage", "floats", "values", "scale_type", *_SIZES, *_EXPRESSIONS])
_MOST_BLOCK_BYTES = 1024


def _may_change_within(expression: str, step: int) -> bool:
    """Kernels read one multiplier for each step, and would be wrong where it changes sooner."""
    uses = re.findall(r"([*/%] *)?\bi\b(?: *% *(\d+))?(?: */ *(\d+))?", expression)
    return any(
        before or not by or int(by) % step or int(wrap or 0) % step for before, wrap, by in uses
    )


def _faults_of_keys(codes: Codes) -> list[tuple[str, object, str]]:
    """Each key, whether it is wrong, and why."""
    blocks = (1,) if codes.by_row else (32, 64, 128, 256)
    has_more = codes.minimum or codes.multipliers
    has_both = codes.scale_multiplier and codes.minimum_multiplier
    step = f"it may change only every {codes.span} values: divide i by a multiple of {codes.span}"
    return [
        ("storage", not 0 <= codes.storage <= 1000, "expected 0 to 1000"),
        ("codes", not codes.codes, "it is missing"),
        ("bits", not 1 <= codes.bits <= 8, "expected 1 to 8"),
        ("zero", not 0 <= codes.zero <= 128, "expected 0 to 128"),
        ("scale", codes.by_row and (has_more or codes.bits != 8), "it is missing"),
        ("block_values", codes.block_values not in blocks, f"expected one of {list(blocks)}"),
        ("block_bytes", 8 * codes.block_bytes < codes.bits * codes.block_values, "too few"),
        ("block_bytes", codes.block_bytes > _MOST_BLOCK_BYTES, f"over {_MOST_BLOCK_BYTES}"),
        ("block_bytes", codes.by_row and codes.block_bytes != 1, "expected 1, with no scale"),
        (
            "span",
            codes.span not in ((16, 32) if codes.scale_multiplier else (32,)),
            "expected 32, or 16 with a scale_multiplier",
        ),
        ("minimum", codes.minimum_multiplier and not codes.minimum, "it is missing"),
        ("scale_multiplier", _may_change_within(codes.scale_multiplier, codes.span), step),
        ("minimum_multiplier", _may_change_within(codes.minimum_multiplier, codes.span), step),
        (
            "multiplier_bits",
            codes.multiplier_bits not in ((4, 8) if has_both else (8,)),
            "expected 8, or 4 with both multipliers",
        ),
        ("zero", codes.minimum and codes.zero, "a format with a minimum has no zero"),
        ("zero", codes.bits == 8 and codes.zero != 128, "8-bit codes need 128"),
        (
            "values",
            codes.values and (len(codes.values), codes.bits) != (16, 4),
            "expected 16, for codes of 4 bits",
        ),
        ("values", any(not -128 <= each <= 127 for each in codes.values), "expected -128 to 127"),
        (
            "values",
            codes.values and (codes.zero or codes.minimum),
            "a format with a table has no zero and no minimum",
        ),
        (
            "scale_type",
            codes.is_power and (has_more or codes.by_row),
            "a power of two needs a scale, and has no minimum and no multiplier",
        ),
    ]


@cache
def _fault_of_expression(codes: Codes, key: str) -> str:
    """Tries it on a few blocks: it must stay inside them, and fit its place in a strip."""
    size = max(codes.block_bytes, 4 * codes.by_row)
    blocks = [bytes(size), b"\xff" * size, *(random.Random(n).randbytes(size) for n in range(2))]
    step = {"codes": 4, "scale": codes.block_values, "minimum": codes.block_values}.get(
        key, codes.span
    )
    multipliers = range(16) if codes.multiplier_bits == 4 else range(-128, 256)
    scales = range(256) if codes.is_power else range(-(1 << 15), 1 << 16)
    allowed = multipliers if key.endswith("multiplier") else scales
    try:
        expression = parse_expression(getattr(codes, key), key not in ("scale", "minimum"))
        for block in blocks:
            for i in range(0, codes.block_values, step):
                result = expression(block, i)
                if key != "codes" and result not in allowed:
                    return f"it can be {result}, and must be from {allowed[0]} to {allowed[-1]}"
                if key == "codes" and max((result % 2**32).to_bytes(4)) >> codes.bits:
                    return f"a code can have more than {codes.bits} bits"
    except (ValueError, ZeroDivisionError, RecursionError) as error:
        return str(error)
    return ""


def read_format(spec: Table) -> Floats | Codes:
    storage = spec.get("storage", int)
    if "floats" in spec.values:
        return Floats(storage, spec.choice("floats", ("f32", "f16", "bf16")))
    expressions = {key: " ".join(spec.get(key, str, "").split()) for key in _EXPRESSIONS}
    codes = Codes(
        storage,
        spec.get("block_values", int),
        spec.get("block_bytes", int),
        spec.get("bits", int),
        spec.get("zero", int, 0),
        spec.get("span", int, PART),
        **expressions,
        values=spec.array("values", int),
        is_power=spec.choice("scale_type", ("f16", "power"), "f16") == "power",
        multiplier_bits=spec.get("multiplier_bits", int, 8),
    )
    if codes.span <= 0:
        raise spec.error("span", "expected 16 or 32")
    for key, is_wrong, problem in _faults_of_keys(codes):
        if is_wrong:
            raise spec.error(key, problem)
    for key, text in expressions.items():
        if text and (problem := _fault_of_expression(codes, key)):
            raise spec.error(key, problem)
    return codes
