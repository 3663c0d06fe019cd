"""Testing on a list of pairs, which may come in sets as LFW's do."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.data.dataset import Dataset
from faceprior.data.pairs import Pairs
from faceprior.evaluation.calibration import Calibration
from faceprior.evaluation.metrics.all_pairs import Tally
from faceprior.evaluation.metrics.assessment import Assessment, Metrics, assess_tally
from faceprior.evaluation.metrics.intervals import Estimate
from faceprior.evaluation.metrics.rates import Curve, best_threshold, cllr, min_cllr
from faceprior.evaluation.protocols.spec import Plan, Protocol, SplitOptions
from faceprior.evaluation.scoring import PairSample
from faceprior.evaluation.splits import Outcome, Split, pooled
from faceprior.models.scorers import Scorer

GROUPS = 5  # of sets. Thresholds come from models that are each trained without two groups


@dataclass(frozen=True, eq=False, kw_only=True)
class ListedSplit(Split):
    """Only the pairs of a list are tested."""

    pairs: Array  # (k, 2) rows; -1 for an image that the dataset lacks
    same: Array  # (k,)

    def without(self, barred: Array) -> Self:
        kept = ~(barred[self.pairs] & (self.pairs >= 0)).any(axis=1)
        pairs = self.pairs[kept]
        return replace(self, test=np.unique(pairs[pairs >= 0]), pairs=pairs, same=self.same[kept])

    def measure(self, scorer: Scorer) -> Outcome:
        matched, mismatched = self._samples(scorer)
        tally = Tally(Curve.of(matched.scores, mismatched.scores), matched, mismatched)
        assessment = Assessment({}, tally.curve) if self.serves else assess_tally(tally, self.resampling)
        return Outcome(assessment, matched, mismatched)

    def pair_counts(self) -> tuple[int, int]:
        return int(self.same.sum()), int((~self.same).sum())

    def scores(self, scorer: Scorer) -> tuple[Array, Iterator[Array]]:
        matched, mismatched = self._samples(scorer)
        return matched.scores, iter([mismatched.scores])

    def _samples(self, scorer: Scorer) -> Iterator[PairSample]:
        faces = self.embedded(scorer)
        for same in (True, False):
            rows = self.pairs[self.same == same]
            sample = faces.listed(*faces.positions(rows).T, same=same)
            sample.scores[(rows < 0).any(axis=1)] = -np.inf if same else np.inf
            yield replace(sample, rows=rows)


class PairsInSets(Protocol):
    """Each set's accuracy is at the threshold that is best on the other sets."""

    ranked_by: str | None = "accuracy"
    uncertainty = "standard error"
    calibrates_in_training = False

    def plan_of(self, dataset: Dataset, pairs: Pairs, members: Array, options: SplitOptions) -> Plan:
        """`members` (sets, n) marks the rows of each set's people."""
        assert pairs.same is not None
        rows = np.column_stack([pairs.rows_a, pairs.rows_b])
        sets = []
        for number, part in enumerate(np.array_split(np.arange(len(pairs)), len(members))):
            listed, same = rows[part], pairs.same[part]
            if (listed < 0).all() or same.all() or not same.any():
                where = f"Set {number + 1} of the list" if len(members) > 1 else "The list"
                raise InputError(
                    f"{where} needs matched and mismatched pairs of the images in {dataset.name}. Add them."
                )
            train, test = self.training_rows(dataset, members, [number]), np.unique(listed[listed >= 0])
            sets.append(ListedSplit(dataset, train, test, (options.seed, number), pairs=listed, same=same))
        notes = []
        if len(sets) > 1:
            notes.append("Each set's threshold comes from the others, scored by models that saw neither.")
        if lacking := int((rows < 0).any(axis=1).sum()):
            notes.append(f"{lacking:,} pairs name an image that the dataset lacks. They count as errors.")
        return Plan([*sets[: options.trials], *self._for_thresholds(sets, members, options)], notes)

    def training_rows(self, dataset: Dataset, members: Array, unseen: Sequence[int]) -> Array:
        return np.flatnonzero((dataset.identities != "") & ~members[list(unseen)].any(axis=0))

    def _for_thresholds(
        self, sets: list[ListedSplit], members: Array, options: SplitOptions
    ) -> Iterator[Split]:
        """For each tested set, every other set as a model sees it that was trained on neither."""
        groups = [group.tolist() for group in np.array_split(np.arange(len(sets)), min(len(sets), GROUPS))]
        wanted = {(own, other) for own in range(len(sets))[: options.trials] for other in range(len(sets))}
        for first, second in combinations(groups, 2):
            unseen = first + second
            train = self.training_rows(sets[0].dataset, members, unseen)
            for other in unseen:
                if serves := tuple(own for own in unseen if own != other and (own, other) in wanted):
                    wanted -= {(own, other) for own in serves}
                    yield replace(sets[other], train=train, serves=serves)

    def summarise(self, means: Metrics, outcomes: Mapping[Split, Outcome]) -> Metrics:
        """Adds accuracy and, over the pairs of all sets, the costs. A model's own Cllr stands."""
        tested = {split: outcome for split, outcome in outcomes.items() if not split.serves}
        if len(tested) == len(outcomes):
            return means
        accuracies, ratios = [], list[Array]()
        for split, outcome in tested.items():
            report("Calibrating", len(ratios), len(tested))
            others = [other for other in outcomes if split.seed[1] in other.serves]
            pairs, same = pooled(outcomes[other] for other in others)
            threshold = best_threshold(pairs.scores[same], pairs.scores[~same])
            accuracies.append(_accuracy(split, outcome, threshold))
            rows = np.concatenate([other.test for other in others])
            people = len(np.unique(split.dataset.identities[rows]))
            ratios.append(outcome.log10_lr(Calibration.fit(pairs.scores, same, people=people)))
        pairs, same = pooled(tested.values())
        return {
            "accuracy": Estimate.mean(accuracies),
            **means,
            "cllr": means.get("cllr") or Estimate(cllr(np.concatenate(ratios), same)),
            "min_cllr": Estimate(min_cllr(pairs.scores, same)),
        }


