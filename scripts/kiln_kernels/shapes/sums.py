"""The inner loop of f32 products, which matrices, convolutions and linear layers share.

A step of k loads a row of B and adds it, times one element of A, to each row of a patch. So every
patch adds in the same order, and gives the same bits. An op says only where its operands are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.values import Value, joined
from kiln_kernels.ir.writer import Writer
from kiln_kernels.shapes.patches import Patch


@dataclass(frozen=True)
class Sums:
    """Every sum that any of some patches needs. One inline C function serves them all: it takes the
    constants `rows` and `vectors`, and a sum that some patch lacks is behind a test of those."""

    builder: Builder
    writer: Writer
    patches: Sequence[Patch]
    rows: Sequence[Value]

    @classmethod
    def declare(cls, builder: Builder, writer: Writer, patches: Sequence[Patch]) -> Self:
        """They start from zero."""
        heights = range(max(patch.rows for patch in patches))
        widths = (max(patch.vectors for patch in patches if patch.rows > row) for row in heights)
        zero = builder.coerce("sums", "real", 0.0)
        rows = [writer.var(f"s{row}", zero, width) for row, width in enumerate(widths)]
        return cls(builder, writer, patches, rows)

    def only(self, patch: Patch) -> Self:
        """Those of one patch, which need no tests."""
        rows = [joined(row.split()[: patch.vectors]) for row in self.rows[: patch.rows]]
        return replace(self, patches=[patch], rows=rows)

    def step(self, a: Value, b: Value, settle: str = "", caller: Callable[[], str] = str) -> str:
        """`a` has each row's element in every lane, and `b` the loads of a row's vectors, which may
        widen them. `caller()` follows those loads. `settle` names a hint to give on each sum."""
        zero = self.builder.coerce("step", "real", 0.0)
        tests = (self._test(0, vector) for vector in range(len(self.rows[0].parts)))
        loads = zip(tests, b.split(), strict=False)
        chosen = (self.writer.choose(test, load, zero) if test else load for test, load in loads)
        w = self.builder.let("w", joined(chosen))

        def add_row(sums: Sums, row: int) -> str:
            x, muladd = self.builder.let(f"x{row}", a.part(row)), self.builder.words["muladd"]
            code = sums._update(lambda total, _, j: muladd(x, w.part(j), total))
            return code + (sums.each(lambda total, *_: f"{settle}({total});") if settle else "")

        return f"{self.writer.flush()}\n{caller()}{self.each_row(add_row)}"

    def load(self, c: Value, at: Value, counts: Sequence[str] = ()) -> str:
        """`c` has a pointer for each row, and `at` an offset for each vector. `counts` are those of
        the first vectors, if they may be partial."""
        load = self.writer.load_some
        return self._update(lambda _, row, j: load(c.part(row), at.part(j), *counts[j : j + 1]))

    def add(self, bias: Value) -> str:
        """The same vectors to each row."""
        return self._update(lambda total, _, j: self.builder.call("add", total, bias.part(j)))

    def store(self, c: Value, at: Value) -> str:
        return self.each(lambda total, row, j: self.writer.store(c.part(row), at.part(j), total))

    def each(self, caller: Callable[[Value, int, int], str]) -> str:
        """`caller(sum, row, vector)` writes a statement for each sum."""
        lines = [self.writer.flush()]
        for row, sums in enumerate(self.rows):
            for vector, total in enumerate(sums.split()):
                test, code = self._test(row, vector), caller(total, row, vector).strip()
                code = f"{{\n{code}\n}}" if test and "\n" in code else code
                lines.append(f"if ({test}) {code}" if test else code)
        return "\n".join(filter(None, lines)) + "\n"

    def each_row(self, caller: Callable[[Self, int], str]) -> str:
        """`caller(sums, row)` writes a block for each row, and is given the sums of that one."""
        code = ""
        for row, sums in enumerate(self.rows):
            one = replace(self, patches=[p for p in self.patches if p.rows > row], rows=[sums])
            test = self._test(row, 0)
            header = f"if ({test})" if test else None
            code += self.writer.block(header, caller=partial(caller, one, row))
        return code

    def _update(self, new: Callable[[Value, int, int], Value]) -> str:
        return self.each(lambda total, row, j: self.writer.assign(total, new(total, row, j)))

    def _test(self, row: int, vector: int) -> str:
        """The C condition under which a patch has this sum. It is empty if all have."""
        shorter = any(patch.rows <= row for patch in self.patches)
        narrower = any(patch.rows > row and patch.vectors <= vector for patch in self.patches)
        return " && ".join([f"rows > {row}"] * shorter + [f"vectors > {vector}"] * narrower)
