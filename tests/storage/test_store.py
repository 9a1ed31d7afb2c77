from concurrent.futures import ThreadPoolExecutor

import pytest

from scriptid.errors import ScriptidError, UsageError
from scriptid.index.manifest import Manifest, create
from scriptid.storage.store import Conflict, DiskStore, open_store


def test_a_file_is_replaced_only_as_it_was_last_seen(store):
    assert store.read_tagged("a/b") == (None, None)
    store.replace("a/b", b"one", None)
    _, first = store.read_tagged("a/b")
    store.replace("a/b", b"two", first)
    for stale in (None, first):
        with pytest.raises(Conflict):
            store.replace("a/b", b"three", stale)
    assert store.read("a/b") == b"two"
    assert store.names("a") == ["b"]


def test_one_of_many_racing_writers_wins(store):
    store.write("file", b"old")
    tag = store.tag("file")
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(store.replace, "file", bytes([n]), tag) for n in range(8)]
    [winner] = [n for n, attempt in enumerate(tries) if attempt.exception() is None]
    assert store.read("file") == bytes([winner])


def test_a_folder_made_in_an_s3_console_is_empty(minio, bucket):
    minio.fs.call_s3("put_object", Bucket=bucket.removeprefix("s3://"), Key="index/", Body=b"")
    assert open_store(f"{bucket}/index").names() == []


def test_storage_without_atomic_writes_is_refused():
    with pytest.raises(UsageError, match="memory://"):
        open_store("memory://index")


def test_a_server_that_ignores_conditions_is_refused(tmp_path):
    class Careless(DiskStore):
        def _replace(self, name, data, tag):
            super()._replace(name, data, self.tag(name))

    store = open_store(tmp_path)
    with pytest.raises(ScriptidError, match="ignores conditional writes"):
        create(Careless(store.fs, store.root, store.url))
    assert Manifest.find(store) is None
