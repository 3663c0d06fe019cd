"""Shipped priors and users' models, on real faces."""

import io
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

import faceprior
from faceprior.data.dataset import FeatureSet
from faceprior.data.loading import load_dataset
from faceprior.faces.describing import pipeline_at_hand, with_features
from faceprior.faces.photo import read_photo
from faceprior.study.settings import Settings
from faceprior.study.training import train
from faceprior.verification.evidence import GRID, evidence_maps
from faceprior.verification.face_sample import FaceSample, features_of
from faceprior.verification.verify import shipped_prior
from faceprior_resources import SAMPLE

ANNA = [SAMPLE / "s21" / f"0{n}.png" for n in (1, 3, 5, 7)]
OTHER = SAMPLE / "s34/01.png"


def in_blocks(image, side):
    return image.reduce(side).resize(image.size, Image.Resampling.NEAREST)


def cartoon(skin, smile):
    image = Image.new("RGB", (112, 112), "white")
    draw = ImageDraw.Draw(image)
    draw.ellipse((10, 4, 102, 112), skin, "black", 2)
    for x in (38, 74):
        draw.ellipse((x - 9, 43, x + 9, 61), "white", "black", 2)
        draw.ellipse((x - 3, 49, x + 3, 55), "black")
    draw.line([(56, 58), (51, 74), (59, 74)], "black", 2)
    draw.arc((38, 90 - smile, 74, 96), 10, 170, "black", 3)
    return image


@pytest.fixture(params=["built in", "neural"])
def either(request):
    if request.param == "neural":
        request.getfixturevalue("neural")


@pytest.mark.parametrize(
    "pair",
    [
        [Image.new("L", (112, 112), level) for level in (128, 128)],
        [Image.new("RGB", (112, 112), "white"), ANNA[0]],
        list(np.random.default_rng(0).integers(0, 255, (2, 112, 112, 3), np.uint8)),
        [in_blocks(Image.open(path), 18) for path in (ANNA[0], OTHER)],
        [in_blocks(Image.open(ANNA[0]), 18), ANNA[1]],
        [cartoon("gold", 20), cartoon("peachpuff", 10)],
    ],
    ids=["blank", "blank and face", "noise", "blocks", "blocks and face", "cartoons"],
)
def test_a_face_that_holds_no_evidence_is_inconclusive_and_is_named(either, pair):
    verdict = faceprior.verify(*pair, aligner="none")
    assert verdict.verdict == "inconclusive" and verdict.photos[0].weak
    assert any("photo A" in note and "evidence" in note for note in verdict.notes)


@pytest.mark.parametrize("kernel", [(17, 1), (1, 17)], ids=["sideways", "upward"])
def test_strangers_shaken_alike_in_one_studio_are_not_one_person(neural, shared, kernel):
    pipeline, files = pipeline_at_hand(), sorted((shared / "data/london").glob("*/*neutral_front.jpg"))[:30]
    photos = (read_photo(file).pixels for file in files)
    shaken = [FaceSample.read(cv2.blur(photo, kernel), pipeline) for photo in photos]
    prior = shipped_prior(pipeline)
    faces = prior.prepare(features_of(shaken))
    assert np.mean(prior.log10_lr_matrix(faces, faces)[np.triu_indices(30, 1)] >= 1) <= 0.05
    assert np.mean(prior.worth(faces)[1]) > 0.7


def test_identify_says_that_the_gallerys_photo_is_weak(tmp_path):
    for name, path, side in (("anna", ANNA[0], 6), ("other", OTHER, 1)):
        (tmp_path / name).mkdir()
        in_blocks(Image.open(path), side).save(tmp_path / name / "1.png")
    anna, other = faceprior.identify(tmp_path, [ANNA[1], OTHER])
    assert "The gallery has only weak photos of anna. Add a clearer one." in anna.notes
    assert not any("gallery has only" in note for note in other.notes)


@pytest.fixture(scope="module")
def own_model(few_people):
    return train(with_features(load_dataset(few_people), "compact", "builtin"), "jb", Settings())


