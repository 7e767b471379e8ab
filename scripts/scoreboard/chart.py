"""The speed page's chart: a bar for each kind of job, on the widest ISA."""

from pathlib import Path

import matplotlib.pyplot as plt

from .results import Board, mean_ratio

# A label, a section and a pattern of jobs. Together they hold all the products of real models.
_BARS = (
    ("f32 products, packed", "Products, f32", "f32 packed .*"),
    ("f32 products, not packed", "Products, f32", "f32 (linear|plain) .*"),
    ("int8 products, packed", "Products, int8", "int8 packed .*"),
    ("int8 products, not packed", "Products, int8", "int8 (linear|plain) .*"),
    ("Tiny products", "Tiny products", ".*"),
    ("LSTM and GRU, 100 steps", "Recurrent layers", ".*, T=100"),
    ("sigmoid, tanh, exp", "Activations", "(sigmoid|tanh|exp), .*"),
    ("GELU, SiLU", "Activations", "(gelu|silu), .*"),
    ("Softmax", "Activations", "softmax, .*"),
    ("RMSNorm, LayerNorm", "Norms", ".*"),
    ("log, sin, cos", "Maths", "(log|sin|cos), .*"),
    ("8-bit ops", "8-bit ops", ".*"),
)


def draw(board: Board, path: Path) -> None:
    """Writes nothing if the board has none of these jobs."""
    isa = board.isas[0]
    groups = {label: board.ranked(isa, section, job) for label, section, job in _BARS}
    # Without VNNI, no peer gets int8 products right unless it packs B.
    groups = {label: scores for label, scores in groups.items() if scores}
    if not groups:
        return
    means = [mean_ratio(scores) for scores in groups.values()]
    lows = [min(score.ratio for score in scores) for scores in groups.values()]
    highs = [max(score.ratio for score in scores) for scores in groups.values()]

    figure, axes = plt.subplots(figsize=(8, 4.2), layout="constrained")
    labels = [f"{label} ({len(scores)} jobs)" for label, scores in groups.items()]
    colors = ["tab:blue" if mean >= 1 else "tab:red" for mean in means]
    axes.barh(labels, [mean - 1 for mean in means], left=1, height=0.7, color=colors)
    axes.hlines(range(len(labels)), lows, highs, color="black", linewidth=0.8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    ticks = [0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 5, 10]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.minorticks_off()
    axes.set(xlim=(min(1, *lows) / 1.1, max(1, *highs) * 1.1), ylim=(len(labels) - 0.4, -0.6))
    axes.secondary_yaxis("right").set_yticks(range(len(means)), [f"{m:.2f}x" for m in means])
    axes.set_xlabel(
        "Kiln's speed over the fastest peer's: geometric mean, and range\n"
        f"One thread of {board.cpu}, {isa}"
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
