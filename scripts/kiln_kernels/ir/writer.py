"""What a shape's template writes C with: functions, blocks, variables, loads and stores.

A word only makes a value. The declarations that it needs wait until the next call here that
returns text, which starts with them. So write `{{ flush() }}` before a line of plain C that
depends on them.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from types import SimpleNamespace

from kiln_kernels import ctext
from kiln_kernels.ir.body import FunctionBody
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.types import TYPES
from kiln_kernels.ir.user_names import is_users
from kiln_kernels.ir.values import Value, joined

# Templates declare these by hand, so no value of a formula takes them.
LOOP_NAMES = frozenset("n i count lanes at end column totals half".split())


class Writer:
    def __init__(self, builder: Builder, operands: Iterable[str] = ()) -> None:
        self._builder = builder
        # A user's formula may set an operand's name again, even in a function without that operand.
        self._taken = LOOP_NAMES.union(name for name in operands if is_users(name))

    @property
    def tools(self) -> dict[str, object]:
        """By the names that templates use. `v` has the words."""
        own = (
            "function block flush var assign choose load load_pairs load_some store offsets".split()
        )
        lent = "let value scalar pointer".split()
        return (
            {name: getattr(self, name) for name in own}
            | {name: getattr(self._builder, name) for name in lent}
            | {"v": SimpleNamespace(**self._builder.words), "joined": joined}
        )

    def function(
        self,
        head: str,
        parameters: str,
        *,
        caller: Callable[[], str],
        entry: bool = False,
        guard: str = "",
    ) -> str:
        """A function with the ISA's attribute. `entry` says that other code may call it. `guard` is
        a statement that must come before the hoisted values are computed."""
        primitives = self._builder.primitives
        names = re.findall(r"[\w*] (\w+)(?:,|$)", parameters)
        self._builder.body = FunctionBody(self._taken.union(names))
        code = self._builder.finish(caller())
        used = ctext.names_in(code)
        start = [primitives.isa.entry] if entry and primitives.isa.entry else []
        start += [f"(void){name};" for name in names if name not in used] + [guard]
        if primitives.scalable and "lanes" in used and "size_t lanes =" not in code:
            start.append(f"const size_t lanes = {primitives.lanes};")
        lines = [primitives.isa.attribute, f"{head}({parameters}) {{", *start, code.strip(), "}"]
        return ctext.indented("\n".join(filter(None, lines))) + "\n\n"

    def block(self, header: str | None = "", *, caller: Callable[[], str]) -> str:
        """Statements in braces after `header`, such as a `for`. With None, just the statements."""
        if header is None:
            return caller()
        body = self._builder.body
        before = body.flush()
        body.open_scope()
        inside = body.close_scope(caller()).strip()
        # One call needs no braces.
        if not (header.startswith(("for ", "if (i != n)")) and re.fullmatch(r"\w+\(.*\);", inside)):
            inside = f"{{\n{inside}\n}}"
        return f"{before}\n{header} {inside}\n".lstrip("\n")

    def flush(self) -> str:
        return self._builder.body.flush()

    def var(self, name: str, start: Value, count: int = 1) -> Value:
        """Variables that `assign` may change: `count` copies of `start`."""
        start = self._builder.let("start", start) if count > 1 else start
        c_type = self._builder.primitives.c_type(start.kind)
        parts = self._builder.body.declare(name, c_type, start.parts * count, one_line=count > 1)
        return replace(start, parts=parts, uniform=False, product=False)

    def assign(self, variables: Value, value: Value) -> str:
        value = self._builder.coerce("assign", variables.kind, value)
        for variable, expression in zip(variables.parts, value.parts, strict=True):
            self._builder.body.append(f"{variable} = {expression};")
        return self.flush()

    def choose(self, condition: str, this: Value, that: Value) -> Value:
        """By a C condition, for all lanes alike. Only the chosen one is evaluated."""
        return self._builder.value(this.kind, f"{condition} ? {this} : {that}")

    def load(
        self,
        source: Value,
        at: object,
        count: str | None = None,
        *,
        form: str = "partial",
        shared: bool = False,
    ) -> Value:
        """Whole vectors, or else `count` elements, by `load_partial`, `_tail` or `_prefix`. With
        `shared`, a formula that widens them becomes a function."""
        if half := self._half_without_instructions(source):
            bits = self.load(replace(source, storage=TYPES["bits16"]), at, count, form=form)
            decoded: Value = self._builder.call(f"decode_{half}", bits, shared=shared)
            return decoded
        word = "load" if count is None else f"load_{form}"
        loaded: Value = self._builder.call(word, source, at, *filter(None, [count]))
        return loaded

    def load_pairs(self, source: Value, at: Value) -> Value:
        """Whole vectors, of which the second of each pair follows the first in memory."""
        assert source.storage
        if not self._builder.primitives.has(f"{source.storage.access}.load_two"):
            return self.load(source, at, shared=True)
        firsts = (replace(each, parts=each.parts[::2]) for each in (source, at))
        loaded: Value = self._builder.call("load_two", *firsts)
        return loaded

    def load_some(self, source: Value, at: object, count: str | None = None) -> Value:
        """A tail of `count` elements, or whole vectors if there is no count or it is 0 in C."""
        if not count:
            return self.load(source, at)
        loaded: Value = self._builder.call("load_some", source, at, count, shared=True, form="tail")
        return loaded

    def store(
        self,
        target: Value,
        at: object,
        value: Value,
        count: str | None = None,
        *,
        form: str = "partial",
    ) -> str:
        """The inverse of `load`."""
        if half := self._half_without_instructions(target):
            target = replace(target, storage=TYPES["bits16"])
            value = self._builder.call(f"encode_{half}", value)
        word = "store" if count is None else f"store_{form}"
        self._builder.call(word, target, at, *filter(None, [count]), value)
        return self.flush()

    def offsets(self, start: Value | str | int, steps: Sequence[int], unit: str | int = 1) -> Value:
        """`start + step * unit` for each part of `start`, and within that for each step."""
        starts = start.parts if isinstance(start, Value) else [start]
        sums = (ctext.plus(first, ctext.times(step, unit)) for first in starts for step in steps)
        return self._builder.value("int", *(text or "0" for text in sums))

    def _half_without_instructions(self, pointer: Value) -> str:
        """The name of its type, if formulas must convert that to and from f32."""
        storage = pointer.storage
        assert storage, f"{pointer} is not a pointer"
        is_half = storage.is_float and storage.size == 2
        return storage.name * (is_half and not self._builder.primitives.has(f"{storage.name}.load"))
