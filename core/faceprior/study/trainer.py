"""Making a run: each method is trained, calibrated and tested, unless an earlier run has it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from faceprior.base import steps
from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import about
from faceprior.data.agreement import check_labels
from faceprior.data.dataset import Dataset
from faceprior.evaluation.results import Evaluation
from faceprior.evaluation.splits import holdout_folds, training_set
from faceprior.models import registry
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.study.run import Run
from faceprior.study.settings import Settings
from faceprior.study.training import calibrated, create_model, refits
from faceprior.verification.quality.calibrating import Calibrator
from faceprior.verification.verifier import Verifier


class Trainer:
    """It keeps the last training set, so that the next run shares its PCA, tuning and damaged photos."""

    def __init__(self) -> None:
        self._last: dict[tuple, tuple[TrainingSet, Calibrator]] = {}

    def train(
        self,
        data: Dataset,
        kept: Array,
        settings: Settings,
        content: str,
        earlier: Sequence[Run],
        show: Callable[[Run], object],
    ) -> None:
        """Test on the first fold of the holdout protocol. `show` gets the run after each method."""
        assert data.found is not None
        check_labels(data.subset(kept) if 0 < len(kept) < len(data) else data)
        test = kept[holdout_folds(data.identities[kept], seed=settings.seed)[0]]
        run = Run(settings, np.setdiff1d(kept[data.found[kept]], test), test, content=content)
        alike = [
            old
            for old in earlier
            if old.content == content and np.array_equal(old.train_rows, run.train_rows)
        ]
        for method in settings.methods:
            donor = next((old for old in alike if _can_lend(old, method, settings, data)), None)
            if donor and donor.evaluation:
                run = run.adding(donor.verifiers[method], donor.evaluation)
            else:
                with about(method):
                    run = run.adding(*self._fitted(method, data, run))
            show(run)

    def _fitted(self, method: str, data: Dataset, run: Run) -> tuple[Verifier, Evaluation]:
        from faceprior.evaluation.protocols import assess  # scikit-learn is slow to import
        from faceprior.evaluation.protocols.fitting import naming

        settings, key = run.settings, (run.settings.for_data, run.content, data.described.version)
        condition = settings.condition or None
        if key not in self._last:
            self._last.clear()
            calibrator = Calibrator(data, run.train_rows, [run.test_rows], settings.seed)
            self._last[key] = training_set(data, run.train_rows, condition), calibrator
        training, calibrator = self._last[key]
        with naming(method):
            model = create_model(method, data, settings).fit_on(training)
        evaluation = steps.run(
            assess({method: model}, data, run.test_rows, condition=condition, seed=settings.seed)
        )
        return calibrated(method, model, [model.scorer_], calibrator, run.train_rows), evaluation


def compared(data: Dataset, kept: Array, settings: Settings, content: str) -> Run:
    """A run under any comparison. It has the first split's models, calibrated among their own people."""
    from faceprior.models.base import PairModel
    from faceprior.study.comparing import compare

    assert data.found is not None
    evaluation = steps.run(
        compare(data if len(kept) == len(data) else data.subset(kept), settings, settings.comparison)
    )
    split, models = evaluation.fitted[0]
    rows = kept[split.train][data.found[kept[split.train]]]
    verifiers = {}
    with suppress(InputError):  # with too few people to calibrate on, the results stand alone
        fold = rows[holdout_folds(data.identities[rows], seed=settings.seed)[0]]
        calibrator = Calibrator(data, rows, [fold], settings.seed)
        training = training_set(data, rows, settings.condition or None)
        for method, model in models.items():
            if isinstance(model, PairModel):
                copies = refits(model, training, calibrator)
                verifiers[method] = calibrated(method, model, copies, calibrator, rows)
    tested = None if split.dataset.paths is data.paths else replace(split.dataset, features=None)
    return Run(settings, rows, split.test, verifiers, evaluation.without_models(), content, tested)


def _can_lend(run: Run, method: str, settings: Settings, data: Dataset) -> bool:
    """Never a plug-in's model, since its code may have changed."""
    if method not in registry.METHODS or method not in run.verifiers or not run.is_current(method, settings):
        return False
    return run.verifiers[method].version == data.described.version
