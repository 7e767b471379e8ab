"""The loop shapes. Each reads its own keys of a spec, and has templates in templates/shapes/."""

from collections.abc import Collection

from kiln_kernels.kernels.family import Family
from kiln_kernels.shapes.attention import AttentionShape
from kiln_kernels.shapes.linear import LinearShape
from kiln_kernels.shapes.map import MapShape
from kiln_kernels.shapes.matmul import MatmulShape
from kiln_kernels.shapes.recurrent import RecurrentShape
from kiln_kernels.shapes.row import RowShape
from kiln_kernels.shapes.source import FamilySource
from kiln_kernels.tables import Table

_Shape = MapShape | RowShape | MatmulShape | LinearShape | RecurrentShape | AttentionShape
_SHAPES: dict[str, type[_Shape]] = {
    "map": MapShape,
    "row": RowShape,
    "matmul": MatmulShape,
    "linear": LinearShape,
    "recurrent": RecurrentShape,
    "attention": AttentionShape,
}
# Those that a user's own op may have.
STABLE_SHAPES = ("map", "row")


def family_keys(spec: Table, shapes: Collection[str] = _SHAPES) -> frozenset[str]:
    """The keys that describe a family of the spec's shape."""
    return _SHAPES[spec.choice("shape", shapes, "map")].keys | {"shape"}


def read_family(source: FamilySource) -> Family:
    return _SHAPES[source.spec.choice("shape", _SHAPES, "map")].read(source)
