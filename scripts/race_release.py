"""Races the working tree against the last release, on each ISA that this CPU runs.

Fails if a job is over 3% slower, or gives other bits. Run nothing else meanwhile.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "5045380"
SLOWEST_RATIO = 1.03
# What new checks may add to a call that returns a status.
CHECKS_NS = 5.0
# Every job runs in the first layouts. Those that then seem slower go on, in longer races.
FIRST_LAYOUTS, MOST_LAYOUTS = 7, 61
FIRST_SECONDS, LATER_SECONDS = 0.002, 0.01
SUSPECT_RATIO = 1.02
RERACE_BUDGET_SECONDS = 45


@dataclass
class Result:
    """Of one job on one ISA, with a pair of best times for each layout of the code."""

    release_ns: list[float] = field(default_factory=list)
    tree_ns: list[float] = field(default_factory=list)
    same_bits: bool = True
    allowance_ns: float = 0

    @property
    def ratio(self) -> float:
        """A pair's two times saw the same machine, and the median ignores a lucky layout."""
        return median(new / old for old, new in zip(self.release_ns, self.tree_ns, strict=True))

    @property
    def added_ns(self) -> float:
        return (self.ratio - 1) * median(self.release_ns)

    def is_over(self, ratio: float) -> bool:
        return self.ratio > ratio and self.added_ns > self.allowance_ns

    @property
    def faults(self) -> list[str]:
        return ["SLOWER"] * self.is_over(SLOWEST_RATIO) + ["BITS"] * (not self.same_bits)


Results = dict[tuple[str, str], Result]  # By ISA and job.


def run(*command: str | Path, cwd: Path = ROOT) -> str:
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def compile_copy(checkout: Path, prefix: str, flags: list[str], work: Path) -> None:
    run(checkout / "scripts/kiln", "vendor", "--all", "--prefix", prefix, "-o", work)
    # The race replaces the CPU probe, so that one build serves every ISA.
    weak_probe = work / f"{prefix}-weak.h"
    weak_probe.write_text(f"#pragma weak {prefix}_cpu_detect\n")
    run("cc", *flags, "-ffunction-sections", "-include", weak_probe, "-c", f"{prefix}.c", cwd=work)


def compile_driver(release: Path, work: Path) -> None:
    sources = ROOT.glob("bench/release/*.cc")
    run("c++", "-std=c++17", "-O2", "-I", release, "-c", *sources, cwd=work)
    probe = ROOT / "src/runtime/cpu.c"  # The tree may know more features than the release.
    run("cc", "-Dkiln_cpu_detect=real_cpu_detect", "-c", probe, cwd=work)
    run("cc", "-O2", "-c", release / "gen/all-specs.c", cwd=work)
    names = {name for name in run("nm", "-j", work / "all-specs.o").split() if name[:5] == "kiln_"}
    renames = (f"--redefine-sym={name}=tree_{name[5:]}" for name in names)
    run("objcopy", *renames, "-G", "tree_specs", "all-specs.o", "tree-specs.o", cwd=work)


def compile_all(commit: str, flags: list[str], work: Path) -> None:
    release = work / "release"
    run("git", "archive", "--prefix=release/", "-o", work / "release.tar", commit)
    run("tar", "-xf", "release.tar", cwd=work)
    with ThreadPoolExecutor() as pool:
        for task in [
            pool.submit(compile_copy, release, "kiln", flags, work),
            pool.submit(compile_copy, ROOT, "tree", flags, work),
            pool.submit(compile_driver, release, work),
        ]:
            task.result()


def link(layout: int, work: Path) -> Path:
    """Where a function lands can move its time by several percent, so each layout is a shuffle."""
    linker = Path(shutil.which("ld.lld-19") or "ld.lld-19").resolve()
    flags = [f"-B{linker.parent}", "-fuse-ld=lld", f"-Wl,--shuffle-sections=.text*={layout}"]
    run("c++", *flags, "-rdynamic", *sorted(work.glob("*.o")), "-ldl", "-o", work / "race")
    return work / "race"


