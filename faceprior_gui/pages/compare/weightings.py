"""Joint Bayesian beside its four weightings: their functions, weights, hardest pairs and VR."""

from functools import partial

import numpy as np

from faceprior.diagnostics.bootstrapping import (
    DIMS,
    FORMS,
    JB,
    TITLES,
    WEIGHTED,
    Course,
    compare_weightings,
    picked_pair,
    weighting_curves,
    weightings_finding,
)
from faceprior.diagnostics.findings import Finding, signed
from faceprior.models.diagnostics import Iteration
from faceprior_gui import theme
from faceprior_gui.pages.compare.view_model import CompareViewModel
from faceprior_gui.pages.inside.marks import Drawn, by_step, named, padded, ring
from faceprior_gui.pages.inside.pairs import PairsCard
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.working import Sweep
from faceprior_gui.plots import PlotCard
from faceprior_gui.plots.legend import Key, Legend
from faceprior_gui.widgets import Choice, Segmented, Slider, column, row

LIGHTEST = 1e-3  # lighter pairs are drawn at this weight
PAIRS = {
    "matched": "Each method's lowest score for two training photos of one person.",
    "mismatched": "Each method's highest score for two people in training.",
    "heaviest": "The matched pair that each weights most, of those recorded, with its weight.",
}
AUTOMATIC: dict[int | None, str] = {None: "Automatic"}
FITTING = Finding("Fitting JB, and then each weighting…")
FITS = 1 + len(FORMS) * len(WEIGHTED)


