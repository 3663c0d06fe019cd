"""From features to likelihood ratios: for pairs, for all against all, and for sets."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.data.dataset import FeatureSet
from faceprior.evaluation.calibration import Calibration
from faceprior.models.checks import checked_features
from faceprior.models.scorers import Scorer
from faceprior.verification.quality.model import GAP, PreparedFaces, Product, QualityModel, all_against_all
from faceprior.verification.verdict import BOUND, PhotoEvidence

DOUBT_DISCOUNT = 0.7  # without a quality model, what is left of log10 LR for each doubt about either face
MOST_IN_SET = 1000  # the best photos of a larger set leave the others nothing to add
_FACES, _SCORES = 1024, 1 << 17  # that are worked on at once


class LikelihoodRatios:
    """The arithmetic of a `Verifier`, which needs these three of its parts."""

    scorer: Scorer
    calibration: Calibration
    quality: QualityModel | None

    def prepare(
        self, features: FeatureSet | Array, dtype: type = float, *, embed: bool = True
    ) -> PreparedFaces:
        """Do the work that each face needs. With `np.float32`, large matrices of ratios are quicker."""
        if not isinstance(features, FeatureSet):
            features = FeatureSet(np.asarray(features))
        doubts = np.zeros(len(features.vectors), int) if features.doubts is None else features.doubts
        blurred = np.zeros(len(doubts), bool) if features.blurred is None else features.blurred
        parts = []
        for start in range(0, len(doubts), _FACES):
            report("Preparing faces", start, len(doubts))
            part = features.subset(np.arange(start, min(start + _FACES, len(doubts))))
            X = checked_features(part.vectors, self.scorer.n_features)
            read = self.quality.read(X, part.lengths) if self.quality else np.empty((2, len(X), 0))
            parts.append((self.scorer.embed(X) if embed else np.empty((len(X), 0)), *read))
        embeddings, settings, traits = map(partial(np.concatenate, dtype=dtype), zip(*parts, strict=True))
        return PreparedFaces(embeddings, doubts, blurred, settings, traits)

    def log10_lr(self, a: FeatureSet | Array, b: FeatureSet | Array) -> Array:
        """(n,) calibrated ratios of the faces of `a` against those of `b`, row by row."""
        return self.log10_lr_pairs(self.prepare(a), self.prepare(b))

    def log10_lr_pairs(self, a: PreparedFaces, b: PreparedFaces) -> Array:
        """`log10_lr` of prepared faces."""
        if len(a) != len(b):
            raise InputError(f"Pairs need as many faces on each side, not {len(a)} and {len(b)}.")
        return self._of_pairs(self.scorer.compare_pairs(a.embeddings, b.embeddings), a, b)

    def log10_lr_of_scores(self, scores: Array, a: FeatureSet, b: FeatureSet, pairs: Array) -> Array:
        """`log10_lr` of `pairs` (k, 2) of a row of `a` and a row of `b`, whose scores are known already."""
        first, second = (self.prepare(faces, embed=False) for faces in (a, b))
        return self._of_pairs(scores, first[pairs[:, 0]], second[pairs[:, 1]])

    def log10_lr_matrix(self, a: PreparedFaces, b: PreparedFaces, *, capped: bool = True) -> Array:
        """(n, m) calibrated ratios of every face of `a` against every face of `b`."""
        return self.from_scores(self.scorer.compare_matrix(a.embeddings, b.embeddings), a, b, capped=capped)

    def from_scores(self, scores: Array, a: PreparedFaces, b: PreparedFaces, *, capped: bool) -> Array:
        """`log10_lr_matrix` from the scorer's matrix, which it may overwrite."""
        ratios = scores.astype(a.traits.dtype, copy=False)
        height = max(1, _SCORES // max(len(b), 1))
        for rows in (slice(start, start + height) for start in range(0, len(a), height)):
            ratios[rows] = self._undiscounted(ratios[rows], a[rows], b, all_against_all)
        if capped:
            ratios.clip(*self.caps, out=ratios)
        if self.quality is None:
            ratios *= self._discounts(a)[:, None] * self._discounts(b)
        return ratios

    @property
    def caps(self) -> tuple[float, float]:
        """The lowest and the highest log10 LR that its calibration can support."""
        lowest, highest = self.calibration.values.tolist()
        return lowest, highest

    @property
    def stranger_scores(self) -> tuple[float, float]:
        """The centre and the deviation of the scores of held-out strangers in good photos."""
        if self.quality:
            return self.quality.origin, self.quality.unit * float(self.quality.spreads[1])
        edges, shares = self.calibration.edges, self.calibration.mismatched
        low, middle, high = np.interp([0.16, 0.5, 0.84], np.r_[0, shares.cumsum()], edges).tolist()
        return middle, (high - low) / 2

    def set_weights(self, faces: PreparedFaces) -> Array:
        """(n,) weights for the photos of one person. Copies share one weight.

        The ratio for two sets is ``weights_a @ log10_lr_matrix(a, b, capped=False) @ weights_b``, capped.
        Without a quality model nothing tells how much a photo adds, and that is the mean over the pairs.
        """
        originals, copy_of = _without_copies(faces.embeddings)
        weights = np.full(len(originals), 1 / len(originals))
        if self.quality and len(originals) > 1:
            best = np.argsort(-faces.traits[originals, GAP], kind="stable")[:MOST_IN_SET]
            kept, weights[:] = faces[originals[best]], 0
            scores = self.scorer.compare_matrix(kept.embeddings, kept.embeddings)
            weights[best] = self.quality.set_weights(np.nan_to_num(scores), kept)
        return (weights / np.bincount(copy_of))[copy_of]

    def weigh(self, faces: PreparedFaces) -> tuple[Array, Array]:
        """`set_weights`, and the misfits: faces that most others contradict. A minority of those weigh 0."""
        if len(faces) == 1:
            return np.ones(1), np.zeros(1, bool)
        originals, copy_of = _without_copies(faces.embeddings)
        weights, misfits = np.zeros(len(faces)), np.zeros(len(faces), bool)
        if len(originals) > 1:
            ratios = self.log10_lr_matrix(faces, faces[originals[:MOST_IN_SET]], capped=False)
            ratios[copy_of[:, None] == np.arange(ratios.shape[1])] = np.nan
            misfits = np.nanmedian(ratios, axis=1) <= -BOUND
        counted = ~misfits | (misfits[originals].mean() >= 0.5)
        weights[counted] = self.set_weights(faces[counted])
        return weights, misfits

    def worth(self, faces: PreparedFaces) -> tuple[Array, Array]:
        """The ratio that each face can expect against a good photo of its person, and whether it is weak.

        A weak face is worth less than half of a good one, four fifths if it is visibly tiny or turned, or
        anything less if it is blurred. Without a quality model, the worth is NaN.
        """
        if self.quality is None:
            return np.full(len(faces), np.nan), faces.doubts > 0
        worth = self.quality.worth(faces.traits)
        least = np.select([faces.blurred, faces.doubts > 0], [1, 0.8], 0.5) * self.quality.good_worth
        return worth.clip(max=self.caps[1]), worth < least

    def photo_evidence(self, side: str, faces: PreparedFaces, names: Sequence[str]) -> list[PhotoEvidence]:
        """What each photo of one side gives."""
        (weights, misfits), (worth, weak) = self.weigh(faces), self.worth(faces)
        worths = [None if np.isnan(each) else each for each in worth.tolist()]
        columns = names, weights.tolist(), worths, weak.tolist(), misfits.tolist()
        return [PhotoEvidence(side, *row) for row in zip(*columns, strict=True)]

    def _of_pairs(self, scores: Array, a: PreparedFaces, b: PreparedFaces) -> Array:
        ratios = self._undiscounted(scores, a, b, np.vecdot)
        return ratios.clip(*self.caps) * self._discounts(a) * self._discounts(b)

    def _undiscounted(self, scores: Array, a: PreparedFaces, b: PreparedFaces, product: Product) -> Array:
        if self.quality:
            return self.quality.log10_lr(scores, a, b, product)
        return self.calibration.uncapped(scores)

    def _discounts(self, faces: PreparedFaces) -> Array:
        return np.ones(len(faces)) if self.quality else DOUBT_DISCOUNT**faces.doubts


def _without_copies(embeddings: Array) -> tuple[Array, Array]:
    """The first of each group of equal rows, and for each row the number of its group."""
    rounded = np.rint(embeddings / (1e-4 * np.abs(embeddings).max() or 1)).astype(np.int32)
    groups: dict[bytes, int] = {}
    copy_of = np.array([groups.setdefault(row.tobytes(), len(groups)) for row in rounded])
    return np.unique(copy_of, return_index=True)[1], copy_of
