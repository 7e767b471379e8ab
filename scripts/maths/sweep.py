"""Checks each inexact function of one float, on every f32 input and on 10^8 f64 inputs."""

import argparse
import json
import re
import subprocess
import sys
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from checkout import ROOT

from kiln_kernels import ctext
from kiln_kernels.kernels.family import Family
from kiln_kernels.kernels.variants import expand_family
from kiln_kernels.library import Library
from kiln_kernels.ops.spec import load_ops
from kiln_kernels.project.fingerprint import fingerprint, is_sweepable
from kiln_kernels.project.pages import markdown_table, replace_block
from kiln_kernels.transaction import apply_changes

# Class approx cannot inherit a result by bit-identity, so it is sampled where it runs.
APPROX_CONFIGS = {"armv7": "ARMv7 NEON", "wasm-relaxed": "relaxed wasm SIMD"}
APPROX_STRIDE = 1021
CLASSES = ("plain", "fma")

Result = dict[str, Any]


def sweep(target: str, family: Family, config: str = "") -> tuple[bool, list[Result]]:
    flags = ["--noshow_progress", "--ui_event_filters=-info"]
    flags += [f"--config={config}"] if config else []
    arguments = [family.name, *([str(APPROX_STRIDE)] if config else [])]
    command = ["scripts/bazel", "run", *flags, target, "--", *arguments]
    run = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=False)
    results = [json.loads(line) for line in run.stdout.splitlines()]
    if config:
        label = f"approx: {APPROX_CONFIGS[config]}, sampled"
        results = [r | {"subject": label} for r in results if r["subject"] == "approx"]
    return run.returncode == 0, results


def bin_starts(result: Result) -> Any:
    return (np.arange(len(result["bins"]), dtype=np.uint32) << 21).view(np.float32)


def worst_text(result: Result) -> str:
    """One bad corner should not hide how good the rest is."""
    usual = np.max(np.array(result["bins"])[np.abs(bin_starts(result)) < 64])
    aside = f" ({usual:.3g} between -64 and 64)" if result["error"] > 10 * usual else ""
    return f"{result['error']:.3g}{aside}"


def table(family: Family, results: list[Result]) -> str:
    unit = "ULP" if family.error.unit == "ulp" else family.error.unit
    header = ["Kernel", "Inputs", f"Worst error ({unit})", "At", "Out of range", "Wrong specials"]
    rows = [
        (
            f"Kiln, {r['subject']}" if r["kernel"] else r["subject"],
            "all 2^32" if r["inputs"] == 2**32 else f"{r['inputs']:,}",
            worst_text(r),
            ctext.literal(r["at"], family.element.name).removesuffix("f"),
            f"{r['out_of_range']:,}",
            f"{r['wrong_specials']:,}",
        )
        for r in results
    ]
    return markdown_table(header, rows)


def record_in_spec(library: Library, family: Family, results: list[Result]) -> None:
    lines = ["# Written by scripts/maths/sweep.sh --record.", "[sweep]"]
    lines.append(f'maths = "{fingerprint(library, family)}"')
    for result in (result for result in results if result["subject"] in CLASSES):
        at = ctext.literal(result["at"], family.element.name).removesuffix("f")
        lines.append(f"{result['subject']} = {{ error = {result['error']}, at = {at} }}")
    spec = ROOT / "src" / family.op / "spec.toml"
    rest = re.sub(r"(?m)^(#.*\n)?\[sweep\]\n([^\[\n].*\n)*", "", spec.read_text())
    apply_changes({spec: f"{rest.rstrip()}\n\n" + "\n".join(lines) + "\n"})


def plot(family: Family, results: list[Result]) -> None:
    starts = bin_starts(results[0])
    order = [int(i) for i in np.argsort(starts) if abs(starts[i]) < 128]
    figure, axes = plt.subplots(figsize=(8, 2.4), layout="constrained")
    for result in (result for result in results if "sampled" not in result["subject"]):
        label = f"Kiln, {result['subject']}" if result["kernel"] else result["subject"]
        axes.plot(starts[order], np.take(result["bins"], order), label=label, linewidth=1)
    axes.axhline(family.error.bound, color="gray", linestyle=":", label="Kiln's bound")
    axes.set_ylim(0, min(axes.get_ylim()[1], 2 * family.error.bound))
    axes.set_xscale("symlog", linthresh=0.01)
    axes.set(xlabel="x", ylabel="worst ULP" if family.error.unit == "ulp" else "worst error")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure.savefig(ROOT / f"docs/images/{family.name}.png", dpi=90)


def main() -> int:
    library = Library(ROOT)
    known = {f.name: f for op in load_ops(library) for f in op.families if is_sweepable(f)}
    parser = argparse.ArgumentParser(prog="scripts/maths/sweep.sh", description=__doc__)
    parser.add_argument("ops", nargs="*", metavar="OP", help=f"any of {', '.join(known)}")
    parser.add_argument(
        "--record",
        action="store_true",
        help="also measure peers and class approx, then update the specs and docs/accuracy.md",
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.ops if name not in known]:
        parser.error(f"cannot sweep {', '.join(unknown)}")

    failed = []
    for family in (known[name] for name in arguments.ops or known):
        runs = [sweep("//bench/peers:sweep" if arguments.record else "//test/sweep", family)]
        # Those targets have no libm wider than double, to judge f64 by.
        if arguments.record and family.element.name == "f32":
            runs += [sweep("//test/sweep", family, config) for config in APPROX_CONFIGS]
        results = [result for _, found in runs for result in found]
        print(f"\n{family.name}\n{table(family, results)}\n", flush=True)
        if not all(passed for passed, _ in runs):
            failed.append(family.name)
        elif arguments.record:
            fuses = any(kernel.fused for kernel in expand_family(library, family))
            if not {result["subject"] for result in results} >= set(CLASSES[: 1 + fuses]):
                parser.error("--record needs a CPU that runs both the plain and the fma class")
            record_in_spec(library, family, results)
            replace_block(ROOT / "docs/accuracy.md", family.name, table(family, results))
            if family.element.name == "f32":
                plot(family, results)
    if arguments.record:
        subprocess.run([ROOT / "scripts/generate.sh"], check=True)
    if failed:
        print(f"Beyond their bounds, or not run: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
