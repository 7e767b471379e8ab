"""The test matrix, and the checks on what its runs report."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from kiln_kernels.tables import Table

_REPORT = re.compile(r"^kiln-ran (\S+) (\w+) ([0-9a-f]{16})$", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    config: str
    how: str
    cpu: str
    isas: tuple[str, ...]
    filter: str
    targets: tuple[str, ...]
    full: bool
    optional_isas: tuple[str, ...] = ()
    stand_in: bool = False

    def __str__(self) -> str:
        stand_in = "stand-in" if self.stand_in else ""
        return " ".join(filter(None, (self.config or "host", self.cpu, stand_in)))


@dataclass(frozen=True)
class Listed:
    """A line of gen/kernels.txt."""

    family: str
    isa: str


def load_matrix(root: Path) -> list[Run]:
    matrix = Table.read(root / "test/matrix.toml")
    runs = []
    for index, values in enumerate(matrix.array("row", dict)):
        row = Table(matrix.path, values, f"row[{index}].")
        row.allow_only(
            {"config", "how", "cpus", "runs", "may_run", "stand_in", "filter", "targets", "full"}
        )
        runs += [
            Run(
                config=row.get("config", str, ""),
                how=row.get("how", str),
                cpu=cpu,
                isas=row.array("runs", str),
                filter=row.get("filter", str, ""),
                targets=row.array("targets", str) or ("//test:all",),
                full=row.get("full", bool, False),
                optional_isas=row.array("may_run", str),
                stand_in=row.get("stand_in", bool, False),
            )
            for cpu in row.array("cpus", str) or ("",)
        ]
    return runs


def load_platforms(root: Path) -> dict[str, object]:
    return Table.read(root / "test/platforms.toml").values


def load_kernel_list(root: Path) -> dict[str, Listed]:
    lines = (root / "gen/kernels.txt").read_text().splitlines()
    rows = (line.split() for line in lines if not line.startswith("#"))
    return {name: Listed(family, isa) for name, family, isa in rows}


def find_problems(kernels: dict[str, Listed], logs: dict[Run, str], *, whole: bool) -> list[str]:
    """`whole` says that the logs cover the matrix, so that every kernel must be in one."""
    problems = []
    ran_somewhere = set()
    hashes: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for run, log in logs.items():
        reports = _REPORT.findall(log)
        ran = {name for name, _, _ in reports}
        ran_somewhere |= ran
        owed = (name for name, kernel in kernels.items() if kernel.isa in run.isas)
        problems += [f"{name} did not run on {run}" for name in owed if name not in ran]
        for name, arithmetic, digest in reports:
            if arithmetic != "approx":
                family = kernels[name].family if name in kernels else name
                hashes[family, arithmetic].setdefault(digest, f"{name} on {run}")
    if whole:
        problems += [f"{name} ran nowhere" for name in kernels if name not in ran_somewhere]
    for (family, arithmetic), witnesses in hashes.items():
        if len(witnesses) > 1:
            differing = "; ".join(witnesses.values())
            problems.append(f"{family} has several outputs in class {arithmetic}: {differing}")
    return problems
