"""Prints llama-bench's tokens a second on one model, with Kiln and without."""

import argparse
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROUNDS = 2
PROMPT, GENERATED, DEPTH = 128, 32, 1024
# llama.cpp alone takes the better of flash attention and none.
SIDES = (("llama.cpp", "0", "0"), ("llama.cpp", "0", "1"), ("Kiln", "1", "1"))


def measure(program: str, model: str, kiln: str, flash: str) -> dict[str, float]:
    """The best speed in each test, by its name."""
    sizes = ["-p", str(PROMPT), "-n", str(GENERATED), "-d", f"0,{DEPTH}", "-r", "2"]
    # llama-bench would cut a path at its commas.
    with Path(model).open("rb") as file:
        path = f"/dev/fd/{file.fileno()}" if "," in model else model
        run = subprocess.run(
            [program, "-m", path, "-fa", flash, "-o", "json", *sizes],
            env=os.environ | {"GGML_KILN": kiln},
            pass_fds=[file.fileno()],
            capture_output=True,
            text=True,
            check=False,
        )
    if run.returncode != 0:
        sys.exit(f"{run.stderr}llama-bench failed {'with' if kiln == '1' else 'without'} Kiln.")
    speeds = {}
    for test in json.loads(run.stdout):
        job = f"Prompt of {PROMPT}" if test["n_prompt"] else "Generating"
        after = f", after {test['n_depth']:,} tokens" if test["n_depth"] else ""
        speeds[f"{job}{after}"] = max(test["samples_ts"])
    return speeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="a llama-bench that was built with Kiln")
    parser.add_argument("model")
    arguments = parser.parse_args()
    best: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    turns = SIDES * ROUNDS
    for number, (side, kiln, flash) in enumerate(turns, 1):
        print(f"Run {number} of {len(turns)}: {side}", file=sys.stderr)
        for test, speed in measure(arguments.program, arguments.model, kiln, flash).items():
            best[test][side] = max(best[test][side], speed)
    print(f"\n{'Tokens a second':36}{'llama.cpp':>11}{'With Kiln':>11}{'Ratio':>8}")
    for test, speeds in best.items():
        alone, with_kiln = speeds["llama.cpp"], speeds["Kiln"]
        print(f"{test:36}{alone:11.1f}{with_kiln:11.1f}{with_kiln / alone:7.2f}x")


if __name__ == "__main__":
    main()
