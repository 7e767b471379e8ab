"""Reads TOML tables, with errors that name the file and the key."""

import itertools
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from kiln_kernels.errors import KilnError, suggestion

T = TypeVar("T")

MAX_FILE_BYTES = 1 << 20
_LONG_STRING = re.compile(r"""(?s:("{3}|'{3}).*?\1)""")
_PROSE = re.compile(rf"""{_LONG_STRING.pattern}|(?<==)[ ]*"[^"\n]*"|#.*""")
_TYPE_NAMES: dict[type, str] = {
    str: "a string",
    int: "an integer",
    float: "a number",
    bool: "true or false",
    list: "an array",
    dict: "a table",
}


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise KilnError(f"{path}: the file is larger than the limit of 1 MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise KilnError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise KilnError(f"{path}: the file is not UTF-8 text") from None


@dataclass(frozen=True)
class Table:
    path: Path
    values: dict[str, Any]
    prefix: str = ""
    text: str = ""  # Its TOML, in which errors find their line.

    @staticmethod
    def read(path: Path) -> "Table":
        return Table.parse(path, read_text(path))

    @staticmethod
    def parse(path: Path, text: str) -> "Table":
        try:
            return Table(path, tomllib.loads(text), text=text)
        except (ValueError, RecursionError) as error:
            raise KilnError(f"{path}: {error}") from None

    def require_version(self, newest: int, oldest: int | None = None) -> int:
        known = range(oldest or newest, newest + 1)
        if (version := self.get("version", int)) not in known:
            readable = " or ".join(map(str, known))
            raise self.error("version", f"this Kiln reads version {readable}, not {version}")
        return version

    def error(self, key: str, problem: str) -> KilnError:
        end = self._find(key)
        line = f":{self._line_at(end)}" if end else ""
        return KilnError(f"{self.path}{line}: key '{self.prefix}{key}': {problem}")

    def lines_of_string(self, key: str) -> range:
        """Those that hold a top-level string. It is empty if the key is not in this file."""
        if not (end := self._find(key)):
            return range(0)
        string = _LONG_STRING.match(self.text[end:].lstrip())
        first, text = self._line_at(end), string[0] if string else ""
        return range(first + text[3:].startswith("\n"), first + text.count("\n") + 1)

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                hint = suggestion(key, keys) or f"; the keys here are {', '.join(sorted(keys))}"
                raise self.error(key, f"unknown key{hint}")

    def get(self, key: str, kind: type[T], default: T | None = None) -> T:
        """The key is required unless it has a default."""
        if key in self.values:
            return self._checked(key, self.values[key], kind)
        if default is None:
            raise self.error(key, "it is missing")
        return default

    def array(self, key: str, kind: type[T]) -> tuple[T, ...]:
        return tuple(self._checked(key, item, kind) for item in self.get(key, list, []))

    def choice(self, key: str, choices: Collection[str], default: str | None = None) -> str:
        value = self.get(key, str, default)
        if key in self.values and value not in choices:
            raise self.error(key, f"'{value}' is not one of {', '.join(choices)}")
        return value

    def table(self, key: str) -> "Table":
        return replace(self, values=self.get(key, dict, {}), prefix=f"{self.prefix}{key}.")

    def rows(self, key: str) -> list["Table"]:
        return [
            replace(self, values=values, prefix=f"{self.prefix}{key}[{index}].")
            for index, values in enumerate(self.array(key, dict))
        ]

    def _find(self, key: str) -> int:
        """Where the key, or else the table that lacks it, ends in the text. tomllib cannot say."""
        text = _PROSE.sub(lambda match: " " * len(match[0]), self.text)
        end = 0
        for name, index in re.findall(r"([^.\[\]]+)(?:\[(\d+)\])?", self.prefix + key):
            pattern = re.compile(
                rf"""(?<![\w-])["']?{re.escape(name)}["']?[ \t]*(=|\.|\]+$)""", re.M
            )
            if not (match := pattern.search(text, end)):
                break
            end = match.end()
            if index:
                rows = re.compile(rf"\{{|{re.escape(name)}\]\]").finditer(text, match.start())
                end = next(itertools.islice(rows, int(index), None), match).end()
        return end

    def _line_at(self, position: int) -> int:
        return self.text.count("\n", 0, position) + 1

    def _checked(self, key: str, value: object, kind: type[T]) -> T:
        if kind is float and type(value) is int and value.bit_length() <= 64:
            return cast(T, float(value))
        if type(value) is not kind:
            raise self.error(key, f"expected {_TYPE_NAMES[kind]}, found {value!r}")
        return value
