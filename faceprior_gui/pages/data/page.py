"""The data page: people, their images, and what is wrong with them."""

from functools import partial
from operator import is_

import numpy as np
from PySide6.QtGui import QResizeEvent

from faceprior.base.arrays import Array
from faceprior.data.audit.duplicates import duplicates
from faceprior.data.audit.suspects import likely_mislabelled
from faceprior.data.dataset import Dataset
from faceprior.study.commands import data_command
from faceprior.study.study import Study
from faceprior_gui.catalogue import Catalogue
from faceprior_gui.jobs import Job
from faceprior_gui.pages.base import Page
from faceprior_gui.pages.data.grid import FaceGrid
from faceprior_gui.pages.data.inspector import Inspector
from faceprior_gui.thumbnails import face_pixels
from faceprior_gui.widgets import (
    Action,
    Card,
    Choice,
    EmptyState,
    Segmented,
    Table,
    label,
    row,
    show_text,
    stacked,
)
from faceprior_gui.widgets.basics import ElidedLabel, search_box

IMAGES = "Images"
SKIPPED = "Skipped"
DUPLICATES = "Duplicates"
SUSPECTS = "Wrong labels"
LEFT_OUT = "Left out"
AUDIT_UNASKED = {DUPLICATES: 200, SUSPECTS: 20_000}  # images; more are checked once the tab is opened
ROOMY = 1040  # pixels of width; a narrower page drops its list of people
_NOTHING = {
    IMAGES: "No image matches. Clear the search, or choose all conditions.",
    SKIPPED: "No file was skipped.",
    DUPLICATES: "No photo appears twice.",
    SUSPECTS: "Every image looks like its own person's others.",
    LEFT_OUT: "No image is left out.",
}
Findings = dict[str, dict[int, str]]  # a tab -> its rows, each with a caption


def _copies(dataset: Dataset) -> Findings:
    groups = duplicates(dataset, partial(face_pixels, dataset))
    return {DUPLICATES: {int(at): f"Group {number}" for number, rows in enumerate(groups, 1) for at in rows}}


def _suspects(dataset: Dataset) -> Findings:
    return {SUSPECTS: {s.row: f"Like {s.looks_like or 'nobody here'}" for s in likely_mislabelled(dataset)}}


def _same_rows(old: Study, new: Study | None) -> bool:
    return (
        new is not None
        and old.dataset.paths is new.dataset.paths
        and old.dataset.identities is new.dataset.identities
        and (old.digests is new.digests or np.array_equal(old.present, new.present))
    )


