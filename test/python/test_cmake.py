"""The CMake build, what it installs, and projects that depend on Kiln."""

import os
import re
import shlex

import pytest
from conftest import ROOT, run

from kiln_kernels import __version__
from kiln_kernels.ops.api import declared_functions

VMUL_ONLY = """
#include <kiln.h>
int main(void) {
  float a[] = {1, 2, 3};
  kiln_f32_vmul(3, a, a, a);
  return a[2] != 9;
}
"""

CONSUMER = """
cmake_minimum_required(VERSION 3.16)
project(consumer C)
{find}
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE kiln::kiln)
install(TARGETS consumer)
"""
FETCH = f"""
include(FetchContent)
FetchContent_Declare(kiln SOURCE_DIR "{ROOT}")
FetchContent_MakeAvailable(kiln)
"""


def install(folder, *options):
    # No optimization, to save time; no C++ compiler, since none may be needed.
    settings = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_COMPILER=false", *options]
    run("cmake", "-S", ROOT, "-B", folder / "build", "-DCMAKE_INSTALL_LIBDIR=lib", *settings)
    run("cmake", "--build", folder / "build", "--parallel", "2")
    run("cmake", "--install", folder / "build", "--prefix", folder)
    (folder / "main.c").write_text(VMUL_ONLY)
    return folder


@pytest.fixture(scope="module")
def few_isas(full):
    """Vector kernels are most of a build, and do not change how it is packaged."""
    return "-DKILN_WITHOUT_AVX" if full else "-DKILN_WITHOUT_SSE2"


@pytest.fixture(scope="module")
def shared_flags(full):
    """The library whose exported symbols are checked has more of them."""
    return [] if full else ["-DKILN_WITHOUT_AVX"]


@pytest.fixture(scope="module")
def static(tmp_path_factory, few_isas):
    return install(tmp_path_factory.mktemp("static"), f"-DCMAKE_C_FLAGS=-ffast-math {few_isas}")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, shared_flags):
    flags = f"-DCMAKE_C_FLAGS={' '.join(shared_flags)}"
    return install(tmp_path_factory.mktemp("shared"), "-DBUILD_SHARED_LIBS=ON", flags)


def test_a_static_link_takes_only_the_op_that_is_called(static):
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run("cc", *strict, "-Iinclude", "main.c", "lib/libkiln.a", cwd=static)
    run(static / "a.out")
    # The linker makes hidden symbols local, so the archive must say which ones were global.
    offered = run("nm", "-gj", "--defined-only", static / "lib/libkiln.a").stdout.split()
    linked = re.findall(r"\bkiln_\w+", run("nm", static / "a.out").stdout)
    symbols = [symbol for symbol in linked if symbol in offered]
    assert "kiln_f32_vmul_ukernel__scalar_x1" in symbols
    assert [s for s in symbols if not s.startswith("kiln_f32_vmul")] == ["kiln_cpu_detect"]


def test_the_shared_library_serves_cxx(shared):
    flags = ["-xc++", "-std=c++11", "-Wpedantic", "-Werror", "-Iinclude", "-Llib"]
    run("c++", *flags, "main.c", "-lkiln", f"-Wl,-rpath,{shared}/lib", cwd=shared)
    run(shared / "a.out")
    exported = set(run("nm", "-Dj", "--defined-only", shared / "lib/libkiln.so").stdout.split())
    declared = set(re.findall(r"\bkiln_\w+", (shared / "include/kiln.h").read_text()))
    assert "kiln_kernel_find" in exported
    assert exported <= declared


def test_the_shared_library_exports_the_api_and_has_lost_no_symbol(shared):
    exported = set(run("nm", "-Dj", "--defined-only", shared / "lib/libkiln.so").stdout.split())
    declared = set(declared_functions((shared / "include/kiln.h").read_text()))
    released = set(declared_functions((ROOT / "test/released/kiln.h").read_text()))
    assert "kiln_f32_vmul" in released
    assert released - declared == set(), "removing these breaks programs that are already built"

    def isa_of(name):
        return name.partition("_ukernel__")[2].partition("_")[0]

    # Every architecture's variants are declared, but only this one's are built.
    built = {"", *map(isa_of, exported)}
    assert exported == {name for name in declared if isa_of(name) in built}


