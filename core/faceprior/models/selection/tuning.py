"""The bases of the trained methods, which join a way of learning to the search and the front end."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from faceprior.base.errors import InputError
from faceprior.base.workers import one_blas_thread
from faceprior.models.base import PairModel, Trained
from faceprior.models.cache import cached
from faceprior.models.checks import Between, OneOf, Seed
from faceprior.models.curves import without_curves
from faceprior.models.diagnostics import Diagnostics
from faceprior.models.preprocessing.front_end import MIRROR_USES, FrontSettings, Prepared, fit_front_end
from faceprior.models.preprocessing.training_set import MAX_DIM, TrainingSet
from faceprior.models.scorers import FrontEnd, Projected, Scorer, front_end_of
from faceprior.models.selection.held_out import Fold, Scores, held_out_folds, search_error, verify_each
from faceprior.models.selection.search import Choice, CoordinateSearch

DIMS = (8, 16, 32, 64, 100, 150, 200, 300, 400)


@dataclass(eq=False, kw_only=True)
class SearchedModel(PairModel):
    """A method whose settings, where they are None, are chosen on training people left out.

    A subclass supplies `choices`, `train` and `held_out_scores`, which are called on copies of the model in
    which no setting is None.

    Attributes
    ----------
    settings_ : dict
        Every setting's value, chosen or given.
    sweeps_ : dict
        The (value, error) pairs that were tried for each setting.
    """

    random_state: Seed = 0

    choices: ClassVar[Mapping[str, Choice]] = {}

    @abstractmethod
    def train(self, data: TrainingSet) -> Trained:
        """The final fit."""

    @abstractmethod
    def held_out_scores(self, data: TrainingSet, folds: list[Fold]) -> list[Scores]:
        """Each fold's matched and mismatched scores."""

    def folds(self, data: TrainingSet) -> list[Fold]:
        return held_out_folds(data, self.random_state or 0)

    def search_space(self, data: TrainingSet) -> dict[str, Choice]:
        """What the search may try, in order."""
        return dict(self.choices)

    def search(self, data: TrainingSet) -> Diagnostics:
        """Every setting's value, and what was tried. The answer is kept with `data`."""
        return _search(data, type(self), **self.settings)

    def tuned(self, data: TrainingSet) -> Self:
        self._check(data)
        with one_blas_thread():
            return self.with_settings(**self.search(data).settings)

    def settled(self) -> Self:
        return self.with_settings(**self.settings_)

    def _fit(self, data: TrainingSet) -> Trained:
        found = self.search(data)
        trained = self.with_settings(**found.settings).train(data)
        searched = {name: vars(found)[name] for name in ("settings", "sweeps", "trials", "history")}
        return trained._replace(diagnostics=replace(trained.diagnostics, **searched))


@dataclass(eq=False, kw_only=True)
class TunedModel(SearchedModel):
    """A method behind the shared front end. A subclass supplies `learn`, and `choices` for its own settings.

    A setting left at None is chosen by verification error on training people left out.

    Parameters
    ----------
    dim : int, optional
        Principal components.
    whitening : float, optional
        Each component is divided by this power of its standard deviation.
    normalise : bool, optional
        Whether every face is given one length.
    mirrors : {"same", "new", "flip", "ignore"}, optional
        Whether mirror images count as the same people or as new ones, or faces are flipped to look one way.
    random_state : int or None

    Attributes
    ----------
    front_end_ : FrontEnd
    settings_, sweeps_
        As in `SearchedModel`.
    """

    dim: Annotated[int | None, Between(1, 1_000_000)] = None
    whitening: Annotated[float | None, Between(0.0, 2.0)] = None
    normalise: Annotated[bool | None, OneOf((False, True))] = None
    mirrors: Annotated[str | None, OneOf(MIRROR_USES)] = None

    def learn(self, faces: Prepared) -> Scorer:
        """A scorer of faces that have been through the front end, as these have. No setting is None."""
        raise InputError(f"{type(self).__name__} has no learn(faces). Write one, which returns a scorer.")

    def learn_for_trial(self, faces: Prepared) -> Scorer:
        """`learn` during the search, where it may be rougher."""
        return self.learn(faces)

    def train(self, data: TrainingSet) -> Trained:
        """A method overrides this to record more than its curves."""
        front_end, faces = self.prepare(data)
        return Trained(Projected(front_end, self.learn(faces)), Diagnostics())

    def held_out_scores(self, data: TrainingSet, folds: list[Fold]) -> list[Scores]:
        return verify_each(folds, self.front_settings, self.learn_for_trial)

    @property
    def front_settings(self) -> FrontSettings:
        return FrontSettings(*(self.settings[name] for name in FrontSettings._fields))

    def prepare(self, data: TrainingSet) -> tuple[FrontEnd, Prepared]:
        """The front end, and the training faces through it."""
        return fit_front_end(data.principal(self.front_settings.dim), data.people, self.front_settings)

    @property
    def front_end_(self) -> FrontEnd:
        front_end = front_end_of(self.scorer_)
        assert front_end is not None
        return front_end

    def folds(self, data: TrainingSet) -> list[Fold]:
        return held_out_folds(data, self.random_state or 0, self.dim or 0)

    def search_space(self, data: TrainingSet) -> dict[str, Choice]:
        rank = min(data.principal(self.dim or 0).axes.shape[1], MAX_DIM)
        dims = [dim for dim in DIMS if dim < rank] + [rank]
        affordable = rank if rank == data.X.shape[1] else min(len(data.X) // 4, 200)
        uses = ("ignore",) if data.mirrored is None else ("same", "new", "flip")
        return {
            "mirrors": Choice(uses, uses[0]),
            "normalise": Choice((False, True), False),
            **self.choices,
            "whitening": Choice((0.0, 0.5, 1.0), 0.0),
            "dim": Choice(dims, min(dims, key=lambda dim: abs(dim - affordable))),
        }

    def borrow(self, leader: type["TunedModel"], data: TrainingSet, *names: str) -> Diagnostics:
        """The search of a quicker method, given this model's front end, its seed and its settings `names`."""
        given = {name: self.settings[name] for name in (*FrontSettings._fields, *names)}
        with without_curves():
            found = leader(**given, random_state=self.random_state).search(data)
        return replace(found, settings={name: found.settings[name] for name in given})


@cached
def _search(data: TrainingSet, method: type[SearchedModel], /, **given: Any) -> Diagnostics:
    model = method(**given)
    choices = {name: choice for name, choice in model.search_space(data).items() if given[name] is None}
    start = given | {name: choice.start for name, choice in choices.items()}
    folds = model.folds(data) if any(len(choice.values) > 1 for choice in choices.values()) else []

    def error(settings: dict[str, Any]) -> float:
        return float(
            np.mean([search_error(*both) for both in method(**settings).held_out_scores(data, folds)])
        )

    return CoordinateSearch(error, start).run(choices) if folds else Diagnostics(start)
