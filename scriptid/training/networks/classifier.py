"""The large network, which gives each frame of a window its script, orientation and hand."""

from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scriptid.training.examples import labels
from scriptid.training.examples.labels import CLASSES, IGNORE, LETTER_LABELS
from scriptid.training.networks.layers import Network, Residual, convolution, half_precision
from scriptid.vision.inputs import Channels

CHANNELS = Channels.in_order(len(CLASSES))
SMOOTHING = 0.02
# The weight of each part of the loss, beside 1 for the frames' scripts
WHOLE_WEIGHT = 0.5
ORIENTATION_WEIGHT = 0.6
HANDWRITING_WEIGHT = 0.6
LETTER_WEIGHT = 0.3


class Classifier(Network):
    def __init__(self, fine: int = 64, coarse: int = 128, width: int = 320) -> None:
        """The arguments count the channels at a quarter and an eighth of the size, and by frame."""
        super().__init__()
        self.letters = nn.Sequential(
            convolution(1, 32, size=4, stride=2),
            convolution(32, fine, stride=2),
            Residual(fine),
            convolution(fine, coarse, stride=2),
            Residual(coarse),
            Residual(coarse),
            Residual(coarse),
            Residual(coarse),
            convolution(coarse, width, size=(4, 2), stride=(4, 2), padding=0),
        )
        self.near = Residual(width, size=(1, 3), padding=(0, 1))
        self.far = nn.Sequential(
            Residual(width, size=(1, 3), padding=(0, 1)),
            Residual(width, size=(1, 3), padding=(0, 1)),
        )
        self.head = nn.Conv2d(width, CHANNELS.handwritten + 1, 1)
        # Used only in training. Naming the letters makes it attend to their shapes.
        self.letter_head = nn.Linear(width, LETTER_LABELS)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        near = self.near(self.letters(pixels))
        far = self.far(near)
        return {"answers": self.head(far), "features": torch.cat([near, far], 1)}

    def loss(self, outputs: dict[str, Tensor], labels: list[Tensor]) -> Tensor:
        *answers, letters = labels
        letter_loss = _letter_loss(self._letter_logits(outputs["features"]), letters)
        return label_loss(by_frame(outputs["answers"]), *answers) + LETTER_WEIGHT * letter_loss

    def _letter_logits(self, features: Tensor) -> Tensor:
        """This layer is large, so it runs in bfloat16 too, which saves a seventh of a step."""
        near = by_frame(features[:, : self.letter_head.in_features])
        with half_precision(near.device):
            return self.letter_head(near).float()


def by_frame(output: Tensor) -> Tensor:
    """Return a network's output by window, frame and channel."""
    return output[:, :, 0].transpose(1, 2).float()


def label_loss(
    logits: Tensor, frames: Tensor, whole: Tensor, orientation: Tensor, handwritten: Tensor
) -> Tensor:
    """Return the loss against a batch's labels. The scout uses it too.

    `frames` has each frame's script. `whole` has each window's main script, on which the mean of
    that script's frames is judged. `orientation` and `handwritten` are by window too.
    """
    scripts = logits[..., CHANNELS.scripts]
    is_own = (frames == whole[:, None]).float()[..., None]
    pooled = (scripts * is_own).sum(1) / is_own.sum(1).clamp(min=1)
    means = logits.mean(1)
    orientation_loss = F.cross_entropy(
        means[:, CHANNELS.orientations], orientation, label_smoothing=SMOOTHING / 2
    )
    handwriting_losses = F.binary_cross_entropy_with_logits(
        means[:, CHANNELS.handwritten], 0.005 + 0.99 * handwritten, reduction="none"
    )
    return (
        _script_loss(scripts, frames)
        + WHOLE_WEIGHT * _script_loss(pooled, whole)
        + ORIENTATION_WEIGHT * orientation_loss
        + HANDWRITING_WEIGHT * _mean_of_known(handwriting_losses, handwritten)
    )


def _script_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    targets = _probabilities(logits.device)[wanted.clamp(min=0)]
    losses = F.cross_entropy(
        logits.flatten(0, -2), targets.flatten(0, -2), reduction="none", label_smoothing=SMOOTHING
    )
    return _mean_of_known(losses, wanted.flatten())


@cache
def _probabilities(device: torch.device) -> Tensor:
    return torch.from_numpy(labels.probabilities()).to(device)


def _letter_loss(logits: Tensor, letters: Tensor) -> Tensor:
    """A frame may hold several letters, and each of them is to be likely."""
    return _mean_of_known(-F.log_softmax(logits, -1).gather(2, letters.clamp(min=0)), letters)


def _mean_of_known(losses: Tensor, wanted: Tensor) -> Tensor:
    """Return the mean of the losses whose label applies. Picking those out would stall a GPU."""
    is_known = wanted != IGNORE
    return (losses * is_known).sum() / is_known.sum().clamp(min=1)
