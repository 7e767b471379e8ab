"""The shape of the hand-written code: no circles, and no programs in templates."""

import ast
import os
import re
from graphlib import TopologicalSorter
from pathlib import Path

from conftest import ROOT

from kiln_kernels.library import Library

SOURCES = {
    path: re.sub(r"//.*", "", path.read_text())
    for path in ROOT.glob("src/**/*.[ch]")
    if path.stem not in ("reference", "selftest")
}
TEMPLATES = {path: path.read_text() for path in ROOT.glob("templates/**/*.j2")}


def in_order(needs):
    """Raises an error that names a circle, if there is one."""
    return list(TopologicalSorter(needs).static_order())


def module_of(source, name):
    """What `from source import name` loads."""
    is_module = Path(ROOT, "scripts", *source.split("."), f"{name}.py").exists()
    return f"{source}.{name}" if is_module else source


def test_no_module_imports_itself_through_others():
    needs = {}
    for path in ROOT.glob("scripts/kiln_kernels/**/*.py"):
        name = ".".join(path.relative_to(ROOT / "scripts").with_suffix("").parts)
        needs[name.removesuffix(".__init__")] = {
            module_of(node.module, each.name)
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.ImportFrom)
            for each in node.names
        }
    order = in_order(needs)
    assert order.index("kiln_kernels.kernels.family") < order.index("kiln_kernels.cli")


def test_no_c_file_needs_itself_through_others():
    """A file needs what it includes, and the files that define the functions that it names."""
    homes = {
        name: path
        for path, text in SOURCES.items()
        for name in re.findall(r"(?m)^(?![\w ]*static)\w[\w *]* (kiln_\w+)\([^;{]*\{", text)
        if path.suffix == ".c"
    }
    needs = {}
    for path, text in SOURCES.items():
        included = re.findall(r'#include "(.+)"', text)
        bodies = " ".join(re.findall(r"(?ms)\) \{$.*?^\}", text))
        needs[path] = {Path(os.path.normpath(path.parent / name)) for name in included}
        needs[path] |= {homes[n] for n in re.findall(r"kiln_\w+", bodies) if n in homes} - {path}
    # A header may call its own C file, which includes it.
    own = {path: {path.with_suffix(".c")} for path in needs}
    order = in_order({path: needs[path] - own[path] for path in needs})
    assert order.index(ROOT / "src/runtime/tasks.c") < order.index(ROOT / "src/linear/driver.c")


def test_templates_lay_out_what_python_computes():
    lines = [line for text in TEMPLATES.values() for line in text.splitlines()]
    assert 0 < sum(bool(re.search(r"\{%-? *do ", line)) for line in lines) <= 30


def test_templates_ask_what_an_isa_can_do_and_never_which_it_is():
    names = "|".join(Library(ROOT).isas)
    asking = [
        f"{path.name}: {found}"
        for path, text in TEMPLATES.items()
        for found in re.findall(rf"""isa\.name [^%}}~]*["'](?:{names})["']""", text)
    ]
    assert asking == []
