"""Finds the loops in a compiler's assembly, and asks llvm-mca for their cycles."""

import re
import subprocess


def _output_of(command: list[str], text: str | None) -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def assembly_of(command: list[str], source: str | None = None) -> str:
    """`command` is a compiler with its flags and input. `source` is its standard input."""
    return _output_of([*command, "-S", "-o", "-"], source)


def straight_loops(assembly: str, label_prefix: str, containing: str) -> list[str]:
    """A loop without branches inside is a block that jumps back to its own label."""
    blocks = re.split(rf"(?m)^({re.escape(label_prefix)}\w+):.*\n", assembly)
    labelled = zip(blocks[1::2], blocks[2::2], strict=True)
    bodies = (block.partition(f"{label}\n") for label, block in labelled)
    return [body + jump for body, jump, _ in bodies if jump and containing in body]


def total_cycles(loop: str, triple: str, cpu: str, iterations: int) -> int:
    command = ["llvm-mca-19", f"-mtriple={triple}", f"-mcpu={cpu}", f"-iterations={iterations}"]
    report = _output_of([*command, "-all-views=0", "-summary-view"], loop)
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0])
