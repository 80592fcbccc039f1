"""Figures 3 to 5 as SVG, drawn from the tables."""

import io
from collections.abc import Sequence

import numpy as np

from cr_refiner.errors import needs_extra
from cr_refiner.evaluation.queries import AXES
from cr_refiner.evaluation.report.tables import DEPTHS, Row, Table
from cr_refiner.evaluation.running.experiments import POOLS

with needs_extra("reports", "The HTML report"):
    from matplotlib import rc_context
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLORS = {
    "caption": "#0072b2",
    "cirevl": "#cc79a7",
    "pic2word": "#e69f00",
    "edited-caption": "#56b4e9",
    "ours": "#009e73",
}
_VERIFIED = {
    "full": "Full method",
    "full-balanced": "− unbalanced solver",
    "full-no-prior": "− prior",
    "preset": "− verifier",
}
_UNVERIFIED = {"preset": "No verifier", "preset-balanced": "− unbalanced solver", "unbalanced": "− prior"}


def recall_figure(recall: Table, hard: Table) -> str:
    figure, axes = _plot("K, the rooms returned", "R@K", DEPTHS)
    for row in recall.rows:
        _line(axes, row, [(k, f"R@{k}") for k in DEPTHS])
    if bases := [
        row.cells["R@1"].value for row in hard.rows if row.method in _COLORS and row.method != "ours" and row.cells
    ]:
        axes.axhline(max(bases), color="#555555", linestyle=":", label="Best retriever's R@1\non hard subsets")
    return _with_legend(figure)


def pipeline_figure(pipeline: Table) -> str:
    figure, axes = _plot("K, the rooms reranked", "R@1", POOLS)
    for row in pipeline.rows:
        _line(axes, row, [(k, f"K={k}") for k in POOLS])
        if alone := row.cells.get("Alone"):
            label = row.label if row.method == "ours" else None
            axes.axhline(alone.value, color=_COLORS[row.method], linestyle="--", linewidth=1.2, label=label)
    return _with_legend(figure)


def ablation_figure(ablation: Table) -> str:
    """With no model, the components are dropped from the method without its verifier."""
    rows = {row.method: row for row in ablation.rows}
    labels = _VERIFIED if all(rows[method].cells for method in _VERIFIED) else _UNVERIFIED
    cells = [[rows[method].cells.get(axis) for axis in AXES] for method in labels]
    values = np.array([[cell.value if cell else np.nan for cell in row] for row in cells])
    change = values - values[0]
    reach = max(0.05, float(np.abs(np.nan_to_num(change)).max()))
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    _heatmap(left, values, "R@1", "Greens", (0, 1), "{:.2f}")
    _heatmap(right, change, "Change in R@1", "RdBu_r", (-reach, reach), "{:+.2f}")
    left.set_yticks(range(len(labels)), list(labels.values()))
    return _svg(figure)


def _plot(across: str, up: str, ticks: Sequence[int]) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel=across, ylabel=up, ylim=(-0.02, 1.02))
    axes.set_xticks(ticks, [f"{k:,}" for k in ticks])
    axes.minorticks_off()
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _line(axes: Axes, row: Row, points: Sequence[tuple[int, str]]) -> None:
    if found := [(k, row.cells[column]) for k, column in points if column in row.cells]:
        ks, color = [k for k, _ in found], _COLORS[row.method]
        axes.plot(ks, [cell.value for _, cell in found], marker="o", markersize=4, color=color, label=row.label)
        lows, highs = [cell.low for _, cell in found], [cell.high for _, cell in found]
        axes.fill_between(ks, lows, highs, color=color, alpha=0.15, linewidth=0)


def _heatmap(axes: Axes, values: np.ndarray, title: str, colors: str, limits: tuple[float, float], form: str) -> None:
    image = axes.imshow(values, cmap=colors, vmin=limits[0], vmax=limits[1], aspect="auto", interpolation="none")
    for (row, column), value in np.ndenumerate(values):
        if not np.isnan(value):
            dark = np.mean(image.to_rgba(np.array([value]))[0, :3]) < 0.5
            axes.text(column, row, form.format(value), ha="center", va="center", color="white" if dark else "black")
    axes.set_xticks(range(len(AXES)), AXES)
    axes.set_title(title, fontsize=11)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _with_legend(figure: Figure) -> str:
    if figure.axes[0].get_legend_handles_labels()[0]:
        figure.legend(loc="outside right center", frameon=False)
    return _svg(figure)


def _svg(figure: Figure) -> str:
    # With a fixed salt and no date, the same results give the same bytes.
    with rc_context({"svg.hashsalt": "cr-refiner"}), io.StringIO() as file:
        figure.savefig(file, format="svg", metadata={"Date": None})
        return file.getvalue()
