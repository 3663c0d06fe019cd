from dataclasses import replace

import numpy as np
import pytest

from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.diagnostics.latents import Latents, person_finding, set_finding
from faceprior.diagnostics.population import Population
from faceprior.models.mrd.per_person import learn_subspaces
from faceprior.models.mrd.segmentation import DELTA, Role, relevance, segment
from faceprior.study.settings import Settings
from faceprior.study.study import Study


def test_a_shared_and_a_private_dimension_follow_what_was_planted():
    rng = np.random.default_rng(0)
    view, tilt = np.repeat(["a", "b", "c"], 16), np.tile(np.arange(16) - 8, 3)
    height = np.tile(rng.permutation(16) - 8, 3) * (view == "b")
    loadings = rng.normal(size=(2, 3, 20)).repeat(16, axis=1)
    X = tilt[:, None] * loadings[0] + height[:, None] * loadings[1] + rng.normal(size=(48, 20))
    labels = {"view": view, "tilt": tilt.astype(str), "height": np.where(view == "b", height.astype(str), "")}
    (member,) = learn_subspaces(X, np.zeros(48, int), labels)
    _, names, rows, mirrored = member.layout
    latents = Latents("x", member, names, rows, mirrored, {name: labels[name][rows] for name in labels})
    found = {
        each.condition: role
        for each, role in zip(latents.followings, latents.roles(DELTA), strict=True)
        if each
    }
    assert found == {"tilt": Role.SHARED, "height": Role.PRIVATE}
    shared, private = latents.split(DELTA).split("Private to b: ")
    assert "follows tilt" in shared and "follows height" in private
    assert latents.views[latents.telling_view(0)] == "b"


def test_three_rows_are_too_few_for_a_finding(model):
    everyone = Population.of(model("prior"))
    for finding in (everyone.finding(DELTA), person_finding(everyone.model, everyone.latents(0), DELTA)):
        assert finding.is_blank and finding.text.startswith("Too few rows") and "3 photos" in finding.text


def test_everyone_at_once_equals_each_person_alone():
    rng = np.random.default_rng(0)
    people = np.repeat(np.arange(4), [9, 4, 12, 4])
    subspaces = learn_subspaces(rng.normal(size=(len(people), 8)), people, {}, n_views=3)
    assert len(set(subspaces.sizes[:, 0])) == 2
    alone = [segment(member.parameters.weights, 0.2) for member in subspaces]
    assert np.array_equal(subspaces.roles(0.2), alone)
    least = [relevance(member.parameters.weights).min(axis=0) for member in subspaces]
    assert subspaces.least_relevance() == pytest.approx(np.array(least))


def test_in_a_whole_set_identity_is_shared_and_what_one_view_reveals_is_private(tmp_path, model):
    """A third view of only two people, and a person who lacks a view, are left out."""
    rng = np.random.default_rng(0)
    age, ear = rng.normal(size=(2, 30))
    people = np.r_[np.repeat(np.arange(30), 4)[2:], 1, 2]
    pose = np.r_[np.tile([0, 0, 1, 1], 30)[2:], 2, 2]
    X = age[people, None] * rng.normal(size=(3, 20))[pose] + (ear[people] * (pose == 1))[
        :, None
    ] * rng.normal(size=20)
    columns = {
        "pose": np.array(["front", "side", "top"])[pose],
        "age": age[people].astype(str),
        "ear": ear[people].astype(str),
    }
    np.savez(tmp_path / "set.npz", features=rng.normal(X, 0.2), identities=people.astype(str), **columns)
    study = run(
        run(Study.of_data(tmp_path / "set.npz")).trained(Settings(methods=("cosine",), condition="pose"))
    )
    latents = Latents.of_set(study, study.runs[0])
    assert latents.view_names == ["front", "side"] and latents.rows.shape == (2, 29)
    first, second = study.dataset.identities[latents.rows]
    assert np.array_equal(first, second)
    shared, private = latents.split(DELTA).split("Private to side: ")
    assert "follows age" in shared and "follows ear" in private
    collapsed = replace(
        latents.posterior, parameters=latents.posterior.parameters._replace(mean=latents.points / 100)
    )
    for posterior, is_blank in ((latents.posterior, False), (collapsed, True)):
        assert set_finding(model("prior"), replace(latents, posterior=posterior), DELTA).is_blank == is_blank

    by_age = replace(study.runs[0], settings=replace(study.runs[0].settings, condition="age"))
    with pytest.raises(InputError, match="another column of views"):
        Latents.of_set(study, by_age)
