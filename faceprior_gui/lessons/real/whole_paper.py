"""What each part of the published prior makes of real faces."""

import numpy as np

from faceprior_gui.lessons import orl
from faceprior_gui.lessons.experiments.whole_paper import (
    COMPONENTS,
    FEATURES,
    GP,
    PAIRS,
    PHOTOS,
    SUBSPACE,
    VIEWS,
    Category,
    Prior,
    WholePaper,
)
from faceprior_gui.lessons.real.exhibit import Exhibit, Row, pair_row


def exhibit(experiment: WholePaper, prior: Prior) -> Exhibit:
    chosen, step = experiment.chosen(prior), experiment.step
    yours, kinds = orl.photos()[chosen], {True: prior.matched, False: prior.mismatched}
    if step == PHOTOS:
        seen = Row(list(prior.space.images(prior.features[chosen])), f"from {FEATURES} eigenfaces")
        return Exhibit([Row(yours, "A and B"), seen], "The lower pair is all that the prior sees of them.")
    if step == SUBSPACE:
        rows = [
            Row([orl.in_view(person, photo, view) for view in VIEWS], f"{name} in two views")
            for name, person, photo in zip("AB", *chosen, strict=True)
        ]
        return Exhibit(rows, "MRD sees all ten photos of a person, as they are and in drawn sunglasses.")
    if step in (PAIRS, COMPONENTS):
        rows = [_nearest_pair(experiment, prior, kind, is_matched) for is_matched, kind in kinds.items()]
        where = "your pair" if step == PAIRS else "the bold components’ centres"
        return Exhibit(rows, f"The training pairs whose latents lie nearest to {where}.")
    if step == GP:
        a = prior.features[chosen][0]
        rows = [
            pair_row(list(prior.space.images(np.array([a, kind.expected_partner(a)]))), is_matched)
            for is_matched, kind in kinds.items()
        ]
        return Exhibit(rows, "A, and the face that each prior expects beside it. Which is more like B?")
    return Exhibit(_hardest_pairs(prior), "The new people’s pairs that the prior finds hardest.")


def _hardest_pairs(prior: Prior) -> list[Row]:
    """The matched pair with the lowest ratio, and the mismatched one with the highest."""
    photos, people = orl.photos()[prior.new].reshape(-1, *orl.SHAPE), prior.new.repeat(orl.PHOTOS)
    rows = []
    for is_matched, sign in ((True, -1), (False, 1)):
        wrongness = np.where((people[:, None] == people) == is_matched, sign * prior.log10_ratios, -np.inf)
        rows.append(pair_row(photos[list(divmod(wrongness.argmax(), len(people)))], is_matched))
    return rows


def _nearest_pair(experiment: WholePaper, prior: Prior, kind: Category, is_matched: bool) -> Row:
    point = experiment.latents(prior)
    if experiment.step == COMPONENTS:
        point = kind.latent.means[kind.latent.assign(point[None]).item()]
    rows = kind.pairs.rows[np.linalg.norm(kind.pairs.latents - point, axis=1).argmin()]
    return pair_row(orl.photos()[np.divmod(rows, orl.PHOTOS)], is_matched)
