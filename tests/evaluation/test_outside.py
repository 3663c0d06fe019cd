"""Training on one set and testing on another, on a list of pairs, or on damaged faces."""

from dataclasses import replace

import numpy as np
import pytest

from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.data.dataset import FeatureSet
from faceprior.data.pairs import load_pairs
from faceprior.evaluation.damaging import Damaged
from faceprior.evaluation.metrics.rates import Curve
from faceprior.evaluation.protocols import ListedPairs, TrainedModel, evaluate
from faceprior.evaluation.reporting.tables import damage_table
from faceprior.models.baselines.cosine import Cosine
from faceprior.models.joint_bayesian.estimator import JointBayesian

JB = {"jb": JointBayesian.plain()}


@pytest.fixture
def others(faces):
    """Twenty people, of whom the first two are P0 and P1 under other spellings."""
    dataset = faces(people=20, seed=7, source="/data/others")
    return replace(dataset, identities=np.repeat(["p 0", "Ṕ_1", *(f"Q{n}" for n in range(18))], 4))


def fitted(dataset, rows=slice(None)):
    return JointBayesian.plain().fit(dataset.described.vectors[rows], dataset.identities[rows])


def eer_of(scores, identities):
    a, b = np.triu_indices(len(identities), 1)
    same = identities[a] == identities[b]
    return Curve.of(scores[a, b][same], scores[a, b][~same]).eer()


