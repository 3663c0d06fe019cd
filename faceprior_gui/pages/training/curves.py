"""Drawing the curves that models record as they train."""

import numpy as np

from faceprior.diagnostics.model import ModelDiagnostics
from faceprior.diagnostics.training import setting_text
from faceprior.models.curves import History, title
from faceprior_gui.pages.inside.marks import dotted_curve
from faceprior_gui.plots.canvas import Canvas

SETTINGS = {
    "n_components": "Components, L",
    "n_views": "Views, c",
    "tau": "Strength of the loadings' prior, τ",
    "nu": "Strength of the noise's prior, ν",
    "dim": "Principal components",
}


def lengths(history: History) -> list[tuple[str, int]]:
    """Changes whenever a live curve has grown."""
    return [(stage, sum(map(len, curves.values()))) for stage, curves in history.items()]


def titled(name: str) -> str:
    return SETTINGS.get(name) or title(name)


def draw_search(plot: Canvas, model: ModelDiagnostics, setting: str) -> None:
    """The values that a model tried. They are evenly spaced, since some are not numbers."""
    (values, errors) = zip(*model.record.sweeps[setting], strict=True)
    chosen = model.record.settings.get(setting)
    plot.set_axes(titled(setting), "Error on training people left out")
    dotted_curve(plot, np.arange(len(values)), errors, "held-out", "")
    plot.series.clear()
    plot.record(setting, value=[str(value) for value in values], error=errors)
    plot.set_ticks({at: setting_text(v) for at, v in enumerate(values)})
    plot.set_range((-0.3, len(values) - 0.7))
    if chosen in values:
        plot.line(x=values.index(chosen), name="Chosen")
