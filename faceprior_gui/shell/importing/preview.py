"""Reading a dataset for the import dialog, again and again as the user changes the layout."""

from dataclasses import dataclass, replace
from pathlib import Path

from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset
from faceprior.data.layout import Layout, Unlabelled
from faceprior.data.loading import read_rows, with_people
from faceprior.data.people.choosing import ranked, readings
from faceprior.data.people.names import Names
from faceprior.data.people.reading import distinct
from faceprior.diagnostics.findings import counted
from faceprior.evaluation.splits import holdout_folds
from faceprior_gui.catalogue import Catalogue


@dataclass(frozen=True, eq=False)
class Source:
    """The rows before anyone is named, and what could name them."""

    rows: Dataset
    choices: dict[str, str]  # a reading's name -> its counts and first names
    likeliest: list[str]  # the plausible ones, to offer where it is not clear
    example: str  # a path to point at, without the folders that wrap all
    is_loose: bool  # just photos in one folder, with no list beside them

    @classmethod
    def read(cls, path: Path, layout: Layout) -> "Source":
        rows = read_rows(path, layout)
        every = readings(rows)
        columns = [each for each in every if each.name in rows.conditions or each.name == layout.identity]
        choices = {
            each.name: f"{each.name}: {counted(each.people, 'person', 'people')} ({each.examples})"
            for each in [*columns, *distinct(each for each in every if each not in columns)]
        }
        likeliest = [each.name for each in ranked(every) if each.is_plausible and each.name in choices]
        depth = len(Names(rows.paths.tolist()).folders)
        example = "/".join(rows.paths[len(rows) // 2].split("/")[-depth - 1 :]) if rows.has_paths else ""
        return cls(rows, choices, likeliest, example, not (depth or rows.tables or rows.lists_beside))


@dataclass(frozen=True, eq=False)
class Preview:
    """`catalogue` holds the dataset, without labels if `problem` says why it has none."""

    source: Source | None
    catalogue: Catalogue | None
    problem: InputError | None = None
    obstacle: str = ""  # why it cannot be trained on

    @property
    def is_album(self) -> bool:
        """Whether these are photos about which there is nothing to ask."""
        return isinstance(self.problem, Unlabelled) and bool(self.source and self.source.is_loose)


class Previewer:
    """Keeps the rows last read, so that a new pattern is quick to try."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._last: tuple[Layout, Source] | None = None

    def preview(self, layout: Layout) -> Preview:
        source = None
        try:
            source = self._source(replace(layout, pattern=None))
            dataset = with_people(source.rows, layout)
        except InputError as problem:
            return Preview(source, self._unlabelled(source, layout), problem)
        return Preview(source, Catalogue.of(dataset), obstacle=_why_untrainable(dataset))

    def _source(self, layout: Layout) -> Source:
        if self._last is None or self._last[0] != layout:
            self._last = layout, Source.read(self._path, layout)
        return self._last[1]

    def _unlabelled(self, source: Source | None, layout: Layout) -> Catalogue | None:
        layout = Layout("", None, layout.columns)
        try:
            rows = source.rows if source and not source.rows.tables else read_rows(self._path, layout)
            return Catalogue.of(with_people(rows, layout))
        except InputError:
            return None


def _why_untrainable(dataset: Dataset) -> str:
    if not dataset.labelled:
        return "Open it to find the people in it."
    try:
        holdout_folds(dataset.identities)
    except InputError as error:
        return str(error)
    return ""
