"""The books of a history's archive, and the random edits that are made to them."""

import shutil

from tests.scribes import Scan

NAMES = ["a", "b", "a/c"]
# Each edit is the method `_NAME`.
EDITS = ["add", "insert", "rename", "swap", "rescan", "delete", "restore", "drop_book"]


class Books:
    """Lists of scans by their folders' names, and the scans that have been taken out of them."""

    def __init__(self, chance):
        self.chance = chance
        self.by_name = {
            "a": [self._scan() for _ in range(3)],
            "b": [self._scan() for _ in range(2)],
        }
        self.deleted = []

    def with_pages(self):
        """Return the names of the books that are not empty."""
        return [name for name, book in self.by_name.items() if book]

    def edit(self, kind):
        """Make one of `EDITS` in a random book."""
        getattr(self, f"_{kind}")(self.by_name.setdefault(self.chance.choice(NAMES), []))

    def write(self, library):
        """Write the archive afresh, and return each page's scan by the stem of its output files."""
        if not self.with_pages():
            self._add(self.by_name["a"])
        shutil.rmtree(library.archive, ignore_errors=True)
        scans = {}
        for name, book in self.by_name.items():
            for number, scan in enumerate(book, 1):
                library.add(f"{name}/{number}.png", scan)
                scans[f"{name}/{number:04}"] = scan
        (library.archive / "notes.txt").touch()
        return scans

    def _scan(self):
        return Scan(self.chance.choice(["print", "hand", "mixed"]), self.chance)

    def _add(self, book):
        book.append(self._scan())

    def _insert(self, book):
        book.insert(0, self._scan())

    def _rename(self, book):
        if not self.by_name.get(name := self.chance.choice(NAMES)):
            self.by_name[name] = book[:]
            book.clear()

    def _swap(self, book):
        other = self.by_name.get(self.chance.choice(NAMES))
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