class DataPage(Page):
    def build(self) -> None:
        self.catalogue: Catalogue | None = None
        self.findings: Findings = {}
        self._listed: Study | None = None  # whose catalogue has been asked for
        self._audited: dict[str, tuple[object, ...]] = {}  # what each tab's findings are of, likewise
        self._revealed: object = None
        self._listing, self._filtering = Job(self), Job(self)
        self._auditing = {DUPLICATES: Job(self), SUSPECTS: Job(self)}
        self.summary = ElidedLabel("body")
        self.header_row.insertWidget(1, self.summary, 100)
        self.people = Table("People")
        self.people.picked.connect(self._pick_person)
        self._people_card = Card()
        self._people_card.setFixedWidth(232)
        self._people_card.body.addWidget(self.people)
        self.inspector = Inspector(self.state)
        self.warnings = label("", "caption", "warning", wrap=True)
        self.warnings.hide()
        self.body.addWidget(self.warnings)
        self.body.addLayout(row(self._people_card, (self._browser(), 1), self.inspector), 1)
        self.state.changed.connect(self._forget_other_dataset)
        self.watch(self.state.selection.changed, self.state.settings_changed)

    def _browser(self) -> Card:
        self.tab = Segmented(_NOTHING.keys())
        self.search = search_box()
        self.condition = Choice("Condition")
        for signal in (self.tab.changed, self.search.textChanged, self.condition.changed):
            signal.connect(self._filter)
        self.tools.addWidget(self.condition)
        self.tools.addWidget(self.search)
        self.condition.hide()
        self.grid = FaceGrid(self.state)
        self.skipped = Table("Skipped files")
        self.nothing = EmptyState(icon="magnifying-glass")
        self.grid.delete_pressed.connect(self.inspector.toggle_left_out)
        self.shown = ElidedLabel()
        self._views = stacked(self.grid, self.skipped, self.nothing)
        card = Card()
        card.body.addLayout(row(self.tab, (self.shown, 1)))
        card.body.addWidget(self._views, 1)
        return card

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._people_card.setVisible(self.width() >= ROOMY)

    def command(self) -> str | None:
        if (study := self.state.study) is None:
            return None
        return data_command("inspect", study.dataset, aligner=self.state.resolved.aligner)

    def refresh(self) -> None:
        dataset = self.state.dataset
        self._keep_up(dataset)
        self.search.setEnabled(dataset is not None)
        if dataset is None:
            text = "Drop a folder of faces, an archive or a table here, or choose File ▸ Open."
            self.show_empty(text, ("Open the sample", self.state.training_wanted.emit))
        elif self.catalogue is None:
            self.show_empty("Sorting the images…")
        else:
            self.grid.left_out = frozenset(self.state.settings.left_out)
            self.grid.viewport().update()
            self._show_counts(dataset)
            self._show_selection(self.catalogue)

    def _forget_other_dataset(self) -> None:
        """At once, since the grid may be painted before the next refresh."""
        if self._listed is not None and not _same_rows(self._listed, self.state.study):
            self._listed, self.catalogue = None, None
            self._filtering.cancel()
            self._listing.cancel()
            self.grid.show_rows(np.arange(0))
            self.summary.set_text("")
            self.condition.hide()

    def _keep_up(self, dataset: Dataset | None) -> None:
        """Start the catalogue and the audit of a dataset that lacks them."""
        if dataset and (study := self.state.study) and self._listed is None:
            self._listed = study
            self._listing.start(partial(Catalogue.of, dataset, study.present), self._take_catalogue)
        features, identities = (dataset.features, dataset.identities) if dataset else (None, None)
        for tab, work, basis in (
            (DUPLICATES, _copies, (features,)),
            (SUSPECTS, _suspects, (features, identities)),
        ):
            if tab in self._audited and not all(map(is_, basis, self._audited[tab])):
                del self._audited[tab]
                self.findings.pop(tab, None)
                self._auditing[tab].cancel()
            wanted = dataset and features and (len(dataset) <= AUDIT_UNASKED[tab] or self.tab.value == tab)
            if dataset and wanted and tab not in self._audited:
                self._audited[tab] = basis
                self._auditing[tab].start(partial(work, dataset), self._take_findings)

    def _take_catalogue(self, catalogue: Catalogue) -> None:
        self.catalogue, self._revealed = catalogue, None
        self.summary.set_text(catalogue.summary)
        show_text(self.warnings, " ".join(catalogue.dataset.warnings))
        names = [name or "No label" for name in catalogue.people.tolist()]
        self.people.fill(["Person", "Images"], list(zip(names, catalogue.sizes.tolist(), strict=True)))
        self.people.stretch_first_column()
        values = {(name, v): f"{name}: {v}" for name, each in catalogue.conditions.items() for v in each}
        self.condition.set_options({None: "All conditions"} | values)
        self.condition.setVisible(bool(values))
        self.search.clear()
        self._filter()
        self.invalidate()

    def _take_findings(self, findings: Findings) -> None:
        self.findings |= findings
        self.invalidate()
        if self.tab.value in findings:
            self._filter()

    def _show_counts(self, dataset: Dataset) -> None:
        counts = {SKIPPED: len(dataset.skipped)} | {tab: len(rows) for tab, rows in self.findings.items()}
        counts[LEFT_OUT] = len(self.grid.left_out)
        self.tab.buttons[LEFT_OUT].setVisible(bool(counts[LEFT_OUT]) or self.tab.value == LEFT_OUT)
        for tab, each in self.tab.buttons.items():
            each.setText(f"{tab}  {counts[tab]:,}" if counts.get(tab) else tab)
        if self.tab.value == SKIPPED:
            self._show_skipped(dataset)

    def _show_selection(self, catalogue: Catalogue) -> None:
        state = self.state
        person = next(iter(np.flatnonzero(catalogue.people == state.selection.person)), 0)
        at = (
            int(catalogue.order[catalogue.sizes[:person].sum()])
            if state.selection.row is None
            else state.selection.row
        )
        self.inspector.show_row(at)
        if (state.selection.person, state.selection.row) != self._revealed:
            self._revealed = state.selection.person, state.selection.row
            self.people.choose(int(person))
            self.grid.reveal(at, at_top=state.selection.row is None)

    def _pick_person(self, place: int) -> None:
        assert self.catalogue is not None
        self.state.selection.select_person(self.catalogue.people[place])

    def _filter(self) -> None:
        catalogue, dataset, tab = self.catalogue, self.state.dataset, self.tab.value
        self._filtering.cancel()
        if catalogue is None or dataset is None:
            return
        if tab == SKIPPED:
            self._show_skipped(dataset)
        elif tab in (DUPLICATES, SUSPECTS) and tab not in self.findings:
            self._keep_up(dataset)
            if dataset.features is None and not self.state.training.running:
                self._show_nothing("This check compares the faces.", ("Read the faces", self.state.describe))
            else:
                self._show_nothing("Looking…")
        else:
            rows = self._rows_of(tab, catalogue)
            work = partial(catalogue.matching, rows, self.search.text(), self.condition.value)
            self._filtering.start(work, partial(self._show_rows, len(rows)))

    def _rows_of(self, tab: str, catalogue: Catalogue) -> Array:
        if tab == LEFT_OUT:
            return np.flatnonzero(np.isin(catalogue.dataset.keys, self.state.settings.left_out))
        return catalogue.order if tab == IMAGES else np.array(list(self.findings[tab]), int)

    def _show_rows(self, total: int, rows: Array) -> None:
        assert self.catalogue is not None
        captions = self.findings.get(self.tab.value)
        self.grid.caption = captions.__getitem__ if captions else self.catalogue.caption
        self.grid.show_rows(rows)
        self._revealed = None
        self.invalidate()
        if len(rows):
            self._views.setCurrentWidget(self.grid)
            self.shown.set_text(f"{len(rows):,} of {total:,}" if len(rows) < total else "")
        else:
            self._show_nothing(_NOTHING[IMAGES if total else self.tab.value])

    def _show_skipped(self, dataset: Dataset) -> None:
        wanted = self.search.text().casefold()
        files = [(each.path, each.reason) for each in dataset.skipped if wanted in each.path.casefold()]
        self.skipped.fill(["File", "Reason"], files)
        self.shown.set_text("")
        self._views.setCurrentWidget(self.skipped)
        if not dataset.skipped:
            self._show_nothing(_NOTHING[SKIPPED])

    def _show_nothing(self, text: str, action: Action | None = None) -> None:
        self.nothing.say(text, action)
        self.shown.set_text("")
        self._views.setCurrentWidget(self.nothing)
