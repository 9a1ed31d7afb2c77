"""Feed a network with batches that are part new and part seen before.

Examples take time to make, and a GPU learns from them several times as fast as all of a machine's
cores can make them. So each step makes some new ones, and fills its batch with earlier ones.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

Batches = Callable[[Random], Sequence[np.ndarray]]  # the input first, then the labels
Teacher = Callable[[Tensor], Tensor]  # from an input to answers, which become its first label

WORKER_NICENESS = 10  # so that the process that drives the GPU never waits for a core


@dataclass(frozen=True)
class Schedule:
    steps: int
    repeats: int  # a batch is so many times the new examples, and each is seen about as often
    remembered_gigabytes: float  # of the latest examples, from which the rest of a batch is drawn
    seed: int


def feed(
    batches: Batches, schedule: Schedule, first_step: int, device: str, teacher: Teacher | None
) -> Iterator[list[Tensor]]:
    """Yield the batch of each step from `first_step` on. It is the same in a resumed run."""
    if first_step > schedule.steps:
        return

    def make(step: int) -> list[Tensor]:
        arrays = batches(Random(f"{schedule.seed} {step}"))
        return [_stored(torch.from_numpy(array)) for array in arrays]

    bytes_a_step = sum(tensor.nbytes for tensor in make(0))
    most = int(schedule.remembered_gigabytes * 1e9 / bytes_a_step) + 1
    steps = range(max(first_step + 1 - most, 1), schedule.steps + 1)
    remembered: dict[int, list[Tensor]] = {}
    for step, made in zip(steps, _made_ahead(make, steps, device), strict=True):
        new = [tensor.to(device, non_blocking=True) for tensor in made]
        if teacher:
            new.insert(1, _stored(teacher(_restored(new[0]))))
        remembered[step] = new
        remembered.pop(step - most, None)
        if step >= first_step:
            latest = range(max(step + 1 - most, 1), step + 1)
            earlier = Random(f"{schedule.seed} {step} again").choices(
                latest, k=schedule.repeats - 1
            )
            parts = [new, *(remembered[each] for each in earlier)]
            yield [_restored(torch.cat(column)) for column in zip(*parts, strict=True)]


def _made_ahead(
    make: Callable[[int], list[Tensor]], steps: range, device: str
) -> Iterator[list[Tensor]]:
    """Yield what `make` gives for each step. Beside a GPU, all the cores work on that."""
    if device == "cpu":
        return map(make, steps)
    loader: DataLoader[int] = DataLoader(
        steps,  # type: ignore[arg-type]
        batch_size=None,
        collate_fn=make,  # type: ignore[arg-type]
        num_workers=len(os.sched_getaffinity(0)),
        prefetch_factor=4,
        pin_memory=True,
        multiprocessing_context="fork",  # the workers share gigabytes of rendered lines
        worker_init_fn=lambda _: os.setpriority(os.PRIO_PROCESS, 0, WORKER_NICENESS),
    )
    return iter(loader)


def _stored(tensor: Tensor) -> Tensor:
    return tensor.half() if tensor.is_floating_point() else tensor


def _restored(tensor: Tensor) -> Tensor:
    return tensor.float() if tensor.is_floating_point() else tensor
