"""What the lessons say about real faces is so."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal

from faceprior.faces import networks
from faceprior.verification.verify import verify
from faceprior_gui.lessons import orl
from faceprior_gui.lessons.experiments import poor_photos
from faceprior_gui.lessons.experiments.poor_photos import NAIVE, OURS
from faceprior_gui.lessons.experiments.whole_paper import subspaces
from faceprior_gui.lessons.real import decision, moments, sharing
from faceprior_gui.thumbnails import to_image


def who(pixels):
    """The ORL person whom a photo shows."""
    ((person, _),) = np.argwhere((orl.photos() == pixels).all(axis=(2, 3)))
    return person


def assert_pairs_are_as_captioned(rows):
    assert len(rows) == 2
    for row in rows:
        assert (who(row.images[0]) == who(row.images[1])) == row.caption.startswith("one person")


def turn(person, photo):
    """How far the nose lies to one side of the eyes' middle, in eye distances."""
    left, right, nose = orl.landmarks()[person, photo, :3, 0].T
    return (nose - (left + right) / 2) / (right - left)


def sharpness(pixels):
    return np.mean(np.diff(pixels.astype(float), axis=1) ** 2)


def test_eigenfaces_are_principal_components():
    photos = orl.photos()[:2]
    X = photos.reshape(20, -1) - photos.mean(axis=(0, 1)).ravel()
    left, sizes, _ = np.linalg.svd(X, full_matrices=False)
    found = orl.Eigenfaces.of(photos, 3).coordinates(photos).reshape(20, 3)
    assert np.abs(found) == pytest.approx(np.abs(left * sizes / sizes[0])[:, :3] * np.sqrt(20), abs=1e-3)


def test_unusual_real_pairs_are_more_often_one_person_than_average_ones(pupil):
    pupil.open("difference")
    assert_pairs_are_as_captioned(pupil.faces)
    average = pupil.real_numbers[-1]
    pupil.step_to_end()
    assert pupil.real_numbers[-1] > 3 * average


def test_a_real_photo_is_identity_plus_variation_and_more_photos_settle_the_identity(pupil):
    pupil.open("identity")
    photos, identity, variation = (np.array(row.images) for row in pupil.faces)
    assert identity + variation - 128 == pytest.approx(photos)
    (few,) = pupil.real_numbers
    pupil.slide("photos", "End")
    assert pupil.real_numbers[0] < few / 1.5


def test_bootstrapping_parts_real_look_alikes(pupil):
    pupil.open("separation")
    assert pupil.faces[2].caption.endswith(" 0 misplaced")
    pupil.step_to_end()
    now, _, at_first = pupil.real_numbers
    assert now <= at_first / 3


def test_the_views_share_a_turn_of_the_head():
    first, second = (turn(sharing.PERSON, photo) for photo in sharing.TURNED)
    assert first * second < 0 and abs(first - second) > 0.2


def test_the_latent_turns_a_head_and_a_wide_input_blurs_the_mean(pupil):
    photos = orl.photos()[moments.PERSON]
    ends = [np.abs(photos - moments.mean_face(z, 0)).sum(axis=(1, 2)).argmin() for z in (-3, 3)]
    assert np.prod(turn(moments.PERSON, ends)) < 0
    pupil.open("moments")
    narrow = sharpness(pupil.faces[1].images[0])
    pupil.slide("deviation", "End")
    assert sharpness(pupil.faces[1].images[0]) < 0.7 * narrow


def test_the_origin_of_a_person_s_frame_is_their_own_mean_face(pupil):
    pupil.open("one_frame")
    (photo, mean), other = pupil.faces[0].images, pupil.faces[1]
    assert mean == pytest.approx(orl.photos()[who(photo)].mean(axis=0))
    latents = subspaces()[who(photo)].mean[:, 0]
    assert abs(latents.mean()) < 0.1 * latents.std()
    assert pupil.numbers(other.caption)[1] - pupil.numbers(pupil.faces[0].caption)[1] > 1


def test_the_real_errors_follow_the_threshold(pupil):
    pupil.open("decision")
    assert_pairs_are_as_captioned(pupil.faces)
    passed, impostors, rejected = pupil.real_numbers
    assert passed / impostors == pytest.approx(1 / pupil.numbers()[-1], rel=0.05)
    assert decision.ranked_pairs()[0].min() >= 200  # none of the people that it learned from
    pupil.drag(0, -1, 0.1)
    assert pupil.real_numbers[0] > passed and pupil.real_numbers[2] < rejected


