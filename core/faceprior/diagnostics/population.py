"""Everyone's MRD at once: the roles of their dimensions, and what those follow."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from faceprior.diagnostics.conditions import MIN_ROWS
from faceprior.diagnostics.findings import Finding, counted, sentences, short
from faceprior.diagnostics.latents import Latents, too_few_rows
from faceprior.diagnostics.model import ModelDiagnostics
from faceprior.models.mrd.segmentation import DELTA, Role
from faceprior.models.mrd.subspaces import Subspaces

EXAMINED = 100  # people, those with the most rows, whose dimensions are compared with the conditions


@dataclass(frozen=True, eq=False)
class Population:
    """A model's MRDs, with the `examined` people's `Latents` by their codes. Make it in a job."""

    model: ModelDiagnostics
    subspaces: Subspaces
    examined: dict[int, Latents]
    clearest: int  # the person whose dimensions show the most
    _others: dict[int, Latents] = field(default_factory=dict)

    @classmethod
    def of(cls, model: ModelDiagnostics) -> Self:
        subspaces = model.record.subspaces
        assert subspaces is not None
        people = subspaces.people[np.argsort(-subspaces.sizes[:, 1], kind="stable")[:EXAMINED]].tolist()
        examined = {person: Latents.of_person(model, person) for person in people}
        return cls(model, subspaces, examined, max(people, key=lambda person: _clarity(examined[person])))

    def latents(self, person: int) -> Latents:
        if person not in self._others and person not in self.examined:
            self._others[person] = Latents.of_person(self.model, person)
        return self.examined.get(person) or self._others[person]

    @property
    def has_rows(self) -> bool:
        """Whether anyone has enough rows for a finding."""
        return bool(self.subspaces.sizes[:, 1].max() >= MIN_ROWS)

    def finding(self, delta: float) -> Finding:
        rows = self.subspaces.sizes[:, 1]
        if not self.has_rows:
            return too_few_rows(self.model, f"nobody has more than {rows.max()} photos in a view")
        roles = self.subspaces.roles(delta)[rows >= MIN_ROWS]
        shared, private = (np.any(roles == role, axis=1).sum() for role in (Role.SHARED, Role.PRIVATE))
        who = counted(len(roles), "person", "people")
        who += f" with {MIN_ROWS} rows or more" if len(roles) < len(rows) else ""
        text = f"Of {who}, {shared:,} have a shared dimension and {private:,} a private one."
        followed = [self._followed(role, delta) for role in (Role.SHARED, Role.PRIVATE)]
        if not any(followed) and any(each.conditions for each in self.examined.values()):
            return self.model.perhaps_hidden(f"{text} Few of them follow any condition.")
        return Finding(sentences(text, *followed))

    def _followed(self, role: Role, delta: float) -> str:
        """The condition that such dimensions follow most often, if that is for a fifth of the people."""
        able = [each for each in self.examined.values() if len(each.points) >= MIN_ROWS]
        tally = Counter(
            condition
            for each in able
            for condition in {
                found.condition
                for found, its_role in zip(each.followings, each.roles(delta), strict=True)
                if found and its_role == role
            }
        )
        for condition, count in tally.most_common(1):
            if count >= len(able) / 5:
                return f"A {role.label} one follows {short(condition)} for {count} of {len(able)}."
        return ""


def _clarity(latents: Latents) -> tuple[float, int]:
    """How closely a shared and a private dimension follow conditions, and then which roles occur."""
    roles, wanted = latents.roles(DELTA), (Role.SHARED, Role.PRIVATE)
    found = [(role, each.strength) for role, each in zip(roles, latents.followings, strict=True) if each]
    best = (max((strength for role, strength in found if role == kind), default=0) for kind in wanted)
    return sum(best), sum(kind in roles for kind in wanted)
