"""Write rendered pages with their labels and line boxes."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np

from scriptid.errors import ScriptidError
from scriptid.scripts import NO_SCRIPT, NO_TEXT, parse_scripts
from scriptid.storage import OutputFolder
from scriptid.training.synthesis.alphabets import HAN
from scriptid.training.synthesis.assets import open_materials
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, outline, render

LABELS = "labels.jsonl"


@dataclass(frozen=True)
class TrueLine:
    x: int
    y: int
    width: int
    height: int
    script: str
    text: str


@dataclass(frozen=True)
class TruePage:
    """A row of `labels.jsonl`."""

    file: str
    script: str
    scripts: tuple[str, ...]
    rotation: int
    handwritten: bool
    lines: tuple[TrueLine, ...]


def synth(
    out: str | os.PathLike[str],
    *,
    count: int = 20,
    scripts: str | Iterable[str] = (),
    seed: int = 0,
    materials: str | os.PathLike[str] | None = None,
) -> list[TruePage]:
    """Render `count` pages into the new or empty folder `out`, taking the scripts in turn.

    `materials` is a folder of fonts, with or without the text that rebuilding the model fetches.
    """
    wanted = [s for code in parse_scripts(scripts) for s in (HAN[:2] if code == "Hani" else [code])]
    (folder := OutputFolder(out)).require_empty()
    fonts = FontSet(*open_materials(Path(materials) if materials else None))
    if (missing := {*wanted} - {*fonts.scripts, NO_TEXT}) or not fonts.scripts:
        names = ", ".join(sorted(missing)) or "any script"
        raise ScriptidError(
            f"No font was found for {names}. Install the Noto fonts, or name a folder of fonts "
            "with --materials."
        )
    wanted, rows = wanted or fonts.scripts, []
    for number in range(count):
        rng = Random(f"{seed} {number}")
        spec = library_spec(wanted[number % len(wanted)], fonts, rng)
        page = render(fonts, spec, rng)
        rows.append(truth(f"{number + 1:05}.jpg", spec, page))
        folder.write(rows[-1].file, jpeg(page.pixels))
    folder.write(LABELS, as_labels(rows))
    return rows


def library_spec(script: str, fonts: FontSet, rng: Random) -> PageSpec:
    """Return a page such as a library might hold."""
    vertical = script in HAN and rng.random() < 0.4
    foreign = "Latn" in fonts.scripts and script not in ("Latn", "Mong") and not vertical
    return PageSpec(
        scripts=() if script == NO_TEXT else (script,),
        height=between(rng, 20, 44),
        guest="Latn" if foreign and rng.random() < 0.1 else None,
        handwritten=rng.random() < 0.15,
        vertical=vertical,
        rotation=rng.choice((90, 180, 270)) if rng.random() < 0.1 else 0,
        skew=rng.gauss(0, 1),
        plain=rng.random() < 0.5,
    )


def truth(file: str, spec: PageSpec, page: RenderedPage) -> TruePage:
    lengths: dict[str, float] = {}
    lines = []
    for placed in page.lines:
        x, y, width, height = cv2.boundingRect(
            np.clip(outline(placed), 0, page.pixels.shape[::-1]).astype(np.int32)
        )
        lines.append(TrueLine(x, y, width, height, placed.line.script, placed.line.text))
        for left, right, script in placed.line.spans:
            if script == "Hani" and placed.line.script in HAN:  # a word that both forms share
                script = placed.line.script
            lengths[script] = lengths.get(script, 0) + (right - left) * placed.height
    lengths.pop(NO_SCRIPT, None)
    scripts = tuple(sorted(lengths, key=lambda script: -lengths[script]))
    main = scripts[0] if scripts else NO_SCRIPT if lines else NO_TEXT
    return TruePage(file, main, scripts, spec.rotation, spec.handwritten, tuple(lines))


def jpeg(pixels: np.ndarray, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()


def as_labels(rows: Iterable[TruePage]) -> bytes:
    return "".join(json.dumps(asdict(row), ensure_ascii=False) + "\n" for row in rows).encode()
