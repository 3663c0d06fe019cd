import json
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat
from scipy.sparse import csc_array

from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset, FeatureSet, Skipped
from faceprior.data.features import save_features
from faceprior.data.fingerprint import row_digests
from faceprior.data.layout import Layout
from faceprior.data.loading import load_dataset

X = np.array([[0.5, -1.25], [2.0, 0.125], [-3.5, 4.0]], np.float32)


NAMES = ["001", "001", "bob"]


def extracted(found, condition="pose"):
    found = np.array(found)
    rows = np.arange(len(found))
    features = np.random.default_rng(0).random((len(found), 3), np.float32) * found[:, None]
    paths, identities = (np.array([f"{'é' * row}{row}{end}" for row in rows]) for end in (".png", ""))
    skipped = tuple(Skipped(str(path), "No face") for path in paths[~found])
    conditions = {condition: (rows % 2).astype(str)}
    described = FeatureSet(
        features, -features, "lbp", "yunet", lengths=features[:, 0], version="lbp 1, yunet 1"
    )
    described = replace(described, blurred=found & (rows <= found.argmax() + 1))
    return Dataset(
        "/a.zip", "/root", paths, identities, conditions, skipped, described, found, faces=rows + 2
    )


@given(
    st.lists(st.booleans(), min_size=1, max_size=6).filter(any),
    st.sampled_from(["pose", "file", "features", "allow_pickle", "left/right", "name", "face", "lengths"]),
)
def test_round_trip(tmp_path_factory, found, condition):
    dataset, file = extracted(found, condition), tmp_path_factory.getbasetemp() / "round.npz"
    save_features(dataset, file)
    expected = replace(dataset, source=str(file), origin="/a.zip", tables=(str(file),))
    np.testing.assert_equal(asdict(replace(load_dataset(file), rule="")), asdict(expected))


def test_a_file_of_the_first_release_names_its_pipeline_as_today(tmp_path):
    notes = {"format": 1, "features": "lbp+hog", "aligner": "builtin", "origin": "/a", "root": "/a"}
    notes |= {"conditions": {}, "skipped": [], "faceless_rows": [], "faceless": {"paths": []}}
    np.savez(tmp_path / "f.npz", features=X, identities=NAMES, paths=list("abc"), faceprior=json.dumps(notes))
    features = load_dataset(tmp_path / "f.npz").features
    assert (features.aligner, features.version) == ("cascade", "lbp 1 + hog 1, cascade 1")


def test_public_arrays_hold_only_rows_with_a_face(tmp_path):
    save_features(extracted([True, False, True]), tmp_path / "f.npz")
    with np.load(tmp_path / "f.npz") as arrays:
        assert {len(arrays[name]) for name in ("features", "mirrored", "identities", "paths", "pose")} == {2}


def test_a_newer_file_is_refused(tmp_path):
    np.savez(tmp_path / "f.npz", features=X, identities=NAMES, faceprior=json.dumps({"format": 2}))
    with pytest.raises(InputError, match="newer FacePrior"):
        load_dataset(tmp_path / "f.npz")


@pytest.mark.parametrize(
    "arrays",
    [
        {"features": X, "identities": NAMES},
        {"X": X.astype(float), "y": np.array(NAMES)[:, None], "version": 3},
        {"anything": X.T, "Labels": NAMES},
        {"arr_0": X[:, None], "arr_1": NAMES},
        {"X": X, "y": NAMES, "names": list("abcde")},
        {"feats": X, "who": NAMES, "boxes": np.ones((3, 4))},
        {"embeddings": X, "paths": ["001/a.jpg", "001\\b.jpg", "bob/a.jpg"]},
    ],
)
@pytest.mark.parametrize("suffix", [".npz", ".mat"])
def test_arrays_from_elsewhere(tmp_path, arrays, suffix):
    file = tmp_path / f"f{suffix}"
    np.savez(file, **arrays) if suffix == ".npz" else savemat(file, arrays)
    dataset = load_dataset(file)
    np.testing.assert_array_equal(dataset.features.vectors, X, strict=True)
    assert (list(dataset.identities), dataset.feature_name, dataset.conditions) == (NAMES, None, {})


