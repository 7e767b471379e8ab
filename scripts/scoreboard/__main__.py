"""Races Kiln against its peers on each ISA of this CPU. Run nothing else meanwhile."""

import argparse
import datetime
import sys
import tempfile
import time
from pathlib import Path

from kiln_kernels.project.pages import replace_block
from kiln_kernels.transaction import apply_changes

from . import chart, report
from .goals import goals_of
from .groups import GROUPS
from .headlines import headlines
from .programs import ROOT, RaceError, Runner, build, cpu_facts, fetch_models, isas, output_of
from .results import Board, Run, keep_best, read_boards
from .versions import versions_of

DOCS = ROOT / "docs"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/scoreboard.sh", description=__doc__)
    add = parser.add_argument
    add("filters", nargs="*", metavar="FILTER", help='words that a job must have: "f32 packed"')
    add("--only", action="append", choices=list(GROUPS), help="race this group; may be repeated")
    add("--isa", action="append", choices=list(isas()), help="race this ISA; may be repeated")
    add("--rounds", type=int, choices=range(1, 21), metavar="1..20", help="not the group's own")
    add("--seconds", type=float, help="for one job in one round, not the group's own")
    add("-o", "--output", type=Path, default=ROOT / "build/scoreboard", help="without --record")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--build", action="store_true", help="only build the programs and fetch the models")
    instead("--record", action="store_true", help="keep the runs in docs/scores, and --publish")
    instead("--publish", action="store_true", help="only write the speed page and README's table")
    arguments = parser.parse_args()
    if arguments.record and (arguments.filters or arguments.isa):
        parser.error("--record takes whole groups: no filter and no --isa")
    if arguments.seconds is not None and not 0 < arguments.seconds <= 3600:
        parser.error("--seconds takes a positive number, up to 3600")
    return arguments


def measure(name: str, runner: Runner, rounds: int, caps: list[str]) -> Run:
    scores = keep_best([[s for cap in caps for s in runner.race(cap)] for _ in range(rounds)])
    sweeps = [sweep for cap in caps for sweep in runner.sweep(cap)]
    versions = versions_of({program: runner.programs[program] for program in runner.names})
    commit = output_of("git", "-C", ROOT, "rev-parse", "--short", "HEAD").strip()
    today = datetime.date.today().isoformat()
    return Run(name, today, commit, rounds, runner.seconds, versions, scores, sweeps)


def write_page(boards: list[Board], folder: Path) -> None:
    apply_changes({folder / "speed.md": report.page(boards)})
    if boards:
        chart.draw(boards[0], folder / report.CHART)


def publish() -> None:
    boards = read_boards(DOCS / "scores")
    write_page(boards, DOCS)
    replace_block(ROOT / "README.md", "speed", headlines(boards))


def race(arguments: argparse.Namespace, folder: Path) -> tuple[Board, list[str]]:
    """Also gives the groups that failed. Each other group is recorded as soon as it ends."""
    groups = {name: GROUPS[name] for name in arguments.only or GROUPS}
    names = [name for group in groups.values() for name in group.programs]
    models = {name: fetch_models(name) for name in names}
    programs = build(folder, names)
    if arguments.build:
        raise SystemExit
    facts = cpu_facts()
    board = Board(
        f"{facts['model name']} (family {facts['cpu family']}, model {facts['model']})", {}
    )
    caps = [cap for cap in isas() if cap in (arguments.isa or [cap])]
    failed = []
    for name, group in groups.items():
        start = time.monotonic()
        seconds, filters = arguments.seconds or group.seconds, arguments.filters or group.filters
        runner = Runner(group.programs, programs, models, seconds, list(filters))
        try:
            run = measure(name, runner, arguments.rounds or group.rounds, caps)
        except RaceError as error:
            print(error, file=sys.stderr)
            failed.append(name)
            continue
        print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
        if run.scores or run.sweeps:
            board.runs[name] = run
            if arguments.record:
                Board(board.cpu, {name: run}).merge_into(DOCS / "scores")
    return board, failed


def main() -> None:
    arguments = parse_arguments()
    if arguments.publish:
        publish()
        return
    with tempfile.TemporaryDirectory() as folder:
        board, failed = race(arguments, Path(folder))
    if arguments.record:
        publish()
    elif board.runs:
        scores = arguments.output / "scores"
        scores.mkdir(parents=True, exist_ok=True)
        (scores / board.file_name).write_text(board.to_json())
        write_page([board], arguments.output)
        print(*(report.tables(board, run) for run in board.runs.values()), sep="\n\n")
    print(report.goals_text(list(goals_of(board))))
    if failed:
        raise SystemExit(f"These groups failed: {', '.join(failed)}")
    if not board.runs:
        raise SystemExit("No job matches the filters.")
    print(f"The results are in {(DOCS if arguments.record else arguments.output) / 'speed.md'}")


if __name__ == "__main__":
    main()
