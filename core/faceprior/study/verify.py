"""Two photos in, a verdict out."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

from faceprior.base.errors import InputError
from faceprior.base.steps import Steps, run
from faceprior.faces import networks
from faceprior.faces.features import sface
from faceprior.faces.photo import read_photo
from faceprior.faces.pipeline import Pipeline
from faceprior.study.pipelines import FELL_BACK, choose_pipeline, fell_back, pipeline_at_hand
from faceprior.study.portrait import Portrait
from faceprior.study.storage import MODEL_SUFFIX
from faceprior.study.verdict import BOUND, Verdict
from faceprior.study.verifier import Verifier, load_model
from faceprior_resources import PRIORS

Model = Verifier | str | Path


def verify(
    a: str | Path,
    b: str | Path,
    *,
    model: Model | None = None,
    features: str | None = None,
    aligner: str | None = None,
    faces: tuple[int, int] = (0, 0),
    bound: float = BOUND,
) -> Verdict:
    """Do two photos show one person?

    Without `model`, a shipped prior answers. `faces` picks a face in each photo, counting from the large
    central one at 0. Raises InputError where a photo cannot be read or shows no face.
    """
    return run(verify_steps(a, b, model, features, aligner, faces, bound))


def verify_steps(
    a: str | Path,
    b: str | Path,
    model: Model | None,
    features: str | None,
    aligner: str | None,
    faces: tuple[int, int],
    bound: float,
) -> Steps[Verdict]:
    """`verify`, with the steps of the first download."""
    with ThreadPoolExecutor(2) as pool:
        if model is None and pipeline_at_hand(features, aligner).features == "sface" and networks.available():
            pool.submit(sface.preload)
        photos = list(pool.map(read_photo, (a, b)))
        verifier = yield from choose_verifier(model, features, aligner)
    first = Portrait.of(photos[0], str(a), verifier.pipeline, faces[0])
    second = Portrait.of(photos[1], str(b), verifier.pipeline, faces[1])
    verdict = verifier.compare(first, second)
    notes = [FELL_BACK] if model is None and fell_back(features, aligner) else []
    return replace(verdict, bound=bound, notes=(*notes, *verdict.notes))


def choose_verifier(model: Model | None, features: str | None, aligner: str | None) -> Steps[Verifier]:
    """The model for photos that the user named, or else the shipped prior, with its networks at hand."""
    if model is None:
        pipeline = yield from choose_pipeline(features, aligner)
        if aligner is None and not shipped_path(pipeline).is_file():
            pipeline = replace(pipeline, aligner="builtin")
        return shipped_prior(pipeline)
    verifier = model if isinstance(model, Verifier) else load_model(model)
    verifier.check_pipeline(features, aligner)
    yield from choose_pipeline(verifier.pipeline.features, verifier.pipeline.aligner)
    return verifier


@cache
def shipped_prior(pipeline: Pipeline) -> Verifier:
    if not (path := shipped_path(pipeline)).is_file():
        shipped = sorted(" with ".join(file.stem.rsplit("-", 1)) for file in PRIORS.glob(f"*{MODEL_SUFFIX}"))
        raise InputError(
            f"No prior ships for {pipeline.features} features with the aligner {pipeline.aligner}, only for "
            f"{', '.join(shipped)}. Choose one of those, or pass --model a file from 'faceprior train'."
        )
    return load_model(path)


def shipped_path(pipeline: Pipeline) -> Path:
    return PRIORS / f"{pipeline.features}-{pipeline.aligner}{MODEL_SUFFIX}"
