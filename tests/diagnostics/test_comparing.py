from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from faceprior.base.steps import run
from faceprior.diagnostics import bootstrapping, errors, sweeps
from faceprior.diagnostics.comparing import Ranking
from faceprior.evaluation.metrics.rates import Curve
from faceprior.evaluation.protocols import evaluate
from faceprior.models import registry
from faceprior.study.settings import Settings
from faceprior.study.study import Study


def test_the_courses_of_the_weightings_pass_through_the_results_of_runs(study):
    courses, default = [], study.runs[0]
    own = default.verifiers["jb"].diagnostics.settings["dim"]
    bootstrapping.compare_weightings(study, default, own, courses.append)
    found = {(course.method, course.form): course for course in courses}
    assert len(found) == 9
    printed = run(study.trained(replace(default.settings, methods=("bjb-apac",), form="printed"))).runs[-1]
    for this, method, form in (
        (default, "jb", None),
        (default, "bjb-pow", "default"),
        (printed, "bjb-apac", "printed"),
    ):
        course, result = found[method, form], this.evaluation.assessments[method]
        assert course.vr[course.kept] == pytest.approx(result.curve.vr_at(course.far))
        assert course.vr[-1] == pytest.approx((result.last_iteration or result).curve.vr_at(course.far))
    assert found["bjb-apac", "default"].vr[0] == pytest.approx(found["jb", None].vr[0])
    assert (
        f"JB verifies {found['jb', None].vr[0]:.1%}" in bootstrapping.weightings_finding(courses, False).text
    )


def test_by_default_the_weightings_get_a_dimension_at_which_training_pairs_are_confused(tmp_path):
    rng, people = np.random.default_rng(0), np.repeat(np.arange(24), 4)
    features = rng.normal(size=(24, 40))[people] + 0.8 * rng.normal(size=(96, 40))
    np.savez(tmp_path / "set.npz", features=features, identities=people.astype(str))
    study, courses = (
        run(run(Study.of_data(tmp_path / "set.npz")).trained(Settings(methods=("jb",), dim=40))),
        [],
    )
    bootstrapping.compare_weightings(study, study.runs[0], None, courses.append)
    printed = courses[-1]
    assert printed.dim < printed.own_dim == 40 and np.ptp(printed.record.iterations[-1].sample.weights) > 0
    assert "its own 40 leave too few" in bootstrapping.weightings_finding(courses, True).text


def test_the_best_comes_first_whichever_way_the_metric_runs(study):
    for metric, sign in (("eer", 1), ("auc", -1)):
        results = study.runs[0].evaluation
        results = replace(results, setup=replace(results.setup, ranked_by=metric))
        ranking = Ranking.of(replace(study.runs[0], evaluation=results))
        values = [sign * found.figures[metric].value for found in ranking.whole.assessments.values()]
        assert values == sorted(values) and ranking.paired_test().rows[0][-1].text == "best"
        assert ranking.finding(False).text.startswith(
            f"{results.best(metric)} has the {('', 'lowest', 'highest')[sign]}"
        )


def test_runs_with_different_view_columns_are_compared_on_all_pairs(study):
    first, second = run(study.trained(Settings(methods=("jb",), condition=""))).runs
    ranking = Ranking.of(first, second, ", no views")
    assert (first.evaluation.headline, ranking.whole.headline) == ("cross_eer", "eer")
    assert "jb, no views" in ranking.paired.assessments


def test_a_run_on_other_data_is_listed_but_not_tested(study):
    ranking = Ranking.of(
        study.runs[0], replace(study.runs[0], content="before the labels were mended"), ", old"
    )
    verdicts = {row[0].text: row[-1].text for row in ranking.paired_test().rows}
    assert verdicts["jb, old"] == "other test" != verdicts["jb"]


def test_the_sweep_over_dimension_equals_the_command_lines(study):
    points, this = [], study.runs[0]
    sweeps.sweep_dimension(study, this, ["jb"], points.append)
    ((_, dim, found),) = points
    whole = run(
        evaluate(study.dataset, {"jb": registry.create("jb")}, condition="pose", trials=1, dims=[dim])
    )
    expected = whole.assessments["jb"].by_dimension[dim]
    assert found.figures["eer"].value == pytest.approx(expected.figures["eer"].value)
    swept = sweeps.with_sweeps(study, this, {"jb": {dim: found}})
    assert sweeps.methods_to_sweep(swept.runs[0]) == ["bjb-pow", "prior", "prior-paper"]


def test_the_test_people_have_no_say_in_the_sweep_over_views(study, model):
    def swept(study):
        points = []
        sweeps.sweep_setting(study, model("prior"), "n_views", points.append)
        return [(value, found.figures["auc"].value) for _, value, found in points]

    vectors = study.dataset.features.vectors.copy()
    vectors[study.runs[0].test_rows] *= -3
    changed = replace(study.dataset, features=replace(study.dataset.features, vectors=vectors))
    assert swept(replace(study, dataset=changed)) == swept(study)


def test_an_operating_point_stays_within_its_false_accept_rate():
    curve = Curve.of(np.array([5.0, 3.5, 1.5]), np.array([4.0, 3, 2, 1]))
    assert errors.OperatingPoint.at(curve, 0.3) == (0.25, pytest.approx(2 / 3), 3.5)
    assert errors.normal_deviates([0.01, 0.7]) == pytest.approx(norm.ppf([0.01, 0.7]))


def test_a_tie_for_the_best_is_named(study):
    results = study.runs[0].evaluation
    twins = replace(results, assessments=dict.fromkeys("ab", results.assessments["jb"]))
    assert "(tied with b)." in Ranking.of(replace(study.runs[0], evaluation=twins)).finding(False).text
