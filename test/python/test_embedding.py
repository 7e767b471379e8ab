"""Vendored copies in plug-ins, in real-time threads and on small machines."""

import functools
import re

import pytest
from conftest import PROGRAMS, STRICT, isas_in, only_full, run, symbols, tool

LAYERS = "lstm-layer gru-layer"

PLUGIN = """
#include "kiln.h"
int NAME(void) { return kiln_kernel_best(OWN, 0, 0) != 0 && kiln_kernel_best(OTHER, 0, 0) == 0; }
"""
HOST = """
#include "kiln.h"
int first(void), second(void);
int main(void) {
  float x = 3;
  kiln_f32_vmul(1, &x, &x, &x);
  return !first() + 2 * !second() + 4 * (x != 9);
}
"""


@pytest.mark.parametrize("layout", ["", only_full("--split")])
@pytest.mark.parametrize("compiler", ["gcc", "clang-19"])
def test_two_shared_libraries_each_reach_their_own_copy(compiler, layout, vendored, tmp_path):
    (tmp_path / "plugin.c").write_text(PLUGIN)
    (tmp_path / "host.c").write_text(HOST)
    for name, own, other in [("second", "f32-vadd", "f32-vmul"), ("first", "f32-vmul", "f32-vadd")]:
        copy = vendored(f"{own} f32-gemm --isa sse2 {layout}")
        sources = [file for file in copy.glob("*.c") if "selftest" not in file.name]
        macros = [f"-DNAME={name}", f'-DOWN="{own}"', f'-DOTHER="{other}"', f"-I{copy}"]
        library = tmp_path / f"lib{name}.so"
        run(compiler, "-fPIC", "-shared", *macros, tmp_path / "plugin.c", *sources, "-o", library)
        assert {"kiln_kernel_best", "kiln_f32_gemm"} <= symbols(library, "-D", "--defined-only")
        # The loader would take any symbol of default visibility from the first library.
        table = run("readelf", "--dyn-syms", "--wide", library).stdout
        assert set(re.findall(r"(\w+) +\w+ kiln_", table)) == {"PROTECTED"}
    link = ["-L.", "-lfirst", "-lsecond", f"-Wl,-rpath,{tmp_path}"]
    run(compiler, f"-I{copy}", "host.c", *link, cwd=tmp_path)
    run(tmp_path / "a.out")


def test_a_shared_library_can_keep_its_copy_to_itself(vendored, tmp_path):
    source = vendored("f32-vmul f32-gemm --isa sse2 ") / "kiln.c"
    run("cc", "-fPIC", "-shared", "-fvisibility=hidden", "-DKILN_API=", source, cwd=tmp_path)
    assert symbols(tmp_path / "a.out", "-D", "--defined-only") == set()


@pytest.mark.parametrize(
    ("compiler", "runner"),
    [
        ("gcc", ""),
        ("gcc", "qemu-x86_64 -cpu Haswell"),
        ("gcc", "qemu-x86_64 -cpu qemu64"),
        only_full("clang-19", ""),
        only_full("clang-19", "qemu-x86_64 -cpu Haswell"),
        only_full("clang-19", "qemu-x86_64 -cpu qemu64"),
        only_full("aarch64-linux-gnu-gcc", "qemu-aarch64 -cpu cortex-a53"),
        only_full("aarch64-linux-gnu-gcc", "qemu-aarch64 -cpu max,sve256=on"),
        ("clang-19 --target=aarch64-linux-gnu", "qemu-aarch64 -cpu cortex-a53"),
        ("clang-19 --target=aarch64-linux-gnu", "qemu-aarch64 -cpu max,sve256=on"),
    ],
)
def test_an_unoptimized_step_fits_in_48_kb_of_stack(compiler, runner, stack_program):
    lstm, gru = map(int, run(*runner.split(), stack_program(compiler)).stdout.split())
    assert 1024 < lstm <= 48 * 1024
    assert 1024 < gru <= 48 * 1024


@pytest.fixture(scope="module")
def stack_program(vendored, tmp_path_factory):
    @functools.cache
    def build(compiler):
        copy, folder = vendored(LAYERS), tmp_path_factory.mktemp("stack")
        sources = [f"-I{copy}", copy / "kiln.c", PROGRAMS / "rnn_stack.c"]
        run(*tool(compiler), "-O0", "-static", "-pthread", *sources, cwd=folder)
        return folder / "a.out"

    return build


@pytest.fixture(scope="module")
def allocations(vendored, tmp_path_factory):
    copy, folder = vendored(f"{LAYERS} --isa sse2"), tmp_path_factory.mktemp("allocations")
    run("cc", "-O1", "-Dmalloc=counted_malloc", "-c", copy / "kiln.c", cwd=folder)
    run("cc", f"-I{copy}", PROGRAMS / "allocations.c", "kiln.o", cwd=folder)
    return lambda *arguments: run(folder / "a.out", *arguments).stdout


