"""What happens when users compile Kiln's files with their own compilers and flags."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ROOT, STRICT, only_full, run

RUNTIME = sorted((ROOT / "src/runtime").glob("*.c"))
FAMILIES = ["f32-vexp", "f32-vsigmoid", "f32-vtanh"]

# Fails unless dispatch gives the bits that the plain scalar kernel gives when built with care.
PRINT_BITS = """
#include <kiln.h>
#include <stdio.h>
#include <string.h>
int main(void) {
  static float x[4001], y[4001];
  uint32_t hash = 0, bits;
  for (int i = 0; i < 4001; i++) x[i] = (float)(i - 2000) / 64;
  const kiln_f32_vexp_ukernel_fn ops[] = {kiln_f32_vexp, kiln_f32_vsigmoid, kiln_f32_vtanh};
  for (int op = 0; op < 3; op++) {
    ops[op](4001, x, y);
    for (int i = 0; i < 4001; i++) memcpy(&bits, y + i, 4), hash = hash * 31 + bits;
  }
  printf("%x", hash);
}
"""


def unity(op):
    return ROOT / f"gen/{op}/{op}-unity.c"


def test_kernel_files_compile_alone_with_no_flags(full, tmp_path):
    files = [*ROOT.glob("gen/qu8-vmul/*-fp32-*-x16.c"), *ROOT.glob("gen/f32-vexp/*-x*.c")]
    assert len(files) > 20
    if not full:  # One file of each op on each ISA.
        files = {(f.parent, f.name.split("-")[-2]): f for f in sorted(files)}.values()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda file: run("cc", "-c", file, cwd=tmp_path), files))


@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
@pytest.mark.parametrize("flag", ["-ffast-math", "-Ofast", "-ffinite-math-only"])
def test_fast_math_is_refused_with_its_cure(compiler, flag):
    command = [compiler, "-fsyntax-only", ROOT / "gen/f32-vexp/f32-vexp-sse2-x8.c", flag]
    assert "-fno-fast-math" in run(*command, check=False).stderr
    run(*command, "-fno-fast-math")


def test_x87_arithmetic_is_refused_with_its_cure():
    command = ["i686-linux-gnu-gcc", "-fsyntax-only", unity("f32-vmul")]
    assert "-msse2 -mfpmath=sse" in run(*command, check=False).stderr
    run(*command, "-msse2", "-mfpmath=sse")


def test_reproducible_builds_agree_under_hostile_flags(tmp_path):
    (tmp_path / "main.c").write_text(PRINT_BITS)
    sources = ["main.c", ROOT / "src/runtime/cpu.c", *map(unity, FAMILIES), f"-I{ROOT}/include"]

    def bits(compiler, *flags):
        run(compiler, "-DKILN_WITHOUT_AVX512", *flags, *sources, cwd=tmp_path)
        return run(tmp_path / "a.out").stdout

    scalar = bits("gcc", "-O0", "-DKILN_WITHOUT_SSE2")
    hostile = ["-DKILN_ALWAYS_REPRODUCIBLE", "-O3", "-march=native", "-ffp-contract=fast"]
    assert bits("gcc", *hostile) == scalar
    assert bits("clang-19", *hostile, "-funsafe-math-optimizations") == scalar


@pytest.mark.parametrize(
    "target",
    [
        ["--target=thumbv6m-none-eabi"],
        only_full(["--target=thumbv7em-none-eabihf", "-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16"]),
    ],
)
def test_the_library_builds_freestanding_for_cortex_m(tmp_path, target):
    sources = [*ROOT.glob("gen/*/*-unity.c"), *RUNTIME]
    flags = ["-ffreestanding", "-DKILN_NO_MALLOC", "-O1", *STRICT]
    run("clang-19", *target, *flags, "-c", *sources, cwd=tmp_path)
    needed = run("llvm-nm-19", "-uj", *tmp_path.glob("*.o")).stdout
    symbols = set(re.findall(r"^\w+$", needed, re.MULTILINE))
    assert "kiln_cpu_detect" in symbols
    assert {s for s in symbols if not s.startswith(("kiln_", "__aeabi_", "mem"))} == set()


def test_clang_keeps_scalar_kernels_out_of_32_bit_neon():
    """NEON would flush subnormals there, and so change the bits of class plain."""
    target = ["--target=arm-linux-gnueabihf", "-march=armv8-a", "-mfpu=neon-fp-armv8"]
    for op in ["f32-vmul", "f32-gemm", "f32-softmax", "qu8-dequantize", "lstm"]:
        assembly = run("clang-19", *target, "-O2", "-S", "-o-", unity(op)).stdout
        functions = re.findall(r"(?ms)^(\w+):(.*?)\.fnend", assembly)
        with_neon = [name for name, code in functions if re.search(r"\t\w+\.f32\t[dq]", code)]
        assert with_neon
        assert [name for name in with_neon if "scalar" in name] == []


def test_a_lone_variant_brings_the_params_that_it_borrows(tmp_path, kiln):
    variant = "kiln_qu8_vmulc_fp32_ukernel__scalar_x4"
    assert kiln("vendor", variant, "--selftest", "-o", tmp_path)[0] == 0
    run("cc", *STRICT, "kiln.c", "kiln_selftest.c", "-lm", cwd=tmp_path)
    assert "1 passed, 0 failed" in run(tmp_path / "a.out").stdout


def test_an_old_compiler_leaves_out_what_it_lacks(tmp_path):
    run("riscv64-linux-gnu-gcc", "-march=rv64gcv", *STRICT, "-c", unity("f32-vexp"), cwd=tmp_path)
    symbols = run("llvm-nm-19", "-j", tmp_path / "f32-vexp-unity.o").stdout
    assert set(re.findall(r"_ukernel__(\w+)_x", symbols)) == {"scalar"}


NO_MALLOC = """
#include <kiln.h>
enum { N = 200, H = 40 };
static float a[N * N], c[N * N], layer[N * N], h[H], state[H];
int main(void) {
  const kiln_f32_rnn_weights weights = {.input = a, .recurrent = a};
  for (int i = 0; i < N * N; i++) a[i] = 1;
  if (kiln_f32_gemm(N, N, N, a, N, a, N, c, N, 0) != KILN_ERROR_BUFFER_TOO_SMALL || c[0]) return 1;
  if (kiln_f32_lstm_layer_pack(H, H, &weights, layer, sizeof(layer), 0) != KILN_OK) return 2;
  if (kiln_f32_lstm_layer_run(layer, N, 1, a, h, state, c, 0) != KILN_OK) return 3;
  return state[0] == N && c[N * H - 1] == 1 ? 0 : 4;  // Every gate is wide open.
}
"""


def test_without_malloc_products_ask_for_memory_and_layers_use_the_stack(tmp_path, kiln):
    assert kiln("vendor", "lstm-layer", "--isa", "scalar", "-o", tmp_path)[0] == 0
    (tmp_path / "main.c").write_text(NO_MALLOC)
    run("cc", "-DKILN_NO_MALLOC", "-I.", "main.c", "kiln.c", cwd=tmp_path)
    assert "malloc" not in run("nm", "-u", tmp_path / "a.out").stdout
    run(tmp_path / "a.out")
