"""The arguments of one training. The defaults are those for the shipped model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    rendered_lines: int = 200_000
    windows_a_step: int = 256
    classifier_steps: int = 10_000
    scout_steps: int = 8000
    rendered_pages: int = 8000
    detector_steps: int = 24_000
    calibration_pages: int = 1200
    replayed_frames: int = 20_000  # that teaching keeps the answers of
    without: tuple[str, ...] = ()  # scripts to leave out, to see how unknown ones fare
