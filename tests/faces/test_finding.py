import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from faceprior.faces.alignment import MEAN_SHAPE, Frame, move, similarity
from faceprior.faces.photo import Photo, read_photo
from faceprior.faces.pipeline import Pipeline


def main_face(aligner, pixels):
    return Pipeline("pixels", aligner).find(Photo(np.array(pixels)))[0]


def likeness(aligner, first, second):
    """The correlation of two photos' aligned faces."""
    pipeline = Pipeline("pixels", aligner)
    photos = [Photo(np.array(pixels)) for pixels in (first, second)]
    a, b = pipeline.describe([pipeline.crop(photo, pipeline.find(photo)[0]) for photo in photos])
    return a @ b


def test_similarity_agrees_with_least_squares():
    source, target = np.random.default_rng(0).normal(size=(2, 5, 2))
    design = np.vstack([[[x, -y, 1, 0], [y, x, 0, 1]] for x, y in source])
    best = design @ np.linalg.lstsq(design, target.ravel())[0]
    np.testing.assert_allclose(move(source, similarity(source, target)).ravel(), best)


def test_a_crop_of_a_large_face_does_not_alias():
    stripes = np.tile(np.array([0, 255], np.uint8), (900, 450))
    crop = Frame.centred(40, 40, 20, 10).cut(stripes, MEAN_SHAPE * 147 + 450)
    assert crop.std() < 3


def test_the_two_aligners_agree(neural, orl):
    errors = [
        np.linalg.norm(main_face("builtin", orl(n)).landmarks - main_face("yunet", orl(n)).landmarks, axis=1)
        for n in range(1, 41, 2)
    ]
    assert np.mean(errors) < 2.5  # pixels, with eyes about 35 apart


def test_faces_that_fill_the_frame_are_found_without_doubt(aligner, orl):
    for person in range(1, 41, 4):
        face = main_face(aligner, orl(person))
        assert face.landmarks[0, 0] < 46 < face.landmarks[1, 0]
        assert face.doubts == ()


def test_a_tight_crop_at_high_resolution(aligner, orl):
    tight = orl()[25:108, 8:84]
    assert likeness(aligner, tight, cv2.resize(tight, None, fx=20, fy=20)) > 0.9


@pytest.mark.parametrize("angle", [90, 180, 270, 25, -40])
@pytest.mark.parametrize("person", [1, 12, 27])
def test_a_turned_photo_with_no_tag(aligner, orl, person, angle):
    upright = Image.fromarray(np.pad(orl(person), [(40, 60), (30, 50), (0, 0)], "edge"))
    turned = upright.rotate(angle, Image.Resampling.BICUBIC, expand=True)
    assert likeness(aligner, upright, turned) > 0.8


def test_48_megapixels(aligner, portrait):
    file = io.BytesIO()
    portrait.convert("L").resize((6200, 7750), Image.Resampling.NEAREST).save(file, "JPEG")
    assert likeness(aligner, portrait, read_photo(file.getvalue()).pixels) > 0.95


def test_a_group_has_its_large_central_face_first(aligner, orl):
    group = Image.new("RGB", (1200, 700), "grey")
    places = [((480, 200), 2.2), ((5, 30), 2.5), ((900, 380), 1.5), ((300, 500), 1.2)]
    for person, (corner, zoom) in enumerate(places, start=1):
        group.paste(Image.fromarray(cv2.resize(orl(person), None, fx=zoom, fy=zoom)), corner)
    faces = Pipeline("pixels", aligner).find(Photo(np.array(group)))
    assert len(faces) == 4
    x, y, width, height = faces[0].box
    assert x < 580 < x + width
    assert y < 330 < y + height


def scenes():
    rng = np.random.default_rng(0)
    yield from (np.full((*size, 3), 128, np.uint8) for size in [(1, 1), (1, 3000), (300, 2), (200, 200)])
    for grain in (200, 40, 12):
        yield cv2.resize(rng.integers(0, 256, (grain, grain, 3), np.uint8), (240, 240))
    shapes = Image.new("RGB", (300, 240), "white")
    for x, y, size in rng.integers(10, 200, (30, 3)):
        ImageDraw.Draw(shapes).ellipse((x, y, x + size // 2, y + size // 3), tuple(rng.integers(0, 256, 3)))
    yield np.array(shapes)


def test_no_face_is_found_where_there_is_none(aligner):
    assert [Pipeline("pixels", aligner).find(Photo(scene)) for scene in scenes()] == [[]] * 8


def test_tiny_and_blurred_faces_are_doubted(aligner, portrait):
    assert main_face(aligner, portrait).doubts == ()
    assert main_face(aligner, portrait.reduce(5)).doubts == ("tiny",)
    assert main_face(aligner, cv2.GaussianBlur(np.array(portrait), (0, 0), 5)).doubts == ("blurred",)
    for shake in ((25, 1), (1, 25)):
        assert main_face(aligner, cv2.blur(np.array(portrait), shake)).doubts == ("blurred",)


def test_a_profile_is_doubted(neural, shared):
    for pose, doubts in [("left_profile", ("strongly turned",)), ("left_3quarter", ())]:
        photo = read_photo(shared / "data" / "london" / "001" / f"001_neutral_{pose}.jpg")
        assert main_face("yunet", photo.pixels).doubts == doubts


@pytest.mark.filterwarnings("error")
def test_a_strip_one_pixel_high_has_no_face(aligner):
    assert Pipeline("lbp", aligner).find(Photo(np.zeros((1, 2250, 3), np.uint8))) == []
