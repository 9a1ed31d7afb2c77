"""Plays random histories of an archive and its index, and checks the index after each full run.

A history edits the archive, corrects pages, switches models, and runs `index` with and without
trouble. Alongside, it keeps a simple record of what the index must then show. All files have one
size and one modification time, so only their content tells them apart.
"""

import json
import os
import random
import shutil
import zipfile
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import count
from unittest.mock import patch

import scriptid
from scriptid.errors import ScriptidError, Unavailable
from scriptid.pipeline.planning import digests, expansion
from scriptid.pipeline.stages import analysis
from scriptid.storage.store import Store
from tests.runs import contents, run_here
from tests.standin import StandIn, page

MODELS = [StandIn(name) for name in ("one", "one+Beng", "two")]
LABELS = ["Grek", "Thai", "Hebr", "Armn"]  # which no model gives here
FILE_SIZE = 120
FILE_TIME = 1_700_000_000
# Each edit is the method `_NAME`, and each trouble the method `_NAME_trouble`.
EDITS = ["add", "insert", "rename", "renumber", "swap", "rescan", "delete", "restore", "exclude"]
TROUBLES = ["kill", "kill", "link", "absence", "mount", "reading", "opening", "bug", "index"]
# The columns in which a corrected page may differ from that of a fresh index
OVERRULED = (
    "script scripts confidence direction corrected source_changed revision text_amounts".split()
)


class Killed(BaseException):
    """Stands for kill -9: nothing more is written once it has been raised."""


@dataclass(eq=False)
class Scan:
    """An image, and what the index should know of it."""

    data: bytes
    corrections: list = field(default_factory=list)  # each a time and a script
    replaces: list = field(default_factory=list)  # the scans that it is a rescan of, oldest first
    models: set = field(default_factory=set)  # that have analysed it
    is_known: bool = False  # a full run has seen it
    # A run in trouble may or may not have seen it in a place that it has left since.
    may_be_rescan: bool = False


