import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from faceprior.base.steps import run
from faceprior.models.mrd.segmentation import DELTA
from faceprior.study.settings import Settings
from faceprior.study.study import Study
from faceprior_gui import theme
from faceprior_gui.plots.dialog import ExportDialog
from faceprior_gui.shell.importing.dialog import ImportDialog
from faceprior_resources import SAMPLE

TILTS = (-18, -12, -6, 0, 6, 12, 18)


@pytest.fixture
def turning(tmp_path):
    """Eight people of the sample, each in three photos that stand for pans, tipped to seven angles."""
    root, lines = tmp_path / "turning", ["path,identity,tilt,pan"]
    root.mkdir()
    for person in sorted(path for path in SAMPLE.iterdir() if path.is_dir())[:8]:
        for pan, photo in zip((-30, 0, 30), sorted(person.iterdir()), strict=False):
            for tilt in TILTS:
                name = f"{person.name}_{pan}_{tilt}.png"
                Image.open(photo).rotate(tilt).save(root / name)
                lines.append(f"{name},{person.name},{tilt},{pan}")
    (root / "labels.csv").write_text("\n".join(lines))
    return root


def test_find_the_dimension_that_is_tilt_and_export_the_figure(
    window, user, turning, drop, dialog, press, choose_file, tmp_path
):
    drop(window, turning)
    importing = dialog(ImportDialog)
    user.settle()
    for choice, value in (
        (importing.views, "pan"),
        (importing.features, "pixels"),
        (importing.aligner, "none"),
    ):
        user.choose(choice, value)
    user.click(importing.open_only)
    window.state.change_settings(methods=("prior",), dim=10)
    user.click(window.topbar.train)

    section = user.visit("subspace")
    options = [section.morph.dimension.itemText(q) for q in range(section.morph.dimension.count())]
    tilt = next(q for q, text in enumerate(options) if text.endswith(": shared (tilt)"))
    user.click_at(section.weights, tilt, 0.7)
    assert f"dimension {tilt + 1} follows tilt" in section.scatter.title.text()
    assert section.scatter.colour.value == "tilt" and "follows tilt" in user.caption
    assert [picture.text() for picture in section.morph.shelf.pictures] == ["pan -30", "pan 0", "pan 30"]

    user.choose(section.scatter.up, "tilt")
    section.scatter.setFocus()
    press("Ctrl+E")
    choose_file(tmp_path / "tilt.svg")
    user.click(dialog(ExportDialog).save_button)
    assert "follows tilt" in (tmp_path / "tilt.svg").read_text("utf-8")
    rows = sorted(user.exported(section.scatter), key=lambda row: float(row[f"Dimension {tilt + 1}"]))
    assert tuple(int(row["tilt"]) for row in rows) in (TILTS, TILTS[::-1])


def test_with_too_few_rows_the_page_opens_on_the_whole_set(window, user, tmp_path):
    rng, people, pose = np.random.default_rng(0), np.repeat(np.arange(24), 4), np.tile(["left", "right"], 48)
    features = rng.normal(size=(24, 2))[people] @ rng.normal(size=(2, 12)) + 0.3 * rng.normal(size=(96, 12))
    np.savez(tmp_path / "set.npz", features=features, identities=people.astype(str), pose=pose)
    window.state.set_study(
        run(run(Study.of_data(tmp_path / "set.npz")).trained(Settings(methods=("prior",))))
    )
    section = user.visit("subspace")
    assert len(user.exported(section.scatter)) == 24 and "The rows are 24 people" in user.caption
    colours = [theme.colour(section.weights.plot.keys.keys[view].colours[0]) for view in ("left", "right")]
    assert abs(colours[0].hue() - colours[1].hue()) > 60
    section = user.visit("subspace", "One person")
    assert user.caption.startswith("Too few rows") and "follows" not in section.scatter.title.text()
    user.click(window.page.caption.button)
    assert window.page.tabs.value == "Whole set"


def test_dragging_delta_segments_at_once_and_makes_the_published_prior_stale(trained, user):
    user.choose(trained.topbar.method, "prior-paper")
    section = user.visit("subspace")
    subspaces = trained.state.verifier.diagnostics.subspaces
    changing = subspaces.people[(subspaces.roles(DELTA) != subspaces.roles(0.85)).any(axis=1)]
    user.choose(trained.page.person, changing[0])
    assert not trained.page.stale.isVisible()
    before = [row["role"] for row in user.exported(section.weights, "Role")]
    user.drag(section.weights, (3.5, DELTA), (3.5, 0.4), (3.5, 0.9))
    delta = trained.state.settings.delta
    after = [row["role"] for row in user.exported(section.weights, "Role")]
    user.release(section.weights)
    weights = section.latents.posterior.parameters.weights
    users = (weights > delta * weights.max(axis=1, keepdims=True)).sum(axis=0)
    assert delta == pytest.approx(0.9, abs=0.02)
    assert before != after == [("off", "private", "shared")[count] for count in users]
    assert trained.page.stale.isVisible()

    user.key(section.weights.delta.slider, Qt.Key.Key_Home)
    assert section.weights.threshold.value() == trained.state.settings.delta == 0


def test_the_slider_redraws_the_face_in_every_view(trained, user):
    morph = user.visit("subspace").morph
    faces = []
    for end in (Qt.Key.Key_Home, Qt.Key.Key_End):
        user.key(morph.position.slider, end)
        faces.append([picture.images()[0] for picture in morph.shelf.pictures])
    assert len(faces[0]) == 2
    assert all(not first.isNull() and first != last for first, last in zip(*faces, strict=True))


def test_selection_is_shared(trained, user):
    state, run = trained.state, trained.state.run
    section = user.visit("subspace")
    row = run.train_rows[-1]
    state.selection.select_row(row)
    user.settle()
    assert section.latents.name == state.dataset.identities[row]

    points = section.latents.points
    user.click_at(section.scatter, *points[points[:, 0].argmin(), :2])
    assert state.selection.row == section.latents.rows[section.scatter.view.value, points[:, 0].argmin()]
    user.key(section.scatter, Qt.Key.Key_Right)
    assert (
        state.selection.row == section.latents.rows[section.scatter.view.value, np.argsort(points[:, 0])[1]]
    )

    state.selection.select_row(run.test_rows[0])
    user.settle()
    assert trained.page.note.text().startswith(
        f"{state.selection.person} has no MRD, so this is {section.latents.name}."
    )


def test_a_row_of_the_heat_map_selects_its_person(trained, user):
    section = user.visit("subspace", "Everyone")
    cells = user.exported(section.map)
    people = list(dict.fromkeys(cell["person"] for cell in cells))
    user.click_at(section.map, 2, 5)
    assert trained.state.selection.person == people[5] == trained.page.person.currentText()
    bars = user.exported(section.spread)
    shared = sum(int(bar["shared_dimensions"]) * int(bar["people"]) for bar in bars)
    assert shared == sum(cell["role"] == "shared" for cell in cells) > 0
