"""OUT: the pages' files, and the records in `.scriptid` of whose text each file holds."""

import gzip
import json
import posixpath
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from scriptid.errors import ScriptidError
from scriptid.records import fields_of
from scriptid.storage import OutputFolder
from scriptid.transcripts import TextLine, TextWord, Transcript

MARK = "scriptid-ocr.txt"  # names the index whose text a folder holds
# An index skips a hidden folder, and no document's name gives a lone percent sign.
RECORDS, TEXTS, HAS_PDFS = (f".scriptid%/{name}" for name in ("files", "texts", "has-pdfs"))
# The suffixes of a page's files, by format
SUFFIXES = {"txt": "txt", "hocr": "hocr", "alto": "alto.xml", "page": "page.xml"}


@dataclass(frozen=True)
class Record:
    """What the files of one stem show. It is written before them, so none is ever without one."""

    document: str
    scans: list[str]  # one for a page, and all of its document's for a PDF
    stamp: str  # changes with anything that the files say
    sizes: dict[str, int | None] = field(default_factory=dict)  # of each file, by its suffix


class TextFolder(OutputFolder):
    def require_own(self, index: str) -> None:
        self.require_empty(unless=MARK)
        if (owner := self.read(MARK)) not in (None, index.encode()):
            raise ScriptidError(
                f"{self.root} holds the text of {owner.decode()}. Name a new folder."
            )

    def record(self, stem: str) -> Record | None:
        fields = self._load(f"{RECORDS}/{stem}.json.gz")
        return fields and Record(**fields)

    def stems(self) -> Iterator[str]:
        """Yield every stem that has a record."""
        top = f"{self.root}/{RECORDS}"
        for folder, _, names in self.fs.walk(top):
            for name in names:
                yield posixpath.relpath(f"{folder}/{name}", top).removesuffix(".json.gz")

    def whole_files(self, stem: str, record: Record) -> set[str]:
        """Return the suffixes of the record's files that are there, and not cut short."""
        whole = set()
        for suffix, size in record.sizes.items():
            self.fs.invalidate_cache(path := f"{self.root}/{stem}.{suffix}")
            with suppress(FileNotFoundError):
                if size in (self.fs.size(path), None):
                    whole.add(suffix)
        return whole

    def write_files(self, stem: str, record: Record, files: Mapping[str, bytes]) -> None:
        self._save(f"{RECORDS}/{stem}.json.gz", asdict(record))
        for suffix, data in files.items():
            self.write(f"{stem}.{suffix}", data)

    def clear(self, stem: str, record: Record | None) -> None:
        """Delete a stem's files. Release 0.1 wrote text and hOCR, and kept no records."""
        suffixes = record.sizes if record else ("txt", "hocr")
        for name in [*(f"{stem}.{suffix}" for suffix in suffixes), f"{RECORDS}/{stem}.json.gz"]:
            with suppress(FileNotFoundError):
                self.fs.rm_file(f"{self.root}/{name}")

    def transcript(self, scan: str) -> tuple[Transcript | None, str | None]:
        """Return the text that is kept for a scan, and the name of the run that read it."""
        if not (kept := self._load(_text_name(scan))):
            return None, None
        lines = (
            TextLine(**line | {"words": tuple(TextWord(**word) for word in line["words"])})
            for line in kept["lines"]
        )
        return Transcript(kept["key"], tuple(lines), kept["labels"]), kept["run"]

    def keep(self, scan: str, transcript: Transcript, run: str | None) -> None:
        """Keep a scan's text, so that it is never read twice even if the index cannot take it."""
        lines = [fields_of(n) | {"words": [w._asdict() for w in n.words]} for n in transcript.lines]
        self._save(_text_name(scan), fields_of(transcript) | {"run": run, "lines": lines})

    def _load(self, name: str) -> Any:
        """A file that a killed run has cut short counts as absent."""
        with suppress(EOFError, gzip.BadGzipFile, zlib.error, ValueError):
            return json.loads(gzip.decompress(self.read(name) or b""))
        return None

    def _save(self, name: str, fields: dict[str, Any]) -> None:
        self.write(name, gzip.compress(json.dumps(fields, default=fields_of).encode(), 1))


def _text_name(scan: str) -> str:
    return f"{TEXTS}/{scan[-2:]}/{scan}.json.gz"