def test_matlab_cells_and_doubles(tmp_path):
    savemat(tmp_path / "f.mat", {"fea": X, "gnd": [1.0, 1.0, 2.0], "pose": np.array(["l", "", "r"], object)})
    dataset = load_dataset(tmp_path / "f.mat")
    assert (list(dataset.identities), list(dataset.conditions["pose"])) == (["1", "1", "2"], ["l", "", "r"])


@pytest.mark.parametrize("form", ["struct", "struct array", "cells", "sparse"])
def test_matlab_containers(tmp_path, form):
    cells, records = np.empty(3, object), np.empty(3, [("feature", object), ("name", object)])
    cells[:], records[:] = list(X), list(zip(X, NAMES, strict=True))
    variables = {
        "struct": {"data": {"X": X, "label": NAMES}},
        "struct array": {"faces": records},
        "cells": {"c": cells, "label": NAMES},
        "sparse": {"fea": csc_array(X.astype(float)), "gnd": NAMES},
    }
    savemat(tmp_path / "f.mat", variables[form])
    dataset = load_dataset(tmp_path / "f.mat")
    np.testing.assert_array_equal(dataset.features.vectors, X)
    assert dataset.identities.tolist() == NAMES


@pytest.mark.parametrize("axes", [(1, 2, 0), (0, 1, 2), (1, 2, 3, 0), (0, 1, 2, 3), (0, 3, 1, 2)])
def test_stacks_of_images_show_their_faces(tmp_path, axes):
    images = np.random.default_rng(0).integers(256, size=(6, 5, 4, 3)[: len(axes)], dtype=np.uint8)
    images[:, 0, 0], images[:, 0, 1] = 0, 255
    savemat(tmp_path / "f.mat", {"faces": images.transpose(axes), "label": np.arange(6) // 2})
    dataset = load_dataset(tmp_path / "f.mat")
    np.testing.assert_array_equal([dataset.image(row) for row in range(6)], images)


def test_a_square_matrix_is_asked_about(tmp_path, answered):
    square = np.arange(9.0).reshape(3, 3) / 7
    np.savez(file := tmp_path / "f.npz", features=square, identities=NAMES)
    np.testing.assert_allclose(
        answered(file, r"row or a column.*features \(3 × 3\)").features.vectors, square, 1e-6
    )
    np.testing.assert_allclose(
        load_dataset(file, Layout(columns="features:columns")).features.vectors, square.T, 1e-6
    )


def test_several_positional_arrays_are_asked_about(tmp_path, answered):
    np.savez(file := tmp_path / "f.npz", X, NAMES, np.ones((4, 2)), list("aabb"))
    assert len(answered(file, r"arr_0 \(3 × 2\), arr_1 \(3\), arr_2")) == 3
    assert len(answered(file, "no array 'emb'", columns="emb")) == 3
    dataset = load_dataset(file, Layout("arr_3"))
    assert len(dataset) == 4 and dataset.warnings == ("These arrays are not used: arr_0, arr_1.",)


@pytest.mark.parametrize(
    ("opened", "beside"),
    [
        ("embeddings.npy", {"labels.npy": NAMES}),
        ("X_train.npy", {"y_train.npy": NAMES, "y_test.npy": ["a", "b", "b"]}),
        ("arcface.npy", {"names.txt": "001\n001\nbob\n", "notes.txt": "one\ntwo\ntwo"}),
        ("feats.npy", {"labels.csv": ",label\n0,001\n1,001\n2,bob"}),
        ("feats.npy", {"list.txt": "001/a.jpg\n001/b.jpg\nbob/c.jpg"}),
        ("feats.csv", {"labels.txt": "label\n001\n001\nbob"}),
        ("feats.npy", {"labels.json": json.dumps(NAMES)}),
        ("vectors.csv", {"metadata.tsv": "001\n001\nbob"}),
        ("lfw_arcface.npy", {"lfw_labels.txt": "001\n001\nbob", "labels.txt": "a\nb\nb"}),
    ],
)
def test_labels_beside_features(tmp_path, opened, beside):
    np.save(tmp_path / opened, X) if opened.endswith("npy") else np.savetxt(
        tmp_path / opened, X, delimiter=","
    )
    for name, content in beside.items():
        np.save(tmp_path / name, content) if name.endswith("npy") else (tmp_path / name).write_text(content)
    dataset = load_dataset(tmp_path / opened)
    np.testing.assert_array_equal(dataset.features.vectors, X)
    assert dataset.identities.tolist() == NAMES and str(tmp_path / next(iter(beside))) in dataset.tables


def test_features_alone_say_where_labels_go(tmp_path, answered):
    np.save(file := tmp_path / "f.npy", X)
    assert not answered(file, "Put a labels.txt beside it, with a name on each of 3 lines").labelled
    (tmp_path / "labels.txt").write_text("Ada King\nAda King\nBob Birch")
    assert load_dataset(file).identities.tolist() == ["Ada King", "Ada King", "Bob Birch"]
    np.save(tmp_path / "mine.npy", [7, 8, 8])
    assert load_dataset(file, Layout("mine.npy")).identities.tolist() == ["7", "8", "8"]


@pytest.mark.parametrize("names", ["ann\nann\nbob\nbob", "ann\nann"])
def test_labels_of_another_length_are_never_shifted_to_fit(tmp_path, answered, names):
    np.save(tmp_path / "f.npy", X[:, [0, 1, 0, 1, 0]])
    (tmp_path / "labels.txt").write_text(names)
    assert not answered(tmp_path / "f.npy", "labels.txt is not used.* but [42].* 3 lines").labelled


def test_files_of_labels_that_differ_are_asked_about(tmp_path, answered):
    np.save(tmp_path / "f.npy", X)
    np.save(tmp_path / "labels.npy", NAMES)
    (tmp_path / "labels.txt").write_text("King, Ada\nBirch, Bob\nBirch, Bob")
    assert len(answered(tmp_path / "f.npy", r"labels\.npy.*labels\.txt.*King, Ada")) == 3


def test_features_whose_paths_exist_show_their_photos(photos, tmp_path):
    root = photos("001/a.jpg", "001/b.jpg", "bob/a.jpg")
    np.savez(tmp_path / "f.npz", features=X, paths=["001/a.jpg", "001/b.jpg", "bob/a.jpg"])
    (root / "f.csv").write_text("path,f0,f1\n001/a.jpg,0.5,1\n001/b.jpg,2,0.125\nbob/a.jpg,-3.5,4")
    for dataset in map(load_dataset, (tmp_path / "f.npz", root / "f.csv")):
        assert dataset.file(2) == root / "bob/a.jpg" and dataset.features.vectors.shape == (3, 2)


def test_digests_change_with_a_row_and_no_other(photos):
    dataset = extracted([True] * 3)
    before = row_digests(dataset, photos=False)
    dataset.features.mirrored[1, 2] += 1e-6
    assert (row_digests(dataset, photos=False) != before).tolist() == [False, True, False]
    dataset = load_dataset(photos("a/1.png", "a/2.png", "b/1.png"))
    dataset.file(0).write_bytes(content := b"BM" + bytes(10**6))
    before = row_digests(dataset, photos=True)
    dataset.file(0).write_bytes(content[:500_000] + b"x" + content[500_001:])
    dataset.file(1).touch()
    dataset.file(2).unlink()
    after = row_digests(dataset, photos=True)
    assert (after != before).tolist() == [True, False, True] and after[2] == ""


@pytest.mark.parametrize("gap", [np.nan, np.inf, 1e300])
def test_a_row_with_a_gap_is_a_face_not_found(tmp_path, gap):
    np.savez(tmp_path / "f.npz", features=[[1, 2], [gap, 3], [4, 5]], identities=NAMES)
    dataset = load_dataset(tmp_path / "f.npz")
    assert list(dataset.found) == [True, False, True] and np.isfinite(dataset.features.vectors).all()
    assert [item.path for item in dataset.skipped] == ["row 2"]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"features": X, "identities": np.array(NAMES, object)}, "Python objects"),
        (
            {"features": X, "identities": NAMES + NAMES},
            r"one value for each face. It holds features \(3 × 2\), identities \(6\)",
        ),
        ({"identities": NAMES}, "no array 'features'"),
        ({"features": X, "identities": NAMES, "mirrored": X[:2]}, "differ in shape"),
        ({"features": X * np.nan, "identities": NAMES}, "no usable faces"),
    ],
)
def test_unusable_arrays_get_one_line(tmp_path, arrays, message):
    np.savez(tmp_path / "f.npz", **arrays)
    with pytest.raises(InputError, match=message):
        load_dataset(tmp_path / "f.npz")


