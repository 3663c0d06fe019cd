"""Figures that need a threshold or a calibration. Each fold takes its own from the other folds."""

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import Step, Steps
from faceprior.evaluation.calibration import Calibration
from faceprior.evaluation.intervals import Estimate
from faceprior.evaluation.metrics import balanced, best_threshold, cllr, min_cllr
from faceprior.evaluation.scoring import PairSample
from faceprior.evaluation.trials import Outcome, Trial


def accuracy(trials: list[Trial], outcomes: list[Outcome]) -> Steps[Estimate]:
    """The share of pairs that are right, at the threshold that is best on the other folds."""
    estimates = []
    for fold, (trial, outcome) in enumerate(zip(trials, outcomes, strict=True)):
        assert outcome.matched is not None and outcome.mismatched is not None
        others, same = _pooled(outcomes[:fold] + outcomes[fold + 1 :])
        threshold = np.array([best_threshold(others.scores[same], others.scores[~same])])
        vr = yield from trial.resampling.accepted(outcome.matched, threshold, same=True)
        far = yield from trial.resampling.accepted(outcome.mismatched, threshold, same=False)
        right = np.average([vr[0], 1 - far[0]], axis=0, weights=trial.pair_counts())
        estimates.append(trial.resampling.estimate(float(right[0]), right))
    return Estimate.mean(estimates)


def calibration_costs(people: list[int], outcomes: list[Outcome]) -> Steps[dict[str, Estimate]]:
    """minCllr and, given several folds, Cllr. Both are over all folds' pairs, with the folds weighed alike."""
    folds = [_pooled([outcome]) for outcome in outcomes]
    scores, same = np.concatenate([s.scores for s, _ in folds]), np.concatenate([same for _, same in folds])
    weights = np.concatenate([balanced(same, sample.weights) for sample, same in folds])
    scorable = [np.isfinite(s.scores[k]).any() and np.isfinite(s.scores[~k]).any() for s, k in folds]
    if not all(scorable):
        return {}
    if len(folds) == 1:
        return {"min_cllr": Estimate(min_cllr(scores, same, weights))}
    ratios = []
    for fold, (sample, _) in enumerate(folds):
        yield Step("Calibrating", fold, len(folds))
        others, kind = _pooled(outcomes[:fold] + outcomes[fold + 1 :])
        fitted = Calibration.fit(
            others.scores, kind, people=sum(people) - people[fold], weights=others.weights
        )
        ratios.append(np.where(np.isinf(sample.scores), sample.scores, fitted.log10_lr(sample.scores)))
    return {
        "cllr": Estimate(cllr(np.concatenate(ratios), same, weights)),
        "min_cllr": Estimate(min_cllr(scores, same, weights)),
    }


def _pooled(outcomes: list[Outcome]) -> tuple[PairSample, Array]:
    """All the pairs, and whether each is matched."""
    matched = [outcome.matched for outcome in outcomes if outcome.matched is not None]
    mismatched = [outcome.mismatched for outcome in outcomes if outcome.mismatched is not None]
    pairs = PairSample.joined(matched + mismatched)
    return pairs, np.arange(len(pairs)) < sum(map(len, matched))
