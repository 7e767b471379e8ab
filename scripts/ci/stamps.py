#!/usr/bin/env python3
"""Lets .ci/run skip a command that has already passed with the same files and tools."""

import argparse
import hashlib
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

# dpkg knows the system's tools. These may come from elsewhere.
PROGRAMS = """
    bazel bochs buildifier c++ cc chromedriver chromium clang-19 clang-format-19 clang-tidy-19 cmake
    firefox-esr g++ gcc git ld.lld-19 llvm-ar-19 make musl-gcc node pkg-config python3 qemu-aarch64
    shellcheck tcc wine x86_64-w64-mingw32-g++
""".split()
# Their names give the versions of what scripts/packages.sh has put in the cache.
CACHED_PACKAGES = (
    "conda/*/conda-meta/*.json",
    "python-*/lib/*/site-packages/*.dist-info",
)
CACHED_VERSION_FILES = ("trixie/versions/*", "sources/*/debian/changelog")
BAZEL_SETTINGS = (Path("/etc/bazel.bazelrc"), Path.home() / ".bazelrc")
# Variables that change what is built or tested. Those that only name a folder do not.
SETTINGS = re.compile(
    r"CC|CXX|(C|CXX|CPP|LD)FLAGS|LD_\w+|(CMAKE|GTEST|PYTEST)_\w+|PYTHON(PATH|OPTIMIZE)"
    r"|KILN_(?!(CACHE|BAZEL_CACHE|TEST_DATA)$)\w+"
)
CPU_FACTS = r"(?m)^(?:model|model name|cpu family|flags|CPU part|Features|isa)\s*:.*"
MOST_KEPT_BYTES = 10 << 30


def digest(facts: Iterable[str]) -> str:
    return hashlib.sha256(ascii(list(facts)).encode()).hexdigest()[:32]


def describe_file(path: Path) -> str:
    link = path.readlink() if path.is_symlink() else ""
    if not path.is_file():
        return f"no file {link}"
    content = hashlib.sha256(path.read_bytes()).hexdigest()
    return f"{content} {os.access(path, os.X_OK)} {link}"


def describe_tools(cache: Path) -> Iterator[str]:
    yield platform.machine()
    # Native tests run the kernels that this CPU can.
    if (cpu := Path("/proc/cpuinfo")).exists():
        yield from sorted(set(re.findall(CPU_FACTS, cpu.read_text())))
    if shutil.which("dpkg-query"):
        yield subprocess.check_output(["dpkg-query", "--show"], text=True)
    for name in PROGRAMS:
        found = shutil.which(name)
        yield describe_file(Path(found).resolve()) if found else f"no {name}"
    for pattern in CACHED_PACKAGES:
        yield from sorted(str(path.relative_to(cache)) for path in cache.glob(pattern))
    for pattern in CACHED_VERSION_FILES:
        yield from map(describe_file, sorted(cache.glob(pattern)))
    yield from map(describe_file, BAZEL_SETTINGS)
    yield from sorted(
        f"{name}={os.environ[name]}" for name in filter(SETTINGS.fullmatch, os.environ)
    )


def describe_inputs(ignored: list[str], kept: list[str], data: list[Path]) -> Iterator[str]:
    """Every file counts unless it is ruled out, so that a new one cannot be forgotten."""

    def files(*pathspecs: str) -> set[str]:
        # A file that only someone's private settings hide from Git may still be built.
        listing = "git ls-files -z --cached --others --exclude-per-directory=.gitignore --".split()
        return set(os.fsdecode(subprocess.check_output([*listing, *pathspecs])).split("\0")[:-1])

    names = files(".", *(f":!{pattern}" for pattern in ignored)) | (files(*kept) if kept else set())
    yield from (f"{name} {describe_file(Path(name))}" for name in sorted(names))
    for folder in data:
        yield "data"
        walk = os.walk(folder, followlinks=True)
        for path in sorted(Path(parent, name) for parent, _, names in walk for name in names):
            yield f"{path.relative_to(folder)} {describe_file(path)}"


def drop_oldest(folder: Path, most_bytes: int) -> None:
    """Bazel never trims its disk cache."""
    files = [(path.stat(), path) for path in folder.rglob("*") if path.is_file()]
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
        most_bytes -= status.st_size
        if most_bytes < 0:
            path.unlink(missing_ok=True)


def open_folder(arguments: argparse.Namespace) -> int:
    root = arguments.cache.resolve() / "ci"
    folder = root / digest(describe_tools(arguments.cache))
    if arguments.fresh and folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    drop_oldest(root, MOST_KEPT_BYTES)
    print(folder)
    return 0


def run_unless_passed(arguments: argparse.Namespace) -> int:
    command = shlex.join(arguments.command)

    def current_stamp() -> Path:
        inputs = describe_inputs(arguments.ignore, arguments.keep, arguments.data)
        return Path(arguments.folder, "passed", digest([command, *inputs]))

    stamp = current_stamp()
    if stamp.exists():
        print(f"== Unchanged since it passed: {command}")
        return 0
    print(f"== Running: {command}", flush=True)
    start = time.monotonic()
    if subprocess.run(arguments.command, check=False).returncode != 0:
        print(f"== Failed: {command}", file=sys.stderr)
        return 1
    print(f"== Passed in {time.monotonic() - start:.0f} s: {command}")
    # After an edit during the run, neither version of the files is known to pass.
    if current_stamp() == stamp:
        stamp.parent.mkdir(parents=True, exist_ok=True)
        stamp.write_text(f"{command}\n")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(required=True)

    folder = actions.add_parser("folder", help="print the folder of results for today's tools")
    folder.set_defaults(action=open_folder)
    folder.add_argument("cache", type=Path, help="Kiln's cache")
    folder.add_argument("--fresh", action="store_true", help="empty the folder")

    run = actions.add_parser("run", help="run a command from the root of a checkout, if need be")
    run.set_defaults(action=run_unless_passed)
    run.add_argument("--folder", type=Path, required=True, help="the folder of results")
    run.add_argument("--ignore", action="append", default=[], help="files that it does not read")
    run.add_argument("--keep", action="append", default=[], help="exceptions to --ignore")
    run.add_argument(
        "--data", action="append", default=[], type=Path, help="an outside folder that it reads"
    )
    run.add_argument("command", nargs="+", help="after --")

    arguments = parser.parse_args()
    return int(arguments.action(arguments))


if __name__ == "__main__":
    sys.exit(main())
