"""An ensemble of small networks, trained by EM, that a cos² penalty keeps unlike each other.

Each network has one hidden layer. The layers' weights are "inner" and "outer", by network, input
and output, and the last input row holds the biases. "priors" weighs the networks.
"""

import numpy as np

from scriptid.methods import cooccurrence, filters, learners, ribbons
from scriptid.methods.learners import Arrays, Samples
from scriptid.vision.inputs import log_softmax

LENGTH = ribbons.BLOCK_LENGTH  # of a ribbon (a row of text in black and white), in line heights
JOINS_LINES = True  # short lines are joined end to end to fill one

PROFILE_BANDS = 12
TEXTURE_DISTANCE = 2  # pixels
HOUGH_ANGLES = 8
GABOR_CYCLES = (1, 2, 4, 8)
GABOR_ORIENTATIONS = 8

NETWORKS = 8
HIDDEN = 16  # units in each network
PENALTY = 1.0
LAYERS = ("inner", "outer")

ROUNDS = 30  # of expectation and maximisation
STEPS_A_ROUND = 20
BATCH = 256
LEARNING_RATE = 0.01
WEIGHT_DECAY = 1e-3
# How fast Adam's running means of the gradient, and of its square, follow a new value.
MEAN_RATE = 0.1
SQUARE_RATE = 0.01


def describe(ribbon: np.ndarray) -> np.ndarray:
    """Return the method's four kinds of feature: profile, texture, Hough and Gabor."""
    block = ribbons.block(ribbon)
    profile = ribbons.profile(ribbon, PROFILE_BANDS)
    gabor = np.log(filters.energies(block, filters.gabor_bank(GABOR_CYCLES, GABOR_ORIENTATIONS)))
    return np.concatenate([profile, _texture(block), _hough(ribbon), gabor])


def _texture(block: np.ndarray) -> np.ndarray:
    """Return the energy and the entropy of the ink's co-occurrence matrix in each direction."""
    ink = (block >= 0.5).view(np.uint8)
    matrices = [
        cooccurrence.matrix(ink, 2, down=TEXTURE_DISTANCE * down, across=TEXTURE_DISTANCE * across)
        for down, across in cooccurrence.DIRECTIONS
    ]
    return cooccurrence.measures(np.array(matrices))[: 2 * len(matrices)]


