#!/usr/bin/env python3
"""Runs the rows of test/matrix.toml, then checks that every kernel ran and that bits agree."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import unquote, urlparse

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kiln_kernels.project.test_matrix import Run, find_problems, load_kernel_list, load_matrix

ROOT = Path(__file__).resolve().parents[2]
EVERY_KERNEL = "//test:every-kernel"


def without_isas_that_the_host_lacks() -> list[str]:
    """Flags that save instrumenting kernels which cannot run."""
    features = Path("/proc/cpuinfo").read_text().split()
    isas = {"avx512f": "AVX512", "avx_vnni": "AVXVNNI"}
    return [f"--copt=-DKILN_WITHOUT_{isas[name]}" for name in isas if name not in features]


def flags_to_save_time(run: Run) -> list[str]:
    """Those of a run without --full."""
    flags = ["--test_env=KILN_FEW_INPUTS=1"] if EVERY_KERNEL in run.targets else []
    if run.config in ("asan", "tsan"):
        # Optimizing instrumented code takes far longer than running these few tests.
        flags.append("--per_file_copt=.*@-O0")
    if run.config == "asan":
        flags += ["--test_arg=--effort=quick", *without_isas_that_the_host_lacks()]
    return flags


def execute(run: Run, *, full: bool) -> tuple[list[bool], str]:
    """Whether each test passed, and all their logs."""
    flags = ["--noshow_progress", "--test_summary=terse", "--build_tests_only"]
    flags += [f"--config={run.config}"] if run.config else []
    flags += [f"--test_env=KILN_CPU={run.cpu}"] if run.cpu else []
    flags += [f"--test_filter={run.filter}"] if run.filter else []
    flags += ["--test_arg=--effort=full", "--test_timeout=3600"] if full and not run.config else []
    flags += [] if full else flags_to_save_time(run)
    targets = ["//test:all" if full and name == EVERY_KERNEL else name for name in run.targets]
    with tempfile.NamedTemporaryFile("r") as events:
        flags.append(f"--build_event_json_file={events.name}")
        bazel = subprocess.run(["scripts/bazel", "test", *flags, *targets], cwd=ROOT, check=False)
        results = [
            event["testResult"] for event in map(json.loads, events) if "testResult" in event
        ]
    logs = (
        Path(unquote(urlparse(output["uri"]).path)).read_text(errors="replace")
        for result in results
        for output in result.get("testActionOutput", [])
        if output["name"] == "test.log"
    )
    passed = [result["status"] == "PASSED" for result in results]
    if bazel.returncode != 0 and all(passed):
        passed.append(False)  # The build failed.
    return passed, "\n".join(logs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help="more compilers, and more inputs")
    parser.add_argument("configs", nargs="*", help="only these configs ('host' for none)")
    arguments = parser.parse_args()

    runs = load_matrix(ROOT)
    if unknown := set(arguments.configs) - {run.config or "host" for run in runs}:
        parser.error(f"test/matrix.toml has no config {', '.join(sorted(unknown))}")
    if arguments.configs:
        runs = [run for run in runs if (run.config or "host") in arguments.configs]
    if not arguments.full:
        # A config that is named runs even if all its rows are for --full.
        plain = {run.config for run in runs if not run.full}
        runs = [
            run for run in runs if not run.full or (arguments.configs and run.config not in plain)
        ]

    outcomes: list[bool] = []
    logs = {}
    problems = []
    for run in runs:
        print(f"\n== {run} ({run.how})", flush=True)
        start = time.monotonic()
        passed, logs[run] = execute(run, full=arguments.full)
        outcomes += passed
        problems += [] if all(passed) else [f"tests failed on {run}"]
        print(f"== {run}: {time.monotonic() - start:.0f} s", flush=True)

    kernels = load_kernel_list(ROOT)
    findings = find_problems(kernels, logs, whole=not arguments.configs)
    for problem in problems + findings:
        print(f"error: {problem}", file=sys.stderr)
    if not findings and not arguments.configs:
        print(f"All {len(kernels)} kernels ran, and each class of each op has one output.")
    outcomes.append(not findings)
    print(f"{outcomes.count(True)} passed, {outcomes.count(False)} failed")
    return 0 if all(outcomes) else 1


if __name__ == "__main__":
    sys.exit(main())
