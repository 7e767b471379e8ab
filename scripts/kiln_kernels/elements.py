"""The element types that kernels work on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Element:
    name: str
    c_type: str
    real: str  # The floating-point element that its arithmetic uses.
    tables: tuple[str, ...]  # Vocabulary tables, the most specific first.

    @property
    def is_float(self) -> bool:
        return self.name == self.real


ELEMENTS = {
    element.name: element
    for element in (
        Element("f32", "float", "f32", ("f32", "float")),
        Element("f64", "double", "f64", ("f64", "float")),
        Element("qu8", "uint8_t", "f32", ("q8", "f32", "float")),
        Element("i8", "int8_t", "f32", ("i8", "q8")),
    )
}
