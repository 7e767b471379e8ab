"""Moves lanes on an ISA of fixed width: transposes a square of `lanes` rows, or folds one row."""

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
        return self._turn_quads(
            let("row", call(word, *sources, self.builder.value("int", *strides)))
        )

    def turned(self, rows: Value) -> Value:
        """A vector for each column of these."""
        each = rows.split()
        fours = (joined(each[first : first + 4]) for first in range(0, len(each), 4))
        return rows if len(each) == 1 else self._move_quads(list(map(self._turn_quads, fours)))

    @property
    def span(self) -> int:
        """The fewest columns that can be turned at once."""
        return 4 if self.placed else int(self.builder.primitives.lanes)

    def turned_from(self, rows: list[str]) -> Value:
        """The first `span` columns of the rows at these pointers."""
        call, let, pointer = self.builder.call, self.builder.let, self.builder.pointer
        if not self.placed:
            return self.turned(let("row", call("load", pointer("f32", *rows), "0")))
        low, high = pointer("f32", *rows[:4]), pointer("f32", *rows[4:])
        return joined(self._turn_quads(let("row", call("load_quads", low, high, "0"))))

    def turned_halves(self, rows: Value) -> Value:
        """The same within each quad of eight rows, as eight 16-bit columns."""
        call, each = self.builder.call, rows.split()
        a, b = joined(each[::2]), joined(each[1::2])
        pairs = (self.builder.let(end, call(f"zip_halves_{end}", a, b)) for end in ("low", "high"))
        return joined(column for four in pairs for column in self._turn_quads(four))

    def folded(self, word: str, strip: Value) -> Value:
        """Combines 16 lanes by a word such as `add`, in the same order at every width: quads with
        their neighbours, then lanes two apart, then the last two. Every lane has the result."""
        call, lanes = self.builder.call, int(self.builder.primitives.lanes)

        def combine(a: Value, b: Value) -> Value:
            combined: Value = self.builder.let("folded", call(word, a, b))
            return combined

        each = strip.split()
        if lanes == 1:
            each = [
                combine(*(combine(*each[i + j : i + j + 8 : 4]) for j in (0, 8))) for i in range(4)
            ]
            return combine(combine(each[0], each[2]), combine(each[1], each[3]))
        for _ in range(2):
            a, b = joined(each[::2]), joined(each[1::2] or each)
            if lanes > 4:
                a, b = call("even_quads", a, b), call("odd_quads", a, b)
            each = combine(a, b).split()
        (x,) = each
        for _ in range(2):
            x = combine(call("zip_low", x, x), call("zip_high", x, x))
        return x

    def transposed(self) -> Value:
        """The square at `from`, whose rows are `stride` apart: a vector for each of its columns."""
        write, lanes = self.builder.body.append, int(self.builder.primitives.lanes)
        starts = {first: f"from{first or ''}" for first in range(0, lanes, 4)}
        write("size_t triple = 3 * stride;\nKILN_FORGET(triple);")
        for first, name in list(starts.items())[1:]:
            write(f"const float* {name} = {starts[first - 4]} + 4 * stride;\nKILN_FORGET({name});")
        if self.placed:
            return joined(quad for at in starts for quad in self.four_rows("from", "from4", at))
        return self._move_quads([self.four_rows(name, name) for name in starts.values()])

    def _turn_quads(self, rows: Value) -> list[Value]:
        call, let = self.builder.call, self.builder.let
        a, b, zips = joined(rows.split()[:2]), joined(rows.split()[2:]), ("low", "high")
        pairs = [let(half, call(f"zip_{half}", a, b)) for half in zips]
        return [let("quad", call(f"zip_{half}", *pair.split())) for pair in pairs for half in zips]

    def _move_quads(self, turned: list[list[Value]]) -> Value:
        call, lanes = self.builder.call, 4 * len(turned)
        quads = [list(column) for column in zip(*turned, strict=True)]
        for _ in range(lanes.bit_length() - 3):
            for column in quads:
                a, b = joined(column[::2]), joined(column[1::2])
                mixed = joined([call("even_quads", a, b), call("odd_quads", a, b)])
                column[:] = self.builder.let("mixed", mixed).split()
        return joined(quads[column % 4][column // 4] for column in range(lanes))
