"""The published prior, part by part, on ORL's photos. It keeps one shared dimension, to draw it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.steps import report
from faceprior.base.workers import one_blas_thread
from faceprior.evaluation.metrics.rates import Curve
from faceprior.models.mrd.bound import Parameters
from faceprior.models.mrd.fitting import Fitter
from faceprior.models.published_prior.lso import GPMixture, maximise
from faceprior.models.published_prior.pairs import Correspondences, Pairs, draw_pairs
from faceprior.models.scorers import Gaussians, MixtureRatio
from faceprior_gui.lessons import orl
from faceprior_gui.lessons.experiments.base import Experiment, after_fit

PHOTOS, SUBSPACE, PAIRS, COMPONENTS, GP, RATIO = range(6)  # the steps
TRAINING_PEOPLE, FEATURES, N_PAIRS, N_COMPONENTS = 30, 10, 400, 3
CHOICE = (4, 4)  # new people on offer, and photos of each
VIEWS = orl.VIEWS[:2]


@dataclass(frozen=True, eq=False)
class Category:
    """Matched pairs or mismatched ones, from the latent space to that of the faces."""

    pairs: Pairs  # whose rows count through all of ORL's photos
    latent: Gaussians  # equation 8
    observed: Gaussians  # equation 9

    @property
    def correlation(self) -> float:
        """Under equation 9, between the first eigenfaces of a pair."""
        prior, firsts = self.observed, [0, FEATURES]
        between = np.cov(prior.means[:, firsts].T, aweights=prior.weights, bias=True)
        total = between + np.tensordot(prior.weights, prior.covariances[:, firsts][..., firsts], 1)
        return float(total[0, 1] / np.sqrt(total[0, 0] * total[1, 1]))

    def expected_partner(self, face: Array) -> Array:
        """E[x₂ | x₁] under equation 9."""
        prior, first, second = self.observed, slice(FEATURES), slice(FEATURES, None)
        alone = Gaussians(prior.weights, prior.means[:, first], prior.covariances[:, first, first])
        shares = np.exp(alone.log_joint(face[None]) - alone.log_density(face[None])).ravel()
        pulls = np.linalg.solve(alone.covariances, (face - alone.means)[..., None])
        return shares @ (prior.means[:, second] + (prior.covariances[:, second, first] @ pulls)[..., 0])


@dataclass(frozen=True, eq=False)
class Prior:
    training: Array  # people
    new: Array  # people whom the eigenfaces, the mixtures and the GPs have not seen
    space: orl.Eigenfaces
    features: Array  # (orl.PEOPLE, orl.PHOTOS, FEATURES)
    matched: Category
    mismatched: Category
    log10_ratios: Array  # (n, n) between all photos of the new people

    @property
    def eer(self) -> float:
        return Curve.of(*self.test_scores()).eer()

    def test_scores(self) -> tuple[Array, Array]:
        """Those of the new people's matched pairs, and of their mismatched ones."""
        first, second = np.triu_indices(len(self.log10_ratios), 1)
        is_matched, scores = first // orl.PHOTOS == second // orl.PHOTOS, self.log10_ratios[first, second]
        return scores[is_matched], scores[~is_matched]


@dataclass(frozen=True)
class WholePaper(Experiment):
    picks: tuple[tuple[int, int], ...] = after_fit(((1, 0), (1, 2)))  # which new person and photo, twice

    last_step = RATIO

    @property
    def is_matched(self) -> bool:
        return self.picks[0][0] == self.picks[1][0]

    def chosen(self, prior: Prior) -> tuple[Array, Array]:
        """The two photos, as an index into anything of shape (orl.PEOPLE, orl.PHOTOS, ...)."""
        people, photos = np.transpose(self.picks)
        return prior.new[people], photos

    def latents(self, prior: Prior) -> Array:
        """(2,): each photo's shared coordinate, in its own person's MRD."""
        return np.array([subspaces()[who].mean[n, 0] for who, n in np.transpose(self.chosen(prior))])

    def log10_ratio(self, prior: Prior) -> float:
        first, second = (person * orl.PHOTOS + photo for person, photo in self.picks)
        return float(prior.log10_ratios[first, second])

    @one_blas_thread()
    def fit(self) -> Prior:
        rng = self.rng()
        training, new = np.split(rng.permutation(orl.PEOPLE), [TRAINING_PEOPLE])
        space = orl.Eigenfaces.of(orl.photos()[training], FEATURES)
        features = space.coordinates(orl.photos())
        matched, mismatched = map(
            _category, draw_pairs(_correspondences(np.sort(training), features), N_PAIRS, rng)
        )
        X = features[new].reshape(-1, FEATURES)
        scores = MixtureRatio(matched.observed, mismatched.observed).score_matrix(X, X) / np.log(10)
        return Prior(training, new, space, features, matched, mismatched, scores)


@cache
def subspaces() -> list[Parameters]:
    """Each person's MRD, with each photo's views in one row. Fitting all at once is many times quicker."""
    report("An MRD for each person")
    people = [[_view_of(person, view) for view in VIEWS] for person in range(orl.PEOPLE)]
    fitter = Fitter(latent_dim=2, n_inducing=6, engine="native", random_state=0, max_iter=20)
    return [posterior.parameters for posterior in fitter.fit_alike(people)]


def _view_of(person: int, view: str) -> Array:
    return np.array([orl.in_view(person, photo, view).ravel() for photo in range(orl.PHOTOS)], float)


def _correspondences(people: Array, features: Array) -> Correspondences:
    rows = (people[:, None] * orl.PHOTOS + np.arange(orl.PHOTOS)).ravel()
    mean = np.concatenate([subspaces()[person].mean[:, :1] for person in people])
    variance = np.concatenate([subspaces()[person].variance[:, :1] for person in people])
    faces = features[people].reshape(len(rows), -1)
    return Correspondences(rows // orl.PHOTOS, rows, np.zeros(len(rows), bool), faces, mean, variance)


def _category(pairs: Pairs) -> Category:
    report("A GP for each component")
    mixture = GPMixture.of(pairs.latents, pairs.faces, N_COMPONENTS)
    return Category(pairs, mixture.latent_mixture, maximise(mixture, max_iter=5).observed)
