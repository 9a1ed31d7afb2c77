"""Pictures of an evaluation."""

import os

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scriptid.storage import filesystem
from scriptid.training.evaluation.metrics import Evaluation

COLOUR = "#2b6cb0"


def save_charts(evaluation: Evaluation, out: str | os.PathLike[str]) -> None:
    """Write `accuracy.png`, `confusion.png` and `calibration.png` into the folder `out`."""
    storage, folder = filesystem(os.fspath(out))
    storage.makedirs(folder, exist_ok=True)
    side = max(5, 2 + len(evaluation.scripts) / 4)
    charts = {
        "accuracy": (_draw_accuracy, (6, side)),
        "confusion": (_draw_confusion, (side + 1, side)),
        "calibration": (_draw_calibration, (5, 5)),
    }
    for name, (draw, size) in charts.items():
        figure = Figure(size, layout="constrained")
        draw(figure.subplots(), evaluation)
        with storage.open(f"{folder}/{name}.png", "wb") as file:
            figure.savefig(file, format="png", dpi=110)


def _draw_accuracy(axes: Axes, evaluation: Evaluation) -> None:
    names = [f"{script} ({tally.count})" for script, tally in evaluation.scripts.items()]
    bars = axes.barh(names, [100 * t.accuracy for t in evaluation.scripts.values()], color=COLOUR)
    axes.bar_label(bars, fmt="%.0f", padding=3)
    axes.set(xlim=(0, 108), xlabel="% right", title="Accuracy by script (rows)")
    axes.set_ylim(len(names) - 0.4, -0.6)


def _draw_confusion(axes: Axes, evaluation: Evaluation) -> None:
    """Draw how often each label got each answer. The shade is the share of the label's rows."""
    rows = evaluation.confusion
    columns = [*rows, *sorted({script for row in rows.values() for script in row} - {*rows})]
    counts = np.array([[row.get(script, 0) for script in columns] for row in rows.values()])
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for y, x in zip(*counts.nonzero(), strict=True):
        ink = "white" if shares[y, x] > 0.5 else "black"
        axes.text(x, y, str(counts[y, x]), color=ink, ha="center", va="center", size=8)
    axes.set_xticks(range(len(columns)), columns, rotation=90)
    axes.set_yticks(range(len(rows)), [*rows])
    axes.set(xlabel="answer", ylabel="label", title="Confusion")


def _draw_calibration(axes: Axes, evaluation: Evaluation) -> None:
    """Draw how often answers of each confidence are right. Honest ones lie on the diagonal."""
    bins = evaluation.calibration.values()
    axes.plot((0, 1), (0, 1), ":", color="gray")
    axes.plot([t.confidence for t in bins], [t.accuracy for t in bins], "o-", color=COLOUR)
    for tally in bins:
        place = (tally.confidence, tally.accuracy)
        axes.annotate(str(tally.count), place, (4, -12), textcoords="offset points")
    title = f"Calibration (mean gap {evaluation.calibration_error:.3f})"
    axes.set(xlabel="confidence", ylabel="share right", title=title)
