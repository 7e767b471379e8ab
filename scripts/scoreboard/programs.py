"""Builds the racing programs, and runs them on each ISA."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import onnxruntime

from . import minilm, recurrent, resnet, vocoder, whisper
from .int8 import on_kiln
from .results import Score, Sweep

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ["KILN_CACHE"])  # From scripts/packages.sh.
_WASM_CONFIGS = ("wasm", "wasm-scalar")
WITH_GGML = {"attention", "linear", "llm"}
# These run in a host of the ggml plug-in, whose library has their name.
HOSTED = ("llama", "whisper")
# These are modules of this package, which call a vendored copy.
IN_PYTHON = ("int8", "vocoder")
# They or their only peer cannot be held to a narrower ISA.
_WIDEST_ONLY = (
    *HOSTED,
    *IN_PYTHON,
    *"llm linear attention minilm conv1d gate shapes wasm web".split(),
)
# Runs its arguments with the Node that the web page is built for.
WITH_NODE = (
    "bash",
    "-c",
    'source "$0" && require_packages emscripten && "$@"',
    ROOT / "scripts/packages.sh",
)


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True)


def cpu_facts() -> dict[str, str]:
    return dict(re.findall(r"(?m)^(\w[\w ]*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))


def isas() -> dict[str, str]:
    """The name of each ISA that this CPU can race, by its value of --isa."""
    flags = cpu_facts()["flags"].split()
    known = (("avx512bw", "", "AVX-512"), ("avx_vnni", "avxvnni", "AVX-VNNI"))
    found = [(cap, name) for flag, cap, name in known if flag in flags] + [("avx2", "AVX2")]
    return dict([("widest", found[0][1]), *found[1:]])


def _build(folder: Path, names: list[str], config: str = "") -> dict[str, Path]:
    packages = {name: "bench" if name == "cliffs" else "bench/peers" for name in names}
    flags = ["--noshow_progress", *([f"--config={config}"] if config else [])]
    targets = [f"//{package}:{name}" for name, package in packages.items()]
    subprocess.run(["scripts/bazel", "build", *flags, *targets], cwd=ROOT, check=True)
    copies = {}
    for name, package in packages.items():
        copies[config or name] = folder / (config or name)
        shutil.copy(ROOT / "bazel-bin" / package / name, copies[config or name])
    return copies


def _build_gate(folder: Path) -> Path:
    """As a user would: from `kiln new`, through a vendored copy."""
    kiln, op, program = ROOT / "scripts/kiln", folder / "f32-gate", folder / "gate"
    output_of(kiln, "new", op)
    output_of(
        kiln, "vendor", op, "f32-vsigmoid", "f32-vmul", "f32-vadd", "--prefix=my", "-o", folder
    )
    output_of("cc", "-O2", "-c", folder / "my.c", "-o", folder / "my.o")
    sources = [ROOT / "bench/peers/gate.cc", folder / "my.o"]
    output_of("c++", "-O2", "-std=c++17", "-I", ROOT, "-I", folder, *sources, "-o", program)
    return program


def _build_library(folder: Path) -> Path:
    output_of(
        ROOT / "scripts/kiln",
        "vendor",
        *on_kiln.OPS,
        *on_kiln.FLOAT_OPS,
        *vocoder.OPS,
        "-o",
        folder,
    )
    output_of("cc", "-O2", "-shared", "-fPIC", folder / "kiln.c", "-o", folder / "kiln.so")
    return folder / "kiln.so"


def host_source(name: str) -> Path:
    script = 'source "$0"/scripts/packages.sh && require_host_source "$1"'
    return Path(output_of("bash", "-c", script, ROOT, f"{name}.cpp").strip())


def _build_host(name: str, target: str) -> Path:
    return Path(output_of(ROOT / "integrations/ggml/build.sh", f"{name}.cpp", target).strip())


def _build_hosted(folder: Path, name: str) -> Path:
    libraries, source = _build_host(name, name), host_source(name)
    flags = ["-O2", "-std=c++17", f"-I{ROOT}", f"-I{source}/include", f"-I{source}/ggml/include"]
    flags += [f"-L{libraries}", f"-Wl,-rpath,{libraries}", f"-l{name}", "-lggml"]
    output_of("c++", ROOT / f"bench/peers/{name}.cc", "-o", folder / name, *flags)
    return folder / name


def build(folder: Path, names: list[str]) -> dict[str, Path]:
    """wasm gives two programs, by the names of their configs."""
    programs: dict[str, Path] = {}
    if WITH_GGML & set(names):
        install = "source scripts/packages.sh && require_packages ggml"
        subprocess.run(["bash", "-c", install], cwd=ROOT, check=True)
    if "wasm" in names:
        for config in _WASM_CONFIGS:
            programs |= _build(folder, ["wasm"], config)
    if native := [
        name for name in names if name not in ("gate", "wasm", "web", *IN_PYTHON, *HOSTED)
    ]:
        programs |= _build(folder, native)
    if "web" in names:
        programs["web"] = Path(output_of(ROOT / "examples/web/build.sh").strip())
    if in_python := [name for name in names if name in IN_PYTHON]:
        programs |= dict.fromkeys(in_python, _build_library(folder))
    if "gate" in names:
        programs["gate"] = _build_gate(folder)
    return programs | {name: _build_hosted(folder, name) for name in HOSTED if name in names}


def fetch_models(name: str) -> Path | None:
    """The folder of the models that a program reads, if it reads any."""
    if name in ("llm", "web"):
        return Path(output_of(ROOT / "examples/llm/fetch.sh").strip())
    if name == "llama":
        for model in ("smollm2", "granite"):
            output_of(ROOT / "examples/llm/fetch.sh", model)
        return CACHE / "models"
    if name == "whisper":
        quantize = _build_host(name, "whisper-quantize") / "whisper-quantize"
        whisper.write_models(CACHE / "models/whisper-tiny", host_source(name), quantize)
        return CACHE / "models/whisper-tiny"
    writers = {
        "minilm": ("minilm", minilm.write_models),
        "vision": ("resnet18", resnet.write_models),
        "layers": ("recurrent", recurrent.write_models),
    }
    if name not in writers:
        return None
    folder, write = writers[name]
    write(CACHE / "models" / folder)
    return CACHE / "models" / folder


class RaceError(Exception):
    """A program failed, or found Kiln's output wrong."""


