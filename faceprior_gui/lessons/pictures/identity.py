"""Lesson 2: EM for B and W."""

from functools import partial

import numpy as np

from faceprior_gui import theme
from faceprior_gui.lessons.experiments.identity import MAX_PHOTOS, Identity, Path, narrowest
from faceprior_gui.lessons.frame import Lesson
from faceprior_gui.lessons.notes import Maths, Text
from faceprior_gui.lessons.real import identity as real
from faceprior_gui.lessons.sketch import Handle

UPDATES = {"exact": ("exact EM", "jb"), "em-like": ("EM-like", "jb-emlike")}  # its name and its method
COLOURS = theme.method_colours(method for _, method in UPDATES.values())
FLAT = 0.03  # a standard deviation that looks like none


class Picture(Lesson[Identity]):
    text = Text(
        "Which part of a face is the person?",
        (
            "A face is an identity <i>μ</i> plus a variation <i>ε</i>, such as pose or light. We see "
            "only their sum.",
            Maths(
                "The model",
                r"x=\mu+\varepsilon,\;\;\mu\sim\mathcal{N}(0,B),\;\;"
                r"\varepsilon\sim\mathcal{N}(0,W)",
            ),
            "EM takes turns. It guesses each person’s <i>μ</i>, with an uncertainty <i>C</i>. Then it "
            "fits <i>B</i>, the spread between the <i>M</i> people, and <i>W</i>, that within one:",
            Maths(
                "Exact EM’s step for B",
                r"B\leftarrow\dfrac{1}{M}\sum_{i=1}^{M}"
                r"\left(\hat\mu_i\hat\mu_i^{\mathsf{T}}+C_i\right)",
            ),
            "Exact EM never lowers the likelihood. The EM-like update leaves out <i>C</i>. Guesses "
            "lean toward 0, so its <i>B</i> shrinks, and the next guesses lean further.",
        ),
        "Run, and watch one <i>B</i> go flat. Give each person more photos until it recovers. Drag any "
        "face, or click to add a person.",
        "training",
    )
    start = Identity()
    exhibit = staticmethod(real.exhibit)

    def build(self) -> None:
        self.plane = self.add_sketch(
            "Faces, joined by person",
            "Solid ellipses are B, dashed are W.",
            "feature 1",
            "feature 2",
            square=True,
        )
        self.plane.set_limits((-3.5, 3.5), (-2.6, 2.6))
        self.plane.plot.clicked.connect(self._add_person)
        self.curves = self.add_sketch(
            "The fit",
            "Higher is better.",
            "step",
            "log-likelihood per face",
        )
        self.curves.plot.x_axis.whole = True
        self.add_slider("photos", "Photos of each person", range(2, MAX_PHOTOS + 1), str)

    def draw(self, fitted: dict[str, Path]) -> None:
        faces, step = self.experiment.faces, self.experiment.step
        spokes = np.stack(np.broadcast_arrays(faces, faces.mean(axis=1, keepdims=True)), axis=2)
        self.plane.links(spokes.reshape(-1, 2, 2), "muted", "one person", listed=False)
        self.plane.scatter(faces, "muted", "faces", size=7 if faces.size < 200 else 5)
        for person, photo in np.ndindex(faces.shape[:2]):
            self.plane.handle(Handle.at(faces[person, photo], partial(self._move, person, photo), small=True))
        every = np.concatenate([path.likelihoods for path in fitted.values()])
        self.curves.set_limits((0, self.start.last_step), (every.min() - 0.02, every.max() + 0.02))
        for update, (name, method) in UPDATES.items():
            path, colour, centre = fitted[update], COLOURS[method], faces.mean(axis=(0, 1))
            self.plane.ellipse(centre, path.estimates[step].between, colour, name, width=2.5)
            self.plane.ellipse(
                centre,
                path.estimates[step].within,
                colour,
                f"W by {name}",
                listed=False,
                width=1.5,
                dashed=True,
            )
            self.curves.curve(range(step + 1), path.likelihoods[: step + 1], colour, name)
            self.curves.spots(
                range(step + 1), path.likelihoods[: step + 1], colour, f"steps of {name}", size=6
            )

    def narrate(self, fitted: dict[str, Path]) -> str:
        step = self.experiment.step
        if step == 0:
            return "Both updates start from the same poor guess: round B and W. Press Step or Run."
        exact, loose = (narrowest(fitted[update].estimates[step].between) for update in UPDATES)
        likelihoods = fitted["em-like"].likelihoods[: step + 1]
        fall = likelihoods.max() - likelihoods[-1]
        sentences = [f"Across B, the spread is {exact:.2f} by exact EM and {loose:.2f} by EM-like."]
        if loose < FLAT < exact:
            sentences.append("EM-like has gone flat: it sees no identity in that direction.")
        if fall >= 0.005:
            sentences.append(f"EM-like’s likelihood has fallen by {fall:.2f}.")
        return " ".join(sentences)

    def _add_person(self, x: float, y: float) -> None:
        self.set(self.experiment.with_person(*self.plane.values(np.array([x, y]))))

    def _move(self, person: int, photo: int, x: float, y: float) -> None:
        self.set(self.experiment.move_face(person, photo, x, y))
