"""Mean faces, which fill in as their photos load."""

from PySide6.QtGui import QImage

from faceprior.base.arrays import Array
from faceprior.study.inside.mixtures import Faces
from faceprior.study.inside.subject import Subject
from faceprior_gui.pages.inside.blending import blend
from faceprior_gui.thumbnails import Thumbnails
from faceprior_gui.widgets import Picture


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
            self._means = tuple(self._mean(subject.dataset_rows(each.rows), each.mirrored) for each in groups)
        return self._means

    def _mean(self, rows: Array | None, mirrored: Array) -> QImage | None:
        return QImage() if rows is None else blend(self._thumbnails, rows, mirrored)
