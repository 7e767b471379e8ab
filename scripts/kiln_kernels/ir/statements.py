"""What a shape's Python writes C with. Its statements wait, in order, for the next `flush`."""

import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import SimpleNamespace

from kiln_kernels.ctext import plus
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.values import Value
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.primitives import Helper


class Statements:
    def __init__(self, builder: Builder, writer: Writer) -> None:
        self.builder, self.writer, self.primitives = builder, writer, builder.primitives
        self.let, self.pointer, self.has = builder.let, builder.pointer, builder.primitives.has
        self.v = SimpleNamespace(**builder.words)

    def write(self, lines: str) -> None:
        self.builder.body.append(lines)

    def assign(self, variables: Value, value: Value) -> None:
        self.write(self.writer.assign(variables, value))

    def variables(self, stem: str, starts: Iterable[Value], copies: int = 1) -> list[Value]:
        """A numbered variable for each start."""
        return [self.writer.var(f"{stem}{i}", start, copies) for i, start in enumerate(starts)]

    @contextmanager
    def repeat(
        self, name: str, first: int | str, count: int, *, rolled: bool = False
    ) -> Iterator[str]:
        """Statements that are written once, and that the preprocessor unrolls unless `rolled`."""
        body = self.builder.body
        before = body.flush()
        body.open_scope()
        yield name
        inside = body.close_scope("").strip()
        loop = f"\nKILN_REPEAT_{count}({name}, {first}, {{\n{inside}\n}})" if count else ""
        if rolled:
            head = f"for (size_t {name} = {first}; {name} < {plus(first, count)}; {name}++)"
            loop = f"\nKILN_NEVER_UNROLL\n{head} {{\n{inside}\n}}"
        self.write((before + loop).lstrip())

    def shared(
        self,
        result: str,
        name: str,
        parameters: str,
        *,
        caller: Callable[[], str],
        inline: bool = False,
    ) -> str:
        """A function that gen/ holds once for all kernels. Its name is `kiln_`, the op in whose
        folder it goes, and all that its code depends on."""
        text = self.writer.function(name, parameters, caller=caller, entry=not inline)
        body = textwrap.dedent(text.partition("{\n")[2].rpartition("}")[0]).strip()
        linkage = "KILN_INLINE" if inline else "static"
        _, op, *rest = name.split("_")
        file = f"{op}/shared/{'-'.join(rest)}.h"
        isa = self.primitives.isa
        self.builder.define(Helper(name, isa, result, parameters, body, linkage=linkage, file=file))
        return ""
