"""The three methods. Each keeps training faces as its dictionary."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.models.cache import cached
from faceprior.models.checks import Between, chosen
from faceprior.models.curves import without_curves
from faceprior.models.occlusion.coding import Coder, Lasso
from faceprior.models.occlusion.gabor import gabor_features, occlusion_dictionary
from faceprior.models.occlusion.scorers import ContiguousScorer, GaborScorer, PixelScorer
from faceprior.models.preprocessing.images import Images, standardised
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import Scorer
from faceprior.models.selection.on_images import SlowImageModel
from faceprior.models.selection.people import shuffled_by_person
from faceprior.models.selection.search import Choice

EVERY_VIEW = "all views"
MAX_VIEWS = 4  # among which the search looks for the one without occlusion
Positive = Annotated[float | None, Between(1e-6, 1000.0)]


@dataclass(eq=False, kw_only=True)
class _SparseModel(SlowImageModel):
    dictionary: str | None = None
    n_atoms: Annotated[int, Between(1, 5000)] = 500

    def search_space(self, data: TrainingSet) -> dict[str, Choice]:
        views = _views(data)
        dictionaries = (EVERY_VIEW, *views) if 1 < len(views) <= MAX_VIEWS else (EVERY_VIEW,)
        return {"dictionary": Choice(dictionaries, EVERY_VIEW, rounds=(0,)), **self.choices}

    def _check(self, data: TrainingSet) -> None:
        super()._check(data)
        if self.dictionary not in (None, *(options := (EVERY_VIEW, *_views(data)))):
            raise InputError(f"There is no dictionary {self.dictionary!r}. Choose from {', '.join(options)}.")

    def _faces(self, faces: Images) -> Images:
        return _dictionary(faces, chosen(self.dictionary), self.n_atoms, self.random_state)


@dataclass(eq=False, kw_only=True)
class SparseRepresentation(_SparseModel):
    """SRC (Wright, Yang, Ganesh, Sastry and Ma 2009): a face is a few faces, plus errors in a few pixels.

    Parameters
    ----------
    tolerance : float, optional
        The error beyond which a pixel counts as corrupt, in standard deviations of the image.
    sparsity : float, optional
        The weight of the code's l1 norm, beside 1 for the errors'.
    dictionary : str, optional
        The view whose faces make the dictionary, or "all views".
    n_atoms : int
        The most faces in it. Mirror images fill any room that is left.
    """

    tolerance: Positive = None
    sparsity: Positive = None

    choices: ClassVar = {
        "sparsity": Choice((0.1, 0.3, 1.0, 3.0, 10.0, 30.0), 3.0),
        "tolerance": Choice((0.03, 0.1, 0.3, 1.0, 3.0), 0.3),
    }

    def learn(self, faces: Images) -> Scorer:
        return PixelScorer(faces.reduction, *self._coder(faces))

    def _coder(self, faces: Images) -> tuple[Coder, float]:
        pixels = self._faces(faces).pixels
        rows, deviation = pixels.reshape(len(pixels), -1), _deviation(faces)
        flat = np.full_like(rows[:1], deviation)  # since an occluder shifts the mean that was taken off
        limit = chosen(self.tolerance) * deviation
        return Coder.of(np.r_[rows, flat], chosen(self.sparsity) * limit), limit


@dataclass(eq=False, kw_only=True)
class SparseMrf(SparseRepresentation):
    """SRC with a Markov random field over the occluded pixels (Zhou, Wagner, Mobahi, Wright and Ma 2009).

    Parameters
    ----------
    threshold : float, optional
        The error τ that is evidence of occlusion in the last round, in standard deviations of the image.
    smoothness : float, optional
        The cost of two neighbours of which only one is occluded, in units of −log τ.
    tolerance, sparsity, dictionary, n_atoms
        As in `SparseRepresentation`.
    """

    threshold: Positive = None
    smoothness: Annotated[float | None, Between(0.0, 100.0)] = None

    choices: ClassVar = {
        "threshold": Choice((0.25, 0.4, 0.6, 1.0), 0.6, rounds=(0,)),
        "smoothness": Choice((0.25, 0.5, 1.0, 2.0, 4.0), 1.0, rounds=(0,)),
    }

    def search_space(self, data: TrainingSet) -> dict[str, Choice]:
        """It starts from the settings that SRC chose."""
        space = super().search_space(data)
        given = {name: self.settings[name] for name in SparseRepresentation().settings}
        with without_curves():
            found = SparseRepresentation(**given).search(data).settings
        for name, choice in SparseRepresentation.choices.items():
            space[name] = replace(choice, start=found[name], rounds=(0,))
        return space

    def learn(self, faces: Images) -> Scorer:
        threshold = chosen(self.threshold) * _deviation(faces)
        return ContiguousScorer(faces.reduction, *self._coder(faces), threshold, chosen(self.smoothness))


@dataclass(eq=False, kw_only=True)
class GaborSparseRepresentation(_SparseModel):
    """GSRC (Yang and Zhang 2010): SRC on Gabor features, with a learned dictionary for occlusion.

    Parameters
    ----------
    penalty : float, optional
        The weight of the code's l1 norm.
    dictionary, n_atoms
        As in `SparseRepresentation`.
    """

    penalty: Positive = None

    choices: ClassVar = {"penalty": Choice((0.0003, 0.001, 0.003, 0.01, 0.03, 0.1), 0.01)}

    def learn(self, faces: Images) -> Scorer:
        occlusions = occlusion_dictionary(*faces.reduction.shape)
        atoms = np.r_[_gabor_atoms(self._faces(faces)), occlusions]
        return GaborScorer(faces.reduction, Lasso.of(atoms, chosen(self.penalty)))


def _views(data: TrainingSet) -> list[str]:
    return np.unique(next(iter(data.conditions.values()), [])).tolist()


def _deviation(faces: Images) -> float:
    """Of the pixels of a standardised image."""
    return float(faces.pixels[0].size ** -0.5)


@cached
def _dictionary(faces: Images, view: str, count: int, seed: int | None) -> Images:
    """Up to `count` standardised faces, of as many people as there can be."""
    wanted = np.flatnonzero(faces.views == view)
    wanted = wanted if len(wanted) else np.arange(len(faces.views))
    rows, places = shuffled_by_person(wanted, faces.people, np.random.default_rng(seed))
    rows = rows[np.argsort(places, kind="stable")[:count]]
    pixels, rows = standardised(faces.pixels[rows]), np.r_[rows, rows][:count]
    return Images(
        faces.reduction, np.r_[pixels, pixels[..., ::-1]][:count], faces.people[rows], faces.views[rows]
    )


@cached
def _gabor_atoms(faces: Images) -> Array:
    return gabor_features(faces.pixels)
