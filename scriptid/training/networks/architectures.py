"""The three networks and their losses. They use only layers that run fast at 8 bits."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scriptid.training.networks.windows import CLASSES, IGNORE, LABELS
from scriptid.vision.detection.maps import Map
from scriptid.vision.inputs import Channels

CHANNELS = Channels.in_order(len(CLASSES))
TEMPERATURE = 1.5  # softens the answers that the scout imitates
Pair = int | tuple[int, int]


def _layer(inputs: int, outputs: int, size: Pair = 3, stride: Pair = 1, pad: Pair = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, pad, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _double(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0)


class Detector(nn.Module):
    """A small U-Net. Its coarsest level sees enough of a page to tell a gutter from a space."""

    def __init__(self) -> None:
        super().__init__()
        self.down4 = _layer(1, 32, 6, 4, 1)
        self.down8 = nn.Sequential(_layer(32, 48, stride=2), _layer(48, 48))
        self.down16 = nn.Sequential(_layer(48, 64, stride=2), _layer(64, 64))
        self.down32 = nn.Sequential(_layer(64, 64, stride=2), _layer(64, 64), _layer(64, 64))
        self.up16 = _layer(64, 48)
        self.up8 = _layer(48, 32)
        self.up4 = _layer(32, 16)
        self.head = nn.Conv2d(16, len(Map), 1)

    def forward(self, page: Tensor) -> Tensor:
        at4 = self.down4(page)
        at8 = self.down8(at4)
        at16 = self.down16(at8)
        at16 = self.up16(at16 + _double(self.down32(at16)))
        at8 = self.up8(at8 + _double(at16))
        return self.head(self.up4(at4 + _double(at8)))

    def outputs(self, page: Tensor) -> dict[str, Tensor]:
        return {"maps": self(page)}

    @staticmethod
    def loss(output: Tensor, maps: Tensor, weights: Tensor | None = None) -> Tensor:
        entropy = F.binary_cross_entropy_with_logits
        cores = entropy(output[:, : Map.ACROSS], maps[:, : Map.ACROSS], weights)
        areas = entropy(output[:, Map.ACROSS : Map.HEIGHT], maps[:, Map.ACROSS : Map.HEIGHT])
        inside = ~maps[:, Map.HEIGHT].isnan()
        error = (output[:, Map.HEIGHT] - maps[:, Map.HEIGHT].nan_to_num()).abs()
        return 3 * cores + areas + 0.7 * (error * inside).sum() / (inside.sum() + 1)


class Classifier(nn.Module):
    """Gives each frame of a window the logits that `CHANNELS` names."""

    def __init__(self) -> None:
        super().__init__()
        strokes, width = self.strokes()
        self.letters = nn.Sequential(*strokes, _layer(width // 2, width, (4, 2), (4, 2), 0))
        self.near = _layer(width, width, (1, 3), pad=(0, 1))
        self.far = _layer(width, width, (1, 5), pad=(0, 2))
        self.head = nn.Conv2d(width, CHANNELS.handwritten + 1, 1)

    @staticmethod
    def strokes() -> tuple[list[nn.Module], int]:
        """Return the layers that reduce a window eightfold, and the width of those after them."""
        fine = [_layer(1, 32, 4, 2, 1), _layer(32, 64, stride=2), _layer(64, 64)]
        return [*fine, _layer(64, 128, stride=2), _layer(128, 128)], 256

    def forward(self, windows: Tensor) -> Tensor:
        return self.outputs(windows)["answers"]

    def outputs(self, windows: Tensor) -> dict[str, Tensor]:
        letters = self.letters(windows)
        near = letters + self.near(letters)
        far = near + self.far(near)
        return {"answers": self.head(far), "features": torch.cat([letters, far], 1)}

    @staticmethod
    def loss(
        output: Tensor, frames: Tensor, whole: Tensor, orientation: Tensor, handwritten: Tensor
    ) -> Tensor:
        logits = output[:, :, 0].transpose(1, 2)
        scripts, means = logits[..., CHANNELS.scripts], logits.mean(1)
        own = (frames == whole[:, None]).float()[..., None]
        pooled = (scripts * own).sum(1) / own.sum(1).clamp(min=1)
        known = handwritten != IGNORE
        by_hand = means[known, CHANNELS.handwritten], 0.005 + 0.99 * handwritten[known]
        return (
            _script_loss(scripts, frames)
            + 0.5 * _script_loss(pooled, whole)
            + 0.7
            * F.cross_entropy(means[:, CHANNELS.orientations], orientation, label_smoothing=0.01)
            + 0.6 * F.binary_cross_entropy_with_logits(*by_hand)
        )


def _script_loss(logits: Tensor, labels: Tensor) -> Tensor:
    targets = torch.eye(len(LABELS), len(CLASSES), device=logits.device)
    targets[LABELS["Hani"], [LABELS["Hans"], LABELS["Hant"]]] = 0.5
    known = labels != IGNORE
    return F.cross_entropy(logits[known], targets[labels[known]], label_smoothing=0.02)


class Scout(Classifier):
    """A classifier at a sixth of the cost, good enough to confirm what the larger one found."""

    @staticmethod
    def strokes() -> tuple[list[nn.Module], int]:
        return [_layer(1, 32, 6, 4, 1), _layer(32, 64, stride=2), _layer(64, 64)], 128

    def outputs(self, windows: Tensor) -> dict[str, Tensor]:
        return {"answers": super().outputs(windows)["answers"]}

    @staticmethod
    def loss(output: Tensor, *targets: Tensor) -> Tensor:  # type: ignore[override]
        """It learns from the classifier's logits, which say more than labels do."""
        logits, (wanted,) = output[:, :, 0].transpose(1, 2), targets
        means, wanted_means = logits.mean(1), wanted.mean(1)
        scripts, ways, hand = CHANNELS
        by_hand = means[:, hand], wanted_means[:, hand].sigmoid()
        return (
            _divergence(logits[..., scripts], wanted[..., scripts])
            + 0.5 * _divergence(means[:, ways], wanted_means[:, ways])
            + 0.5 * F.binary_cross_entropy_with_logits(*by_hand)
        )


def _divergence(logits: Tensor, wanted: Tensor) -> Tensor:
    own, other = (F.log_softmax(each / TEMPERATURE, -1) for each in (logits, wanted))
    return F.kl_div(own, other, reduction="none", log_target=True).sum(-1).mean() * TEMPERATURE**2
