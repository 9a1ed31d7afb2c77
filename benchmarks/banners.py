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
from benchmarks.measuring import IMAGE_SUFFIXES
from scriptid.scripts import VARIANTS

BANNER = "Digitized by the University Library in 2019\nPublic Domain. Not for commercial use"
ONE_SCRIPT_DOCUMENTS = 20
TWO_SCRIPT_DOCUMENTS = 10
DOCUMENT_PAGES = 10
FEWEST_PAGES = 4  # that a script needs, to be a document's main one
BASE_SCRIPT = {variant: script for script, variants in VARIANTS.items() for variant in variants}

Document = tuple[set[str], list[Image.Image]]  # the scripts that it should list, and its pages


def pages_by_script(scans: Path) -> dict[str, list[Path]]:
    """Return the images of whole, upright pages that have exactly one known script."""
    found = defaultdict(list)
    for row in map(json.loads, (scans / "labels.jsonl").read_text().splitlines()):
        scripts = {BASE_SCRIPT.get(script, script) for script in row["scripts"]}
        is_upright_page = not row.get("rotation") and row.get("level", "page") == "page"
        is_image = Path(row["file"]).suffix.lower() in IMAGE_SUFFIXES
        if len(scripts) == 1 and is_upright_page and is_image:
            [script] = scripts
            if not script.startswith("Z"):  # the codes for no text and for unknown scripts
                found[script].append(scans / row["file"])
    return found


def upright(path: Path) -> Image.Image:
    return ImageOps.exif_transpose(Image.open(path))


def with_banner(path: Path, *, at_top: bool, on_new_strip: bool) -> Image.Image:
    """Return a page with the banner, either on a strip that is added or over its margin."""
    page = upright(path).convert("RGB")
    font_size = max(page.width // 45, 12)
    strip = Image.new("RGB", (page.width, 4 * font_size), "white")
    ImageDraw.Draw(strip).text(
        (strip.width / 2, strip.height / 2),
        BANNER,
        fill="black",
        font=ImageFont.load_default(font_size),
        anchor="mm",
        spacing=font_size // 3,
        align="center",
    )
    if on_new_strip:
        border = (0, strip.height, 0, 0) if at_top else (0, 0, 0, strip.height)
        page = ImageOps.expand(page, border)
    page.paste(strip, (0, 0 if at_top else page.height - strip.height))
    return page


def documents(scans: Path, seed: int) -> Iterator[Document]:
    """Yield the one-script documents with banners, and then those with a second script."""
    chance = random.Random(seed)
    pages = pages_by_script(scans)
    mains = sorted(name for name in pages if name != "Latn" and len(pages[name]) >= FEWEST_PAGES)
    chance.shuffle(mains)
    for number, main in enumerate(islice(cycle(mains), ONE_SCRIPT_DOCUMENTS)):
        chosen = chance.sample(pages[main], min(DOCUMENT_PAGES, len(pages[main])))
        placement = {"at_top": number % 4 == 0, "on_new_strip": number % 3 > 0}
        yield {main}, [with_banner(path, **placement) for path in chosen]
    for number, main in enumerate(islice(cycle(mains), TWO_SCRIPT_DOCUMENTS)):
        others = [script for script in mains if script != main]
        second = "Latn" if number % 2 else chance.choice(others)
        shuffled = chance.sample(pages[main], len(pages[main]))
        paths = [chance.choice(pages[second]), *islice(cycle(shuffled), DOCUMENT_PAGES - 1)]
        yield {main, second}, [upright(path) for path in paths]


def run_trial(scans: Path, folder: Path, seed: int) -> None:
    """Write and index the documents in `folder`, and print how many list the right scripts."""
    expected = {}
    for number, (scripts, pages) in enumerate(documents(scans, seed)):
        name = f"{number:02}-{'-'.join(sorted(scripts))}"
        expected[name] = scripts
        (folder / "archive" / name).mkdir(parents=True)
        for leaf, page in enumerate(pages):
            page.convert("L").save(folder / "archive" / name / f"{leaf}.jpg", quality=92)
    scriptid.index_archive(folder / "archive", folder / "index", prefect=False)

    without_banner = 0
    with_second = 0
    for row in scriptid.query(folder / "index", level="document").to_pylist():
        found = {BASE_SCRIPT.get(share["script"], share["script"]) for share in row["scripts"]}
        scripts = expected[row["document"]]
        if len(scripts) == 1:
            without_banner += found == scripts
        else:
            with_second += found >= scripts
        if found != scripts:
            print(f"{row['document']}: {row['scripts']}")
    print(f"One script and a banner: {without_banner} of {ONE_SCRIPT_DOCUMENTS} right")
    print(f"A second script on one page of ten: {with_second} of {TWO_SCRIPT_DOCUMENTS} list it")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="a new folder for the documents and the index")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        run_trial(options.scans, options.keep or Path(scratch), options.seed)


if __name__ == "__main__":
    main()
