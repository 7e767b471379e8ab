"""A board as Markdown: ratios and losses. Times and targets stay in its JSON."""

from collections.abc import Callable, Iterable

from kiln_kernels.project.pages import markdown_table

from .goals import Goal
from .results import AGAINST_ITSELF, Board, Score, mean_ratio, worst

# These have too many jobs to list.
_SUMMED_UP = ("Products, f32", "Products, int8", "Dot products in order, f32", "Arithmetic")
# Ratios move by a few percent between runs.
_LOSS = 0.95
_LOSSES_SHOWN = 12
_SWEEPS = {
    "vectors": "Vector ops, by length and place",
    "rows": "Packed products, by rows",
    "columns": "Products, by columns",
    "depth": "Products, by depth",
    "layers": "LSTM and GRU, by H",
}


def _duration(ns: float) -> str:
    scale, unit = (1e6, "ms") if ns >= 1e6 else (1e3, "us") if ns >= 1e3 else (1, "ns")
    return f"{ns / scale:.{3 if ns / scale < 999.5 else 4}g} {unit}"


def _by_isa(board: Board, title: str, names: Iterable[str], cell: Callable[[str, str], str]) -> str:
    """A row for each name, and a column for each ISA that has something to show."""
    rows = list(dict.fromkeys(names))
    isas = [isa for isa in board.isas if any(cell(name, isa) for name in rows)]
    return markdown_table([title, *isas], ([n, *(cell(n, isa) for isa in isas)] for n in rows))


def _groups(board: Board) -> str:
    def cell(section: str, isa: str) -> str:
        if scores := board.ranked(isa, section):
            return f"{mean_ratio(scores):.2f}, worst {worst(scores).ratio:.2f}"
        raced = any((score.isa, score.section) == (isa, section) for score in board.scores)
        return "No peer is correct" if raced else ""

    sections = (score.section for score in board.scores if score.section != AGAINST_ITSELF)
    return _by_isa(board, "Geometric mean", sections, cell)


def _jobs(board: Board, scores: list[Score]) -> str:
    cells = {(s.job, s.isa): f"{s.ratio:.2f} {s.rival.name}" for s in scores}
    return _by_isa(board, "Job", (s.job for s in scores), lambda *key: cells.get(key, ""))


def _losses(scores: list[Score]) -> str:
    losses = sorted((s for s in scores if s.ratio < _LOSS), key=lambda score: score.ratio)
    count = f"{len(losses)} of {len(scores)} races are under {_LOSS}."
    if not losses:
        return count
    rows = (
        [s.job, s.isa, f"{s.ratio:.2f}", _duration(s.kiln.ns), s.rival.name]
        for s in losses[:_LOSSES_SHOWN]
    )
    cut = f" These are the worst {_LOSSES_SHOWN}." if len(losses) > _LOSSES_SHOWN else ""
    return f"{count}{cut}\n\n" + markdown_table(["Job", "ISA", "Ratio", "Kiln", "Peer"], rows)


def _cliffs(board: Board) -> str:
    def cell(title: str, isa: str) -> str:
        sweeps = [s for s in board.sweeps if (s.isa, _SWEEPS[s.section]) == (isa, title)]
        cliffs, pairs = sum(s.cliffs for s in sweeps), sum(s.pairs for s in sweeps)
        return f"{cliffs:,} in {pairs:,} pairs" if sweeps else ""

    return _by_isa(board, "Cliffs", (_SWEEPS[sweep.section] for sweep in board.sweeps), cell)


def _races(board: Board) -> list[Score]:
    return [score for score in board.ranked() if score.section != AGAINST_ITSELF]


def summary(board: Board) -> str:
    """Only the means, with where they come from."""
    versions = "; ".join(f"{name} {version}" for name, version in board.versions.items())
    parts = [
        f"### {board.cpu}",
        f"Measured on {board.date}, with {versions}. "
        f"[The JSON](scores/{board.file_name}) has every time and target.",
    ]
    return "\n\n".join(parts + [_groups(board)] * bool(_races(board)))


def markdown(board: Board) -> str:
    parts = [summary(board)]
    if races := _races(board):
        parts += ["#### Losses", _losses(races)]
    if listed := [score for score in races if score.section not in _SUMMED_UP]:
        parts += ["#### Ops and layers, with the fastest peer", _jobs(board, listed)]
    if board.sweeps:
        parts += ["#### Where less work takes longer", _cliffs(board)]
    if own := board.ranked(section=AGAINST_ITSELF):
        rows = ([score.job, f"{score.ratio:.2f}", score.rival.name] for score in own)
        parts += [f"#### {AGAINST_ITSELF}", markdown_table(["Job", "Ratio", "Against"], rows)]
    return "\n\n".join(parts)


def goals_text(goals: list[Goal]) -> str:
    return "\n".join(
        f"{goal.isa:9} {goal.name:32} {goal.figure:7g} for {goal.limit:<5g}"
        f"{'met' if goal.met else 'MISSED':7} {goal.detail}"
        for goal in goals
    )
