"""Everything under templates/: words, ISAs, maths and Jinja templates."""

import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jinja2

from kiln_kernels import ctext
from kiln_kernels.ir.formula import formula_in
from kiln_kernels.ir.values import Constant
from kiln_kernels.ir.words import load_words
from kiln_kernels.isa.definition import load_isas
from kiln_kernels.tables import Table


class Library:
    def __init__(self, root: Path) -> None:
        self.root = root
        templates = root / "templates"
        self.words = load_words(templates / "words.toml")
        self.isas = load_isas(templates / "isa")
        self.constants = {
            real: SimpleNamespace(**{name: _named(name, value) for name, value in table.items()})
            for real, table in Table.read(templates / "math/constants.toml").values.items()
        }
        self.formulas = {path.stem: formula_in(path) for path in (templates / "math").glob("*.j2")}
        self._runtime_functions = {
            name: path.name
            for path in (root / "src/runtime").glob("*.h")
            for name in re.findall(r"(?:KILN_INLINE|static) \w+ (\w+)\(", path.read_text())
        }
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(root),
            undefined=jinja2.StrictUndefined,
            extensions=["jinja2.ext.do"],
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters |= {"comment": ctext.comment, "literal": ctext.literal}
        self._environment.filters["power_of_two_in"] = lambda number: number & -number
        self._environment.globals |= {"times": ctext.times, "numbered": ctext.numbered}
        self._environment.globals["constants"] = self.constants

    def runtime_headers_for(self, code: str) -> list[str]:
        """Those of src/runtime/ whose inline functions the code calls."""
        called = set(re.findall(r"kiln_\w+", code)) & self._runtime_functions.keys()
        return sorted({self._runtime_functions[name] for name in called})

    def render(self, template: str, /, **context: object) -> str:
        """`template` is a path from the root. The result's long C lines are wrapped."""
        text = self._environment.get_template(template).render(template=template, **context)
        return ctext.wrap_lines(text) if template.endswith((".c.j2", ".h.j2")) else text


def _named(name: str, value: Any) -> object:
    if isinstance(value, list):
        return [Constant.named(f"{name}_c{degree}", item) for degree, item in enumerate(value)]
    return Constant.named(name, value)
