"""Who is who, on the layouts of public datasets."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from faceprior.base.errors import InputError
from faceprior.data.agreement import check_labels
from faceprior.data.dataset import FeatureSet
from faceprior.data.features import save_features
from faceprior.data.layout import Layout, Unclear, Unlabelled, answers_in
from faceprior.data.loading import load_dataset
from faceprior.data.people.pattern import pattern_for, words_in

NAMES = ["Ann_Alder", "Bob_Birch", "Cy_de_la_Cedar", "Dee_Dogwood", "Eve_Elm", "Flo_Fir"]
MOODS = ["happy", "wink", "sleepy", "sad"]


def people(dataset):
    return dict(zip(dataset.paths.tolist(), dataset.identities.tolist(), strict=True))


def laid_out(layout):
    """Four photos of each of six people, and the number of the person in each."""
    return {
        layout.format(
            p=p + 1,
            k=k + 1,
            n=4 * p + k,
            half=k // 2 + 1,
            odd=k % 2 + 1,
            age=30 + p + k,
            name=NAMES[p],
            joined=NAMES[p].replace("_", ""),
            first=NAMES[p].split("_")[0].lower() + "y",
            mood=MOODS[k],
            pose=["fa", "fb", "hl", "hr"][k],
            sex="fm"[p % 2],
        ): p
        for p, k in product(range(6), range(4))
    }


def is_right(dataset, truth):
    pairs = {(truth[path], person) for path, person in people(dataset).items()}
    return len(dataset) == len(truth) and len(pairs) == len(set(dataset.identities)) == 6


@pytest.mark.parametrize(
    "names",
    [
        {"Ada_King_0001.jpg": "Ada_King", "Ada_King_0002.jpg": "Ada_King", "Ada_Byron_0001.jpg": "Ada_Byron"},
        {"001_neutral_front.jpg": "001", "001_smiling_2.jpg": "001", "002_neutral_front.jpg": "002"},
        {"s1_1.pgm": "s1", "s1_2.pgm": "s1", "s11_1.pgm": "s11"},
        {"ann.jpg": "ann", "ann (2).jpg": "ann", "bob1.jpg": "bob", "bob_old.jpg": "bob"},
        {"Ada King.jpg": "Ada King", "Ada King 2.jpg": "Ada King", "Ada Byron.jpg": "Ada Byron"},
        {"ann_front.jpg": "ann", "ann_side.jpg": "ann", "bob_front.jpg": "bob"},
        {"subject01.happy": "subject01", "subject01.sad": "subject01", "subject02.sad": "subject02"},
        {"m-001-01.bmp": "m-001", "m-001-02.bmp": "m-001", "w-001-01.bmp": "w-001"},
        {f"{s}-00{p}-0{k}.bmp": f"{s}-00{p}" for s, p, k in product("MW", "123", "12")},
        {"001A02.JPG": "001", "001A43a.JPG": "001", "002A03.JPG": "002"},
        {"person_01_a.png": "person_01", "person_01_b.png": "person_01", "person_02_a.png": "person_02"},
        {"face_01_1.png": "face_01", "face_01_2.png": "face_01", "face_02_1.png": "face_02"},
        {"张三_1.jpg": "张三", "张三_2.jpg": "张三", "李四_1.jpg": "李四"},
    ],
    ids=lambda names: next(iter(names)).encode("ascii", "replace").decode(),
)
def test_file_names_name_people(photos, names):
    assert people(load_dataset(photos(*names))) == names


@pytest.mark.parametrize(
    "layout",
    [
        "session{k:02}/multiview/{p:03}/01/05_1/{p:03}_{k:02}_01_051_07.png",  # Multi-PIE
        "{p:03}_{k:02}_01_051_07.png",
        "Data/Images/{p:03}/frontal/{k:02}.jpg",  # CFP
        "train/n{p:06}/{k:04}_01.jpg",  # VGGFace2
        "{p:07}/{k:03}.jpg",  # CASIA
        "{name}/{name}_{k:04}.jpg",  # LFW
        "{name}/IMG_{n:04}.jpg",
        "{name}/{mood}_{odd}.jpg",
        "yaleB{p:02}_P00A+0{k}0E+00.pgm",
        "subject{p:02}.{mood}",  # Yale
        "{p:03}A{age}.JPG",  # FG-NET
        "{sex}-{p:03}-{k}.bmp",  # AR
        "pose{k}/{name}.jpg",
        "cam{half}/s{p}/{odd}.png",
        "{p:03}_0{odd}_01_{half}40_07.png",  # Multi-PIE in one folder
        "{p:05}_9308{p}1_{pose}.ppm",  # FERET
        "{p:03}_cam{half}_{odd}.jpg",  # SCface
        "{name}_{half:04}_{odd:04}.jpg",  # MLFW
        "User.{p}.{k}.jpg",
        "male{p:02}_{k}.jpg",
        "{name}/{name}_{mood}_{odd}.jpg",
    ],
)
def test_clear_layouts_are_read(photos, layout):
    truth = laid_out(layout)
    dataset = load_dataset(photos(*truth))
    assert is_right(dataset, truth) and dataset.guessed in dataset.rule


@pytest.mark.parametrize(
    "layout",
    [
        "{age}_{name}_{k:04}.jpg",  # CACD
        "{n}_{joined}_{age}_{sex}.jpg",  # AgeDB
        "{k:02}_{p:03}_x{n}.png",
        "{first}_{mood}_{odd}.pgm",  # CMU
        "{mood}_s{p}.png",
        "s{k}_{name}_1.png",
        "{age}/{name}_{k}.png",
        "2020-01-0{k}_{name}.png",
        "A{half}/{name}_{odd}.jpg",
        "201{half}/s{p}/{odd}.png",
        "{odd}{half}/nm{p:07}_rm{n}_1970.jpg",  # IMDB-WIKI
        "0{k}_1/{p:03}_01_01_0{k}1_07.png",  # Multi-PIE by camera
        "class_{sex}/{name}_{k}.jpg",
        "class_{sex}/{p:03}_{k}.jpg",
        "dvd{odd}/images/{p:05}/{p:05}_930831_{pose}.ppm",  # FERET
        "{p:05}{pose}010_930831.tif",  # grey FERET
        "nikon_{odd}/{p:03}_{k}.jpg",
    ],
)
def test_unclear_layouts_are_asked_about_with_the_right_answer_first(photos, answered, layout):
    truth = laid_out(layout)
    assert is_right(answered(photos(*truth), r"It could be '[^']+' \(6 people: "), truth)


@pytest.mark.parametrize(
    ("path", "identity"),
    [
        (lambda p, k: f"{'train' if k else 'test/more'}/{NAMES[p]}/{k}.jpg", "last folder"),
        (lambda p, k: f"{['train', 'test'][p // 4]}/{p % 4}/{k}.jpg", "split and number"),
        (lambda p, k: f"{['train', 'val'][p // 4]}/{p % 4 + 1:03}_{k}.jpg", "split and number"),
        (lambda p, k: f"{p // 2}0601@N03/face.{p + 1}.{p}{k}37_o.jpg", "name part 2"),  # Adience's accounts
    ],
)
def test_folders_that_mix_people_are_asked_about(photos, path, identity):
    truth = {path(p, k): p for p, k in product(range(6), range(4))}
    root = photos(*truth)
    with pytest.raises(Unclear, match=r"\(6 people: ") as question:
        load_dataset(root)
    assert is_right(load_dataset(root, Layout(identity)), truth)
    assert f"'{identity}'" in str(question.value) or "'file name' (6 people" in str(question.value)


def test_splits_with_numbers_of_their_own_and_folders_of_events_are_read(photos):
    truth = {
        f"{['train', 'test'][p > 0]}/{p}/{'trip/' * (k > 2)}{k}.jpg": p
        for p, k in product(range(6), range(4))
    }
    assert is_right(load_dataset(photos(*truth)), truth)


@pytest.mark.parametrize(
    "layout",
    [
        "{age}_{odd}_{half}_2017011617{n:04}.jpg.chip.jpg",  # UTKFace, which has no identities
        "Rafd0{half}0_{p:02}_Caucasian_{mood}.jpg",  # RaFD
        "A{sex}{p:02}{mood}.JPG",  # KDEF
    ],
)
def test_ages_cameras_and_sexes_are_not_taken_for_people(photos, layout):
    with pytest.raises(Unclear):
        load_dataset(photos(*laid_out(layout)))


@pytest.mark.parametrize(
    "names", ["IMG_0001.jpg DSC0002.jpg 20240101_120000.jpg 20240101_130000.jpg", "000001.jpg 000002.jpg"]
)
def test_photos_that_name_nobody_open_without_labels(photos, answered, names):
    root = photos(*names.split())
    dataset = answered(root, "Nothing in .* says who is who")
    assert (
        len(dataset) == len(names.split()) == len(load_dataset(root, purpose="score"))
        and not dataset.labelled
    )
    with pytest.raises(Unlabelled, match="have no identity"):
        check_labels(dataset)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("ann/1.png,ann/2.png", "ann,ann"),
        ("ann/1.png,bob/1.png", "ann,bob"),
        ("Ada Byron.png,Ada King.png,Bob Birch.png", "Ada Byron,Ada King,Bob Birch"),
    ],
)
def test_one_person_or_singletons_are_a_gallery_but_no_training_set(photos, names, expected):
    root = photos(*names.split(","))
    assert load_dataset(root, purpose="identify").identities.tolist() == expected.split(",")
    with pytest.raises(Unclear) as refusal:
        load_dataset(root)
    for _, identity in answers_in(str(refusal.value)):
        assert len(load_dataset(root, Layout(identity))) == len(expected.split(","))


@pytest.mark.parametrize("layout", ["{0:02}/{0:02}{1}_{2}.jpg", "{0:02}/ann{0}{1}/{2}.jpg"])
def test_many_folders_that_only_shard_the_people_are_asked_about(photos, answered, layout):
    root = photos(*(layout.format(*each) for each in product(range(17), "12", "12")))
    assert len(set(answered(root, "It could be").identities)) == 34


@pytest.mark.parametrize(
    ("header", "values"), [("path,label", "01"), ("path,label", ["happy", "sad", "angry"]), ("", "012")]
)
def test_a_column_that_is_coarser_than_the_folders_is_asked_about(photos, answered, header, values):
    truth = laid_out("{name}/{k}.jpg")
    rows = (f"{path},{values[person % len(values)]}" for path, person in truth.items())
    (file := photos(*truth) / "list.csv").write_text("\n".join([header, *rows]))
    assert is_right(answered(file, "It could be 'folder 1'"), truth)


def test_wrapping_folders_and_splits_are_not_people(photos):
    dataset = load_dataset(photos("set/train/ann/1.png", "set/train/ann/2.png", "set/test/eve/1.png"))
    assert sorted(dataset.identities) == ["ann", "ann", "eve"]
    assert set(dataset.conditions["folder 1"]) == {"train", "test"}


@pytest.mark.parametrize(
    ("layout", "pattern", "conditions"),
    [
        ("{n}_{joined}_{age}_{sex}.jpg", "{n}_{identity}_{age}_{sex}", "n age sex"),
        ("{age}_{name}_{k:04}.jpg", "{age}_{Identity}_{}.jpg", "age"),
        ("all/{age}_{name}_{k:04}.jpg", "{age}_{identity}_{n}.{ext}", "age n"),
        ("{p:03}_{mood}_left.jpg", "{identity}_{pose}", "pose"),
        ("{first}_{mood}_{odd}.pgm", "{identity}_*", ""),
        ("{first}.{mood}.{n}.tiff", "{identity}.*", ""),
        ("{k}_{name}.png", "{n}_{identity}.*", "n"),
        ("{p:03}A{age}.JPG", "{identity}a{age}", "age"),
        ("s{p}{mood}.png", "s{identity}{mood}", "mood"),
        ("{mood}{p}.png", "{mood}{identity}", "mood"),
        ("{name}/{name}_{k}.jpg", "{subject}/{subject}_{n}", "n"),
        ("session{k}/multiview/{p:03}/01/x.png", "{session}/multiview/{identity}", "session"),
        ("session{k}/multiview/{p:03}/01/x.png", "session{s}\\*\\{identity}\\{take}\\*", "s take"),
    ],
)
def test_a_pattern_states_the_layout(photos, layout, pattern, conditions):
    truth = laid_out(layout)
    dataset = load_dataset(photos(*truth), Layout(pattern=pattern))
    assert is_right(dataset, truth) and list(dataset.conditions) == conditions.split() and not dataset.guessed


def test_a_pattern_that_fails_says_how(photos, answered):
    truth = laid_out("{mood}/{name}/{odd}.png")
    root = photos(*truth)
    assert is_right(answered(root, "could mean", pattern="{pose}/{identity}"), truth)
    assert len(answered(root, r"No path fits .* like \w+/\w+/\d\.png", pattern="{n}-{identity}")) == 24
    for pattern, message in (("{pose}/{who}/{n}", "has no {identity}"), ("{identity", "fields in braces")):
        with pytest.raises(InputError, match=message):
            load_dataset(root, Layout(pattern=pattern))
    stray = load_dataset(photos("sad/Eve_Elm/x.png"), Layout(pattern="{pose}/{identity}/1"))
    assert {file.reason for file in stray.skipped} == {"Does not fit the pattern"} and len(stray) == 12


@pytest.mark.parametrize(
    ("layout", "words"),
    [("{age}_{name}_{k:04}.jpg", range(1, 3)), ("{mood}/{name}/{odd} (1).png", range(1, 2))],
)
def test_pointing_at_words_gives_their_pattern(photos, layout, words):
    truth = laid_out(layout)
    example = next(iter(truth))
    assert "_".join(words_in(example)[at][0] for at in words) == "Ann_Alder"
    assert is_right(load_dataset(photos(*truth), Layout(pattern=pattern_for(example, words))), truth)


def test_names_that_nearly_match_are_pointed_out(tmp_path):
    np.savez(
        tmp_path / "f.npz", features=np.eye(7, 2), identities=["Ann B", "ann_b", "1", "1.0", "10", "x", "x"]
    )
    dataset = load_dataset(tmp_path / "f.npz")
    (warning,) = dataset.warnings
    assert "'Ann B' and 'ann_b', '1' and '1.0'." in warning and len(set(dataset.identities)) == 6


def test_a_guess_that_the_faces_contradict_stops_with_the_question(photos, tmp_path):
    truth = laid_out("x{k}/{p:02}.png")
    root = photos(*truth)
    random = np.random.default_rng(0)
    vectors = random.normal(size=(6, 20))[[truth[path] for path in sorted(truth)]] + random.normal(
        size=(24, 20)
    )

    def described(layout):
        return replace(load_dataset(root, layout), features=FeatureSet(vectors), found=np.ones(24, bool))

    save_features(described(None), tmp_path / "f.npz")
    for dataset in (described(None), load_dataset(tmp_path / "f.npz")):
        with pytest.raises(Unclear, match=r"do not agree .*\(4 people: x1.*could be .*\(6 people") as refusal:
            check_labels(dataset)
        better, insisted = (
            described(Layout(name))
            if dataset.source == str(root)
            else load_dataset(dataset.source, Layout(name))
            for _, name in answers_in(str(refusal.value))
        )
        assert is_right(better, truth) and len(set(insisted.identities)) == 4
        for right in (better, replace(better, guessed="name part 1"), insisted):
            check_labels(right)
