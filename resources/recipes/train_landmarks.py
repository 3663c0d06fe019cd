"""Train the built-in landmark model: python resources/recipes/train_landmarks.py LFW_FOLDER"""

import sys
from pathlib import Path

import cv2
import numpy as np
from lfw_faces import faces_of, training_people
from sklearn.linear_model import LogisticRegression

from faceprior.base.arrays import Array
from faceprior.faces.alignment import MEAN_SHAPE, grey, mirrored, move, resize, scale_of, similarity
from faceprior.faces.face import breadth
from faceprior.faces.finding.cascade import frontal_boxes
from faceprior.faces.finding.landmarks import MODEL_FILE, LandmarkModel, corrected, observe

STAGES = 5
STARTS_A_FACE = 4
RIDGE = 1e-3
Labelled = list[tuple[Array, Array]]
random = np.random.default_rng(0)


def varied(image: Array, landmarks: Array) -> tuple[Array, Array]:
    """The face, perhaps mirrored, blurred, lit from one side, grainy or tightly cropped."""
    height, width = image.shape
    if random.random() < 0.5:
        image, landmarks = cv2.flip(image, 1), mirrored(landmarks, width)
    if random.random() < 0.2:
        side = random.integers(50, 130)
        image = resize(resize(image, side, side), width, height)
    if random.random() < 0.2:
        light = np.linspace(*random.uniform(0.1, 1.2, 2), width)
        image = (image * light + random.normal(0, 3, image.shape)).clip(0, 255).astype(np.uint8)
    if random.random() < 0.2:
        left, top = np.maximum(0, landmarks.min(axis=0) - random.uniform(12, 45, 2)).astype(int)
        right, bottom = (landmarks.max(axis=0) + random.uniform(12, 45, 2)).astype(int)
        image, landmarks = image[top:bottom, left:right].copy(), landmarks - [left, top]
    return image, landmarks


def start_near(landmarks: Array, degrees: float = 0, zoom: float = 1, shift: float = 0.15) -> Array:
    """The mean shape on the face, with the errors of rotation, scale and shift that a box leaves."""
    angle, scale = degrees + random.normal(0, 12), zoom * np.exp(random.normal(0, 0.12))
    error = cv2.getRotationMatrix2D(MEAN_SHAPE.mean(axis=0), angle, scale)
    shape = move(MEAN_SHAPE, error) + random.normal(0, shift, 2)
    return move(shape, cv2.invertAffineTransform(similarity(landmarks, MEAN_SHAPE)))


def error_of(guess: Array, truth: Array) -> float:
    """The mean distance, in frontal eye distances."""
    return float(np.linalg.norm(guess - truth, axis=1).mean() * scale_of(similarity(truth, MEAN_SHAPE)))


def learn_steps(faces: Labelled) -> Array:
    """Each stage is a ridge regression on the errors that the stages before it leave."""
    samples = [varied(*face) for face in faces for _ in range(STARTS_A_FACE)]
    guesses = [start_near(truth) for _, truth in samples]
    steps = []
    for stage in range(STAGES):
        seen = [observe(image, guess) for (image, _), guess in zip(samples, guesses, strict=True)]
        X, transforms = (np.array(part) for part in zip(*seen, strict=True))
        residuals = np.array([truth for _, truth in samples]) - guesses
        Y = np.einsum("nij,nkj->nki", transforms[:, :, :2], residuals).reshape(-1, 10).astype(np.float32)
        Y = Y.clip(*np.quantile(Y, [0.002, 0.998]))  # lost starts must not steer the later stages
        step = np.linalg.solve(X.T @ X / len(X) + RIDGE * np.eye(X.shape[1]), X.T @ Y / len(X))
        steps.append(step.astype(np.float32))
        guesses = [corrected(*parts) for parts in zip(guesses, X @ steps[-1], transforms, strict=True)]
        errors = [error_of(guess, truth) for guess, (_, truth) in zip(guesses, samples, strict=True)]
        print(f"Stage {stage + 1}: median error {np.median(errors):.4f} eye distances", flush=True)
    return np.array(steps)


def learn_faceness(faces: Labelled, model: LandmarkModel) -> Array:
    """Tell descents that end on a face from those that start on a turned face, a part of one, or clutter."""
    X, is_face = [], []
    for face in faces:
        image, truth = varied(*face)
        turned = start_near(truth, degrees=random.choice([90, 180, 180, 270]))
        astray = start_near(truth, random.uniform(0, 360), zoom=random.uniform(0.25, 0.8), shift=1.2)
        for start in (start_near(truth), turned, astray):
            end = model.descend(image, start)
            error = error_of(end, truth)
            if not 0.12 < error < 0.4:
                X.append(observe(image, end)[0])
                is_face.append(error <= 0.12)
    classifier = LogisticRegression(C=0.3, fit_intercept=False, max_iter=300).fit(np.array(X), is_face)
    return classifier.coef_[0].astype(np.float32)


def shape_in_box(faces: Labelled) -> Array:
    """The mean shape, where it typically lies in the cascade's box."""
    placements = []
    for image, truth in faces:
        for x, y, side, _ in frontal_boxes(image):
            points = (truth - [x + side / 2, y + side / 2]) / side
            if abs(points).max() < 0.5:
                back = cv2.invertAffineTransform(similarity(points, MEAN_SHAPE))
                placements.append([scale_of(back), back[1, 2]])
    scale, eye_row = np.median(placements, axis=0)
    return MEAN_SHAPE * scale + [0, eye_row]


def copies(landmarks: Array) -> int:
    """Turned faces are rare in LFW, so they count several times."""
    return int(np.interp(breadth(landmarks), [0.45, 0.7, 0.85], [30, 4, 1]))


def train(faces: Labelled) -> None:
    in_box = shape_in_box(faces[:200])
    faces = [face for face in faces for _ in range(copies(face[1]))]
    steps = learn_steps(faces)
    faceness = learn_faceness(faces, LandmarkModel(steps, np.empty(0), in_box))
    np.savez(MODEL_FILE, steps=steps, faceness=faceness, in_box=in_box)


if __name__ == "__main__":
    lfw = Path(sys.argv[1])
    train([(grey(photo.pixels), face.landmarks) for photo, face in faces_of(lfw, training_people(lfw), 5)])
