"""Write rendered pages with their labels and line boxes."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path
from random import Random

import cv2
import numpy as np

from scriptid.errors import ScriptidError
from scriptid.scripts import NO_SCRIPT, NO_TEXT, parse_scripts
from scriptid.storage import OutputFolder
from scriptid.training.synthesis.alphabets import CHINESE, CJK
from scriptid.training.synthesis.assets import open_materials
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.layout import PlacedLine
from scriptid.training.synthesis.noise import between
from scriptid.training.synthesis.pages import PageSpec, RenderedPage, outline, render

LABELS = "labels.jsonl"
JPEG_QUALITY = 85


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
    wanted: list[str] = []
    for code in parse_scripts(scripts):
        wanted += CHINESE if code == "Hani" else [code]
    folder = OutputFolder(out)
    folder.require_empty()
    fonts = FontSet(*open_materials(Path(materials) if materials else None))
    _require_fonts(fonts, wanted)
    rows = []
    for number, script in zip(range(count), cycle(wanted or fonts.scripts)):
        rng = Random(f"{seed} {number}")
        spec = _library_spec(script, fonts, rng)
        page = render(fonts, spec, rng)
        file = f"{number + 1:05}.jpg"
        folder.write(file, _as_jpeg(page.pixels))
        rows.append(truth(file, spec, page))
    folder.write(LABELS, as_labels(rows))
    return rows


def _require_fonts(fonts: FontSet, scripts: Iterable[str]) -> None:
    missing = set(scripts) - {*fonts.scripts, NO_TEXT}
    if missing or not fonts.scripts:
        names = ", ".join(sorted(missing)) or "any script"
        raise ScriptidError(
            f"No font was found for {names}. Install the Noto fonts, or name a folder of fonts "
            "with --materials."
        )


def _library_spec(script: str, fonts: FontSet, rng: Random) -> PageSpec:
    """Return a page such as a library might hold."""
    vertical = script in CJK and rng.random() < 0.4
    may_quote_latin = "Latn" in fonts.scripts and script not in ("Latn", "Mong") and not vertical
    return PageSpec(
        scripts=() if script == NO_TEXT else (script,),
        height=between(rng, 20, 44),
        guest="Latn" if may_quote_latin and rng.random() < 0.1 else None,
        handwritten=rng.random() < 0.15,
        vertical=vertical,
        rotation=rng.choice((90, 180, 270)) if rng.random() < 0.1 else 0,
        skew=rng.gauss(0, 1),
        plain=rng.random() < 0.5,
    )


def truth(file: str, spec: PageSpec, page: RenderedPage) -> TruePage:
    """Return the labels of a rendered page."""
    scripts = _scripts_by_amount(page.lines)
    if scripts:
        main_script = scripts[0]
    elif page.lines:
        main_script = NO_SCRIPT
    else:
        main_script = NO_TEXT
    return TruePage(
        file=file,
        script=main_script,
        scripts=scripts,
        rotation=spec.rotation,
        handwritten=spec.handwritten,
        lines=tuple(_true_line(placed, page.pixels.shape) for placed in page.lines),
    )


def _true_line(placed: PlacedLine, page_shape: tuple[int, ...]) -> TrueLine:
    rows, columns = page_shape
    polygon = np.clip(outline(placed), 0, (columns, rows)).astype(np.int32)
    x, y, width, height = cv2.boundingRect(polygon)
    return TrueLine(x, y, width, height, script=placed.line.script, text=placed.line.text)


def _scripts_by_amount(lines: Iterable[PlacedLine]) -> tuple[str, ...]:
    """Return the scripts of the lines' words, starting with the one that has the most text."""
    amounts = defaultdict[str, float](float)
    for placed in lines:
        for left, right, script in placed.line.spans:
            if script == "Hani" and placed.line.script in CJK:  # a word that both forms share
                script = placed.line.script
            amounts[script] += (right - left) * placed.height
    amounts.pop(NO_SCRIPT, None)
    return tuple(sorted(amounts, key=lambda script: -amounts[script]))


def _as_jpeg(pixels: np.ndarray) -> bytes:
    _, encoded = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    return encoded.tobytes()


def as_labels(rows: Iterable[TruePage]) -> bytes:
    return "".join(json.dumps(asdict(row), ensure_ascii=False) + "\n" for row in rows).encode()
