"""The compact record of everyone's MRD."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from faceprior.base.arrays import Array
from faceprior.models.cache import lazy
from faceprior.models.mrd.bound import Parameters
from faceprior.models.mrd.fitting import Posterior
from faceprior.models.mrd.segmentation import DELTA, Role, relevance, segment

MIN_IMAGES = 4  # two views of two rows
HISTORY_POINTS = 32


class Layout(NamedTuple):
    """Which image stands at each view and row."""

    person: int
    view_names: list[str]
    rows: Array  # (c, n) training rows
    mirrored: Array  # (c, n) bool: the mirror image of that row

    def faces(self, X: Array, mirrored: Array | None) -> Array:
        """(c, n, d)."""
        if mirrored is None:
            return X[self.rows]
        return np.where(self.mirrored[..., None], mirrored[self.rows], X[self.rows])


@dataclass(frozen=True, eq=False)
class Subspace(Posterior):
    """One person's MRD. Its `history` is taken at even intervals of its `n_steps`."""

    layout: Layout
    n_steps: int

    @lazy
    def smoother(self) -> Array:
        """(c, n, n): takes the faces of each view to their reconstructions."""
        return np.array([self.row_weights(j, self.parameters.mean) for j in range(len(self.layout.rows))])


@dataclass(frozen=True, eq=False)
class Subspaces:
    """Everyone's `Subspace`, laid end to end in a few arrays. Iterate over it, or use `of`."""

    people: Array  # (P,) codes of those who have an MRD, ascending
    sizes: Array  # (P, 4) views c, rows n, inducing points m and steps
    view_names: Array  # (Σc,)
    rows: Array  # (Σcn,)
    mirrored: Array  # (Σcn,)
    parameters: dict[str, Array]  # each of `Parameters`, joined along its first axis
    histories: Array  # (P, HISTORY_POINTS)
    left_out: dict[str, Array]  # reason -> people

    @classmethod
    def pack(cls, fits: Sequence[tuple[Layout, Posterior]], left_out: Mapping[str, list[int]]) -> Self:
        def joined(parts: list, dtype: type) -> Array:
            return np.concatenate(parts or [[]]).astype(dtype)

        return cls(
            people=np.array([layout.person for layout, _ in fits], int),
            sizes=np.array(
                [(*lay.rows.shape, len(fit.parameters.inducing), len(fit.history)) for lay, fit in fits], int
            ).reshape(-1, 4),
            view_names=joined([layout.view_names for layout, _ in fits], str),
            rows=joined([layout.rows.ravel() for layout, _ in fits], np.int32),
            mirrored=joined([layout.mirrored.ravel() for layout, _ in fits], bool),
            parameters={
                name: joined([getattr(fit.parameters, name) for _, fit in fits], np.float32)
                for name in Parameters._fields
            },
            histories=np.array([thinned(fit.history) for _, fit in fits], np.float32),
            left_out={reason: np.sort(people) for reason, people in left_out.items()},
        )

    def __len__(self) -> int:
        return len(self.people)

    def __iter__(self) -> Iterator[Subspace]:
        return iter(self._members.values())

    def of(self, person: int) -> Subspace | None:
        return self._members.get(person)

    def of_rows(self, rows: Array, people: Array) -> Self:
        """Those of the people in `rows`, which ascend, numbered as in a training set of these rows alone."""
        kept, fits = np.unique(people[rows]), []
        for member in self:
            if (layout := member.layout).person in kept:
                person = int(kept.searchsorted(layout.person))
                fits.append((layout._replace(person=person, rows=rows.searchsorted(layout.rows)), member))
        left_out = {why: np.flatnonzero(np.isin(kept, who)).tolist() for why, who in self.left_out.items()}
        found = self.pack(fits, {why: who for why, who in left_out.items() if who})
        return replace(found, sizes=self.sizes[np.isin(self.people, kept)])

    def reason(self, person: int) -> str | None:
        """Why a person has no MRD."""
        return next((reason for reason, people in self.left_out.items() if person in people), None)

    def roles(self, delta: float = DELTA) -> Array:
        """(P, Q): each person's `Role` for each dimension."""
        return self._for_everyone(partial(segment, delta=delta)).astype(int)

    def least_relevance(self) -> Array:
        """(P, Q): the weight in the view that uses a dimension least. It is shared while δ is below this."""
        return self._for_everyone(lambda weights: relevance(weights).min(axis=1))

    def shared_counts(self, delta: float = DELTA) -> Array:
        """(P,): each person's own Q_S."""
        return np.sum(self.roles(delta) == Role.SHARED, axis=1)

    def shared_dim(self, delta: float = DELTA) -> int:
        """Q_S: the median over people, and at least 1. The paper's minimum is 0 on real faces."""
        return max(1, int(np.median(self.shared_counts(delta)))) if len(self) else 1

    def _for_everyone(self, measure: Callable[[Array], Array]) -> Array:
        """`measure` takes the weights (people, c, Q) of all who have the same number of views."""
        weights, views = self.parameters["weights"].astype(float), self.sizes[:, 0]
        starts, result = np.cumsum(views) - views, np.empty((len(views), weights.shape[-1]))
        for count in np.unique(views):
            result[views == count] = measure(weights[starts[views == count, None] + np.arange(count)])
        return result

    @lazy
    def _members(self) -> dict[int, Subspace]:
        c, n, m, steps = self.sizes.T

        def split(joined: Array, lengths: Array) -> list[Array]:
            return np.split(joined, np.cumsum(lengths)[:-1])

        parts = [
            split(self.parameters[name].astype(float), lengths)
            for name, lengths in zip(Parameters._fields, (n, n, m, c, c, c), strict=True)
        ]
        names = split(self.view_names, c)
        rows, mirrored = split(self.rows, c * n), split(self.mirrored, c * n)
        return {
            person: Subspace(
                Parameters(*(part[i] for part in parts)),
                self.histories[i],
                Layout(person, names[i].tolist(), rows[i].reshape(c[i], -1), mirrored[i].reshape(c[i], -1)),
                int(steps[i]),
            )
            for i, person in enumerate(self.people.tolist())
        }


def thinned(values: Array, count: int = HISTORY_POINTS) -> Array:
    """`count` of the values, at even intervals."""
    return values[np.linspace(0, len(values) - 1, count).round().astype(int)]