def record(results: Results, isa: str, printed: str) -> None:
    for line in printed.splitlines():
        job, release_ns, tree_ns, same_bits = line.split("\t")
        result = results.setdefault((isa, job), Result(allowance_ns=CHECKS_NS * ("(n=" not in job)))
        result.release_ns.append(float(release_ns))
        result.tree_ns.append(float(tree_ns))
        result.same_bits &= same_bits == "1"


def race(isas: list[str], names: list[str], work: Path) -> Results:
    results: Results = {}
    for layout in range(1, FIRST_LAYOUTS + 1):
        program = link(layout, work)
        for isa in isas:
            record(results, isa, run(program, isa, str(FIRST_SECONDS), *names))

    deadline = time.monotonic() + RERACE_BUDGET_SECONDS
    for layout in range(FIRST_LAYOUTS + 1, MOST_LAYOUTS + 1):
        suspects = defaultdict(list)
        for (isa, job), result in results.items():
            if result.is_over(SUSPECT_RATIO):
                suspects[isa].append(job)
        if not suspects or time.monotonic() > deadline:
            break
        program = link(layout, work)
        for isa, jobs in suspects.items():
            record(results, isa, run(program, isa, str(LATER_SECONDS), *jobs))
    return results


def report(commit: str, isas: list[str], results: Results) -> str:
    """A table of ratios, then a line for each fault."""
    jobs = sorted(dict.fromkeys(job for _, job in results), key=lambda job: job.split()[0])
    width = max(map(len, jobs))
    lines = [f"Time over {commit}'s".ljust(width) + "".join(f"{isa:>11} " for isa in isas)]
    for job in jobs:
        row = (results.get((isa, job)) for isa in isas)
        cells = (f"{r.ratio:.3f}{'!' if r.faults else ' '}" if r else "" for r in row)
        lines.append(job.ljust(width) + "".join(f"{cell:>12}" for cell in cells))
    faults = [
        f"{' '.join(result.faults)}: {job} on {isa}: {result.ratio:.3f} times "
        f"{median(result.release_ns):.1f} ns, over {len(result.release_ns)} layouts"
        for (isa, job), result in results.items()
        if result.faults
    ]
    excused = (r for r in results.values() if r.ratio > SLOWEST_RATIO and not r.faults)
    added = [result.added_ns for result in excused]
    notes = [f"{len(added)} short calls take up to {max(added):.1f} ns more."] if added else []
    summary = f"{len(faults)} of {len(results)} races are over 3% slower, or give other bits."
    return "\n".join(line.rstrip() for line in [*lines, "", *faults, *notes, summary])


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/race_release.sh", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="only jobs whose names contain it")
    parser.add_argument(
        "--against", default=RELEASE, metavar="COMMIT", help="the rival (default: %(default)s)"
    )
    parser.add_argument("--isa", metavar="ISA[,ISA]", help="only these ISAs")
    parser.add_argument(
        "--cflags",
        default="-O2 -falign-functions=64 -falign-loops=64",
        help="for both copies (default: %(default)s)",
    )
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        print("Vendoring and compiling both copies", file=sys.stderr)
        compile_all(arguments.against, shlex.split(arguments.cflags), work)
        runnable = run(link(1, work)).split()
        isas = arguments.isa.split(",") if arguments.isa else runnable
        if not set(isas) <= set(runnable):
            parser.error(f"this CPU runs only {', '.join(runnable)}")
        print("Racing", file=sys.stderr)
        results = race(isas, arguments.names, work)
    if not results:
        parser.error("no job has such a name on these ISAs")
    print(report(arguments.against, isas, results))
    return 1 if any(result.faults for result in results.values()) else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"error: {error.cmd[0]} failed with status {error.returncode}")
