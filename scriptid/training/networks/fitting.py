"""Train a network on a CPU or a GPU, with checkpoints that a stopped run resumes from."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch

from scriptid.training.networks.architectures import Classifier, Detector

Batches = Callable[[Random], Sequence[np.ndarray]]  # the input first, then the labels
CHECKPOINT_STEPS = 100
WARM_UP_STEPS = 100
DECAY_SHARE = 0.6  # of the steps; the rate is flat before that, so a run can be lengthened
RATE, RESTORED_RATE = 0.004, 0.0012  # from nothing, and from trained weights
WEIGHT_DECAY = 0.03

log = logging.getLogger(__name__)


def fit(
    network: Detector | Classifier,
    batches: Batches,
    steps: int,
    checkpoint: Path,
    seed: int,
    rate: float = RATE,
) -> None:
    """Train `network` up to step `steps`, and leave it ready for export."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Half precision is twice as fast where the processor has it, and far slower where not.
    half = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers = _optimisers(network)
    parts = [network, *optimisers]
    start, losses = 0, []
    if checkpoint.exists():
        start, states = torch.load(checkpoint, device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)
    for step in range(start + 1, steps + 1):
        share = min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (DECAY_SHARE * steps))
        batch = batches(Random(f"{seed} {step}"))  # so that a resumed run sees the same examples
        inputs, *labels = (torch.from_numpy(array).to(device) for array in batch)
        with torch.autocast(device, torch.bfloat16, enabled=half):
            output = network(inputs.contiguous(memory_format=torch.channels_last))
        loss = network.loss(output.float(), *labels)
        network.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = share * rate
            optimiser.step()
        losses.append(loss.item())
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            torch.save(
                (step, [part.state_dict() for part in parts]), checkpoint.with_suffix(".new")
            )
            checkpoint.with_suffix(".new").replace(checkpoint)
            log.info("%s: step %d of %d, loss %.4f", checkpoint.stem, step, steps, np.mean(losses))
            losses = []
    network.to("cpu", memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]


class _Muon(torch.optim.Muon):
    """PyTorch's Muon takes only matrices, so it is given each kernel as a flat view."""

    def __init__(self, kernels: list[torch.nn.Parameter]) -> None:
        self._pairs = [(kernel, _flat(kernel.detach())) for kernel in kernels]
        views = [view for _, view in self._pairs]
        super().__init__(views, weight_decay=WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw")

    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for kernel, view in self._pairs:
            assert kernel.grad is not None
            view.grad = _flat(kernel.grad)
        super().step()


def _flat(kernel: torch.Tensor) -> torch.Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _optimisers(network: Detector | Classifier) -> list[torch.optim.Optimizer]:
    hidden, rest = list[torch.nn.Parameter](), list[torch.nn.Parameter]()
    for name, weights in network.named_parameters():
        inner = weights.ndim == 4 and weights.shape[1] > 1 and not name.startswith("head")
        if weights.requires_grad:
            (hidden if inner else rest).append(weights)
    return [_Muon(hidden), torch.optim.AdamW(rest, weight_decay=0, betas=(0.9, 0.98))]
