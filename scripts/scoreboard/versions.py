"""The versions of the libraries that the racing programs really load."""

import json
import os
import re
import subprocess
from collections import defaultdict
from importlib import metadata
from pathlib import Path

import onnxruntime

from .programs import CACHE, HOSTED, IN_PYTHON, WITH_GGML, WITH_NODE, host_source, output_of

# Each library's name, the start of its file's name, and its package in Kiln's cache, if any.
_LIBRARIES = (
    ("XNNPACK", "libXNNPACK.", "libxnnpack-dev"),
    ("oneDNN", "libdnnl.", "onednn"),
    ("OpenBLAS", "libopenblas.", "libopenblas"),
    ("SLEEF", "libsleef.", None),
    ("libmvec", "libmvec.", "libc6"),
)
# These load it while they run.
_WITH_ONNXRUNTIME = {"gemm", "layers", "minilm", "vectors", "vision", "vocoder"}


def versions_of(programs: dict[str, Path]) -> dict[str, str]:
    native = {
        name: path
        for name, path in programs.items()
        if not name.startswith(("wasm", "web", *IN_PYTHON))
    }
    versions = (
        {"cc": output_of("cc", "--version").splitlines()[0].removeprefix("cc ")} if native else {}
    )
    versions |= _library_versions(native)
    if programs.keys() & _WITH_ONNXRUNTIME:
        versions["onnxruntime"] = onnxruntime.__version__
    if "int8" in programs:
        versions["LiteRT"] = metadata.version("ai-edge-litert")
    if programs.keys() & WITH_GGML:
        release = (CACHE / "ggml/native/complete").read_text().strip()
        versions["llama.cpp"] = f"from llama-cpp-python {release}"
    if "web" in programs:
        versions["Node"] = output_of(*WITH_NODE, "node", "--version").strip()
    for name in {"llama" if name == "web" else name for name in programs} & set(HOSTED):
        package = next(p for p in host_source(name).parents if p.parent.name == "sources")
        versions[f"{name}.cpp"] = "from " + " ".join(package.name.rsplit("-", 1))
    if "gemm" in programs:  # libxsmm is linked statically.
        versions["libxsmm"] = output_of("dpkg-query", "-W", "-f=${Version}", "libxsmm-dev")
    if "wasm" in programs:
        versions["Clang"] = output_of("clang-19", "-dumpversion").strip()
        versions["Node"] = output_of("node", "--version").strip()
    return versions


def _library_versions(programs: dict[str, Path]) -> dict[str, str]:
    """Where the programs load different versions of a library, this says which loads which."""
    loaded = {name: _loaded_by(program) for name, program in programs.items()}
    versions = {}
    for library, stem, package in _LIBRARIES:
        users = defaultdict(list)
        for name, files in loaded.items():
            for file in (file for file in files if file.name.startswith(stem)):
                users[_version_of(file, package)].append(name)
        if not users:
            continue
        versions[library] = "; ".join(
            version if len(users) == 1 else f"{version} ({', '.join(names)})"
            for version, names in users.items()
        )
    return versions


def _loaded_by(program: Path) -> list[Path]:
    # ldd would ask the system's loader, which is not every program's.
    environment = os.environ | {"LD_TRACE_LOADED_OBJECTS": "1"}
    listing = subprocess.check_output([program], env=environment, text=True)
    return [Path(path) for path in re.findall(r"=> (/.*) \(0x", listing)]


def _version_of(file: Path, package: str | None) -> str:
    """From the record of whatever put the file there: micromamba, packages.sh or dpkg."""
    if package:
        for record in file.parents[1].glob(f"conda-meta/{package}-[0-9]*.json"):
            return str(json.loads(record.read_text())["version"])
        for root in file.parents:
            if (root / "versions" / package).is_file():
                return (root / "versions" / package).read_text().strip()
    # dpkg may know the file under /lib or under /usr/lib.
    real = file.resolve()
    search = ["dpkg-query", "--search", f"*/{real.parent.name}/{real.name}"]
    owner = subprocess.check_output(search, text=True).partition(": ")[0]
    return subprocess.check_output(["dpkg-query", "-W", "-f=${Version}", owner], text=True)
