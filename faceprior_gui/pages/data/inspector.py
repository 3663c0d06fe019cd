"""One image as the pipeline sees it: its landmarks, its aligned crop and its feature map."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from PySide6.QtGui import QImage

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.which_face import WhichFace
from faceprior.faces import networks
from faceprior.faces.describing import pipeline_at_hand
from faceprior.faces.photo import read_photo
from faceprior.faces.pipeline import Pipeline
from faceprior_gui import theme
from faceprior_gui.jobs import Job
from faceprior_gui.state import State
from faceprior_gui.thumbnails import to_image
from faceprior_gui.widgets import Card, Picture, button, column, label, row, show_text
from faceprior_gui.widgets.basics import ElidedLabel
from faceprior_gui.widgets.photo import PhotoView, Seen


@dataclass(frozen=True)
class Inspection:
    photo: Seen = field(default_factory=Seen)
    crop: QImage = field(default_factory=QImage)
    feature_map: QImage = field(default_factory=QImage)
    remark: str = ""


def inspect(file: Path, face: WhichFace, pipeline: Pipeline | None) -> Inspection:
    """Without a pipeline, the features came from a file."""
    try:
        photo = read_photo(file)
    except InputError as error:
        return Inspection(remark=str(error).removeprefix(f"{file}: "))
    if pipeline is None:
        return Inspection(Seen.of(photo), remark="The features come from the file, not from this photo.")
    found = pipeline.find(photo)
    if (at := face.among([each.bounds for each in found])) is None:
        return Inspection(Seen.of(photo), remark="No face was found, so its pairs count as errors.")
    faces = [found[at], *found[:at], *found[at + 1 :]]
    crop = pipeline.crop(photo, faces[0])
    remark = f"The face is {' and '.join(faces[0].doubts)}." if faces[0].doubts else ""
    if pipeline.aligner == "none":
        faces = pipeline_at_hand("pixels").find(photo)
        remark = "Taken as cropped: the landmarks are not used."
    return Inspection(Seen.of(photo, faces), to_image(crop), to_image(pipeline.feature_map(crop)), remark)


def _without_photo(pixels: Array | None) -> Inspection:
    if pixels is None:
        return Inspection(remark="This dataset holds features, and no photos.")
    image = to_image(pixels)
    return Inspection(Seen(image, image.size()), remark="These pixels are the features.")


class Inspector(Card):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.setFixedWidth(264)
        self.state = state
        self.row = 0
        self._job = Job(self)
        self._shown: object = None
        self.person, self.file, self.details = ElidedLabel("heading", "text"), ElidedLabel(), ElidedLabel()
        self.photo = PhotoView()
        self.crop = Picture(124, shape=0.86)
        self.feature_map = Picture(124, shape=0.86)
        self.remark = label(role="caption", tone="muted", wrap=True)
        self.leave_out = button("Leave out", self.toggle_left_out)
        self.leave_out.setToolTip("Keep this image out of training and testing. Its file is not touched.")
        self.verify = button("Verify pair", partial(state.show_page, "verify"))
        self.verify.setToolTip("Hold Ctrl or Shift to pick a second image")
        self.body.addLayout(column(self.person, self.file, self.details, gap=1))
        self.body.addWidget(self.photo, 1)
        self.body.addLayout(row(self.crop, None, self.feature_map, gap=0))
        self.body.addWidget(self.remark)
        self.body.addLayout(row(self.leave_out, self.verify, gap=theme.NEAR))

    def show_row(self, at: int) -> None:
        state, dataset = self.state, self.state.dataset
        assert dataset is not None
        self.row = at
        self.person.set_text(dataset.identities[at] or "No label")
        self.file.set_text(dataset.key(at))
        facts = [f"{name} {values[at]}" for name, values in dataset.conditions.items()]
        if state.run:
            facts += ["Held out"] * (at in state.run.test_rows) + ["Used in training"] * (
                at in state.run.train_rows
            )
        self.details.set_text(" · ".join(facts))
        self.leave_out.setText("Put back" if dataset.key(at) in state.settings.left_out else "Leave out")
        self.verify.setEnabled(bool(state.selection.pair and at in state.selection.pair))
        file, face = dataset.file(at), dataset.which_face(at)
        wanted = (file, face, None if state.features_only else self._pipeline())
        if state.features_only and not file.is_file():
            self._job.cancel()
            self._show(_without_photo(dataset.image(at)))
        elif wanted != self._shown:
            self._job.start(partial(inspect, *wanted), self._show)
        self._shown = wanted

    def toggle_left_out(self) -> None:
        assert self.state.dataset is not None
        left_out = set(self.state.settings.left_out) ^ {self.state.dataset.key(self.row)}
        self.state.change_settings(left_out=tuple(sorted(left_out)))

    def _pipeline(self) -> Pipeline:
        pipeline = pipeline_at_hand(self.state.settings.features, self.state.settings.aligner)
        return pipeline if networks.available() or not pipeline.neural else pipeline_at_hand()

    def _show(self, seen: Inspection) -> None:
        self.photo.show_photo(seen.photo)
        self.crop.set_images(seen.crop, caption="Aligned crop")
        self.feature_map.set_images(seen.feature_map, caption="Feature map")
        for picture in (self.crop, self.feature_map):
            picture.setVisible(not self.state.features_only)
        show_text(self.remark, seen.remark)
