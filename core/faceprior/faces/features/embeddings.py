"""The embeddings of two networks: SFace (Zhong et al. 2021), and the small one that it taught."""

import cv2
import numpy as np

from faceprior.base.arrays import Array
from faceprior.faces.alignment import SFACE_TEMPLATE, Frame, resize
from faceprior.faces.features.extractor import FeatureExtractor
from faceprior.faces.networks import SFACE
from faceprior.faces.runtime import Session, planes, streamlined
from faceprior_resources import ROOT

COMPACT_FILE = ROOT / "faces" / "compact.onnx"


class SFace(FeatureExtractor):
    frame = Frame(112, 112, SFACE_TEMPLATE, cv2.BORDER_CONSTANT)
    size = 128
    symmetric = length_is_quality = True

    def __init__(self) -> None:
        self._network = Session(lambda: streamlined(SFACE.read()).SerializeToString())

    def describe(self, crop: Array) -> Array:
        return self._network(planes([crop]))[0][0]


class Compact(FeatureExtractor):
    """Its length, from 0 to 1, is the cosine that it expects with SFace's vector for a good photo."""

    frame = SFace.frame
    size = 128
    version = 2
    symmetric = length_is_quality = True

    def __init__(self) -> None:
        self._network = Session(COMPACT_FILE.read_bytes)

    def describe(self, crop: Array) -> Array:
        """The mean over the face and its mirror image, each shifted by a pixel one way and the other."""
        wide = np.pad(resize(crop, 56, 56), ((1, 1), (1, 1), (0, 0)), "edge")
        views = [side[at : at + 56, at : at + 56] for side in (wide, wide[:, ::-1]) for at in (0, 2)]
        return np.mean(self._network(planes(views))[0], axis=0)
