"""Races Kiln against its peers. Run nothing else meanwhile."""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import onnxruntime

from kiln_kernels.project.pages import replace_block

from . import report
from .models import write_models
from .results import Score, keep_best
from .versions import library_versions

ROOT = Path(__file__).resolve().parents[2]
# These would hold OpenBLAS to older kernels than it can run.
HANDICAPS = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def output_of(*command: str | Path) -> str:
    environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    run = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    return run.stdout


def build(folder: Path, name: str, config: str = "") -> Path:
    flags = ["--noshow_progress", *([f"--config={config}"] if config else [])]
    subprocess.run(
        ["scripts/bazel", "build", *flags, f"//bench/peers:{name}"], cwd=ROOT, check=True
    )
    return Path(shutil.copy(ROOT / "bazel-bin/bench/peers" / name, folder / f"{name}-{config}"))


def build_gate(folder: Path) -> Path:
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


def race(*command: str | Path) -> list[Score]:
    return [Score.from_json(json.loads(line)) for line in output_of(*command).splitlines()]


def build_native(folder: Path) -> dict[str, Path]:
    """In the order of the tables."""
    programs = {name: build(folder, name) for name in ("vectors", "operators", "norms")}
    programs["gate"] = build_gate(folder)
    return programs | {name: build(folder, name) for name in ("gemm", "layers")}


def run_races(folder: Path, programs: dict[str, Path], rounds: int) -> list[Score]:
    write_models(folder)
    wasm = {config: build(folder, "wasm", config) for config in ("wasm", "wasm-scalar")}
    library = next(Path(onnxruntime.__file__).parent.glob("capi/libonnxruntime.so*"))
    arguments = {"layers": [library, folder]}
    results = []
    for number in range(rounds):
        print(f"Round {number + 1} of {rounds}", file=sys.stderr)
        scores = []
        for name, program in programs.items():
            scores += race(program, *arguments.get(name, []))
        simd, scalar = (race(ROOT / "toolchain/run", *build) for build in wasm.items())
        for ours, theirs in zip(simd, scalar, strict=True):
            ours.entrants += theirs.entrants
        results.append(scores + simd)
    return keep_best(results)


def describe_machine(programs: dict[str, Path]) -> dict[str, str]:
    cpu = dict(re.findall(r"(?m)^(\w[\w ]*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))
    return {
        "CPU": f"{cpu['model name']} (family {cpu['cpu family']}, model {cpu['model']})",
        "Widest vectors": "AVX-512" if "avx512f" in cpu["flags"] else "AVX2",
        "Compiler": output_of("cc", "--version").splitlines()[0],
        **library_versions(programs),
        "onnxruntime": onnxruntime.__version__,
        "Node": output_of("node", "--version").strip(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/scoreboard.sh", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "build/scoreboard")
    parser.add_argument("--rounds", type=int, choices=range(1, 21), default=3, metavar="1..20")
    parser.add_argument("--record", action="store_true", help="also update docs/performance.md")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        programs = build_native(Path(folder))
        machine = describe_machine(programs)
        scores = run_races(Path(folder), programs, arguments.rounds)
    if wrong := [score.job for score in scores if score.kiln.right is False]:
        print(f"Kiln's output was wrong: {'; '.join(wrong)}", file=sys.stderr)
        return 1

    tables = report.markdown(machine, scores)
    document = {"version": 1, "machine": machine, "scores": [asdict(score) for score in scores]}
    arguments.output.mkdir(parents=True, exist_ok=True)
    (arguments.output / "scoreboard.json").write_text(json.dumps(document, indent=1) + "\n")
    (arguments.output / "scoreboard.md").write_text(tables + "\n")
    report.chart(machine, scores, arguments.output / "scoreboard.png")
    if arguments.record:
        replace_block(ROOT / "docs/performance.md", "scores", tables)
        shutil.copy(arguments.output / "scoreboard.png", ROOT / "docs/images")
    print(f"{tables}\n\nThe JSON, this table and a chart are in {arguments.output}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
