"""The page's work in the background: grouping the faces, and reviewing the labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from faceprior.diagnostics.findings import counted
from faceprior.study.people import grouping
from faceprior.study.people.review import Review
from faceprior.study.study import Study
from faceprior.study.tracking.edits import Edit
from faceprior.verification.verifier import Verifier
from faceprior_gui.jobs import Failure, Job, hub
from faceprior_gui.state import State


def _models(state: State) -> list[Verifier]:
    """Those that can stand in where no prior ships."""
    return [each for each in (state.opened_model and state.opened_model[1], state.verifier) if each]


def _same_labels(a: Study | None, b: Study | None) -> bool:
    return (
        a is not None
        and b is not None
        and (a.dataset.source, a.apart) == (b.dataset.source, b.apart)
        and np.array_equal(a.dataset.keys, b.dataset.keys)
        and np.array_equal(a.dataset.identities, b.dataset.identities)
    )


class Grouper(QObject):
    """`problem` says why the last grouping failed, if it did."""

    changed = Signal()

    def __init__(self, page: QWidget, state: State) -> None:
        super().__init__(page)
        self.job, self.problem = Job(self), ""
        self._page, self._state = page, state
        self._began_with: Study | None = None
        self.job.ended.connect(self.changed)
        state.changed.connect(self._drop_if_outdated)

    def start(self) -> None:
        """Group all faces, or only the new ones once any has a name. Ask about the networks first."""
        self._state.with_networks(self._page, self._start)

    def _start(self) -> None:
        state, study = self._state, self._state.study
        if study is None:
            return
        work: Callable[..., Any]
        take: Callable[[Any], None]
        if grouping.is_ungrouped(study):
            work, take = grouping.group_all, self._take_all
        else:
            work, take = grouping.group_newcomers, self._take_newcomers
        self._began_with, self.problem = study, ""
        work = partial(work, study, state.settings, _models(state))
        self.job.start(work, take, on_error=self._fail, title="Grouping")
        self.changed.emit()

    def _drop_if_outdated(self) -> None:
        """The result would replace another dataset, or an edit that was made meanwhile."""
        if self.job.running and not _same_labels(self._began_with, self._state.study):
            self.job.cancel()

    def _take_all(self, study: Study) -> None:
        self._take(study)
        people = counted(len(set(study.dataset.identities.tolist()) - {""}), "person", "people")
        self._state.said.emit(f"Grouped {counted(study.named.sum(), 'face')} into {people}")

    def _take_newcomers(self, result: tuple[Study, Edit]) -> None:
        study, edit = result
        self._take(study)
        if count := len(edit.rows):
            self._state.edit(edit)
        self._state.said.emit(f"Grouped {counted(count, 'new face')}" if count else "There are no new faces")

    def _take(self, study: Study) -> None:
        state = self._state
        assert state.study is not None
        if is_news := not _same_labels(state.study, study):
            state.training.cancel()
        state.update_study(state.study.with_data_of(study), worth_saving=is_news)
        if study.dataset.features is None:
            state.describe()

    def _fail(self, failure: Failure) -> None:
        self.problem = failure.message
        if failure.unexpected or (self._began_with and not grouping.is_ungrouped(self._began_with)):
            hub.failed.emit(failure)


class Reviewer(QObject):
    """Keeps `review` up with the labels. One under way is finished first, since it is still of use."""

    changed = Signal()

    def __init__(self, page: QWidget, state: State) -> None:
        super().__init__(page)
        self.review: Review | None = None
        self.job = Job(self)
        self._state = state
        self._basis: tuple[object, ...] = ()
        self.job.ended.connect(self.changed)

    def forget(self) -> None:
        self.review, self._basis = None, ()
        self.job.cancel()

    def keep_up(self, study: Study) -> None:
        dataset, models = study.dataset, _models(self._state)
        weighed = self.review is not None and self.review.weighed
        basis = (
            dataset.features,
            dataset.identities,
            study.apart,
            models[0] if models and not weighed else None,
        )
        is_current = self._basis and all(a is b or a is None for a, b in zip(basis, self._basis, strict=True))
        if dataset.features and not (is_current or self.job.running):
            self._basis = basis
            self.job.start(lambda: Review.of(study, grouping.verifier_of(dataset, models)), self._take)

    def _take(self, review: Review) -> None:
        self.review = review
