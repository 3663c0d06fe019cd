"""The four weighting functions, and what each does to verification, iteration by iteration."""

from typing import TYPE_CHECKING

import numpy as np

from faceprior.base.arrays import Array
from faceprior.evaluation.assessment import vr_name
from faceprior.models.bootstrapping import HELD_OUT_STAGE
from faceprior.models.weightings import WEIGHTINGS
from faceprior.study.inside.comparing import BOOTSTRAPPED, weighting_curves
from faceprior.study.inside.subject import Subject
from faceprior_gui import theme
from faceprior_gui.jobs import Job
from faceprior_gui.pages.compare.figures import axis_title
from faceprior_gui.pages.inside.marks import Drawn, dotted_curve, nearest, ring
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Segmented, row

if TYPE_CHECKING:
    from faceprior_gui.pages.compare.page import ComparePage


class WeightingsSection(Section["ComparePage"]):
    page: "ComparePage"
    shows_two_runs = True

    def build(self) -> None:
        self.functions = PlotCard(
            "The four weightings",
            "Each iteration multiplies the weight of a confusing pair by 1 + ξ.",
            "The pair's distance, or its faces' confusion (1 is typical)",
            "ξ",
            log_y=True,
            empty="",
        )
        hint = "On training people left out; a ring marks the iteration kept. Click a point for its pairs."
        self.iterations, self.figure = (
            PlotCard("", hint, "Iteration", "VR (%)"),
            Segmented({"vr": "VR", "eer": "EER"}),
        )
        self.iterations.add_tool(self.figure)
        self.iterations.plot.x_axis.whole = True
        self.iterations.plot.clicked.connect(self._pick)
        self._curves: tuple[Array, dict[str, Array]] | None = None
        self._functions_drawn, self._drawn, self._job = Drawn(), Drawn(), Job(self)
        self._job.start(weighting_curves, self._keep)  # it imports SciPy
        self.page.watch(self.figure.changed, self.state.stepped)
        self.setLayout(row((self.functions, 9), (self.iterations, 11)))

    def refresh(self) -> None:
        state = self.state
        if self._curves and self._functions_drawn.changed():
            self.functions.plot.erase()
            for name, values in self._curves[1].items():
                self.functions.plot.curve(
                    self._curves[0], values, theme.method_series(f"bjb-{name}"), WEIGHTINGS[name]
                )
        verifiers = (
            state.run.verifiers.values()
            if state.run
            else state.opened_model[1:]
            if state.opened_model
            else ()
        )
        subjects = [Subject(verifier) for verifier in verifiers if verifier.method in BOOTSTRAPPED]
        step = state.training.step if state.training.running else None
        live = (
            state.live.get(step.subject, {}).get(HELD_OUT_STAGE, {}).get(self.figure.value, [])
            if step
            else []
        )
        if self._drawn.changed(
            subjects, self.page.other_run, self.figure.value, len(live), step is None, state.settings
        ):
            self._draw_iterations(subjects, {step.subject: live} if step and live else {})

    def _draw_iterations(self, subjects: list[Subject], live: dict[str, list[float]]) -> None:
        card, figure = self.iterations, self.figure.value
        card.set_text(f"{figure.upper()} by iteration")
        judged = [subject for subject in subjects if subject.model.held_out_ and subject.method not in live]
        if not (judged or live):
            too_few = "Too few people to leave any out. Train on more people to see this.", None
            card.show_empty(
                *too_few if subjects else self.page.how_to_get("each iteration's gain", *BOOTSTRAPPED)
            )
            return
        card.plot.erase()
        name = vr_name(judged[0].model.held_out_far_) if judged and figure == "vr" else None
        card.plot.set_axes("Iteration", axis_title(name) if name else f"{figure.upper()} (%)")
        self._points: list[tuple[int, float, str]] = []
        for subject in judged:
            values, kept = 100 * subject.model.held_out_[figure], subject.model.chosen_iteration_
            colour = theme.method_series(subject.method)
            dotted_curve(card.plot, np.arange(len(values)), values, colour, subject.method)
            ring(card.plot, kept, values[kept], f"{subject.method}, kept", colour)
            self._points += [(at, value, subject.method) for at, value in enumerate(values)]
            if (other := self.page.other_subject(subject.method)) and other.model.held_out_:
                values = 100 * other.model.held_out_[figure]
                card.plot.curve(
                    np.arange(len(values)),
                    values,
                    colour,
                    self.page.earlier(other.method),
                    dashed=True,
                    width=1,
                )
        for method, so_far in live.items():
            dotted_curve(
                card.plot, np.arange(len(so_far)), 100 * np.array(so_far), theme.method_series(method), method
            )

    def _keep(self, curves: tuple[Array, dict[str, Array]]) -> None:
        self._curves = curves
        self.page.invalidate()

    def _pick(self, x: float, y: float) -> None:
        if self._points:
            iterations, values, methods = zip(*self._points, strict=True)
            index = nearest(self.iterations.plot, np.column_stack([iterations, values]), x, y)
            self.state.choose_method(methods[index])
            self.page.open_section("Hard pairs")
            self.page.section.wanted_iteration = iterations[index]
