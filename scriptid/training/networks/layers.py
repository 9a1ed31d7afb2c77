"""What the networks are built of. They use only layers that run fast at 8 bits."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

Pair = int | tuple[int, int]


class Network(nn.Module, ABC):
    """A network that `fit` can train, and `export` can save."""

    free_axes: tuple[int, ...] = (0,)  # of its input, which may have any length

    @abstractmethod
    def forward(self, pixels: Tensor) -> dict[str, Tensor]:
        """Return its outputs, by name."""

    @abstractmethod
    def loss(self, outputs: dict[str, Tensor], labels: list[Tensor]) -> Tensor: ...


def has_half_precision(device: torch.device) -> bool:
    """bfloat16 is twice as fast where the processor has it, and far slower where not."""
    return device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()


def half_precision(device: torch.device) -> torch.autocast:
    """Return a context in which layers run in bfloat16, if the device is the faster for it."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_half_precision(device))


def convolution(
    inputs: int, outputs: int, size: Pair = 3, stride: Pair = 1, padding: Pair = 1
) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, padding, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    """A convolution whose output is added to its input."""

    def __init__(self, channels: int, size: Pair = 3, padding: Pair = 1) -> None:
        super().__init__()
        self.change = convolution(channels, channels, size, padding=padding)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.change(features)
