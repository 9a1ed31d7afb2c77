"""Documents' scripts beside a digitiser's banner: python -m benchmarks.banners SCANS

SCANS holds images and `labels.jsonl`, whose rows have `file` and `scripts`. Its upright pages of
one script make twenty documents in one script other than Latin, with a two-line Latin banner on
every page, and ten of ten pages, of which one is in a second script.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw, ImageFont, ImageOps

import scriptid
from benchmarks.measuring import IMAGES
from scriptid.scripts import VARIANTS

BANNER = "Digitized by the University Library in 2019\nPublic Domain. Not for commercial use"
ONE_SCRIPT, TWO_SCRIPTS, PAGES = 20, 10, 10
FAMILY = {variant: code for code, variants in VARIANTS.items() for variant in variants}


def pages_by_script(scans: Path) -> dict[str, list[Path]]:
    found = defaultdict(list)
    for row in map(json.loads, (scans / "labels.jsonl").read_text().splitlines()):
        codes = {FAMILY.get(code, code) for code in row["scripts"]}
        is_plain = not row.get("rotation") and row.get("level", "page") == "page"
        is_plain &= Path(row["file"]).suffix.lower() in IMAGES
        if len(codes) == 1 and is_plain and not min(codes).startswith("Z"):
            found[min(codes)].append(scans / row["file"])
    return found


def with_banner(path: Path, is_above: bool, is_added: bool) -> Image.Image:
    """Put the banner on a strip of its own, or over the page's margin."""
    page = ImageOps.exif_transpose(Image.open(path)).convert("RGB")
    size = max(page.width // 45, 12)
    strip = Image.new("RGB", (page.width, 4 * size), "white")
    middle, font = (strip.width / 2, strip.height / 2), ImageFont.load_default(size)
    ImageDraw.Draw(strip).text(middle, BANNER, "black", font, "mm", size // 3, "center")
    if is_added:
        page = ImageOps.expand(page, (0, strip.height * is_above, 0, strip.height * (not is_above)))
    page.paste(strip, (0, 0 if is_above else page.height - strip.height))
    return page


def documents(scans: Path, seed: int) -> Iterator[tuple[set[str], list[Image.Image]]]:
    chance, pages = random.Random(seed), pages_by_script(scans)
    mains = sorted(code for code in pages if code != "Latn" and len(pages[code]) >= 4)
    chance.shuffle(mains)
    for number, code in enumerate(islice(cycle(mains), ONE_SCRIPT)):
        chosen = chance.sample(pages[code], min(PAGES, len(pages[code])))
        yield {code}, [with_banner(path, number % 4 == 0, number % 3 > 0) for path in chosen]
    for number, code in enumerate(islice(cycle(mains), TWO_SCRIPTS)):
        second = "Latn" if number % 2 else chance.choice([*filter(code.__ne__, mains)])
        chosen = islice(cycle(chance.sample(pages[code], len(pages[code]))), PAGES - 1)
        paths = chance.choice(pages[second]), *chosen
        yield {code, second}, [ImageOps.exif_transpose(Image.open(path)) for path in paths]


def trial(scans: Path, folder: Path, seed: int) -> bool:
    expected = {}
    for number, (codes, pages) in enumerate(documents(scans, seed)):
        expected[name := f"{number:02}-{'-'.join(sorted(codes))}"] = codes
        (folder / "archive" / name).mkdir(parents=True)
        for leaf, page in enumerate(pages):
            page.convert("L").save(folder / "archive" / name / f"{leaf}.jpg", quality=92)
    scriptid.index_archive(folder / "archive", folder / "index", prefect=False)
    alone = listed = 0
    for row in scriptid.query(folder / "index", level="document").to_pylist():
        found = {FAMILY.get(part["script"], part["script"]) for part in row["scripts"]}
        codes = expected[row["document"]]
        alone += len(codes) == 1 and found == codes
        listed += len(codes) == 2 and found >= codes
        if found != codes:
            print(f"{row['document']}: {row['scripts']}")
    print(f"One script and a banner: {alone} of {ONE_SCRIPT} right (target: {ONE_SCRIPT - 1})")
    print(f"A second script on a tenth of the pages: {listed} of {TWO_SCRIPTS} list it")
    return alone >= ONE_SCRIPT - 1 and listed == TWO_SCRIPTS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder for the documents and the index")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        raise SystemExit(not trial(options.scans, options.keep or Path(folder), options.seed))


if __name__ == "__main__":
    main()
