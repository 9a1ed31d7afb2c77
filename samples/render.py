"""Render the sample archive again: `python samples/render.py MATERIALS`."""

import sys
from pathlib import Path
from random import Random

from PIL import Image

from scriptid.training.fonts import Typecase
from scriptid.training.pages import Brief, render
from scriptid.training.stock import open_materials
from scriptid.training.synthesis import as_labels, truth

HERE = Path(__file__).parent
SIZE = {"shape": (1200, 850), "height": 26}
PAGES = {
    "hindi-reader/1.jpg": Brief(("Deva",), **SIZE),
    "hindi-reader/2.jpg": Brief(("Deva",), plain=False, skew=2, **SIZE),
    "hindi-reader/3.jpg": Brief(("Deva",), guest="Latn", **SIZE),
    "hindi-reader/4.jpg": Brief((), **SIZE),
    "south-asia/bengali.jpg": Brief(("Beng",), **SIZE),
    "south-asia/tamil.jpg": Brief(("Taml",), rotation=90, **SIZE),
    "south-asia/urdu.jpg": Brief(("Aran",), (1200, 850), 40),
    "europe/fraktur.jpg": Brief(("Latf",), **SIZE),
    "europe/greek.webp": Brief(("Grek",), **SIZE),
    "europe/russian.pdf": Brief(("Cyrl",), **SIZE),
    "europe/letter.jpg": Brief(("Latn",), (1200, 850), 36, handwritten=True),
    "east-asia/japanese.jpg": Brief(("Jpan",), vertical=True, **SIZE),
    "east-asia/korean.jpg": Brief(("Kore",), **SIZE),
    "africa/amharic.jpg": Brief(("Ethi",), **SIZE),
    "africa/arabic.jpg": Brief(("Arab",), plain=False, **SIZE),
}


def main() -> None:
    case, rows = Typecase(*open_materials(Path(sys.argv[1]))), []
    for name, brief in PAGES.items():
        page = render(case, brief, Random(name))
        (file := HERE / "archive" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(page.pixels).save(file, quality=50, dpi=(150, 150))
        rows.append(truth(f"archive/{name}", brief, page))
    (HERE / "labels.jsonl").write_bytes(as_labels(rows))


if __name__ == "__main__":
    main()
