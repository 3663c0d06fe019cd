"""Adaptive probabilistic elastic matching (Li, Hua, Lin, Brandt and Yang 2013)."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar, Self

import numpy as np
from scipy.optimize import minimize

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.models.checks import Between, chosen
from faceprior.models.pose.local_features import dense_sift
from faceprior.models.preprocessing.images import Images, Reduction, standardised
from faceprior.models.preprocessing.pca import KEEP_ALL, leading_axes
from faceprior.models.scorers import Scorer
from faceprior.models.selection.on_images import SlowImageModel
from faceprior.models.selection.pairs import matched_pairs, mismatched_pairs
from faceprior.models.selection.search import Choice

STAGE = "Elastic matching"
APPEARANCE = 29  # principal components of a descriptor
SHORTLIST = 3  # a face's descriptors among which an adapted part chooses
SAMPLED_FACES, EM_STEPS = 50, 10  # for the mixture
MAX_PAIRS = 1500  # of each kind, for the SVM
BLOCK = 16  # faces or pairs that are worked on at once, few enough to stay in the cache


@dataclass(frozen=True, eq=False)
class Parts:
    """A mixture of K spherical Gaussians over a descriptor and its place, side by side."""

    weights: Array  # (K,)
    means: Array  # (K, e)
    variances: Array  # (K,)

    @classmethod
    def fit(cls, points: Array, count: int, rng: np.random.Generator) -> Self:
        """By EM, in the precision of `points` (n, e)."""
        spread, means = points.var(axis=0).mean() + 1e-6, rng.choice(points, min(count, len(points)), False)
        parts = cls(np.ones_like(means[:, 0]), means, np.full_like(means[:, 0], spread / 10))
        for done in range(EM_STEPS):
            report(STAGE, done, EM_STEPS)
            shares = parts.responsibilities(parts.squared_distances(points))
            sizes = shares.sum(axis=1) + 1e-6
            means = shares @ points / sizes[:, None]
            squares = shares @ np.vecdot(points, points) / sizes - np.vecdot(means, means)
            parts = cls(sizes / sizes.sum(), means, (squares / points.shape[1]).clip(spread / 100))
        return parts

    def squared_distances(self, points: Array) -> Array:
        """(…, K, m), of points (…, m, e)."""
        own = np.vecdot(self.means, self.means)[:, None]
        return -2 * self.means @ points.mT + own + np.vecdot(points, points)[..., None, :]

    def responsibilities(self, distances: Array) -> Array:
        peaks = np.log(self.weights) - self.means.shape[1] / 2 * np.log(self.variances)
        logs = peaks[:, None] - distances / (2 * self.variances[:, None])
        logs -= logs.max(axis=-2, keepdims=True)
        shares = np.exp(logs.clip(-30, out=logs), out=logs)  # subnormal numbers would be slow
        return shares / shares.sum(axis=-2, keepdims=True)


@dataclass(frozen=True, eq=False)
class ElasticMatcher(Scorer):
    """The parts adapt to a pair and pick a descriptor in each face, and an SVM weighs the differences."""

    reduction: Reduction
    axes: Array  # (128, APPEARANCE)
    location: float  # the weight of a descriptor's place
    parts: Parts
    relevance: float  # the descriptors that a part's own mean counts for, when it adapts
    weights: Array  # (K·APPEARANCE,)
    offset: float = 0.0

    @property
    def n_features(self) -> int:
        return self.reduction.n_features

    def embed(self, X: Array) -> Array:
        return self.summarise(self.reduction(X))

    def summarise(self, pixels: Array) -> Array:
        """For each part: [Σf, count] of the face with half the prior's, then [f, −‖f‖²/2] of a shortlist.

        Added to the other face's, the first is the adapted mean times a count. The nearest f to that mean has
        the largest inner product with it.
        """
        count, width = self.parts.means.shape
        summaries = np.empty((len(pixels), count, 1 + SHORTLIST, width + 1), np.float32)
        for start in range(0, len(pixels), BLOCK):
            report(STAGE)
            block = summaries[start : start + BLOCK]
            points = located(pixels[start : start + BLOCK], self.axes, self.location)
            distances = self.parts.squared_distances(points)
            shares = self.parts.responsibilities(distances)
            block[:, :, 0, :-1] = shares @ points + self.relevance / 2 * self.parts.means
            block[:, :, 0, -1] = shares.sum(axis=2) + self.relevance / 2
            for place in range(1, 1 + SHORTLIST):
                nearest = distances.argmin(axis=2, keepdims=True)
                block[:, :, place, :-1] = found = points[np.arange(len(points))[:, None], nearest[..., 0]]
                block[:, :, place, -1] = np.vecdot(found, found) / -2
                np.put_along_axis(distances, nearest, np.inf, axis=2)
        return summaries.reshape(len(pixels), count * (1 + SHORTLIST) * (width + 1))

    def differences(self, a: Array, b: Array) -> Array:
        """(n, K·APPEARANCE): |f − g| of the matched descriptors. `a` has n rows, or one for all of `b`."""
        count, width = self.parts.means.shape
        a, b = (face.reshape(len(face), count, 1 + SHORTLIST, width + 1) for face in (a, b))
        totals, matches = a[:, :, 0] + b[:, :, 0], []
        for face in (a, b):
            best = np.einsum("nkse,nke->nks", face[:, :, 1:], totals).argmax(axis=2)
            firsts = 1 + (1 + SHORTLIST) * np.arange(len(face) * count).reshape(len(face), count)
            matches.append(face.reshape(-1, width + 1).take(firsts + best, axis=0))
        matches[0] -= matches[1]
        return np.abs(matches[0][..., :APPEARANCE]).reshape(len(b), -1)

    def compare_pairs(self, a: Array, b: Array) -> Array:
        scores = np.empty(len(b), b.dtype)
        for rows in (slice(start, start + BLOCK) for start in range(0, len(b), BLOCK)):
            scores[rows] = self.differences(a if len(a) == 1 else a[rows], b[rows]) @ self.weights
        return scores + self.offset

    def compare_matrix(self, a: Array, b: Array) -> Array:
        scores = np.empty((len(a), len(b)), a.dtype)
        for row, face in enumerate(a):
            report(STAGE)
            scores[row] = self.compare_pairs(face[None], b)
        return scores


@dataclass(eq=False, kw_only=True)
class ElasticMatching(SlowImageModel):
    """APEM: local descriptors are matched through a mixture over their appearance and place.

    Parameters
    ----------
    location : float, optional
        The weight of a descriptor's place, in widths of the image, beside its appearance, of length 1.
    relevance : float, optional
        The larger it is, the less the mixture adapts to each pair.
    penalty : float, optional
        On the SVM's weights.
    n_parts : int
        Components of the mixture.
    """

    location: Annotated[float | None, Between(0.0, 1000.0)] = None
    relevance: Annotated[float | None, Between(1e-3, 1e6)] = None
    penalty: Annotated[float | None, Between(1e-6, 1e6)] = None
    n_parts: Annotated[int, Between(1, 4096)] = 128

    choices: ClassVar = {
        "penalty": Choice((0.0003, 0.003, 0.03, 0.3, 3.0), 0.03, rounds=(0,)),
        "location": Choice((1.0, 2.0, 4.0, 8.0, 16.0), 4.0, rounds=(0,)),
        "relevance": Choice((1.0, 8.0, 64.0), 1.0, rounds=(0,)),
    }

    def learn(self, faces: Images) -> Scorer:
        matcher, differences, signs = training_pairs(
            faces, self.n_parts, chosen(self.location), chosen(self.relevance), self.random_state
        )
        weights, offset = linear_svm(differences, signs, chosen(self.penalty))
        return replace(matcher, weights=weights, offset=offset)


def located(pixels: Array, axes: Array, location: float) -> Array:
    """(n, m, APPEARANCE + 2): the images' descriptors, each followed by its place."""
    descriptors, places = dense_sift(standardised(pixels))
    places = np.broadcast_to(location * places.astype(np.float32), (len(pixels), *places.shape))
    return np.dstack([descriptors @ axes, places])


