"""A flag that bends arithmetic changes no result, or stops the build and names its cure."""

import functools
import re

import pytest
from conftest import PROGRAMS, only_full, run, tool

OPS = "f32-vsigmoid f32-vtanh f32-vrelu f64-vexp --isa sse2,avx2,neonfma"
# A compiler, its runner, and the intrinsics header that a user's file may include first.
TARGETS = {
    "gcc": ("gcc", [], "immintrin.h"),
    "gcc-arm64": ("aarch64-linux-gnu-gcc", ["qemu-aarch64"], "arm_neon.h"),
    "clang": ("clang-19", [], "immintrin.h"),
    "clang-arm64": ("clang-19 --target=aarch64-linux-gnu", ["qemu-aarch64"], "arm_neon.h"),
    "clang-14": ("clang-14", [], "immintrin.h"),
    "clang-23": ("clang-23", [], "immintrin.h"),
}
SILENT = ["-funsafe-math-optimizations", "-fno-honor-nans", "-ffast-math -fno-finite-math-only"]
RARER = ["-fno-honor-infinities", "-fno-signed-zeros", "-freciprocal-math", "-ffp-contract=fast"]


@pytest.fixture(scope="module")
def check(vendored, tmp_path_factory):
    copy, folder = vendored(OPS), tmp_path_factory.mktemp("flags")

    def build(target, *flags):
        return run(
            *tool(TARGETS[target][0]), *flags, "-c", copy / "kiln.c", cwd=folder, check=False
        )

    def results(target):
        linker = "aarch64-linux-gnu-gcc" if "arm64" in target else "gcc"
        run(linker, "-static", f"-I{copy}", PROGRAMS / "bits.c", "kiln.o", cwd=folder)
        return run(*TARGETS[target][1], folder / "a.out").stdout.splitlines()

    @functools.cache
    def right_results(target):
        assert build(target).returncode == 0
        return results(target)

    def check_flags(target, *flags):
        expected = right_results(target)
        assert len(expected) >= 8
        if (built := build(target, *flags)).returncode != 0:
            cure = re.search(r"Kiln .*: add((?: -[\w=-]+)+)", built.stderr)
            assert cure, built.stderr[:2000]
            built = build(target, *flags, *cure[1].split())
            assert built.returncode == 0, built.stderr[:2000]
        assert results(target) == expected

    return check_flags


def cases(targets, flags, *marks):
    return [pytest.param(target, each, marks=marks) for target in targets for each in flags]


CLANG_CASES = [
    *cases(["clang", "clang-arm64"], SILENT),
    *cases(["clang", "clang-arm64"], RARER, pytest.mark.full),
    *cases(["clang-14", "clang-23"], SILENT, pytest.mark.full),
]


@pytest.mark.parametrize("first", ["kiln", "intrinsics"])
@pytest.mark.parametrize("level", [only_full("-O0"), "-O2"])
@pytest.mark.parametrize(("target", "flags"), CLANG_CASES)
def test_the_parts_of_fast_math_that_clang_does_not_announce(check, target, flags, level, first):
    include = ["-include", TARGETS[target][2]] if first == "intrinsics" else []
    check(target, level, *include, *flags.split())


@pytest.mark.parametrize(
    ("target", "flags"),
    [
        ("gcc", "-O0 -mfpmath=387"),
        ("gcc", "-O2 -mfpmath=387"),
        ("gcc", "-O1 -mfpmath=both"),
        ("gcc", "-O0 -fsingle-precision-constant"),
        ("gcc-arm64", "-O1 -fsingle-precision-constant"),
        ("gcc-arm64", "-O1 -ffast-math -fno-finite-math-only"),
        ("clang", "-O1 -ffp-eval-method=double"),
    ],
)
def test_other_precisions(check, target, flags):
    check(target, *flags.split())
