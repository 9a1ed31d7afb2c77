"""Takes over an OUT of release 0.1 or 0.2, which kept no hashes of their files.

A file is entered in the ledger only if what those releases did keep shows it to be unchanged. The
others are left alone from then on. The old records go last, so a killed upgrade starts again.
"""

import gzip
import io
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from scriptid.archive import Archive
from scriptid.errors import FatalError
from scriptid.exports.folder.destination import Destination, digest_of
from scriptid.exports.folder.ledger import Entry, Ledger
from scriptid.exports.folder.ownership import OLD_TEXTS
from scriptid.exports.folder.pending import Pending
from scriptid.exports.paths import folder_of
from scriptid.exports.target import Target
from scriptid.index import scans, sql
from scriptid.index.text.rows import to_rows
from scriptid.jobs import Run
from scriptid.storage.names import OLD_MARK, OWN_FOLDER
from scriptid.transcripts import TextLine, TextWord, Transcript

OLD_RECORDS = f"{OWN_FOLDER}/files"
_RECORD_ENDING = ".json.gz"
_END_OF_FIRST_HOCR = re.compile(rb"</html>\n<!-- [0-9a-f]{32} -->\n\Z")
_FALSE_SPACE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef]) (?=[\u3000-\u9fff\uff00-\uffef])")


class Place(NamedTuple):
    """Where the index has or had a scan."""

    scan: str
    document: str
    page: int
    source: str
    page_id: str | None
    shard: int | None


class OldFolder(NamedTuple):
    """One folder of OUT, with what the index knows of the documents whose files it may hold."""

    prefix: str
    places: Sequence[Place]


def upgrade_folder(run: Run, target: Target) -> None:
    folder = target.folder
    if not folder.is_file(OLD_MARK):
        return
    places = defaultdict(list)
    for place in _places(target):
        places[folder_of(place.document)].append(place)
    recorded = folder.folders_in(OLD_RECORDS)
    folders = [OldFolder(prefix, places[prefix]) for prefix in sorted({*places, *recorded})]
    run.progress.start("Taking over the folder of an earlier release")
    for done in run.map(partial(take_over, target), target.archive, folders, timeout=86_400):
        for old, failure in done.failures:
            raise FatalError(f"Cannot take over {target.out}/{old.prefix}: {failure.cause}")
    folder.delete_tree(OLD_RECORDS)
    folder.delete_tree(OLD_TEXTS)
    folder.delete(f"{OWN_FOLDER}/has-pdfs")
    folder.delete(OLD_MARK)


def _places(target: Target) -> Iterator[Place]:
    store = target.store
    with sql.connect(store) as database:
        database.register("pruned", scans.pruned(store))
        rows = database.sql(f"""
            SELECT scan, document, page, source, NULL AS page_id, NULL AS shard FROM pruned
            UNION ALL BY NAME SELECT scan, document, page, source FROM {scans.removed_sql(store)}
            UNION ALL BY NAME
            SELECT scan, document, page, source, page_id, shard FROM {scans.shown_sql(store)}
            ORDER BY shard NULLS FIRST
        """)
        yield from map(Place._make, rows.fetchall())


def take_over(
    target: Target, archive: Archive, folders: Sequence[OldFolder]
) -> Generator[None, None, None]:
    """On a worker: enter a folder's unchanged files in the ledger, and keep its scans' text."""
    out = target.folder
    for old in folders:
        shards = [place.shard for place in old.places if place.shard is not None]
        entries = [*_of_second_release(out, old), *_of_first_release(out, old, archive)]
        if entries:
            Ledger(out).add(min(shards, default=0), entries)
        texts = defaultdict(list)
        homes = {scan: min(shards, default=0) for entry in entries for scan in entry.scans}
        homes |= {place.scan: place.shard for place in old.places if place.shard is not None}
        for scan, shard in homes.items():
            if (transcript := _transcript(out, scan)) and transcript.lines:
                texts[shard].append((scan, transcript))
        for shard, own in texts.items():
            Pending(out, target.store).add(shard, to_rows(own))
        yield None


def _of_second_release(out: Destination, old: OldFolder) -> Iterator[Entry]:
    """It kept the size of each file, and the text that went into them."""
    versions = out.versions(old.prefix)
    page_ids = {place.scan: place.page_id for place in old.places if place.page_id}
    numbered = {place.page: place.page_id for place in old.places if place.page_id}
    for path, recorded_at in out.versions(f"{OLD_RECORDS}/{old.prefix}").items():
        if not path.endswith(_RECORD_ENDING) or not (record := _load(out, path)):
            continue
        stem = path.removeprefix(f"{OLD_RECORDS}/").removesuffix(_RECORD_ENDING)
        transcript = _transcript(out, record["scans"][0])
        # A scan that no page shows has given way to a new scan of its page, or has gone.
        first = int(n) if (n := stem.rpartition("/")[2]).isdecimal() else 1
        pages = [
            page_ids.get(scan) or numbered.get(number) or ""
            for number, scan in enumerate(record["scans"], first)
        ]
        for suffix, size in record["sizes"].items():
            name = f"{stem}.{suffix}"
            if name not in versions:
                continue
            # On a disk a version is about a time. Pictures and PDFs were recorded afterwards.
            is_older = out.is_local and versions[name] <= recorded_at + 10**9
            if suffix == "pdf":
                digest = out.digest(name) if _is_our_pdf(out, name, is_older) else None
            elif size is None:
                digest = out.digest(name) if is_older else None
            else:
                data = out.read(name) or b""
                is_same = len(data) == size and transcript and _says(data, suffix, transcript)
                digest = digest_of(data) if is_same else None
            if digest:
                yield Entry(name, record["document"], pages, record["scans"], None, digest)


