"""Builds and runs a generated program with the user's compiler."""

import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from kiln_kernels.errors import KilnError


def split_command(flag: str, command: str) -> list[str]:
    try:
        if words := shlex.split(command):
            return words
    except ValueError:
        pass
    raise KilnError(f"{flag}: {command!r} is not a command")


def compiles(compiler: str, *arguments: str | Path) -> bool:
    """The compiler prints its own messages."""
    command, *flags = split_command("--cc", compiler)
    return subprocess.run([command, "-O2", *flags, *arguments]).returncode == 0


@contextmanager
def built(source: str, compiler: str, purpose: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="kiln-") as scratch:
        file, program = Path(scratch, f"{purpose}.c"), Path(scratch, f"{purpose}.exe")
        file.write_bytes(source.encode())
        if not compiles(compiler, file, "-o", program, "-lm"):
            raise KilnError(f"{compiler!r} failed to build the {purpose} program")
        yield program


def execute(program: Path, advice: str, runner: Sequence[str] = ()) -> tuple[int, str]:
    """Its exit status and output. `advice` is for a program that was built for another machine."""
    try:
        ran = subprocess.run([*runner, program], stdout=subprocess.PIPE, text=True)
    except OSError as error:
        if runner:
            raise
        raise KilnError(f"cannot run what the compiler built: {error.strerror}; {advice}") from None
    return ran.returncode, ran.stdout
