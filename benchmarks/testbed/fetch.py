"""Fetch the test bed's pages from their public repositories, with git.

python -m benchmarks.testbed.fetch FOLDER
"""

import argparse
import io
import os
import subprocess
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pypdfium2
from PIL import Image, ImageOps

from benchmarks.testbed.labels import PAGES, read_pages

HOST = "https://github.com"
LFS_POINTER = b"version https://git-lfs"
LOOK_SIDE = 16  # cells across and down in the hash of a PDF page
MOST_DIFFERENT_BITS = 40  # of 256. Two pages of one book mostly differ by 50 or more
JPEG_QUALITY = 90


class NotFetched(Exception):
    """A page cannot be had. The message says why."""


def fetch(rows, folder, host=HOST):
    """Write each page that `folder` lacks. Return why each of the others failed, by file."""
    folder.mkdir(parents=True, exist_ok=True)
    by_commit = defaultdict(list)
    for row in rows:
        if not (folder / row["file"]).exists():
            by_commit[row["repository"], row["commit"]].append(row)
    failures = {}
    for (repository, commit), wanted in by_commit.items():
        with TemporaryDirectory() as clone:
            try:
                # This takes the commit's folders alone. Git then fetches each file as it is read.
                git(clone, "init", "--bare")
                git(clone, "remote", "add", "origin", f"{host}/{repository}")
                git(clone, "fetch", "--depth=1", "--filter=blob:none", "origin", commit)
            except NotFetched as error:
                failures |= {row["file"]: str(error) for row in wanted}
                continue
            for row in wanted:
                try:
                    page = as_listed(git(clone, "cat-file", "blob", f"{commit}:{row['path']}"), row)
                except (NotFetched, OSError, pypdfium2.PdfiumError) as error:
                    failures[row["file"]] = str(error)
                else:
                    (folder / ".unfinished").write_bytes(page)
                    (folder / ".unfinished").replace(folder / row["file"])
    return failures


def git(folder, *arguments):
    """Run git in a folder, and return what it prints."""
    # A repository that has gone would otherwise ask for a password.
    environment = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    done = subprocess.run(["git", *arguments], cwd=folder, env=environment, capture_output=True)
    if done.returncode:
        raise NotFetched(" ".join(done.stderr.decode(errors="replace").split()))
    return done.stdout


def as_listed(original, row):
    """Return a file as it was measured: one page, of the listed size and format."""
    if original.startswith(LFS_POINTER):
        raise NotFetched("its repository keeps it in Git LFS")
    if row["file"].endswith(".pdf"):
        return page_of_pdf(original, row["look"])
    image = Image.open(io.BytesIO(original))
    is_same_format = image.format == Image.registered_extensions()[Path(row["file"]).suffix]
    image = ImageOps.exif_transpose(image)
    if is_same_format and list(image.size) == row["size"]:
        return original
    if not np.isclose(image.width / image.height, row["size"][0] / row["size"][1], rtol=0.02):
        raise NotFetched("a part of it was measured, and which part is not recorded")
    paper = Image.new("RGBA", image.size, "white")
    image = Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")
    out = io.BytesIO()
    out.name = row["file"]  # Pillow takes the format from this
    image.resize(row["size"], Image.Resampling.LANCZOS).save(out, quality=JPEG_QUALITY)
    return out.getvalue()


def page_of_pdf(original, look):
    """Return as a PDF the page whose hash is nearest to `look`. The list has no page numbers."""
    document = pypdfium2.PdfDocument(original)
    if len(document) == 1:
        return original
    differences = [(int(look, 16) ^ int(look_of(page), 16)).bit_count() for page in document]
    if min(differences) > MOST_DIFFERENT_BITS:
        raise NotFetched("none of its pages looks like the listed one")
    single = pypdfium2.PdfDocument.new()
    single.import_pages(document, [int(np.argmin(differences))])
    out = io.BytesIO()
    single.save(out)
    return out.getvalue()


def look_of(page):
    """Return a difference hash: whether each cell of a PDF page is lighter than the next."""
    picture = page.render(scale=400 / max(page.get_size()), grayscale=True).to_pil()
    cells = np.asarray(
        picture.convert("L").resize((LOOK_SIDE + 1, LOOK_SIDE), Image.Resampling.BOX)
    )
    return np.packbits(cells[:, 1:] > cells[:, :-1]).tobytes().hex()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--host", default=HOST, help="where the repositories are, or a mirror")
    parser.add_argument("--list", type=Path, default=PAGES, help="another list of pages")
    options = parser.parse_args()
    rows = read_pages(options.list)
    failures = fetch(rows, options.folder, options.host)
    for file, cause in failures.items():
        print(f"{file}: {cause}")
    print(f"{len(rows) - len(failures)} of {len(rows)} pages are in {options.folder}.")
    raise SystemExit(bool(failures))


if __name__ == "__main__":
    main()
