"""A name stays on its face, though another aligner numbers the faces of a photo in another order."""

import pytest
from PIL import Image

from faceprior.base.errors import InputError
from faceprior.base.steps import run
from faceprior.cli import main
from faceprior.data.layout import Layout
from faceprior.data.loading import load_dataset
from faceprior.faces.describing import describe_photos
from faceprior.faces.photo import read_photo
from faceprior.faces.pipeline import Pipeline
from faceprior.study.people.grouping import group_all, group_newcomers
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior.study.tracking import edits
from faceprior_resources import SAMPLE

BUILTIN, CASCADE = Pipeline("compact", "builtin"), Pipeline("pixels", "cascade")


def party(path, people=("s05", "s08")):
    photo = Image.new("L", (320, 180), 90)
    for left, person in zip((30, 200), people, strict=False):
        photo.paste(Image.open(SAMPLE / person / "04.png"), (left, 30))
    photo.save(path)


@pytest.fixture
def album(tmp_path, monkeypatch):
    """One photo of two people. The built-in aligner counts them from the left, the other from the right."""
    find = Pipeline.find

    def in_order(pipeline, photo):
        return sorted(find(pipeline, photo), key=lambda face: face.box[0], reverse=pipeline != BUILTIN)

    monkeypatch.setattr(Pipeline, "find", in_order)
    monkeypatch.setenv("FACEPRIOR_CACHE", str(tmp_path / "cache"))
    (folder := tmp_path / "album").mkdir()
    party(folder / "party.png")
    return folder


def sides(dataset, pipeline=CASCADE):
    faces = describe_photos(dataset, pipeline)
    return [faces.reasons.get(row, "left" if x < 160 else "right") for row, x in enumerate(faces.boxes[:, 0])]


def grouped(data):
    table = data.with_name("labels.csv")
    assert main(["group", str(data), "--features", "compact", "--aligner", "builtin", "-o", str(table)]) == 0
    return table


def opened(table):
    return load_dataset(table, purpose="identify")


def test_a_table_from_group_names_the_same_faces_under_another_aligner(album):
    labels = opened(grouped(album))
    assert sides(labels) == sides(labels, BUILTIN) == ["left", "right"]
    assert labels.face_numbers.tolist() == [1, 2] and not labels.conditions

    Image.open(album / "party.png").resize((480, 270)).save(album / "party.png")
    assert sides(labels) == ["left", "right"]


def test_so_does_a_table_that_was_grouped_from_a_feature_file(album):
    file = album.with_name("features.npz")
    assert (
        main(["extract", str(album), "--identity=", "--features=compact", "--aligner=builtin", f"-o{file}"])
        == 0
    )
    assert sides(opened(grouped(file))) == ["left"]


def test_a_face_that_is_not_found_is_skipped_and_no_other_takes_its_name(album):
    labels = opened(grouped(album))
    party(album / "party.png", ["s05"])
    found, lost = sides(labels)
    assert found == "left"
    assert "cascade finds no face where this one was" in lost


def test_a_row_without_bounds_goes_by_its_number_and_bad_bounds_are_refused(album):
    table = album / "labels.csv"
    table.write_text("path,identity,face,Face Bounds\nparty.png,ada,1,\nparty.png,bob,2,0.1 0.2 0.4 0.8\n")
    assert sides(opened(table)) == ["right", "left"]
    table.write_text("path,identity,face bounds\nparty.png,ada,30 30 120 140\n")
    with pytest.raises(InputError, match="'30 30 120 140' are no face bounds"):
        opened(table)


def test_other_bounds_in_the_table_make_other_data(album):
    table = album / "labels.csv"
    table.write_text("path,identity,face bounds\nparty.png,ada,0.1 0.2 0.4 0.8\n")
    before = run(Study.of_data(table)).reread(table, keep_rows=True)
    table.write_text("path,identity,face bounds\nparty.png,ada,0.6 0.2 0.9 0.8\n")
    after = before.reread(table, keep_rows=True)
    assert after.changes == ("1 face moved (party.png)",) and after.content != before.content
    assert (sides(before.dataset), sides(after.dataset)) == (["left"], ["right"])


def test_a_study_keeps_its_names_on_their_faces_through_choices_new_photos_and_export(album):
    settings = Settings(features="compact", aligner="builtin")
    study = group_all(run(Study.of_data(album, Layout(identity=""))), settings)
    party(album / "picnic.png", ["s14", "s05"])
    study, naming = group_newcomers(study, settings)
    study.edited(naming).save(file := album.with_name("album.fpstudy"))
    study = run(Study.open(file).described(Settings(features="pixels", aligner="cascade")))
    assert sides(study.dataset) == ["left", "right", "left", "right"]

    found = [face.bounds for face in CASCADE.find(read_photo(album / "party.png"))]
    choice = edits.choose_face(study.dataset, 0, 1, found)  # the first for this aligner, on the right
    undo, study = choice.inverse(study.dataset, ()), study.edited(choice)
    assert sides(study.edited(undo).dataset) == ["left", "right", "left", "right"]
    study.export_labels(table := album.with_name("exported.csv"))
    assert sides(opened(table), BUILTIN) == sides(opened(table)) == ["right", "left", "left", "right"]
