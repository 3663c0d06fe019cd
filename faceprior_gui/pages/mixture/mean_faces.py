"""Mean faces, which fill in as their photos load."""

from PySide6.QtGui import QImage

from faceprior.study.inside.mixtures import Faces
from faceprior.study.inside.subject import Subject
from faceprior_gui.pages.inside.blending import blend
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets import Picture


def mean_face(thumbnails: Thumbnails, subject: Subject, faces: Faces) -> QImage | None:
    rows = subject.dataset_rows(faces.rows)
    return QImage() if rows is None else blend(thumbnails, rows, faces.mirrored)


class MeanFaces(Picture):
    def __init__(self, thumbnails: Thumbnails, side: int, count: int = 2) -> None:
        super().__init__(side, count)
        self._thumbnails = thumbnails
        self._wanted: tuple[Subject, tuple[Faces, ...]] | None = None
        self._means: tuple[QImage | None, ...] = ()
        thumbnails.loaded.connect(self.update)

    def set_faces(self, subject: Subject, *groups: Faces, caption: str) -> None:
        self._wanted, self._means = (subject, groups), ()
        self.setText(caption)
        self.update()

    def images(self) -> tuple[QImage | None, ...]:
        if self._wanted and (not self._means or any(mean is None for mean in self._means)):
            subject, groups = self._wanted
            self._means = tuple(mean_face(self._thumbnails, subject, faces) for faces in groups)
        return self._means
