"""The people page: everyone as a row of faces, with the questions that would mend their labels."""

from collections import Counter

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent, QResizeEvent

from faceprior.base.arrays import Array
from faceprior.base.steps import Step
from faceprior.diagnostics.findings import counted
from faceprior.faces.pipeline import Pipeline
from faceprior.study.commands import command
from faceprior.study.people.grouping import is_ungrouped, newcomers
from faceprior.study.people.names import is_numbered
from faceprior.study.people.questions import Misfiled
from faceprior.study.people.roster import Order
from faceprior.study.study import Study
from faceprior.study.tracking.edits import NOBODY, Edit
from faceprior_gui import jobs, theme
from faceprior_gui.pages.base import Page
from faceprior_gui.pages.people import actions
from faceprior_gui.pages.people.listing import PeopleList
from faceprior_gui.pages.people.naming import PersonPicker
from faceprior_gui.pages.people.photo import PhotoCard
from faceprior_gui.pages.people.question import WIDTH, QuestionCard
from faceprior_gui.pages.people.work import Grouper, Reviewer
from faceprior_gui.widgets import Card, Choice, EmptyState, button, column, row, stacked
from faceprior_gui.widgets.basics import ElidedLabel, scrolling, search_box

_ROOMY = 1000  # pixels of width; a narrower page drops its summary and its list of keys
_ORDERS = {"doubt": "Doubtful first", "size": "Most faces first", "name": "By name"}
_KEYS = "Enter: name   Space: pick   M: merge   T: move to   S: split off   Delete: set aside   Y, N: answer"


