"""Shows how far long work has come."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 2.0


def progress(verb: str, items: Sequence[T], label: Callable[[T], str]) -> Iterator[T]:
    """Yields the items, and names the current one on stderr every few seconds."""
    last = time.monotonic()
    for number, item in enumerate(items, 1):
        if time.monotonic() - last >= _QUIET_SECONDS:
            print(f"{verb} {label(item)} ({number} of {len(items)})", file=sys.stderr, flush=True)
            last = time.monotonic()
        yield item
