"""The verdict, and the three cards that explain it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGridLayout

from faceprior.base.arrays import Array
from faceprior.diagnostics.findings import signed
from faceprior.faces.alignment import grey
from faceprior.verification.verdict import BOUND, Verdict, percent
from faceprior.verification.verifier import Verifier
from faceprior_gui import theme
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.legend import Key
from faceprior_gui.widgets import Card, Slider, Table, column, label, row, set_tip, set_toned

NOTES = 3  # that the card has room for
HEADLINES = {"same": "Same person", "different": "Different people", "inconclusive": "Inconclusive"}
TONES = {"same": "matched", "different": "mismatched", "inconclusive": "muted"}


def ratio_of(verdict: Verdict) -> str:
    """A capped ratio is marked as the bound that it is."""
    return ("≥ " if verdict.log10_lr > 0 else "≤ ") * verdict.capped + signed(verdict.log10_lr, 2)


def _odds(log10_odds: float) -> str:
    times = f"{float(f'{10 ** abs(log10_odds):.1g}'):,.0f}"
    return f"{times} : 1" if log10_odds > 0 else f"1 : {times}"


class VerdictCard(Card):
    def __init__(self) -> None:
        super().__init__()
        self.verdict: Verdict | None = None
        self.headline, self.ratio = label(role="display"), label(role="strong", tone="muted")
        self.sentence = label(wrap=True)
        self.errors = label(role="caption", tone="muted", wrap=True)
        self.notes = label(role="caption", tone="warning", wrap=True)
        odds = [np.log10(m * 10**n) for n in range(6) for m in (1, 2, 5)] + [6]
        self.prior = Slider("Prior odds", [*(-x for x in odds[:0:-1]), *odds[:10]], 0, _odds)
        self.prior.setToolTip("The odds of one person against two, before looking at the faces")
        self.bound = Slider("Bound", np.arange(0, 31) / 10, BOUND, "{:.1f}".format)
        self.probability = label(role="strong", wrap=True)
        self.prior.changed.connect(self._write)
        self.bound.changed.connect(self._write)
        words = column(self.sentence, self.errors, self.notes, gap=theme.TIGHT + 2)
        sliders = QGridLayout()
        sliders.setSpacing(theme.TIGHT)
        meaning = label("Least |log₁₀ LR| for a verdict", "caption", "muted", wrap=True)
        for at, (slider, beside) in enumerate(((self.prior, self.probability), (self.bound, meaning))):
            slider.name.setMinimumWidth(72)
            slider.reading.setMinimumWidth(self.prior.reading.minimumWidth())
            sliders.addWidget(slider, at, 0)
            sliders.addWidget(beside, at, 1)
            sliders.setColumnStretch(at, 5 - at)
        for part in (row(self.headline, None, self.ratio), words):
            self.body.addLayout(part)
        self.body.addStretch()
        self.body.addLayout(sliders)

    def show_verdict(self, verdict: Verdict, notes: list[str]) -> None:
        self.verdict = verdict
        self.errors.setText(verdict.errors_sentence)
        notes = [*verdict.notes, *notes]
        more = [f"Point here for {len(notes) - NOTES} more."] * (len(notes) > NOTES)
        self.notes.setText(" ".join([*notes[:NOTES], *more]))
        set_tip(self.notes, "\n".join(notes) if more else "")
        self._write()

    def show_message(self, headline: str, text: str) -> None:
        self.verdict = None
        set_toned(self.headline, headline, "muted")
        self.sentence.setText(text)
        for each in (self.ratio, self.errors, self.notes, self.probability):
            each.clear()

    def _write(self) -> None:
        if self.verdict:
            self.verdict = verdict = replace(self.verdict, bound=self.bound.value)
            set_toned(self.headline, HEADLINES[verdict.verdict], TONES[verdict.verdict])
            self.ratio.setText(f"log₁₀ LR {ratio_of(verdict)}")
            self.sentence.setText(verdict.sentence)
            chance = percent(verdict.posterior(self.prior.value))
            self.probability.setText(f"Chance of one person: {chance}")


class ScoreCard(PlotCard):
    def __init__(self) -> None:
        hint = "This pair among pairs that the model never saw. Poor photos fall near 0."
        empty = "Add two photos to see where they fall."
        super().__init__("Scores", hint, "log₁₀ LR", "Share of pairs", empty=empty)

    def show_scores(self, verifier: Verifier, verdict: Verdict | None) -> None:
        calibration = verifier.calibration
        middles = calibration.uncapped((calibration.edges[1:] + calibration.edges[:-1]) / 2)
        self.plot.erase()
        self.plot.curve(middles, calibration.mismatched, "mismatched", "Two people", fill=True, width=1.5)
        self.plot.curve(middles, calibration.matched, "matched", "One person", fill=True, width=1.5)
        if verdict:
            name = "This pair, capped" if verdict.capped else "This pair"
            self.plot.line(x=verdict.log10_lr, colour="text", name=name, dashed=False)
            self.plot.record(name, **{self.plot.x_axis.name: verdict.log10_lr})
        if verdict and verdict.capped:
            self.plot.line(x=verdict.uncapped, name="Before the cap")
            self.plot.record("Before the cap", **{self.plot.x_axis.name: verdict.uncapped})


class EvidenceCard(PlotCard):
    def __init__(self) -> None:
        hint = "Regions that moved the ratio."
        super().__init__(
            "Evidence", hint, "", "", square=True, empty="Add two photos to see which regions count."
        )
        self.plot.setMinimumWidth(130)
        self.plot.x_axis.hide()
        self.plot.y_axis.hide()
        self.plot.plotItem.layout.setContentsMargins(0, theme.TIGHT, 0, 0)
        self.plot.box.invertY()
        self.plot.box.setDefaultPadding(0)

    def show_maps(self, crops: list[Array], maps: Array) -> None:
        self.plot.erase()
        ends = (theme.colour(meaning, 0.8) for meaning in ("mismatched", "matched"))
        colours = (next(ends), theme.colour("faint", 0), next(ends))
        for number, (crop, values) in enumerate(zip(crops, maps, strict=True)):
            height, width = crop.shape[:2]
            left = number * width * 1.06
            face = pg.ImageItem(grey(crop), levels=(-70, 270), rect=QRectF(left, 0, width, height))
            face.setZValue(-20)
            self.plot.add(face)
            extent = (left, left + width), (0, height)
            self.plot.heatmap(values, "Support", levels=(-1, 1), colours=colours, extent=extent)
        self.plot.keys.keys = {"Same": Key("ramp", colours, "Different")}


class OpinionsCard(Card):
    def __init__(self) -> None:
        super().__init__("Every model's opinion", "Pick one to let it answer. ≥ and ≤ mark a cap.")
        self.table = Table("Opinions")
        self.body.addWidget(self.table)

    def show_opinions(self, opinions: Mapping[str, Verdict | str], answering: str, bound: float) -> None:
        rows, colours = [], []
        for model, opinion in opinions.items():
            name = model.removesuffix(".fpmodel")
            if isinstance(opinion, str):
                rows.append((name, "", opinion))
                colours.append("off")
            else:
                verdict = replace(opinion, bound=bound).verdict
                rows.append((name, ratio_of(opinion), verdict.capitalize()))
                colours.append(TONES[verdict])
        self.table.fill(["Model", "log₁₀ LR", "Verdict"], rows, colours)
        if answering in opinions:
            self.table.choose(list(opinions).index(answering))
