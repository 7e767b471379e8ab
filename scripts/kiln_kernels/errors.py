"""Warnings, and the one exception that the command line reports without a traceback."""

import difflib
import sys
from collections.abc import Iterable


class KilnError(Exception):
    """A mistake in the user's input. The message names the cause."""


def warn(problem: str) -> None:
    print(f"kiln: warning: {problem}", file=sys.stderr)


def suggestion(word: str, known: Iterable[str], *, always: bool = False) -> str:
    """Names the nearest known word. Unless `always`, it is empty if none is near."""
    words = sorted(known)
    if near := difflib.get_close_matches(word, words, n=1):
        return f" (did you mean '{near[0]}'?)"
    far = difflib.get_close_matches(word, words, n=1, cutoff=0) if always else []
    return f" (the nearest is '{far[0]}')" if far else ""
