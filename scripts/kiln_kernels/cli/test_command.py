"""`kiln test`: builds every variant, and has a program check those that can run."""

import re
from collections.abc import Sequence

from kiln_kernels.compiler import built, execute, split_command
from kiln_kernels.errors import KilnError
from kiln_kernels.kernels.variants import expand_family
from kiln_kernels.ops.catalog import Catalog
from kiln_kernels.ops.op import Op
from kiln_kernels.ops.references import check_reference
from kiln_kernels.vendor.bundle import Bundle
from kiln_kernels.vendor.selection import variants_alone

# Without it, -std=c99 would hide MAP_ANONYMOUS.
_FEATURES = "#ifndef _DEFAULT_SOURCE\n#define _DEFAULT_SOURCE\n#endif\n"
_FAILURE = re.compile(r"FAILED +(\w+)_ukernel__(\w+): (.*)")
# A map's inputs are all in the message. Elsewhere in a row, only its pattern shows the NaN.
_LOST_NAN = re.compile(r"= -?nan\b.* gives -?nan, not|gives -?nan, not .* in a row with .*NaN")


def run_every_variant(
    catalog: Catalog, ops: Sequence[Op], compiler: str, runner: str | None
) -> bool:
    """Prints a line for each variant that ran. Returns whether all of them passed."""
    command = [] if runner is None else split_command("--runner", runner)
    selection = variants_alone(ops, lambda family: expand_family(catalog.library, family))
    for op in (op for op in ops if op.from_user):
        check_reference(op, compiler)
    source = Bundle(catalog.library, selection).program("test.c.j2", with_library=True)
    with built(_FEATURES + source, compiler, "test") as program:
        status, printed = execute(program, "name an emulator with --runner", command)
    if not re.search(r"^\d+ passed, \d+ failed$", printed, re.MULTILINE):
        raise KilnError(f"the test program stopped early, with status {status}")

    for family in (family for op in ops for family in op.families):
        print(f"{family.name}: {family.error_text}")
    print(_without_repeats(printed))
    ran = set(re.findall(r"\w+_ukernel__\w+", printed))
    if missed := {k.isa.name: None for k in reversed(selection.all_kernels) if k.name not in ran}:
        print(f"Not run, as the compiler or the CPU lacks them: {', '.join(missed)}")
    if ": it crashed" in printed and "-fsanitize=address" not in compiler:
        print("To find the line that crashed, add --cc 'cc -g -fsanitize=address'.")
    if _LOST_NAN.search(printed):
        print("Kernels pass NaN on, and so must the reference: fmin and fmax do not.")
    elif "exceeds its bound" in printed and any(op.from_user for op in ops):
        print("If the formula and the reference are both right, change `error` or `test.domain`.")
    return status == 0


def _without_repeats(printed: str) -> str:
    """A failure that a family's variants share stands once, at the last and simplest of them."""
    lines = [(line, _FAILURE.fullmatch(line)) for line in printed.splitlines()]
    sharing: dict[tuple[str, str], list[str]] = {}
    for _, failure in lines:
        if failure:
            sharing.setdefault((failure[1], failure[3]), []).append(failure[2])
    kept = []
    for line, failure in lines:
        *others, last = sharing[failure[1], failure[3]] if failure else [""]
        if not failure or failure[2] == last:
            kept.append(line)
            kept += [f"         The same in {', '.join(others)}."] if others else []
    return "\n".join(kept)
