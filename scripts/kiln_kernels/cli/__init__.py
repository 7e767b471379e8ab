"""The `kiln` command, and how it reports errors."""

import io
import os
import sys
from pathlib import Path

from kiln_kernels.cli.arguments import parse
from kiln_kernels.errors import KilnError


def _open_streams() -> None:
    """A closed stream discards what is printed, and no file name is unprintable."""
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def _discard_output() -> None:
    """Python would complain again when it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _flush_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        _discard_output()
        error.filename = "standard output"
        raise


def main(argv: list[str] | None = None) -> int:
    _open_streams()
    arguments = parse(sys.argv[1:] if argv is None else argv)
    try:
        status = int(arguments.run(arguments))
        _flush_output()
    except BrokenPipeError:
        _discard_output()  # As in `kiln list | head`.
        return 141
    except KeyboardInterrupt:
        return 130
    except (KilnError, OSError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        print(f"kiln: error: {cause}", file=sys.stderr)
        return 2
    return status
