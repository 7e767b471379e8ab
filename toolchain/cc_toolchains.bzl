"""Debian's compilers as Bazel toolchains."""

load("@bazel_tools//tools/cpp:unix_cc_toolchain_config.bzl", "cc_toolchain_config")
load("@rules_cc//cc:defs.bzl", "cc_toolchain")

_BINUTILS = ["ar", "dwp", "nm", "objcopy", "objdump", "strip"]

# A static program runs under an emulator, or on a device, without a copy of the target's libraries.
_STATIC = ["-static"]
_LINUX_LIBS = ["-lstdc++", "-lm"]

def _constraints(cpu):
    if not cpu:
        return []
    return [":static", ":wasm" if cpu == "wasm32" else "@platforms//cpu:" + cpu]

def _toolchain(name, cpu, compiler, tools, compile_flags, link_flags, link_libs, cxx_flags = []):
    cc_toolchain_config(
        name = name + "_config",
        abi_libc_version = "local",
        abi_version = "local",
        compile_flags = compile_flags,
        compiler = compiler,
        cpu = cpu or "local",
        cxx_builtin_include_directories = ["/usr"],
        cxx_flags = cxx_flags,
        dbg_compile_flags = ["-g"],
        host_system_name = "local",
        link_flags = link_flags,
        link_libs = link_libs,
        opt_compile_flags = ["-O2", "-DNDEBUG"],
        target_libc = "local",
        target_system_name = name,
        tool_paths = {tool: "/usr/bin/" + program for tool, program in tools.items()},
        toolchain_identifier = name,
    )

    # The tools are installed on the system, so there are no files for Bazel to stage.
    no_files = name + "_no_files"
    native.filegroup(name = no_files)
    cc_toolchain(
        name = name + "_cc",
        all_files = no_files,
        compiler_files = no_files,
        dwp_files = no_files,
        linker_files = no_files,
        objcopy_files = no_files,
        strip_files = no_files,
        toolchain_config = name + "_config",
    )
    native.toolchain(
        name = name,
        target_compatible_with = _constraints(cpu),
        toolchain = name + "_cc",
        toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
    )

def gcc_toolchain(name, cpu, triple, flags = []):
    """Declares a GCC that links statically.

    Args:
      name: The toolchain, for --extra_toolchains.
      cpu: A name in @platforms//cpu.
      triple: The prefix of the tools' names.
      flags: Compiler flags.
    """
    tools = {tool: triple + "-" + tool for tool in _BINUTILS + ["cpp", "gcc", "gcov", "ld"]}
    tools["llvm-cov"] = "false"

    # Outside a sandbox, GCC would give Bazel the headers' real paths, which it does not know.
    _toolchain(name, cpu, "gcc", tools, flags + ["-fno-canonical-system-headers"], _STATIC, _LINUX_LIBS)

def clang_toolchain(name, cpu = None, triple = None, flags = []):
    """Declares a Clang. For another target than the host, it links statically.

    Args:
      name: The toolchain, for --extra_toolchains.
      cpu: A name in @platforms//cpu, "wasm32", or None for the host.
      triple: Clang's --target, or None for the host.
      flags: Compiler flags.
    """
    tools = {tool: "llvm-%s-19" % tool for tool in _BINUTILS}
    tools.update({
        "cpp": "clang-cpp-19",
        "gcc": "clang-19",
        "gcov": "llvm-cov-19",
        "ld": "ld.lld-19",
        "llvm-cov": "llvm-cov-19",
    })
    target = ["--target=" + triple] if triple else []
    if cpu == "wasm32":
        # With the stack first, overflowing it traps rather than overwrites the data.
        link_flags = ["-Wl,-z,stack-size=1048576,--stack-first"]
        link_libs = ["-lc++", "-lc++abi", "-lc-printscan-long-double"]
        cxx_flags = ["-fno-exceptions"]
    else:
        link_flags = ["-fuse-ld=lld"] + (_STATIC if triple else [])
        link_libs = _LINUX_LIBS
        cxx_flags = []
    _toolchain(name, cpu, "clang", tools, target + flags, target + link_flags, link_libs, cxx_flags)
