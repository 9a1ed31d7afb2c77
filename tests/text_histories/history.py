"""Chooses the steps of one history at random, and has each of them checked."""

import random
import shutil
from contextlib import contextmanager, nullcontext
from copy import deepcopy

from tests.here import files_in
from tests.scribes import SCRIBES, Library
from tests.text_histories import troubles
from tests.text_histories.books import EDITS, Books
from tests.text_histories.expected import Expected

TROUBLES = ["kill", "kill", "kill", "full disk", "book away", "engine", "read-only"]
FORMATS = [None, "txt", "txt,pdf", "alto", "txt,hocr,page"]


class History:
    """One library, with its books and the record of what it must have."""

    def __init__(self, folder, seed):
        self.library = Library(folder)
        self.chance = random.Random(seed)
        self.books = Books(self.chance)
        self.expected = Expected(self.library)
        self.log = []  # shown if the history fails
        self.has_unsure_options = False  # a run that was given some may not have stored them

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
                self.books.edit(edit)
                self.log.append((edit, str(self.books.by_name)))
            self._index(prune=chance.random() < 0.3)
        hands = chance.choice([None, None, None, "quill", "pen", "nobody"])
        if chance.random() < 0.6:
            self._read_in_trouble(chance.choice(TROUBLES), hands)
        else:
            self._read_whole(hands)
        if chance.random() < 0.2:
            with self._trouble("kill") if chance.random() < 0.5 else nullcontext():
                self.log.append("export")
                self.library.export("alto", format="alto")

    def _index(self, prune=False):
        """Write the archive afresh from the books, and index it."""
        indexed = self.books.write(self.library)
        self.log.append(("index", prune))
        self.library.update(prune=prune)
        self.expected.note_index_run(indexed, pruned=self.books.deleted if prune else ())

    def _edit_by_hand(self):
        """Edit a file, type a transcription, add a note, or delete a file of one's own."""
        out = self.library.out
        people = self.expected.people
        names = [*files_in(out), *(f"{stem}.txt" for stem in self.expected.indexed), "a/notes.txt"]
        name = self.chance.choice(names)
        if name in people:
            del people[name]
            (out / name).unlink()
        else:
            before = (out / name).read_bytes() if (out / name).exists() else b""
            keeps_size = self.chance.random() < 0.5 and len(before) > 1
            start = before[:-1] if keeps_size else before + self.chance.randbytes(4)
            people[name] = start + b"\1"
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (out / name).write_bytes(people[name])
        self.log.append(("edit by hand", name, name in people))

    def _read(self, hands, **options):
        self.log.append(("ocr", hands, options))
        for scribe in SCRIBES.values():
            scribe.pages.clear()
        try:
            return self.library.read(hands, **options)
        finally:
            self.expected.check_any_run()

    def _read_whole(self, hands):
        """Run `ocr` to the end with random options, check the text, and return its formats."""
        expected = self.expected
        if self.has_unsure_options:
            hands = hands or expected.hands[None]
        document = None
        if hands and expected.hands and not self.has_unsure_options and self.chance.random() < 0.3:
            document = self.chance.choice(self.books.with_pages())
            document = "/b" if document == "b" else None
        formats = self.chance.choice(FORMATS)
        done = self._read(hands, format=formats, document=document)
        if hands:
            expected.hands = expected.hands | {"b": hands} if document else {None: hands}
            self.has_unsure_options = False
        assert (done.pages_failed, done.not_stored) == (0, None)
        expected.check_whole_run(formats, done, only="b/" if document else "")
        return formats

    def _read_in_trouble(self, trouble, hands):
        """Run `ocr` in trouble, and check that no PDF has lost the text of a page."""
        self.log.append(trouble)
        self.has_unsure_options |= bool(hands)
        before = self.expected.words_in_pdfs()
        with self._trouble(trouble):
            self._read(hands, format=self.chance.choice(FORMATS))
        self.expected.check_pdfs_keep(before)

    def _trouble(self, name):
        """Return the context in which a run meets one of `TROUBLES`, with random details."""
        chance = self.chance
        if name == "kill":
            return troubles.kill(writes_left=chance.randint(0, 25))
        if name == "full disk":
            return troubles.full_disk(files_that_fit=chance.randint(0, 20))
        if name == "book away":
            return troubles.book_away(self.library, chance.choice(self.books.with_pages()))
        if name == "engine":
            scribe = SCRIBES[chance.choice(["quill", "pen"])]
            return troubles.unwell_engine(scribe, chance.choice(["absent", "failing"]))
        return troubles.read_only_index()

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