def test_a_model_trained_on_photos_is_not_misled_by_blocks_and_still_decides(own_model):
    pipeline, people = own_model.pipeline, [SAMPLE / f"s{n}" for n in range(20, 36)]
    clean, again = ([FaceSample.read(person / f"0{n}.png", pipeline) for person in people] for n in (1, 2))
    blocks = [np.asarray(in_blocks(Image.fromarray(sample.crop), 14)) for sample in again]
    vectors, lengths = pipeline.embed(blocks)
    good, poor = map(own_model.prepare, (features_of(clean), FeatureSet(vectors, lengths=lengths)))
    strangers = ~np.eye(len(people), dtype=bool)
    assert np.mean(own_model.log10_lr_matrix(poor, poor)[strangers] >= 1) <= 0.05
    assert np.mean(own_model.log10_lr_pairs(good, poor) <= -1) <= 0.1
    assert np.mean(own_model.log10_lr_matrix(good, good)[strangers] <= -1) > 0.8


def test_a_model_of_few_people_identifies_new_photos_of_them_and_not_strangers(own_model, few_people):
    names = sorted(folder.name for folder in few_people.iterdir())
    photos = [SAMPLE / name / "09.png" for name in (*names, "s30", "s31", "s34", "s35")]
    found = [each.identity for each in faceprior.identify(few_people, photos, model=own_model)]
    assert np.mean([answer == name for answer, name in zip(found, names, strict=False)]) > 0.8
    assert found[len(names) :] == [None] * 4


def test_arrays_and_images_give_the_verdict_of_their_files():
    expected = faceprior.verify(ANNA[0], ANNA[1]).uncapped
    assert faceprior.verify(np.asarray(Image.open(ANNA[0])), Image.open(ANNA[1])).uncapped == expected


def test_more_photos_add_evidence_and_copies_do_not():
    image, content = Image.open(ANNA[0]), io.BytesIO()
    image.resize((120, 146)).save(content, "JPEG", quality=85)
    one, copies, near, three = (
        faceprior.verify(side, ANNA[3])
        for side in (ANNA[0], [ANNA[0], image] * 2, [image, content.getvalue()], ANNA[:3])
    )
    assert copies.uncapped == pytest.approx(one.uncapped)
    totals = [sum(photo.weight for photo in verdict.photos[:-1]) for verdict in (near, three)]
    assert 1 <= totals[0] < 1.05 and totals[0] < totals[1]


def test_a_stranger_or_a_faceless_photo_in_a_set_is_named_and_left_out():
    verdict = faceprior.verify([*ANNA[:3], OTHER, Image.linear_gradient("L")], ANNA[3])
    assert verdict.uncapped == pytest.approx(faceprior.verify(ANNA[:3], ANNA[3]).uncapped)
    assert [photo.name for photo in verdict.photos if photo.misfit] == [str(OTHER)]
    assert "No face was found in photo A5" in " ".join(verdict.notes)


@pytest.mark.parametrize("kept", [0, 1], ids=["upper", "lower"])
def test_the_evidence_map_credits_the_half_that_is_the_same_person(kept):
    verifier = shipped_prior(pipeline_at_hand())
    whole, other = (
        FaceSample.read(SAMPLE / name, verifier.pipeline) for name in ("s04/01.png", "s08/01.png")
    )
    halves = np.array_split(other.crop, 2)
    halves[kept] = np.array_split(whole.crop, 2)[kept]
    crop = np.concatenate(halves)
    features, lengths = verifier.pipeline.embed([crop])
    mixed = replace(whole, crop=crop, features=features, length=lengths.item())
    maps = evidence_maps(verifier, [whole], [mixed])[1]
    by_half = maps.reshape(2, 2, GRID // 2, GRID).sum(axis=(0, 2, 3))
    assert by_half[kept] > max(0, by_half[1 - kept])


def test_a_model_of_twelve_people_does_not_take_newcomers_for_one_person():
    orl = with_features(load_dataset(SAMPLE), "lbp", "none")
    known = np.isin(orl.identities, np.unique(orl.identities)[3:15])
    model = train(orl.subset(known & (np.arange(len(orl)) % 10 < 6)), "jb", Settings())
    newcomers = orl.subset(~known)
    faces, same = model.prepare(newcomers.features), newcomers.identities[:, None] == newcomers.identities
    ratios = model.log10_lr_matrix(faces, faces)
    assert np.mean(ratios[~same] >= 1) < 0.05
    assert np.mean(ratios[np.triu(same, 1)] <= -1) < 0.1
