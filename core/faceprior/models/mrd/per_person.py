"""An MRD for each person (sections 3.1 to 3.3)."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import relayed, report
from faceprior.base.workers import parallel_map
from faceprior.models import curves
from faceprior.models.cache import cached
from faceprior.models.checks import Between
from faceprior.models.mrd import views
from faceprior.models.mrd.engines import STAGE
from faceprior.models.mrd.fitting import N_INDUCING, Fitter, Posterior
from faceprior.models.mrd.subspaces import MIN_IMAGES, Layout, Subspaces, thinned
from faceprior.models.preprocessing.training_set import TrainingSet

MRD_DIM = 100  # principal components that MRD sees
LATENT_DIM = 6
MAX_IMAGES = 600  # of one person, since matching rows costs their cube
# Caps on the share of a view that is noise. A few rows cannot tell it from signal, and would be all noise.
NOISE_PER_ROW, MAX_NOISE = 0.1, 0.8
NATIVE_STEPS = 100  # on many rows these reach a higher bound than GPy's 1,000
BATCH_WORK = 60_000  # numbers in a batch's largest arrays: enough to hide Python's cost, yet prompt to cancel
GPY_STEPS = 1000
LIVE_PEOPLE = 40  # whose bounds are reported as they are found
VIEW_COUNTS = Between(2, MAX_IMAGES // 2)


@cached
def subspaces_of(
    data: TrainingSet, n_views: int, latent_dim: int, engine: str, seed: int | None
) -> Subspaces:
    """`learn_subspaces` on principal components. The answer is kept with `data`, for both priors."""
    if data.source and _has_whole_people(*data.source):
        whole, rows = data.source
        return subspaces_of(whole, n_views, latent_dim, engine, seed).of_rows(rows, whole.people)
    Z, n = data.principal(MRD_DIM).coordinates[:, :MRD_DIM], len(data.X)
    mirrored = None if data.mirrored is None else Z[n:]
    return learn_subspaces(Z[:n], data.people, data.conditions, mirrored, n_views, latent_dim, engine, seed)


def _has_whole_people(whole: TrainingSet, rows: Array) -> bool:
    """Whether `rows` hold all the faces of their people, whose MRDs then stand."""
    return np.isin(whole.people, whole.people[rows]).sum() == len(rows)


def learn_subspaces(
    X: Array,
    people: Array,
    conditions: Mapping[str, Array],
    mirrored: Array | None = None,
    n_views: int = 2,
    latent_dim: int = LATENT_DIM,
    engine: str = "native",
    seed: int | None = 0,
) -> Subspaces:
    """Fit an MRD to each person's faces (n, d). A person who cannot have one is listed with the reason.

    The first of `conditions` names the views, and the others match their rows. Without it, a person's
    images and mirror images are split into `n_views` by appearance.
    """
    mrd = Fitter(latent_dim, N_INDUCING, engine, seed, NATIVE_STEPS if engine == "native" else GPY_STEPS)
    layouts, too_small = lay_out(X, people, conditions, mirrored, n_views)
    left_out = defaultdict(list)
    if too_small:
        left_out[f"Fewer than {MIN_IMAGES} images, counting mirror images."] = too_small
    batches = _batches(layouts, mrd)
    faces = (np.array([layout.faces(X, mirrored) for layout in batch]) for batch in batches)
    fits, done = [], 0
    # A little work is over before new processes could start.
    results = parallel_map(partial(_fit_batch, mrd), faces, threads=len(batches) <= 3)
    with relayed(lambda step: replace(step, done=done, total=len(layouts))), closing(results):
        for batch, outcomes in zip(batches, results, strict=True):
            for layout, outcome in zip(batch, outcomes, strict=True):
                if isinstance(outcome, str):
                    left_out[outcome].append(layout.person)
                else:
                    fits.append((layout, outcome))
                    if len(fits) <= LIVE_PEOPLE:
                        _report_bound(layout, outcome)
            done += len(batch)
            report(STAGE)
    return Subspaces.pack(sorted(fits, key=lambda fit: fit[0].person), left_out)


def _report_bound(layout: Layout, fit: Posterior) -> None:
    """One person's curve, in nats an image. Step 0 begins the next person's."""
    for step in np.unique(thinned(np.arange(len(fit.history)))).tolist():
        report(STAGE, values=curves.points(curves.MRD, step=step, bound=fit.history[step] / layout.rows.size))


def lay_out(
    X: Array, people: Array, conditions: Mapping[str, Array], mirrored: Array | None, n_views: int
) -> tuple[list[Layout], list[int]]:
    """The views of each person who has enough images, and the people who have not."""
    sides = [X] if mirrored is None else [X, mirrored]
    labels = np.column_stack(list(conditions.values())) if conditions else None
    order = np.argsort(people, kind="stable")
    codes, starts = np.unique(people[order], return_index=True)
    layouts, too_small = [], []
    for done, (person, rows) in enumerate(zip(codes.tolist(), np.split(order, starts[1:]), strict=True)):
        if len(rows) * len(sides) < MIN_IMAGES:
            too_small.append(person)
            continue
        if done % 50 == 0 or len(rows) > 50:
            report("Views", done, len(codes))
        found = None
        if labels is not None:  # a mirror image does not inherit a label such as pose
            rows = thinned(rows, min(len(rows), MAX_IMAGES))
            found = views.by_label(X[rows], labels[rows])
        if found is None:
            rows = thinned(rows, min(len(rows), MAX_IMAGES // len(sides)))
            found = views.by_appearance(np.concatenate([side[rows] for side in sides]), n_views)
        side, place = np.divmod(found[0], len(rows))
        layouts.append(Layout(person, found[1], rows[place], side == 1))
    return layouts, too_small


def _batches(layouts: list[Layout], mrd: Fitter) -> list[list[Layout]]:
    """People of one shape, the largest first."""
    by_shape = defaultdict(list)
    for layout in layouts:
        by_shape[layout.rows.shape].append(layout)
    batches = []
    for (c, n), alike in sorted(by_shape.items(), reverse=True):
        work = c * n * (min(n, mrd.n_inducing) ** 2 // 2 + 10 * mrd.latent_dim)
        size = max(1, BATCH_WORK // work) if mrd.engine == "native" else 1
        batches += [alike[start : start + size] for start in range(0, len(alike), size)]
    return batches


def _fit_batch(mrd: Fitter, faces: Array) -> list[Posterior | str]:
    """Each person's fit, or why it failed. A failure is narrowed down by halves."""
    max_noise = min(NOISE_PER_ROW * faces.shape[2], MAX_NOISE)
    try:
        return [*mrd.fit_alike([list(person) for person in faces], max_noise)]
    except (ValueError, ArithmeticError) as error:  # with InputError and LinAlgError
        if len(faces) == 1:
            return [f"MRD failed: {error}"]
        return [outcome for half in np.array_split(faces, 2) for outcome in _fit_batch(mrd, half)]
