"""The Muon optimiser, which steps along the orthogonal part of each kernel's momentum.

PyTorch's own takes no convolution kernels, and always uses bfloat16. On a processor without that,
one of its steps took 2.3 s.
"""

import torch
from torch import Tensor

from scriptid.training.networks.layers import has_half_precision

MOMENTUM = 0.95
# Each round of the Newton-Schulz iteration takes a singular value s to a*s + b*s**3 + c*s**5. The
# steep rounds bring weak directions to about 1, and the last two settle them there.
ROUNDS = (*[(3.4445, -4.775, 2.0315)] * 5, *[(1.875, -1.25, 0.375)] * 2)
ADAM_SIZE = 0.2  # the usual size of Adam's steps, so that one learning rate serves both


class Muon(torch.optim.Optimizer):
    def __init__(self, kernels: list[torch.nn.Parameter], weight_decay: float) -> None:
        super().__init__(kernels, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for kernel in group["params"]:
            momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
            momentum.lerp_(kernel.grad, 1 - MOMENTUM)
            matrix = kernel.grad.lerp(momentum, MOMENTUM).flatten(1)
            change = _orthogonal(matrix) * ADAM_SIZE * max(matrix.shape) ** 0.5
            kernel.mul_(1 - group["lr"] * group["weight_decay"])
            kernel.sub_(change.view(kernel.shape), alpha=group["lr"])


def _orthogonal(matrix: Tensor) -> Tensor:
    """Return the matrix with its singular values brought to 1."""
    matrix = matrix / (matrix.norm() + 1e-12)
    if has_half_precision(matrix.device):
        matrix = matrix.bfloat16()
    for a, b, c in ROUNDS:
        square = matrix @ matrix.T
        odd_powers = torch.addmm(square, square, square, beta=b, alpha=c)
        matrix = torch.addmm(matrix, odd_powers, matrix, beta=a)
    return matrix.float()
