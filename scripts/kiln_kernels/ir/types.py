"""The types that kernels read and write."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Storage:
    """A type of elements in memory."""

    name: str
    c_type: str
    size: int
    vector: str  # The kind of vector that a load gives.
    access: str  # Its loads and stores are the ISA's `<access>.load` and `<access>.store`.
    tables: tuple[str, ...]  # Of an ISA file, the most specific first.
    limits: tuple[int, int] | None = None  # Of a quantized type.

    @property
    def is_float(self) -> bool:
        return self.vector == "real"


_F32_TABLES = ("i32", "f32", "float")
_HALF_TABLES = ("half", *_F32_TABLES)
TYPES = {
    storage.name: storage
    for storage in (
        Storage("f32", "float", 4, "real", "real", _F32_TABLES),
        Storage("f64", "double", 8, "real", "real", ("f64", "float")),
        Storage("f16", "uint16_t", 2, "real", "f16", _HALF_TABLES),
        Storage("bf16", "uint16_t", 2, "real", "bf16", _HALF_TABLES),
        Storage("qu8", "uint8_t", 1, "bytes", "bytes", ("qu8", "q8", *_F32_TABLES), (0, 255)),
        Storage("qs8", "int8_t", 1, "bytes", "bytes", ("qs8", "q8", *_F32_TABLES), (-128, 127)),
        Storage("i8", "int8_t", 1, "bytes", "bytes", ("image", "dot", *_F32_TABLES), (-128, 127)),
        Storage("i16", "int16_t", 2, "i16", "i16", ()),
        Storage("i32", "int32_t", 4, "i32", "i32", ()),
        # The bits of f16 or bf16, for an ISA that cannot convert them itself.
        Storage("bits16", "uint16_t", 2, "i32", "bits16", ()),
        # Small integers, one for each lane of an i32. `even_odd` orders each four as 0, 2, 1, 3.
        Storage("small", "int8_t", 1, "i32", "small", ()),
        Storage("even_odd", "int16_t", 2, "i32", "even_odd", ()),
    )
}
# Those that an op's inputs and outputs may have.
OPERAND_TYPES = {name: storage for name, storage in TYPES.items() if storage.tables}
# The weights of a linear layer, in any format.
PACKED = Storage("packed", "int32_t", 4, "real", "real", ("linear", "dot", *_HALF_TABLES))


@dataclass(frozen=True)
class Element:
    """What one kernel turns into what. If the two types differ, one of them is f32."""

    input: Storage
    output: Storage

    @property
    def converts(self) -> bool:
        return self.input != self.output

    @property
    def name(self) -> str:
        return f"{self.input.name}_{self.output.name}" if self.converts else self.input.name

    @property
    def narrowest(self) -> Storage:
        return min(self.input, self.output, key=lambda storage: storage.size)

    @property
    def real(self) -> str:
        """The floating-point type that its arithmetic uses."""
        return "f64" if self.input.name == "f64" else "f32"

    @property
    def tables(self) -> tuple[str, ...]:
        if self.input.is_float == self.output.is_float:
            return self.narrowest.tables
        return ("quantize" if self.input.is_float else "dequantize", *self.narrowest.tables)
