import errno
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from faceprior.base.errors import InputError
from faceprior.base.steps import listening, stepwise
from faceprior.evaluation.damaging import RandomDamage
from faceprior.faces.extraction import NO_FACE, extract, extract_all
from faceprior.faces.features.embeddings import SFace
from faceprior.faces.photo import read_photo
from faceprior.faces.pipeline import Pipeline
from faceprior_resources import SAMPLE

PIPELINE = Pipeline("lbp", "none")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FACEPRIOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def files(tmp_path):
    return sorted(shutil.copytree(SAMPLE / "s01", tmp_path / "photos").iterdir())


def described(files, pipeline=PIPELINE):
    """How many photos had to be described, once the result is checked against each photo on its own."""
    steps = []
    with listening(steps.append):
        result = extract(files, pipeline)
    for row, photo in enumerate(map(read_photo, files)):
        crop = pipeline.crop(photo, pipeline.find(photo)[0])
        expected = pipeline.describe([crop, crop[:, ::-1]])
        np.testing.assert_array_equal([result.features[row], result.mirrored[row]], expected)
    return sum(step.stage == "Describing faces" for step in steps)


def entries(cache):
    return sorted(path for path in cache.rglob("*") if path.is_file())


def test_the_cache_goes_by_content_and_pipeline(files):
    assert described(files) == 10
    files[0] = files[0].rename(files[0].with_name("renamed"))
    assert described(files) == 0
    shutil.copyfile(SAMPLE / "s02" / "01.png", files[1])
    assert described(files) == 1
    assert described(files, Pipeline("lbp", "builtin")) == 10


def test_bad_files_get_reasons_and_the_rest_go_on(files):
    files[1].write_text("no photo")
    files[2].unlink()
    Image.new("L", (90, 90)).save(files[3])
    shutil.copyfile(files[0], files[4])
    for _ in ("fresh", "cached"):
        result = extract(files[:5], Pipeline("lbp", "builtin"))
        assert result.found.tolist() == [True, False, False, False, True]
        assert "not a readable photo" in result.reasons[1]
        assert "Check the path" in result.reasons[2]
        assert result.reasons[3] == NO_FACE
        assert not result.features[1:4].any()
        np.testing.assert_array_equal(result.features[0], result.features[4])
        assert result.features[0].any()


@pytest.fixture
def group(orl, tmp_path):
    """Three faces of falling size."""
    photo = Image.new("RGB", (600, 300), "grey")
    for person, (corner, side) in enumerate([((210, 40), 180), ((20, 60), 140), ((460, 80), 100)], start=1):
        photo.paste(Image.fromarray(orl(person)).resize((side, side * 112 // 92)), corner)
    photo.save(tmp_path / "group.png")
    return tmp_path / "group.png"


def test_every_face_is_described_and_cached(files, group, monkeypatch):
    pipeline, photo = Pipeline("compact", "builtin"), read_photo(group)
    faces = pipeline.find(photo)
    vectors, lengths = pipeline.embed([pipeline.crop(photo, face) for face in faces])
    files[1].write_text("no photo")
    extract([group], pipeline)  # so that the cache knows only one of the three
    for _ in ("fresh", "cached"):
        result = extract_all([files[0], files[1], group], pipeline)
        assert result.photos.tolist() == [0, 1, 2, 2, 2]
        assert result.faces.tolist() == [1, 1, 1, 2, 3]
        assert result.faces_in_photo.tolist() == [1, 0, 3, 3, 3]
        assert list(result.reasons) == [1]
        np.testing.assert_array_equal(result.features[2:], vectors)
        np.testing.assert_array_equal(result.lengths[2:], lengths)
        np.testing.assert_array_equal(result.landmarks[2:], [face.landmarks for face in faces])
        np.testing.assert_array_equal(result.boxes[2:], [face.box for face in faces])
        monkeypatch.setattr(Pipeline, "find", None)
    np.testing.assert_array_equal(extract([group], pipeline, [3]).features[0], vectors[2])


def test_a_row_names_its_face(group):
    pipeline = Pipeline("pixels", "builtin")
    result = extract([group] * 4, pipeline, [3, 1, 4, 3])
    every = extract_all([group], pipeline)
    np.testing.assert_array_equal(result.features[[0, 1, 3]], every.features[[2, 0, 2]])
    assert list(result.reasons) == [2]
    assert "Choose from 1 to 3" in result.reasons[2]


class Noise:
    name = "noise"

    def __call__(self, crop, landmarks, rng):
        return rng.integers(0, 256, crop.shape, np.uint8)


def test_a_change_is_seeded_by_the_photo_and_cached_apart(files, cache):
    changed = extract(files[:2], PIPELINE, change=Noise()).features
    assert described(files[:2]) == 2
    shutil.rmtree(cache)
    np.testing.assert_array_equal(extract(files[1::-1], PIPELINE, change=Noise()).features, changed[::-1])
    assert (changed[0] != changed[1]).any()
    assert (changed != extract(files[:2], PIPELINE).features).any()


def test_a_change_reuses_the_places_of_known_faces(files, cache, monkeypatch):
    pipeline = Pipeline("compact", "builtin")
    found_anew = extract(files, pipeline, change=RandomDamage("blur"))
    shutil.rmtree(cache)
    extract(files, pipeline)
    monkeypatch.delattr(Pipeline, "find")
    np.testing.assert_equal(vars(extract(files, pipeline, change=RandomDamage("blur"))), vars(found_anew))
    assert found_anew.blurred.all() and not extract(files, pipeline).blurred.any()


def test_a_file_that_vanishes_midway(files):
    with listening(lambda step: step.total == 10 and files[0].unlink(missing_ok=True)):
        result = extract(files, PIPELINE)
    assert result.found.tolist() == [False] + [True] * 9
    assert list(result.reasons) == [0]


def test_a_stopped_run_resumes(files):
    steps = stepwise(extract)(files, PIPELINE)
    next(step for step in steps if step.stage == "Describing faces" and step.done == 4)
    steps.close()
    assert described(files) == 6


def test_damaged_entries_are_described_again(files, cache):
    described(files)
    empty, cut, flipped, zeroed = entries(cache)[:4]
    empty.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:5000])
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"\x7f")
    zeroed.write_bytes(bytes(4))
    assert described(files) == 4
    assert described(files) == 0


def test_a_cache_that_cannot_be_made(files, cache):
    cache.write_text("a file in the folder's place")
    assert described(files) == 10


def test_a_full_disk(files, monkeypatch):
    write = Path.write_bytes

    def write_half(path, content):
        write(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", write_half)
    assert described(files) == described(files) == 10


def test_two_copies_share_one_cache(files):
    with ThreadPoolExecutor(2) as copies:
        list(copies.map(described, [files, files[::-1]]))
    assert described(files) == 0


def test_too_many_features_are_refused_at_once(files):
    with pytest.raises(InputError, match="16 GB"):
        next(stepwise(extract)(files * 30_000, PIPELINE))


def test_missing_networks_stop_the_run_and_blame_no_photo(files, cache, monkeypatch):
    monkeypatch.setattr("faceprior.faces.pipeline._extractor", lambda name: SFace())  # not yet loaded
    with pytest.raises(InputError, match="missing"):
        extract(files, Pipeline("sface", "none"))
    assert not entries(cache)