@pytest.mark.parametrize(("layer", "largest"), [("lstm", 1024), ("gru", 576)])
def test_one_stream_never_allocates_at_a_size_that_a_step_serves(allocations, layer, largest):
    for hidden in [1, 32, 33, 64, 129, 513, largest]:
        assert allocations(layer, hidden, 1) == "0 same", hidden
    assert allocations(layer, 1025, 1) == "1 unserved"


def functions_that_leave_upper_halves_dirty(assembly):
    """Follows every path through each kernel. Registers from 16 up do not slow SSE code."""
    lines = [line.strip() for line in assembly.splitlines()]
    labels = {line[:-1]: number for number, line in enumerate(lines) if line.endswith(":")}

    @functools.cache
    def returns_dirty(function, dirty):
        pending, seen = [(labels[function], dirty)], set()
        while pending:
            if (state := pending.pop()) in seen:
                continue
            seen.add(state)
            number, dirty = state
            opcode, *_, operand = lines[number].split() * 2 or ["", ""]
            if opcode == "vzeroupper" or re.search(r"%[yz]mm(\d|1[0-5])$", operand):
                dirty = opcode != "vzeroupper"
            elif opcode == "call" and operand in labels:
                dirty = returns_dirty(operand, dirty)
            elif opcode == "jmp" and operand.startswith("*"):
                # A switch, whose table follows it.
                table = re.match(r"(?s).*?((\s*\.long\s+\.L.*?\n)+)", "\n".join(lines[number:]))[1]
                pending += [(labels[case], dirty) for case in re.findall(r"(\.L\d+)-", table)]
            elif opcode.startswith("j") and operand in labels:
                pending.append((labels[operand], dirty))
            elif opcode in ("ret", "jmp") and dirty:
                return True
            if opcode not in ("ret", "jmp", ".cfi_endproc"):
                pending.append((number + 1, dirty))
        return False

    kernels = re.findall(r"\.globl\s+(\w+_ukernel__avx\w+)\b(?<!_table)", assembly)
    assert len(kernels) > 10
    return [kernel for kernel in kernels if returns_dirty(kernel, False)]


@pytest.mark.parametrize("level", ["-O0", only_full("-O1"), "-Os"])
def test_gccs_avx_kernels_return_with_clean_upper_halves(level, vendored):
    copy = vendored("f32-vsigmoid f32-softmax qu8-vmul f32-gemm i8-gemm lstm --isa avx2,avx512vnni")
    assembly = run("gcc", level, "-fPIE", "-S", "-o-", copy / "kiln.c").stdout
    assert functions_that_leave_upper_halves_dirty(assembly) == []


DETECT = """
#include "kiln.h"
int main(void) { return kiln_cpu_detect() != (EXPECTED); }
"""


def features(names):
    return "|".join(f"KILN_CPU_{name}" for name in names.split()) or "0"


@pytest.mark.parametrize(
    ("architecture", "stated", "implied", "kept", "dropped"),
    [
        ("x86_64", "", "", "scalar", "sse2 avx2"),
        ("x86_64", "SSE41", "SSE2", "sse2 sse41", "avx avx2 avx512"),
        ("x86_64", "AVX2", "SSE2 SSE41 AVX FMA", "sse2 avx2", "avx512 avx512vnni"),
        ("aarch64", "NEON", "NEONV8", "neon neonfma", "dotprod i8mm sve"),
        ("aarch64", "DOTPROD", "NEON NEONV8", "neonfma dotprod", "i8mm sve"),
        ("aarch64", "I8MM SVE", "NEON NEONV8 DOTPROD", "dotprod i8mm sve", ""),
    ],
)
def test_fixed_features_replace_the_probe_and_drop_kernels(
    architecture, stated, implied, kept, dropped, vendored, tmp_path
):
    copy, compiler = vendored("f32-vsigmoid i8-gemm"), f"{architecture}-linux-gnu-gcc"
    fixed = f"-DKILN_FIXED_FEATURES={features(stated)}"
    run(compiler, *STRICT, fixed, "-c", copy / "kiln.c", cwd=tmp_path)
    isas = isas_in(tmp_path / "kiln.o")
    assert isas >= set(kept.split())
    assert isas.isdisjoint(dropped.split())
    (tmp_path / "main.c").write_text(DETECT)
    expected = f"-DEXPECTED={features(f'{stated} {implied}')}"
    run(compiler, "-static", expected, f"-I{copy}", "main.c", "kiln.o", cwd=tmp_path)
    run(f"qemu-{architecture}", tmp_path / "a.out")
