"""The tied prior: this project's extension of the learned face prior, with everyone in one latent frame."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import Step, Steps, relay
from faceprior.base.stored import stored
from faceprior.models.frontend import FrontEnd, mirror_fidelity
from faceprior.models.held_out import Fold
from faceprior.models.prior.tied_model import TiedMixture
from faceprior.models.quadratic import Scorer
from faceprior.models.training import TrainingSet
from faceprior.models.tuning import Choice

STAGE = "Regions"
REGIONS = 5
REGION_DIM = 150  # principal components of a region's model
REGION_SPACE = 256  # those in which its folds are made


@stored
@dataclass(frozen=True, eq=False)
class Region:
    """A tied mixture of the features from `start` to `stop`."""

    start: int
    stop: int
    front_end: FrontEnd
    scorer: Scorer

    def embed(self, X: Array) -> Array:
        return self.scorer.embed(self.front_end(X[:, self.start : self.stop]))


@stored
@dataclass(eq=False, kw_only=True)
class LearnedPrior(TiedMixture):
    """A `TiedMixture` of the whole face, and one of each of `n_regions` runs of its features.

    A few people span few directions of identity, and each region finds as many again of its own. The
    score is the sum over regions, times `region_weight`, plus the rest of the weight times the whole's.
    `n_components=1` alone gives the tuned `JointBayesian` unchanged.
    """

    n_regions: int = REGIONS
    region_weight: float | None = None

    def _fit(self, data: TrainingSet) -> Steps[None]:
        if self.n_regions < 1 or not 0 <= (self.region_weight or 0) <= 1:
            raise InputError("n_regions must be at least 1, and region_weight from 0 to 1.")
        yield from super()._fit(data)
        regions = []
        if self.settings_["region_weight"]:
            for done, (start, stop, part) in enumerate((yield from self._parts(data))):
                model = yield from self.settled()._model_of(part)
                yield from relay(model.fit_steps(part), _as_step(done, self.n_regions))
                regions.append(Region(start, stop, model.front_end_, model.scorer_))
        data.release()
        self.regions_ = regions
        face = data.X[:1]
        self.widths_ = [super()._embed(face).shape[1], *(region.embed(face).shape[1] for region in regions)]

    def _embed(self, X: Array) -> Array:
        return np.hstack([super()._embed(X), *(region.embed(X) for region in self.regions_)])

    def compare_pairs(self, a: Array, b: Array) -> Array:
        return self._blend(lambda scorer, span: scorer.compare_pairs(a[:, span], b[:, span]))

    def compare_matrix(self, a: Array, b: Array) -> Array:
        return self._blend(lambda scorer, span: scorer.compare_matrix(a[:, span], b[:, span]))

    def _blend(self, compare: Callable[[Scorer, slice], Array]) -> Array:
        whole, *spans = (slice(*ends) for ends in pairwise(np.cumsum([0, *self.widths_])))
        weight = self.settings_["region_weight"] if spans else 0
        scores = compare(self.scorer_, whole)
        scores *= 1 - weight
        for region, span in zip(self.regions_, spans, strict=True):
            scores += weight * compare(region.scorer, span)
        return scores

    def _choices(self, data: TrainingSet) -> Steps[dict[str, Choice]]:
        is_wide = data.X.shape[1] >= self.n_regions * REGION_SPACE and self.n_regions > 1
        weights = (0.0, 0.15, 0.3, 0.5, 0.75) if is_wide and self.n_components != 1 else (0.0,)
        choices = yield from super()._choices(data)
        return choices | {"region_weight": Choice(weights, 0.0, patience=2, last=True)}

    def held_out_scores(self, data: TrainingSet, folds: list[Fold]) -> Steps[list[tuple[Array, Array]]]:
        whole = yield from super().held_out_scores(data, folds)
        if not self.region_weight:
            return whole
        key = ("regions' scores", repr(self.clone(region_weight=None).get_params()))
        if key not in data.memo:
            data.memo[key] = yield from self._regions_held_out(data, whole)
        weight = self.region_weight
        return [
            ((1 - weight) * matched + weight * summed[0], (1 - weight) * mismatched + weight * summed[1])
            for (matched, mismatched), summed in zip(whole, data.memo[key], strict=True)
        ]

    def _regions_held_out(
        self, data: TrainingSet, whole: list[tuple[Array, Array]]
    ) -> Steps[list[list[Array]]]:
        """Summed over regions. One seed gives every region the same folds and pairs as the whole."""
        sums = [[np.zeros_like(scores) for scores in fold] for fold in whole]
        for _, _, part in (yield from self._parts(data)):
            model = yield from self._model_of(part)
            scores = yield from model.held_out_scores(part, (yield from model.folds(part)))
            part.release()
            for total, (matched, mismatched) in zip(sums, scores, strict=True):
                total[0] += matched
                total[1] += mismatched
        return sums

    def _parts(self, data: TrainingSet) -> Steps[list[tuple[int, int, TrainingSet]]]:
        """Each region's first and last column and its training set, but for regions that never vary."""
        key = ("regions", self.n_regions)
        if key not in data.memo:
            parts = []
            ends = np.unique(np.linspace(0, data.X.shape[1], self.n_regions + 1).astype(int)).tolist()
            for start, stop in pairwise(ends):
                mirrored = None if data.mirrored is None else data.mirrored[:, start:stop]
                part = TrainingSet(data.X[:, start:stop], data.people, mirrored, max_dim=REGION_SPACE)
                if (yield from part.principal(REGION_DIM)).axes.size:
                    parts.append((start, stop, part))
            data.memo[key] = parts
        return data.memo[key]

    def _model_of(self, part: TrainingSet) -> Steps[TiedMixture]:
        """The whole's settings, for a region. One that does not hold its own mirror image cannot flip."""
        model = TiedMixture(**{field.name: getattr(self, field.name) for field in fields(TiedMixture)})
        model.set_params(dim=min(self.front_settings.dim, REGION_DIM), subspace="scatter")
        if self.mirrors == "flip" and part.mirrored is not None:
            space = yield from part.principal(REGION_DIM)
            if mirror_fidelity(space.coordinates[:, : model.dim]) < 0.9:
                model.mirrors = "new"
        return model


def _as_step(done: int, total: int) -> Callable[[Step], Step]:
    return lambda step: Step(STAGE, done, total)