def test_two_photos_pass_through_the_paper(pupil):
    lesson = pupil.open("whole_paper")
    prior = lesson.fitted
    a, b = pupil.faces[0].images
    assert (
        who(a) == who(b) and who(a) not in np.r_[prior.matched.pairs.rows, prior.mismatched.pairs.rows] // 10
    )
    pupil.press("Right")
    latents = pupil.numbers()
    pupil.press("Right")
    assert pupil.drawn(lesson.stage, "A, B").ravel() == pytest.approx(latents, abs=0.006)
    assert np.abs(pupil.numbers()[::2]).max() < 0.3  # the latents do not say who it is
    assert_pairs_are_as_captioned(pupil.faces)
    pupil.press("Right")
    assert pupil.numbers()[0] < 10
    pupil.press("Right")
    matched, mismatched, _ = pupil.numbers()
    assert matched > 0.7 and abs(mismatched) < 0.2
    faces = prior.matched.pairs.faces
    assert matched == pytest.approx(np.corrcoef(faces[:, 0], faces[:, 10])[0, 1], abs=0.05)
    if_matched, if_not = (np.linalg.norm(row.images[1] - row.images[0]) for row in pupil.faces)
    assert if_matched < if_not / 2
    pupil.press("Right")
    ratio, _, error = pupil.numbers()
    assert "“same”" in pupil.reading and "That is right" in pupil.reading and error < 20
    assert_pairs_are_as_captioned(pupil.faces)

    def density(kind, pair):
        mixture = kind.observed
        gaussians = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
        return sum(weight * multivariate_normal(*each).pdf(pair.ravel()) for weight, *each in gaussians)

    pair = prior.space.coordinates(np.array([a, b]))
    ratios = [density(prior.matched, each) / density(prior.mismatched, each) for each in (pair, pair[::-1])]
    assert ratio == pytest.approx(np.sqrt(np.prod(ratios)), rel=0.05)

    pupil.drag(1, 2.3, 2.7)
    assert lesson.experiment.picks[1] == (2, 1) and lesson.fitted is prior
    assert "“different”" in pupil.reading and "That is right: A and B are two people" in pupil.reading


def test_our_ratio_for_poor_photos_is_the_verdict_s_and_needs_no_download(pupil, tmp_path, monkeypatch):
    monkeypatch.setattr(networks, "available", lambda: False)
    monkeypatch.setattr(networks, "download", lambda *_: pytest.fail("A lesson tried to download."))
    lesson = pupil.open("poor_photos")
    pupil.drag(0, 50, 0)
    assert lesson.experiment.step == 3
    strangers = lesson.fitted[1]
    for number, shot in enumerate(strangers.shots[3][0]):
        to_image(poor_photos.pixels_of(shot)).save(str(tmp_path / f"{number}.png"))
    verdict = verify(tmp_path / "0.png", tmp_path / "1.png", model=poor_photos.prior())
    assert strangers.log10_lr[3, 0, OURS] == pytest.approx(verdict.log10_lr, abs=1e-3)

    def wrong(name):
        same, other = (pupil.drawn(sketch, f"pairs, {name}")[1] for sketch in lesson.sketches)
        return (same <= -1).sum() + (other >= 1).sum()

    assert pupil.numbers()[1:3] == [wrong("naive"), wrong("ours")]


@pytest.mark.parametrize("damage", ["blur", "sunglasses"])
def test_poor_photos_mislead_the_naive_ratio_while_ours_falls_toward_one(damage):
    same, strangers = poor_photos.PoorPhotos(damage=damage).fit()
    assert (same.medians()[0] > 1).all() and (strangers.medians()[0] < 0).all()
    assert same.medians()[4, NAIVE] < same.medians()[0, NAIVE] - 1
    assert np.nanmax(strangers.medians()[:, NAIVE]) > 1
    assert np.nanmax(strangers.medians()[:, OURS]) < 1 and np.nanmin(same.medians()[:, OURS]) > -1
    assert abs(same.medians()[4, OURS]) < same.medians()[0, OURS]
    naive, ours = sum(trial.misled(step) for trial in (same, strangers) for step in range(7))
    assert ours < naive / 4
