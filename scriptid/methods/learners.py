"""What several methods learn with, kept as plain arrays. Only fitting needs scikit-learn."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

Arrays = Mapping[str, np.ndarray]
Samples = Sequence[np.ndarray] | np.ndarray
NEIGHBOURS = 7
RIDGE = 0.05  # of a scatter within scripts, which a few pages leave singular


def standardising(samples: Samples, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Return the projection that gives each feature a deviation of 1 within a script."""
    features = np.asarray(samples)
    within = features - means_by_label(features, labels)[labels]
    spread = within.std(axis=0) + 0.1 * features.std(axis=0) + 1e-6
    return {"centre": features.mean(axis=0), "axes": np.diag(1 / spread)}


def principal(samples: Samples, labels: np.ndarray, count: int) -> dict[str, np.ndarray]:
    """Return the projection onto the first principal components of the standardised features."""
    from sklearn.decomposition import PCA

    first = standardising(samples, labels)
    features = project(first, samples)
    found = PCA(min(count, *features.shape), svd_solver="full").fit(features)
    return first | {"axes": first["axes"] @ found.components_.T}


def discriminant(samples: Samples, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Return the projection onto Fisher's directions, along which scripts have a spread of 1."""
    first = standardising(samples, labels)
    features = project(first, samples)
    means = means_by_label(features, labels)
    whiten = np.linalg.inv(np.linalg.cholesky(scatter(features - means[labels]))).T
    directions = np.linalg.svd((means - means.mean(axis=0)) @ whiten, full_matrices=False)[2]
    return first | {"axes": first["axes"] @ whiten @ directions[: len(means) - 1].T}


def scatter(deviations: np.ndarray) -> np.ndarray:
    return deviations.T @ deviations / len(deviations) + RIDGE * np.eye(deviations.shape[1])


def means_by_label(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([features[labels == n].mean(axis=0) for n in range(labels.max() + 1)])


def project(learnt: Arrays, samples: Samples) -> np.ndarray:
    return ((np.asarray(samples) - learnt["centre"]) @ learnt["axes"]).astype(np.float32)


def remember(projection: Arrays, samples: Samples, labels: np.ndarray) -> dict[str, np.ndarray]:
    return {**projection, "points": project(projection, samples), "labels": labels}


def neighbours(samples: Samples, labels: np.ndarray) -> dict[str, np.ndarray]:
    return remember(standardising(samples, labels), samples, labels)


def vote(learnt: Arrays, samples: Samples, norm: int = cv2.NORM_L2) -> np.ndarray:
    """Return the logarithm of each label's share of the nearest remembered samples."""
    return np.log(shares(learnt["points"], learnt["labels"], project(learnt, samples), norm))


def shares(
    points: np.ndarray, labels: np.ndarray, asked: np.ndarray, norm: int = cv2.NORM_L2
) -> np.ndarray:
    count = min(NEIGHBOURS, len(points))
    asked, points = np.ascontiguousarray(asked), np.ascontiguousarray(points)
    distances, nearest = cv2.batchDistance(asked, points, -1, normType=norm, K=count)
    weights = (distances[:, :1] + 1e-6) / (distances + 1e-6)
    votes = np.full((len(asked), labels.max() + 1), 0.05)  # so that no script is ruled out
    np.add.at(votes, (np.arange(len(asked))[:, None], labels[nearest.astype(int)]), weights**2)
    return votes / votes.sum(axis=1, keepdims=True)
