"""From a photo to features: find, align, describe."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from faceprior.base.arrays import Array
from faceprior.base.errors import InputError
from faceprior.data.which_face import bounds_of
from faceprior.faces.alignment import Frame
from faceprior.faces.catalog import NetworkFile, aligner_spec, feature_names, feature_spec, specs_of
from faceprior.faces.face import Face, doubts_about, is_blurred
from faceprior.faces.features.extractor import FeatureExtractor, unit
from faceprior.faces.features.own_network import own_network
from faceprior.faces.finding.search import Detector, search
from faceprior.faces.photo import Photo


@dataclass(frozen=True)
class Pipeline:
    """Finds the faces in a photo, aligns them, and describes them. Safe to share between threads.

    Parameters
    ----------
    features : str
        A name that ``faceprior methods`` lists, a network's ``FILE.onnx``, or several joined by "+".
    aligner : {"yunet", "builtin", "cascade", "none"}
        What finds the faces and their landmarks.
    """

    features: str
    aligner: str

    def __post_init__(self) -> None:
        specs_of(self.features, self.aligner)

    @property
    def blocks(self) -> tuple[int, ...]:
        """The length of each joined feature, in order."""
        return tuple(extractor.size for extractor in self._extractors)

    @property
    def image_shape(self) -> tuple[int, int] | None:
        """The height and width, where the features are an image's grey levels."""
        first, *others = self._extractors
        return None if others else first.image_shape

    @property
    def symmetric(self) -> bool:
        """Whether a face's features can stand for its mirror image's."""
        return all(extractor.symmetric for extractor in self._extractors)

    @property
    def neural(self) -> bool:
        """Whether it needs the downloaded networks."""
        return any(spec.downloaded for spec in specs_of(self.features, self.aligner))

    @property
    def version(self) -> str:
        """Changes when the vectors do, and only then. A user's network counts by its checksum."""
        names = [part if isinstance(part, str) else "onnx" for part in self._parts]
        parts = [
            f"{name} {extractor.version}" for name, extractor in zip(names, self._extractors, strict=True)
        ]
        return f"{' + '.join(parts)}, {self.aligner} {self._detector.version if self._detector else 1}"

    def find(self, photo: Photo) -> list[Face]:
        """Every face, with the large central one first."""
        height, width = photo.pixels.shape[:2]
        if not self._detector:
            scale = [width / self.frame.width, height / self.frame.height]
            return [Face((0, 0, width, height), self.frame.template * scale)]
        faces = []
        for found in search(photo.pixels, self._detector):
            box = (*(found.centre - found.size / 2).tolist(), *found.size.tolist())
            doubts = doubts_about(photo.pixels, found.landmarks)
            faces.append(Face(box, found.landmarks, doubts, bounds_of(box, width, height)))
        return faces

    @property
    def frame(self) -> Frame:
        """The size of a crop, and where its landmarks lie."""
        frames = (extractor.frame for extractor in self._extractors)
        return max(frames, key=lambda frame: frame.width * frame.height)

    def crop(self, photo: Photo, face: Face) -> Array:
        """The aligned face (h, w, 3), uint8 RGB."""
        return (
            self.frame.cut(photo.pixels, face.landmarks) if self._detector else self.frame.fit(photo.pixels)
        )

    def is_blurred(self, crop: Array) -> bool:
        """Never without an aligner, since the face may then be of any size."""
        return self._detector is not None and is_blurred(crop, self.frame.template)

    def describe(self, crops: Array | list[Array]) -> Array:
        """The features (n, D) of n crops."""
        return self.embed(crops)[0]

    def embed(self, crops: Array | list[Array]) -> tuple[Array, Array]:
        """The features (n, D), and the length (n,) of the first network's embedding, or 1 without one."""
        blocks, lengths = [], []
        for extractor in self._extractors:
            block = _checked(
                [extractor.describe(self._reframe(crop, extractor)) for crop in crops], extractor
            )
            if extractor.length_is_quality:
                lengths.append(np.linalg.norm(block, axis=1))
                block = unit(block)
            blocks.append(block)
        return np.hstack(blocks), lengths[0] if lengths else np.ones(len(crops), np.float32)

    def embed_both_ways(self, crop: Array) -> tuple[Array, float]:
        """The features (2, D) of a crop and of its mirror image, and the length for the crop."""
        features, lengths = self.embed([crop] if self.symmetric else [crop, crop[:, ::-1]])
        return features[[0, -1]], float(lengths[0])

    def feature_map(self, crop: Array) -> Array:
        """A picture (h, w, 3), uint8 RGB, of what the first feature sees in a crop."""
        extractor = self._extractors[0]
        picture = extractor.draw(self._reframe(crop, extractor))
        return np.dstack([picture] * 3) if picture.ndim == 2 else picture

    @property
    def _extractors(self) -> list[FeatureExtractor]:
        return [_extractor(part) if isinstance(part, str) else own_network(part) for part in self._parts]

    @cached_property
    def _parts(self) -> list[NetworkFile | str]:
        return [NetworkFile.parse(name) or name for name in feature_names(self.features)]

    @property
    def _detector(self) -> Detector | None:
        return _detector(self.aligner)

    def _reframe(self, crop: Array, extractor: FeatureExtractor) -> Array:
        """Joined features share the largest of their crops, and cut their own from it."""
        crop, own, shared = np.ascontiguousarray(crop), extractor.frame, self.frame
        if own is shared:
            return crop
        return own.cut(crop, shared.template) if self._detector else own.fit(crop)


def _checked(vectors: list[Array], extractor: FeatureExtractor) -> Array:
    if all(np.size(vector) == extractor.size for vector in vectors):
        block = np.array(vectors, np.float32).reshape(len(vectors), extractor.size)
        if np.isfinite(block).all():
            return block
    raise InputError(
        f"{type(extractor).__name__}.describe must give {extractor.size:,} finite numbers for every face, "
        "and did not. Mend it, or use other features."
    )


@cache
def _detector(name: str) -> Detector | None:
    spec = aligner_spec(name)
    return spec.create() if spec.home else None


@cache
def _extractor(name: str) -> FeatureExtractor:
    spec = feature_spec(name)
    try:
        extractor = spec.create()
    except (ImportError, AttributeError, TypeError) as error:
        raise InputError(f"The features '{name}' cannot be loaded: {error}. Mend their package.") from error
    if not isinstance(extractor, FeatureExtractor):
        raise InputError(f"{spec.home} is no FeatureExtractor. Derive it from that class.")
    return extractor
