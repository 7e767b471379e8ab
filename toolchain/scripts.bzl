"""Runs scripts without rules_python or rules_shell, which Debian's Bazel cannot load."""

def _script_binary_impl(ctx):
    link = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = link, target_file = ctx.file.src, is_executable = True)
    return [DefaultInfo(executable = link, runfiles = ctx.runfiles(ctx.files.data))]

script_binary = rule(
    doc = "An executable script. It finds its data beside its own resolved path.",
    implementation = _script_binary_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "src": attr.label(allow_single_file = True, mandatory = True),
    },
    executable = True,
)

# Debian's Python packages belong to /usr/bin/python3, which may not be the first on PATH.
_PYTHON_LAUNCHER = """#!/bin/sh
exec "${KILN_PYTHON:-/usr/bin/python3}" -B '%s' "$@"
"""

def _python_test_impl(ctx):
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(launcher, _PYTHON_LAUNCHER % ctx.file.src.short_path, is_executable = True)
    runfiles = ctx.runfiles([ctx.file.src] + ctx.files.data, collect_default = True)
    return [DefaultInfo(executable = launcher, runfiles = runfiles)]

_python_test = rule(
    implementation = _python_test_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "src": attr.label(allow_single_file = [".py"], mandatory = True),
    },
    test = True,
)

def python_test(name, src, tags = [], **kwargs):
    """Runs a Python script as a test. Emulated and sanitizer configs leave it out.

    Args:
      name: The test.
      src: The script. It starts in the root of its runfiles, and passes by exiting with 0.
      tags: Tags besides host_only.
      **kwargs: data, args, size and the other attributes of any test.
    """
    _python_test(name = name, src = src, tags = tags + ["host_only"], **kwargs)
