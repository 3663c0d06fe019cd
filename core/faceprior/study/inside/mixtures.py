"""Either prior's two mixtures in one form: Gaussians over pairs, with the pairs that belong to each."""

from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.pairs import matched_pairs, mismatched_pairs
from faceprior.models.prior.mixture import Gaussians
from faceprior.study.inside.subject import Subject

if TYPE_CHECKING:
    from faceprior.models.prior.published import PairMixture
    from faceprior.models.prior.tied_fit import Components

SHOWN_PAIRS = 1200  # of each kind, drawn for the tied prior, which keeps none
AVERAGED = 16  # faces in a mean face
MOST = 0.7


class Faces(NamedTuple):
    rows: Array  # training rows
    mirrored: Array  # whether the model sees the mirror image


@dataclass(frozen=True, eq=False)
class Component:
    name: str
    weight: float
    members: Array  # indices of its pairs, the most typical first
    averaged: tuple[Faces, Faces]  # a random few of its first faces, and of its second
    spectra: dict[str, Array]  # eigenvalues of its covariances among the features, largest first


@dataclass(frozen=True, eq=False)
class Mixture:
    axes: list[str]  # the first face's coordinates, then the second's
    gaussians: Gaussians
    components: list[Component]
    points: Array  # (K, axes)
    assignment: Array  # (K,)
    pairs: Faces  # (K, 2)

    @property
    def heaviest_first(self) -> list[int]:
        return np.argsort(-self.gaussians.weights, kind="stable").tolist()


def marginal(gaussians: Gaussians, component: int, axes: list[int]) -> tuple[Array, Array]:
    """The mean and the covariance along those axes."""
    return gaussians.means[component, axes], gaussians.covariances[component][np.ix_(axes, axes)]


def mixtures(subject: Subject) -> dict[str, Mixture]:
    """The "matched" and the "mismatched" mixture of a prior."""
    model = subject.model
    if subject.method == "prior-paper":
        return {"matched": _published(model.matched_), "mismatched": _published(model.mismatched_)}
    parts, rng = model.components_, np.random.default_rng(0)
    people = _people(subject, len(parts.members))
    matched = rng.permuted(matched_pairs(people, 10, rng), axis=1)
    mismatched = rng.permuted(mismatched_pairs(people, SHOWN_PAIRS, rng), axis=1)
    return {
        "matched": _tied(parts, parts.matched_weights, rng.permutation(matched)[:SHOWN_PAIRS]),
        "mismatched": _tied(parts, parts.mismatched_weights, mismatched),
    }


def commonest(subject: Subject, faces: Faces) -> str:
    """The one or two views that most of these faces have. Empty where views have no names."""
    column = subject.run.settings.condition if subject.run else None
    if not column or not faces.rows.size:
        return ""
    names, counts = np.unique(subject.conditions(faces.rows)[column], return_counts=True)
    order = np.argsort(-counts, kind="stable")
    needed = np.searchsorted(np.cumsum(counts[order]), MOST * counts.sum()) + 1
    return "/".join(names[np.sort(order[:needed])]) if needed <= 2 else "mixed"


def single_faces(subject: Subject) -> tuple[Array, Array, Array]:
    """Some training rows (k,), their first two latent coordinates (k, 2), and their conditions (k,)."""
    if subject.method == "prior":
        parts = subject.model.components_
        rows, points, groups = np.arange(len(parts.members)), parts.coordinates, parts.members
    else:
        subspaces = subject.model.subspaces_
        views, depths = subspaces.sizes[:, :2].T
        by_person = np.split(subspaces.parameters["mean"], np.cumsum(depths)[:-1])
        points = np.concatenate([np.tile(own, (c, 1)) for own, c in zip(by_person, views, strict=True)])
        rows, groups = subspaces.rows, np.zeros(len(points), int)
    some = slice(None, None, 1 + len(rows) // (2 * SHOWN_PAIRS))
    return rows[some], np.pad(points[some], ((0, 0), (0, 1)))[:, :2], groups[some]


def faces_to_average(parts: "Components") -> list[Faces]:
    """For each of the tied prior's conditions, a random few of its faces."""
    shuffled = np.random.default_rng(0).permutation(len(parts.members))
    chosen = (shuffled[parts.members[shuffled] == each][:AVERAGED] for each in range(len(parts.kernel)))
    return [Faces(rows, parts.flipped[rows]) for rows in chosen]


def _published(learned: "PairMixture") -> Mixture:
    components = []
    members = _members(learned.latent, learned.latents, learned.assignment)
    for number, spectrum in enumerate(learned.observed.spectra):
        few = np.flatnonzero(learned.assignment == number)[:AVERAGED]
        first, second = (Faces(learned.rows[few, side], learned.mirrored[few, side]) for side in (0, 1))
        weight = float(learned.latent.weights[number])
        spectra = {"Both faces": spectrum}
        components.append(Component(str(number + 1), weight, members[number], (first, second), spectra))
    axes = _axes("shared dimension", learned.latents.shape[1] // 2)
    pairs = Faces(learned.rows, learned.mirrored)
    return Mixture(axes, learned.latent, components, learned.latents, learned.assignment, pairs)


def _tied(parts: "Components", weights: Array, pairs: Array) -> Mixture:
    """Pair component (l, k) is the product of conditions l and k."""
    single, (count, size) = parts.gaussians, parts.gaussians.means.shape
    both = np.array(list(product(range(count), repeat=2)))
    covariances = np.zeros((len(both), 2 * size, 2 * size))
    covariances[:, :size, :size], covariances[:, size:, size:] = single.covariances[both.T]
    gaussians = Gaussians(weights.ravel(), single.means[both].reshape(len(both), -1), covariances)
    points = parts.coordinates[pairs].reshape(len(pairs), 2 * size)
    assignment = parts.members[pairs] @ np.array([count, 1])
    averaged, components = faces_to_average(parts), []
    for (one, two), members in zip(both, _members(gaussians, points, assignment), strict=True):
        spectra = {}
        for condition in dict.fromkeys((one, two)):
            spectra[f"Identity in {condition + 1}"] = parts.identity_spectra[condition]
            spectra[f"Noise in {condition + 1}"] = parts.noise_spectra[condition]
        name, weight = f"{one + 1} + {two + 1}", float(weights[one, two])
        components.append(Component(name, weight, members, (averaged[one], averaged[two]), spectra))
    faces = Faces(pairs, parts.flipped[pairs])
    return Mixture(_axes("coordinate", size), gaussians, components, points, assignment, faces)


def _members(gaussians: Gaussians, points: Array, assignment: Array) -> list[Array]:
    density = gaussians.log_components(points)[assignment, np.arange(len(points))]
    order = np.argsort(-density)
    return [order[assignment[order] == number] for number in range(len(gaussians.weights))]


def _axes(name: str, count: int) -> list[str]:
    return [f"{face} face, {name} {number + 1}" for face in ("First", "Second") for number in range(count)]


def _people(subject: Subject, count: int) -> Array:
    """A code for each training row's person. A model file knows only of those who have an MRD."""
    if subject.run and subject.dataset:
        names = subject.dataset.identities[subject.run.train_rows]
    else:
        names = -1 - np.arange(count)
        for member in subject.subspaces or ():
            names[member.layout.rows] = member.layout.person
    return np.unique(names, return_inverse=True)[1]