class History:
    """One archive and its index, with the record of what that index must show."""

    def __init__(self, folder, seed):
        self.archive = folder / "scans"
        self.index = folder / "index"
        self.chance = random.Random(seed)
        self.clock = count()  # orders the corrections
        self.log = []  # shown if the history fails

        # The archive, with its scans by their paths
        self.files = {f"{book}/{n}.png": self._scan() for book in ("a", "b.zip") for n in (1, 2, 3)}
        self.files["cover.png"] = self._scan()
        self.written = {}  # what is on the disk so far
        self.deleted = []  # scans that may come back

        # The options of the next run
        self.exclude = ""
        self.model = MODELS[0]
        self.named_model = MODELS[0]  # None once the index should remember it

        # By path, as of the last full run
        self.rows = {}  # of the index's pages
        self.shown = {}  # the scan that each page has
        self.last_holder = {}  # the same, also for paths whose scan has been deleted

        self.is_troubled = False  # the last run met trouble
        self.doubtful_names = set()  # paths of which a troubled run may have seen another scan

    def play(self, rounds):
        """Raises AssertionError, with the history, if the index is ever wrong after a whole run."""
        try:
            self._run()
            for _ in range(rounds):
                self._round()
            if self.is_troubled:
                self._run()
            self._compare_with_fresh()
        except Exception as error:
            error.add_note("\n".join(map(str, self.log)))
            raise

    def _round(self):
        """Correct some pages, edit the archive, and run `index` in trouble, in full, or both."""
        chance = self.chance
        before = dict(self.files)
        if not self.is_troubled:
            self._review()
        for edit in chance.choices(EDITS, k=chance.randint(1, 3)):
            getattr(self, f"_{edit}")()
            tags = {name: scan.data[-2:].hex() for name, scan in self.files.items()}
            self.log.append((edit, self.exclude, tags))
        if chance.random() < 0.25:
            self.model = self.named_model = chance.choice(MODELS)
        if self.is_troubled:
            self.doubtful_names |= {*before, *self.files, *self.last_holder}
            for scan in (*self.files.values(), *self.deleted):
                scan.may_be_rescan |= not scan.is_known
        if chance.random() < 0.5:
            self._run_in_trouble(chance.choice(TROUBLES))
        if not self.is_troubled or chance.random() < 0.6:
            self._run(prune=chance.random() < 0.15)

    def _review(self):
        """Correct two pages, or undo their one correction."""
        for row in self.chance.sample([*self.rows.values()], min(2, len(self.rows))):
            scan = self.shown[row["source"]]
            place = (self.index, row["document"], row["page"])
            if len(scan.corrections) == 1 and not (scan.replaces or scan.may_be_rescan):
                scriptid.correct(*place, None)
                scan.corrections.clear()
            else:
                scriptid.correct(*place, script := self.chance.choice(LABELS))
                scan.corrections.append((next(self.clock), script))
            self.log.append(("review", row["source"], scan.corrections[-1:]))

    def _scan(self):
        png = page(self.chance.choice(["Deva", "Cyrl"]), self.chance.choice(["plain", "unsure"]))
        picture = png[:-16]  # without the random bytes that `page` adds, which have no seed
        return Scan(picture.ljust(FILE_SIZE - 8, b"\0") + self.chance.randbytes(8))

    def _names(self, book=None):
        """Return the paths in one book, or in all books."""
        prefix = f"{book}/" if book else ""
        return sorted(name for name in self.files if "/" in name and name.startswith(prefix))

    def _book(self):
        return self.chance.choice(["a", "b.zip", "c"])

    def _free_name(self):
        book = self._book()
        names = [f"{book}/{n}.png" for n in range(1, 30)]
        return self.chance.choice([name for name in names if name not in self.files][:3])

    def _add(self):
        self.files[self._free_name()] = self._scan()

    def _insert(self):
        self._renumber(self._scan())

    def _renumber(self, *new):
        """Number a book's pages afresh, with any new scans put in among them."""
        book = self._book()
        scans = [self.files.pop(name) for name in self._names(book)]
        at = self.chance.randint(0, len(scans))
        scans[at:at] = new
        first = self.chance.choice([1, 1, 2])
        self.files |= {f"{book}/{n}.png": scan for n, scan in enumerate(scans, first)}

    def _rename(self):
        """Rename a whole book if the chosen name is free, and else one page."""
        old, new = self._book(), self._book()
        if not self._names(new):
            for name in self._names(old):
                self.files[new + name.removeprefix(old)] = self.files.pop(name)
        elif names := self._names():
            self.files[self._free_name()] = self.files.pop(self.chance.choice(names))

    def _swap(self):
        if len(names := self._names()) > 1:
            a, b = self.chance.sample(names, 2)
            self.files[a], self.files[b] = self.files[b], self.files[a]

    def _rescan(self):
        name = self.chance.choice(sorted(self.files))
        self.deleted.append(self.files[name])
        self.files[name] = self._scan()

    def _delete(self):
        if names := self._names():
            self.deleted.append(self.files.pop(self.chance.choice(names)))

    def _restore(self):
        if self.deleted:
            self.files[self._free_name()] = self.deleted.pop(
                self.chance.randrange(len(self.deleted))
            )

    def _exclude(self):
        self.exclude = self.chance.choice(["", "", "*2.png", "a/*"])

    def _write(self):
        """Bring the disk up to date with `files`. Unchanged files are not touched."""
        packed = {name: scan for name, scan in self.files.items() if ".zip/" in name}
        wanted = {name: scan for name, scan in self.files.items() if name not in packed}
        wanted |= {"b.zip": packed} if packed else {}
        for name in self.written.keys() - wanted.keys():
            (self.archive / name).unlink()
        for name, scan in wanted.items():
            if self.written.get(name) != scan:
                path = self.archive / name
                path.parent.mkdir(parents=True, exist_ok=True)
                if scan is packed:
                    with zipfile.ZipFile(path, "w") as book:
                        for member, inner in packed.items():
                            book.writestr(zipfile.ZipInfo(member.partition("/")[2]), inner.data)
                else:
                    path.write_bytes(scan.data)
                os.utime(path, (FILE_TIME, FILE_TIME))
        self.written = wanted

    def _index(self, index=None, **options):
        options = {"model": self.named_model, "exclude": self.exclude} | options
        return run_here(self.archive, index or self.index, **options)

    def _run(self, prune=False):
        """Run `index` to the end, and check its summary and every page."""
        self._write()
        self.log.append(("run", self.model.name, prune))
        summary = self._index(prune=prune)
        present = {
            name: scan for name, scan in self.files.items() if not fnmatchcase(name, self.exclude)
        }
        new = [scan for scan in present.values() if self.model not in scan.models]
        assert not summary.has_failures, summary
        assert summary.pages_processed <= len(new), summary
        assert summary.pages_processed == len(new) or self.doubtful_names or self.is_troubled
        self._record_run(present)
        if prune:
            self._record_pruning(present)
        self.named_model = None
        self.is_troubled = False
        self.rows = {row["source"]: row for row in contents(self.index)[0].values()}
        assert self.rows.keys() == present.keys()
        for name, scan in present.items():
            self._check(self.rows[name], scan)

    def _record_run(self, present):
        """Note what a full run must have learnt of the scans that are `present`, by path."""
        scans = set(present.values())
        for name, scan in present.items():
            if not scan.is_known and (old := self.last_holder.get(name)):
                scan.replaces = [*old.replaces, old]
                scan.may_be_rescan |= old.may_be_rescan
            scan.may_be_rescan |= not scan.is_known and name in self.doubtful_names
            scan.models.add(self.model)
            scan.is_known = True
        # A scan that is in the archive has not been replaced after all.
        for scan in {*self.files.values(), *self.deleted}:
            while scans.intersection(scan.replaces):
                del scan.replaces[0]
        gone = {name: scan for name, scan in self.last_holder.items() if scan not in scans}
        self.last_holder = gone | present
        self.shown = present

    def _record_pruning(self, present):
        """Note what --prune must have deleted of the scans that are not `present`."""
        scans = set(present.values())
        self.last_holder = dict(present)
        has_unsure_rescan = any(scan.may_be_rescan for scan in scans)
        replaced = {old for scan in scans for old in scan.replaces}
        for scan in {*self.files.values(), *self.deleted} - scans:
            scan.models = set()
            scan.replaces = []
            scan.is_known = False
            if has_unsure_rescan:  # its corrections may or may not be kept
                self._forget(scan)
            elif scan not in replaced:
                scan.corrections = []

    def _forget(self, scan):
        """Take a scan out of the history, since what the index should know of it is open."""
        self.deleted = [other for other in self.deleted if other is not scan]
        self.files = {name: other for name, other in self.files.items() if other is not scan}

    def _check(self, row, scan):
        """Assert that a page shows the latest correction of its scan, or of those it replaces."""
        made = sorted(made for each in (scan, *scan.replaces) for made in each.corrections)
        if scan.may_be_rescan and not scan.corrections:
            assert row["source_changed"] == row["corrected"], row
        elif made:
            assert (row["corrected"], row["script"]) == (True, made[-1][1]), row
            assert scan.corrections or row["source_changed"], row
        else:
            assert not row["corrected"] and row["script"] not in LABELS, row

    def _run_in_trouble(self, trouble):
        """Run `index` in trouble, and check that no unchanged page has lost its result."""
        self._write()
        self.log.append((trouble, self.model.name))
        self.is_troubled = True
        with getattr(self, f"_{trouble}_trouble")(), suppress(ScriptidError, Killed):
            self._index()
        # Let the lock run out, as it does for a run that has died.
        lock = json.loads((self.index / "lock.json").read_text())
        (self.index / "lock.json").write_text(json.dumps(lock | {"renewed": 0}))
        now = {row["source"]: row for row in contents(self.index)[0].values()}
        if trouble not in {"absence", "link"} and not self.doubtful_names:
            for name, scan in self.shown.items():  # trouble costs no page its result
                if self.files.get(name) is scan and not fnmatchcase(name, self.exclude):
                    assert now[name]["status"] == "ok", name

    def _failing_writes(self, error):
        """Let a random number of writes to the index succeed, and all later ones raise."""
        replace = Store.replace
        left = iter(range(self.chance.randrange(2, 30)))

        def fail(*arguments):
            if next(left, None) is None:
                raise error
            replace(*arguments)

        return patch.object(Store, "replace", fail)

    def _kill_trouble(self):
        return self._failing_writes(Killed)

    def _index_trouble(self):
        return self._failing_writes(ScriptidError("No space left on device"))

    @contextmanager
    def _absence_trouble(self, path=None, leave=lambda _: None):
        """Move a file or folder away for the block. `leave` may put something in its place."""
        path = path or self.chance.choice(sorted(self.archive.rglob("*")))
        path.rename(away := self.archive.with_name("away"))
        leave(path)
        yield
        if path.is_symlink():
            path.unlink()
        else:
            shutil.rmtree(path, ignore_errors=True)
        away.rename(path)

    def _link_trouble(self):
        return self._absence_trouble(leave=lambda path: path.symlink_to("unmounted"))

    def _mount_trouble(self):
        return self._absence_trouble(self.archive, lambda path: path.mkdir())

    def _half_of(self, names):
        return set(self.chance.sample(sorted(names), (len(names) + 1) // 2))

    @contextmanager
    def _reading_trouble(self):
        read = analysis.read
        failing = self._half_of(self.files)

        def fail(archive, pages):
            for ref, scan in read(archive, pages):
                yield ref, Unavailable("503") if ref.source in failing else scan

        with ExitStack() as stack:
            for module in self.chance.choice([[analysis], [digests], [analysis, digests]]):
                stack.enter_context(patch.object(module, "read", fail))
            yield

    def _opening_trouble(self):
        expand = expansion.expand
        failing = self._half_of(["a", "b.zip", "c"])

        def fail(archive, document):
            if document.path in failing:
                raise Unavailable("403")
            return expand(archive, document)

        return patch.object(expansion, "expand", fail)

    def _bug_trouble(self):
        return patch.object(StandIn, "analyse", lambda *_, **__: 1 / 0)

    def _compare_with_fresh(self):
        """Assert that the index equals a new one of the same archive, but for corrections."""
        self._write()
        self._index(fresh := self.index.with_name("fresh"), model=self.model)
        pages, regions = contents(self.index)
        fresh_pages, fresh_regions = contents(fresh)
        corrected = {page_id for page_id, row in pages.items() if row["corrected"]}
        assert (pages.keys(), regions.keys()) == (fresh_pages.keys(), fresh_regions.keys())
        for rows, fresh_rows in ((pages, fresh_pages), (regions, fresh_regions)):
            for key, row in rows.items():
                changed = OVERRULED if row["page_id"] in corrected else ()
                assert row == fresh_rows[key] | {name: row[name] for name in changed if name in row}


def play(folder, seed, rounds=3):
    """Play one history, with shards so small that scans move between them."""
    with (
        patch("scriptid.index.shards.SHARD_PAGES", 5),
        patch("scriptid.pipeline.planning.workspace.THREADS", 1),
        patch("scriptid.execution.executor.TRIES", 1),
        patch("scriptid.execution.executor.PAUSE", 0),
    ):
        History(folder, seed).play(rounds)
