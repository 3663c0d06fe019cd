"""The sweeps over the number of components L and of views c."""

from functools import partial
from weakref import WeakKeyDictionary

import numpy as np

from faceprior.diagnostics.findings import finding_of, short
from faceprior.diagnostics.model import PRIORS, ModelDiagnostics
from faceprior.diagnostics.sweeps import VALUES, Point, sweep_setting
from faceprior.diagnostics.training import search_summary, sweep_summary
from faceprior.evaluation.metrics.intervals import Estimate
from faceprior.verification.verifier import Verifier
from faceprior_gui import theme
from faceprior_gui.pages.inside.chooser import ModelChooser
from faceprior_gui.pages.inside.marks import Drawn, dotted_curve, padded, whiskers
from faceprior_gui.pages.inside.sections import Section
from faceprior_gui.pages.inside.working import Sweep
from faceprior_gui.pages.training.curves import draw_search, titled
from faceprior_gui.pages.training.view_model import TrainingViewModel
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import button, row

TITLES = {"n_components": "How many components?", "n_views": "How many views?"}
SEARCHED = "The values that the model tried for itself; lower is better."
SWEPT = {
    "n_components": "The model fitted again at each L, with 95% intervals. The test people have no say.",
    "n_views": "The model fitted again with images grouped by appearance into c views.",
}


class SizesSection(Section[TrainingViewModel]):
    shows_two_runs = True

    def build(self) -> None:
        self.prior = ModelChooser(self.state, "Prior", PRIORS)
        self.cards = {setting: SizeCard(self.vm, setting) for setting in VALUES}
        self.cards["n_components"].add_tool(self.prior)
        self.vm.watch(self.prior.changed)
        self.setLayout(row(*((card, 1) for card in self.cards.values())))

    def refresh(self) -> None:
        if model := self.prior.refreshed():
            found = [card.draw(model) for card in self.cards.values()]
            self.vm.say(finding_of(*found, otherwise="So far only one L and one c have been tried."))
        else:
            self.vm.show_empty(*self.vm.how_to_get_prior("the sweeps over L and c"))


class SizeCard(PlotCard):
    """Shows the model's own search, until the user asks for the whole sweep."""

    def __init__(self, vm: TrainingViewModel, setting: str) -> None:
        super().__init__(TITLES[setting], SWEPT[setting], titled(setting), "EER (%)")
        self.vm, self.setting, self._drawn = vm, setting, Drawn()
        self.swept: WeakKeyDictionary[Verifier, dict[int, Estimate]] = WeakKeyDictionary()
        self.sweep = Sweep(vm)
        self.start = button("Try all", self._start, "quiet")
        self.add_tool(self.start)

    def draw(self, model: ModelDiagnostics) -> str:
        """Give a sentence on what it shows."""
        self._model, tried, count = model, model.record.sweeps.get(self.setting), len(VALUES[self.setting])
        column = model.view_column if self.setting == "n_views" else ""  # which leaves c no part to play
        is_wanted = model.run and not (tried or column or model.verifier in self.swept)
        if is_wanted and self.sweep.may_start_unasked(model.verifier):
            self._start()
        points = self.swept.get(model.verifier, {})
        other = self.vm.other_model(model.method) if model.run else None
        obstacle = (
            self.sweep.obstacle if model.run else "Open the model's dataset and train, to run this sweep."
        )
        self.start.setVisible(bool(points or tried) and not obstacle and len(points) < count)
        if self._drawn.changed(model, other, len(points), obstacle):
            self.plot.erase()
            self.set_text(hint=SEARCHED if tried and not points else SWEPT[self.setting])
            if points:
                self._draw_sweep(model, other)
            elif tried:
                draw_search(self.plot, model, self.setting)
            elif obstacle:
                self.show_empty(obstacle)
            else:
                why = (
                    f"The column {short(column)} gives the views, so c plays no part."
                    if column
                    else "Training tried one value."
                )
                self.show_empty(f"{why} The sweep fits {count} more models.", ("Run the sweep", self._start))
        return sweep_summary(self.setting, points) if points else search_summary(self.setting, tried or [])

    def _draw_sweep(self, model: ModelDiagnostics, other: ModelDiagnostics | None) -> None:
        plot, values, shown = self.plot, VALUES[self.setting], []
        plot.set_axes(titled(self.setting), "EER on training people left out (%)")
        plot.set_ticks({value: str(value) for value in values})
        for each in (model, other):
            if each and (points := self.swept.get(each.verifier)):
                colour, name, dashed = self.vm.series(model.method, is_earlier=each is other)
                dotted_curve(
                    plot, list(points), [100 * eer.value for eer in points.values()], colour, name, dashed
                )
                intervals = {at: eer.interval or [eer.value] * 2 for at, eer in points.items()}
                ends = np.array([[(at, 100 * end) for end in both] for at, both in intervals.items()])
                whiskers(plot, ends[:, 0], ends[:, 1], theme.colour(colour, 0.35), 3)
                shown += [*ends[..., 1].flat]
        plot.set_range((values[0] - 0.3, values[-1] + 0.3), padded(shown))
        if isinstance(own := model.record.settings.get(self.setting), int):
            plot.line(x=own, name="Its setting")

    def _start(self) -> None:
        assert self.vm.state.study is not None
        points = self.swept.setdefault(self._model.verifier, {})

        def keep(point: Point) -> None:
            points[point[1]] = point[2].figures["eer"]

        self.sweep.begin(partial(sweep_setting, self.vm.state.study, self._model, self.setting), keep)
