"""Either prior's two mixtures in one form: Gaussians over pairs, with the pairs that belong to each."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import eigh

from faceprior.base.arrays import Array
from faceprior.diagnostics.conditions import Naming, correlation, name_groups
from faceprior.diagnostics.model import ModelDiagnostics
from faceprior.models.diagnostics import Components, PairMixture
from faceprior.models.scorers import Gaussians

AVERAGED = 16  # faces in a mean face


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
    """One kind of pair. Only components that hold some of the pairs are listed, the heaviest first."""

    axes: list[str]  # the first face's coordinates, then the second's
    gaussians: Gaussians
    components: list[Component]
    points: Array  # (K, axes)
    assignment: Array  # (K,)
    pairs: Faces  # (K, 2)

    def agreement(self, axis: int) -> float:
        """The correlation of the two faces along one of the first face's axes."""
        return correlation(self.points[:, axis], self.points[:, axis + len(self.axes) // 2])


@dataclass(frozen=True, eq=False)
class FaceMixture:
    """The tied prior's mixture over single faces, on axes that are turned to set its components apart."""

    parts: Components
    naming: Naming | None
    names: dict[int, str]  # of the components that hold a face
    averaged: dict[int, Faces]  # a random few of each

    @classmethod
    def of(cls, model: ModelDiagnostics, parts: Components) -> Self:
        naming = name_groups(parts.members, model.conditions(np.arange(len(parts.members))))
        shuffled = np.random.default_rng(0).permutation(len(parts.members))
        numbers = np.unique(parts.members).tolist()
        chosen = {each: shuffled[parts.members[shuffled] == each][:AVERAGED] for each in numbers}
        averaged = {each: Faces(rows, parts.flipped[rows]) for each, rows in chosen.items()}
        found = {each: naming.names[each] if naming else "" for each in numbers}
        names = _distinct(dict(sorted(found.items(), key=lambda item: (not item[1], item[1]))))
        return cls(_turned(parts), naming, names if numbers[1:] else {numbers[0]: "all"}, averaged)


def marginal(gaussians: Gaussians, component: int, axes: list[int]) -> tuple[Array, Array]:
    """The mean and the covariance along those axes."""
    return gaussians.means[component, axes], gaussians.covariances[component][np.ix_(axes, axes)]


def _turned(parts: Components) -> Components:
    """On Fisher's discriminant axes of its components, of which the first two show them best."""
    gaussians = parts.gaussians
    if len(gaussians.weights) == 1:
        return parts
    centred = gaussians.means - gaussians.weights @ gaussians.means
    within = np.tensordot(gaussians.weights, gaussians.covariances, 1)
    axes = eigh(centred.T * gaussians.weights @ centred, within)[1][:, ::-1]
    turned = Gaussians(gaussians.weights, gaussians.means @ axes, axes.T @ gaussians.covariances @ axes)
    return replace(parts, gaussians=turned, coordinates=parts.coordinates @ axes)


def _distinct(names: dict[int, str]) -> dict[int, str]:
    """A number stands for a name that is missing, and follows one that is repeated."""
    every = list(names.values())
    return {
        key: name if name and every.count(name) == 1 else f"{name or 'no.'} {place}"
        for place, (key, name) in enumerate(names.items(), start=1)
    }


def published_mixture(model: ModelDiagnostics, learned: PairMixture) -> Mixture:
    held, assignment = _held(learned.latent.weights, learned.assignment)
    members = _members(assignment, learned.latent.log_components(learned.latents).max(axis=0))
    sides = [name_groups(assignment, model.conditions(rows)) for rows in learned.rows.T]
    both = ([side.names[at] if side else "" for side in sides] for at in range(len(held)))
    names = _distinct({at: " + ".join(n or "any" for n in two) * any(two) for at, two in enumerate(both)})
    components = []
    for at, number in enumerate(held):
        few = np.flatnonzero(assignment == at)[:AVERAGED]
        first, second = (Faces(learned.rows[few, side], learned.mirrored[few, side]) for side in (0, 1))
        weight = float(learned.latent.weights[number])
        spectra = {"Both faces": learned.observed.spectra[number]}
        components.append(Component(names[at], weight, members[at], (first, second), spectra))
    whole = learned.latent
    gaussians = Gaussians(whole.weights[held], whole.means[held], whole.covariances[held])
    axes, pairs = _axes(dimension=learned.latents.shape[1] // 2), Faces(learned.rows, learned.mirrored)
    return Mixture(axes, gaussians, components, learned.latents, assignment, pairs)


def tied_mixture(faces: FaceMixture, kind: str, pairs: Array) -> Mixture:
    """A face's coordinates are its estimate of identity, then its place among the conditions."""
    parts = faces.parts
    weights = parts.matched_weights if kind == "matched" else parts.mismatched_weights
    held, assignment = _held(weights.ravel(), parts.members[pairs] @ np.array([len(weights), 1]))
    both = [divmod(number, len(weights)) for number in held.tolist()]
    moments = [_pair_moments(parts, conditions, kind == "matched") for conditions in both]
    gaussians = Gaussians(weights.ravel()[held], *map(np.array, zip(*moments, strict=True)))
    typicality = parts.gaussians.log_components(parts.coordinates)[parts.members[pairs], pairs].sum(axis=1)
    components = []
    for (one, two), members in zip(both, _members(assignment, typicality), strict=True):
        name, weight = f"{faces.names[one]} + {faces.names[two]}", float(weights[one, two])
        averaged = faces.averaged[one], faces.averaged[two]
        components.append(Component(name, weight, members, averaged, _spectra(faces, one, two)))
    axes = _axes(identity=parts.identities.shape[1], condition=parts.coordinates.shape[1])
    points = np.hstack([parts.identities, parts.coordinates])[pairs].reshape(len(pairs), len(axes))
    return Mixture(axes, gaussians, components, points, assignment, Faces(pairs, parts.flipped[pairs]))


def _held(weights: Array, assignment: Array) -> tuple[Array, Array]:
    """The components that hold a pair, the heaviest first, and each pair's place among those."""
    used, places = np.unique(assignment, return_inverse=True)
    order = np.argsort(-weights[used], kind="stable")
    return used[order], np.argsort(order)[places]


def _pair_moments(parts: Components, conditions: tuple[int, ...], is_matched: bool) -> tuple[Array, Array]:
    """The conditions are independent. The two estimates of identity are not, where they share one h."""
    recalls, single = parts.identity_recall[list(conditions)], parts.gaussians
    k, size = recalls.shape[1], recalls.shape[1] + single.means.shape[1]
    mean, covariance = np.zeros((2, size)), np.zeros((2, size, 2, size))
    for face, condition in enumerate(conditions):
        mean[face, k:] = single.means[condition]
        covariance[face, k:, face, k:] = single.covariances[condition]
        covariance[face, :k, face, :k] = recalls[face, :, :k]
        covariance[face, :k, 1 - face, :k] = is_matched * recalls[face] @ recalls[1 - face].T
    return mean.ravel(), covariance.reshape(2 * size, 2 * size)


def _spectra(faces: FaceMixture, *conditions: int) -> dict[str, Array]:
    kinds = {"Identity": faces.parts.identity_spectra, "Noise": faces.parts.noise_spectra}
    return {f"{kind}, {faces.names[each]}": kinds[kind][each] for each in conditions for kind in kinds}


def _members(assignment: Array, typicality: Array) -> list[Array]:
    order = np.argsort(-typicality)
    return [order[assignment[order] == number] for number in range(assignment.max() + 1)]


def _axes(**counts: int) -> list[str]:
    names = [f"{name} {number + 1}" for name, count in counts.items() for number in range(count)]
    return [f"{face} face, {name}" for face in ("First", "Second") for name in names]
