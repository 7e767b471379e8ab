"""Fixtures for tests that work on a copy of the checkout, or compile its files."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hypothesis
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

# The commit of each release. Add one whenever scripts/release.py is run.
RELEASES = {"0.1.0": "cbd48c6"}

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=150
)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also run the widest compiler matrix")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: runs only with --full")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("full")])
        items[:] = [item for item in items if not item.get_closest_marker("full")]


def run(*command, check=True, **options):
    """Runs a program, and fails the test with its output if it fails."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def copy_checkout(to, ops):
    """The sources of just these ops, so that generating them takes a moment."""
    for folder in ["include", "templates", "src/runtime", "test/harness"]:
        shutil.copytree(ROOT / folder, to / folder)
    for op in ops:
        shutil.copytree(ROOT / "src" / op, to / "src" / op)
    shutil.copy(ROOT / "test/matrix.toml", to / "test")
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


@pytest.fixture
def kiln(capsys):
    """Runs the command line in this process. Returns its status and all that it printed."""
    from kiln_kernels.cli import main

    def call(*arguments):
        status = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return call


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    """A checkout of each release, from Git's history, which a shallow clone lacks."""
    folder = tmp_path_factory.mktemp("release")
    run("git", "archive", "-o", folder / "tree.tar", RELEASES[request.param], cwd=ROOT)
    run("tar", "-xf", "tree.tar", cwd=folder)
    return folder
