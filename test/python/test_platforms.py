"""The rows of test/platforms.toml."""

import os
import re
import tomllib

import pytest
from conftest import (
    PROGRAMS,
    ROOT,
    STRICT,
    conda_programs,
    copy_working_tree,
    isas_in,
    only_full,
    run,
    tool,
    without_libc,
)

TABLE = tomllib.loads((ROOT / "test/platforms.toml").read_text())
# One op of each kind of kernel. The layer brings the f32 product and the cell.
SAMPLE = "f32-vsigmoid f64-vexp qu8-vmul i8-gemm lstm-layer"


def builds(kind, program=None):
    return [
        pytest.param(
            row,
            flags.split(),
            id=f"{row['name']} {flags}",
            marks=[pytest.mark.full] if "full" in row or flags in row.get("full_flags", []) else [],
        )
        for row in TABLE[kind]
        if row.get("program") == program
        for flags in row.get("flags", ["-O2"]) + row.get("full_flags", [])
    ]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    """Keeps wine and Zig out of the home folder."""
    folder = tmp_path_factory.mktemp("state")
    variables = os.environ | {
        "WINEPREFIX": str(folder / "wine"),
        "WINEDEBUG": "-all",
        "ZIG_GLOBAL_CACHE_DIR": str(folder / "zig"),
        "ZIG_LOCAL_CACHE_DIR": str(folder / "zig"),
    }
    yield variables
    if (folder / "wine").exists():
        run("wineserver", "--kill", env=variables, check=False)
        # It is over half a gigabyte, and pytest keeps the folders of three runs.
        run("wineserver", "--wait", env=variables)
        run("rm", "-r", folder / "wine")


def compile_copy(row, flags, copy, folder, environment):
    compiler = tool(row["compiler"])
    # To clang-cl, -Wall means every warning that there is.
    strict = ["/W4", "/WX"] if "--driver-mode=cl" in compiler else STRICT
    source = os.path.relpath(copy / "kiln.c", folder)  # Nor must its path look like a flag.
    run(*compiler, *flags, *strict, "-c", source, "-o", "kiln.o", cwd=folder, env=environment)
    assert isas_in(folder / "kiln.o") >= {"scalar", *row["isas"]}


def check_selftest(row, program, environment):
    runner = row["runner"].split()
    printed = run(*runner, program, cwd=program.parent, env=environment).stdout
    assert re.search(r"^[1-9]\d* passed, 0 failed$", printed, re.MULTILINE)
    assert "ok       lstm-layer" in printed
    chosen = re.search(r"chosen +f32-vsigmoid: \w+_ukernel__([a-z0-9]+)_", printed)[1]
    assert (chosen != "scalar") == bool(row["isas"])


@pytest.mark.parametrize(("row", "flags"), builds("compiled") + builds("settings"))
def test_it_compiles_with_its_vector_kernels(row, flags, vendored, tmp_path, environment):
    compile_copy(row, flags, vendored(SAMPLE), tmp_path, environment)


def test_every_scalar_kernel_can_inline_its_helpers_beside_neon(vendored, tmp_path):
    """On 32-bit Arm, Clang builds them without NEON, and refuses to inline a helper that has it."""
    flags = ["--target=arm-linux-gnueabihf", "-march=armv8-a", "-mfpu=neon-fp-armv8"]
    # Only an optimized build forces inlining, but the refusal comes before the slow passes.
    flags += ["-O1", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "kiln.o"]
    run("clang-19", *flags, *STRICT, "-c", vendored("--all") / "kiln.c", cwd=tmp_path)
    assert isas_in(tmp_path / "kiln.o") >= {"scalar", "neon"}


@pytest.mark.parametrize(("row", "flags"), builds("executed"))
def test_a_vendored_copy_passes_its_selftest(row, flags, vendored, tmp_path, environment):
    copy, program = vendored(SAMPLE), tmp_path / "selftest.exe"
    if row["runner"] == "node":
        # Emscripten finds its own LLVM and Node on PATH.
        path = f"{conda_programs('emscripten=4.0.9')}:{environment['PATH']}"
        environment, program = environment | {"PATH": path}, tmp_path / "selftest.js"
    compile_copy(row, flags, copy, tmp_path, environment)
    inputs = [copy / "kiln_selftest.c", "kiln.o", "-lm", *row.get("link", "").split()]
    linker = tool(row.get("linker", row["compiler"]))
    run(*linker, *inputs, "-o", program, cwd=tmp_path, env=environment)
    check_selftest(row, program, environment)


@pytest.mark.parametrize(("row", "flags"), builds("executed", "dll"))
def test_the_dll_passes_the_selftest_of_every_op(row, flags, vendored, tmp_path, environment):
    settings = {
        "CMAKE_SYSTEM_NAME": "Windows",
        "CMAKE_C_COMPILER": row["compiler"],
        "CMAKE_C_FLAGS_RELEASE": " ".join(flags),
        "BUILD_SHARED_LIBS": "ON",
    }
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        "build",
        *(f"-D{k}={v}" for k, v in settings.items()),
        cwd=tmp_path,
    )
    run("cmake", "--build", "build", "--parallel", "2", cwd=tmp_path)
    run("cmake", "--install", "build", "--prefix", tmp_path, cwd=tmp_path)
    assert isas_in(tmp_path / "lib/libkiln.dll.a") >= set(row["isas"])
    program = tmp_path / "bin/selftest.exe"
    selftest = vendored("--all") / "kiln_selftest.c"
    run(row["compiler"], selftest, f"-L{tmp_path}/lib", "-lkiln", "-o", program)
    check_selftest(row, program, environment)


