"""`kiln test`: builds every variant, and has a program check those that can run."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from .bundle import Bundle
from .catalog import Catalog, all_variants
from .compiler import built, compiles, execute, split_command
from .errors import KilnError
from .ops import Op
from .own_ops import reference_declaration
from .selection import variants_alone
from .tables import read_text

# Without it, -std=c99 would hide MAP_ANONYMOUS.
_FEATURES = "#ifndef _DEFAULT_SOURCE\n#define _DEFAULT_SOURCE\n#endif\n"


def examine(catalog: Catalog, ops: Sequence[Op], compiler: str, runner: str | None) -> bool:
    """Prints a line for each variant that ran. Returns whether all of them passed."""
    command = [] if runner is None else split_command("--runner", runner)
    selection = variants_alone(ops, lambda family: all_variants(catalog.library, family))
    check_references(ops, compiler)
    source = Bundle(catalog.library, selection).program("test.c.j2", with_library=True)
    with built(_FEATURES + source, compiler, "test") as program:
        status, printed = execute(program, "name an emulator with --runner", command)
    if not re.search(r"^\d+ passed, \d+ failed$", printed, re.MULTILINE):
        raise KilnError(f"the test program stopped early, with status {status}")

    for family in (family for op in ops for family in op.families):
        print(f"{family.name}: {family.error_text}")
    print(printed, end="")
    ran = set(re.findall(r"\w+_ukernel__\w+", printed))
    if missed := {k.isa.name: None for k in reversed(selection.all_kernels) if k.name not in ran}:
        print(f"Not run, as the compiler or the CPU lacks them: {', '.join(missed)}")
    if "exceeds its bound" in printed and any(op.own for op in ops):
        print("If the formula and the reference are both right, change `error` or `test.domain`.")
    return status == 0


def check_references(ops: Sequence[Op], compiler: str) -> None:
    """Compiles each of the user's by itself, so that messages give its own file and line."""
    for op in (op for op in ops if op.own):
        path, family = op.folder / "reference.c", op.families[0]
        expected = reference_declaration(family)
        found = re.search(rf"\b{family.identifier}_reference\s*\(([^)]*)\)\s*\{{", _code_of(path))
        if not found or found[1].count(",") != expected.count(","):
            line = f":{found.string.count(chr(10), 0, found.start()) + 1}" if found else ""
            raise KilnError(f"{path}{line}: to match the spec, it must define {expected}")
        with tempfile.TemporaryDirectory(prefix="kiln-") as scratch:
            strict = "-Werror=implicit-function-declaration"
            if not compiles(
                compiler, strict, "-c", path.absolute(), "-o", Path(scratch, "reference.o")
            ):
                raise KilnError(f"{path} does not compile")


def _code_of(path: Path) -> str:
    """Without comments, but with the same lines."""
    return re.sub(
        r"//.*|(?s:/\*.*?\*/)", lambda match: "\n" * match[0].count("\n"), read_text(path)
    )
