"""The CMake build and what it installs."""

import re

import pytest
from conftest import ROOT, run

VMUL_ONLY = """
#include <kiln.h>
int main(void) {
  float a[] = {1, 2, 3};
  kiln_f32_vmul(3, a, a, a);
  return a[2] != 9;
}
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
def static(tmp_path_factory):
    return install(tmp_path_factory.mktemp("static"), "-DCMAKE_C_FLAGS=-ffast-math")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    return install(tmp_path_factory.mktemp("shared"), "-DBUILD_SHARED_LIBS=ON")


def test_a_static_link_takes_only_the_op_that_is_called(static):
    strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    run("cc", *strict, "-Iinclude", "main.c", "lib/libkiln.a", cwd=static)
    run(static / "a.out")
    symbols = re.findall(r"\bkiln_\w+", run("nm", "-g", static / "a.out").stdout)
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
