"""A trained, calibrated model with the pipeline that it was trained on. This is what a model file holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.dataset import Dataset, FeatureSet
from faceprior.data.unnamed import digest_of, doubt_about
from faceprior.evaluation.calibration import Calibration
from faceprior.faces.pipeline import Pipeline
from faceprior.io import storage
from faceprior.models import registry
from faceprior.models.diagnostics import Diagnostics
from faceprior.models.scorers import Scorer
from faceprior.verification.face_sample import FaceSample, features_of
from faceprior.verification.quality.model import QualityModel
from faceprior.verification.ratios import LikelihoodRatios
from faceprior.verification.verdict import Verdict


@dataclass(frozen=True, eq=False)
class Verifier(LikelihoodRatios):
    """A scorer, its calibration, and what it learned from.

    Attributes
    ----------
    method : str
    scorer : Scorer
        Gives the scores that `calibration` turns into likelihood ratios.
    calibration : Calibration
    features, aligner, version : str or None
        The pipeline that it was trained on, and that pipeline's version. None for features from elsewhere.
    dataset : str
        The name of the data that it learned from.
    people : array of str
        The identities that it was trained on.
    calibrated_on : str or None
        Where that is other data than `dataset`.
    features_digest, features_length : str and float, or None
        What it knows of features that have no name: see `check_features`.
    diagnostics : Diagnostics
        The record of its training, for the model pages.
    quality : QualityModel or None
        Reads each score in the light of its two photos. None where it was calibrated without photos.
    """

    method: str
    scorer: Scorer
    calibration: Calibration
    features: str | None
    aligner: str | None
    version: str | None
    dataset: str
    people: Array
    calibrated_on: str | None = None
    features_digest: str | None = None
    features_length: float | None = None
    diagnostics: Diagnostics = field(default_factory=Diagnostics)
    quality: QualityModel | None = None

    @property
    def pipeline(self) -> Pipeline:
        if self.features is None or self.aligner is None:
            raise InputError(
                f"This model learned from the features in {self.dataset}, so it cannot read photos. "
                "Score a feature file with it, or train on photos."
            )
        pipeline = Pipeline(self.features, self.aligner)
        self._check_version(pipeline.version, "this FacePrior makes")
        return pipeline

    @property
    def reference(self) -> str:
        """The data that its calibration and error rates come from."""
        source = self.calibrated_on or self.dataset
        photos = ", in good and damaged photos" if self.quality else ""
        return f"{self.calibration.people:,} people of {source} held out from training{photos}"

    def check_pipeline(self, features: str | None, aligner: str | None) -> None:
        """A model never runs on other features, or another alignment, than its own."""
        for asked, own in ((features, self.features), (aligner, self.aligner)):
            if asked and own and asked != own:
                raise InputError(
                    f"The model was trained with {own}, not {asked}. Use {own}, or another model."
                )

    def check_features(self, dataset: Dataset) -> str | None:
        """Refuse a feature file that is not for this model. Where nothing can tell, return a note to show."""
        theirs = dataset.described
        self.check_pipeline(theirs.name, theirs.aligner)
        if self.features and theirs.name:
            self._check_version(theirs.version, f"{dataset.name} holds")
            return None
        if self.features_digest == digest_of(theirs.vectors):
            return None
        length = self.features_length if theirs.vectors.shape[1] == self.scorer.n_features else None
        return doubt_about(dataset, self.features or f"those in {self.dataset}", length)

    def _check_version(self, version: str | None, source: str) -> None:
        if version and self.version and version != self.version:
            raise InputError(
                f"The model was trained on features of the version '{self.version}', and {source} "
                f"'{version}', which would give wrong verdicts. Train it again on today's features."
            )

    def compare(self, a: FaceSample | Sequence[FaceSample], b: FaceSample | Sequence[FaceSample]) -> Verdict:
        """The verdict on two faces, or on two sets of faces of one person each."""
        pipeline = self.pipeline
        sides = [
            [each.through(pipeline) for each in ([s] if isinstance(s, FaceSample) else s)] for s in (a, b)
        ]
        names_a, names_b = ([each.name for each in side] for side in sides)
        verdict = self.judge(*map(features_of, sides), names=(names_a, names_b))
        samples = zip([*sides[0], *sides[1]], verdict.photos, strict=True)
        notes = [
            note for sample, photo in samples for note in (*sample.notes, *photo.notes(sample.face.doubts))
        ]
        return replace(verdict, notes=tuple(notes))

    def judge(self, a: FeatureSet, b: FeatureSet, *, names: tuple[Sequence[str], Sequence[str]]) -> Verdict:
        """The verdict on two sets of features, of one person each."""
        faces_a, faces_b = self.prepare(a), self.prepare(b)
        photos = (*self.photo_evidence("A", faces_a, names[0]), *self.photo_evidence("B", faces_b, names[1]))
        weights = np.split(np.array([photo.weight for photo in photos]), [len(faces_a)])
        shares = [each / each.sum() for each in weights]
        uncapped = weights[0] @ self.log10_lr_matrix(faces_a, faces_b, capped=False) @ weights[1]
        discount = (shares[0] @ self._discounts(faces_a)) * (shares[1] @ self._discounts(faces_b))
        undiscounted = float(np.clip(uncapped / discount, *self.caps))
        return Verdict(
            float(undiscounted * discount),
            float(shares[0] @ self.scorer.compare_matrix(faces_a.embeddings, faces_b.embeddings) @ shares[1]),
            self.method,
            self.features,
            self.aligner,
            *self.calibration.error_rates(undiscounted),
            self.reference,
            capped=undiscounted in self.caps,
            notes=tuple(note for photo in photos for note in photo.notes()),
            uncapped=float(uncapped),
            photos=photos,
        )

    def check_storable(self) -> None:
        if not self.scorer.is_storable:
            raise InputError(
                f"A file holds no code, so it cannot hold a model of {self.method}. Compare that method with "
                "'faceprior evaluate', or in a study."
            )

    def save(self, path: str | Path, *, compact: bool = False) -> None:
        """Write a model file. `compact` rounds the large matrices, to about a third of the size."""
        self.check_storable()
        storage.save(self, "model", path, compact)


BUILDERS: dict[str, type] = {"Model": Verifier, "Quality": QualityModel}


def load_model(path: str | Path) -> Verifier:
    """Open a model file."""
    verifier = storage.load("model", path, BUILDERS)
    if ":" not in verifier.method and verifier.method not in registry.available():
        raise InputError(
            f"{path} was trained by the method {verifier.method!r}, which is not installed. Install the "
            "package that provides it, or upgrade FacePrior."
        )
    return verifier
