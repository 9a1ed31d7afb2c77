"""The comparison's tables and plots."""

from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from matplotlib import colormaps
from matplotlib.figure import Figure

from benchmarks.methods.pages import SWEEPS
from benchmarks.methods.papers import PAPERS

COLUMNS = ("seen fonts", "unseen fonts", "real pages", "in Tesseract's scripts", "other books")


def print_tables(results: dict[str, Any]) -> None:
    print("| |", " | ".join(COLUMNS), "| ms a page |")
    for name, scores in results["readers"].items():
        shares = " | ".join(f"{100 * scores[column]:.0f}" for column in COLUMNS)
        print(f"| `{name}` | {shares} | {scores['ms']:.0f} |")
    print("\n| | scripts | unit | reported | two fonts | six fonts |")
    for name, paper in PAPERS.items():
        shares = " | ".join(
            f"{100 * share:.1f}" for share in (paper.reported, *results["papers"][name])
        )
        print(f"| `{name}` | {len(paper.scripts.split())} | {paper.unit} | {shares} |")
    print("\nprofile by its harmonics alone:", *(f"{share:.1%}" for share in results["harmonics"]))
    for name, shares in results["ensembles"].items():
        print(f"{name}: {fmean(shares):.1%} of blocks, deviation {stdev(shares):.1%}")


def plot(results: dict[str, Any], file: Path) -> None:
    """Draw a chart for each sweep, with a line for each method."""
    figure = Figure((10, 6.5), layout="constrained")
    styles = {"default": ("black", "-", 2.5), "tesseract": ("black", ":", 2)}
    for axes, (sweep, (levels, _)) in zip(figure.subplots(2, 2).flat, SWEEPS.items(), strict=True):
        colours = iter(colormaps["tab10"].colors)
        for name, scores in results["readers"].items():
            colour, dashes, width = styles.get(name) or (next(colours), "-", 1.2)
            shares = [100 * scores[f"{sweep} {level}"] for level in levels]
            axes.plot(levels, shares, dashes, color=colour, linewidth=width, marker=".", label=name)
        axes.set(xlabel=sweep, ylabel="% of pages right", ylim=(-2, 102), xticks=levels)
        axes.grid(alpha=0.25)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(file, dpi=100)
