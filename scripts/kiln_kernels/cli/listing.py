"""Describes ops and their variants, for people and for programs."""

import json
import textwrap
from collections.abc import Sequence
from typing import Any

from kiln_kernels import __version__
from kiln_kernels.kernels.family import Family
from kiln_kernels.kernels.variants import Kernel, expand_family
from kiln_kernels.ops.catalog import Catalog
from kiln_kernels.ops.op import Op
from kiln_kernels.progress import progress

LISTING_VERSION = 1
_COLUMNS = 100


def overview(catalog: Catalog) -> str:
    """An op a line, with its functions."""
    width = max(map(len, catalog.ops), default=0) + 2
    return "\n".join(
        textwrap.fill(
            " ".join(op.functions) or _role(catalog, op),
            _COLUMNS,
            initial_indent=name.ljust(width),
            subsequent_indent=" " * width,
        )
        for name, op in sorted(catalog.ops.items())
    )


def _role(catalog: Catalog, op: Op) -> str:
    """What an op without functions of its own is for."""
    if op.families and (host := op.families[0].shape.host):
        return f"({op.families[0].shape.constant(op.families[0])[0]} for the functions of {host})"
    whole = op.location.split("/")[1]
    if whole != op.name:
        return f"(a part of {whole})"
    users = (other.name for other in catalog.ops.values() if op.name in other.needs)
    return f"(shared by {', '.join(sorted(users))})"


def vocabulary(catalog: Catalog) -> str:
    """The words of users' formulas."""
    lines = []
    for word in (word for word in catalog.library.words.values() if word.stable):
        meaning = textwrap.fill(word.meaning.replace("`", ""), _COLUMNS - 4)
        lines += [word.usage, textwrap.indent(meaning, " " * 4)]
    return "\n".join(lines)


def details(catalog: Catalog, ops: Sequence[Op]) -> str:
    lines = []
    for op in _describe(catalog, ops):
        lines += [op["name"], *(f"  {function}()" for function in op["functions"])]
        lines += [f"  needs {', '.join(op['needs'])}"] if op["needs"] else []
        for family in op["families"]:
            lines.append(f"  {family['name']}: {family['summary']}")
            lines += [f"  ({family['parameters']}) {family['error']}"] if "error" in family else []
            width = max(len(variant["name"]) for variant in family["variants"])
            lines += [
                f"    {v['name']:{width}}  {v['class']}{', default' if v['default'] else ''}"
                for v in family["variants"]
            ]
    return "\n".join(lines)


def as_json(catalog: Catalog, ops: Sequence[Op]) -> str:
    listing = {
        "version": LISTING_VERSION,
        "kiln_version": __version__,
        "isas": list(catalog.library.isas),
        "ops": _describe(catalog, ops),
    }
    return json.dumps(listing, indent=2)


def _describe(catalog: Catalog, ops: Sequence[Op]) -> list[dict[str, Any]]:
    return [
        {
            "name": op.name,
            "needs": op.needs,
            "functions": op.functions,
            "families": [_describe_family(catalog, family) for family in op.families],
        }
        for op in progress("Expanding", ops, lambda op: op.name)
    ]


def _describe_family(catalog: Catalog, family: Family) -> dict[str, Any]:
    kernels = expand_family(catalog.library, family)
    defaults = {kernel.isa: kernel for kernel in kernels[::-1]}
    return {
        "name": family.name,
        "type": family.element.name,
        "summary": " ".join(family.summary.split()),
        "error_bound": family.error.bound,
        "error_unit": family.error.unit,
        **({} if family.contract else {"parameters": family.signature, "error": family.error_text}),
        "variants": [
            {
                "name": kernel.name,
                "isa": kernel.isa.name,
                "class": _class_of(kernel),
                "default": defaults[kernel.isa] is kernel,
            }
            for kernel in kernels
        ],
    }


def _class_of(kernel: Kernel) -> str:
    """On 32-bit Arm, the float kernels of NEON are approx instead."""
    return "approx" if kernel.approx_when == "1" else "fma" if kernel.fused else "plain"
