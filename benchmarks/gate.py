"""What the quality gate publishes of the test bed's printed and handwritten pages.

    python -m benchmarks.gate FOLDER [--half tune] [--near] [--keep NEW_FOLDER]

FOLDER holds the test bed's scans. Each is made a document of its own, so none is evidence for
another, and is indexed and read with the default settings. Any text that is published of a
handwritten page counts as junk. Exits 1 if a target is missed.
"""

import argparse
import shutil
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import scriptid
from benchmarks.testbed.labels import HALVES, read_pages
from scriptid.recognition.routes import REVIEW, RouteTable

MOST_JUNK = 0.05  # of the handwritten pages
MOST_UNREADABLE = 0.1  # of the pages that are printed from type
NEAR = 0.45, 0.75  # the confidences of the pages that --near shows


def read_all(labels, scans, work):
    """Return each page's row of the index, with its `label` and its published `text`."""
    for label in labels:
        (document := work / "scans" / Path(label["file"]).stem).mkdir(parents=True, exist_ok=True)
        shutil.copy2(scans / label["file"], document)
    scriptid.index_archive(work / "scans", work / "index", prefect=False)
    scriptid.ocr(work / "index", work / "out", format="txt", prefect=False)
    by_folder = {Path(label["file"]).stem: label for label in labels}
    pages = scriptid.query(work / "index").to_pylist()
    for page in pages:
        file = work / "out" / page["document"] / f"{page['page']:04}.txt"
        page["text"] = " ".join(file.read_text("utf-8").split()) if file.exists() else ""
        page["label"] = by_folder[Path(page["source"]).parts[0]]
    return pages


def kind_of(label):
    if label["kind"] == "handwritten":
        return "handwritten"
    return "copied from a hand" if label.get("copies_a_hand") else "printed from type"


def share(name, pages, is_counted):
    count = sum(map(is_counted, pages))
    print(f"  {name}: {count} of {len(pages)}, {count / max(len(pages), 1):.1%}")
    return count / max(len(pages), 1)


def has_status(*statuses):
    return lambda page: page["text_status"] in statuses


def show_near_gate(pages):
    for page in sorted(pages, key=lambda page: page["text_confidence"] or 0):
        confidence = page["text_confidence"] or 0
        is_expected = bool(page["text"]) == (page["label"]["kind"] == "printed")
        if NEAR[0] <= confidence <= NEAR[1] or not is_expected:
            about = page["document"], kind_of(page["label"]), page["text_status"]
            print(f"{confidence:.2f}", *about, page["text"][:200], sep=" | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, help="both if left out")
    parser.add_argument("--near", action="store_true", help="show the pages near the gate")
    parser.add_argument("--keep", type=Path, help="a folder for the index and the text")
    options = parser.parse_args()
    if options.near and options.half != "tune":
        parser.error("--near goes with --half tune")
    labels = [
        label
        for label in read_pages()
        if label["kind"] in ("printed", "handwritten")
        and label["level"] == "page"
        and options.half in (None, label["half"])
        and (options.folder / label["file"]).exists()
    ]
    with TemporaryDirectory() as scratch:
        pages = read_all(labels, options.folder, options.keep or Path(scratch))
    if options.near:
        show_near_gate(pages)

    by_kind = defaultdict(list)
    for page in pages:
        by_kind[kind_of(page["label"])].append(page)
    published, unreadable, left_out = {}, {}, {}
    for kind, own in sorted(by_kind.items()):
        print(kind)
        published[kind] = share("with text in search", own, lambda page: bool(page["text"]))
        unreadable[kind] = share("unreadable", own, has_status("unreadable"))
        left_out[kind] = share("left out as handwriting", own, is_left_as_handwriting)
    print("all")
    share("sent on by a route for unreadable pages", pages, has_status("unreadable"))
    share("and by one for handwriting too", pages, has_status("unreadable", "left out"))
    print("with no route for their script:", sum(map(has_no_route, pages)))
    print("failed:", sum(map(has_status(None), pages)))
    raise SystemExit(
        published["handwritten"] >= MOST_JUNK
        or unreadable["printed from type"] > MOST_UNREADABLE
        or left_out["printed from type"] > 0
    )


def is_left_as_handwriting(page):
    return page["text_status"] == "left out" and not has_no_route(page)


def has_no_route(page):
    """Tesseract has no model for some scripts, such as Mongolian."""
    route = RouteTable.load(None).find(page["script"] or "", handwritten=False, vertical=False)
    return page["text_status"] == "left out" and route == REVIEW


if __name__ == "__main__":
    main()
