"""The README's speed table: a few jobs, each against the library that a user would pick for it."""

import re
from dataclasses import dataclass

from kiln_kernels.project.pages import markdown_table

from .report import NOT_RECORDED
from .results import Board, Run, Score, mean_ratio, worst


@dataclass(frozen=True)
class Headline:
    title: str
    anchor: str  # On the speed page.
    group: str
    section: str
    figures: dict[str, str]  # For each label, a pattern of jobs.


HEADLINES = (
    Headline(
        "llama.cpp on quantized SmolLM2-135M and Granite 3.1 1B",
        "llamacpp-and-whispercpp",
        "plugin",
        "Plug-in, one thread",
        {"prompt": r"\w+ Q.* prompt .*", "generating": r"\w+ Q.* generate .*"},
    ),
    Headline(
        "whisper.cpp on whisper-tiny in Q8_0",
        "llamacpp-and-whispercpp",
        "plugin",
        "Plug-in, whisper.cpp",
        {"encoder": ".* one thread"},
    ),
    Headline(
        "MiniLM text encoder",
        "a-text-encoder",
        "minilm",
        "MiniLM",
        {"f32": "f32,.*", "int8": "int8,.*", "int8 with `KILN_FAST`": "fast int8,.*"},
    ),
    Headline(
        "Vision models",
        "vision",
        "vision",
        "Whole networks",
        {
            "int8 MobileNetV2": "int8 MobileNetV2",
            "int8 ResNet-18": "int8 ResNet-18",
            "in f32": "MobileNetV2|ResNet-18",
            "f32 ResNet-18 with `KILN_FAST`": ".*KILN_FAST",
        },
    ),
    Headline(
        "Silero's voice detector", "lstm-and-gru", "recurrent", "Whole models", {"a frame": ".*"}
    ),
    Headline(
        "LSTM and GRU of 128 and 256 units",
        "lstm-and-gru",
        "recurrent",
        "Recurrent layers",
        {"batch 1": ".* batch 1, T=100", "batch 16": ".* batch 16, T=100"},
    ),
    Headline(
        "f32 matrix products of real models",
        "matrix-products",
        "products",
        "Products, f32",
        {"on average": ".*"},
    ),
    Headline(
        "Activations of 2,048 elements",
        "vector-ops",
        "vectors",
        "Activations",
        {name: f"{name.lower()}, n=2048" for name in ("sigmoid", "tanh", "GELU", "softmax")},
    ),
)
# More jobs than this are given as a mean, and not as a range.
_MOST_IN_A_RANGE = 8


def _figure(label: str, scores: list[Score]) -> str:
    if len(scores) > _MOST_IN_A_RANGE:
        return f"{label} {mean_ratio(scores):.2f}x; at worst {worst(scores).ratio:.2f}x"
    ratios = [score.ratio for score in scores]
    ends = dict.fromkeys(f"{ratio:.2f}x" for ratio in (min(ratios), max(ratios)))
    return f"{label} {' to '.join(ends)}"


def _rivals(run: Run, scores: list[Score]) -> str:
    """An entrant's name starts with its library's."""
    libraries = {re.split("[ ,]", score.rival.name)[0] for score in scores}
    versions = run.versions | {"ggml": run.versions.get("llama.cpp", "")}
    names = [
        f"{name} {versions.get(name, '')}".strip() for name in sorted(libraries, key=str.lower)
    ]
    # Debian's version of a snapshot reads better as its date.
    listed = re.sub(r"0\.0~git(\d+)[^,]*", r"\1", ", ".join(names))
    return f"The best of {listed}" if len(names) > 1 else listed


def _row(board: Board, headline: Headline) -> list[str]:
    run = board.runs[headline.group]
    alone = Board(board.cpu, {headline.group: run})
    found = {
        label: alone.ranked(board.isas[0], headline.section, pattern)
        for label, pattern in headline.figures.items()
    }
    if missing := [label for label, scores in found.items() if not scores]:
        raise ValueError(f"The run of {headline.group} has no job for: {', '.join(missing)}")
    return [
        f"[{headline.title}](docs/speed.md#{headline.anchor})",
        "; ".join(_figure(label, scores) for label, scores in found.items()),
        _rivals(run, [score for scores in found.values() for score in scores]),
    ]


def headlines(boards: list[Board]) -> str:
    """Of the first board, on its widest ISA."""
    rows = [_row(board, h) for board in boards[:1] for h in HEADLINES if h.group in board.runs]
    if not rows:
        return NOT_RECORDED
    return (
        f"On one core of an {boards[0].cpu}, with {boards[0].isas[0]}. "
        "Above 1x, Kiln is faster than the fastest other library in the race.\n\n"
        + markdown_table(["Job", "Kiln's speed", "Against"], rows)
    )
