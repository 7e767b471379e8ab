"""Vendored files, compiled and run."""

import re
import shutil

import pytest
from conftest import (
    ROOT,
    STRICT,
    STRICTER,
    copy_checkout,
    edit,
    in_parallel,
    isas_in,
    kiln_ops,
    only_full,
    run,
    symbols,
    tool,
    without_libc,
)

from kiln_kernels.cli import commands, main
from kiln_kernels.ops.api import declared_functions

THREE = ["f32-vsigmoid", "qu8-vmul", "f32-gemm"]
OPS = sorted(kiln_ops())
# They have nothing to run but what convolution and pooling test.
SHARED_PARTS = {"window", "conv", "conv-bytes"}
LANGUAGES = [["-std=c99"], ["-xc++", "-std=c++11"]]
CLANG_TARGETS = ["x86_64-linux-gnu", "aarch64-linux-gnu", "arm-linux-gnueabihf"]
COMPILERS = [
    *(f"{target}-gcc" for target in CLANG_TARGETS),
    *(f"clang-{version} --target={target}" for version in (14, 19) for target in CLANG_TARGETS),
    "clang-19 --target=wasm32-wasi",
    "clang-19 --target=wasm32-wasi -msimd128",
    "x86_64-w64-mingw32-gcc",
]


def vendor(folder, *arguments, prefix="my"):
    assert main(["vendor", *arguments, "--prefix", prefix, "--selftest", "-o", str(folder)]) == 0
    return folder


def selftest(folder, *flags, check=True):
    run("cc", "-std=c99", *STRICT, *flags, *folder.glob("*.c"), "-lm", cwd=folder)
    return run(folder / "a.out", check=check)


