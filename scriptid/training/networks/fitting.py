"""Train a network on a CPU or a GPU, with checkpoints that a stopped run resumes from."""

import json
import logging
import time
from copy import deepcopy
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from scriptid.training.networks.feeding import Batches, Schedule, feed
from scriptid.training.networks.layers import Network, half_precision
from scriptid.training.networks.muon import Muon

CHECKPOINT = "checkpoint.pt"
CURVE = "curve.jsonl"  # the mean loss and the time from one checkpoint to the next
CHECKPOINT_SECONDS = 60
WARM_UP_STEPS = 300
DECAY_SHARE = 0.6  # of the steps, at the end. The rate is flat before that
RATE = 0.003
WEIGHT_DECAY = 0.03

log = logging.getLogger(__name__)


def fit(
    network: Network,
    batches: Batches,
    schedule: Schedule,
    folder: Path,
    teacher: Network | None = None,
) -> None:
    """Train `network` to the end of `schedule`, and leave it ready for export.

    The answers of a `teacher` are given to the network's loss as the first of the labels.
    """
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    torch.backends.cuda.matmul.allow_tf32 = True
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.train()
    optimisers = _optimisers(network)
    parts: list[Network | torch.optim.Optimizer] = [network, *optimisers]
    done = 0
    if (folder / CHECKPOINT).exists():
        done, states = torch.load(folder / CHECKPOINT, device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    answers = None
    if teacher:
        frozen = deepcopy(teacher).to(device).eval().requires_grad_(False)
        answers = partial(_answers, frozen)
    losses = []
    last_saved = time.monotonic()
    fed = feed(batches, schedule, done + 1, device, answers)
    for step, (pixels, *labels) in enumerate(fed, done + 1):
        loss = network.loss(_outputs(network, pixels), labels)
        network.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _rate(step, schedule.steps)
            optimiser.step()
        losses.append(loss.detach())  # to read it now would make this loop wait for the GPU
        seconds = time.monotonic() - last_saved
        if step == schedule.steps or seconds > CHECKPOINT_SECONDS:
            mean = torch.stack(losses).mean().item()
            _save(folder, step, parts)
            _add_to_curve(folder, step, mean, seconds)
            log.info("%s: step %d of %d, loss %.4f", folder.name, step, schedule.steps, mean)
            losses = []
            last_saved = time.monotonic()
    network.to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    network.eval()


def _outputs(network: Network, pixels: Tensor) -> dict[str, Tensor]:
    with half_precision(pixels.device):
        return network(pixels.contiguous(memory_format=torch.channels_last))


def _answers(teacher: Network, pixels: Tensor) -> Tensor:
    return _outputs(teacher, pixels)["answers"]


def _rate(step: int, steps: int) -> float:
    return RATE * min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (DECAY_SHARE * steps))


def _save(folder: Path, step: int, parts: list[Network | torch.optim.Optimizer]) -> None:
    unfinished = folder / f"{CHECKPOINT}.new"
    torch.save((step, [part.state_dict() for part in parts]), unfinished)
    unfinished.replace(folder / CHECKPOINT)


def _add_to_curve(folder: Path, step: int, loss: float, seconds: float) -> None:
    row = {"step": step, "loss": round(loss, 4), "seconds": round(seconds)}
    with (folder / CURVE).open("a") as curve:
        print(json.dumps(row), file=curve)


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon suits the inner kernels. The first layer, the heads and the scales are left to Adam."""
    inner, others = [], []
    for name, weights in network.named_parameters():
        if weights.ndim == 4 and weights.shape[1] > 1 and "head" not in name:
            inner.append(weights)
        else:
            others.append(weights)
    adam = torch.optim.AdamW(others, weight_decay=0, betas=(0.9, 0.98), fused=True)
    return [Muon(inner, WEIGHT_DECAY), adam]
