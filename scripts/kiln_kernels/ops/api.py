"""Reads the public declarations of a header."""

import re
from collections.abc import Callable

# With the comment above it.
_DECLARATION = re.compile(r"^(?://.*\n)*\w+_API [^;(]*?(\w+)(?:\([^;]*)?;.*\n?", re.MULTILINE)


def declared_functions(header: str) -> list[str]:
    return _DECLARATION.findall(header)


def keep_functions(header: str, wanted: Callable[[str], bool]) -> str:
    kept = _DECLARATION.sub(lambda match: match[0] if wanted(match[1]) else "", header)
    return re.sub(r"\n{3,}", "\n\n", kept)
