"""The adapter through which any object with `fit(X, identities)` and `score_pairs(A, B)` is a model."""

import inspect
import re
import traceback
from collections.abc import Callable
from concurrent.futures import CancelledError
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self, get_args, runtime_checkable

import numpy as np
from sklearn.base import clone

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.base.steps import report
from faceprior.models.base import Need, PairModel, Trained
from faceprior.models.checks import check_names
from faceprior.models.diagnostics import Diagnostics
from faceprior.models.preprocessing.training_set import TrainingSet
from faceprior.models.scorers import Scorer

STAGE = "Scoring pairs"
BLOCK = 1 << 22  # features that `score_pairs` is handed at once, on each side
_IMPORTING = re.compile("importlib|pkgutil")


@runtime_checkable
class ScoresPairs(Protocol):
    def score_pairs(self, A: Any, B: Any, /) -> Any: ...


@runtime_checkable
class Learns(ScoresPairs, Protocol):
    """All that a method must have."""

    def fit(self, X: Any, identities: Any, /) -> Any: ...


@runtime_checkable
class _ScoresMatrices(Protocol):
    def score_matrix(self, A: Any, B: Any, /) -> Any: ...


@runtime_checkable
class _HasSettings(Protocol):
    def get_params(self, deep: bool = True) -> dict[str, Any]: ...

    def set_params(self, **params: Any) -> Any: ...


@runtime_checkable
class _HasNeeds(Protocol):
    needs: tuple[Need, ...]


def as_model(model: object, another: Callable[[], Learns] | None = None) -> PairModel:
    """An untrained method as a `PairModel`. `another` makes a new one like it, which saves copying it."""
    if isinstance(model, type):
        raise InputError(f"{model.__name__} is a class. Pass an instance of it: {model.__name__}().")
    if not isinstance(model, Learns):
        raise InputError(
            f"A method needs fit(X, identities) and score_pairs(A, B). Add them to {_name(model)}."
        )
    return model if isinstance(model, PairModel) else Plugin(model, another)


def as_scorer(model: object) -> Scorer:
    """A trained method as a `Scorer`."""
    if isinstance(model, PairModel):
        return model.trained_scorer()
    if not isinstance(model, ScoresPairs):
        raise InputError(f"A trained method needs score_pairs(A, B). Add it to {_name(model)}.")
    return model if isinstance(model, Scorer) else PluginScorer(model)


@dataclass(eq=False)
class Plugin(PairModel):
    """Fits a copy of `model`, on a copy of the data.

    Its `fit` is also given those of `mirrored`, `conditions` and `image_shape` that it names.
    """

    model: Learns
    another: Callable[[], Learns] | None = None

    @property
    def needs(self) -> tuple[Need, ...]:
        needs = self.model.needs if isinstance(self.model, _HasNeeds) else ()
        if not (isinstance(needs, tuple | list) and all(need in get_args(Need) for need in needs)):
            raise InputError(f"{_name(self.model)}.needs is {needs!r}. Give a tuple from {get_args(Need)}.")
        return tuple(needs)

    @property
    def settings(self) -> dict[str, Any]:
        if not isinstance(self.model, _HasSettings):
            return {}
        return call(f"{_name(self.model)}.get_params", self.model.get_params, deep=False)

    def with_settings(self, **changes: Any) -> Self:
        check_names(_name(self.model), changes, self.settings)
        if not changes:
            return type(self)(self._untrained(), self.another)
        model = self._untrained()
        call(f"{_name(model)}.set_params", model.set_params, **changes)
        return type(self)(model)

    def _untrained(self) -> Any:
        try:
            return self.another() if self.another else clone(self.model, safe=False)
        except (TypeError, AttributeError, RuntimeError) as error:
            raise InputError(
                f"Each fit needs a copy of {_name(self.model)}, and that failed: {_in_a_line(error)}. "
                "Keep only settings in __init__, under their own names, and make the rest in fit."
            ) from error

    def _fit(self, data: TrainingSet) -> Trained:
        model = self._untrained()
        extras = {"mirrored": data.mirrored, "conditions": data.conditions, "image_shape": data.image_shape}
        named = inspect.signature(model.fit).parameters
        report("Training")
        given = {name: extra for name, extra in extras.items() if name in named}
        call(f"{_name(model)}.fit", model.fit, data.X, data.people, **given)
        return Trained(PluginScorer(model, data.X.shape[1]), Diagnostics())


@dataclass(frozen=True, eq=False)
class PluginScorer(Scorer):
    """Asks a trained `model` for every score, by `score_matrix` where it has that."""

    model: ScoresPairs
    n_features: int | None = None

    def embed(self, X: Array) -> Array:
        return X

    def compare_pairs(self, a: Array, b: Array) -> Array:
        return _scores(f"{_name(self.model)}.score_pairs", self.model.score_pairs, a, b, (len(a),))

    def compare_matrix(self, a: Array, b: Array) -> Array:
        if isinstance(self.model, _ScoresMatrices):
            title = f"{_name(self.model)}.score_matrix"
            return _scores(title, self.model.score_matrix, a, b, (len(a), len(b)))
        scores, size = np.empty(len(a) * len(b)), max(1, BLOCK // a.shape[1])
        for start in range(0, len(scores), size):
            report(STAGE)
            first, second = np.divmod(np.arange(start, min(start + size, len(scores))), len(b))
            scores[start : start + size] = self.compare_pairs(a[first], b[second])
        return scores.reshape(len(a), len(b))


def call(title: str, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Run someone else's code on copies of the data. Its error becomes one line that says where it arose."""
    try:
        return function(*deepcopy(args), **deepcopy(kwargs))
    except (InputError, CancelledError, MemoryError):
        raise
    except Exception as error:
        raise failure(title, error) from error


def failure(culprit: str, error: Exception) -> InputError:
    frames = traceback.extract_tb(error.__traceback__)[1:]
    own = next((frame for frame in frames if not _IMPORTING.search(frame.filename)), None)
    place = f" at {Path(own.filename).name}, line {own.lineno}" if own else ""
    return InputError(f"{culprit} failed{place}: {_in_a_line(error)}. Mend it, or leave that method out.")


def _in_a_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")


def _scores(title: str, compare: Callable[..., Any], a: Array, b: Array, shape: tuple[int, ...]) -> Array:
    if 0 in shape:
        return np.empty(shape)
    scores = call(f"Reading the scores of {title}", np.asarray, call(title, compare, a, b))
    if scores.shape != shape or scores.dtype.kind not in "biuf":
        found = f"{scores.dtype} of shape {scores.shape}"
        raise InputError(f"{title} returned {found}. Return numbers of shape {shape}.")
    if not np.isfinite(scores).all():
        raise InputError(f"{title} returned NaN or infinity. Make every score finite.")
    return scores.astype(float)


def _name(model: object) -> str:
    return type(model).__name__
