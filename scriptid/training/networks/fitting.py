"""Train a network on a CPU or a GPU, with checkpoints that a stopped run resumes from."""

import json
import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np
import torch

from scriptid.training.networks.layers import Network
from scriptid.training.networks.muon import Muon

Batches = Callable[[Random], Sequence[np.ndarray]]  # the input first, then the labels

CHECKPOINT = "checkpoint.pt"
CURVE = "curve.jsonl"  # the mean loss and the time from one checkpoint to the next
CHECKPOINT_SECONDS = 120  # of CPU time
WARM_UP_STEPS = 100
DECAY_SHARE = 0.6  # of the steps, at the end. The rate is flat before that
RATE = 0.004
WEIGHT_DECAY = 0.03

log = logging.getLogger(__name__)


def fit(network: Network, batches: Batches, steps: int, folder: Path, seed: int) -> None:
    """Train `network` up to step `steps`, and leave it ready for export."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Half precision is twice as fast where the processor has it, and far slower where not.
    is_half = device == "cuda" or torch.cpu._is_avx512_bf16_supported()
    network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.train()
    optimisers = _optimisers(network)
    parts: list[Network | torch.optim.Optimizer] = [network, *optimisers]
    done = 0
    if (folder / CHECKPOINT).exists():
        done, states = torch.load(folder / CHECKPOINT, device)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    losses = []
    last_saved = time.process_time()
    for step in range(done + 1, steps + 1):
        batch = batches(Random(f"{seed} {step}"))  # so that a resumed run sees the same examples
        pixels, *labels = (torch.from_numpy(array).to(device) for array in batch)
        with torch.autocast(device, torch.bfloat16, enabled=is_half):
            outputs = network(pixels.contiguous(memory_format=torch.channels_last))
        loss = network.loss(outputs, labels)
        network.zero_grad()
        loss.backward()
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = _rate(step, steps)
            optimiser.step()
        losses.append(loss.item())
        seconds = time.process_time() - last_saved
        if step == steps or seconds > CHECKPOINT_SECONDS:
            _save(folder, step, parts)
            _add_to_curve(folder, step, fmean(losses), seconds)
            log.info("%s: step %d of %d, loss %.4f", folder.name, step, steps, fmean(losses))
            losses = []
            last_saved = time.process_time()
    network.to("cpu", memory_format=torch.contiguous_format)  # type: ignore[call-overload]
    network.eval()


def _rate(step: int, steps: int) -> float:
    return RATE * min(step / WARM_UP_STEPS, 1, (steps + 1 - step) / (DECAY_SHARE * steps))


def _save(folder: Path, step: int, parts: list[Network | torch.optim.Optimizer]) -> None:
    unfinished = folder / f"{CHECKPOINT}.new"
    torch.save((step, [part.state_dict() for part in parts]), unfinished)
    unfinished.replace(folder / CHECKPOINT)


def _add_to_curve(folder: Path, step: int, loss: float, seconds: float) -> None:
    row = {"step": step, "loss": round(loss, 4), "cpu_seconds": round(seconds)}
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
    adam = torch.optim.AdamW(others, weight_decay=0, betas=(0.9, 0.98))
    return [Muon(inner, WEIGHT_DECAY), adam]
