"""The Muon optimiser, which steps along the orthogonal part of each kernel's momentum.

PyTorch's own works in bfloat16. On a processor without that, one of its steps took 2.3 s, which is
twenty times as long as one of these.
"""

import torch
from torch import Tensor

MOMENTUM = 0.95
DAMPING = 1e-6  # of the sum of the eigenvalues. Far weaker directions are not raised to full size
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
    values, vectors = torch.linalg.eigh(matrix @ matrix.T)
    return (vectors * (values.clamp(min=0) + DAMPING).rsqrt()) @ vectors.T @ matrix
