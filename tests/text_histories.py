"""Random histories of an archive, its text and its OUT, beside a plain model of what must remain.

A history has edits to the archive, files that a person edits or adds in OUT, runs of `ocr` with
and without options, exports, outages of scans, engines and the index, full disks, and kills.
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
from tests.scribes import SCRIBES, Library, Scan, scribes

BOOKS = ["a", "b", "a/c"]
EDITS = ["add", "insert", "rename", "swap", "rescan", "delete", "restore", "drop_book"]
TROUBLES = ["kill", "kill", "kill", "full disk", "book away", "engine", "read-only"]
FORMATS = [None, "txt", "txt,pdf", "alto", "txt,hocr,page"]
WORD = re.compile(r"(press|quill|pen)-([0-9a-f]{8})")


class Killed(BaseException):
    """Stands for kill -9: nothing more is written once it has been raised."""


class History:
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
        try:
            yield
        except Exception as error:
            error.add_note("\n".join(map(str, self.log)))
            raise

    def _round(self):
        chance = self.chance
        if chance.random() < 0.6:
            self._meddle()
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
            self.deleted.append(book[number := self.chance.randrange(len(book))])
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

    def _meddle(self):
        """Edit a file, type a transcription, add a note, or delete a file of one's own."""
        out = self.library.out
        names = [*files_in(out), *(f"{stem}.txt" for stem in self.indexed), "a/notes.txt"]
        name = self.chance.choice(names)
        if name in self.people:
            del self.people[name]
            (out / name).unlink()
        else:
            before = (out / name).read_bytes() if (out / name).exists() else b""
            same_size = self.chance.random() < 0.5 and before[:-1]
            self.people[name] = (same_size or before + self.chance.randbytes(4)) + b"\1"
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(self.people[name])
        self.log.append(("meddle", name, name in self.people))

    def _read(self, hands, **options):
        self.log.append(("ocr", hands, options))
        for scribe in SCRIBES.values():
            scribe.pages.clear()
        try:
            return self.library.read(hands, **options)
        finally:
            self._check_always()

    def _read_whole(self, hands):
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
                stack.enter_context(_refusal("Nothing that is installed"))
            else:
                stack.enter_context(patch.object(Store, "replace", side_effect=FatalError("no")))
            before = self._pdf_pages()
            self._read(hands, format=self.chance.choice(FORMATS))
        for name, text in self._pdf_pages().items():
            assert name not in before or not _lost_pages(before[name], text, self.indexed), name

    @contextmanager
    def _kill(self):
        left = [self.chance.randint(0, 25)]

        def dying(method):
            def call(place, name, *arguments, **options):
                left[0] -= name != "lock.json"  # this process lives on, and must let go of that
                if left[0] == -1 and method is Destination.write and "/" in name:
                    with suppress(OSError):
                        folder = f"{place.url}/{name.rpartition('/')[0]}"
                        os.close(os.open(f"{folder}/{DRAFT}0", os.O_CREAT))
                if left[0] < 0 and name != "lock.json":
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

        with patch("scriptid.exports.folder.destination.os.fsync", sync), _refusal("is full"):
            yield

    @contextmanager
    def _book_away(self):
        name = self.chance.choice([name for name, book in self.books.items() if book])
        away = (self.library.archive / name).rename(self.library.folder / "away")
        yield
        away.rename(self.library.archive / name)

    def _check_always(self):
        """What must hold after any run, however it ended."""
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
        """What must hold after a whole run."""
        library = self.library
        files = {name: data for name, data in library.files().items() if name not in self.people}
        stored = library.stored_words()
        for stem, scan in self.indexed.items():
            assert {f"{engine}-{scan.name}" for engine in self.read_by[scan.name]} <= stored, scan
            if not stem.startswith(only):
                continue
            hands = self.hands.get(stem.partition("/")[0], self.hands[None])
            earlier = {e for e in ("quill", "pen") if f"{e}-{scan.name}" in stored}
            by_hand = set() if scan.kind == "print" else earlier if hands == "nobody" else {hands}
            self.read_by[scan.name] |= by_hand | ({"press"} if scan.kind != "hand" else set())
            has_text = scan.kind != "hand" or by_hand
            if has_text and (formats is None or "txt" in formats):
                assert f"{stem}.txt" in files or f"{stem}.txt" in done.left_alone, stem
            for name in [name for name in files if name.startswith(f"{stem}.")] if has_text else ():
                engines = {engine for engine, _ in _words(name, files[name])}
                assert {page for _, page in _words(name, files[name])} == {scan.name}, name
                assert ("press" in engines) == (scan.kind != "hand"), name
                assert len(engines & by_hand) == bool(by_hand) == len(engines - {"press"}), name

        places = {scan.name: stem for stem, scan in self.indexed.items()}
        for name, data in files.items():
            assert DRAFT not in name or name.rpartition("/")[0] not in self._live_books(only), name
            for _, page in _words(name, data):
                assert page not in self.pruned, name
                if name.endswith(".pdf") and name.rpartition("/")[0] in self._live_books(only):
                    assert places[page].rpartition("/")[0] == name.rpartition("/")[0], name
                elif page in places and not only and not name.endswith(".pdf"):
                    assert name.startswith(places[page]), name
        for file in (library.out / ".scriptid%").glob("transcripts/*.parquet"):
            pending = {page for _, page in WORD.findall(str(pq.read_table(file).to_pylist()))}
            assert not pending & (self.pruned | places.keys())

    def _live_books(self, only):
        return {name for name, book in self.books.items() if book and f"{name}/".startswith(only)}

    def _pdf_pages(self):
        files = self.library.files()
        pdfs = (name for name in files if name.endswith(".pdf") and name not in self.people)
        return {name: _words(name, files[name]) for name in pdfs}

    def _finish(self):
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
    """The `os` module, less the wait for the disk."""

    def __getattr__(self, name):
        return (lambda _: None) if name == "fsync" else getattr(os, name)


@contextmanager
def _refusal(message):
    try:
        yield
    except Exception as error:
        if message not in str(error):
            raise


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
    return [s for stem, s in indexed.items() if s.name in lost and stem.rpartition("/")[0] in books]


def play(folder, seed, rounds, endings=1):
    with (
        scribes(folder / "engines"),
        patch("scriptid.index.shards.SHARD_PAGES", 4),
        patch("scriptid.execution.executor.PAUSE", 0),
        patch("scriptid.execution.pool.POLL", 0.01),
        patch("scriptid.storage.store.os", _WithoutSync()),
        patch("scriptid.exports.folder.destination.os", _WithoutSync()),
    ):
        History(folder / "library", seed).play(rounds, endings)
