"""An experiment's results, as tables and figures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

import matplotlib as mpl
import numpy as np

from faceprior.base.files import replacing
from faceprior.data.tables import write_csv
from faceprior.evaluation.metrics.assessment import Assessment
from faceprior.evaluation.metrics.intervals import Estimate
from faceprior.evaluation.reporting import charts
from faceprior.evaluation.reporting.export import write_latex
from faceprior.evaluation.reporting.tables import Cell, ResultTable, kept_text, metric_title
from faceprior.evaluation.results import Evaluation

EER = "EER (%)"
_LAST = ", last iteration"
_BARS: dict = {"edgecolor": "white", "linewidth": 0, "zorder": 2}


@dataclass(frozen=True)
class Panel:
    """One table and its figure: at each value of something, a result for each series."""

    AVERAGE: ClassVar[str] = "Average"  # a value that the table has, and the figure leaves out

    title: str
    varied: str
    results: dict[str, dict[str, Estimate]]  # value -> series -> result
    note: str = ""
    quantity: str = EER
    ordered: bool = True  # whether lines between the values mean anything
    is_wide: bool = False  # whether the table has a row for each series, and not for each value
    remarks: dict[tuple[str, str], str] = field(default_factory=dict)  # by value and series

    @property
    def series(self) -> list[str]:
        return list(next(iter(self.results.values())))

    @property
    def scale(self) -> int:
        return 100 if self.quantity.endswith("(%)") else 1

    def table(self) -> ResultTable:
        cells = [[self._cell(value, name) for name in self.series] for value in self.results]
        names, header = list(self.results), [self.varied, *self.series]
        if self.is_wide:
            names, header = self.series, [self.varied, *names]
            cells = list(map(list, zip(*cells, strict=True)))
        notes = [self.note] if self.note else []
        if any(result.interval for row in self.results.values() for result in row.values()):
            notes.append("Ranges are 95% intervals from resampling the people tested.")
        rows = [[Cell(name), *row] for name, row in zip(names, cells, strict=True)]
        return ResultTable(f"{self.title}: {self.quantity}", header, rows, notes)

    def _cell(self, value: str, series: str) -> Cell:
        """Beside an average, the other cells are kept short."""
        result, remark = self.results[value][series], self.remarks.get((value, series), "")
        text = f"{self.scale * result.value:.1f}"
        if self.AVERAGE in self.results and value != self.AVERAGE:
            return Cell(text, "(kept 0)" if "iteration 0" in remark else "")
        ends = "–".join(f"{self.scale * end:.1f}" for end in result.interval or ())
        return Cell(text, f"{ends and f'({ends})'} {remark}".strip())

    def svg(self) -> str:
        rows = {value: row for value, row in self.results.items() if value != self.AVERAGE}
        places, are_lines = np.arange(len(rows)), self.ordered and len(rows) > 1
        kept = [name for name in self.series if not name.endswith(_LAST)]
        width = 0.8 / len(self.series)
        with mpl.rc_context(charts.STYLE):
            axes = charts.new_axes(self.varied, self.quantity)
            for index, name in enumerate(self.series):
                values = [self.scale * row[name].value for row in rows.values()]
                dash, shade = divmod(kept.index(name.removesuffix(_LAST)), len(charts.COLOURS))
                look: dict = {"label": name, "color": charts.COLOURS[shade]}
                look["alpha"] = 1 if name in kept else 0.4
                if are_lines:
                    style = charts.DASHES[dash % len(charts.DASHES)]
                    axes.plot(places, values, marker="o", linestyle=style, **look)
                else:
                    bars = places - 0.4 + width * (index + 0.5)
                    axes.barh(bars, values, width, hatch="///" * dash, **_BARS, **look)
            if are_lines:
                axes.set_xticks(places, rows)
            else:
                axes.set(xlabel=self.quantity, ylabel=self.varied, ylim=(len(places) - 0.5, -0.5))
                axes.set_yticks(places, rows)
            axes.set_title(self.title)
            height = 0 if are_lines else 0.07 * len(rows) * len(self.series)
            return charts.finished(axes, self.title, self.note, height).svg


Results = list[Panel | ResultTable]  # a table alone, such as a paired test, has no figure


def panel_of(
    title: str, varied: str, rows: Mapping[str, Mapping[str, Assessment]], metric: str, note: str = ""
) -> Panel:
    """One metric of each assessment. A series that kept an earlier iteration says so, and adds its last."""
    early = {name for row in rows.values() for name, found in row.items() if found.stopped_early}
    results, remarks = dict[str, dict[str, Estimate]](), {}
    for value, row in rows.items():
        results[value] = {}
        for name, found in row.items():
            results[value][name], remarks[value, name] = found.figures[metric], kept_text(found)
            if name in early:
                results[value][name + _LAST] = (found.last_iteration or found).figures[metric]
    quantity = {"cross_eer": "EER", "vr": "VR"}.get(metric) or metric_title(metric)
    return Panel(title, varied, results, note, f"{quantity} (%)", remarks=remarks)


def context_of(evaluation: Evaluation) -> str:
    """What a table's reader must know of the test behind it."""
    setup = evaluation.setup
    folds = f"{setup.folds} {'fold' if setup.folds == 1 else 'folds'} of {setup.protocol}"
    return " ".join([f"Tested on {setup.test_people:,} people of {setup.dataset}, in {folds}.", *setup.notes])


def tables_of(results: Results) -> list[ResultTable]:
    tables = (result.table() if isinstance(result, Panel) else result for result in results)
    return [table for table in tables if table.rows]


def write_results(name: str, results: Results, folder: Path) -> None:
    """NAME.tex with every table, NAME.csv with their numbers, and NAME-1.svg and so on."""
    panels = [result for result in results if isinstance(result, Panel)]
    rows = (
        [panel.title, panel.varied, value, series, panel.quantity]
        + [panel.scale * number for number in (result.value, *(result.interval or ()))]
        + ([] if result.interval else ["", ""])
        + [panel.remarks.get((value, series), "").strip("()")]
        for panel in panels
        for value, row in panel.results.items()
        for series, result in row.items()
    )
    header = ["table", "varied", "at", "series", "quantity", "value", "low", "high", "remark"]
    write_csv(folder / f"{name}.csv", header, rows)
    write_latex(tables_of(results), folder / f"{name}.tex")
    for number, panel in enumerate(panels, 1):
        with replacing(folder / f"{name}-{number}.svg") as draft:
            draft.write_text(panel.svg(), encoding="utf-8", errors="replace")
