"""The reference.c of a user's own op."""

import re
import tempfile
from pathlib import Path

from kiln_kernels.compiler import compiles
from kiln_kernels.errors import KilnError
from kiln_kernels.ir.user_names import as_written
from kiln_kernels.ops.op import Op
from kiln_kernels.tables import read_text
from kiln_kernels.vendor.amalgam import Amalgam

_COMMENT = re.compile(r"//.*|(?s:/\*.*?\*/)")


def self_contained(op: Op, root: Path) -> str:
    """With what it includes, and with names that no other op's reference can share."""
    text = Amalgam(root, {}).merge([op.folder.absolute() / "reference.c"])
    identifier = op.families[0].identifier
    code = _without_comments(text)
    names = re.findall(r"(?m)^# *define +([A-Za-z]\w*)", code)
    names += re.findall(r"(?m)^[A-Za-z][\w *]*[ *]([A-Za-z]\w*) *[(=\[]", _outside_braces(code))
    for name in set(names) - {f"{identifier}_reference"}:
        text = re.sub(rf"\b{name}\b(?!\.h>)", f"{identifier}_own_{name}", text)
    return re.sub(r"(?m)^# *pragma +once\n", "", text)


def check_reference(op: Op, compiler: str) -> None:
    """Compiles it by itself, so that messages give its own file and line."""
    path, family = op.folder / "reference.c", op.families[0]
    result, parameters = family.shape.reference(family)
    types = {as_written(name): c_type for name, c_type in parameters.items()}
    function = f"{family.identifier}_reference"

    code = _without_comments(read_text(path))
    found = re.search(rf"((?:\w+\s+)+){function}\s*\(([^)]*)\)\s*\{{", code)
    given = [re.findall(r"\w+|\*", each) for each in found[2].split(",")] if found else []
    names = [words[-1] for words in given if words]
    reordered = set(names) == set(types) and names != list(types)
    wanted = [_type_of(re.findall(r"\w+|\*", c_type)) for c_type in types.values()]
    same_types = [_type_of(words[:-1]) for words in given] == wanted
    if not found or reordered or not same_types or not found[1].strip().endswith(result):
        line = f":{code.count(chr(10), 0, found.end(1)) + 1}" if found else ""
        signature = ", ".join(f"{c_type} {name}" for name, c_type in types.items())
        raise KilnError(
            f"{path}{line}: to match the spec, it must define {result} {function}({signature})"
        )
    with tempfile.TemporaryDirectory(prefix="kiln-") as scratch:
        strict, output = "-Werror=implicit-function-declaration", Path(scratch, "reference.o")
        if not compiles(compiler, strict, "-c", path.absolute(), "-o", output):
            raise KilnError(f"{path} does not compile")


def _type_of(words: list[str]) -> str:
    return " ".join(word for word in words if word not in ("const", "restrict")).replace(" *", "*")


def _without_comments(text: str) -> str:
    """With the same lines."""
    return _COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)


def _outside_braces(code: str) -> str:
    while (shorter := re.sub(r"\{[^{}]*\}", "\n", code)) != code:
        code = shorter
    return code
