"""ROC and DET curves, on which a click or the slider chooses a threshold."""

import numpy as np
from numpy.typing import ArrayLike

from faceprior.base.arrays import Array
from faceprior.diagnostics.comparing import differing
from faceprior.diagnostics.errors import OperatingPoint, normal_deviates
from faceprior.diagnostics.findings import short, signed
from faceprior.evaluation.metrics.rates import Curve
from faceprior.evaluation.results import Evaluation
from faceprior_gui import theme
from faceprior_gui.pages.compare.view_model import CompareViewModel
from faceprior_gui.pages.inside.marks import Drawn, nearest, padded, ring
from faceprior_gui.plots import PlotCard
from faceprior_gui.widgets import Segmented, Slider

FIRST_FAR = 0.01  # among the pairs that have both faces
DET_TICKS = np.array([0.00001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8])
STOPS = 40  # of the slider in each decade
FACELESS = " A pair without a face is an error at every threshold."
READINGS = {
    "ROC": "A higher curve is better. Click a curve to see its errors at that threshold.",
    "DET": "A lower curve is better. Click a curve to see its errors at that threshold.",
}


class RocCard(PlotCard):
    def __init__(self, vm: CompareViewModel) -> None:
        super().__init__("", READINGS["ROC"], "False accept rate (%)", "Verification rate (%)")
        self.vm, self.kind, self._drawn = vm, Segmented(list(READINGS)), Drawn()
        self.slider = Slider("False accept rate", [FIRST_FAR], text=lambda far: f"{100 * far:.3g}%")
        self.far: float | None = None  # until the user chooses
        self.add_tool(self.kind)
        self.body.addWidget(self.slider)
        self.slider.changed.connect(self._set_far)
        self.plot.clicked.connect(self._pick)
        vm.watch(self.kind.changed)

    def draw(self, evaluation: Evaluation, method: str) -> OperatingPoint:
        """Give the chosen point of the method's curve."""
        run, other = self.vm.state.run, self.vm.other_run
        if self._drawn.changed(evaluation, method, other, self.kind.value):
            earlier = differing(run, other).get(method) if run and other else None
            self._draw_curves(evaluation, method, earlier.curve if earlier else None)
            self.figure_title = f"{self.kind.value} curves"
        curve = evaluation.assessments[method].curve
        far = curve.far[0] + (1 - curve.far[0]) * FIRST_FAR if self.far is None else self.far
        far = max(far, self._least[0])  # few pairs cannot measure a small rate
        point = OperatingPoint.at(curve, far)
        self.plot.move_data(self._marker, *self._placed(point.far, point.vr))
        self.point, self.target = point, float(far)
        self.slider.set_value(far)
        threshold = f", at a score of {signed(point.threshold, 2)}" if np.isfinite(point.threshold) else ""
        self.set_text(
            f"{short(method)}{threshold}",
            READINGS[self.kind.value] + FACELESS * bool(evaluation.setup.faceless),
        )
        return point

    def _draw_curves(self, evaluation: Evaluation, method: str, earlier: Curve | None) -> None:
        plot, setup = self.plot, evaluation.setup
        decades = int(np.clip(np.log10(setup.mismatched_pairs), 1, 5))
        self._least = 10.0**-decades, float(np.clip(0.5 / setup.matched_pairs, 1e-4, 0.01))
        self.slider.set_values(np.geomspace(self._least[0], 1, STOPS * decades + 1))
        self._curves = {name: assessment.curve for name, assessment in evaluation.assessments.items()}
        plot.erase()
        self._draw_axes()
        for name, curve in self._curves.items():
            self._draw_curve(curve, name, name, is_chosen=name == method)
        if earlier:
            self._draw_curve(earlier, method, self.vm.earlier(method), is_chosen=True)
        self._marker = ring(plot, *self._placed(FIRST_FAR, 1))

    def _draw_axes(self) -> None:
        plot, least_far = self.plot, self._least[0]
        lowest = min(OperatingPoint.at(curve, least_far).vr for curve in self._curves.values())
        if self.kind.value == "ROC":
            plot.set_axes("False accept rate (%)", "Verification rate (%)", log_x=True)
            plot.set_ticks({10.0**-power: f"{10.0**-power:g}" for power in range(-2, 4)})
            plot.set_range((100 * least_far, 100), padded([min(100 * lowest, 99), 100], 0.03, 0.03))
        else:
            ticks = dict(
                zip(normal_deviates(DET_TICKS), (f"{100 * rate:g}" for rate in DET_TICKS), strict=True)
            )
            plot.set_axes("False accept rate (%)", "False reject rate (%)")
            plot.set_ticks(ticks, ticks)
            highest = float(np.clip(1.05 - lowest, 0.2, 0.99))
            x, y = normal_deviates([[least_far, 0.6], [self._least[1], highest]])
            plot.set_range(tuple(x), tuple(y))

    def _draw_curve(self, curve: Curve, method: str, name: str, is_chosen: bool) -> None:
        colour = theme.colour(self.vm.colour(name), 1 if is_chosen else 0.75)
        width = 1 if not is_chosen else 2.5 if name == method else 1.5
        x, y = self._placed(curve.far, np.maximum(curve.vr, OperatingPoint.at(curve, self._least[0]).vr))
        item = self.plot.curve(x, y, colour, name, width=width, dashed=name != method)
        item.setZValue(is_chosen)
        thresholds = {"threshold": curve.thresholds} if len(curve.thresholds) else {}
        self.plot.record(name, item, far=curve.far, vr=curve.vr, **thresholds)

    def _placed(self, far: ArrayLike, vr: ArrayLike) -> tuple[Array, Array]:
        """Rates that are too small for the axes lie on their edges."""
        far, vr = np.maximum(far, self._least[0]), np.asarray(vr)
        if self.kind.value == "ROC":
            return 100 * far, 100 * vr
        return normal_deviates(far), normal_deviates(np.maximum(1 - vr, self._least[1]))

    def _set_far(self, far: float) -> None:
        self.far = far
        self.vm.invalidate()

    def _pick(self, x: float, y: float) -> None:
        """Where curves lie on each other, the chosen method stays."""
        names = sorted(
            self._curves.keys() - self.plot.keys.hidden or self._curves,
            key=lambda name: name != self.vm.method,
        )
        fars = np.geomspace(self._least[0], 1, 160)
        vrs = [OperatingPoint.at(self._curves[name], far).vr for name in names for far in fars]
        points = np.column_stack(self._placed(np.tile(fars, len(names)), vrs))
        which, place = divmod(nearest(self.plot, points, x, y), len(fars))
        self._set_far(float(fars[place]))
        self.vm.state.choose_method(names[which])
