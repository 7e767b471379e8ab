"""The parts of the scoreboard. Each is raced and recorded on its own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Group:
    programs: tuple[str, ...]
    # Each round is a new process, and XNNPACK's calls take 45 ns longer in some than in others.
    rounds: int
    seconds: float  # For one job in one round. A slow job takes longer.
    filters: tuple[str, ...] = ()  # The jobs to record, if not all.


GROUPS = {
    "plugin": Group(("llama", "whisper"), 1, 1.5),
    "llm": Group(("llm",), 1, 2, ("One thread", "Q4_0 Two threads")),
    "minilm": Group(("minilm",), 3, 1),
    "vision": Group(("vision", "int8"), 3, 0.1),
    "vocoder": Group(("vocoder",), 1, 0.3),
    "shapes": Group(("shapes",), 3, 0.1),
    "linear": Group(("linear",), 3, 0.2, ("Against", "Bare", "memory", "pretended q4_0")),
    "attention": Group(("attention",), 3, 0.2, ("Against", "memory", "threads", "hidden")),
    "products": Group(("gemm",), 4, 0.1),
    "recurrent": Group(("layers",), 5, 0.12),
    "conv1d": Group(("conv1d",), 3, 0.08),
    "vectors": Group(("vectors", "norms", "operators", "gate"), 5, 0.08),
    "wasm": Group(("wasm",), 3, 0.2),
    "web": Group(("web",), 1, 15),
    "cliffs": Group(("cliffs",), 1, 0.12),
}
