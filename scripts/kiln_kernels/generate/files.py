"""Renders every generated file in memory."""

from collections.abc import Mapping, Sequence

from kiln_kernels.generate.cache import OpCache
from kiln_kernels.generate.reference_page import entries_by_topic
from kiln_kernels.kernels.family import Family
from kiln_kernels.kernels.variants import Kernel, Variant, expand_family, kernel_source, variants_of
from kiln_kernels.library import Library
from kiln_kernels.ops.activations import load_activations
from kiln_kernels.ops.op import Op
from kiln_kernels.progress import progress
from kiln_kernels.project.test_matrix import load_matrix, load_platforms

_META = "templates/meta"
_PROJECT_FILES = {
    "gen/isas.h": "isas.h.j2",
    "gen/ops.h": "ops.h.j2",
    "gen/variants.h": "variants.h.j2",
    "gen/families.h": "families.h.j2",
    "gen/all-specs.c": "all-specs.c.j2",
    "gen/ops.bzl": "ops.bzl.j2",
    "gen/ops.cmake": "ops.cmake.j2",
    "gen/kernels.txt": "kernels.txt.j2",
    "docs/reference.md": "reference.md.j2",
    "docs/support.md": "support.md.j2",
    "docs/vocabulary.md": "vocabulary.md.j2",
}


def generate(library: Library, ops: Sequence[Op], cache: OpCache | None = None) -> dict[str, str]:
    """Text by path from the root."""
    files: dict[str, str] = {}
    variants: dict[Family, list[Variant]] = {}
    for op in progress("Generating", ops, lambda op: op.name):
        rendered = cache.get(op, _render_op) if cache else _render_op(library, op)
        files |= {f"gen/{op.name}/{name}": text for name, text in rendered.items()}
        for family in op.families:
            possible = (v for i in reversed(library.isas.values()) for v in variants_of(family, i))
            variants[family] = [variant for variant in possible if variant.file in rendered]
    project: dict[str, object] = {
        "ops": ops,
        "kernels": variants,
        "activations": load_activations(library.root),
        "runs": load_matrix(library.root),
    }
    project |= {"isas": library.isas.values(), "words": library.words.values()}
    project |= {"platforms": load_platforms(library.root), "reference": entries_by_topic(ops)}
    for path, template in _PROJECT_FILES.items():
        files[path] = library.render(f"{_META}/{template}", **project)
    return files


def support_files(
    library: Library, op: Op, kernels: Mapping[Family, Sequence[Kernel]]
) -> dict[str, str]:
    """All of an op's generated files but its kernels."""
    templates = [f"{_META}/{name}.j2" for name in ("dispatch.c", "unity.c", "spec.c")]
    templates += [driver.relative_to(library.root).as_posix() for driver in op.drivers]
    names = (template.rpartition("/")[2].removesuffix(".j2") for template in templates)
    return {
        f"{op.name}-{name}": library.render(template, op=op, kernels=kernels)
        for name, template in zip(names, templates, strict=True)
    }


def _render_op(library: Library, op: Op) -> dict[str, str]:
    kernels = {family: expand_family(library, family) for family in op.families}
    sources = {k.file: kernel_source(library, k) for members in kernels.values() for k in members}
    return sources | support_files(library, op, kernels)