def listed(dataset, tmp_path, pairs, header="a,b,same"):
    lines = [
        ",".join([dataset.paths[a], dataset.paths[b], str(int(a // 4 == b // 4))][: header.count(",") + 1])
        for a, b in pairs
    ]
    (tmp_path / "list.csv").write_text("\n".join([header, *lines]))
    return ListedPairs(load_pairs(tmp_path / "list.csv", dataset))


@pytest.mark.parametrize("protocol", ["holdout", "lfw", "blufr"])
def test_one_fit_without_the_shared_people_serves_every_split(small_lfw, others, protocol):
    evaluation = run(evaluate(others, JB, protocol, test=small_lfw, keep_models=True))
    setup, X = evaluation.setup, small_lfw.described.vectors
    assert (setup.trained_on, setup.shared_people) == ("others", ("p 0", "Ṕ_1"))
    assert len(evaluation.fitted) == setup.folds == {"holdout": 1, "lfw": 3, "blufr": 2}[protocol]
    expected = fitted(others, slice(8, None)).score_matrix(X, X)
    for _, models in evaluation.fitted:
        np.testing.assert_allclose(models["jb"].score_matrix(X, X), expected)
    if protocol == "holdout":
        eer = evaluation.assessments["jb"].figures["eer"].value
        assert eer == pytest.approx(eer_of(expected, small_lfw.identities))


def test_a_copied_photo_gives_its_person_away_under_any_name(faces, others):
    test = faces()
    others.described.vectors[41] = test.described.vectors[50]
    evaluation = run(evaluate(others, JB, test=test, distinct_people=True))
    assert evaluation.setup.shared_people == ("Q8",)


def test_names_that_only_coincide_get_a_remedy_that_works(faces):
    with pytest.raises(InputError, match=r"leaves 0 to train on.*--distinct-people"):
        run(evaluate(faces(seed=1), JB, test=faces()))
    assert not run(evaluate(faces(seed=1), JB, test=faces(), distinct_people=True)).setup.shared_people
    with pytest.raises(InputError, match="Train on other people"):
        run(evaluate(faces(), JB, test=faces()))


def test_unlike_features_are_refused(faces, others):
    test = faces()
    for features, cause in [
        (FeatureSet(np.ones((96, 5))), "5 features"),
        (replace(test.described, name="le"), "has le"),
    ]:
        with pytest.raises(InputError, match=cause):
            run(
                evaluate(
                    replace(others, features=replace(others.described, name="lbp")),
                    JB,
                    test=replace(test, features=features),
                )
            )


@pytest.mark.parametrize("protocol", ["holdout", "lfw", "blufr"])
def test_a_trained_model_is_not_tested_on_its_own_people(small_lfw, others, protocol):
    model = TrainedModel(fitted(others).scorer_, "others", np.unique(others.identities))
    evaluation = run(evaluate(small_lfw, {}, protocol, trained={"saved": model}, keep_models=True))
    assert evaluation.setup.shared_people == ("P0", "P1") and evaluation.setup.test_people == 28
    assert all(split.test.min() >= 8 for split, _ in evaluation.fitted)


def test_a_trained_model_is_judged_by_its_own_ratios(faces, others):
    dataset, model = faces(), fitted(others)

    def ratios(scores, a, b, pairs):
        assert scores == pytest.approx(model.score_pairs(a.vectors[pairs[:, 0]], b.vectors[pairs[:, 1]]))
        assert len(a.vectors) == len(b.vectors) == 96  # each face once, however many pairs it is in
        return scores / np.log(10) + 0.5

    trained = {"saved": TrainedModel(model.scorer_, "others", np.array([]), ratios)}
    metrics = run(evaluate(dataset, {}, trained=trained)).assessments["saved"].figures
    a, b = np.triu_indices(96, 1)
    X = dataset.described.vectors
    lr, same = 10**0.5 * np.exp(model.score_pairs(X[a], X[b])), a // 4 == b // 4
    cllr = (np.log2(1 + 1 / lr[same]).mean() + np.log2(1 + lr[~same]).mean()) / 2
    found = [metrics[name].value for name in ("cllr", "false_same", "false_different")]
    assert found == pytest.approx([cllr, np.mean(lr[~same] >= 10), np.mean(lr[same] <= 0.1)])
    undecided = np.abs(np.log10(lr)) < 1
    assert metrics["inconclusive"].value == pytest.approx(
        (undecided[same].mean() + undecided[~same].mean()) / 2
    )


@pytest.mark.parametrize("header", ["a,b,same", "a,b"])
def test_a_list_is_tested_by_a_model_of_the_people_outside_it(faces, tmp_path, header):
    dataset, pairs = faces(), [(row, row + step) for row in range(0, 36, 2) for step in (1, 4)]
    evaluation = run(evaluate(dataset, JB, listed(dataset, tmp_path, pairs, header)))
    (a, b), X = np.transpose(pairs), dataset.described.vectors
    scores = fitted(dataset, slice(40, None)).score_pairs(X[a], X[b])
    assert evaluation.headline == "eer" and evaluation.setup.matched_pairs == 18
    assert evaluation.assessments["jb"].figures["eer"].value == pytest.approx(
        Curve.of(scores[::2], scores[1::2]).eer()
    )


def test_a_list_of_unnamed_faces_needs_a_model_from_elsewhere_or_none(faces, others, tmp_path):
    named = faces()
    dataset = replace(named, identities=np.full(96, ""))
    protocol = listed(
        dataset, tmp_path, [(row, (row + step) % 96) for row in range(0, 96, 4) for step in (1, 2, 5)]
    )
    with pytest.raises(InputError, match="nobody in faces to train on"):
        run(evaluate(dataset, JB, protocol))
    assert run(evaluate(others, JB, protocol, test=dataset)).setup.test_people == 24
    linked, known = (run(evaluate(d, {"cosine": Cosine()}, protocol)) for d in (dataset, named))
    assert linked.assessments["cosine"].curve.eer() == known.assessments["cosine"].curve.eer()
    assert "cllr" not in known.metric_names


def test_damage_gives_three_tests_of_the_same_pairs_and_model(faces):
    dataset = faces()
    clean = dataset.described.vectors
    noisy = clean + 1.5 * np.random.default_rng(0).normal(size=clean.shape)
    evaluation = run(evaluate(dataset, JB, trials=1, damaged=Damaged("noise", FeatureSet(noisy))))
    (split, _), both = evaluation.fitted[0], evaluation.assessments["jb"]
    rows = split.test[np.argsort(dataset.identities[split.test], kind="stable")]
    model = fitted(dataset, split.train)
    for found, first, second in [
        (both, noisy, noisy),
        (both.by_damage["clean"], clean, clean),
        (both.by_damage["one damaged"], noisy, clean),
    ]:
        scores = model.score_matrix(first[rows], second[rows])
        assert found.figures["eer"].value == pytest.approx(eer_of(scores, dataset.identities[rows]))
    assert both.figures["cllr"].value > both.by_damage["clean"].figures["cllr"].value
    assert [row[0].text for row in damage_table(evaluation).rows] == [
        "jb, clean",
        "jb, one damaged",
        "jb, both damaged",
    ]


@pytest.mark.parametrize("protocol", ["lfw", "blufr"])
def test_damage_works_under_the_other_protocols(small_lfw, protocol):
    noise = FeatureSet(np.random.default_rng(0).normal(size=(120, 8)))
    clean = run(evaluate(small_lfw, JB, protocol)).assessments["jb"]
    found = run(evaluate(small_lfw, JB, protocol, damaged=Damaged("noise", noise))).assessments["jb"]
    assert [e.value for e in found.by_damage["clean"].figures.values()] == [
        e.value for e in clean.figures.values()
    ]
    assert min(found.curve.eer(), found.by_damage["one damaged"].curve.eer()) > 0.35


def test_outside_data_is_named_for_each_part_of_a_pipeline_with_its_overlap(faces):
    dataset = faces()
    names = np.where(dataset.identities == "P3", "George W Bush", dataset.identities)
    features = replace(dataset.described, name="lbp+le", aligner="yunet")
    setup = run(evaluate(replace(dataset, identities=names, features=features), {"cosine": Cosine()})).setup
    codebook, detector = setup.outside_data
    assert "LFW" in codebook and "0 of the 24 people" in codebook and "YuNet" in detector
    features = replace(features, name="lbp", aligner="cascade")
    setup = run(evaluate(replace(dataset, identities=names, features=features), {"cosine": Cosine()})).setup
    assert "1 of the 24 people" in setup.outside_data[0]
