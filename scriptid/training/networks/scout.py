"""The fast network, which learns to answer as the classifier does at a tenth of the cost."""

from torch import Tensor, nn
from torch.nn import functional as F

from scriptid.training.networks.classifier import CHANNELS, by_frame, label_loss
from scriptid.training.networks.layers import Network, Residual, convolution

TEMPERATURE = 1.5  # softens the answers that it imitates
LABEL_WEIGHT = 0.2  # of the true labels, beside 1 for the classifier's answers


class Scout(Network):
    def __init__(self, width: int = 128) -> None:
        super().__init__()
        self.body = nn.Sequential(
            convolution(1, 32, size=6, stride=4),
            convolution(32, 64, stride=2),
            Residual(64),
            convolution(64, width, size=(4, 2), stride=(4, 2), padding=0),
            Residual(width, size=(1, 3), padding=(0, 1)),
            Residual(width, size=(1, 5), padding=(0, 2)),
        )
        self.head = nn.Conv2d(width, CHANNELS.handwritten + 1, 1)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        return {"answers": self.head(self.body(pixels))}

    def loss(self, outputs: dict[str, Tensor], labels: list[Tensor]) -> Tensor:
        """The first of `labels` is the classifier's logits, which say more than a label does."""
        logits = by_frame(outputs["answers"])
        teacher, *true, _letters = labels
        wanted = by_frame(teacher)
        means, wanted_means = logits.mean(1), wanted.mean(1)
        scripts, orientations, handwritten = CHANNELS
        handwriting_loss = F.binary_cross_entropy_with_logits(
            means[:, handwritten], wanted_means[:, handwritten].sigmoid()
        )
        return (
            _divergence(logits[..., scripts], wanted[..., scripts])
            + 0.5 * _divergence(means[:, orientations], wanted_means[:, orientations])
            + 0.5 * handwriting_loss
            + LABEL_WEIGHT * label_loss(logits, *true)
        )


def _divergence(logits: Tensor, wanted: Tensor) -> Tensor:
    own, other = (F.log_softmax(each / TEMPERATURE, -1) for each in (logits, wanted))
    return F.kl_div(own, other, reduction="none", log_target=True).sum(-1).mean() * TEMPERATURE**2
