"""Tests of integrations/ggml in its hosts. Without --full, none builds a host's own programs."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import models
import pytest

ROOT = Path(__file__).resolve().parents[2]


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="also build and run the hosts' programs")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: only with --full")


def pytest_collection_modifyitems(config, items):
    items[:] = [i for i in items if config.getoption("--full") or not i.get_closest_marker("full")]


def run(*command, check=True, env=None, **options):
    """The environment's own settings of the plug-in are left out."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GGML_")}
    result = subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        errors="replace",
        env=clean | {name: str(value) for name, value in (env or {}).items()},
        **options,
    )
    assert result.returncode == 0 or not check, f"{result.stdout[-9000:]}\n{result.stderr[-3000:]}"
    return result


def from_packages(command):
    script = f"source scripts/packages.sh && {command}"
    return Path(run("bash", "-c", script, cwd=ROOT).stdout.strip())


def configure(folder, *options, **keywords):
    return run("cmake", "-S", ROOT / "integrations/ggml", "-B", folder, *options, **keywords)


def build(folder, *targets):
    run("cmake", "--build", folder, "-j", os.cpu_count(), *(f"--target={t}" for t in targets))


@dataclass
class Host:
    """A shared build, and what turns Kiln on in it."""

    headers: list[Path]
    libraries: Path
    env: dict

    def compile(self, source, program, *libraries):
        flags = [f"-I{ROOT}", *(f"-isystem{each}" for each in self.headers), "-std=c++17", "-O1"]
        flags += [f"-L{self.libraries}", f"-Wl,-rpath,{self.libraries}", "-Wall", "-Werror"]
        names = [*libraries, "ggml", "ggml-base", "gtest_main", "gtest", "pthread"]
        # A host from conda-forge needs its own, newer libstdc++, which is beside it.
        run("c++", source, "-o", program, *flags, *(f"-l{name}" for name in names))
        return program


def headers_of(source):
    return [source / "include", source / "ggml/include"]


@pytest.fixture(scope="session")
def small_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    models.write_small(folder)
    return folder


@pytest.fixture(scope="session")
def pinned_source():
    return from_packages("require_host_source llama.cpp")


@pytest.fixture(scope="session")
def packaged(tmp_path_factory):
    """conda-forge's llama.cpp, an older release, with libggml-kiln.so."""
    prefix = from_packages('require_packages plug-in llm && echo "$KILN_LLAMA_CPP"')
    source = from_packages("require_host_source llama.cpp-9222")
    folder = tmp_path_factory.mktemp("plug-in")
    configure(folder, f"-DHOST_SOURCE={source}", f"-DHOST_LIBRARIES={prefix / 'lib'}")
    build(folder)
    plug_in = {"GGML_BACKEND_PATH": folder / "libggml-kiln.so"}
    return Host([prefix / "include"], prefix / "lib", plug_in)


@pytest.fixture(scope="session")
def pinned_ggml(tmp_path_factory, pinned_source):
    """Only the ggml of the pinned llama.cpp, with Kiln linked in. It is not optimized."""
    folder = tmp_path_factory.mktemp("linked")
    options = [f"-DLLAMA_BUILD_{part}=OFF" for part in ("COMMON", "TOOLS", "TESTS", "EXAMPLES")]
    options += ["-DCMAKE_BUILD_TYPE=None", "-DGGML_LLAMAFILE=OFF"]
    configure(folder, f"-DHOST_SOURCE={pinned_source}", *options)
    build(folder, "ggml")
    return Host(headers_of(pinned_source), folder / "bin", {})


def programs_of(host, *targets):
    """Builds them as run.sh does, and gives their folder."""
    return Path(run(ROOT / "integrations/ggml/build.sh", host, *targets).stdout.strip())
