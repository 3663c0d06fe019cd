"""Lesson 3: the class separation problem, and bootstrapping."""

from functools import partial

import numpy as np

from faceprior.models.bootstrapping.weightings import WEIGHTINGS
from faceprior_gui.lessons.experiments.separation import FACES, Projection, Separation
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.real import separation as real
from faceprior_gui.lessons.sketch import Handle

COLOURS = (0, 3, 2)  # a series for each class
FAR_ENDS = np.array([[[-20], [20]]])
ROW_JITTER = np.linspace(-0.28, 0.28, FACES)


class Picture(Lesson[Separation]):
    text = Text(
        "Can a far class hide two near ones?",
        (
            "The best direction <i>v</i> spreads the classes most, on average. Far pairs rule that "
            "average, so classes 1 and 2 land on each other.",
            Maths("The best direction", r"v=\arg\max_v\;v^{\mathsf{T}}B\,v\;/\;v^{\mathsf{T}}W\,v"),
            "Bootstrapping raises the weight <i>ω</i> of each pair that confuses the model, and fits again:",
            Maths("A confused pair’s weight ω grows by the share ξ", r"\omega\leftarrow\omega\,(1+\xi)"),
            "<i>ξ</i> is the share by which the weight grows. It is 1 in Constant. It is larger for faces "
            "that are often confused in Confusion, and for closer pairs in aPAC and POW.",
            "As printed, only pairs of one class are weighted. Our form weights both kinds, and turns "
            "<i>v</i> faster.",
        ),
        "Step until classes 1 and 2 come apart. Compare the weightings, and the two forms. Then drag "
        "class 3 closer.",
        "compare",
    )
    start = Separation()
    exhibit = staticmethod(real.exhibit)

    def build(self) -> None:
        self.plane = self.add_sketch(
            "Three classes",
            "Dashed: where v began.",
            "feature 1",
            "feature 2",
            square=True,
        )
        self.plane.set_limits((-5, 5.5), (-3.2, 3.2))
        self.shadow = self.add_sketch(
            "Seen along v alone", "Outlined faces are misplaced.", "place along v", "class"
        )
        self.shadow.set_limits((-6.5, 6.5), (0.5, 3.5))
        self.shadow.plot.set_ticks(y={1: "1", 2: "2", 3: "3"})
        self.add_choice("weighting", WEIGHTINGS)
        self.add_choice("form", {"default": "Our form", "printed": "As printed"})

    def draw(self, fitted: list[Projection]) -> None:
        seen, faces = fitted[self.experiment.step], self.experiment.faces
        rows, heights = faces.reshape(-1, 2), np.arange(1, 4)[:, None] + ROW_JITTER
        now, first = (rows.mean(axis=0) + FAR_ENDS * each.direction for each in (seen, fitted[0]))
        self.plane.links(first, "muted", "first v", listed=False, dashed=True)
        self.plane.links(now, "text", "v", width=2)
        if self.experiment.form == "printed":
            self.plane.links(rows[seen.heavy_matched], "matched", "heaviest pairs")
        else:
            self.plane.links(rows[seen.heavy_mismatched], "mismatched", "heaviest pairs")
        self.shadow.spots(seen.places[seen.misplaced], heights[seen.misplaced], "text", "misplaced", size=11)
        for each, (colour, centre) in enumerate(zip(COLOURS, self.experiment.centres, strict=True)):
            self.plane.scatter(faces[each], colour, f"class {each + 1}", listed=False, size=6)
            side = 1 if centre[1] > 0 else -1
            self.plane.text(centre[0], centre[1] + 1.6 * side, f"class {each + 1}", colour, anchor=(0.5, 0.5))
            self.plane.handle(Handle.at(centre, partial(self.move_point, each), colour=colour))
            self.shadow.points(seen.places[each], heights[each], colour, f"class {each + 1}", False, alpha=1)

    def narrate(self, fitted: list[Projection]) -> str:
        step = self.experiment.step
        first, now = fitted[0], fitted[step]
        count = f"{now.misplaced.sum()} of {now.misplaced.size} faces are nearer to the wrong class along v"
        if step == 0:
            return f"With equal weights, {count}. Press Step to raise the weights of the confused pairs."
        turn = np.degrees(np.arccos(np.abs(first.direction @ now.direction).clip(max=1)))
        return (
            f"By round {step}, v has turned {turn:.0f}° from the dashed line. "
            f"Now {count}, against {first.misplaced.sum()} at the start."
        )
