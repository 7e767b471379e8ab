"""Reads the report of a tuning program, and decides which defaults to change."""

import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from kiln_kernels.errors import KilnError
from kiln_kernels.kernels.variants import Kernel
from kiln_kernels.ops.catalog import Catalog
from kiln_kernels.tables import Table

REPORT_VERSION = 1
ROUNDS = 7
# Where the linker puts a loop moves its time by about this much, which no repetition reveals.
NOISE_FLOOR = 0.03


@dataclass(frozen=True)
class Verdict:
    default: Kernel
    challenger: Kernel  # The fastest candidate, which may be the default.
    default_time: float  # Nanoseconds an element.
    gain: float
    noise: float

    @property
    def changes(self) -> bool:
        return self.gain > self.noise

    def __str__(self) -> str:
        default, rival = self.default.suffix, self.challenger.suffix
        start = f"{self.default.family.name}: {default} takes {self.default_time:.3g} ns/element"
        if rival == default:
            return f"{start}, and stays: it is the fastest"
        figures = f"gain {self.gain:.1%}, noise {self.noise:.1%}"
        if self.changes:
            return f"{start}; {rival} replaces it ({figures})"
        return f"{start}, and stays ({rival}: {figures})"


@dataclass(frozen=True)
class Outcome:
    size: int
    verdicts: list[Verdict]
    wrong: dict[str, str]  # Why each of these candidates was not timed.


def compare(default: Sequence[float], challenger: Sequence[float]) -> tuple[float, float]:
    """The median of the rounds' gains, and their spread. Within a round, both ran in turns."""
    gains = sorted(old / new - 1 for old, new in zip(default, challenger, strict=True))
    # One disturbed round says nothing about a kernel, so the extremes are left out.
    return statistics.median(gains), max(NOISE_FLOOR, gains[-2] - gains[1])


def decide(catalog: Catalog, report: Table) -> Outcome:
    report.require_version(REPORT_VERSION)
    report.allow_only({"version", "size", "times", "wrong", "complete"})
    if not report.get("complete", bool, False):
        raise KilnError(f"{report.path}: the report is cut short: it must end in `complete = true`")
    wrong, times = report.table("wrong"), report.table("times")
    groups: dict[tuple[str, str], dict[Kernel, tuple[float, ...]]] = defaultdict(dict)
    for name in times.values:
        rounds = times.array(name, float)
        if len(rounds) != ROUNDS or not all(0 < time < math.inf for time in rounds):
            raise times.error(name, f"expected {ROUNDS} times above zero")
        try:
            kernel = catalog.variant(name)
        except KilnError as error:
            raise times.error(name, str(error)) from None
        if kernel.family.contract:
            raise times.error(name, "only vector kernels are tuned")
        groups[kernel.family.name, kernel.isa.name][kernel] = rounds
    failures = {name: wrong.get(name, str) for name in wrong.values}
    if not groups:
        cause = "every candidate was wrong" if failures else "the CPU runs none of its candidates"
        raise KilnError(f"{report.path}: the report has no times: {cause}")
    verdicts = [_verdict(catalog, report, group) for group in groups.values()]
    return Outcome(report.get("size", int), verdicts, failures)


def _verdict(catalog: Catalog, report: Table, times: dict[Kernel, tuple[float, ...]]) -> Verdict:
    fastest = min(times, key=lambda kernel: statistics.median(times[kernel]))
    current = catalog.default(fastest.family, fastest.isa) or fastest
    default = next((kernel for kernel in times if kernel.name == current.name), None)
    if default is None:
        cause = report.table("wrong").get(current.name, str, "another Kiln made the program")
        raise KilnError(f"{report.path}: the default, {current.name}, was not timed: {cause}")
    gain, noise = compare(times[default], times[fastest])
    return Verdict(default, fastest, statistics.median(times[default]), gain, noise)
