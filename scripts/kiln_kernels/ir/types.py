"""The types that kernels read and write."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Storage:
    name: str
    c_type: str
    tables: tuple[str, ...]  # Vocabulary tables, the most specific first.
    limits: tuple[int, int] | None = None  # Of an integer type.

    @property
    def is_float(self) -> bool:
        return self.limits is None


TYPES = {
    storage.name: storage
    for storage in (
        Storage("f32", "float", ("f32", "float")),
        Storage("f64", "double", ("f64", "float")),
        Storage("qu8", "uint8_t", ("qu8", "q8", "f32", "float"), (0, 255)),
        Storage("qs8", "int8_t", ("qs8", "q8", "f32", "float"), (-128, 127)),
        Storage("i8", "int8_t", ("i8", "q8"), (-128, 127)),
    )
}


@dataclass(frozen=True)
class Element:
    """What one kernel turns into what. The types differ only between f32 and bytes."""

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
        return self.output if self.input.is_float else self.input

    @property
    def real(self) -> str:
        """The floating-point type that its arithmetic uses."""
        return self.input.name if self.input.is_float else "f32"

    @property
    def tables(self) -> tuple[str, ...]:
        direction = "quantize" if self.input.is_float else "dequantize"
        return (direction,) * self.converts + self.narrowest.tables
