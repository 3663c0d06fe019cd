"""From a dataset with features to calibrated models."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import about
from faceprior.data.dataset import Dataset
from faceprior.data.unnamed import digest_of, typical_length
from faceprior.evaluation.splits import check_condition, holdout_folds, training_set
from faceprior.faces.catalog import feature_names
from faceprior.faces.pipeline import Pipeline
from faceprior.models import registry
from faceprior.models.curves import without_curves
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import Scorer
from faceprior.models.selection.refitting import stand_ins
from faceprior.study.settings import Settings
from faceprior.verification.quality.calibrating import Calibrator
from faceprior.verification.verifier import Verifier

if TYPE_CHECKING:
    from faceprior.models.base import PairModel

ENOUGH_PEOPLE = 1000  # to calibrate on; further folds are not fitted


def create_model(method: str, dataset: Dataset, settings: Settings) -> "PairModel":
    """The untrained model. Joined features get one each, and their scores are fused."""
    from faceprior.models.fusion import FusedModel  # scikit-learn is slow to import

    model = registry.create_with(method, settings.for_models)
    if dataset.feature_name and len(feature_names(dataset.feature_name)) > 1:
        return FusedModel(
            model=model, blocks=Pipeline(dataset.feature_name, "none").blocks, random_state=settings.seed
        )
    return model


def view_column(dataset: Dataset, settings: Settings) -> str | None:
    if settings.condition is None:
        return dataset.view_column()
    return check_condition(dataset, settings.condition or None)


def kept_rows(dataset: Dataset, settings: Settings) -> Array:
    return np.flatnonzero(~np.isin(dataset.keys, settings.left_out))


def train(dataset: Dataset, method: str, settings: Settings) -> Verifier:
    """Fit on everyone, and calibrate."""
    assert dataset.found is not None
    rows = np.flatnonzero(dataset.found)
    data = training_set(dataset, rows, view_column(dataset, settings))
    folds = [rows[fold] for fold in holdout_folds(dataset.identities[rows], seed=settings.seed)]
    people = np.cumsum([len(np.unique(dataset.identities[fold])) for fold in folds])
    calibrator = Calibrator(dataset, rows, folds[: np.searchsorted(people, ENOUGH_PEOPLE) + 1], settings.seed)
    with about(method):
        model = create_model(method, dataset, settings).fit_on(data)
    return calibrated(method, model, refits(model, data, calibrator), calibrator, rows)


def refits(model: "PairModel", data: TrainingSet, calibrator: Calibrator) -> list[Scorer]:
    """Copies of `model`, each fitted without one of the calibrator's folds. `data` holds all its rows."""
    with about("calibration"), without_curves():
        others = [np.flatnonzero(~np.isin(calibrator.rows, fold)) for fold in calibrator.folds]
        return stand_ins(model, data, others)


def calibrated(
    method: str, model: "PairModel", copies: Sequence[Scorer], calibrator: Calibrator, trained_on: Array
) -> Verifier:
    """Each of `copies` has not seen its fold of the calibrator's people."""
    dataset, (calibration, quality) = calibrator.dataset, calibrator.calibrate(copies)
    known = np.unique(dataset.identities[trained_on])
    features = dataset.described
    return Verifier(
        method,
        model.scorer_,
        calibration,
        *(features.name, features.aligner, features.version),
        dataset.name,
        known,
        features_digest=digest_of(features.vectors),
        features_length=typical_length(features.vectors),
        diagnostics=model.diagnostics_,
        quality=quality,
    )
