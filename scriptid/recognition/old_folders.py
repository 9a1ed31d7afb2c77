"""Takes over an OUT of release 0.1 or 0.2, which kept no hashes of their files.

A file is entered in the ledger only if what those releases did keep shows it to be unchanged. The
others are left alone from then on. The old records go last, so a killed upgrade starts again.
"""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

from scriptid.archive import Archive
from scriptid.errors import FatalError
from scriptid.exports.folder.destination import Destination, digest_of
from scriptid.exports.folder.ledger import Entry, Ledger
from scriptid.exports.folder.ownership import OLD_TEXTS
from scriptid.exports.folder.pending import PendingTranscripts
from scriptid.exports.paths import folder_of
from scriptid.exports.target import Target
from scriptid.index import sql
from scriptid.index.scans import pruned, removed_sql, shown_sql
from scriptid.index.text.rows import to_rows
from scriptid.jobs import Run
from scriptid.recognition import old_files
from scriptid.storage.names import OLD_MARK, OWN_FOLDER
from scriptid.transcripts import TextLine, TextWord, Transcript

OLD_RECORDS = f"{OWN_FOLDER}/files"
_RECORD_ENDING = ".json.gz"


class ScanPlace(NamedTuple):
    """Where the index has or had a scan."""

    scan: str
    document: str
    page: int
    source: str
    page_id: str | None
    shard: int | None


@dataclass(frozen=True)
class OldFolder:
    """One folder of OUT, with what the index knows of the documents whose files it may hold."""

    prefix: str
    places: Sequence[ScanPlace]

    def page_ids(self, stem: str, scans: Sequence[str]) -> list[str]:
        """Return the page of each scan in the file `stem`, or an empty string if it has gone.

        A scan that no page shows any more belongs to the page with its number.
        """
        name = stem.rpartition("/")[2]
        first_number = int(name) if name.isdecimal() else 1  # a PDF has all its document's pages
        return [
            self._by_scan.get(scan) or self._by_number.get(number) or ""
            for number, scan in enumerate(scans, first_number)
        ]

    @cached_property
    def _by_scan(self) -> dict[str, str]:
        return {place.scan: place.page_id for place in self.places if place.page_id}

    @cached_property
    def _by_number(self) -> dict[int, str]:
        return {place.page: place.page_id for place in self.places if place.page_id}


def upgrade_folder(run: Run, target: Target) -> None:
    """Take over OUT if an earlier release wrote it, and then delete that release's records."""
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


def _places(target: Target) -> Iterator[ScanPlace]:
    """Yield the places of pruned, removed and present scans. Only the last have page ids."""
    store = target.store
    with sql.connect(store) as database:
        database.register("pruned", pruned(store))
        rows = database.sql(f"""
            SELECT scan, document, page, source, NULL AS page_id, NULL AS shard FROM pruned
            UNION ALL BY NAME SELECT scan, document, page, source FROM {removed_sql(store)}
            UNION ALL BY NAME
            SELECT scan, document, page, source, page_id, shard FROM {shown_sql(store)}
            ORDER BY shard NULLS FIRST
        """)
        yield from map(ScanPlace._make, rows.fetchall())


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
        # The text of a scan that has no page any more goes to its document's first shard.
        homes = {scan: min(shards, default=0) for entry in entries for scan in entry.scans}
        homes |= {place.scan: place.shard for place in old.places if place.shard is not None}
        for scan, shard in homes.items():
            if (transcript := _transcript(out, scan)) and transcript.lines:
                texts[shard].append((scan, transcript))
        for shard, own in texts.items():
            PendingTranscripts(out, target.store).add(shard, to_rows(own))
        yield None


def _of_second_release(out: Destination, old: OldFolder) -> Iterator[Entry]:
    """Yield the unchanged files of release 0.2, which recorded their sizes and kept their text."""
    versions = out.versions(old.prefix)
    for path, recorded_at in out.versions(f"{OLD_RECORDS}/{old.prefix}").items():
        if not path.endswith(_RECORD_ENDING) or not (record := _load(out, path)):
            continue
        stem = path.removeprefix(f"{OLD_RECORDS}/").removesuffix(_RECORD_ENDING)
        scans = record["scans"]
        page_ids = old.page_ids(stem, scans)
        transcript = _transcript(out, scans[0])
        for suffix, size in record["sizes"].items():
            name = f"{stem}.{suffix}"
            if name not in versions:
                continue
            # On a disk a version is a time in nanoseconds. A file was recorded once it was written.
            is_older = out.is_local and versions[name] <= recorded_at + 10**9
            data = out.read(name) or b""
            if suffix == "pdf":
                is_unchanged = old_files.is_unchanged_pdf(data, is_older)
            elif size is None:  # a picture
                is_unchanged = is_older
            elif transcript and len(data) == size:
                is_unchanged = old_files.has_only_text_of(transcript, data, suffix)
            else:
                is_unchanged = False
            if is_unchanged:
                yield Entry(name, record["document"], page_ids, scans, None, digest_of(data))


def _of_first_release(out: Destination, old: OldFolder, archive: Archive) -> Iterator[Entry]:
    """Yield the unchanged text and hOCR files of release 0.1, which recorded nothing."""
    if not old.places:
        return
    recorded = out.versions(f"{OLD_RECORDS}/{old.prefix}")
    places = {(place.page, archive.url_of(place.source)): place for place in old.places}
    for path in out.versions(old.prefix):
        stem = path.removesuffix(".hocr")
        if stem == path or f"{OLD_RECORDS}/{stem}{_RECORD_ENDING}" in recorded:
            continue
        hocr = out.read(path) or b""
        text = out.read(f"{stem}.txt")
        if text is None or not (page := old_files.page_of_unchanged_pair(hocr, text)):
            continue
        place = places.get(page)
        page_ids = [place.page_id or ""] if place else []
        scans = [place.scan] if place else []
        for name, data in (path, hocr), (f"{stem}.txt", text):
            yield Entry(name, old.places[0].document, page_ids, scans, None, digest_of(data))


def _transcript(out: Destination, scan: str) -> Transcript | None:
    """Return the text that release 0.2 kept for a scan."""
    if not (kept := _load(out, f"{OLD_TEXTS}/{scan[-2:]}/{scan}{_RECORD_ENDING}")):
        return None
    lines = (
        TextLine(**line | {"words": tuple(TextWord(**word) for word in line["words"])})
        for line in kept["lines"]
    )
    return Transcript(kept["key"], tuple(lines), kept["labels"])


def _load(out: Destination, path: str) -> Any:
    """Return a file of compressed JSON, or None if it is absent or was cut short by a kill."""
    with suppress(EOFError, gzip.BadGzipFile, zlib.error, ValueError):
        return json.loads(gzip.decompress(out.read(path) or b""))
    return None