def test_a_program_built_against_a_release_runs_on_todays_shared_library(
    shared, shared_flags, release, tmp_path
):
    """That release's own self-test calls every kernel by its symbol, and every driver."""
    isas = ["--isa=sse2,sse41"] if shared_flags else []
    run(release / "scripts/kiln", "vendor", "--all", *isas, "--selftest", cwd=tmp_path)
    (tmp_path / "kiln.c").unlink()
    # It tries types that it never knew, too. In MXFP4, its bytes would be infinite weights.
    program, loop = tmp_path / "kiln_selftest.c", "type <= KILN_STORAGE_S8; type++"
    program.write_text(program.read_text().replace(loop, f"{loop}, type += type == 39"))
    link = [f"-L{shared}/lib", "-lkiln", f"-Wl,-rpath,{shared}/lib", "-lm"]
    run("cc", *shared_flags, "kiln_selftest.c", *link, cwd=tmp_path)
    printed = run(tmp_path / "a.out").stdout
    assert "ok       lstm-layer" in printed
    assert int(re.search(r"(\d+) passed, 0 failed", printed)[1]) > 100


def build_consumer(folder, find, *options):
    (folder / "CMakeLists.txt").write_text(CONSUMER.format(find=find))
    (folder / "main.c").write_text(VMUL_ONLY)
    run("cmake", "-S", folder, "-B", folder / "build", *options)
    run("cmake", "--build", folder / "build", "--parallel", "2")
    run(folder / "build/consumer")


@pytest.mark.parametrize("kind", ["static", "shared"])
def test_find_package(kind, request, tmp_path):
    prefix = request.getfixturevalue(kind)
    find = f"find_package(kiln {__version__} EXACT REQUIRED)"
    build_consumer(tmp_path, find, f"-DCMAKE_PREFIX_PATH={prefix}")


def test_fetch_content_leaves_the_parents_settings_alone(few_isas, tmp_path):
    build_consumer(tmp_path, FETCH, f"-DCMAKE_C_FLAGS={few_isas}")
    cache = (tmp_path / "build/CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert "BUILD_SHARED_LIBS" not in cache
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").rglob("*") if path.is_file()] == ["consumer"]


def test_pkg_config(static, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(static / "lib/pkgconfig")}
    assert run("pkg-config", "--modversion", "kiln", env=environment).stdout.strip() == __version__
    flags = run("pkg-config", "--cflags", "--libs", "kiln", env=environment).stdout
    run("cc", static / "main.c", *shlex.split(flags), cwd=tmp_path)
    run(tmp_path / "a.out")


@pytest.mark.full
def test_bazel_dependency(few_isas, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (project / "main.c").write_text(VMUL_ONLY)
    (project / "WORKSPACE").write_text(
        f'local_repository(name = "kiln", path = "{ROOT}")\n'
        'load("@kiln//third_party:builtin_rules.bzl", "use_builtin_rules")\n'
        "use_builtin_rules()\n"
    )
    (project / "BUILD").write_text('cc_binary(name = "main", srcs = ["main.c"], deps = ["@kiln"])')
    flags = ["--experimental_repository_disable_download", "--jobs=2", f"--copt={few_isas}"]
    # In batch mode, no server outlives the test. The JVM's optimizer would not repay its time.
    startup = [
        "--batch",
        f"--output_base={tmp_path}/out",
        "--host_jvm_args=-XX:TieredStopAtLevel=1",
    ]
    run("bazel", *startup, "build", *flags, ":main", cwd=project)
    run(project / "bazel-bin/main")
