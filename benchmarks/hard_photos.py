"""The priors' recipe on what it never met: each kind of damage, and each studio, is left out in turn.

python -m benchmarks.hard_photos [FEATURES-ALIGNER ...]
"""

import sys
from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.harness import DATA
from benchmarks.shipped import COLUMNS, PRIORS, Answers, cfp_faces, damaged, table
from faceprior.faces.damage import Damage, Setting
from faceprior.faces.pipeline import Pipeline
from faceprior.verification.quality.samples import Sample, Sitting, in_settings
from faceprior.verification.verifier import Verifier
from resources.recipes import train_priors as recipe

KINDS = (
    *("blur", "defocus", "shake", "pixelate", "jpeg", "noise", "stripes", "dark", "side-light"),
    *("false-colour", "sunglasses", "mask", "paint", "cartoon", "stretch", "warp"),
)


class LeavingOut:
    """All that the recipe learns from, described once."""

    def __init__(self, pipeline: Pipeline) -> None:
        self.pipeline, self.lfw = pipeline, recipe.lfw_parts(DATA, recipe.aligned(pipeline))
        self.scorer = recipe.train_scorer(self.lfw[0].faces)
        self.studios = {name: recipe.studio(DATA, name, pipeline) for name in recipe.STUDIOS}
        self.parts = {name: recipe.Part.of_studio(each, pipeline) for name, each in self.studios.items()}

    def prior_without(self, kind: str | None = None, studio: str | None = None) -> Verifier:
        training, held_out = (part.without(kind) for part in self.lfw)
        studios = [part.without(kind) for name, part in self.parts.items() if name != studio]
        return recipe.calibrated(self.pipeline, self.scorer, training, held_out, studios)

    def by_damage(self) -> Iterator[list[str]]:
        clean, london = cfp_faces(self.pipeline, "frontal", 5), self.studios["london"]
        frontal = np.flatnonzero(london.conditions["pose"] == "front")
        for kind in KINDS:
            prior, poor = self.prior_without(kind), damaged(self.pipeline, kind)
            yield [f"{kind}, one photo", *Answers.of(prior, clean, poor).cells()]
            yield [f"{kind}, both", *Answers.of(prior, poor, poor).cells()]
            alike = in_settings(london, self.pipeline, [Sitting(Setting((Damage(kind),)), frontal)])
            prior = self.prior_without(kind, "london")
            yield [f"{kind}, both in London", *Answers.of(prior, alike, alike).cells()]

    def by_studio(self) -> Iterator[list[str]]:
        for name, studio in self.studios.items():
            prior, faces = self.prior_without(studio=name), Sample.of(studio, np.arange(len(studio)))
            yield [f"{name}, all pairs", *Answers.of(prior, faces, faces).cells()]
            for title, alike in hard_parts(name, studio.conditions).items():
                yield [f"{name}, {title}", *Answers.of(prior, faces[alike], faces[alike]).cells()]


def hard_parts(name: str, conditions: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Rows in which strangers share more than the room."""
    match name:
        case "cmu_faces":
            frontal = conditions["pose"] == "straight"
            return {"both frontal in sunglasses": frontal & (conditions["eyes"] == "sunglasses")}
        case "yale_b":
            azimuth = conditions["azimuth"].astype(int)
            return {"both lit from the front": abs(azimuth) <= 25, "both lit from one side": azimuth >= 50}
        case "london":
            return {"both in one profile": conditions["pose"] == "left_profile"}
        case "pointing04":
            return {"both turned 60°": conditions["pan"] == "60"}
    return {}


def main(names: Iterable[str]) -> None:
    for name in names:
        left_out = LeavingOut(Pipeline(*name.split("-")))
        table(f"`{name}`: studios", ["Left out", *COLUMNS], left_out.by_studio())
        if left_out.pipeline.aligner != "none":
            table(f"`{name}`: damage", ["Left out", *COLUMNS], left_out.by_damage())


if __name__ == "__main__":
    main(sys.argv[1:] or PRIORS)
