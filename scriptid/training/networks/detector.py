"""The network that draws where a page's lines are."""

from torch import Tensor, nn
from torch.nn import functional as F

from scriptid.training.networks.layers import Network, Residual, convolution
from scriptid.vision.detection.maps import Map

# The weight of each part of the loss, beside 1 for the lines' areas
CORE_WEIGHT = 3
HEIGHT_WEIGHT = 0.7


class Detector(Network):
    """A small U-Net. Its coarsest level sees enough of a page to tell a gutter from a space.

    Each part is named after the number of the page's pixels to one of its own. A layer at 4 costs
    as much as all those at 32, so the last one draws four cells from each place at 8.
    """

    free_axes = (0, 2, 3)

    def __init__(self) -> None:
        super().__init__()
        self.down4 = convolution(1, 24, size=6, stride=4)
        self.down8 = nn.Sequential(convolution(24, 48, stride=2), convolution(48, 48))
        self.down16 = nn.Sequential(convolution(48, 64, stride=2), convolution(64, 64))
        self.down32 = nn.Sequential(
            convolution(64, 96, stride=2),
            Residual(96, size=(5, 1), padding=(2, 0)),
            Residual(96),
            Residual(96, size=(1, 5), padding=(0, 2)),
            Residual(96),
            convolution(96, 64, size=(5, 1), padding=(2, 0)),
        )
        self.up16 = convolution(64, 48)
        self.up8 = convolution(48, 32)
        self.head = nn.Conv2d(32, 4 * len(Map), 1)

    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        at8 = self.down8(self.down4(pixels))
        at16 = self.down16(at8)
        at16 = self.up16(at16 + _doubled(self.down32(at16)))
        at8 = self.up8(at8 + _doubled(at16))
        return {"maps": F.pixel_shuffle(self.head(at8), 2)}

    def loss(self, outputs: dict[str, Tensor], labels: list[Tensor]) -> Tensor:
        """Return the error in the lines' cores and areas, and in their heights where known."""
        drawn = outputs["maps"].float()
        maps, core_weights = labels
        cores, areas = slice(Map.ACROSS), slice(Map.ACROSS, Map.HEIGHT)
        core_loss = F.binary_cross_entropy_with_logits(
            drawn[:, cores], maps[:, cores], core_weights
        )
        area_loss = F.binary_cross_entropy_with_logits(drawn[:, areas], maps[:, areas])
        is_inside = ~maps[:, Map.HEIGHT].isnan()
        errors = (drawn[:, Map.HEIGHT] - maps[:, Map.HEIGHT].nan_to_num()).abs()
        height_loss = (errors * is_inside).sum() / (is_inside.sum() + 1)
        return CORE_WEIGHT * core_loss + area_loss + HEIGHT_WEIGHT * height_loss


def _doubled(features: Tensor) -> Tensor:
    return F.interpolate(features, scale_factor=2.0)
