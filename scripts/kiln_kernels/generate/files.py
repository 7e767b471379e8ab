"""Renders every generated file in memory."""

from collections.abc import Mapping, Sequence

from kiln_kernels.kernels.family import Family
from kiln_kernels.library import Library
from kiln_kernels.shapes.matmul import MatrixFamily
from kiln_kernels.shapes.matrix_variants import MatrixKernel, expand_matrix_family
from kiln_kernels.ops.op import Op
from kiln_kernels.progress import progress
from kiln_kernels.project.test_matrix import load_matrix, load_platforms
from kiln_kernels.kernels.variants import Kernel, expand_family

Kernels = Mapping[Family | MatrixFamily, Sequence[Kernel | MatrixKernel]]

_META = "templates/meta"
_PROJECT_FILES = {
    "gen/isas.h": "isas.h.j2",
    "gen/ops.h": "ops.h.j2",
    "gen/families.h": "families.h.j2",
    "gen/all-specs.c": "all-specs.c.j2",
    "gen/ops.bzl": "ops.bzl.j2",
    "gen/ops.cmake": "ops.cmake.j2",
    "gen/kernels.txt": "kernels.txt.j2",
    "docs/support.md": "support.md.j2",
    "docs/vocabulary.md": "vocabulary.md.j2",
}


def generate(library: Library, ops: Sequence[Op]) -> dict[str, str]:
    """Text by path from the root."""
    kernels: dict[Family | MatrixFamily, Sequence[Kernel | MatrixKernel]] = {}
    for op in progress("Generating", ops, lambda op: op.name):
        kernels |= {family: expand_family(library, family) for family in op.families}
        kernels |= {family: expand_matrix_family(library, family) for family in op.matrix_families}
    project: dict[str, object] = {"ops": ops, "kernels": kernels, "runs": load_matrix(library.root)}
    project |= {"isas": library.isas.values(), "words": library.words.values()}
    project |= {"platforms": load_platforms(library.root)}
    files: dict[str, str] = {}
    for op in ops:
        files |= {f"gen/{op.name}/{name}": text for name, text in op_files(library, op, kernels)}
    for path, template in _PROJECT_FILES.items():
        files[path] = library.render(f"{_META}/{template}", **project)
    return files


def op_files(library: Library, op: Op, kernels: Kernels) -> list[tuple[str, str]]:
    files = [(each.file, each.source) for family in op.all_families for each in kernels[family]]
    templates = [f"{_META}/{name}.j2" for name in ("dispatch.c", "unity.c", "spec.c")]
    templates += [driver.relative_to(library.root).as_posix() for driver in op.drivers]
    for template in templates:
        name = template.rpartition("/")[2].removesuffix(".j2")
        files.append((f"{op.name}-{name}", library.render(template, op=op, kernels=kernels)))
    return files
