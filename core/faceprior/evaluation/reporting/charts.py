"""The report's figures, as SVG."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator
from scipy.special import ndtr, ndtri

from faceprior.evaluation.reporting.tables import metric_title
from faceprior.evaluation.results import Evaluation
from faceprior.models import curves

COLOURS = ["#4450C7", "#D55E00", "#009E73", "#CC79A7", "#3FA7DC", "#E69F00", "#5F697A"]
DASHES = ["-", "--", ":", "-."]
_DET_TICKS = np.array([0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8])
PERCENT = FuncFormatter(lambda rate, _: f"{100 * rate:g}%")
STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "faceprior",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": "#1B2230",
    "axes.edgecolor": "#AEB5C2",
    "axes.labelcolor": "#1B2230",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.grid": True,
    "grid.color": "#EEF0F4",
    "xtick.color": "#5F697A",
    "ytick.color": "#5F697A",
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 3.5,
}


@dataclass(frozen=True)
class Chart:
    title: str
    reading: str  # one sentence on how to read it
    svg: str


def charts(evaluation: Evaluation) -> dict[str, list[Chart]]:
    """The figures, under their headings."""
    has_sweep = any(found.by_dimension for found in evaluation.assessments.values())
    with mpl.rc_context(STYLE):
        sweep = [_dimensions(evaluation)] if has_sweep else []
        return {
            "Error curves": [_roc(evaluation), _det(evaluation), *sweep],
            "Convergence": list(_convergence(evaluation)),
        }


def _roc(evaluation: Evaluation) -> Chart:
    axes = new_axes("False accept rate", "Verification rate")
    left, bottom = _least_far(evaluation), _lowest_vr(evaluation)
    for name, assessment in evaluation.assessments.items():
        curve = assessment.curve
        axes.plot(np.maximum(curve.far, left / 10), curve.vr, **_line(evaluation, name))
    margin = max(0.04 * (1 - bottom), 1e-4)
    axes.set(xscale="log", xlim=(left, 1), ylim=(max(bottom - margin, 0), 1 + margin / 2))
    axes.xaxis.set(major_formatter=PERCENT, minor_locator=NullLocator())
    axes.yaxis.set_major_formatter(PERCENT)
    mean = " Each is the mean over the folds." if evaluation.setup.folds > 1 else ""
    return finished(
        axes, "ROC", f"A higher curve accepts more matched pairs for the same false accepts.{mean}"
    )


def _det(evaluation: Evaluation) -> Chart:
    axes = new_axes("False accept rate", "False reject rate")
    probit = (lambda rate: ndtri(np.clip(rate, 1e-9, 1 - 1e-9)), ndtr)
    axes.set_xscale("function", functions=probit)
    axes.set_yscale("function", functions=probit)
    for name, assessment in evaluation.assessments.items():
        axes.plot(assessment.curve.far, 1 - assessment.curve.vr, **_line(evaluation, name))
    axes.plot([0, 1], [0, 1], color="#AEB5C2", linewidth=0.8)
    left, bottom = _least_far(evaluation), np.clip(1 / evaluation.setup.matched_pairs, 1e-4, 0.01)
    top = float(ndtr(probit[0](max(1 - _lowest_vr(evaluation), 0.05)) + 0.2))
    axes.set(xticks=_DET_TICKS, yticks=_DET_TICKS)
    axes.set(xlim=(left, 0.8), ylim=(bottom, min(top, 0.95)))
    axes.xaxis.set_major_formatter(PERCENT)
    axes.yaxis.set_major_formatter(PERCENT)
    return finished(axes, "DET", "A lower curve makes fewer errors. It crosses the diagonal at its EER.")


def _dimensions(evaluation: Evaluation) -> Chart:
    title = metric_title(evaluation.headline)
    axes = new_axes("Principal components", title)
    for name, assessment in evaluation.assessments.items():
        if sweep := assessment.by_dimension:
            values = [found.figures[evaluation.headline].value for found in sweep.values()]
            axes.plot(list(sweep), values, marker="o", **_line(evaluation, name))
    axes.yaxis.set_major_formatter(PERCENT)
    return finished(
        axes, "Dimension", f"{title} on the test people, with each method fitted again at each size."
    )


def _convergence(evaluation: Evaluation) -> Iterator[Chart]:
    """A chart for each curve that training drew, with every method that has it."""
    drawn: dict[tuple[str, str], dict[str, list[float]]] = {}
    for name, assessment in evaluation.assessments.items():
        for stage, values in assessment.history.items():
            for quantity, points in values.items():
                if stage != curves.SEARCH and len(points) > 1:
                    drawn.setdefault((stage, quantity), {})[name] = points
    for (stage, key), methods in drawn.items():
        quantity = curves.title(key)
        relative = "likelihood" in key  # in different spaces, only their changes compare
        axes = new_axes("Step", f"Gain in {quantity.lower()}" if relative else quantity)
        for name, points in methods.items():
            start = points[0] if relative else 0
            marker = "o" if len(points) < 30 else None
            axes.plot(np.subtract(points, start), marker=marker, **_line(evaluation, name))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        reading = "From one fit, on training people alone. A flat end has converged."
        yield finished(axes, f"{curves.title(stage)}: {quantity}", reading)


def _least_far(evaluation: Evaluation) -> float:
    """The lowest FAR that a fold's mismatched pairs can show."""
    return float(np.clip(evaluation.setup.folds / evaluation.setup.mismatched_pairs, 1e-5, 0.1))


def _lowest_vr(evaluation: Evaluation) -> float:
    rocs = [assessment.curve for assessment in evaluation.assessments.values()]
    return min(float(np.interp(_least_far(evaluation), curve.far, curve.vr)) for curve in rocs)


def new_axes(x_label: str, y_label: str) -> Axes:
    return Figure(figsize=(5.4, 3.9), layout="constrained").add_subplot(xlabel=x_label, ylabel=y_label)


def _line(evaluation: Evaluation, name: str) -> dict[str, Any]:
    """A method looks the same in every chart."""
    dash, colour = divmod(list(evaluation.assessments).index(name), len(COLOURS))
    return {"label": name, "color": COLOURS[colour], "linestyle": DASHES[dash % len(DASHES)]}


def finished(axes: Axes, title: str, reading: str, height: float = 0) -> Chart:
    """`height` is the least that the axes need, in inches."""
    figure, text = axes.figure, io.StringIO()
    assert isinstance(figure, Figure)
    names = axes.get_legend_handles_labels()[1]
    columns = int(np.clip(72 // (max(map(len, names), default=0) + 6), 1, 4))
    figure.set_figheight(max(3.7, height) + 0.2 * np.ceil(len(names) / columns))
    figure.legend(loc="outside lower center", ncols=columns, columnspacing=1.2)
    figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    svg = text.getvalue()
    return Chart(title, reading, svg[svg.index("<svg") :])
