"""The speed page: page.md.in, with each group's runs as tables."""

from pathlib import Path
from string import Template

from kiln_kernels.project.pages import markdown_table

from .goals import Goal
from .groups import GROUPS
from .results import Board, Run, Score, Sweep, mean_ratio, worst

CHART = "images/scoreboard.png"
NOT_RECORDED = "No run is recorded."
_CHARTED = {"products", "recurrent", "vectors"}
# A longer table is folded away.
_ROWS_SHOWN = 16
_SWEEPS = {
    "vectors": "Vector ops, by length and place",
    "rows": "Packed products, by rows",
    "columns": "Products, by columns",
    "depth": "Products, by depth",
    "weights": "Linear layers, by rows and columns",
    "channels": "Convolution and pooling, by channels",
    "layers": "LSTM and GRU, by H",
}


def _duration(ns: float) -> str:
    scale, unit = (1e6, "ms") if ns >= 1e6 else (1e3, "us") if ns >= 1e3 else (1, "ns")
    return f"{ns / scale:.{3 if ns / scale < 999.5 else 4}g} {unit}"


def _row(score: Score) -> list[str]:
    own = [score.job, _duration(score.kiln.ns)]
    if not score.correct_peers:
        return [*own, "No peer is correct", "", ""]
    return [*own, score.rival.name, _duration(score.rival.ns), f"{score.ratio:.2f}"]


def _section(title: str, scores: list[Score]) -> str:
    heading = f"**{title}.**"
    if len(ranked := [score for score in scores if score.correct_peers]) > 1:
        last = worst(ranked)
        heading += f" Geometric mean {mean_ratio(ranked):.2f}; worst {last.ratio:.2f} ({last.job})."
    table = markdown_table(["Job", "Kiln", "Against", "Its time", "Ratio"], map(_row, scores))
    if len(scores) > _ROWS_SHOWN:
        table = f"<details><summary>All {len(scores)} jobs</summary>\n\n{table}\n\n</details>"
    return f"{heading}\n\n{table}"


def _cliffs(sweeps: list[Sweep]) -> str:
    rows = []
    for isa, section in dict.fromkeys((sweep.isa, sweep.section) for sweep in sweeps):
        alike = [sweep for sweep in sweeps if (sweep.isa, sweep.section) == (isa, section)]
        cliffs, pairs = sum(s.cliffs for s in alike), sum(s.pairs for s in alike)
        rows.append([_SWEEPS[section], isa, f"{cliffs:,}", f"{pairs:,}"])
    return markdown_table(["Sizes", "ISA", "Cliffs", "Pairs timed"], rows)


def tables(board: Board, run: Run) -> str:
    versions = "; ".join(f"{name} {version}" for name, version in run.versions.items())
    effort = f" Rounds: {run.rounds}, of at least {run.seconds:g} s for a job." * bool(run.scores)
    parts = [
        f"On {board.cpu}, {run.date}, at commit {run.commit}, with {versions}.{effort} "
        f"[Every entrant's time](scores/{board.file_name})."
    ]
    for isa, section in dict.fromkeys((score.isa, score.section) for score in run.scores):
        scores = [score for score in run.scores if (score.isa, score.section) == (isa, section)]
        parts.append(_section(f"{section}, on {isa}", scores))
    if run.sweeps:
        parts.append(_cliffs(run.sweeps))
    return "\n\n".join(parts)


def page(boards: list[Board]) -> str:
    """The chart is of the first board."""
    fields = {
        group: "\n\n".join(tables(b, b.runs[group]) for b in boards if group in b.runs)
        or NOT_RECORDED
        for group in GROUPS
    }
    has_chart = bool(boards and boards[0].runs.keys() & _CHARTED)
    chart = f"\n\n![Kiln's speed over the fastest peer's, by kind of job]({CHART})" * has_chart
    return Template(Path(__file__).with_name("page.md.in").read_text()).substitute(
        fields, chart=chart
    )


def goals_text(goals: list[Goal]) -> str:
    return "\n".join(
        f"{goal.isa:9} {goal.name:32} {goal.figure:7g} for {goal.limit:<5g}"
        f"{'met' if goal.met else 'MISSED':7} {goal.detail}"
        for goal in goals
    )