def isas_run_by_a_layer(copy, folder, compiler, linker, runner, *flags):
    """Of each family, in bare.c. qemu logs the function of all the code that it translates."""
    flags = [*flags, *STRICT, *without_libc(compiler), f"-I{copy}"]
    run(*tool(compiler), *flags, "-c", copy / "kiln.c", PROGRAMS / "bare.c", cwd=folder)
    run(*tool(linker), "-static", "-nostdlib", "-estart", "kiln.o", "bare.o", "-lgcc", cwd=folder)
    log = run(*runner.split(), "-d", "in_asm", folder / "a.out").stderr
    ran = re.findall(r"^IN: kiln_(\w+)_ukernel__([a-z0-9]+)", log, re.MULTILINE)
    assert {family for family, _ in ran} >= {"f32_gemm", "f32_lstm_cell"}
    return {isa for _, isa in ran}


@pytest.mark.parametrize(("row", "flags"), builds("executed", "bare"))
def test_a_freestanding_layer_runs_on_neon(row, flags, vendored, tmp_path):
    tools = row["compiler"], row["compiler"], row["runner"]
    copy = vendored("lstm-layer")
    assert isas_run_by_a_layer(copy, tmp_path, *tools, "-ffreestanding", *flags) <= set(row["isas"])


@pytest.mark.parametrize(
    ("target", "linker", "runner"),
    [
        ("aarch64-freebsd", "aarch64-linux-gnu-gcc", "qemu-aarch64"),
        ("armv7-netbsd-eabihf -mfpu=neon", "arm-linux-gnueabihf-gcc", "qemu-arm"),
    ],
)
def test_a_layer_built_for_a_bsd_runs_on_neon(target, linker, runner, vendored, tmp_path):
    """It makes no system call, so Linux's emulator can run it."""
    tools = f"clang-19 --target={target}", linker, runner
    isas = isas_run_by_a_layer(vendored("lstm-layer"), tmp_path, *tools, "-DKILN_NO_MALLOC")
    assert isas <= {"neon", "neonfma"}


@pytest.mark.parametrize(
    ("compiler", "runner", "features", "expected"),
    [
        ("arm-linux-gnueabihf-gcc", "qemu-arm", "KILN_CPU_NEON", "neon"),
        ("aarch64-linux-gnu-gcc", "qemu-aarch64", "KILN_CPU_SVE", "sve"),
    ],
)
def test_a_layer_uses_a_boards_stated_features(
    compiler, runner, features, expected, vendored, tmp_path
):
    flags = ["-ffreestanding", f"-DKILN_FIXED_FEATURES={features}"]
    copy = vendored("lstm-layer")
    assert expected in isas_run_by_a_layer(copy, tmp_path, compiler, compiler, runner, *flags)


@pytest.mark.parametrize(
    ("apple", "llvm"),
    [(15, 19), (16, 19), (17, 19), only_full(15, 16)],
)
def test_apple_clang_is_taken_for_the_llvm_that_it_is(apple, llvm, vendored, tmp_path):
    """Apple's 15 to 17 are LLVM 16 to 19. iOS has neither ISA without a target attribute."""
    pose = ["-U__clang_major__", f"-D__clang_major__={apple}", "-D__apple_build_version__=1"]
    flags = ["--target=arm64-apple-ios14", "-ffreestanding", "-nostdlibinc", "-DKILN_NO_MALLOC"]
    run(*tool(f"clang-{llvm}"), *pose, *flags, "-c", vendored("i8-gemm") / "kiln.c", cwd=tmp_path)
    assert isas_in(tmp_path / "kiln.o") >= {"dotprod", "i8mm"}


def test_the_support_page_gives_every_platform_its_status():
    page = (ROOT / "docs/support.md").read_text()
    listed = dict(re.findall(r"^\| (.+?) \| (executed|compiled|untested)\b", page, re.MULTILINE))
    expected = dict.fromkeys(TABLE["configs"].values(), "executed")
    for status in ["executed", "compiled", "untested"]:
        expected |= {row["name"]: status for row in TABLE[status]}
    assert listed == expected


@pytest.mark.full
def test_the_test_script_passes_under_bazel_7_with_a_cold_cache(tmp_path):
    """A stand-in for `bazel` adds an empty output folder, and swaps the tests for a small one."""
    real = conda_programs("bazel=7") / "bazel"
    (tmp_path / "bazel").write_text(
        "#!/usr/bin/env bash\n"
        f'[[ $1 != --version ]] || exec "{real}" --version\n'
        f'exec "{real}" --batch --output_base="{tmp_path}/out" "${{@/%:all/:cpu}}" '
        f"--repository_cache= --symlink_prefix=/ --jobs=2 --copt=-O0 --copt=-DKILN_WITHOUT_AVX\n"
    )
    (tmp_path / "bazel").chmod(0o755)
    # In a copy, since Bazel may leave files in its workspace.
    workspace = copy_working_tree(tmp_path / "workspace")
    variables = os.environ | {"PATH": f"{tmp_path}:{real.parent}:{os.environ['PATH']}"}
    assert "1 test passes" in run(workspace / "scripts/test.sh", env=variables).stdout
