"""What the races print, and what follows from it."""

from dataclasses import dataclass
from typing import Any

LIMITS = "Limits"


@dataclass
class Entrant:
    name: str
    ns: float
    right: bool | None  # None if its output could not be checked.


@dataclass
class Score:
    section: str
    job: str
    target: float
    flops: float
    bytes: float
    allowance_ns: float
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
    def rival(self) -> Entrant:
        return min(self.entrants[1:], key=lambda entrant: entrant.ns)

    @property
    def ratio(self) -> float:
        return self.rival.ns / self.kiln.ns

    @property
    def meets_target(self) -> bool:
        return self.rival.ns >= self.target * (self.kiln.ns - self.allowance_ns)

    def share_of_limit(self, limits: list["Score"]) -> float | None:
        """Of the peak for arithmetic; for traffic, of a copy that needs the same level of cache."""
        if self.flops:
            peak = next(limit for limit in limits if limit.flops)
            return self.flops / self.kiln.ns / (peak.flops / peak.kiln.ns)
        if not self.bytes:
            return None
        copies = [limit for limit in limits if limit.bytes]
        copy = next((limit for limit in copies if 2 * limit.bytes >= self.bytes), copies[-1])
        return self.bytes / self.kiln.ns / (copy.bytes / copy.kiln.ns)


def keep_best(rounds: list[list[Score]]) -> list[Score]:
    """Each entrant's best time over several runs of the same races."""
    for same_job in zip(*rounds, strict=True):
        for same in zip(*(score.entrants for score in same_job), strict=True):
            same[0].ns = min(entrant.ns for entrant in same)
            same[0].right = same[0].right and all(entrant.right for entrant in same)
    return rounds[0]
