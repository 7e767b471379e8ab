"""What a patch of a linear layer on codes reads: weights and their factors, and records of x."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kiln_kernels.ctext import plus, times
from kiln_kernels.ir.values import Value, joined
from kiln_kernels.shapes.byte_dots import ByteDots
from kiln_kernels.shapes.code_layout import CodeLayout
from kiln_kernels.shapes.patches import Patch
from kiln_kernels.shapes.weight_format import STRIP, WORDS, Piece

Index = int | str  # Or a constant expression in C.


class CodeReader(ByteDots):
    """Its weights come from a "strip", from "streams" of strips `apart` words apart, or from the
    "panel". In squares, each of its rows is a pair, and each step takes two words of codes."""

    def __init__(self, dots: ByteDots, layout: CodeLayout, patch: Patch, source: str) -> None:
        super().__init__(dots.builder, dots.writer)
        self.layout, self.format, self.source = layout, layout.format, source
        self.in_squares = layout.paired and patch.rows > 1
        self.pair = 2 if self.in_squares else 1
        self.rows, self.vectors = range(patch.rows // self.pair), patch.vectors * self.pair
        self.halves: list[Value] = []

    def load_halves(self) -> str:
        """Keeps what all the parts of a block share."""
        names = ("block_scale", "block_minimum")[: self.format.halves]
        self.halves = [self.let(name, self._half(i)) for i, name in enumerate(names)]
        return self.writer.flush()

    def keep(self, kind: str, array: str, values: list[Value]) -> str:
        """Stores them one after another, until their stream's next turn."""
        whole = joined(values)
        places = self.writer.offsets(0, range(len(whole.parts)), self.lanes)
        return self.writer.store(self.pointer(kind, array), places, whole)

    def kept(self, kind: str, array: str, values: list[Value]) -> list[Value]:
        """The inverse."""
        counts = [len(value.parts) for value in values]
        places = (range(i * count, (i + 1) * count) for i, count in enumerate(counts))
        source = self.pointer(kind, array)
        return [self.writer.load(source, self.writer.offsets(0, at, self.lanes)) for at in places]

    def recall_halves(self, array: str) -> str:
        self.halves = self.kept("f32", array, self.halves)
        return ""

    def decoded(self, word: int) -> Any:
        """One word of codes from `lines`, as bytes."""
        pieces = self.format.pieces[word]
        return self._joined(pieces, [self._line(piece) for piece in pieces])

    def decoded_square(self, index: int) -> Any:
        """Two words of codes, for two of the four columns at `lines`."""
        v, word = self.v, index // 2 * 2

        def zipped(first: Value, second: Value) -> Any:
            zip_half = v.zip_high if index % 2 else v.zip_low
            return v.bits_of(zip_half(v.from_bits(first), v.from_bits(second)))

        (this, *more), (that, *others) = self.format.pieces[word : word + 2]
        if more or others or this.at != that.at:
            return zipped(self.decoded(word), self.decoded(word + 1))
        # The lines are zipped once for all the words that they hold.
        return self._joined([this], [zipped(self._line(this), self._line(that))])

    def expand_part(self) -> str:
        """Decodes one part into the panel."""
        v, layout, line = self.v, self.layout, self.layout.line_words

        def store(kind: str, at: Index, value: Value) -> None:
            places = self.writer.offsets(at, range(len(value.parts)), self.lanes)
            to = self.pointer(kind, "panel" if kind == "i32" else "(float*)(void*)panel")
            self.write(self.writer.store(to, places, value))

        def expand(word: str) -> list[Value]:
            found = list(self._operands(word))
            for i, operand in enumerate(found):
                store("i32", plus(times(len(found) * line, word), i * line), operand)
            return found

        if layout.winograd:
            zero = v.splat(0, type="i32")
            own = self.writer.var("own", zero, self.vectors)
            with self.repeat("word", 0, WORDS // 2):
                for early, late in zip(
                    expand("word"), expand(f"(word + {WORDS // 2})"), strict=True
                ):
                    self.assign(own, v.dot(own, self._as_operand(early), self._as_operand(late)))
            store("i32", layout.own_products_at, own)
        else:
            with self.repeat("word", 0, WORDS // self.pair):
                expand("word")
        for i in range(layout.factors):
            store("f32", layout.factors_at + i * line, self._factor(i))
        return self.writer.flush()

    def _line(self, piece: Piece) -> Value:
        return self._columns("i32", "lines", STRIP * piece.line)

    def _joined(self, pieces: list[Piece], lines: list[Value]) -> Any:
        v, codes = self.v, None
        for piece, line in zip(pieces, lines, strict=True):
            down, mask, bits = piece.at - piece.to, piece.mask(piece.to), line
            if (
                self.has("shift_bytes_right")
                and down
                and piece.to == 0
                and piece.at + piece.width == 8
            ):
                bits = v.shift_bytes_right(bits, down)
            elif piece.width < 8:
                shift = v.shift_right if down > 0 else v.shift_left
                bits = shift(bits, abs(down)) if down else bits
                bits = v.bit_and(bits, self.let(f"mask_{mask % 256:02x}", mask))
            codes = self.let("codes", bits if codes is None else v.bit_or(codes, bits))
        return codes

    def _operands(self, word: Index) -> Iterator[Value]:
        """Those of one step: its bytes, or its even and its odd codes in 16 bits."""
        count, line = self.layout.operands, self.layout.line_words
        if self.source == "panel":
            places = (plus(times(count * line, word), i * line) for i in range(count))
            return (self._columns("i32", "panel", at) for at in places)
        if self.source == "streams" and self.layout.prefetches:
            self._prefetch(word)
        lines = "lines + apart" if self.source == "streams" else "lines"
        starts = self.writer.offsets(lines, range(self.vectors // self.pair), self.lanes).parts
        if self.in_squares:
            decode, indices = (
                self.layout.function("squares"),
                [plus(times(2, word), i) or 0 for i in (0, 1)],
            )
            codes = self.builder.value(
                "i32", *(f"{decode}({at}, {i})" for at in starts for i in indices)
            )
        elif self.format.bits == 8:
            codes = self._columns("i32", "lines", times(STRIP, word))
        else:
            decode = self.layout.function("decode")
            codes = self.builder.value("i32", *(f"{decode}({at}, {word})" for at in starts))
        codes = self._looked_up(codes)
        if count == 1 or self.layout.in_nibbles:
            return iter([codes])
        return iter(
            [self.let("even", self.v.even_codes(codes)), self.let("odd", self.v.odd_codes(codes))]
        )

    def _operands_of_line(self) -> Iterator[tuple[str, Value]]:
        """Each step that reads line number `line`, with its codes in 16 bits."""
        v, bits = self.v, self.format.bits
        raw = self.let("raw", self._columns("i32", "lines", f"{STRIP} * line"))
        for slot, at in enumerate(range(0, 8, bits)):
            word = f"(line / 2 * {16 // bits} + line % 2 + {2 * slot})" if bits < 8 else "line"
            if self.format.values:
                codes = self._looked_up(self._joined([Piece(0, at, 0, bits)], [raw]))
                halves = [v.even_codes(codes), v.odd_codes(codes)]
            else:
                mask = self.let("code_mask", ((1 << bits) - 1) * 0x10001)
                moved = {
                    far: v.shift_halves_right(raw, far) if far else raw for far in (at, at + 8)
                }
                halves = [x if far + bits == 16 else v.bit_and(x, mask) for far, x in moved.items()]
            for i, half in enumerate(halves):
                yield plus(f"2 * {word}", i), self.let("codes", half)

    def _looked_up(self, codes: Value) -> Any:
        table = self.pointer("small", self.layout.table_name)
        return self.let("codes", self.v.look_up(table, codes) if self.format.values else codes)

    def _prefetch(self, word: Index) -> None:
        """A step's share of a part. In one burst, they would read memory 5% slower on Zen 3."""
        steps = WORDS // self.pair
        lines = -(-self.format.part_bytes * self.vectors // self.pair * self.lanes // STRIP // 64)
        each = -(-lines // steps)
        for line in (
            plus(times(each, f"({word})" if " " in str(word) else word), i) or 0
            for i in range(each)
        ):
            at = f"4 * apart + ahead + 64 * ({line})"
            self.write(f"KILN_PREFETCH_IF({line} < {lines}, block->weights, {at});")

    def _as_operand(self, codes: Value) -> Any:
        return (
            self.v.as_operand(codes) if self.has("as_operand") else replace(codes, kind="b_operand")
        )

    def _factor(self, index: int) -> Any:
        """The scale of span `index`. The minimums follow the last."""
        v, codes = self.v, self.format
        is_minimum = index >= codes.spans
        name = "minimum" if is_minimum else "scale"
        if self.source == "panel":
            at = self.layout.factors_at + index * self.layout.line_words
            return self.let(name, self._columns("f32", "((const float*)(const void*)panel)", at))
        factor = self.halves[is_minimum] if self.halves else self._half(is_minimum)
        if getattr(codes, f"{name}_multiplier"):
            row = codes.multiplier_row(is_minimum, index % codes.spans)
            multiplier = self._columns("small", "multipliers", STRIP * row)
            if codes.multiplier_bits == 4:
                mask = self.let("high_nibble", 0xF0) if is_minimum else self.let("low_nibble", 15)
                multiplier = v.bit_and(multiplier, mask)
            factor *= v.to_real(multiplier)
        if self.in_squares:
            doubled = [joined([each, each]) for each in v.bits_of(self.let(name, factor)).split()]
            factor = v.from_bits(joined(self.rows_of(doubled)))
        return self.let(name, factor)

    def _half(self, index: int) -> Any:
        v = self.v
        if self.format.is_power:
            byte = self._columns("small", "halves", 0)
            normal = self.let("normal", v.shift_left(byte + self.let("exponent_bias", 127), 23))
            # The two smallest powers are subnormal.
            subnormal = v.shift_right(normal, 2) + self.let("half_of_least", 1 << 22)
            return v.from_bits(v.max(normal, subnormal))
        half = self._columns("f16", "halves", STRIP * index)
        # A minimum's multiplier stays in the upper half of its byte.
        is_scaled = index and self.format.multiplier_bits == 4
        return half * self.let("sixteenth", 1 / 16) if is_scaled else half

    def _columns(self, kind: str, name: str, first: Index) -> Value:
        if self.source == "streams":
            name = f"({name} + {times({'f16': 2, 'small': 4}.get(kind, 1), 'apart')})"
        count = self.vectors if self.source == "panel" else self.vectors // self.pair
        places = self.writer.offsets(first, range(count), self.lanes)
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
