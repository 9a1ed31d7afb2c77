"""Render the sample archive again: `python samples/render.py MATERIALS`."""

import sys
from pathlib import Path
from random import Random

from PIL import Image

from scriptid.training.synthesis.assets import open_materials
from scriptid.training.synthesis.fonts import FontSet
from scriptid.training.synthesis.output import as_labels, truth
from scriptid.training.synthesis.pages import PageSpec, render

HERE = Path(__file__).parent
SIZE = {"shape": (1200, 850), "height": 26}
PAGES = {
    "hindi-reader/1.jpg": PageSpec(("Deva",), **SIZE),
    "hindi-reader/2.jpg": PageSpec(("Deva",), plain=False, skew=2, **SIZE),
    "hindi-reader/3.jpg": PageSpec(("Deva",), guest="Latn", **SIZE),
    "hindi-reader/4.jpg": PageSpec((), **SIZE),
    "south-asia/bengali.jpg": PageSpec(("Beng",), **SIZE),
    "south-asia/tamil.jpg": PageSpec(("Taml",), rotation=90, **SIZE),
    "south-asia/urdu.jpg": PageSpec(("Aran",), (1200, 850), 40),
    "europe/fraktur.jpg": PageSpec(("Latf",), **SIZE),
    "europe/greek.webp": PageSpec(("Grek",), **SIZE),
    "europe/russian.pdf": PageSpec(("Cyrl",), **SIZE),
    "europe/letter.jpg": PageSpec(("Latn",), (1200, 850), 36, handwritten=True),
    "east-asia/japanese.jpg": PageSpec(("Jpan",), vertical=True, **SIZE),
    "east-asia/korean.jpg": PageSpec(("Kore",), **SIZE),
    "africa/amharic.jpg": PageSpec(("Ethi",), **SIZE),
    "africa/arabic.jpg": PageSpec(("Arab",), plain=False, **SIZE),
}


def main() -> None:
    case, rows = FontSet(*open_materials(Path(sys.argv[1]))), []
    for name, brief in PAGES.items():
        page = render(case, brief, Random(name))
        (file := HERE / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(page.pixels).save(file, quality=50, dpi=(150, 150))
        rows.append(truth(f"archive/{name}", brief, page))
    (HERE / "labels.jsonl").write_bytes(as_labels(rows))


if __name__ == "__main__":
    main()
