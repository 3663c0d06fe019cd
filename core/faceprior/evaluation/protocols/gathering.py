"""From the outcomes on each split to an evaluation."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from faceprior.evaluation.metrics.assessment import MAX_TABLE_VALUES, Assessment
from faceprior.evaluation.metrics.rates import FARS, MIN_FALSE_ACCEPTS, supports
from faceprior.evaluation.protocols.fitting import Outcomes, Variant
from faceprior.evaluation.protocols.outside import pipeline_sources
from faceprior.evaluation.protocols.spec import Plan, Protocol
from faceprior.evaluation.results import Evaluation, Setup
from faceprior.evaluation.splits import Split, condition_codes


def gather(
    protocol: Protocol, plan: Plan, outcomes: Mapping[Split, Outcomes], condition: str | None
) -> Evaluation:
    """Each model's assessment over the splits, without the metrics that the data cannot support."""
    first = outcomes[plan.splits[0]]
    setup = _setup(protocol, plan, next(iter(first.values())).assessment, condition)
    hidden = {f"vr@{far}" for far in setup.fars_left_out} | (set() if setup.faceless else {"eer_with_faces"})

    def assessment(variant: Variant) -> Assessment:
        mean = Assessment.mean([outcomes[split][variant].assessment for split in plan.tested])
        shown = {name: estimate for name, estimate in mean.figures.items() if name not in hidden}
        metrics = protocol.summarise(shown, {split: found[variant] for split, found in outcomes.items()})
        last = variant._replace(is_last=True)
        at_last = assessment(last) if variant != last and last in first else None
        whole = replace(mean, figures=metrics, last_iteration=at_last)
        if variant != Variant(variant.method):
            return replace(whole, matched=None, mismatched=None, history={}, settings={})
        own = [other for other in first if other.method == variant.method and not other.is_last]
        return replace(
            whole,
            by_dimension={other.dim: assessment(other) for other in own if other.dim},
            by_damage={other.pairs: assessment(other) for other in own if other.pairs},
        )

    names = dict.fromkeys(variant.method for variant in first)
    return Evaluation(setup, {name: assessment(Variant(name)) for name in names})


def _setup(protocol: Protocol, plan: Plan, sample: Assessment, condition: str | None) -> Setup:
    first, dataset = plan.splits[0], plan.dataset
    assert dataset.found is not None
    tested = np.unique(np.concatenate([split.test for split in plan.tested]))
    matched, mismatched = zip(*(split.pair_counts() for split in plan.tested), strict=True)
    faceless = dataset.keys[tested[~dataset.found[tested]]].tolist()
    values = condition_codes(dataset, first.condition)[0] if first.condition else []
    sources = pipeline_sources(dataset, tested)
    notes = [*plan.notes, *sources]
    if faceless:
        notes.append(
            f"No face was found in {len(faceless):,} of the test images. Their pairs count as errors."
        )
    measured = sample.figures.keys() - {protocol.ranked_by}
    return Setup(
        protocol=protocol.name,
        dataset=dataset.name,
        features=dataset.feature_name,
        aligner=dataset.aligner,
        seed=first.seed[0],
        folds=len(plan.tested),
        images=len(dataset),
        people=len(np.unique(dataset.identities)),
        test_people=len(np.unique(dataset.identities[tested])),
        matched_pairs=sum(matched),
        mismatched_pairs=sum(mismatched),
        faceless=tuple(faceless),
        condition=condition,
        condition_values=tuple(values) if len(values) <= MAX_TABLE_VALUES else (),
        fars_left_out={
            f"{far:g}": f"it needs {max(MIN_FALSE_ACCEPTS, len(mismatched)) / far:,.0f} mismatched pairs "
            f"spread over the folds, and there are {sum(mismatched):,}"
            for far in FARS
            if f"vr@{far:g}" in measured and not supports(far, list(mismatched))
        },
        notes=tuple(notes),
        ranked_by=protocol.ranked_by,
        uncertainty=protocol.uncertainty,
        shared_people=plan.shared_people,
        outside_data=sources,
    )
