"""Fixtures for tests that work on a copy of the checkout, or compile its files."""

import functools
import re
import shlex
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hypothesis
import jinja2
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

from kiln_kernels.library import Library  # noqa: E402
from kiln_kernels.ops.spec import load_ops  # noqa: E402

# The commit of each release. Add one whenever scripts/release.py is run.
RELEASES = {"0.1.0": "cbd48c6", "0.2.0": "5045380"}

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
# What embedded projects add. docs/vendoring.md lists them.
STRICTER = [
    f"-W{name}"
    for name in """conversion sign-conversion double-promotion shadow cast-qual cast-align undef vla
    float-equal redundant-decls missing-declarations switch-default""".split()
]
# For `kiln test`, where the AVX kernels add only time.
QUICK = ["--cc", "cc -O1 -DKILN_WITHOUT_AVX"]
PROGRAMS = ROOT / "test/platforms"

# Compilers that scripts/packages.sh takes from conda-forge: the package, and its program.
CONDA_TOOLS = {
    **{f"clang-{major}": (f"clang={major}", "clang") for major in (8, 14, 16, 18, 23)},
    **{f"gcc-{v}": (f"gcc_impl_linux-64={v}", "x86_64-conda-linux-gnu-gcc") for v in (7, 16)},
    "aarch64-gcc-15": ("gcc_impl_linux-aarch64=15", "aarch64-conda-linux-gnu-gcc"),
    "emcc": ("emscripten=4.0.9", "emcc"),
}

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="more compilers, ISAs and ops")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


def only_full(*values):
    """A case of `parametrize` that runs only with --full."""
    return pytest.param(*values, marks=pytest.mark.full)


def run(*command, check=True, **options):
    """Runs a program, and fails the test with its output if it fails."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


@functools.cache
def ask_packages(command):
    script = f"source scripts/packages.sh && {command}"
    return run("bash", "-c", script, cwd=ROOT).stdout.strip()


def conda_programs(package):
    folder = Path(ask_packages('echo "$KILN_CACHE"'), "conda", package, "bin")
    assert folder.is_dir(), f"conda-forge's {package} is missing: .ci/run --full installs it"
    return folder


def tool(command):
    """The words of a command, with the paths of what is not on PATH. {zig} is Zig's folder."""
    words = shlex.split(command)
    if "{zig}" in command:
        zig = ask_packages(
            "require_python_tools && python3 -c 'import ziglang as z; print(*z.__path__)'"
        )
        words = [word.replace("{zig}", zig) for word in words]
    if words[0] in CONDA_TOOLS:
        package, program = CONDA_TOOLS[words[0]]
        words[0] = str(conda_programs(package) / program)
    return words


def without_libc(compiler):
    """Flags that leave a compiler only its own headers."""
    if "clang" in compiler:
        return ["-nostdlibinc"]
    return [
        "-nostdinc",
        "-isystem",
        run(*tool(compiler), "-print-file-name=include").stdout.strip(),
    ]


def symbols(file, *flags):
    return set(run("llvm-nm-19", "-j", *flags, file).stdout.split())


def isas_in(file):
    return set(re.findall(r"_ukernel__([a-z0-9]+)", " ".join(symbols(file, "--defined-only"))))


@functools.cache
def kiln_ops():
    return {op.name: op for op in load_ops(Library(ROOT))}


def copy_checkout(to, ops):
    """The sources of just these ops, so that generating them takes a moment."""
    for folder in ["include", "templates", "src/runtime", "test/harness"]:
        shutil.copytree(ROOT / folder, to / folder)
    for op in ops:
        found = kiln_ops()[op]
        (to / found.location).mkdir(parents=True, exist_ok=True)
        files = found.folder.glob("*.*") if found.spec.stem == "spec" else [found.spec]
        for file in files:
            shutil.copy(file, to / found.location)
    for table in ["matrix.toml", "platforms.toml"]:
        shutil.copy(ROOT / "test" / table, to / "test")
    return to


def copy_working_tree(to):
    """All that Git tracks or would add, for a command that writes into its checkout."""
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.stdout.split("\0"):
        if (ROOT / name).is_file():
            (to / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, to / name)
    return to


def in_parallel(function, items):
    """Two at a time, which is what a small CI machine has."""
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


def contents(folder):
    """The bytes of every file, and None for every folder."""
    return {path: path.read_bytes() if path.is_file() else None for path in folder.rglob("*")}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


@pytest.fixture(scope="session", autouse=True)
def _compile_each_template_once():
    """Tests call `kiln` hundreds of times, and Jinja's compiler is half of a small call."""
    compile_afresh, compiled = jinja2.Environment.compile, {}

    def compile_once(environment, source, name=None, filename=None):
        key = type(environment), source, name
        if key not in compiled:
            compiled[key] = compile_afresh(environment, source, name, filename)
        return compiled[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(jinja2.Environment, "compile", compile_once)
        yield


@pytest.fixture(scope="session")
def full(pytestconfig):
    return pytestconfig.getoption("--full")


@pytest.fixture
def kiln(capsys):
    """Runs the command line in this process. Returns its status and all that it printed."""
    from kiln_kernels.cli import main

    def call(*arguments):
        status = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return call


@pytest.fixture(scope="session")
def vendored(tmp_path_factory):
    """Gives the folder of `kiln vendor ARGUMENTS --selftest`. Tests share it, and only read it."""
    from kiln_kernels.cli import main

    @functools.cache
    def folder_of(arguments):
        folder = tmp_path_factory.mktemp("vendored")
        assert main(["vendor", *arguments.split(), "--selftest", "-o", str(folder)]) == 0
        return folder

    return folder_of


@pytest.fixture(scope="session", params=[*map(only_full, list(RELEASES)[:-1]), list(RELEASES)[-1]])
def release(request, tmp_path_factory):
    """A checkout of each release, from Git's history, which a shallow clone lacks. All but the
    last need --full."""
    folder = tmp_path_factory.mktemp("release")
    run("git", "archive", "-o", folder / "tree.tar", RELEASES[request.param], cwd=ROOT)
    run("tar", "-xf", "tree.tar", cwd=folder)
    return folder
