"""What the races print, and the file that keeps it for one type of CPU."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from kiln_kernels.transaction import apply_changes

VERSION = 3
_WIDEST_FIRST = ("AVX-512", "AVX-VNNI", "AVX2", "wasm")


@dataclass
class Entrant:
    name: str
    ns: float
    right: bool | None  # None if its output could not be checked.


@dataclass
class Score:
    isa: str
    section: str
    job: str
    target: float  # The ratio that Kiln aims for, or 0.
    allowance_ns: float  # Taken off Kiln's time before it is held against the target.
    entrants: list[Entrant]  # Kiln comes first.

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Score":
        score = Score(**fields)
        score.entrants = [Entrant(**each) for each in fields["entrants"]]
        return score

    @property
    def kiln(self) -> Entrant:
        return self.entrants[0]

    @property
    def correct_peers(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants[1:] if entrant.right is not False]

    @property
    def rival(self) -> Entrant:
        return min(self.correct_peers, key=lambda entrant: entrant.ns)

    @property
    def ratio(self) -> float:
        return self.rival.ns / self.kiln.ns

    @property
    def meets_target(self) -> bool:
        return self.rival.ns >= self.target * (self.kiln.ns - self.allowance_ns)


@dataclass
class Sweep:
    """One line of bench/cliffs.cc. `less` and `more` are the sizes of its worst pair."""

    isa: str
    section: str
    sweep: str
    pairs: int
    cliffs: int
    at: str
    less: int
    less_ns: float
    more: int
    more_ns: float


@dataclass
class Run:
    """One group's races, with how they were made."""

    group: str
    date: str
    commit: str
    rounds: int
    seconds: float
    versions: dict[str, str]
    scores: list[Score]
    sweeps: list[Sweep]

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Run":
        run = Run(**fields)
        run.scores = [Score.from_json(score) for score in fields["scores"]]
        run.sweeps = [Sweep(**sweep) for sweep in fields["sweeps"]]
        return run


@dataclass
class Board:
    """The latest run of each group on one type of CPU."""

    cpu: str
    runs: dict[str, Run]

    @property
    def scores(self) -> list[Score]:
        return [score for run in self.runs.values() for score in run.scores]

    @property
    def sweeps(self) -> list[Sweep]:
        return [sweep for run in self.runs.values() for sweep in run.sweeps]

    @property
    def isas(self) -> list[str]:
        """The widest comes first."""
        named = [score.isa for score in self.scores] + [sweep.isa for sweep in self.sweeps]
        return sorted(set(named), key=_WIDEST_FIRST.index)

    @property
    def file_name(self) -> str:
        return "-".join(re.findall(r"[a-z0-9]+", self.cpu.lower())) + ".json"

    def ranked(self, isa: str = "", section: str = "", job: str = ".*") -> list[Score]:
        """The scores that have a correct peer. `job` is a pattern for the whole name."""
        return [
            score
            for score in self.scores
            if score.correct_peers
            and isa in ("", score.isa)
            and section in ("", score.section)
            and re.fullmatch(job, score.job)
        ]

    def to_json(self) -> str:
        """With a line for each score and sweep, so that changes can be read."""
        runs = [asdict(self.runs[group]) for group in sorted(self.runs)]
        text = json.dumps({"version": VERSION, "cpu": self.cpu, "runs": runs})
        return re.sub(r' ?(?=\{"(?:group|isa)": )', "\n", text) + "\n"

    def merge_into(self, folder: Path) -> None:
        """Its runs replace those of the same groups in this CPU's file. The others stay."""
        path = folder / self.file_name
        earlier = Board.read(path).runs if path.exists() else {}
        folder.mkdir(parents=True, exist_ok=True)
        apply_changes({path: Board(self.cpu, earlier | self.runs).to_json()})

    @staticmethod
    def read(path: Path) -> "Board":
        fields = json.loads(path.read_text())
        if fields["version"] != VERSION:
            raise ValueError(f"{path} is not of version {VERSION}")
        return Board(fields["cpu"], {run["group"]: Run.from_json(run) for run in fields["runs"]})


def read_boards(folder: Path) -> list[Board]:
    """The one with the latest run comes first."""
    boards = [Board.read(path) for path in sorted(folder.glob("*.json"))]
    return sorted(boards, key=lambda b: max(run.date for run in b.runs.values()), reverse=True)


def mean_ratio(scores: list[Score]) -> float:
    return geometric_mean(score.ratio for score in scores)


def worst(scores: list[Score]) -> Score:
    return min(scores, key=lambda score: score.ratio)


def keep_best(rounds: list[list[Score]]) -> list[Score]:
    """Each entrant's best time over several runs of the same races."""
    for same_job in zip(*rounds, strict=True):
        for same in zip(*(score.entrants for score in same_job), strict=True):
            same[0].ns = min(entrant.ns for entrant in same)
            same[0].right = same[0].right and all(entrant.right for entrant in same)
    return rounds[0]
