"""Finds ops, ISAs and variants by the names that users type."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from kiln_kernels.errors import KilnError, suggestion
from kiln_kernels.isa.definition import Isa
from kiln_kernels.isa.tiles import MAX_UNROLL
from kiln_kernels.kernels.family import Family, Variant
from kiln_kernels.kernels.variants import Kernel, render_variant, variants_of
from kiln_kernels.library import Library
from kiln_kernels.ops.op import Op

Renderer = Callable[[Library, Variant], Kernel | None]


class Catalog:
    def __init__(
        self, library: Library, ops: Sequence[Op], render_built_in: Renderer = render_variant
    ) -> None:
        """`ops` has each op after those that it needs. Their folders may be anywhere."""
        self.library = library
        self._render_built_in = render_built_in
        self.ops = {op.name: op for op in ops}
        families = {family.name: op for op in self.ops.values() for family in op.families}
        self._owners = families | self.ops

    def with_user_ops(self, ops: Iterable[Op]) -> "Catalog":
        """Each hides any op of Kiln's that has its name."""
        own: dict[str, Op] = {}
        for op in ops:
            rival = own.setdefault(op.families[0].symbol, op)
            if not rival.folder.samefile(op.folder):
                raise KilnError(f"{rival.folder} and {op.folder} have the same name")
        return Catalog(self.library, [*self.ops.values(), *own.values()], self._render_built_in)

    def is_op(self, name: str) -> bool:
        return name in self._owners

    def op(self, name: str) -> Op:
        """A family's name, such as f32-lstm-cell, stands for its op."""
        if name not in self._owners:
            hint = suggestion(name.lower(), self._owners)
            raise KilnError(
                f"no op is called {name!r}{hint}, and no folder of that name has a spec.toml; "
                "`kiln list` shows Kiln's ops"
            )
        return self._owners[name]

    def isas(self, names: Iterable[str]) -> list[Isa]:
        known = self.library.isas
        for name in names:
            if name not in known:
                hint = suggestion(name.lower(), known)
                raise KilnError(f"no ISA is called {name!r}{hint}; there are {', '.join(known)}")
        return [isa for isa in known.values() if isa.name in names]

    def with_needs(self, ops: Iterable[Op]) -> list[Op]:
        wanted = {op.name for op in ops}
        for op in reversed(self.ops.values()):
            if op.name in wanted:
                wanted.update(op.needs)
                if hidden := [self.ops[name] for name in op.needs if self.ops[name].from_user]:
                    raise KilnError(f"{hidden[0].folder} hides an op that {op.name} needs")
        return [op for op in self.ops.values() if op.name in wanted]

    def displaced(self) -> dict[str, Op]:
        """Kiln's ops that share a public name with a user's op, or need one that does or that it
        hides. Each has that user's op."""
        own = [op for op in self.ops.values() if op.from_user]
        rivals = {op.name: op for op in own}
        for op in (op for op in self.ops.values() if not op.from_user):
            found = [each for each in own if each.fixed_names & op.fixed_names]
            found += [rivals[name] for name in op.needs if name in rivals]
            rivals |= {op.name: found[0]} if found else {}
        return {name: rival for name, rival in rivals.items() if name != rival.name}

    def defaults(self, family: Family, isas: Sequence[Isa]) -> list[Kernel]:
        """The default of each ISA that one of these implies, the most preferred first."""
        known = reversed(self.library.isas.values())
        implied = [older for older in known if any(implies(isa, older) for isa in isas)]
        found = (self.default(family, isa) for isa in implied)
        return [kernel for kernel in found if kernel]

    def default(self, family: Family, isa: Isa) -> Kernel | None:
        render = render_variant if self.ops[family.op].from_user else self._render_built_in
        rendered = (render(self.library, variant) for variant in variants_of(family, isa))
        return next(filter(None, rendered), None)

    def variant(self, name: str) -> Kernel:
        """By symbol or by file name, with any unroll: it need not be checked in."""
        known = self._variants_like(name)
        found = known.get(name.removesuffix(".c"))
        if found is None:
            hint = suggestion(name.lower(), [*known, *self._owners])
            if product := self.product_without_tile(name):
                hint = f": a product's kernel has no tile in its name, so write {product.name}"
            raise KilnError(f"no op or variant is called {name!r}{hint}; see `kiln list`")
        kernel = render_variant(self.library, found)
        if kernel is None:
            raise KilnError(f"there is no {name}: it would only repeat an older ISA's kernel")
        return kernel

    def product_without_tile(self, name: str) -> Variant | None:
        """The kernel that `name` would be without a tile, such as 4x24 or 4x3v, at its end."""
        tiled = re.fullmatch(r"(.+)[-_]\d+x\d+v?(\.c)?", name)
        found = self._variants_like(name).get(tiled[1]) if tiled else None
        return None if found is None or found.tile.in_name else found

    def tuned(self, defaults: Iterable[str]) -> "Catalog":
        """The same ops, with each of these variants as the default of its family and ISA."""
        chosen: dict[tuple[Family, Isa], Kernel] = {}
        for name in dict.fromkeys(defaults):
            kernel = self.variant(name)
            if kernel.family.contract:
                raise KilnError(f"{name} cannot be tuned: only vector kernels can")
            rival = chosen.setdefault((kernel.family, kernel.isa), kernel)
            if rival.name != kernel.name:
                raise KilnError(f"{rival.name} and {kernel.name} cannot both be the default")

        def retiled(family: Family) -> Family:
            tiles = {
                isa.name: tuple(dict.fromkeys((kernel.tile, *family.tiles[isa.name])))
                for (owner, isa), kernel in chosen.items()
                if owner is family
            }
            return replace(
                family, tiles=family.tiles | tiles, kept_isas=(*family.kept_isas, *tiles)
            )

        ops = [replace(op, families=tuple(map(retiled, op.families))) for op in self.ops.values()]
        return Catalog(self.library, ops, self._render_built_in)

    def _variants_like(self, name: str) -> dict[str, Variant]:
        """Those of the families with which `name` starts, by symbol and by file name less .c."""
        known = {}
        for family in (family for op in self.ops.values() for family in op.families):
            if name.startswith((f"{family.symbol}_ukernel__", f"{family.name}-")):
                for isa in self.library.isas.values():
                    for variant in variants_of(family, isa, range(1, MAX_UNROLL + 1)):
                        known[variant.name] = known[variant.file.removesuffix(".c")] = variant
        return known


def can_be_plain(kernel: Kernel) -> bool:
    """NEON's class depends on the target, so dispatch has the last word."""
    return not kernel.fused and kernel.approx_when != "1"


def implies(isa: Isa, older: Isa) -> bool:
    return older.rank <= isa.rank and set(older.features) <= set(isa.features)


def best_for(isa: Isa, kernels: Sequence[Kernel]) -> Isa | None:
    """The ISA of the kernel that dispatch picks on a CPU whose newest ISA is `isa`."""
    return next((kernel.isa for kernel in kernels if implies(isa, kernel.isa)), None)
