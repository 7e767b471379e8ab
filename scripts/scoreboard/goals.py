"""The figures that Kiln aims for over whole groups of jobs, on each ISA."""

from collections.abc import Iterator
from dataclasses import dataclass

from .results import Board, mean_ratio, worst

_ACTIVATIONS = "(sigmoid|tanh|exp|gelu|softmax)"
# The worst job of each group must meet the target that its race gives it.
_GROUPS = (
    ("f32 products", "Products, f32", ".*"),
    ("int8 products", "Products, int8", ".*"),
    ("Dot products in order", "Dot products in order, f32", ".*"),
    ("8x8x8", "Tiny products", ".* 8x8x8"),
    ("16x16x16", "Tiny products", ".* 16x16x16"),
    ("Activations, n=2048", "Activations", f"{_ACTIVATIONS}, n=2048"),
    ("Activations, n=100", "Activations", f"{_ACTIVATIONS}, n=100"),
    ("Layers, H=128, batch 1", "Recurrent layers", ".*, H=128, batch 1, .*"),
)


@dataclass
class Goal:
    isa: str
    name: str
    figure: float
    limit: float
    met: bool
    detail: str


def goals_of(board: Board) -> Iterator[Goal]:
    """A goal that nothing measured is left out."""
    for isa in board.isas:
        for name, section, job in _GROUPS:
            scores = [score for score in board.ranked(isa, section, job) if score.target]
            if not scores:
                continue
            if section.startswith("Products"):
                mean = mean_ratio(scores)
                detail = f"{len(scores)} shapes"
                yield Goal(isa, f"{name}: geometric mean", round(mean, 3), 1, mean >= 1, detail)
            last = worst(scores)
            detail = f"{last.job}, against {last.rival.name}"
            figure = round(last.ratio, 3)
            yield Goal(isa, f"{name}: worst", figure, last.target, last.meets_target, detail)
        for section in ("vectors", "rows"):
            if sweeps := [s for s in board.sweeps if (s.isa, s.section) == (isa, section)]:
                cliffs = sum(sweep.cliffs for sweep in sweeps)
                detail = f"{sum(sweep.pairs for sweep in sweeps)} pairs"
                yield Goal(isa, f"Cliffs: {section}", cliffs, 0, cliffs == 0, detail)
