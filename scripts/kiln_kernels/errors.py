"""The one exception that the command line reports without a traceback."""

import difflib
from collections.abc import Iterable


class KilnError(Exception):
    """A mistake in the user's input. The message names the cause."""


def suggestion(word: str, known: Iterable[str], *, always: bool = False) -> str:
    """Names the nearest known word. Unless `always`, it is empty if none is near."""
    nearest = difflib.get_close_matches(word, sorted(known), n=1, cutoff=0 if always else 0.6)
    return f" (did you mean '{nearest[0]}'?)" if nearest else ""