class WeightingsSection(Section[CompareViewModel]):
    """The plots share one legend. The lower row shows the form and the iteration that are chosen."""

    def build(self) -> None:
        hint = "A confusing pair's weight grows by 1 + ξ."
        self.functions = PlotCard(
            "Weighting functions", hint, "Distance or confusion (1 is typical)", "ξ", log_y=True
        )
        self.courses = {
            form: PlotCard(title, "VR on the test people.", "Iteration", "VR (%)")
            for form, title in FORMS.items()
        }
        hint = "Of the matched training pairs. JB's are all 1."
        self.weights = PlotCard("Weights given", hint, "Pairs, heaviest first (%)", "Weight", log_y=True)
        self.hardest = PairsCard(self.state, "Hardest pairs", PAIRS["matched"])
        self.kind = Segmented({kind: kind.capitalize() for kind in PAIRS})
        self.hardest.add_tool(self.kind)
        self.form, self.iteration, self.keys = Segmented(FORMS), Slider("Iteration", [0], text=str), Legend()
        self.iteration.setFixedWidth(200)
        self.dim = Choice("Principal components", AUTOMATIC)
        self.dim.changed.connect(lambda: self._start())
        self.sweep, self._drawn, self._listed = Sweep(self.vm), Drawn(), Drawn(themed=False)
        self._found: list[Course] = []
        self._started = 0  # times
        for form, card in self.courses.items():
            card.plot.clicked.connect(partial(self._pick, form))
        for card in (cards := [self.functions, *self.courses.values(), self.weights]):
            card.plot.keys.hide()
        self.keys.toggled.connect(partial(self._hide_series, cards))
        self.vm.watch(self.form.changed, self.iteration.changed, self.kind.changed)
        above = row(*((card, 1) for card in cards[:3]))
        below = row((self.weights, 10), (self.hardest, 21))
        self.setLayout(
            column(
                (above, 1),
                row(self.form, self.iteration, (self.keys, 1), named("Dimensions", self.dim)),
                (below, 1),
                gap=theme.NEAR,
            )
        )

    def refresh(self) -> None:
        run = self.state.run
        if self.vm.evaluation_or_empty("JB beside its weightings") is None or run is None:
            return
        if self.sweep.run is not run:
            self._found = []
            self.dim.set_options(AUTOMATIC)
            if self.sweep.may_start_unasked(run.settings):
                self._start()
        found = self._found
        if len(found) < FITS and not self.sweep.running:
            if obstacle := self.sweep.obstacle:
                self.vm.show_empty(obstacle)
            else:
                offer = "This fits JB and its four weightings in both forms, and tests every iteration."
                self.vm.show_empty(offer, ("Compare them", self._start))
            return
        self.vm.say(weightings_finding(found, self.dim.value is None) if found else FITTING)
        if found:
            own = found[0].own_dim
            self.dim.set_options(AUTOMATIC | {own: f"{own}, JB's own"} | {d: str(d) for d in DIMS if d < own})
        steps = max((len(course.vr) for course in found), default=1)
        if self._listed.changed(steps):
            self.iteration.set_values(range(steps))
            self.iteration.set_value(steps - 1)
        if self._drawn.changed(self._started, len(found), self.form.value, self.iteration.value):
            self._draw_functions()
            for form, card in self.courses.items():
                self._draw_courses(card, form)
            self._draw_weights()
        self._show_hardest()

    def _draw_functions(self) -> None:
        x, curves = weighting_curves()
        self.functions.plot.erase()
        self.keys.keys.clear()
        self.keys.add(JB, Key("dashed", (self.vm.colour(JB),)))
        for method, values in curves.items():
            self.functions.plot.curve(x, values, self.vm.colour(method), TITLES[method])
            self.keys.add(TITLES[method], Key("line", (self.vm.colour(method),)))
        self.keys.switches = set(self.keys.keys)

    def _draw_courses(self, card: PlotCard, form: str) -> None:
        """Both forms have one scale."""
        plot, own = card.plot, [course for course in self._found if course.form == form]
        if not own:
            card.show_empty("Fitting…")
            return
        jb, steps = self._found[0], np.arange(len(own[0].vr))
        plot.erase()
        plot.set_axes("Iteration", "VR (%)")
        card.set_text(hint=f"Test people, {100 * jb.far:g}% FAR. A ring marks the one kept.")
        plot.curve(steps, np.full(len(steps), 100 * jb.vr[0]), self.vm.colour(JB), JB, dashed=True, width=1.5)
        for order, course in enumerate(own):
            colour = self.vm.colour(course.method)
            by_step(plot, 100 * course.vr, colour, course.title)
            marker = ring(plot, course.kept, 100 * course.vr[course.kept], f"{course.title}, kept", colour)
            marker.setSize(10 + 4 * order)  # so that rings at one place are all seen
        if form == self.form.value:
            plot.as_cursor(plot.line(x=self.iteration.value, colour="faint"))
        rates = 100 * np.concatenate([course.vr for course in self._found])
        plot.set_range((-0.6, steps[-1] + 0.6), padded(rates, 0.15, 0.15), padding=0)

    def _iterations(self, number: int | None = None) -> dict[str, Iteration]:
        """By method, an iteration of the chosen form: by default, the chosen one."""
        number = self.iteration.value if number is None else number
        own = (course for course in self._found if course.form == self.form.value)
        return {course.method: course.record.iterations[number] for course in own if course.record}

    def _draw_weights(self) -> None:
        plot, iterations, top = self.weights.plot, self._iterations(), 2.0
        if not iterations:
            self.weights.show_empty("Fitting…")
            return
        self.weights.figure_title = (
            f"Weights at iteration {self.iteration.value}, {FORMS[self.form.value].lower()}"
        )
        plot.erase()
        plot.curve([0, 100], [1, 1], self.vm.colour(JB), JB, dashed=True, width=1.5)
        for method, iteration in iterations.items():
            weights = np.sort(iteration.sample.weights[iteration.sample.same])[::-1].clip(LIGHTEST)
            plot.curve(np.linspace(0, 100, len(weights)), weights, self.vm.colour(method), TITLES[method])
            top = max(top, weights[0], 1 / weights[-1])
        plot.set_range((0, 100), None if top > 2 else (0.5, 2))

    def _show_hardest(self) -> None:
        run, kind, shown = self.state.run, self.kind.value, self._iterations()
        assert run is not None
        if shown and kind != "heaviest":
            shown = {JB: next(iter(self._iterations(0).values())), **shown}
        rows, captions = np.empty((len(shown), 2), int), []
        for place, (method, iteration) in enumerate(shown.items()):
            rows[place], score, weight = picked_pair(iteration, kind)
            number = f"×{weight:.3g}" if kind == "heaviest" else signed(score)
            captions.append((f"{TITLES.get(method, 'Unweighted')}  {number}", self.vm.colour(method)))
        self.hardest.set_text(hint=PAIRS[kind])
        self.hardest.show_pairs(run.train_rows[rows], "Fitting…", captions=captions)

    def _hide_series(self, cards: list[PlotCard]) -> None:
        for card in cards:
            card.plot.keys.hidden = set(self.keys.hidden)
            card.plot.hide_series()

    def _start(self) -> None:
        assert self.state.study is not None and self.state.run is not None
        self._found, self._started = [], self._started + 1
        self.sweep.begin(
            partial(compare_weightings, self.state.study, self.state.run, self.dim.value), self._found.append
        )

    def _pick(self, form: str, x: float, y: float) -> None:
        self.form.set_value(form)
        self.iteration.set_value(x)
        self.vm.invalidate()
