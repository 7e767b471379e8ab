"""The arithmetic of a linear layer on codes. templates/shapes/linear/ has the loops around it.

Columns lie in the lanes, so nothing is summed across a vector, and each step multiplies a word of
codes by a word of x. For each part, sum += (minimum * sum of x + scale * products) * step. A power
of two changes places with the step. A scale for each row comes at the end; if x too has one grid
for each row, the sums are integers until then.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kiln_kernels.ctext import plus, times
from kiln_kernels.ir.values import Value, joined
from kiln_kernels.shapes.code_reader import CodeReader, Index
from kiln_kernels.shapes.weight_format import WORDS


class CodePatch(CodeReader):
    """Patches of any shape, and from any source, give the same bits."""

    def start(self) -> list[Value]:
        if self.layout.one_grid:
            return self._start_totals(0)
        zero = self.let("zero", self.v.splat(0.0))
        return self.variables("s", [zero] * len(self.rows), self.vectors)

    def multiply_part(self, sums: list[Value]) -> str:
        v, spans = self.v, self.format.spans
        values: dict[int, Value] = {}

        def add(row: int, a: Value, b: Value) -> None:
            values[row] = self.let("value", v.muladd(a, b, values[row]) if row in values else a * b)

        for span in range(spans):
            totals = self._multiply_span(span, sums if self.layout.one_grid else [])
            if self.format.by_row:
                # Unfused, so that every ISA has the same bits.
                for row in () if self.layout.one_grid else self.rows:
                    step = self._field("step", row)
                    self.assign(sums[row], v.add(sums[row], v.to_real(totals[row]) * step))
                continue
            scale = self._factor(span)
            minimum = self._factor(spans + span) if span < self.format.minimums else None
            for row, products in enumerate(map(v.to_real, totals)):
                if minimum is not None:
                    add(row, minimum, self._field(f"sum{span}", row))
                add(row, products, self._field("step", row) if self.format.is_power else scale)
                if span == spans - 1:
                    last = scale if self.format.is_power else self._field("step", row)
                    self.assign(sums[row], v.muladd(values[row], last, sums[row]))
        return self.writer.flush()

    def results(self, sums: list[Value]) -> list[Value]:
        """Each row's floats, with all scales applied. From here on, the patch has no squares."""
        v, one_grid = self.v, self.layout.one_grid
        if self.in_squares:
            sums = self.rows_of(sums if one_grid else list(map(v.bits_of, sums)))
            sums = sums if one_grid else self.variables("row_sum", map(v.from_bits, sums))
            self.in_squares, self.pair, self.vectors = False, 1, self.vectors // 2
        if self.format.is_power:
            gained = (x * self._field("gain", row) for row, x in enumerate(sums))
            return self.variables("s", map(v.rounded, gained))
        if not self.format.by_row:
            return sums
        scale = self.let("scale", self._columns("f32", "row_scales", 0))
        steps = (self._field("step" if one_grid else "gain", row) for row in range(len(sums)))
        reals = map(v.to_real, sums) if one_grid else sums
        return self.variables("s", (v.rounded(x * scale * next(steps)) for x in reals))

    def _multiply_span(self, span: int, totals: list[Value]) -> list[Value]:
        """Adds the span's products to each row's integer totals, or else starts those."""
        count, narrow = WORDS // self.format.spans // self.pair, self.layout.narrow_steps
        if self.layout.winograd and self.source == "panel":
            return self._winograd_part(totals)
        if self.layout.in_nibbles:
            return self._nibble_span(span * count, count, totals or self._start_totals(span))
        if not narrow:
            totals = totals or self._start_totals(span)
            self._steps(totals, span * count, count)
            return totals
        batches = range(span * count // narrow, (span + 1) * count // narrow)
        if not totals:
            wide, batches = self._narrow_batch(batches[0] * narrow, span), batches[1:]
            if self.layout.zero and not self.layout.starts_narrow:
                wide = (x + self._field(f"start{span}", row) for row, x in enumerate(wide))
            totals = self.variables("total", wide)
        with self.repeat("batch", batches.start, len(batches)):
            for total, x in zip(
                totals, self._narrow_batch(times(narrow, "batch"), span), strict=True
            ):
                self.assign(total, total + x)
        return totals

    def _winograd_part(self, totals: list[Value]) -> list[Value]:
        v, line = self.v, self.layout.line_words
        own = self.let("own", self._columns("i32", "panel", self.layout.own_products_at))
        starts = (self._field("winograd_start", row) - own for row in self.rows)
        if totals:
            for total in totals:
                self.assign(total, total + next(starts))
        totals = totals or self.variables("total", starts)
        with self.repeat("step", 0, WORDS):
            early, late = (
                self._as_operand(self.let(name, self._columns("i32", "panel", times(line, at))))
                for name, at in (("early", "step"), ("late", f"(step + {WORDS})"))
            )
            for row, total in enumerate(totals):
                a, b = self._inputs(row, "step"), self._inputs(row, f"step + {WORDS}")
                self.assign(total, v.dot(total, v.add_operands(a, late), v.add_operands(b, early)))
                self._pin(total)
        return totals

    def _nibble_span(self, first: int, count: int, totals: list[Value]) -> list[Value]:
        """Even 8-bit codes times a signed nibble fit in 16 bits for a whole part."""
        v, places = self.v, [(row, at) for row in self.rows for at in (0, WORDS)]
        codes = next(self._operands(first))
        starts = (v.narrow_products(codes, self._inputs(row, first + at)) for row, at in places)
        sums = self.variables("narrow", starts)
        with self.repeat("word", first + 1, count - 1):
            codes = next(self._operands("word"))
            for (row, at), each in zip(places, sums, strict=True):
                x = self._inputs(row, plus("word", at))
                self.assign(each, v.add_narrow_products(each, codes, x))
                self._pin(each)
        for total, low, high in zip(totals, sums[::2], sums[1::2], strict=True):
            self.assign(total, total + v.widen_sums(low) + v.shift_left(v.widen_sums(high), 4))
        return totals

    def _narrow_batch(self, first: Index, span: int) -> Iterator[Any]:
        """Each row's total of as many steps as fit in 16 bits."""
        self._fence(first)
        codes, sums = self.let("codes", next(self._operands(first))), []
        for row in self.rows:
            x = self._inputs(row, first)
            if self.layout.starts_narrow:
                start = replace(self._field(f"start{span}", row), kind="narrow_sums")
                products = self.v.add_narrow_products(start, codes, x)
            else:
                products = self.v.narrow_products(codes, x)
            sums.append(self.writer.var(f"narrow{row}", products))
            self._pin(sums[row])
        self._steps(sums, plus(first, 1), self.layout.narrow_steps - 1)
        return map(self.v.widen_sums, sums)

    def _steps(self, sums: list[Value], first: Index, words: int) -> None:
        if self.layout.rolls_lines and self.source != "panel":
            with self.repeat("line", 0, self.format.bits, rolled=True):
                for step, codes in self._operands_of_line():
                    for row, total in enumerate(sums):
                        self.assign(total, self._step(total, codes, row, step))
            return
        rolled = self.source == "panel" and bool(self.primitives.number("rolls"))
        with self.repeat("word", first, words, rolled=rolled):
            self._fence("word")
            for i, operand in enumerate(self._operands("word")):
                codes, step = (
                    self.let("codes", operand),
                    plus(times(self.layout.operands, "word"), i),
                )
                for row, total in enumerate(sums):
                    self.assign(total, self._step(total, codes, row, step))
                    self._pin(total)

    def _step(self, total: Value, codes: Value, row: int, step: str) -> Any:
        v, x = self.v, self._inputs
        if self.layout.narrow_steps:
            return v.add_narrow_products(total, codes, x(row, step))
        b = self._as_operand(codes)
        if self.in_squares:
            return v.dot_squares(total, x(row, f"4 * {step}", "load_wide"), b)
        if self.layout.paired:
            return self.add(total, x(row, f"{step} / 2 * 4"), b, f"{step} % 2")
        if self.has("dot_wide_lane"):
            return v.dot_wide_lane(total, x(row, f"{step} / 4 * 4", "load_wide"), b, f"{step} % 4")
        if self.has("dot_lane"):
            return self.add(total, x(row, step), b)
        # The codes go first, where an instruction takes its unsigned operand.
        return self.add(total, b, replace(x(row, step), kind="b_operand"))

    def _start_totals(self, span: int) -> list[Value]:
        if not self.layout.zero:
            return self.sums("total", len(self.rows), self.vectors)
        if not self.in_squares:
            starts = (self._field(f"start{span}", row) for row in self.rows)
            return self.variables("total", starts, self.vectors)

        def loaded_anew(row: int) -> Any:
            """A copy would take a turn in the vector unit, and a load does not."""
            self.write("KILN_FORGET(x);")
            return self._field(f"start{span}", row)

        rows = (joined([loaded_anew(row) for _ in range(self.vectors)]) for row in self.rows)
        return self.variables("total", rows)

    def _fence(self, step: Index) -> None:
        if (steps := self.primitives.number("fence_steps")) and len(self.rows) > 1 and step:
            self.write(f"KILN_FENCE_EVERY({steps}, {step});")

    def _pin(self, sums: Value) -> None:
        if self.in_squares or self.primitives.number("pins_sums"):
            hint = "KILN_IN_PLACE" if self.in_squares else "KILN_IN_ORDER"
            self.write(" ".join(f"{hint}({each});" for each in sums.parts))
