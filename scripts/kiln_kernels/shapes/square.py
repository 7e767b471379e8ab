"""Transposes a square of `lanes` rows of floats in registers, on an ISA of fixed width."""

from dataclasses import dataclass

from kiln_kernels.ctext import plus
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.values import Value, joined


@dataclass(frozen=True)
class Square:
    builder: Builder

    @property
    def placed(self) -> bool:
        """Whether loads put each quad in its place, which saves the shuffles between quads."""
        return self.builder.primitives.lanes == "8" and self.builder.primitives.has("load_quads")

    def four_rows(self, low: str, high: str, at: int = 0) -> list[Value]:
        """Loads from `low`, and if they are `placed` from `high` too, and transposes each quad. x86
        reaches four rows from one pointer and two strides, if the compiler does not know better."""
        call, let = self.builder.call, self.builder.let
        strides = (plus(at, step) or "0" for step in (0, "stride", "2 * stride", "triple"))
        sources = self.builder.pointer("f32", low, high).split()[: 1 + self.placed]
        word = "load_quads" if self.placed else "load"
        rows = let("row", call(word, *sources, self.builder.value("int", *strides))).split()
        a, b, zips = joined(rows[:2]), joined(rows[2:]), ("low", "high")
        pairs = [let(half, call(f"zip_{half}", a, b)) for half in zips]
        return [let("quad", call(f"zip_{half}", *pair.split())) for pair in pairs for half in zips]

    def transposed(self) -> Value:
        """The square at `from`, whose rows are `stride` apart: a vector for each of its columns."""
        call, write = self.builder.call, self.builder.body.append
        lanes = int(self.builder.primitives.lanes)
        starts = {first: f"from{first or ''}" for first in range(0, lanes, 4)}
        write("size_t triple = 3 * stride;\nKILN_FORGET(triple);")
        for first, name in list(starts.items())[1:]:
            write(f"const float* {name} = {starts[first - 4]} + 4 * stride;\nKILN_FORGET({name});")
        if self.placed:
            return joined(quad for at in starts for quad in self.four_rows("from", "from4", at))
        turned = [self.four_rows(name, name) for name in starts.values()]
        quads = [list(column) for column in zip(*turned, strict=True)]
        for _ in range(lanes.bit_length() - 3):
            for column in quads:
                a, b = joined(column[::2]), joined(column[1::2])
                mixed = joined([call("even_quads", a, b), call("odd_quads", a, b)])
                column[:] = self.builder.let("mixed", mixed).split()
        return joined(quads[column % 4][column // 4] for column in range(lanes))
