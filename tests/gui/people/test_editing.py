"""Naming, merging, splitting, moving and answering, through keys and the mouse."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt

from faceprior.base.steps import run
from faceprior.study.study import Study
from faceprior.study.tracking import edits
from faceprior.study.tracking.rereading import GONE


def rows_of(page, name):
    return np.flatnonzero(page.state.dataset.identities == name).tolist()


def misfile(page, rows, name):
    page.state.edit(edits.assign(page.state.dataset, rows, name, "Test"))


def test_a_name_is_typed_in_place_and_its_letters_are_no_commands(page, keys):
    keys("Down", "Return", ["Sam  T. Meyn"], "Return")
    assert page.people.lines.roster.names[:3] == ["person 01", "Sam T. Meyn", "person 03"]
    keys("Down", "F2", ["Nobody"], "Esc", "Return", "Backspace", "Return")
    assert page.people.hasFocus() and rows_of(page, "person 03") == [29, 30, 31, 32]
    keys("Return", ["sam t. meyn"], "Return")
    keys("Return", ["mey"], "Down", "Return")  # from the names on offer
    assert rows_of(page, "Sam T. Meyn") == list(range(25, 37)) and page.people.hasFocus()


def test_a_click_elsewhere_keeps_a_typed_name(page, keys, mouse):
    mouse.double_click((1, None))
    keys(["<b>Anna"])
    mouse.click((3, 0))
    assert rows_of(page, "<b>Anna") == [25, 26, 27, 28] and page.people.cell.person == 3


def test_every_edit_from_the_keyboard_is_undone_and_redone(page, keys):
    states = [page.state.dataset.identities.tolist()]
    for strokes, name, count in (
        (("Down", "Right", "Shift+Right", "S"), "person 13", 2),
        (("M", "Return"), "person 02", 4),  # the most alike is offered first
        (("Right", "T", ["05"], "Return"), "person 05", 5),
        (("T", ["Zoe"], "Return"), "Zoe", 1),
        (("Del",), "", 1),
        (("Left", "Space", "Down", "Space", "M"), "Zoe", 2),
    ):
        keys(*strokes)
        assert len(rows_of(page, name)) == count, strokes
        states.append(page.state.dataset.identities.tolist())
    for earlier in states[-2::-1]:
        keys("Ctrl+Z")
        assert page.state.dataset.identities.tolist() == earlier
    assert page.state.study.apart == ()
    keys(*["Ctrl+Shift+Z"] * 6)
    assert page.state.dataset.identities.tolist() == states[-1]


def test_faces_and_people_are_dragged_to_another_person(page, mouse):
    roster = page.people.lines.roster
    dragged = [roster.faces(1)[0], roster.faces(2)[3]]
    mouse.drag((1, 0), (1, 2))
    assert page.state.edits.undo_title is None
    mouse.click((2, 3), Qt.KeyboardModifier.ControlModifier)
    mouse.drag((1, 0), (3, None))
    assert rows_of(page, "person 04") == sorted([*dragged, 33, 34, 35, 36])
    mouse.drag((4, None), (0, 2))
    assert len(rows_of(page, "person 01")) == 29 and page.state.edits.undo_title == "Merge"


def test_a_dragged_person_keeps_their_name_though_one_photo_was_deleted(page, mouse, settle):
    misfile(page, [25, 26, 27, 28], "Anna")
    page.state.update_study(replace(page.state.study, digests=np.where(np.arange(69) == 25, GONE, "a")))
    settle()
    mouse.drag((1, None), (2, 0))
    assert rows_of(page, "Anna") == list(range(25, 33))


def test_a_long_row_unfolds_by_key_or_click(page, keys, mouse):
    lines = page.people.lines
    keys(*["Right"] * 25)
    assert page.people.cell.row == lines.roster.faces(0)[-1] and len(lines.lines_of(0)) == 3
    keys("E")
    assert len(lines.lines_of(0)) == 1 and page.people.cell.is_name
    mouse.click((0, lines.across - 1))
    assert len(lines.lines_of(0)) == 3
    keys("End")
    assert page.people.cell.person == 11 and page.people.verticalOffset() > 0


def test_questions_are_answered_skipped_and_brought_back_by_undo(page, keys, settle):
    misfile(page, [25], "person 03")
    misfile(page, [33], "person 06")
    misfile(page, [45, 46], "Anna")
    settle()
    card = page.question
    keys(*["K"] * [each.row for each in card.questions].index(25))
    assert (card.title.text(), card.count.text()[1:]) == ("Is this person 02?", " of 3")
    assert card.suspect.rows == (25,) and set(card.second.faces.rows) == {26, 27, 28}
    keys("Y")
    assert rows_of(page, "person 02") == [25, 26, 27, 28] and len(card.questions) == 2
    keys("Ctrl+Z")
    assert card.question.row == 25
    keys("N")
    assert 25 in rows_of(page, "person 03") and len(card.questions) == 2
    keys(*["K"] * (card.question.row == 33))
    assert card.title.text() == "Is this also Anna?"
    keys("Y", "Y", "Y")
    assert rows_of(page, "Anna") == [45, 46, 47, 48] and rows_of(page, "person 04") == [33, 34, 35, 36]
    assert card.title.text() == "No questions"


def test_search_narrows_the_list_and_an_empty_one_takes_no_edit(page, keys):
    keys("Ctrl+F", ["n 1"], "Return")
    assert (
        page.people.lines.roster.names == ["person 10", "person 11", "person 12"] and page.people.hasFocus()
    )
    keys("Ctrl+F", ["x"])
    assert not any(action.isEnabled() for action in page.commands.edits)


def test_another_study_ends_a_name_that_is_being_typed(page, keys, embeddings, settle):
    keys("Return", ["Anna"])
    page.state.set_study(other := run(Study.of_data(embeddings)))
    settle()
    assert page.state.study is other and len(page.people.lines.roster) == 24


def test_the_page_opens_on_the_face_that_was_selected_elsewhere(trained, settle):
    for row in (len(trained.state.dataset) - 1, 1):
        trained.show_page("data")
        trained.state.selection.select_row(row)
        page = trained.show_page("people")
        settle()
        assert page.reviewer.review and page.people.cell.row == row