def _says(data: bytes, suffix: str, transcript: Transcript) -> bool:
    """Say whether a file has a transcript's lines and no other text, wherever it repeats them."""
    expected = _letters(line.text for line in transcript.lines)
    try:
        if suffix == "txt":
            return sorted(filter(None, data.decode().split("\n"))) == sorted(
                line.text for line in transcript.lines
            )
        root = fromstring(data)
    except (SyntaxError, ValueError):
        return False
    if suffix == "hocr":
        return _letters("".join(n.itertext()) for n in _of_class(root, "ocr_line")) == expected
    lines = root.findall(".//{*}TextLine")
    if suffix == "alto.xml":
        strings = ((s.get("CONTENT", "") for s in line.iterfind("{*}String")) for line in lines)
        return _letters(map("".join, strings)) == expected
    own = "{*}TextEquiv/{*}Unicode"
    of_blocks = (text.text or "" for text in root.iterfind(f".//{{*}}TextRegion/{own}"))
    levels = (
        [line for block in of_blocks for line in block.split("\n")],
        [line.findtext(own, "") for line in lines],
        [
            "".join(word.text or "" for word in line.iterfind(f"{{*}}Word/{own}"))
            or line.findtext(own, "")
            for line in lines
        ],
    )
    return all(_letters(level) == expected for level in levels)


def _letters(lines: Any) -> list[str]:
    return sorted(filter(None, ("".join(line.split()) for line in lines)))


def _is_our_pdf(out: Destination, name: str, is_older: bool) -> bool:
    """A program that saves a PDF again renews half of its ID, or appends to it."""
    import pikepdf

    data = out.read(name) or b""
    with suppress(pikepdf.PdfError, pikepdf.PasswordError), pikepdf.open(io.BytesIO(data)) as pdf:
        is_ours = str(pdf.docinfo.get("/Producer")).startswith("scriptid ")
        first, second = pdf.trailer.get("/ID", [b"", None])
        if first == second:
            return is_ours and "/Prev" not in pdf.trailer
        # That release saved a long PDF again itself, to join its parts.
        is_long = len(pdf.pages) > 200 or len(data) > 32 * 1024**2
        return is_ours and is_long and is_older
    return False


def _of_first_release(out: Destination, old: OldFolder, archive: Archive) -> Iterator[Entry]:
    """It made a page's text from its hOCR. If they differ, either may have been edited."""
    recorded = out.versions(f"{OLD_RECORDS}/{old.prefix}")
    places = {(place.page, archive.url_of(place.source)): place for place in old.places}
    for path in out.versions(old.prefix) if old.places else ():
        stem = path.removesuffix(".hocr")
        if stem == path or f"{OLD_RECORDS}/{stem}{_RECORD_ENDING}" in recorded:
            continue
        hocr = out.read(path) or b""
        text = out.read(f"{stem}.txt")
        if not _END_OF_FIRST_HOCR.search(hocr) or text is None:
            continue
        try:
            root = fromstring(hocr)
            about = next(_of_class(root, "ocr_page")).get("title", "")
            [(image, number)] = re.findall(r'image "(.*)";.*ppageno (\d+)', about)
        except (SyntaxError, ValueError, StopIteration):
            continue
        if _text_of(root).encode() != text:
            continue
        place = places.get((int(number) + 1, image.replace("%22", '"').replace("%3B", ";")))
        shown = ([place.page_id or ""], [place.scan]) if place else ([], [])
        for name, data in (path, hocr), (f"{stem}.txt", text):
            yield Entry(name, old.places[0].document, *shown, None, digest_of(data))


def _text_of(hocr: Element) -> str:
    blocks = (
        "".join(
            " ".join(word.text or "" for word in line) + "\n"
            for line in _of_class(block, "ocr_line")
        )
        for block in _of_class(hocr, "ocr_carea")
    )
    return "\n".join(_FALSE_SPACE.sub("", block) for block in blocks if block)


def _of_class(root: Element, name: str) -> Iterator[Element]:
    return root.iterfind(f".//*[@class='{name}']")


def _transcript(out: Destination, scan: str) -> Transcript | None:
    if not (kept := _load(out, f"{OLD_TEXTS}/{scan[-2:]}/{scan}{_RECORD_ENDING}")):
        return None
    lines = (
        TextLine(**line | {"words": tuple(TextWord(**word) for word in line["words"])})
        for line in kept["lines"]
    )
    return Transcript(kept["key"], tuple(lines), kept["labels"])


def _load(out: Destination, path: str) -> Any:
    """A file that a killed run has cut short counts as absent."""
    with suppress(EOFError, gzip.BadGzipFile, zlib.error, ValueError):
        return json.loads(gzip.decompress(out.read(path) or b""))
    return None
