"""Expands a matrix product into its kernels: one for each ISA that has a tiling."""

import re
from dataclasses import dataclass, replace
from functools import partial
from types import SimpleNamespace

from kiln_kernels.isa.primitives import Dialect, dialect_of
from kiln_kernels.ir.builder import Emitter
from kiln_kernels.errors import KilnError
from kiln_kernels.library import Library
from kiln_kernels.shapes.matmul import MatrixFamily, MatrixTile, Tiling
from kiln_kernels.kernels.names import VariantOf
from kiln_kernels.ir.values import FormulaError, Value
from kiln_kernels.ir.words import Word


@dataclass(frozen=True, eq=False)
class MatrixKernel(VariantOf[MatrixFamily]):
    tiling: Tiling
    source: str = ""
    fused: bool = False

    @property
    def dialect(self) -> Dialect:
        return dialect_of(self.isa, self.family.element, "")

    @property
    def scalable(self) -> bool:
        return not self.dialect.lanes.isdigit()

    @property
    def tile_size(self) -> int:
        """Columns of the main tile; vectors, on a scalable ISA."""
        return self._width(self.tiling.tiles[0])

    @property
    def suffix(self) -> str:
        return f"{self.isa.name}_{self.label(self.tiling.tiles[0])}"

    def answers_to(self, name: str) -> bool:
        """With any tile, so that names from earlier releases still find it."""
        tile = self.label(self.tiling.tiles[0])
        return super().answers_to(re.sub(r"(?<=[-_])\d+x\d+v?(?=(\.c)?$)", tile, name))

    def label(self, tile: MatrixTile) -> str:
        return f"{tile.rows}x{self._width(tile)}{'v' if self.scalable else ''}"

    def columns(self, vectors: int) -> str:
        """C for the width of that many vectors. On a scalable ISA it needs a variable `lanes`."""
        if not self.scalable:
            return str(vectors * int(self.dialect.lanes))
        return {0: "0", 1: "lanes"}.get(vectors, f"{vectors} * lanes")

    def _width(self, tile: MatrixTile) -> int:
        return tile.vectors * (1 if self.scalable else int(self.dialect.lanes))


def expand_matrix_family(library: Library, family: MatrixFamily) -> list[MatrixKernel]:
    """The most preferred kernel comes first."""
    return [
        _render(library, MatrixKernel(family, isa, family.tilings[isa.name]))
        for isa in reversed(library.isas.values())
        if isa.name in family.tilings
    ]


def _render(library: Library, kernel: MatrixKernel) -> MatrixKernel:
    code = Emitter(library, kernel.dialect)
    template = kernel.family.template
    words = {name: partial(_spell, code, word) for name, word in library.words.items()}
    try:
        functions = library.render(
            template, kernel=kernel, v=SimpleNamespace(**words), MatrixTile=MatrixTile
        )
    except FormulaError as error:
        raise KilnError(f"{template}: {error}") from None
    kernel = replace(kernel, fused=code.fused)
    return replace(kernel, source=code.frame(kernel, functions))


def _spell(code: Emitter, word: Word, *arguments: object) -> str | tuple[str, ...]:
    """A word applied to C text, as C text: a tile's sums are variables that its loops update."""
    kinds = map(code.dialect.resolve, word.parameters.values())
    texts = tuple(str(argument).removesuffix(" + 0") for argument in arguments)
    values = [Value(code.call, kind, (text,)) for kind, text in zip(kinds, texts, strict=True)]
    result = code.call(word.name, *values)
    texts = result.parts if isinstance(result, Value) else (code.body.end_block(),)
    parts = tuple(re.sub(r" \+ 0(?=[,)\]])", "", text) for text in texts)
    return parts[0] if len(parts) == 1 else parts