def chosen_isas(printed):
    return dict(re.findall(r"^chosen +(\S+): \w+_ukernel__([a-z0-9]+)", printed, re.MULTILINE))


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = vendor(tmp_path_factory.mktemp("three"), *THREE)
    run("cc", "-O2", "-c", "my.c", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    """The 8-bit product is what uses dotprod, i8mm and VNNI."""
    return vendor(tmp_path_factory.mktemp("four"), *THREE, "i8-gemm")


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return vendor(tmp_path_factory.mktemp("all"), "--all")


def test_three_ops_are_small_and_need_only_libc(three):
    assert int(run("size", three / "my.o").stdout.splitlines()[1].split()[0]) < 96 * 1024
    run("cc", "-I.", ROOT / "examples/vendored/main.c", "my.o", cwd=three)
    printed = run(three / "a.out").stdout
    assert "= 0.7311 0.2689\n" in printed
    assert "= 10 255\n" in printed


@pytest.mark.parametrize("isa", ["i8mm", only_full("aarch64")])
def test_int8_vision_for_one_arm_isa_is_small(isa, vendored, tmp_path):
    copy = vendored(f"i8-conv2d i8-pool2d i8-vlookup qs8-vadd qu8-vadd --isa {isa}")
    run("aarch64-linux-gnu-gcc", "-O2", "-ffreestanding", "-c", copy / "kiln.c", cwd=tmp_path)
    listing = run("aarch64-linux-gnu-size", tmp_path / "kiln.o").stdout
    assert int(listing.splitlines()[1].split()[0]) < 96_000


def test_a_copy_holds_its_ops_alone_with_one_variant_for_each_isa(three):
    defined = symbols(three / "my.o", "-g", "--defined-only")
    assert [name for name in defined if re.search("vtanh|vadd|i8_gemm|lstm", name)] == []
    sigmoids = [name.split("__")[1].split("_")[0] for name in defined if "vsigmoid_ukernel" in name]
    assert sorted(sigmoids) == sorted(set(sigmoids))
    header = (three / "my.h").read_text()
    functions = {name for name in declared_functions(header) if "_ukernel__" not in name}
    assert {"my_f32_gemm_pack", "my_qu8_vmul", "my_kernel_best"} <= functions <= defined
    assert "NaN in gives NaN out" in header
    for name in ("my.h", "my.c"):
        assert "Permission is hereby granted" in (three / name).read_text()


def test_two_copies_with_different_prefixes_share_a_program(three, tmp_path):
    vendor(tmp_path, *THREE, "--isa", "sse2", prefix="Other")
    (tmp_path / "main.c").write_text(
        '#include "my.h"\n#include "Other.h"\n'
        "int main(void) { float x = 0, y, z; my_f32_vsigmoid(1, &x, &y);\n"
        "  Other_f32_vsigmoid(1, &x, &z); return y + z != 1 || MY_OK + OTHER_OK; }\n"
    )
    run("cc", *STRICT, f"-I{three}", "main.c", "Other.c", three / "my.o", cwd=tmp_path)
    run(tmp_path / "a.out")


def test_every_name_takes_the_prefix(everything):
    code = "".join((everything / name).read_text() for name in ("my.h", "my.c"))
    code = re.sub(r"//.*", "", code)
    assert re.findall(r"\w*kiln_\w*", code, re.IGNORECASE) == []
    macros = re.findall(r"#\s*define (\w+)", code)
    assert "MY_CPU_AVX2" in macros
    # The others stand in for intrinsics at -O0, or keep the compiler's allocator out.
    foreign = [name for name in macros if not re.match(r"MY_|_mm\d+_|_MM_MALLOC_H_", name)]
    assert foreign == []


def test_each_op_passes_its_selftest_alone(full, tmp_path):
    # Other ISAs would be most of the time. The tests of all ops together keep their kernels.
    # `linear` brings every format, and test_formats.py has them alone.
    ops = [op for op in OPS if not op.startswith("linear-") and op not in SHARED_PARTS]
    if not full:  # An op that is only a spec has no C of its own to forget a header in.
        plain = [op for op in ops if not any(kiln_ops()[op].folder.glob("*.h"))]
        ops = [op for op in ops if op not in plain] + plain[::8]
    folders = [vendor(tmp_path / op, op, "--isa", "sse2") for op in ops]
    for printed in in_parallel(lambda f: selftest(f, "-DMY_WITHOUT_AVX").stdout, folders):
        assert re.search(r"^[1-9]\d* passed, 0 failed$", printed, re.MULTILINE)


@pytest.mark.full
def test_each_op_passes_its_selftest_alone_with_every_isa(tmp_path):
    folders = [vendor(tmp_path / op, op) for op in OPS if op not in SHARED_PARTS]
    for printed in in_parallel(lambda folder: selftest(folder, "-O2").stdout, folders):
        assert " 0 failed" in printed


def complaints_of(compilers, folder, *flags):
    def complaints(command):
        result = run(*command, *STRICT, *STRICTER, *flags, "my.c", cwd=folder, check=False)
        return f"{command}: {result.stderr[:2000]}" if result.returncode or result.stderr else None

    matrix = [[*tool(compiler), *language] for compiler in compilers for language in LANGUAGES]
    return list(filter(None, in_parallel(complaints, matrix)))


@pytest.mark.parametrize(
    "compilers",
    [
        ["clang-14 --target=aarch64-linux-gnu", "clang-19 --target=x86_64-linux-gnu"],
        only_full(COMPILERS),
    ],
    ids=["some", "all"],
)
def test_compilers_optimize_three_ops_without_a_warning(compilers, three):
    assert complaints_of(compilers, three, "-O2", "-c", "-o", "/dev/null") == []


def test_all_ops_are_both_c99_and_cxx(everything):
    compilers = ["gcc", "clang-19 --target=aarch64-linux-gnu"]
    assert complaints_of(compilers, everything, "-fsyntax-only") == []


def test_own_ops_split_files_and_the_selftest_are_clean_under_the_strictest_flags(tmp_path):
    assert main(["new", str(tmp_path / "f32-gate")]) == 0
    assert main(["new", "--row", str(tmp_path / "f32-centre")]) == 0
    names = [str(tmp_path / "f32-gate"), str(tmp_path / "f32-centre"), "lstm-layer", "qu8-vadd"]
    folder = vendor(tmp_path / "copy", *names, "--isa=sse2", "--split")
    for compiler in ("gcc", "clang-19"):
        flags = [*STRICT, *STRICTER, "-Wmissing-prototypes", "-Wstrict-prototypes", "-fsyntax-only"]
        run(compiler, *flags, "-DMY_WITHOUT_AVX", *folder.glob("*.c"))


# From headers that are not at hand: the Windows SDK's, Arduino's, Apple's, X11's, Qt's and CMSIS's.
WORDS_TAKEN = """small hyper near far interface pascal IN OUT OPTIONAL PI HIGH LOW INPUT OUTPUT
DEFAULT nil Nil YES NO None Bool Status Success True False Always signals slots emit forever sun
linux unix i386 SET RESET ENABLE DISABLE""".split()
CALLS_TAKEN = "min max abs round sq constrain bit word F check verify require foreach".split()
SYSTEM_HEADERS = {
    "x86_64-w64-mingw32-gcc": "winsock2 windows windowsx objbase mmsystem tchar",
    "gcc": "complex ctype errno iso646 signal stdio termios unistd sys/param sys/sysmacros tgmath",
}


def test_no_name_in_a_copy_is_a_platforms_macro(everything):
    code = "".join((everything / name).read_text() for name in ("my.h", "my.c"))
    code = re.sub(r'//.*|"(?:\\.|[^"\\\n])*"|#\s*include.*', "", code)
    words, calls = set(WORDS_TAKEN), set(CALLS_TAKEN)
    for compiler, headers in SYSTEM_HEADERS.items():
        includes = "".join(f"#include <{name}.h>\n" for name in headers.split())
        defined = run(compiler, "-dM", "-E", "-D_GNU_SOURCE", "-xc", "-", input=includes).stdout
        for name, takes_arguments in re.findall(r"#define ([A-Za-z]\w*)(\(?)", defined):
            (calls if takes_arguments else words).add(name)
    assert {"B0", "I", "TRUE"} <= words
    taken = words & set(re.findall(r"\w+", code)) | calls & set(re.findall(r"(\w+)\s*\(", code))
    assert taken <= {"NULL", "SIZE_MAX", "offsetof", "static_assert"}


@pytest.mark.full
def test_every_compiler_optimizes_all_ops_without_a_warning(everything):
    assert complaints_of(COMPILERS, everything, "-O2", "-c", "-o", "/dev/null") == []


# Unoptimized, g++ gives a function with a cleanup attribute a reference to its runtime.
@pytest.mark.parametrize(("flag", "runtime"), [only_full("-O2", []), ("-O0", ["-lstdc++"])])
def test_cxx_builds_the_kernels_and_c_can_call_them(three, tmp_path, flag, runtime):
    run("c++", "-xc++", flag, *STRICT, "-c", three / "my.c", cwd=tmp_path)
    run("cc", three / "my_selftest.c", "my.o", *runtime, "-lm", cwd=tmp_path)
    assert " 0 failed" in run(tmp_path / "a.out").stdout


@pytest.mark.parametrize("architecture", ["_M_X64", "_M_ARM64"])
def test_msvc_would_see_no_gnu_extension_and_fuse_nothing(everything, architecture):
    text = "".join((everything / name).read_text() for name in ("my.h", "my.c"))
    text = re.sub(r"#\s*include.*", "", text)
    msvc = ["-undef", "-D_MSC_VER=1929", "-D_WIN32", f"-D{architecture}"]
    seen = run("cpp", "-P", "-nostdinc", *msvc, "-", input=text).stdout
    assert ("_mm512_" if architecture == "_M_X64" else "vfmaq_f32") in seen
    gnu = r"__attribute__|\b_*asm_*\b|__builtin|__atomic|typeof|__int128|pragma (GCC|clang)|\(\{"
    assert re.search(gnu, seen) is None
    # Before 2022, MSVC fuses multiply-adds unless it is told not to, ahead of the code.
    assert "#pragma fp_contract(off)" in seen[: re.search(r"\)\s*\{", seen).start()]


# A compiler, the ISAs that it must build with no flag, and what each emulated CPU must choose.
ARM64_CHOICES = {
    "cortex-a53": {"f32-vsigmoid": "neonfma", "i8-gemm": "neon"},
    "neoverse-n1": {"f32-vsigmoid": "neonfma", "i8-gemm": "dotprod"},
    "max,sve=off": {"f32-vsigmoid": "neonfma", "i8-gemm": "i8mm"},
    "max,sve128=on": {"f32-vsigmoid": "sve", "qu8-vmul-fp32": "neonv8"},
    "max,sve256=on": {"f32-vsigmoid": "sve", "qu8-vmul-fp32": "sve"},
}
ARM64_ISAS = "neon neonfma dotprod i8mm sve"
BUILDS = {
    "x86_64-linux-gnu-gcc": (
        "x86_64",
        "sse2 sse41 avx avx2 avx512 avx512vnni",
        {
            "qemu64": {"f32-vsigmoid": "sse2", "f32-gemm": "sse2"},
            "Haswell": {"f32-vsigmoid": "avx2", "f32-gemm": "avx2", "i8-gemm": "avx2"},
        },
    ),
    "aarch64-linux-gnu-gcc": ("aarch64", ARM64_ISAS, ARM64_CHOICES),
    "clang-19 --target=aarch64-linux-gnu": ("aarch64", ARM64_ISAS, ARM64_CHOICES),
    "arm-linux-gnueabihf-gcc": (
        "arm",
        "neon",
        {
            "cortex-a15": {"f32-vsigmoid": "neon", "f32-gemm": "neon", "qu8-vmul-fp32": "neon"},
            "cortex-a9,neon=off": {"f32-vsigmoid": "scalar", "f32-gemm": "scalar"},
        },
    ),
}


def check_builds(folder, level, compilers):
    def check(numbered):
        number, compiler = numbered
        emulator, isas, choices = BUILDS[compiler]
        library, program = folder / f"{number}.o", folder / f"{number}.out"
        run(*compiler.split(), level, "-c", "my.c", "-o", library, cwd=folder)
        assert isas_in(library) >= set(isas.split())
        assert [s for s in symbols(library, "-g", "--defined-only") if s[:3] != "my_"] == []
        # With no -lm, and as the only code, it must still link.
        run(*compiler.split(), "-static", library, "-xc", "-", "-o", program, input="int main(){}")
        run(*compiler.split(), "-static", folder / "my_selftest.c", library, "-lm", "-o", program)
        for cpu, expected in choices.items():
            printed = run(f"qemu-{emulator}", "-cpu", cpu, program).stdout
            assert {op: chosen_isas(printed)[op] for op in expected} == expected, (compiler, cpu)

    in_parallel(check, enumerate(compilers))


def test_a_build_with_no_flags_chooses_vector_kernels(four, full):
    check_builds(four, "-O0", [compiler for compiler in BUILDS if full or "gcc" in compiler])


@pytest.mark.full
def test_all_ops_pass_on_every_cpu_when_optimized(everything):
    check_builds(everything, "-O2", BUILDS)


def test_all_ops_pass_together_without_libm(everything, full):
    cc = ["cc"] if full else ["cc", "-DMY_WITHOUT_AVX"]
    run(*cc, "-fPIC", "-shared", "-Wl,--no-undefined", "my.c", "-o", "libmy.so", cwd=everything)
    assert [s for s in symbols(everything / "libmy.so", "-D", "-U") if s[:3] != "my_"] == []
    run(*cc, "my_selftest.c", everything / "libmy.so", "-lm", cwd=everything)
    assert " 0 failed" in run(everything / "a.out").stdout


@pytest.mark.parametrize(
    "compiler",
    [
        "clang-19 --target=aarch64-none-elf -O0",
        only_full("clang-19 --target=aarch64-none-elf -O2"),
        only_full("aarch64-linux-gnu-gcc -O0"),
        only_full("gcc -O0"),
        only_full("gcc -O2"),
    ],
)
def test_with_no_c_library_every_op_needs_only_the_documented_symbols(
    compiler, everything, tmp_path
):
    flags = ["-ffreestanding", *without_libc(compiler), *STRICT]
    run(*tool(compiler), *flags, "-c", everything / "my.c", cwd=tmp_path)
    assert symbols(tmp_path / "my.o", "-u") - {"_GLOBAL_OFFSET_TABLE_", "memset"} == {"memcpy"}


@pytest.mark.parametrize(
    ("clang", "target", "flags", "isa"),
    [
        (19, "wasm32-wasi", "-msimd128", "wasmsimd"),
        (19, "wasm32-wasi", "-msimd128 -mrelaxed-simd", "wasmrelaxed"),
        (19, "riscv64-linux-gnu", "-march=rv64gcv", "rvv"),
        (19, "arm-linux-gnueabihf", "-march=armv7-a -mfpu=neon", "neon"),
        (19, "arm-linux-gnueabihf", "-march=armv8-a -mfpu=neon-fp-armv8", "neonv8"),
        (14, "aarch64-linux-gnu", "-march=armv8.2-a+dotprod+i8mm", "i8mm"),
    ],
)
def test_the_documented_flag_enables_its_isa(four, tmp_path, clang, target, flags, isa):
    assert f"`{flags}`" in (ROOT / "docs/vendoring.md").read_text()
    command = [*tool(f"clang-{clang} --target={target} {flags}"), *STRICT]
    assert run(*command, "-c", four / "my.c", cwd=tmp_path).stderr == ""
    assert isa in isas_in(tmp_path / "my.o")


def test_isa_keeps_the_best_kernel_for_it_and_the_scalar_one(tmp_path):
    vendor(tmp_path, "f32-vsigmoid", "f32-vmul", "--isa", "sse41,neon")
    declared = " ".join(declared_functions((tmp_path / "my.h").read_text()))
    kept = re.findall(r"my_f32_(\w+)_ukernel__([a-z0-9]+)_", declared)
    assert set(kept) == {(op, i) for op in ("vsigmoid", "vmul") for i in ("scalar", "sse2", "neon")}
    assert set(chosen_isas(selftest(tmp_path).stdout).values()) == {"sse2"}


def test_reproducible_gives_plain_kernels_even_where_the_class_depends_on_the_target(tmp_path):
    vendor(tmp_path, "f32-vsigmoid", "--reproducible")
    assert re.search(r"Class fma|Class approx", (tmp_path / "my.c").read_text()) is None
    run("arm-linux-gnueabihf-gcc", "-static", "my.c", "my_selftest.c", "-lm", cwd=tmp_path)
    printed = run("qemu-arm", "-cpu", "cortex-a15", tmp_path / "a.out").stdout
    assert chosen_isas(printed) == {"f32-vsigmoid": "scalar"}


def test_exact_variants_come_with_no_dispatcher(tmp_path):
    vendor(tmp_path, "kiln_f32_vmul_ukernel__sse2_x20", "qu8-vmul-rndnu-scalar-x2")
    run("cc", *STRICT, "-c", "my.c", cwd=tmp_path)
    expected = {
        "my_f32_vmul_ukernel__sse2_x20",
        "my_qu8_vmul_rndnu_ukernel__scalar_x2",
        "my_qu8_vmul_params_init",
    }
    assert symbols(tmp_path / "my.o", "-g") == expected
    assert set(declared_functions((tmp_path / "my.h").read_text())) == expected
    assert "2 passed, 0 failed" in selftest(tmp_path).stdout


def test_variants_mix_with_ops_and_a_matrix_kernel_brings_its_driver(tmp_path):
    product = "f32-gemm-sse2.c"
    vendor(tmp_path, product, "f32-vtanh-sse2-x4", "f32-vmul", "f32-vmul-sse2-x20", "--isa", "sse2")
    printed = selftest(tmp_path).stdout
    assert chosen_isas(printed) == {"f32-gemm": "sse2", "f32-vmul": "sse2"}
    assert "ok       my_f32_vtanh_ukernel__sse2_x4\n" in printed
    assert "ok       my_f32_vmul_ukernel__sse2_x20\n" in printed
    assert "my_f32_vtanh" not in declared_functions((tmp_path / "my.h").read_text())


def test_split_writes_a_file_for_each_kernel(tmp_path):
    vendor(tmp_path, *THREE, "i8-gemm", "--split", "--isa", "sse41,neon")
    kernels = list(tmp_path.glob("my_*_ukernel__*.c"))
    assert len(kernels) == 7 * 3
    for file in kernels:
        assert f"void {file.stem}(" in file.read_text()
    assert " 0 failed" in selftest(tmp_path).stdout


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("_mm_div_ps(", "_mm_mul_ps(", "sse2_x.*: it misses a known answer"),
        ("_mm_set1_ps(0.08333", "_mm_set1_ps(0.08343", "sse2_x.*: it (exceeds its bound|misses)"),
        ("if (i != n) {", "if (i != n && n != 9) {", "sse2_x.*: a shorter call gives other"),
        ("== MY_ROUND_FP32 ?", "!= MY_ROUND_FP32 ?", "qu8-vmul: a tie was rounded the wrong way"),
    ],
)
def test_the_selftest_finds_a_planted_fault(three, tmp_path, old, new, complaint):
    for name in ("my.h", "my.c", "my_selftest.c"):
        shutil.copy(three / name, tmp_path)
    edit(tmp_path / "my.c", old, new)
    result = selftest(tmp_path, "-DMY_WITHOUT_AVX", check=False)
    assert result.returncode == 1
    assert re.search(f"FAILED .*{complaint}", result.stdout)


def test_a_new_op_with_no_kernels_needs_only_its_folder(tmp_path, monkeypatch):
    root = copy_checkout(tmp_path / "checkout", ["f32-vmul"])
    shutil.copy(ROOT / "LICENSE", root)
    files = {
        "spec.toml": 'version = 2\nneeds = ["f32-vmul"]\n',
        "api.h": "KILN_API float kiln_square(float x);\n",
        "body.h": "kiln_f32_vmul(1, &x, &x, &x);\n",
        "square.c": '#include "../../include/kiln.h"\n'
        'float kiln_square(float x) {\n#include "body.h"\nreturn x; }\n',
        "selftest.c": "const char* kiln_square_selftest(void) {\n"
        '  return kiln_square(3) == 9 ? NULL : "wrong"; }\n',
    }
    (root / "src/square").mkdir()
    for name, text in files.items():
        (root / "src/square" / name).write_text(text)
    monkeypatch.setattr(commands, "ROOT", root)
    assert "ok       square\n" in selftest(vendor(tmp_path / "copy", "square")).stdout
