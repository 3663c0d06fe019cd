"""A dataset and the runs of training on it. This is what the window shows, and what a study file holds."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.files import is_among, protecting
from faceprior.base.steps import stepwise
from faceprior.data.dataset import Dataset
from faceprior.data.layout import Layout
from faceprior.faces.describing import pipeline_at_hand, with_features
from faceprior.io import storage
from faceprior.study.comparison import Comparison
from faceprior.study.run import Run
from faceprior.study.sample import SAMPLE_SETTINGS, sample_dataset
from faceprior.study.settings import Settings
from faceprior.study.tracking.data import TrackedData, is_part_of, not_its_data
from faceprior.study.tracking.edits import Labels
from faceprior.study.trainer import Trainer, compared
from faceprior.study.training import kept_rows, view_column
from faceprior.verification.verifier import BUILDERS, Verifier
from faceprior_resources import SAMPLE

_BUILDERS = BUILDERS | {"Settings": Settings, "Comparison": Comparison, "Run": Run, "Labels": Labels}


@dataclass(frozen=True, eq=False)
class Study(TrackedData):
    """A dataset, the edits of its labels, and the runs of training on it.

    Make one with `of_data`, `sample` or `open`. It is never changed in place: each piece of work returns
    a new study. Long work returns a generator of steps, for `faceprior.base.steps.run`.

    Attributes
    ----------
    dataset : Dataset
        With the user's edits, and the features last extracted. `TrackedData` has more about it.
    settings : Settings
        As the user last set them.
    runs : tuple of Run
        The newest is last.

    Examples
    --------
    >>> study = run(Study.of_data("faces"))
    >>> study = run(study.trained(Settings(methods=("cosine", "jb"))))
    >>> study.save("faces.fpstudy")
    """

    settings: Settings = field(default_factory=Settings)
    runs: tuple[Run, ...] = ()
    _trainer: Trainer = field(default_factory=Trainer)

    @classmethod
    @stepwise
    def of_data(cls, path: str | Path, layout: Layout | None = None) -> Self:
        """A study of any dataset that `load_dataset` opens, with no runs yet."""
        return cls.read(path, layout or Layout())

    @classmethod
    @stepwise
    def sample(cls) -> Self:
        """ORL in three views: as it is, in drawn sunglasses and in a drawn scarf."""
        return replace(cls.read(sample_dataset(), Layout()), settings=SAMPLE_SETTINGS)

    @classmethod
    @stepwise
    def plain_orl(cls) -> Self:
        """The ORL faces, with classic features, on which the methods differ. L = 1 would show no mixture."""
        return replace(cls.read(SAMPLE, Layout()), settings=Settings(features="lbp", n_components=3))

    @classmethod
    def open(cls, path: str | Path) -> Self:
        """Open a study file. Its dataset is not needed: see `data_is_missing` and `relocated`."""
        study = storage.load("study", path, _BUILDERS | {"Study": cls})
        return replace(study, runs=tuple(replace(r, content=r.content or study.content) for r in study.runs))

    def save(self, path: str | Path) -> None:
        """Write everything but the photos and their features."""
        with protecting(self.reads):
            storage.save(self, "study", path)

    @stepwise
    def trained(self, settings: Settings, show: Callable[[Self], object] = lambda study: None) -> Self:
        """The study with one more run, on the data as it is now.

        A run on the first fold takes over every earlier model that neither the settings nor a change of the
        data touch. A run replaces one that was cancelled, or that has the same settings and data.

        Parameters
        ----------
        settings : Settings
        show : callable, optional
            Gets the study so far whenever there is more to see.
        """
        study = replace(self, settings=settings)._described(settings, recheck=not self.data_is_missing)
        show(study)
        settings, content = study.resolved(settings), study.content
        others = [
            old for old in self.runs if old.complete and (old.settings, old.content) != (settings, content)
        ]

        def keep(run: Run) -> None:
            nonlocal study
            study = replace(study, runs=(*others, run))
            show(study)

        kept = study.kept_rows(settings)
        if settings.tests_first_fold:
            self._trainer.train(study.dataset, kept, settings, content, self.runs, keep)
        else:
            keep(compared(study.dataset, kept, settings, content))
        return study

    @stepwise
    def described(self, settings: Settings) -> Self:
        """The study with the features that `settings` ask for. Photos seen before come from the cache."""
        return self._described(settings)

    def resolved(self, settings: Settings) -> Settings:
        """`settings` with the features, the aligner and the view column filled in."""
        data = self.dataset
        settings = replace(settings, condition=view_column(data, settings) or "")
        if not self.has_photos:
            if data.features is None and self.runs:  # the file has not been read since the study was opened
                last = self.runs[-1].settings
                return replace(settings, features=last.features, aligner=last.aligner)
            return replace(settings, features=data.feature_name, aligner=data.aligner)
        pipeline = pipeline_at_hand(settings.features, settings.aligner)
        return replace(settings, features=pipeline.features, aligner=pipeline.aligner)

    @stepwise
    def gallery(self, verifier: Verifier) -> Dataset:
        """The named faces that are not left out, as `verifier` sees them."""
        settings = replace(self.settings, features=verifier.features, aligner=verifier.aligner)
        study = self._described(settings)
        data = study.dataset
        verifier.check_pipeline(data.feature_name, data.aligner)
        assert data.found is not None
        return replace(data, found=data.found & np.isin(np.arange(len(data)), study.kept_rows(settings)))

    def kept_rows(self, settings: Settings) -> Array:
        """The rows that count: named, not left out, and still in the source."""
        return np.intersect1d(kept_rows(self.dataset, settings), np.flatnonzero(self.named))

    def with_baseline(self, baseline: str | None) -> Self:
        """Each run that has this method tests the others against it, and any other against its best."""

        def changed(run: Run) -> Run:
            if run.evaluation is None:
                return run
            own = baseline if baseline in run.evaluation.assessments else None
            if own == run.evaluation.baseline:
                return run
            return replace(run, evaluation=replace(run.evaluation, baseline=own))

        return replace(self, runs=tuple(map(changed, self.runs)))

    def reads(self, file: Path) -> bool:
        """Whether an existing file is part of the dataset, or of anything that is tested on."""
        tests = [settings.comparison for settings in (self.settings, *(run.settings for run in self.runs))]
        named = [name for each in tests for name in (each.test, each.pairs, *each.model_files) if name]
        datasets = [self.dataset, *(run.tested for run in self.runs if run.tested)]
        return is_among(file, named) or any(is_part_of(file, dataset) for dataset in datasets)

    def is_data_of(self, run: Run) -> bool:
        """Whether nothing is known to have changed in the data since `run` was made."""
        return self.content.startswith(run.content or "")

    def data_of(self, run: Run) -> Dataset:
        """The dataset with the features of `run`, to make more results that belong with the run's own."""
        study = self._described(run.settings)
        versions = {verifier.version for verifier in run.verifiers.values()}
        if study.content != run.content or versions - {study.dataset.described.version}:
            raise InputError("This run may have been made on other data than today's. Press Train first.")
        return study.dataset

    @stepwise
    def relocated(self, path: str | Path) -> Self:
        """The same study, with its dataset now at `path`."""
        study = self.reread(path, keep_rows=True)
        if study.present[: len(self.dataset)][self.present].mean() <= 0.5:
            raise not_its_data(path)
        return study

    def _described(self, settings: Settings, recheck: bool = False) -> Self:
        """Features are only ever extracted from the data as it is now. `recheck` looks at it in any case."""
        study, data, wanted = self, self.dataset, self.resolved(settings)
        holds = (data.feature_name, data.aligner) == (wanted.features, wanted.aligner)
        if holds and recheck and self.has_photos:  # a user's network may have been replaced
            holds = data.described.version == pipeline_at_hand(wanted.features, wanted.aligner).version
        if not holds:
            study = replace(self, dataset=replace(data, features=None))
        if recheck or study.dataset.features is None:
            study = study.reread(data.source, keep_rows=bool(self.runs))
        if study.dataset.features is not None:
            return study
        data = with_features(study.dataset, wanted.features, wanted.aligner)
        assert data.found is not None
        return replace(study, dataset=replace(data, found=data.found & study.present))
