"""Calls of a vendored copy from Python, and races between such calls and other libraries'."""

import ctypes
import json
import time
from collections.abc import Callable
from ctypes import byref, c_float, c_int32, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Call = Callable[[], object]
Entrant = tuple[str, Call, bool | None]  # With whether its output is right, if that is known.


class ConvOptions(ctypes.Structure):
    _fields_ = (
        ("flags", c_int32),
        ("activation", c_int32),
        ("limits", c_float * 2),
        ("parallel", c_void_p),
        ("workspace", c_void_p),
        ("workspace_size", c_size_t),
        ("kernel", c_void_p),
        ("slope", c_float),
        ("reserved", c_size_t * 3),
    )


class Copy:
    def __init__(self, library: Path) -> None:
        self._library = ctypes.CDLL(str(library))

    def bound(self, name: str, *arguments: object) -> Call:
        """Arrays go by pointer, and ints as size_t. They live as long as the call does."""

        def passed(argument: object) -> object:
            if isinstance(argument, np.ndarray):
                return argument.ctypes.data_as(c_void_p)
            return c_size_t(argument) if isinstance(argument, int) else argument

        function, values = getattr(self._library, f"kiln_{name}"), list(map(passed, arguments))
        returns_status = "_v" not in name or name.endswith("_init")

        def call() -> None:
            if (status := function(*values)) and returns_status:
                raise RuntimeError(f"kiln_{name} gave the status {status}")

        return call

    def packed(self, op: str, shape: Array, *sources: object) -> Array:
        size = c_size_t()
        self.bound(f"{op}_packed_size", shape, None, byref(size))()
        packed = np.empty(size.value, np.uint8)
        self.bound(f"{op}_pack", shape, *sources, packed, size, None)()
        return packed


def score(section: str, job: str, target: float, entrants: list[Entrant], seconds: float) -> None:
    """Prints a line as bench/peers/score.h does. Kiln comes first."""
    best, end = [np.inf] * len(entrants), time.monotonic() + seconds
    while time.monotonic() < end:
        # The first of each pair of runs warms the caches.
        for index in np.arange(len(entrants)).repeat(2):
            start = time.perf_counter_ns()
            entrants[index][1]()
            best[index] = min(best[index], time.perf_counter_ns() - start)
    results = [
        {"name": name, "ns": ns, "right": right}
        for (name, _, right), ns in zip(entrants, best, strict=True)
    ]
    fields = {"section": section, "job": job, "target": target, "allowance_ns": 0}
    print(json.dumps(fields | {"entrants": results}))
    if entrants[0][2] is False:
        raise SystemExit("Kiln's output was wrong.")
