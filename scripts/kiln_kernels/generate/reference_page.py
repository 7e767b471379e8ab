"""The entries of docs/reference.md. test/python/test_docs.py runs their examples."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kiln_kernels import ctext
from kiln_kernels.kernels.family import Family
from kiln_kernels.ops.op import Op
from kiln_kernels.tables import read_text

_TOPICS = ("Elementwise", "Rows", "Conversions", "Quantized", "Products and layers")
_MOST_ELEMENTS = 5


@dataclass(frozen=True)
class Entry:
    op: Op
    declarations: str
    example: str  # C statements. A line `// y: 1, 2` states what `y` then holds.


def entries_by_topic(ops: Iterable[Op]) -> dict[str, list[Entry]]:
    topics: dict[str, list[Entry]] = {topic: [] for topic in _TOPICS}
    for op in sorted(ops, key=lambda op: op.name):
        if declarations := _declarations(op):
            topics[_topic(op)].append(Entry(op, declarations, _example(op)))
    return {topic: entries for topic, entries in topics.items() if entries}


def _topic(op: Op) -> str:
    elementwise, rows, conversions, quantized, others = _TOPICS
    if any(family.operands.params for family in op.families):
        return quantized
    if not op.families or not (family := op.families[0]).direct:
        return others
    if family.element.converts:
        return conversions
    return elementwise if family.shape.per_element else rows


def _declarations(op: Op) -> str:
    """As in the header, less the private fields and the types of kernels."""
    api = re.sub(r"(?m)(^ +\w+ private_.*\n)+", "  // Private fields.\n", op.api)
    api = re.sub(r"KILN_API ([^;]+);", lambda match: f"{' '.join(match[1].split())};", api)
    parts = [api]
    for family in op.callable_families:
        text = f"{family.summary.strip()}\n{family.error_text}"
        if family.direct:
            declaration = f"{family.return_type} {family.symbol}({family.signature});"
            parts.append(f"{ctext.comment(text)}\n{declaration}")
        else:
            parts.append(ctext.comment(f"Family {family.name}: {text}"))
    return ctext.wrap_lines("\n\n".join(filter(None, parts)))


def _example(op: Op) -> str:
    """The op's example.inc, or else a call on the known answers of its spec."""
    if op.has("example.inc"):
        return read_text(op.folder / "example.inc").strip()
    for family in op.families:
        if family.direct and family.tests.examples and not family.operands.params:
            return _call_on_known_answers(family)
    return ""


def _call_on_known_answers(family: Family) -> str:
    operands, element = family.operands, family.element
    values = _known_answers(family)
    n = len(values[operands.inputs[0]])
    lines = [
        f"const {element.input.c_type} {name}[] = {{{_literals(values[name], element.real)}}};"
        for name in operands.inputs
    ]
    lines += [f"{element.output.c_type} {name}[{n}];" for name in operands.outputs]
    scalars = (_literals(values[name], element.real) for name in operands.scalars)
    arguments = [str(n), *operands.inputs, *scalars, *operands.outputs]
    returned = ""
    if operands.returns_result:
        returned = f"const {operands.result_c_type} {operands.results[0]} = "
    else:
        lines += [f"{operands.result_c_type} {name};" for name in operands.results]
        arguments += [f"&{name}" for name in operands.results]
    lines.append(f"{returned}{family.symbol}({', '.join(arguments)});")
    for name in operands.outputs + operands.results:
        lines.append(f"// {name}: {', '.join(f'{value:.4g}' for value in values[name])}")
    return ctext.wrap_lines("\n".join(lines))


def _known_answers(family: Family) -> dict[str, list[float]]:
    """By operand. A map takes several examples in one call, if they have the same scalars."""
    operands = family.operands
    arrays = operands.inputs + operands.outputs
    calls = []
    for example in family.tests.examples:
        rest = iter(example.values)
        names = operands.arguments + operands.outputs + operands.results
        sizes = {name: example.n if name in arrays else 1 for name in names}
        calls.append({name: [next(rest) for _ in range(size)] for name, size in sizes.items()})
    first = calls[0]
    if not family.shape.per_element:
        return first
    alike = [call for call in calls if all(call[name] == first[name] for name in operands.scalars)]
    return first | {name: [call[name][0] for call in alike[:_MOST_ELEMENTS]] for name in arrays}


def _literals(values: Sequence[float], real: str) -> str:
    def literal(value: float) -> str:
        whole = abs(value) < 1e6 and value == int(value) and (value or math.copysign(1, value) > 0)
        return str(int(value)) if whole else ctext.literal(value, real)

    return ", ".join(map(literal, values))