def linear_svm(X: Array, signs: Array, penalty: float) -> tuple[Array, float]:
    """The w and b that minimise the mean squared hinge of signs·(X·w + b), plus penalty·‖w‖²."""
    mean = X.mean(axis=0)
    X = X - mean

    def loss(both: Array) -> tuple[float, Array]:
        report(STAGE)
        w, b = both[:-1], both[-1]
        slack = (1 - signs * (X @ w.astype(X.dtype) + b)).clip(0)
        slopes = -2 * signs * slack / len(X)
        gradient = np.r_[slopes.astype(X.dtype) @ X + 2 * penalty * w, slopes.sum()]
        return np.mean(slack**2) + penalty * w @ w, gradient

    both = minimize(loss, np.zeros(X.shape[1] + 1), jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x
    return both[:-1].astype(X.dtype), float(both[-1] - mean @ both[:-1])


def training_pairs(
    faces: Images, n_parts: int, location: float, relevance: float, seed: int | None
) -> tuple[ElasticMatcher, Array, Array]:
    """A matcher without its SVM, the differences of some pairs, and +1 or −1 for matched or not."""
    rng = np.random.default_rng(seed)
    sample = faces.pixels[rng.permutation(len(faces.pixels))[:SAMPLED_FACES]]
    descriptors = np.concatenate(dense_sift(standardised(sample))[0])
    descriptors -= descriptors.mean(axis=0)
    axes = leading_axes(descriptors.T @ descriptors, APPEARANCE, KEEP_ALL).astype(np.float32)
    parts = Parts.fit(np.concatenate(located(sample, axes, location)), n_parts, rng)
    matcher = ElasticMatcher(faces.reduction, axes, location, parts, relevance, np.empty(0))
    matched = rng.permutation(matched_pairs(faces.people, 10, rng))[:MAX_PAIRS]
    pairs = np.r_[matched, mismatched_pairs(faces.people, len(matched), rng)]
    rows, places = np.unique(pairs.ravel(), return_inverse=True)
    summaries = matcher.summarise(faces.pixels[rows])
    blocks = np.split(places.reshape(-1, 2), range(BLOCK, len(pairs), BLOCK))
    differences = np.concatenate([matcher.differences(*summaries[block.T]) for block in blocks])
    return matcher, differences, np.repeat([1.0, -1.0], len(matched))