WIDE = np.random.default_rng(0).normal(size=(12, 4)).round(3)


WHO = np.arange(12) // 3


@pytest.mark.parametrize(
    ("arrays", "left_out"),
    [
        ({"X": np.c_[np.arange(12), WIDE], "y": WHO}, 1),
        ({"X": np.c_[np.arange(12) ** 2, WIDE], "y": WHO}, 1),
        ({"X": np.c_[WIDE, WHO + 1], "y": WHO}, 1),
        ({"data": np.c_[np.arange(12), WHO, WIDE]}, 2),
        ({"X": WIDE, "y": np.eye(4)[WHO]}, 0),
        ({f"p{who}": WIDE[who == WHO] for who in range(4)}, 0),
        ({f"db/p{who}/{row}.jpg": WIDE[row] for row, who in enumerate(WHO)}, 0),
        ({"data": WIDE, "images": WIDE.reshape(12, 2, 2), "target": WHO}, 1),  # scikit-learn
    ],
)
def test_arrays_give_just_their_features(tmp_path, arrays, left_out):
    np.savez(tmp_path / "f.npz", **arrays)
    dataset = load_dataset(tmp_path / "f.npz")
    np.testing.assert_allclose(dataset.features.vectors, WIDE, 1e-6)
    np.testing.assert_array_equal(np.unique(dataset.identities, return_inverse=True)[1], WHO)
    assert len(dataset.warnings) == left_out


