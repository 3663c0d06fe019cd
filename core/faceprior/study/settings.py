"""Everything that a user can choose about training, for the window and the command line alike."""

from dataclasses import dataclass, fields
from typing import Any

from faceprior.base.stored import stored

SAMPLE_METHODS = (
    "cosine",
    "jb",
    "jb-emlike",
    "bjb-constant",
    "bjb-confusion",
    "bjb-apac",
    "bjb-pow",
    "prior",
    "prior-paper",
)


@stored
@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """Each goes to the methods that have it. None leaves it to the method."""

    dim: int | None = None
    n_components: int | None = None  # L
    n_views: int | None = None  # c
    latent_dim: int | None = None  # Q
    delta: float | None = None
    engine: str | None = None  # of MRD: "native" or "gpy"
    form: str | None = None  # of BJB: "default" or "printed"


@stored
@dataclass(frozen=True, kw_only=True)
class Settings(ModelSettings):
    """None for `features` or `aligner` is the neural one where its network is at hand, else the built-in."""

    methods: tuple[str, ...] = SAMPLE_METHODS
    features: str | None = None
    aligner: str | None = None
    condition: str | None = None  # the column of views; None is the first that suits, and "" is no column
    left_out: tuple[str, ...] = ()  # paths in the dataset
    seed: int = 0

    @property
    def for_models(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(ModelSettings)} | {"random_state": self.seed}

    @property
    def for_data(self) -> tuple[Any, ...]:
        """Where this is equal, so are the training faces and the held-out ones."""
        return (self.features, self.aligner, self.condition, frozenset(self.left_out), self.seed)
