"""Projections and nearest neighbours, which several methods learn with.

A model is stored without pickle, so what is learnt is kept as plain arrays, and not as
scikit-learn's estimators. A projection is a "centre" to subtract and "axes" to multiply by.
"""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

Arrays = Mapping[str, np.ndarray]
Samples = Sequence[np.ndarray] | np.ndarray  # the features of each sample
Projection = dict[str, np.ndarray]

NEIGHBOURS = 7
BASE_VOTE = 0.05  # that every label gets, so that none is ruled out
RIDGE = 0.05  # added to the diagonal of a scatter matrix, which a few pages leave singular
# The share of a feature's overall deviation that is added to its deviation within a script, since
# that is zero where each script has one sample.
OVERALL_SHARE = 0.1


def standardising_projection(samples: Samples, labels: np.ndarray) -> Projection:
    """Return the projection that gives each feature a deviation of about 1 within a script."""
    features = np.asarray(samples)
    within = features - means_by_label(features, labels)[labels]
    spread = within.std(axis=0) + OVERALL_SHARE * features.std(axis=0) + 1e-6
    return {"centre": features.mean(axis=0), "axes": np.diag(1 / spread)}


def pca_projection(samples: Samples, labels: np.ndarray, count: int) -> Projection:
    """Return the projection onto `count` principal components of the standardised features."""
    from sklearn.decomposition import PCA

    standardising = standardising_projection(samples, labels)
    features = project(standardising, samples)
    pca = PCA(min(count, *features.shape), svd_solver="full").fit(features)
    return standardising | {"axes": standardising["axes"] @ pca.components_.T}


def lda_projection(samples: Samples, labels: np.ndarray) -> Projection:
    """Return the projection onto Fisher's directions, along which scripts have a spread of 1.

    scikit-learn's LDA needs more samples than scripts, and a user may give one of each.
    """
    standardising = standardising_projection(samples, labels)
    features = project(standardising, samples)
    means = means_by_label(features, labels)
    whitening = np.linalg.inv(np.linalg.cholesky(scatter(features - means[labels]))).T
    whitened_means = (means - means.mean(axis=0)) @ whitening
    directions = np.linalg.svd(whitened_means, full_matrices=False).Vh[: len(means) - 1]
    return standardising | {"axes": standardising["axes"] @ whitening @ directions.T}


def project(projection: Arrays, samples: Samples) -> np.ndarray:
    """Return each sample as a point in the projection's space."""
    return ((np.asarray(samples) - projection["centre"]) @ projection["axes"]).astype(np.float32)


def scatter(deviations: np.ndarray) -> np.ndarray:
    """Return the covariance matrix of deviations from a mean, made invertible by `RIDGE`."""
    return deviations.T @ deviations / len(deviations) + RIDGE * np.eye(deviations.shape[1])


def means_by_label(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([features[labels == label].mean(axis=0) for label in range(labels.max() + 1)])


def fit_neighbours(samples: Samples, labels: np.ndarray) -> Arrays:
    """Store the standardised samples and their labels, for `score_by_neighbours`."""
    return _with_points(standardising_projection(samples, labels), samples, labels)


def fit_neighbours_after_pca(samples: Samples, labels: np.ndarray, components: int) -> Arrays:
    """Store the samples' principal components and their labels, for `score_by_neighbours`."""
    return _with_points(pca_projection(samples, labels, components), samples, labels)


def _with_points(projection: Projection, samples: Samples, labels: np.ndarray) -> Arrays:
    return projection | {"points": project(projection, samples), "labels": labels}


def score_by_neighbours(learnt: Arrays, samples: Samples, norm: int = cv2.NORM_L2) -> np.ndarray:
    """Return the logarithm of each label's share of the votes of the nearest stored samples."""
    queries = project(learnt, samples)
    return np.log(neighbour_votes(learnt["points"], learnt["labels"], queries, norm))


def neighbour_votes(
    points: np.ndarray, labels: np.ndarray, queries: np.ndarray, norm: int = cv2.NORM_L2
) -> np.ndarray:
    """Return, by query and label, the share of the votes of the query's nearest `points`.

    The nearest point has one vote, and the others' votes fall with the square of their distance.
    """
    distances, nearest = cv2.batchDistance(
        np.ascontiguousarray(queries),
        np.ascontiguousarray(points),
        dtype=-1,  # that of the points
        normType=norm,
        K=min(NEIGHBOURS, len(points)),
    )
    closeness = (distances[:, :1] + 1e-6) / (distances + 1e-6)
    votes = np.full((len(queries), labels.max() + 1), BASE_VOTE)
    rows = np.arange(len(queries))[:, None]
    np.add.at(votes, (rows, labels[nearest.astype(int)]), closeness**2)
    return votes / votes.sum(axis=1, keepdims=True)
