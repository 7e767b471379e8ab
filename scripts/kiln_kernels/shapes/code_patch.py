"""The arithmetic of a linear layer on codes. templates/shapes/linear/ has the loops around it.

Columns lie in the lanes, so nothing is summed across a vector, and each step multiplies a word of
codes by a word of x. For each part, sum += (minimum * sum of x + scale * products) * step. A scale
for each row comes at the end; if x too has one grid for each row, the sums are integers until then.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kiln_kernels.ctext import plus, times
from kiln_kernels.ir.values import Value, joined
from kiln_kernels.shapes.byte_dots import ByteDots
from kiln_kernels.shapes.code_layout import CodeLayout
from kiln_kernels.shapes.patches import Patch
from kiln_kernels.shapes.weight_format import STRIP, WORDS

Index = int | str  # Or a constant expression in C.


class CodePatch(ByteDots):
    """Its weights come from a "strip", from "streams" of strips `apart` words apart, or from the
    "panel". All have the same bits. In squares, each of its rows is a pair."""

    def __init__(self, dots: ByteDots, layout: CodeLayout, patch: Patch, source: str) -> None:
        super().__init__(dots.builder, dots.writer)
        self.layout, self.format, self.source = layout, layout.format, source
        self.in_squares = source == "panel" and layout.paired
        self.pair = 2 if self.in_squares else 1
        self.rows, self.vectors = range(patch.rows // self.pair), patch.vectors * self.pair
        self.halves: list[Value] = []

    def start(self) -> list[Value]:
        if self.layout.one_grid:
            return self._start_totals(0)
        zero = self.let("zero", self.v.splat(0.0))
        return self.variables("s", [zero] * len(self.rows), self.vectors)

    def load_halves(self) -> str:
        """Keeps what all the parts of a block share."""
        names = ("block_scale", "block_minimum")[: self.format.halves]
        if self.format.parts > 1 and self.source == "strip":
            self.halves = [self.let(name, self._half(i)) for i, name in enumerate(names)]
        return self.writer.flush()

    def multiply_part(self, sums: list[Value]) -> str:
        v, spans = self.v, self.format.spans
        values: dict[int, Value] = {}
        for span in range(spans):
            totals = self._multiply_span(span, sums if self.layout.one_grid else [])
            if self.format.by_row:
                # Unfused, so that every ISA has the same bits.
                for row in () if self.layout.one_grid else self.rows:
                    step = self._field("step", row)
                    self.assign(sums[row], v.add(sums[row], v.to_real(totals[row]) * step))
                continue
            scale = self._factor(span)
            minimum = self._factor(spans) if self.format.minimum and span == 0 else None
            for row, products in enumerate(map(v.to_real, totals)):
                if minimum is not None:
                    values[row] = minimum * self._field("sum", row)
                value = (
                    v.muladd(products, scale, values[row]) if row in values else products * scale
                )
                values[row] = self.let("value", value)
                if span == spans - 1:
                    self.assign(
                        sums[row], v.muladd(values[row], self._field("step", row), sums[row])
                    )
        return self.writer.flush()

    def results(self, sums: list[Value]) -> list[Value]:
        """Each row's floats, with all scales applied. From here on, the patch has no squares."""
        v, one_grid = self.v, self.layout.one_grid
        if self.in_squares:
            sums = self.rows_of(sums if one_grid else list(map(v.bits_of, sums)))
            sums = sums if one_grid else self.variables("row_sum", map(v.from_bits, sums))
            self.in_squares, self.pair, self.vectors = False, 1, self.vectors // 2
        if not self.format.by_row:
            return sums
        scale = self.let("scale", self._columns("f32", "row_scales", 0))
        steps = (self._field("step" if one_grid else "gain", row) for row in range(len(sums)))
        reals = map(v.to_real, sums) if one_grid else sums
        return self.variables("s", (v.rounded(x * scale * next(steps)) for x in reals))

    def decoded(self, word: int) -> Any:
        """One word of codes from `lines`, as bytes."""
        v, codes = self.v, None
        for piece in self.format.pieces[word]:
            bits = self._columns("i32", "lines", STRIP * piece.line)
            down, mask = piece.at - piece.to, piece.mask(piece.to)
            if self.has("shift_bytes_right") and piece.to == 0 and piece.at + piece.width == 8:
                bits = v.shift_bytes_right(bits, down)
            else:
                bits = (
                    (v.shift_right if down > 0 else v.shift_left)(bits, abs(down)) if down else bits
                )
                bits = v.bit_and(bits, self.let(f"mask_{mask % 256:02x}", mask))
            codes = self.let("codes", bits if codes is None else v.bit_or(codes, bits))
        return codes

    def expand_part(self) -> str:
        """Decodes one part into the panel."""
        v, layout, line = self.v, self.layout, self.layout.line_words

        def store(kind: str, to: str, at: Index, value: Value) -> None:
            places = self.writer.offsets(at, range(len(value.parts)), self.lanes)
            self.write(self.writer.store(self.pointer(kind, to), places, value))

        with self.repeat("line", 0, WORDS // layout.doubling):
            words = ["2 * line", "(2 * line + 1)"] if layout.paired else ["line"]
            found = [operand for word in words for operand in self._operands(word)]
            if layout.paired:
                pairs = zip(*(v.from_bits(each).split() for each in found), strict=True)
                found = [v.bits_of(joined(z(*p) for p in pairs for z in (v.zip_low, v.zip_high)))]
            for i, operand in enumerate(found):
                store("i32", "panel", plus(times(len(found) * line, "line"), i * line), operand)
        for i in range(layout.factors):
            factor = self._factor(i)
            if layout.paired:
                doubled = [joined([each, each]) for each in v.bits_of(factor).split()]
                factor = v.from_bits(joined(self.rows_of(doubled)))
            store("f32", "(float*)(void*)panel", layout.factors_at + i * line, factor)
        return self.writer.flush()

    def _multiply_span(self, span: int, totals: list[Value]) -> list[Value]:
        """Adds the span's products to each row's integer totals, or else starts those."""
        count, narrow = WORDS // self.format.spans // self.pair, self.layout.narrow_steps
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
        with self.repeat("word", first, words):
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
        b = v.as_operand(codes) if self.has("as_operand") else replace(codes, kind="b_operand")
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
        starts = (self._field(f"start{span}", row) for row in self.rows)
        return self.variables("total", starts, self.vectors)

    def _operands(self, word: Index) -> Iterator[Value]:
        """Those of one word of codes: its bytes, or its even and its odd codes in 16 bits."""
        count, line = self.layout.operands, self.layout.line_words
        if self.source == "panel":
            places = (plus(times(count * line, word), i * line) for i in range(count))
            return (self._columns("i32", "panel", at) for at in places)
        if self.format.bits == 8:
            codes = self._columns("i32", "lines", times(STRIP, word))
        else:
            lines = "lines + apart" if self.source == "streams" else "lines"
            starts = self.writer.offsets(lines, range(self.vectors), self.lanes).parts
            decode = self.layout.function("decode")
            codes = self.builder.value("i32", *(f"{decode}({at}, {word})" for at in starts))
        codes = self.let("codes", codes)
        if count == 1:
            return iter([codes])
        return iter(
            [self.let("even", self.v.even_codes(codes)), self.let("odd", self.v.odd_codes(codes))]
        )

    def _factor(self, index: int) -> Any:
        """The scale of span `index`; or the minimum, if that is past the last span."""
        is_minimum = index == self.format.spans
        name = "minimum" if is_minimum else "scale"
        if self.source == "panel":
            at = self.layout.factors_at + index * self.layout.line_words
            return self.let(name, self._columns("f32", "((const float*)(const void*)panel)", at))
        factor = self.halves[is_minimum] if self.halves else self._half(is_minimum)
        if getattr(self.format, f"{name}_multiplier"):
            at = STRIP * (self.format.multipliers - 1 if is_minimum else index)
            factor *= self.v.to_real(self._columns("small", "multipliers", at))
        return self.let(name, factor)

    def _half(self, index: int) -> Value:
        return self._columns("f16", "halves", STRIP * index)

    def _columns(self, kind: str, name: str, first: Index) -> Value:
        if self.source == "streams":
            name = f"({name} + {times({'f16': 2, 'small': 4}.get(kind, 1), 'apart')})"
        places = self.writer.offsets(first, range(self.vectors), self.lanes)
        return self.writer.load(self.pointer(kind, name), places)

    def _inputs(self, row: int, at: Index, load: str = "load_a") -> Any:
        at = plus(self.layout.row_at(self.pair * row), at)
        return self.let("inputs", self.builder.call(load, self.pointer("i32", "x"), at))

    def _field(self, name: str, row: int) -> Any:
        """A word of a row's record, in every lane."""
        at = self.layout.row_at(self.pair * row) + self.layout.fields[name]
        kind, x = ("i32", "x") if "start" in name else ("f32", "((const float*)(const void*)x)")
        if self.in_squares:
            return self.let(name, self.writer.load(self.pointer(kind, x), at))
        return self.let(name, self.v.splat(f"{x}[{at}]", type="i32" if kind == "i32" else "real"))

    def _fence(self, step: Index) -> None:
        if (steps := self.primitives.number("fence_steps")) and len(self.rows) > 1 and step:
            self.write(f"KILN_FENCE_EVERY({steps}, {step});")

    def _pin(self, sums: Value) -> None:
        if self.primitives.number("pins_sums"):
            self.write(" ".join(f"KILN_IN_ORDER({each});" for each in sums.parts))
