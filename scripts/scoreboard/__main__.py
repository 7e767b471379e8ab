"""Races Kiln against its peers on each ISA of this CPU. Run nothing else meanwhile."""

import argparse
import datetime
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

from kiln_kernels.project.pages import replace_block

from . import chart, report
from .goals import goals_of
from .models import write_models
from .programs import NAMES, ROOT, Runner, build, cpu_facts, isas
from .results import Board, keep_best
from .versions import versions_of

SCORES = ROOT / "docs/scores"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/scoreboard.sh", description=__doc__)
    add = parser.add_argument
    add("filters", nargs="*", metavar="FILTER", help='words that a job must have: "f32 packed"')
    add("--only", action="append", choices=NAMES, help="run this program; may be repeated")
    add("--isa", action="append", choices=list(isas()), help="race this ISA; may be repeated")
    # Each round is a new process, and XNNPACK's calls take 45 ns longer in some than in others.
    add("--rounds", type=int, choices=range(1, 21), default=7, metavar="1..20")
    add("--seconds", type=float, default=0.12, help="for one job in one round")
    add("-o", "--output", type=Path, default=ROOT / "build/scoreboard")
    add("--record", action="store_true", help="keep the results in docs/scores, then --publish")
    add("--publish", action="store_true", help="only rewrite the page and chart from docs/scores")
    arguments = parser.parse_args()
    arguments.is_whole = not (arguments.filters or arguments.only or arguments.isa)
    if arguments.record and not arguments.is_whole:
        parser.error("--record needs a whole run: no filter, --only or --isa")
    return arguments


def measure(arguments: argparse.Namespace, folder: Path) -> Board:
    programs = build(folder, arguments.only or list(NAMES))
    runner = Runner(programs, arguments.output / "models", arguments.seconds, arguments.filters)
    if "layers" in programs:
        write_models(runner.models)
    versions = versions_of(programs)
    caps = [cap for cap in isas() if cap in (arguments.isa or [cap])]
    start = time.monotonic()
    rounds = []
    for number in range(arguments.rounds):
        print(f"Round {number + 1} of {arguments.rounds}", file=sys.stderr)
        rounds.append([score for cap in caps for score in runner.race(cap)])
    sweeps = [sweep for cap in caps for sweep in runner.sweep(cap)]
    print(f"Measuring took {time.monotonic() - start:.0f} s", file=sys.stderr)
    facts = cpu_facts()
    cpu = f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})"
    return Board(cpu, datetime.date.today().isoformat(), versions, keep_best(rounds), sweeps)


def publish() -> None:
    """The page and the chart show the latest CPU. The page also sums up the others."""
    boards = [Board.read(path) for path in sorted(SCORES.glob("*.json"))]
    if not boards:
        raise SystemExit(f"{SCORES} has no results. Use --record.")
    boards.sort(key=lambda board: board.date, reverse=True)
    parts = [report.markdown(boards[0]), *map(report.summary, boards[1:])]
    replace_block(ROOT / "docs/performance.md", "scores", "\n\n".join(parts))
    chart.draw(boards[0], ROOT / "docs/images/scoreboard.png")


def main() -> None:
    arguments = parse_arguments()
    if arguments.publish and not arguments.record:
        publish()
        return
    with tempfile.TemporaryDirectory() as folder:
        board = measure(arguments, Path(folder))
    if not board.isas:
        raise SystemExit("No job matches the filters.")

    goals = list(goals_of(board))
    tables, document = report.markdown(board), board.to_json([asdict(goal) for goal in goals])
    for place in [arguments.output / "scores", *([SCORES] if arguments.record else [])]:
        place.mkdir(parents=True, exist_ok=True)
        (place / board.file_name).write_text(document)
    (arguments.output / "scoreboard.md").write_text(tables + "\n")
    if arguments.is_whole:
        chart.draw(board, arguments.output / "scoreboard.png")
    if arguments.record:
        publish()
    print(f"{tables}\n\n{report.goals_text(goals)}\n\nThe results are in {arguments.output}")


if __name__ == "__main__":
    main()
