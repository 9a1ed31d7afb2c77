"""The record of what a history's index and output folder must have, and the checks against it."""

import io
import re
from collections import defaultdict

import pyarrow.parquet as pq
import pypdfium2

from scriptid.exports.folder.destination import DRAFT
from tests.scribes import SCRIBES

WORD = re.compile(r"(press|quill|pen)-([0-9a-f]{8})")  # an engine's name, and a scan's


class Expected:
    """The text and the files that a library must have."""

    def __init__(self, library):
        self.library = library
        self.indexed = {}  # each page's scan, by the stem of its files
        self.pruned = set()  # the names of scans
        self.people = {}  # the bytes of each file that a person made, by its path
        self.hands = {}  # for each book, or None for all, the engine last named for handwriting
        self.read_by = defaultdict(set)  # the engines whose text of each scan a whole run has seen

    def note_index_run(self, indexed, pruned):
        """Note the scans that the index has now, by their stems, and those that it has deleted."""
        self.indexed = indexed
        self.pruned -= {scan.name for scan in indexed.values()}
        for scan in pruned:
            self.pruned.add(scan.name)
            self.read_by.pop(scan.name, None)

    def check_any_run(self):
        """Check that people's files are untouched and no page was read twice, after any run."""
        out = self.library.out
        for name, data in self.people.items():
            assert (out / name).read_bytes() == data, name
        for engine, scribe in SCRIBES.items():
            again = {name for name in scribe.pages if engine in self.read_by[name]}
            # A page that is partly handwritten is read as a whole for another set of engines.
            kinds = {scan.kind for scan in self.indexed.values() if scan.name in again}
            assert engine == "press" or not again, (engine, again)
            assert "print" not in kinds, again

    def check_whole_run(self, formats, done, only):
        """Check what must hold after a full run over the paths that start with `only`."""
        library = self.library
        files = {name: data for name, data in library.files().items() if name not in self.people}
        stored = library.stored_words()
        for stem, scan in self.indexed.items():
            assert {f"{engine}-{scan.name}" for engine in self.read_by[scan.name]} <= stored, scan
            if not stem.startswith(only):
                continue
            by_hand = self._handwriting_engines(stem, scan, stored)
            self.read_by[scan.name] |= by_hand | ({"press"} if scan.kind != "hand" else set())
            if scan.kind == "hand" and not by_hand:
                continue  # it has no text
            if formats is None or "txt" in formats:
                assert f"{stem}.txt" in files or f"{stem}.txt" in done.left_alone, stem
            for name, data in files.items():
                if name.startswith(f"{stem}."):
                    _check_page_file(name, data, scan, by_hand)
        self._check_places(files, only)

    def _handwriting_engines(self, stem, scan, stored):
        """Return the engines of which one must have given the text of a page's handwriting."""
        if scan.kind == "print":
            return set()
        hands = self.hands.get(stem.partition("/")[0], self.hands[None])
        if hands != "nobody":
            return {hands}
        return {engine for engine in ("quill", "pen") if f"{engine}-{scan.name}" in stored}

    def _check_places(self, files, only):
        """Check that no text is under another page's name, of a pruned scan, or left waiting."""
        places = {scan.name: stem for stem, scan in self.indexed.items()}
        for name, data in files.items():
            book = name.rpartition("/")[0]
            is_in_live_book = book in self._live_books(only)
            assert not (DRAFT in name and is_in_live_book), name
            for _, page in _words(name, data):
                assert page not in self.pruned, name
                if name.endswith(".pdf") and is_in_live_book:
                    assert places[page].rpartition("/")[0] == book, name
                elif page in places and not only and not name.endswith(".pdf"):
                    assert name.startswith(places[page]), name
        for file in (self.library.out / ".scriptid%").glob("transcripts/*.parquet"):
            pending = {page for _, page in WORD.findall(str(pq.read_table(file).to_pylist()))}
            assert not pending & (self.pruned | places.keys())

    def _live_books(self, only):
        """Return the books that have pages, of those whose path starts with `only`."""
        return {stem.rpartition("/")[0] for stem in self.indexed if stem.startswith(only)}

    def words_in_pdfs(self):
        """Return the words in each PDF that scriptid wrote, by the PDF's path."""
        files = self.library.files()
        pdfs = (name for name in files if name.endswith(".pdf") and name not in self.people)
        return {name: _words(name, files[name]) for name in pdfs}

    def check_pdfs_keep(self, before):
        """Check that no PDF has lost the text of a page since `words_in_pdfs` gave `before`."""
        for name, words in self.words_in_pdfs().items():
            assert name not in before or not _lost_pages(before[name], words, self.indexed), name


def _check_page_file(name, data, scan, by_hand):
    """Check that a file has only this scan's text, from `press` and one engine of `by_hand`."""
    words = _words(name, data)
    engines = {engine for engine, _ in words}
    assert {page for _, page in words} == {scan.name}, name
    assert ("press" in engines) == (scan.kind != "hand"), name
    handwriting_engines = engines - {"press"}
    assert handwriting_engines <= by_hand, name
    assert len(handwriting_engines) == (1 if by_hand else 0), name


def _words(name, data):
    """Return the engine and the scan of each word in a file."""
    if name.endswith(".pdf"):
        with pypdfium2.PdfDocument(io.BytesIO(data)) as pdf:
            return set(WORD.findall(" ".join(p.get_textpage().get_text_range() for p in pdf)))
    return set(WORD.findall(data.decode(errors="replace")))


def _lost_pages(before, after, indexed):
    """Return the scans of a book that its PDF had text of, and has none of now."""
    lost = {page for _, page in before} - {page for _, page in after}
    kept = {page for _, page in after}
    books = {stem.rpartition("/")[0] for stem, scan in indexed.items() if scan.name in kept}
    return [
        scan
        for stem, scan in indexed.items()
        if scan.name in lost and stem.rpartition("/")[0] in books
    ]
