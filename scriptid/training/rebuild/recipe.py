"""The arguments of one training. The defaults are those for the shipped model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    rendered_lines: int = 320_000
    windows_a_step: int = 256  # new ones
    repeats: int = 2  # how often each example is learnt from
    remembered_gigabytes: float = 1  # of examples that wait to be repeated, in the GPU if any
    classifier_steps: int = 30_000
    scout_steps: int = 14_000
    rendered_pages: int = 12_000
    detector_steps: int = 45_000
    calibration_pages: int = 1200
    replayed_frames: int = 20_000  # that teaching keeps the answers of
    without: tuple[str, ...] = ()  # scripts to leave out, to see how unknown ones fare