def _hough(ribbon: np.ndarray) -> list[float]:
    """Return for each angle how much the skeleton's pixels gather on a few straight lines."""
    width = ribbon.shape[1]
    y, x = np.nonzero(ribbons.thin(ribbon))
    angles = np.arange(HOUGH_ANGLES)[:, None] * np.pi / HOUGH_ANGLES
    # Adding the width keeps the distances from being negative.
    distances = np.rint(x * np.cos(angles) + y * np.sin(angles)).astype(int) + width
    features = [np.log((np.bincount(row) ** 2).sum() / (len(x) + 1) + 1) for row in distances]
    # A horizontal line gathers more pixels the longer the sample is, so that is divided out.
    features[HOUGH_ANGLES // 2] -= np.log(width)
    return features


def fit(
    samples: Samples,
    labels: np.ndarray,
    *,
    networks: int = NETWORKS,
    hidden: int = HIDDEN,
    penalty: float = PENALTY,
    seed: int = 0,
) -> Arrays:
    """Train the ensemble. Each round weighs the samples for each network, then takes some steps."""
    rng = np.random.default_rng(seed)
    learnt = learners.standardising_projection(samples, labels)
    points = learners.project(learnt, samples)
    spread = points.std() + 1e-6
    points /= spread
    learnt["axes"] = learnt["axes"] / spread

    scripts = labels.max() + 1
    truth = np.eye(scripts, dtype=np.float32)[labels]
    learnt["inner"] = _random_layer(rng, networks, inputs=points.shape[1], outputs=hidden)
    learnt["outer"] = _random_layer(rng, networks, inputs=hidden, outputs=scripts)
    learnt["priors"] = np.full(networks, 1 / networks)

    optimisers = {name: _Adam(learnt[name]) for name in LAYERS}
    draw_probabilities = 1 / np.bincount(labels)[labels] / scripts  # the same for each script
    for _ in range(ROUNDS):
        # Expectation
        posteriors = _posteriors(learnt, points, truth)
        learnt["priors"] = posteriors.mean(axis=1)
        weights = (posteriors / learnt["priors"][:, None]).astype(np.float32)
        # Maximisation
        for _ in range(STEPS_A_ROUND):
            batch = rng.choice(len(points), BATCH, p=draw_probabilities)
            errors = _error_gradients(learnt, points[batch], truth[batch], weights[:, batch])
            likeness = _likeness_gradients(learnt, penalty)
            for name in LAYERS:
                optimisers[name].step(errors[name] + likeness[name] + WEIGHT_DECAY * learnt[name])
    return learnt


def score(learnt: Arrays, samples: Samples) -> np.ndarray:
    """Return the logarithm of the networks' mean probabilities, weighted by their priors."""
    _, probabilities = _forward(learnt, learners.project(learnt, samples))
    return np.log(np.tensordot(learnt["priors"], probabilities, axes=1) + 1e-9)


class _Adam:
    """The Adam optimiser, without its bias correction. It changes `weights` in place."""

    def __init__(self, weights: np.ndarray) -> None:
        self._weights = weights
        self._mean = np.zeros_like(weights)
        self._square = np.zeros_like(weights)

    def step(self, gradient: np.ndarray) -> None:
        self._mean += MEAN_RATE * (gradient - self._mean)
        self._square += SQUARE_RATE * (gradient**2 - self._square)
        self._weights -= LEARNING_RATE * self._mean / (np.sqrt(self._square) + 1e-8)


def _random_layer(rng: np.random.Generator, networks: int, inputs: int, outputs: int) -> np.ndarray:
    """Return a layer's first weights for every network, with one more row for the biases."""
    return rng.normal(0, inputs**-0.5, (networks, inputs + 1, outputs)).astype(np.float32)


def _posteriors(learnt: Arrays, points: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Return, by network and sample, the probability that this network accounts for the label."""
    _, probabilities = _forward(learnt, points)
    joint = learnt["priors"][:, None] * (probabilities * truth).sum(axis=2) + 1e-9
    return joint / joint.sum(axis=0)


def _error_gradients(
    learnt: Arrays, points: np.ndarray, truth: np.ndarray, weights: np.ndarray
) -> Arrays:
    """Return the gradients of the cross-entropy, in which `weights` is by network and sample."""
    hidden, probabilities = _forward(learnt, points)
    output_errors = (probabilities - truth) * weights[..., None] / len(points)
    hidden_errors = output_errors @ learnt["outer"][:, :-1].mT * (1 - hidden**2)
    return {
        "inner": _with_ones(points).T @ hidden_errors,
        "outer": _with_ones(hidden).mT @ output_errors,
    }


def _likeness_gradients(learnt: Arrays, penalty: float) -> Arrays:
    """Return the gradients of the penalty on the squared cosine between each two networks.

    Hidden units can swap places, so networks are compared by the product of their two layers.
    """
    inner = learnt["inner"]
    outer = learnt["outer"][:, :-1]  # without its biases
    networks, inputs, _ = inner.shape
    products = (inner @ outer).reshape(networks, -1)
    lengths = np.linalg.norm(products, axis=1, keepdims=True)
    directions = products / lengths
    cosines = directions @ directions.T * (1 - np.eye(networks, dtype=np.float32))
    summed_squares = (cosines**2).sum(axis=1, keepdims=True)
    by_product = 2 * (cosines @ directions - summed_squares * directions) / lengths
    by_product = (penalty * by_product).reshape(networks, inputs, -1)
    by_outer = np.zeros_like(learnt["outer"])
    by_outer[:, :-1] = inner.mT @ by_product
    return {"inner": by_product @ outer.mT, "outer": by_outer}


def _forward(learnt: Arrays, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the hidden activations and the scripts' probabilities, by network and sample."""
    hidden = np.tanh(_with_ones(points) @ learnt["inner"])
    return hidden, np.exp(log_softmax(_with_ones(hidden) @ learnt["outer"]))


def _with_ones(values: np.ndarray) -> np.ndarray:
    """Append an input that is always 1, which the biases multiply."""
    return np.concatenate([values, np.ones_like(values[..., :1])], axis=-1)
