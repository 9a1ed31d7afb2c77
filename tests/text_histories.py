"""Plays random histories of an archive and its text, and checks that no text is lost or misplaced.

A history has edits to the archive, files that a person edits or adds in the output folder, runs of
`ocr` with and without options, exports, outages, full disks, and kills.
"""

import errno
import io
import os
import random
import re
import shutil
from collections import defaultdict
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from copy import deepcopy
from unittest.mock import patch

import pyarrow.parquet as pq
import pypdfium2

from scriptid.errors import FatalError
from scriptid.exports.folder.destination import DRAFT, Destination
from scriptid.storage.store import Store
from tests.here import files_in
from tests.histories import Killed
from tests.scribes import SCRIBES, Library, Scan, scribes

BOOKS = ["a", "b", "a/c"]
# Each edit is the method `_NAME`.
EDITS = ["add", "insert", "rename", "swap", "rescan", "delete", "restore", "drop_book"]
TROUBLES = ["kill", "kill", "kill", "full disk", "book away", "engine", "read-only"]
FORMATS = [None, "txt", "txt,pdf", "alto", "txt,hocr,page"]
WORD = re.compile(r"(press|quill|pen)-([0-9a-f]{8})")  # an engine's name, and a scan's


class History:
    """One library, with a record of the text and the files that it must have."""

    def __init__(self, folder, seed):
        self.library = Library(folder)
        self.chance = random.Random(seed)
        self.log = []
        self.books = {"a": [self._scan() for _ in range(3)], "b": [self._scan() for _ in range(2)]}
        self.deleted = []
        self.pruned = set()  # the names of scans
        self.people = {}  # the bytes of each file that a person made, by its path
        self.hands = {}  # for each book, or None for all, the engine last named for handwriting
        self.has_unsure_options = False  # a run that was given some may not have stored them
        self.read_by = defaultdict(set)  # the engines whose text of each scan a whole run has seen
        self.indexed = {}  # each page's scan, by the stem of its files

    def play(self, rounds, endings):
        """Raises AssertionError, with the history, if text is ever lost or in the wrong place.

        The last round is played in several ways from one state, since most of a history's time
        would otherwise go into getting there.
        """
        folder = self.library.folder
        with self._explained():
            self._index()
            self._read_whole(self.chance.choice(["quill", "nobody"]))
            for _ in range(rounds - 1):
                self._round()
        saved = shutil.copytree(folder, folder.with_name("saved"))
        for number in range(endings):
            if number:
                shutil.rmtree(folder)
                shutil.copytree(saved, folder)
            ending = deepcopy(self)
            ending.chance.seed(f"{self.chance.random()} {number}")
            with ending._explained():
                ending._round()
                ending._finish()

    @contextmanager
    def _explained(self):
        """Add the history so far to any error in the block."""
        try:
            yield
        except Exception as error:
            error.add_note("\n".join(map(str, self.log)))
            raise

    def _round(self):
        """Perhaps edit a file and the archive, then run `ocr`, and perhaps export."""
        chance = self.chance
        if chance.random() < 0.6:
            self._edit_by_hand()
        if chance.random() < 0.8:
            for edit in chance.choices(EDITS, k=chance.randint(1, 3)):
                getattr(self, f"_{edit}")(self.books.setdefault(chance.choice(BOOKS), []))
                self.log.append((edit, str(self.books)))
            self._index(prune=chance.random() < 0.3)
        hands = chance.choice([None, None, None, "quill", "pen", "nobody"])
        if chance.random() < 0.6:
            self._read_in_trouble(chance.choice(TROUBLES), hands)
        else:
            self._read_whole(hands)
        if chance.random() < 0.2:
            with self._kill() if chance.random() < 0.5 else nullcontext():
                self.log.append("export")
                self.library.export("alto", format="alto")

    def _scan(self):
        return Scan(self.chance.choice(["print", "hand", "mixed"]), self.chance)

    def _add(self, book):
        book.append(self._scan())

    def _insert(self, book):
        book.insert(0, self._scan())

    def _rename(self, book):
        if not self.books.get(name := self.chance.choice(BOOKS)):
            self.books[name] = book[:]
            book.clear()

    def _swap(self, book):
        other = self.books.get(self.chance.choice(BOOKS))
        if book and other:
            book[0], other[-1] = other[-1], book[0]

    def _rescan(self, book):
        if book:
            number = self.chance.randrange(len(book))
            self.deleted.append(book[number])
            book[number] = self._scan()

    def _delete(self, book):
        if book:
            self.deleted.append(book.pop(self.chance.randrange(len(book))))

    def _drop_book(self, book):
        self.deleted += book
        book.clear()

    def _restore(self, book):
        if self.deleted:
            book.append(self.deleted.pop())

    def _index(self, prune=False):
        """Write the archive afresh from `books`, and index it."""
        library = self.library
        if not any(self.books.values()):
            self._add(self.books["a"])
        shutil.rmtree(library.archive, ignore_errors=True)
        self.indexed = {}
        for name, book in self.books.items():
            for number, scan in enumerate(book, 1):
                library.add(f"{name}/{number}.png", scan)
                self.indexed[f"{name}/{number:04}"] = scan
        (library.archive / "notes.txt").touch()
        self.log.append(("index", prune))
        library.update(prune=prune)
        self.pruned -= {scan.name for scan in self.indexed.values()}
        for scan in self.deleted if prune else ():
            self.pruned.add(scan.name)
            self.read_by.pop(scan.name, None)

    def _edit_by_hand(self):
        """Edit a file, type a transcription, add a note, or delete a file of one's own."""
        out = self.library.out
        names = [*files_in(out), *(f"{stem}.txt" for stem in self.indexed), "a/notes.txt"]
        name = self.chance.choice(names)
        if name in self.people:
            del self.people[name]
            (out / name).unlink()
        else:
            before = (out / name).read_bytes() if (out / name).exists() else b""
            keeps_size = self.chance.random() < 0.5 and len(before) > 1
            start = before[:-1] if keeps_size else before + self.chance.randbytes(4)
            self.people[name] = start + b"\1"
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(self.people[name])
        self.log.append(("edit by hand", name, name in self.people))

    def _read(self, hands, **options):
        self.log.append(("ocr", hands, options))
        for scribe in SCRIBES.values():
            scribe.pages.clear()
        try:
            return self.library.read(hands, **options)
        finally:
            self._check_always()

    def _read_whole(self, hands):
        """Run `ocr` to the end with random options, check the text, and return its formats."""
        if self.has_unsure_options:
            hands = hands or self.hands[None]
        document = None
        if hands and self.hands and not self.has_unsure_options and self.chance.random() < 0.3:
            document = self.chance.choice([name for name, book in self.books.items() if book])
            document = "/b" if document == "b" else None
        formats = self.chance.choice(FORMATS)
        done = self._read(hands, format=formats, document=document)
        if hands:
            self.hands = self.hands | {"b": hands} if document else {None: hands}
            self.has_unsure_options = False
        assert (done.pages_failed, done.not_stored) == (0, None)
        self._check_text(formats, done, only="b/" if document else "")
        return formats

    def _read_in_trouble(self, trouble, hands):
        """Run `ocr` in trouble, and check that no PDF has lost the text of a page."""
        self.log.append(trouble)
        self.has_unsure_options |= bool(hands)
        with ExitStack() as stack:
            if trouble == "kill":
                stack.enter_context(self._kill())
            elif trouble == "full disk":
                stack.enter_context(self._full_disk())
            elif trouble == "book away":
                stack.enter_context(self._book_away())
            elif trouble == "engine":
                scribe = SCRIBES[self.chance.choice(["quill", "pen"])]
                scribe.mood = self.chance.choice(["absent", "failing"])
                stack.callback(setattr, scribe, "mood", "well")
                stack.enter_context(_ignoring_error("Nothing that is installed"))
            else:
                stack.enter_context(patch.object(Store, "replace", side_effect=FatalError("no")))
            before = self._pdf_pages()
            self._read(hands, format=self.chance.choice(FORMATS))
        for name, text in self._pdf_pages().items():
            assert name not in before or not _lost_pages(before[name], text, self.indexed), name

    @contextmanager
    def _kill(self):
        """Kill the run in the block after a random number of writes, leaving a draft behind."""
        writes_left = self.chance.randint(0, 25)

        def dying(method):
            def call(place, name, *arguments, **options):
                nonlocal writes_left
                if name != "lock.json":  # this process lives on, and must let go of that
                    writes_left -= 1
                if writes_left == -1 and method is Destination.write and "/" in name:
                    with suppress(OSError):
                        folder = f"{place.url}/{name.rpartition('/')[0]}"
                        os.close(os.open(f"{folder}/{DRAFT}0", os.O_CREAT))
                if writes_left < 0 and name != "lock.json":
                    raise Killed
                return method(place, name, *arguments, **options)

            return call

        with ExitStack() as stack, suppress(Killed):
            for owner, name in (Destination, "write"), (Destination, "delete"), (Store, "replace"):
                stack.enter_context(patch.object(owner, name, dying(getattr(owner, name))))
            yield

    @contextmanager
    def _full_disk(self):
        room = iter(range(self.chance.randint(0, 20)))

        def sync(_):
            if next(room, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        with (
            patch("scriptid.exports.folder.destination.os.fsync", sync),
            _ignoring_error("is full"),
        ):
            yield

    @contextmanager
    def _book_away(self):
        name = self.chance.choice([name for name, book in self.books.items() if book])
        away = (self.library.archive / name).rename(self.library.folder / "away")
        yield
        away.rename(self.library.archive / name)

    def _check_always(self):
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

    def _check_text(self, formats, done, only):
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
        return {name for name, book in self.books.items() if book and f"{name}/".startswith(only)}

    def _pdf_pages(self):
        """Return the words in each PDF that scriptid wrote, by the PDF's path."""
        files = self.library.files()
        pdfs = (name for name in files if name.endswith(".pdf") and name not in self.people)
        return {name: _words(name, files[name]) for name in pdfs}

    def _finish(self):
        """Check that a second run changes nothing, and that the export equals a fresh one."""
        library = self.library
        formats = self._read_whole(None)
        before = library.files()
        done = self._read(None, format=formats)
        assert (done.pages_read, done.files_deleted, library.files()) == (0, 0, before)

        if not (library.folder / "alto").exists():
            return
        assert library.export("alto", format="alto").left_alone == []
        library.export("fresh", format="alto")
        exported, fresh = (files_in(library.folder / name) for name in ("alto", "fresh"))
        for name, file in fresh.items():
            assert exported[name].read_bytes() == file.read_bytes(), name


class _WithoutSync:
    """The `os` module with an `fsync` that does nothing, which saves waiting for the disk."""

    def __getattr__(self, name):
        return (lambda _: None) if name == "fsync" else getattr(os, name)


@contextmanager
def _ignoring_error(message):
    """Ignore an error in the block if it has this in its message."""
    try:
        yield
    except Exception as error:
        if message not in str(error):
            raise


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


def play(folder, seed, rounds, endings=1):
    """Play one history, with shards so small that there are several."""
    with (
        scribes(folder / "engines"),
        patch("scriptid.index.shards.SHARD_PAGES", 4),
        patch("scriptid.execution.executor.PAUSE", 0),
        patch("scriptid.execution.pool.POLL", 0.01),
        patch("scriptid.storage.store.os", _WithoutSync()),
        patch("scriptid.exports.folder.destination.os", _WithoutSync()),
    ):
        History(folder / "library", seed).play(rounds, endings)
