"""What one person writes to a shared index, the others can still read and replace."""

import os
import stat
from contextlib import contextmanager

import pytest

import scriptid
from scriptid.errors import ScriptidError
from scriptid.storage.permissions import share_like
from tests.index.built import body, build, scan


@contextmanager
def umask(mask):
    before = os.umask(mask)
    try:
        yield
    finally:
        os.umask(before)


def modes(folder):
    return {(path.is_dir(), stat.S_IMODE(path.stat().st_mode)) for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("owners", "writers", "expected"),
    [(0o007, 0o077, {(False, 0o660), (True, 0o770)}), (0o077, 0, {(False, 0o600), (True, 0o700)})],
)
def test_a_writers_umask_neither_closes_nor_opens_an_index(tmp_path, owners, writers, expected):
    with umask(owners):
        build(tmp_path, {"book": [scan(body("Latn"))]})
    with umask(writers):
        scriptid.correct(tmp_path, "book", 1, "Grek")
        build(tmp_path, {"more": [scan(body("Latn"))]}, shard=1)
    assert modes(tmp_path) == expected


def test_a_writer_outside_the_group_does_not_open_a_file_to_its_own(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    (tmp_path / "example").touch()
    (tmp_path / "example").chmod(0o664)
    (tmp_path / "new").touch(0o600)
    monkeypatch.setattr(os, "chown", refuse)
    share_like(tmp_path / "new", tmp_path / "absent", tmp_path / "example")
    assert stat.S_IMODE((tmp_path / "new").stat().st_mode) == 0o644


def test_a_file_that_may_not_be_read_is_named(tmp_path, monkeypatch):
    def forbidding(path, *arguments, open=os.open, **options):
        if "pages/" in str(path):
            raise PermissionError(13, "Permission denied", path)
        return open(path, *arguments, **options)

    build(tmp_path, {"book": [scan(body("Latn"))]})
    monkeypatch.setattr(os, "open", forbidding)  # the tests may run as root
    with pytest.raises(ScriptidError, match=r"Permission denied.*pages/00000.parquet"):
        scriptid.query(tmp_path)
