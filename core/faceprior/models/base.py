"""What every verification model can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import relayed
from faceprior.base.workers import one_blas_thread
from faceprior.models import curves
from faceprior.models.checks import check_names, check_settings, checked_features
from faceprior.models.diagnostics import Diagnostics, Setting
from faceprior.models.preprocessing.training_set import Conditions, TrainingSet
from faceprior.models.scorers import Scorer

Need = Literal["views", "pixels"]
BLOCK = 512  # faces whose pairs `score` takes at once


class NotTrainedError(InputError, NotFittedError):
    """A model was used before `fit`."""


class Trained(NamedTuple):
    """The outcome of a fit."""

    scorer: Scorer
    diagnostics: Diagnostics
    iteration_scorers: tuple[Scorer, ...] = ()


class PairModel(BaseEstimator, ABC):
    """A scikit-learn estimator that learns to score pairs of faces: higher means more likely one person.

    A subclass is a dataclass of its settings, whose annotations state their rules, and supplies `_fit`.

    Attributes
    ----------
    scorer_ : Scorer
        All that scoring needs. With `diagnostics_`, it is what a model file holds.
    diagnostics_ : Diagnostics
        The record of the fit. `settings_`, `sweeps_` and `history_` are parts of it.
    iteration_scorers_ : tuple of Scorer
        One for each iteration of bootstrapping, and none in other methods.
    n_features_in_ : int
    """

    learns: ClassVar[bool] = True  # False where `fit` takes nothing from the faces but their length

    @property
    def needs(self) -> tuple[Need, ...]:
        """What it cannot learn without, beyond features and identities."""
        return ()

    def fit(
        self,
        X: ArrayLike,
        identities: ArrayLike,
        *,
        mirrored: ArrayLike | None = None,
        conditions: Conditions | None = None,
        image_shape: tuple[int, ...] | None = None,
    ) -> Self:
        """Learn from labelled faces.

        Parameters
        ----------
        X : (n, D) array
            A row of features for each face.
        identities : (n,) array
            Whose face each is.
        mirrored : (n, D) array, optional
            The features of the mirror images.
        conditions : (n,) array or dict of them, optional
            Each face's view, such as its pose, or columns by name with the view first.
        image_shape : tuple, optional
            Where the features are pixels, the shape of the image that a row unrolls.

        Returns
        -------
        self
        """
        return self.fit_on(TrainingSet.of(X, identities, mirrored, conditions, image_shape))

    def fit_on(self, data: TrainingSet) -> Self:
        """`fit`, on a training set that other models may share."""
        self._check(data)
        history: curves.History = {}
        with one_blas_thread(), relayed(partial(curves.record, history)):
            self.scorer_, found, self.iteration_scorers_ = self._fit(data)
        history.pop(curves.MRD, None)  # `subspaces` has everyone's bound
        settings = plain_settings(self.settings | found.settings)
        self.diagnostics_ = replace(found, settings=settings, history=history | found.history)
        self.n_features_in_ = data.X.shape[1]
        return self

    @abstractmethod
    def _fit(self, data: TrainingSet) -> Trained: ...

    def _check(self, data: TrainingSet) -> None:
        check_settings(self)
        if "views" in self.needs and not data.conditions:
            raise InputError("This method needs each face's view, such as its pose. Name a column of views.")
        if "pixels" in self.needs and data.image_shape is None:
            raise InputError("This method works on images, not on other features. Use the features 'pixels'.")

    def score_pairs(self, A: ArrayLike, B: ArrayLike) -> Array:
        """(n,) scores of A[i] against B[i]: natural-log likelihood ratios, for the Bayesian models."""
        return self.trained_scorer().score_pairs(A, B)

    def score_matrix(self, A: ArrayLike, B: ArrayLike) -> Array:
        """(n, m) scores of every row of A against every row of B."""
        return self.trained_scorer().score_matrix(A, B)

    def score(self, X: ArrayLike, identities: ArrayLike) -> float:
        """The area under the ROC curve over all pairs of the faces. These should be of new people."""
        scorer, (_, people) = self.trained_scorer(), np.unique(np.asarray(identities), return_inverse=True)
        embedded = scorer.embed(checked_features(X, self.n_features_in_))
        if people.shape != (len(embedded),) or not 0 < people.max(initial=0) < len(people) - 1:
            raise InputError("An AUC needs each face's identity, two people, and two faces of one of them.")
        matched = np.sort(np.concatenate(list(_pair_scores(scorer, embedded, people, same=True))))
        losses, count = 0.0, 0
        for scores in _pair_scores(scorer, embedded, people, same=False):
            losses += np.sum(matched.searchsorted(scores, "left") + matched.searchsorted(scores, "right")) / 2
            count += len(scores)
        return float(1 - losses / count / len(matched))

    def trained_scorer(self) -> Scorer:
        """`scorer_`, or a clear error before `fit`."""
        if "scorer_" not in vars(self):
            raise NotTrainedError(f"This {type(self).__name__} has not been trained. Call fit first.")
        return self.scorer_

    @property
    def settings(self) -> dict[str, Any]:
        """The method's settings, with None for those that are open. A wrapper gives its inner model's."""
        return self.get_params(deep=False)

    def with_settings(self, **changes: Any) -> Self:
        """An untrained copy, with `changes` to its `settings`."""
        check_names(type(self).__name__, changes, self.settings)
        return clone(self).set_params(**changes)

    def tuned(self, data: TrainingSet) -> Self:
        """An untrained copy with its open settings chosen on `data`, where the method can do that alone."""
        return clone(self)

    def settled(self) -> Self:
        """An untrained copy of this trained model, which keeps any settings that it chose."""
        return clone(self)

    @property
    def settings_(self) -> dict[str, Any]:
        return self.diagnostics_.settings

    @property
    def sweeps_(self) -> dict[str, list[tuple[Setting, float]]]:
        return self.diagnostics_.sweeps

    @property
    def history_(self) -> curves.History:
        return self.diagnostics_.history


def plain_settings(settings: dict[str, Any]) -> dict[str, Setting]:
    """Those that a file can hold."""
    plain = {name: v.item() if isinstance(v, np.generic) else v for name, v in settings.items()}
    return {name: value for name, value in plain.items() if isinstance(value, Setting)}


def _pair_scores(scorer: Scorer, embedded: Array, people: Array, *, same: bool) -> Iterator[Array]:
    for start in range(0, len(people), BLOCK):
        rows = slice(start, start + BLOCK)
        wanted = np.triu((people[rows, None] == people[start:]) == same, 1)
        yield scorer.compare_matrix(embedded[rows], embedded[start:])[wanted]
