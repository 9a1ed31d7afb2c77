"""An ensemble of small networks, trained by EM, that a cos² penalty keeps unlike each other."""

import numpy as np

from scriptid.methods import cooccurrence, filters, learners, ribbons
from scriptid.methods.learners import Arrays, Samples
from scriptid.vision.inputs import log_softmax

LENGTH, JOINS_LINES = ribbons.BLOCK_LENGTH, True
NETWORKS, HIDDEN, PENALTY = 8, 16, 1.0
ROUNDS, STEPS_A_ROUND, BATCH = 30, 20, 256
RATE, DECAY = 0.01, 1e-3
LAYERS = ("inner", "outer")


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the slides' four kinds of feature: profile, texture, Hough and Gabor."""
    block = ribbons.block(ribbon)
    ink = (block >= 0.5).view(np.uint8)
    pairs = np.array(
        [cooccurrence.matrix(ink, 2, 2 * y, 2 * x) for y, x in cooccurrence.DIRECTIONS]
    )
    texture = cooccurrence.measures(pairs)[: 2 * len(pairs)]  # energy and entropy
    y, x = np.nonzero(ribbons.thin(ribbon))
    turns = np.arange(8)[:, None] * np.pi / 8
    votes = np.rint(x * np.cos(turns) + y * np.sin(turns)).astype(int) + ribbon.shape[1]
    hough = [np.log((np.bincount(row) ** 2).sum() / (len(x) + 1) + 1) for row in votes]
    hough[4] -= np.log(ribbon.shape[1])  # level lines run the sample's whole length
    gabor = np.log(filters.energies(block, filters.gabor_bank((1, 2, 4, 8), 8)))
    return np.concatenate([ribbons.profile(ribbon, 12), texture, hough, gabor])


def fit(
    samples: Samples,
    labels: np.ndarray,
    networks: int = NETWORKS,
    hidden: int = HIDDEN,
    penalty: float = PENALTY,
    seed: int = 0,
) -> Arrays:
    rng, learnt = np.random.default_rng(seed), learners.standardising(samples, labels)
    points, truth = learners.project(learnt, samples), np.eye(labels.max() + 1, dtype="f4")[labels]
    points /= (spread := points.std() + 1e-6)
    learnt["axes"] = learnt["axes"] / spread
    for name, shape in zip(
        LAYERS, ((points.shape[1], hidden), (hidden, truth.shape[1])), strict=True
    ):
        size = (networks, shape[0] + 1, shape[1])  # the last row holds the biases
        learnt[name] = rng.normal(0, shape[0] ** -0.5, size).astype("f4")
    learnt["priors"] = np.full(networks, 1 / networks)
    adam = {name: np.zeros((2, *learnt[name].shape), "f4") for name in LAYERS}
    evenly = 1 / np.bincount(labels)[labels] / truth.shape[1]
    for _ in range(ROUNDS):
        # E: how far each network accounts for each sample. The priors become these posteriors.
        likely = (
            learnt["priors"][:, None] * (_forward(learnt, points)[1] * truth).sum(axis=2) + 1e-9
        )
        posteriors = likely / likely.sum(axis=0)
        learnt["priors"] = posteriors.mean(axis=1)
        shares = (posteriors / learnt["priors"][:, None]).astype("f4")
        for _ in range(STEPS_A_ROUND):  # M
            batch = rng.choice(len(points), BATCH, p=evenly)
            slopes = gradients(learnt, points[batch], truth[batch], shares[:, batch], penalty)
            for name, slope in zip(LAYERS, slopes, strict=True):
                mean, square = adam[name]
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                learnt[name] -= RATE * mean / (np.sqrt(square) + 1e-8)
    return learnt


def gradients(
    learnt: Arrays, points: np.ndarray, truth: np.ndarray, shares: np.ndarray, penalty: float
) -> list[np.ndarray]:
    """Return the slopes of the weighted cross-entropies, and of cos² between each two networks."""
    hidden, probabilities = _forward(learnt, points)
    errors = (probabilities - truth) * shares[..., None] / len(points)
    back = errors @ learnt["outer"][:, :-1].mT * (1 - hidden**2)
    slopes = [_with_ones(points).T @ back, _with_ones(hidden).mT @ errors]
    # Hidden units can swap places, so networks are compared by their map from features to scripts.
    inner, outer = learnt["inner"], learnt["outer"][:, :-1]
    maps = (inner @ outer).reshape(len(inner), -1)
    lengths = np.linalg.norm(maps, axis=1, keepdims=True)
    units = maps / lengths
    cosines = units @ units.T * (1 - np.eye(len(units), dtype="f4"))
    push = 2 * (cosines @ units - (cosines**2).sum(axis=1, keepdims=True) * units) / lengths
    push = (penalty * push).reshape(len(inner), inner.shape[1], -1)
    slopes[0] += push @ outer.mT
    slopes[1][:, :-1] += inner.mT @ push
    return [slope + DECAY * learnt[name] for name, slope in zip(LAYERS, slopes, strict=True)]


def _forward(learnt: Arrays, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    hidden = np.tanh(_with_ones(points) @ learnt["inner"])
    return hidden, np.exp(log_softmax(_with_ones(hidden) @ learnt["outer"]))


def _with_ones(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values, np.ones_like(values[..., :1])], axis=-1)


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    probabilities = _forward(learnt, learners.project(learnt, samples))[1]
    return np.log(np.tensordot(learnt["priors"], probabilities, 1) + 1e-9)