class PeoplePage(Page):
    def build(self) -> None:
        state = self.state
        self._paths: Array | None = None  # of the dataset on show. While they stay, so do its rows
        self._listed: Study | None = None
        self._order: Order | None = None
        self._has_started = self._is_sorted_by_review = self._is_sorted_anew = self._was_busy = False
        self._selected: int | None = None
        self.grouper, self.reviewer = Grouper(self, state), Reviewer(self, state)
        self.people = PeopleList(state.thumbnails)
        self.commands = actions.Actions(self, self.people, state.thumbnails, self._apply, self._likeness)
        self.question, self.photo = QuestionCard(self, state.thumbnails), PhotoCard(self)
        side = scrolling(column(self.question, (self.photo, 1)))
        side.setFixedWidth(WIDTH)
        self._add_tools()
        self.body.addLayout(row((self._list_card(), 1), side), 1)
        self.people.moved.connect(self._follow_cursor)
        self.question.answered.connect(self._apply)
        self.question.face_wanted.connect(self.people.go_to)
        self.photo.chosen.connect(self._choose_face)
        self.grouper.job.stepped.connect(self._show_step)
        jobs.hub.changed.connect(self._follow_jobs)
        state.changed.connect(self._forget_other_dataset)
        self.watch(self.grouper.changed, self.reviewer.changed, state.selection.changed)

    def _add_tools(self) -> None:
        self.summary = ElidedLabel("body")
        self.header_row.insertWidget(1, self.summary, 100)
        self.order = Choice("Order", _ORDERS)
        self.order.changed.connect(self._sort_again)
        self.search = search_box()
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.people.setFocus)
        self.group_new = button("", self.grouper.start)
        for tool in (self.group_new, self.order, self.search):
            self.tools.addWidget(tool)

    def _list_card(self) -> Card:
        self.picked, self.keys = ElidedLabel(), ElidedLabel("small")
        self.picked.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.keys.set_text(_KEYS)
        self.buttons = {action: actions.button_for(action, "quiet") for action in self.commands.edits}
        self._views = stacked(
            self.people, EmptyState("Nobody matches. Clear the search.", "magnifying-glass")
        )
        card = Card()
        card.body.addLayout(row(*self.buttons.values(), (self.picked, 1), gap=theme.TIGHT))
        card.body.addWidget(self._views, 1)
        card.body.addWidget(self.keys)
        return card

    def command(self) -> str | None:
        study, settings = self.state.study, self.state.settings
        if study is None or study.picked or study.dataset.layout.identity != "":
            return None
        options = {"features": settings.features, "aligner": settings.aligner, "output": "labels.csv"}
        return command("group", study.dataset.source, **options)

    def focusInEvent(self, event: QFocusEvent) -> None:
        """The page gets the focus when it is shown, and passes it on once there is a list."""
        if self.people.isVisible():
            self.people.setFocus()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for text in (self.summary, self.keys):
            text.setVisible(self.width() >= _ROOMY)

    def refresh(self) -> None:
        study = self.state.study
        self._forget_other_dataset()
        has_list = study is not None and not is_ungrouped(study)
        for tool in (self.order, self.search):
            tool.setVisible(has_list)
        self._offer_grouping(study if has_list else None)
        if study is None:
            text = "Drop a folder of photos here, with or without labels, or choose File ▸ Open."
            self.show_empty(text, ("Open the sample", self.state.training_wanted.emit))
        elif has_list:
            self._show_people(study)
        else:
            self._show_grouping()

    def refresh_now(self) -> None:
        super().refresh_now()
        if self.hasFocus() and self.people.isVisible():
            self.people.setFocus()

    def _forget_other_dataset(self) -> None:
        """At once, since a key may arrive before the next refresh."""
        paths = self.state.dataset.paths if self.state.dataset else None
        if paths is not self._paths:
            self._paths, self._listed, self._order, self._selected = paths, None, None, None
            self._has_started = self._is_sorted_by_review = False
            self.commands.editor.dismiss()
            for picker in self.findChildren(PersonPicker):
                picker.reject()
            self.reviewer.forget()
            self.question.forget()
            self.question.say("", "")
            self.people.clear()
            self.search.clear()
            self.summary.set_text("")

    def _show_grouping(self) -> None:
        if not self._has_started:
            self._has_started = True
            self.grouper.start()
        if self.grouper.job.running:
            self.show_empty("Finding the faces…")
        else:
            text = self.grouper.problem or "Nothing says who is in these photos yet."
            self.show_empty(text, ("Group the faces", self.grouper.start))

    def _show_step(self, step: Step) -> None:
        self.empty.say(f"{step.stage}… {step.done:,} of {step.total:,}" if step.total else f"{step.stage}…")

    def _show_people(self, study: Study) -> None:
        if study.dataset.features is None and not self._has_started:
            self.state.describe()
        self._has_started = True
        self.reviewer.keep_up(study)
        self._show_question(study)
        if self.reviewer.review and not self._is_sorted_by_review:
            self._is_sorted_by_review = True
            if not (self.people.is_used or self.commands.editor.isVisible() or self.state.edits.undo_title):
                self._order = self._selected = None
        if self._order is None:  # sorting and listing each get a turn of the event loop
            self._order = Order(study, self.reviewer.review, self.order.value)
            self._listed, self._is_sorted_anew = None, True
            self.invalidate()
            return
        selected, followed = self.state.selection.row, self._selected  # listing moves the cursor
        if self._listed is not study:
            self._list(study, self._order)
        self._show_doubts(study)
        if selected is not None and selected != followed:
            self.people.go_to(selected)
        self._follow_cursor()

    def _list(self, study: Study, order: Order) -> None:
        before, self._listed = self._listed, study
        roster = order.roster(study, self.search.text())
        self.people.show_roster(study.dataset, roster)
        self._views.setCurrentIndex(0 if len(roster) else 1)
        if self._is_sorted_anew:
            self._is_sorted_anew = False
            self.people.start_over()
        elif before and len(changed := np.flatnonzero(before.dataset.identities != study.dataset.identities)):
            self.people.go_to(changed[0], name=len(changed) > 1)  # by Undo or Redo
        names = set(study.dataset.identities[study.named].tolist())
        parts = [f"{counted(study.named.sum(), 'face')} of {counted(len(names), 'person', 'people')}"]
        if numbered := sum(map(is_numbered, names)):
            parts.append(f"{len(names) - numbered:,} named")
        self.summary.set_text("  ·  ".join(parts))

    def _show_question(self, study: Study) -> None:
        review, card = self.reviewer.review, self.question
        if review and card.ask(study, review):
            return
        if self.reviewer.job.running or (study.dataset.features is None and self._is_busy()):
            card.say("Looking for doubts…", "Faces that may be misfiled, and people who may be one.")
        elif review is None and study.data_is_missing:
            card.say("The photos are missing", "Choose File ▸ Locate the dataset to check the labels.")
        elif review is None:
            card.say(
                "Not checked yet", "The check compares the faces.", ("Read the faces", self.state.describe)
            )
        elif review.weighed:
            card.say("No questions", "No face seems misfiled, and no two people seem to be one.")
        else:
            text = "No face seems misfiled. To find people who may be one, train a model first."
            card.say("No questions", text)

    def _show_doubts(self, study: Study) -> None:
        names, emphasis, new = study.dataset.identities, self.people.emphasis, len(newcomers(study))
        questions = self.question.questions[::-1]
        emphasis.suspects = {each.row for each in questions if isinstance(each, Misfiled)}
        emphasis.remarks = {
            names[a]: f"Same as {names[b]}?"
            for each in questions
            if not isinstance(each, Misfiled)
            for a, b in ((each.other, each.row), (each.row, each.other))
        }
        doubts = Counter(names[at] for at in emphasis.suspects)
        emphasis.remarks |= {name: f"{count:,} in doubt" for name, count in doubts.items()}
        emphasis.remarks[NOBODY] = f"{new:,} new" if new else "Not trained on"
        self.people.viewport().update()

    def _offer_grouping(self, study: Study | None) -> None:
        new = len(newcomers(study)) if study else 0
        may_grow = study and study.has_photos and not study.picked and study.dataset.layout.identity == ""
        self.group_new.setText(f"Group {counted(new, 'new face')}" if new else "Look for new photos")
        self.group_new.setVisible(bool(new or may_grow))
        self.group_new.setEnabled(not self.grouper.job.running)

    def _follow_cursor(self) -> None:
        cell, picked, state = self.people.cell, len(self.people.emphasis.picked), self.state
        self.picked.set_text(f"{counted(picked, 'face')} picked (Esc clears)" if picked else "")
        if cell is None or self._listed is None:
            self.photo.clear()
            return
        self.photo.show_row(self._listed.dataset, cell.row, self._pipeline())
        if self.people.is_used and cell.row != self._selected:
            self._selected = cell.row
            state.selection.select_row(cell.row)
        self._selected = state.selection.row

    def _pipeline(self) -> Pipeline | None:
        """The one that numbers the faces of a photo."""
        dataset = self.state.dataset
        if dataset is None or self.state.features_only or dataset.aligner is None:
            return None
        return Pipeline("pixels", dataset.aligner)

    def _apply(self, edit: Edit) -> None:
        self.people.unpick()
        self.state.edit(edit)
        self._listed = None  # so that the cursor does not follow the faces
        self.refresh_now()
        if count := len(edit.rows):
            outcome = f"now {edit.identities[0]}" if edit.identities[0] else "set aside"
            self.state.said.emit(f"{counted(count, 'face is', 'faces are')} {outcome}")
        else:
            self.state.said.emit("Noted. That will not be asked again")

    def _choose_face(self, edit: Edit) -> None:
        self._apply(edit)
        self.state.said.emit(f"That face counts now, as {edit.identities[0] or 'nobody'}")

    def _likeness(self, rows: Array) -> Array:
        review = self.reviewer.review
        return review.likeness(rows) if review else np.zeros(len(self.people.lines.dataset))

    def _sort_again(self) -> None:
        self._order = None
        self.invalidate()

    def _filter(self) -> None:
        self._listed = None
        self.invalidate()

    def _is_busy(self) -> bool:
        return any(job.title for job in jobs.running())

    def _follow_jobs(self) -> None:
        """The question card says whether the faces are being read."""
        if self._was_busy != (busy := self._is_busy()):
            self._was_busy = busy
            self.invalidate()
