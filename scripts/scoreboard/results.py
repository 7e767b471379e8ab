"""What the races print, and the file that keeps it for one type of CPU."""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

AGAINST_ITSELF = "Kiln against itself"
VERSION = 2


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
class Board:
    cpu: str
    date: str
    versions: dict[str, str]
    scores: list[Score]
    sweeps: list[Sweep]

    @property
    def isas(self) -> list[str]:
        """The widest comes first."""
        named = [score.isa for score in self.scores] + [sweep.isa for sweep in self.sweeps]
        return list(dict.fromkeys(named))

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

    def to_json(self, goals: list[dict[str, Any]]) -> str:
        """With a line for each goal, score and sweep, so that changes can be read."""

        def text(value: object) -> str:
            if not isinstance(value, list):
                return json.dumps(value)
            return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"

        fields = {"version": VERSION, "goals": goals, **asdict(self)}
        return "{" + ",\n".join(f'"{key}": {text(value)}' for key, value in fields.items()) + "}\n"

    @staticmethod
    def read(path: Path) -> "Board":
        fields = json.loads(path.read_text())
        if fields["version"] != VERSION:
            raise ValueError(f"{path} is not of version {VERSION}")
        scores = [Score.from_json(score) for score in fields["scores"]]
        sweeps = [Sweep(**sweep) for sweep in fields["sweeps"]]
        return Board(fields["cpu"], fields["date"], fields["versions"], scores, sweeps)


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
