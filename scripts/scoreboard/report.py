"""The scores as Markdown and as a chart."""

from pathlib import Path

import matplotlib.pyplot as plt

from kiln_kernels.project.pages import markdown_table

from .results import LIMITS, Score

# Races against other libraries. Of the many sizes of arithmetic, the chart shows one.
_CHARTED = (
    "Activations",
    "Quantized",
    "Arithmetic",
    "Maths",
    "Runtime ops",
    "Norms",
    "Matrix products",
    "Recurrent layers",
)


def _duration(ns: float) -> str:
    scale, unit = next(
        (s, u) for s, u in [(1e6, "ms"), (1e3, "us"), (1, "ns")] if ns >= s or s == 1
    )
    return f"{ns / scale:.4g} {unit}"


def _row(score: Score, limits: list[Score]) -> list[str]:
    share = score.share_of_limit(limits)
    verdict = "met" if score.meets_target else "**missed**"
    return [
        score.job,
        _duration(score.kiln.ns),
        score.rival.name + (" (wrong output)" if score.rival.right is False else ""),
        f"{score.ratio:.2f}",
        f"{score.target:.3g}, {verdict}" if score.target else "",
        f"{share:.0%}" if share else "",
    ]


def markdown(machine: dict[str, str], scores: list[Score]) -> str:
    limits = [score for score in scores if score.section == LIMITS]
    facts = machine | {
        f"Limit: {limit.job}": f"{(limit.flops or limit.bytes) / limit.kiln.ns:.0f} "
        + ("GFLOP/s" if limit.flops else "GB/s")
        for limit in limits
    }
    targeted = [score for score in scores if score.target]
    met = sum(score.meets_target for score in targeted)
    parts = [markdown_table(["Machine", ""], facts.items())]
    parts.append(f"{met} of {len(targeted)} targets are met.")
    header = ["Job", "Kiln", "Fastest rival", "Ratio", "Target", "Share of the limit"]
    for section in dict.fromkeys(score.section for score in scores if score.section != LIMITS):
        rows = (_row(score, limits) for score in scores if score.section == section)
        parts += [f"### {section}", markdown_table(header, rows)]
    return "\n\n".join(parts)


def chart(machine: dict[str, str], scores: list[Score], path: Path) -> None:
    shown = [
        score
        for score in scores
        if score.section.startswith(_CHARTED)
        and not score.rival.name.startswith("Kiln")
        and (score.section != "Arithmetic" or score.job.endswith("n=2048"))
    ]
    figure, axes = plt.subplots(figsize=(9, 0.19 * len(shown) + 0.9), layout="constrained")
    bars = axes.barh(
        [f"{score.job}  vs {score.rival.name.partition(', ')[0]}" for score in shown],
        [score.ratio - 1 for score in shown],
        left=1,
        color=["tab:blue" if score.ratio >= 1 else "tab:red" for score in shown],
    )
    axes.bar_label(bars, [f"{score.ratio:.2f}" for score in shown], padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    axes.set_xticks([1, 1.5, 2, 3, 5, 10], ["1", "1.5", "2", "3", "5", "10"])
    axes.minorticks_off()
    axes.tick_params(labelsize=8)
    ratios = [score.ratio for score in shown]
    axes.set(xlim=(min(1, *ratios) / 1.2, max(ratios) * 1.25), ylim=(len(shown) - 0.3, -0.7))
    axes.set_xlabel(f"Kiln's speed over the fastest peer's, on one thread of {machine['CPU']}")
    figure.savefig(path, dpi=100)