def _accuracy(split: Split, outcome: Outcome, threshold: float) -> Estimate:
    assert outcome.matched is not None and outcome.mismatched is not None
    [vr] = split.resampling.accepted(outcome.matched, np.array([threshold]), same=True)
    [far] = split.resampling.accepted(outcome.mismatched, np.array([threshold]), same=False)
    right = np.average([vr, 1 - far], axis=0, weights=split.pair_counts())
    return split.resampling.estimate(float(right[0]), right)


class ListedPairs(PairsInSets):
    """The protocol of a list of pairs. Models are trained on the dataset's people who are not in the list.

    Parameters
    ----------
    pairs : Pairs
        From `load_pairs`, on the dataset that is tested. Where they do not say which match, identities do.
    """

    name = "pairs"

    def __init__(self, pairs: Pairs) -> None:
        self.pairs = pairs
        if pairs.sets == 1:  # no other set can give a threshold
            self.ranked_by, self.uncertainty, self.calibrates_in_training = None, "interval", True

    def plan(self, dataset: Dataset, options: SplitOptions) -> Plan:
        pairs, people = self.pairs, np.append(dataset.identities, "")  # the row -1 has nobody
        rows = np.column_stack([pairs.rows_a, pairs.rows_b])
        if pairs.same is None:
            if (people[rows] == "").any():
                raise InputError(
                    f"Neither the list nor {dataset.name} says which of the pairs match. Add a column 'same'."
                )
            pairs = replace(pairs, same=np.equal(*people[rows].T))
        members = np.array(
            [np.isin(dataset.identities, people[part]) for part in np.array_split(rows, pairs.sets)]
        )
        plan = self.plan_of(dataset, pairs, members, options)
        if not options.trained_elsewhere:
            plan.notes.append("Methods are trained only on people who are in none of the tested pairs.")
        if (dataset.identities != "").all():
            return plan
        plan.notes.append("Some faces have no name, so nothing shows whether a model has seen their people.")
        linked = replace(dataset, identities=_linked_people(dataset.identities, rows[pairs.same]))
        return plan.changed(lambda split: replace(split, dataset=linked))


def _linked_people(identities: Array, matched: Array) -> Array:
    """Faces without an identity are one person where matched pairs link them. Intervals need people."""
    a, b = matched[(matched >= 0).all(axis=1)].T
    groups = connected_components(coo_array((np.ones(len(a)), (a, b)), shape=2 * identities.shape))[1]
    return np.where(identities == "", np.char.add("unnamed ", groups.astype(str)), identities)