def test_a_stated_array_keeps_what_looks_like_labels(tmp_path):
    np.savez(tmp_path / "f.npz", X=np.c_[WIDE, WHO], y=WHO)
    assert load_dataset(tmp_path / "f.npz", Layout(columns="X")).features.vectors.shape == (12, 5)


def test_arrays_of_several_splits_are_no_people(tmp_path):
    np.savez(tmp_path / "f.npz", X_train=WIDE, X_val=WIDE, X_test=WIDE)
    with pytest.raises(InputError, match="Which array"):
        load_dataset(tmp_path / "f.npz")


def test_labels_that_matlab_keeps_as_doubles_are_no_vectors(tmp_path):
    savemat(tmp_path / "f.mat", {"A": WIDE.T, "who": WHO + 1.0, "cam": np.arange(12.0) % 2})
    dataset = load_dataset(tmp_path / "f.mat")
    assert dataset.features.vectors.shape == (12, 4) and len(set(dataset.identities)) == 4


def test_an_array_of_records(tmp_path):
    np.save(tmp_path / "f.npy", np.array(list(zip(NAMES, X, strict=True)), [("name", "U3"), ("v", "f4", 2)]))
    dataset = load_dataset(tmp_path / "f.npy")
    assert (dataset.identities.tolist(), dataset.features.vectors.tolist()) == (NAMES, X.tolist())


def test_arrays_hidden_by_damage_are_not_lost_in_silence(tmp_path):
    file = tmp_path / "f.npz"
    np.savez(file, features=X, identities=NAMES, pose=list("abc"))
    content = bytearray(file.read_bytes())
    content[content.index(b"PK\x01\x02") + 33] = 1  # the first entry's comment now takes in the others
    file.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        load_dataset(file)


@given(st.integers(0, 10**6), st.integers(0, 255), st.booleans())
def test_a_damaged_file_is_refused_or_unchanged(tmp_path_factory, place, value, cut):
    dataset, file = extracted([True, False, True]), tmp_path_factory.getbasetemp() / "damaged.npz"
    save_features(dataset, file)
    content = bytearray(file.read_bytes())
    content[place % len(content)] = value
    file.write_bytes(content[: place % len(content)] if cut else content)
    with suppress(InputError):
        np.testing.assert_array_equal(load_dataset(file).features.vectors, dataset.features.vectors)