@dataclass
class Runner:
    names: tuple[str, ...]
    programs: dict[str, Path]
    models: dict[str, Path | None]
    seconds: float
    filters: list[str]

    def _lines(self, name: str, cap: str) -> list[dict[str, Any]]:
        library = next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so*"))
        filters = self.filters
        # AVX-VNNI adds only a dot product of bytes to AVX2.
        if cap == "avxvnni":
            filters = [f"int8 {each}" for each in filters] or ["int8"]
        command = [
            *([ROOT / "toolchain/run", name] if name in _WASM_CONFIGS else []),
            self.programs[name],
            *("--json", f"--isa={cap}", f"--seconds={self.seconds}"),
            *(f"--onnxruntime={library}", f"--models={self.models.get(name) or ''}", *filters),
        ]
        if name == "web":
            race = [
                ROOT / "bench/peers/web.mjs",
                self.programs[name],
                f"{self.models[name]}/Q4_0.gguf",
            ]
            command = [*WITH_NODE, "node", *race, str(self.seconds)]
        if name in IN_PYTHON:
            if filters and not any(name in each.split() for each in filters):
                return []
            command = [
                sys.executable,
                "-B",
                "-m",
                f"scoreboard.{name}",
                self.programs[name],
                str(20 * self.seconds),
            ]
        run = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        if run.returncode != 0:
            wrong = [line for line in run.stdout.splitlines() if '"right": false' in line]
            raise RaceError("\n".join([*wrong, f"{run.stderr}{name} failed on --isa={cap}."]))
        isa = "wasm" if name in (*_WASM_CONFIGS, "web") else isas()[cap]
        return [{"isa": isa, **json.loads(line)} for line in run.stdout.splitlines()]

    def race(self, cap: str) -> list[Score]:
        scores = []
        for name in self.names:
            if name == "cliffs" or (cap != "widest" and name in _WIDEST_ONLY):
                continue
            lines = self._lines(name, cap)
            if name == "wasm":
                for simd, scalar in zip(lines, self._lines("wasm-scalar", cap), strict=True):
                    simd["entrants"] += scalar["entrants"]
            scores += [Score.from_json(line) for line in lines]
        return scores

    def sweep(self, cap: str) -> list[Sweep]:
        if "cliffs" not in self.names:
            return []
        return [Sweep(**line) for line in self._lines("cliffs", cap)]
