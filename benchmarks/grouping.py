"""Grouping beside HDBSCAN and Chinese whispers, and its time and memory: `grouping [FACES...]`."""

import resource
import sys
from dataclasses import replace

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.metrics import pair_confusion_matrix

from benchmarks.harness import DATA, seconds
from faceprior.data.dataset import FeatureSet
from faceprior.faces.damage import Damage
from faceprior.faces.extraction import extract
from faceprior.verification.grouping.merging import cluster
from faceprior.verification.verifier import Verifier
from faceprior.verification.verify import choose_verifier

KINDS = ("blur", "pixelate", "jpeg", "shake", "dark", "noise", "tiny", "sunglasses", "scarf", "side-light")


class AnyDamage:
    name = "one of ten kinds, 0.4 to 0.75"

    def __call__(self, crop: np.ndarray, landmarks: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        damage = Damage(str(rng.choice(KINDS)), rng.uniform(0.4, 0.75), int(rng.integers(2**31)))
        return damage(crop, landmarks)


def album(verifier: Verifier, damaged: bool) -> tuple[FeatureSet, np.ndarray]:
    """The frontal photos of CFP's last 76 people, on whom nothing was chosen."""
    files = [file for person in sorted(DATA.glob("cfp/*/"))[100:] for file in sorted(person.glob("frontal*"))]
    faces = extract(files, verifier.pipeline)
    if damaged:
        half = extract(files[::2], verifier.pipeline, change=AnyDamage())
        faces.features[::2], faces.lengths[::2] = half.features, half.lengths
        faces.blurred[::2] = half.blurred
    people = np.array([file.parent.name for file in files])
    features = FeatureSet(faces.features, lengths=faces.lengths, blurred=faces.blurred)
    return features.subset(faces.found), people[faces.found]


def precision_and_f(found: np.ndarray, people: np.ndarray) -> tuple[float, float]:
    (_, wrong), (missed, right) = pair_confusion_matrix(people, found)
    return right / max(right + wrong, 1), 2 * right / (2 * right + wrong + missed)


def hdbscan(vectors: np.ndarray, least: int) -> np.ndarray:
    labels = HDBSCAN(min_cluster_size=least, copy=True).fit_predict(vectors)  # unit vectors: as by cosine
    return np.where(labels < 0, -1 - np.arange(len(labels)), labels)


def chinese_whispers(vectors: np.ndarray, threshold: float) -> np.ndarray:
    cosines, labels, rng = vectors @ vectors.T, np.arange(len(vectors)), np.random.default_rng(0)
    np.fill_diagonal(cosines, 0)
    weights = np.where(cosines > threshold, cosines, 0)
    for face in np.concatenate([rng.permutation(np.flatnonzero(weights.any(axis=1))) for _ in range(20)]):
        labels[face] = np.bincount(labels, weights[face]).argmax()
    return labels


def accuracy(verifier: Verifier) -> None:
    for damaged in (False, True):
        features, people = album(verifier, damaged)
        X = features.vectors
        tries = (
            [cluster(verifier, features, np.arange(len(X)))],
            [hdbscan(X, least) for least in (2, 3, 5)],
            [chinese_whispers(X, threshold) for threshold in np.arange(0.3, 0.8, 0.05)],
        )
        best = [
            max((precision_and_f(found, people) for found in each), key=lambda pf: pf[1]) for each in tries
        ]
        cells = " | ".join(f"{f:.3f} ({precision:.3f})" for precision, f in best)
        print(f"| `{verifier.features}` | {'Half damaged' if damaged else 'Clean'} | {cells} |", flush=True)


def scale(verifier: Verifier, count: int) -> None:
    """Made-up people of ten photos, whose means and variation are drawn from those of real ones."""
    real, people = album(verifier, damaged=False)
    codes, rng = np.unique(people, return_inverse=True)[1], np.random.default_rng(0)
    means = np.array([real.vectors[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    who, photos = np.arange(count) // 10, rng.integers(len(codes), size=count)
    X = rng.normal(means.mean(axis=0), means.std(axis=0), (who[-1] + 1, means.shape[1]))[who]
    X += (real.vectors - means[codes])[photos]
    features = replace(real.subset(photos), vectors=np.float32(X / np.linalg.norm(X, axis=1, keepdims=True)))
    found = []
    time = seconds(lambda: found.append(cluster(verifier, features, np.arange(count))), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{count:,} faces: {time:.1f} s, {peak:.2f} GB, F {precision_and_f(found[0], who)[1]:.3f}")


if __name__ == "__main__":
    neural = choose_verifier(None, "sface", "yunet")
    for faces in sys.argv[1:]:
        scale(neural, int(faces))
    if not sys.argv[1:]:
        print(
            "| Features | Photos | FacePrior | HDBSCAN | Chinese whispers |\n| --- | --- | --- | --- | --- |"
        )
        accuracy(neural)
        accuracy(choose_verifier(None, "compact", "builtin"))
