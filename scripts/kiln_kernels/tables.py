"""Reads TOML tables, with errors that name the file and the key."""

import tomllib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from .errors import KilnError, suggestion

T = TypeVar("T")

MAX_FILE_BYTES = 1 << 20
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

    @staticmethod
    def read(path: Path) -> "Table":
        return Table.parse(path, read_text(path))

    @staticmethod
    def parse(path: Path, text: str) -> "Table":
        try:
            return Table(path, tomllib.loads(text))
        except (ValueError, RecursionError) as error:
            raise KilnError(f"{path}: {error}") from None

    def require_version(self, known: int) -> None:
        if (version := self.get("version", int)) != known:
            raise self.error("version", f"this Kiln reads version {known}, not {version}")

    def error(self, key: str, problem: str) -> KilnError:
        return KilnError(f"{self.path}: key '{self.prefix}{key}': {problem}")

    def allow_only(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(key, f"unknown key{suggestion(key, keys)}")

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
        return Table(self.path, self.get(key, dict, {}), f"{self.prefix}{key}.")

    def _checked(self, key: str, value: object, kind: type[T]) -> T:
        if kind is float and type(value) is int and value.bit_length() <= 64:
            return cast(T, float(value))
        if type(value) is not kind:
            raise self.error(key, f"expected {_TYPE_NAMES[kind]}, found {value!r}")
        return value
