"""Expands a family into its kernels: one for each ISA and tile that has something to add."""

from collections.abc import Iterable
from dataclasses import dataclass

from kiln_kernels import ctext
from kiln_kernels.errors import KilnError
from kiln_kernels.ir.builder import Builder
from kiln_kernels.ir.values import FormulaError
from kiln_kernels.ir.writer import Writer
from kiln_kernels.isa.definition import Isa
from kiln_kernels.isa.primitives import Helper
from kiln_kernels.kernels.family import Family, Variant
from kiln_kernels.library import Library


@dataclass(frozen=True, eq=False)
class Kernel(Variant):
    """A variant with its C."""

    functions: str
    helpers: tuple[Helper, ...]
    fused: bool
    named: bool = False  # A user asked for it by name.

    @property
    def public(self) -> bool:
        return super().public or (self.named and not self.family.contract)

    @property
    def approx_when(self) -> str:
        return super().approx_when if self.fused or not self.isa.approx_only_fused else ""

    @property
    def yields_at_128_bits(self) -> bool:
        """Whether dispatch prefers NEON to it, where its vectors are no wider."""
        return self.family.name in self.isa.loses_at_128_bits and not self.named


def variants_of(family: Family, isa: Isa, unrolls: Iterable[int] = ()) -> list[Variant]:
    """Those that the spec gives this ISA, then each of their styles at these unrolls."""
    listed = family.tiles.get(isa.name, ())
    others = (other for unroll in unrolls for tile in listed for other in tile.unrolled([unroll]))
    variants = (Variant(family, isa, tile) for tile in dict.fromkeys((*listed, *others)))
    return [variant for variant in variants if variant.primitives.exists]


def expand_family(library: Library, family: Family) -> list[Kernel]:
    """The most preferred kernel comes first."""
    variants = (v for isa in reversed(library.isas.values()) for v in variants_of(family, isa))
    return [kernel for variant in variants if (kernel := render_variant(library, variant))]


def render_variant(library: Library, variant: Variant) -> Kernel | None:
    """None if the kernel would only repeat an older ISA's, and the spec does not list it."""
    family, isa = variant.family, variant.isa
    builder = Builder(library, variant.primitives)
    writer = Writer(builder, family.parameters)
    try:
        context = writer.tools | family.shape.context(variant, builder, writer)
        functions = library.render(family.template, variant=variant, family=family, **context)
    except FormulaError as error:
        raise KilnError(f"{family.template}: {error}") from None
    if isa.name not in family.kept_isas and all(p.owner is not isa for p in builder.used.values()):
        return None
    helpers = tuple(builder.helpers_of(functions))
    return Kernel(family, isa, variant.tile, functions, helpers, builder.fused)


def kernel_source(
    library: Library, kernel: Kernel, *, merged: bool = False, in_gen: bool = False
) -> str:
    """Its file. If that is to be `merged` with others, it leaves out what the header says. In
    gen/, it includes the helpers that have files of their own."""
    code = kernel.functions + "".join(helper.body for helper in kernel.helpers)
    headers = library.runtime_headers_for(code)
    source = library.render(
        "templates/meta/kernel.c.j2", kernel=kernel, headers=headers, merged=merged, in_gen=in_gen
    )
    return ctext.join_declarations(source) if merged else source
