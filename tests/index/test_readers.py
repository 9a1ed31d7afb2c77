import os
import resource
import threading
from itertools import count, cycle

import pyarrow as pa
import pytest
from s3fs import S3File

import scriptid
from scriptid.errors import ScriptidError
from scriptid.index import sql
from scriptid.index.manifest import create
from scriptid.index.readers.disk import ShardFiles
from scriptid.index.schema import RESULTS, to_parquet
from scriptid.index.shards import file_name
from scriptid.storage.store import open_store
from tests.index.readers import SCRIPTS, SHARDS, checked_query, restless_writer, version


@pytest.fixture(autouse=True)
def read_in_parts(monkeypatch):
    monkeypatch.setattr("scriptid.index.readers.parts.SMALL", 0)


def test_a_file_that_is_replaced_at_every_step_of_a_read_is_seen_whole(store, monkeypatch):
    create(store)
    versions = [[version(n, script, 5000) for n in range(SHARDS)] for script in SCRIPTS]
    upcoming, commits, writing = cycle(versions), count(), threading.Lock()

    def commit():
        next(commits)
        for shard, data in enumerate(next(upcoming)):
            with writing:
                store.write(file_name("pages", shard), data)

    def after_a_commit(step):
        return lambda *arguments, **options: commit() or step(*arguments, **options)

    commit()
    monkeypatch.setattr(ShardFiles, "open", after_a_commit(ShardFiles.open))
    monkeypatch.setattr(S3File, "read", after_a_commit(S3File.read))
    checked_query(store.url, 5000)
    assert next(commits) > SHARDS


def test_queries_beside_a_writer_that_never_pauses(store):
    with restless_writer(store, 5000):
        seen, queries = set(), 0
        while queries < 10 or len(seen) < 3:
            seen.add(checked_query(store.url, 5000))
            queries += 1


def test_many_shards_need_few_open_files(tmp_path):
    create(store := open_store(tmp_path))
    store.write(file_name("pages", 0), version(0, "Latn", 1))
    for shard in range(1, 1000):
        os.link(store.path(file_name("pages", 0)), store.path(file_name("pages", shard)))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (len(os.listdir("/dev/fd")) + 200, limits[1]))  # noqa: PTH208
    try:
        assert scriptid.count(tmp_path, by="script").to_pylist() == [
            {"script": "Latn", "count": 1000}
        ]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_what_an_older_file_lacks_is_null_and_a_later_statement_sees_later_commits(store):
    old = pa.table({"scan": ["old"], "regions": [[{"level": "line"}]]})
    new = [{"scan": "new", "script": "Latn", "regions": [{"level": "line", "script": "Latn"}]}]
    with sql.connect(store) as database:
        database.execute(f"CREATE TEMP VIEW stored AS FROM {sql.sharded(store, 'results')}")
        statement = "SELECT shard, scan, script, regions[1].script FROM stored ORDER BY shard"
        assert database.sql(statement).fetchall() == []
        store.write(file_name("results", 0), to_parquet(old))
        store.write(file_name("results", 7), to_parquet(pa.Table.from_pylist(new, RESULTS)))
        assert database.sql(statement).fetchall() == [
            (0, "old", None, None),
            (7, "new", "Latn", "Latn"),
        ]
        assert database.sql("SELECT shard FROM stored WHERE script IS NULL").fetchall() == [(0,)]


def test_a_damaged_file_is_named(store):
    create(store)
    store.write(file_name("pages", 3), b"not a table, and long enough to hold a footer")
    with pytest.raises(ScriptidError, match=r"(?s)pages/00003.parquet.*scriptid verify"):
        scriptid.query(store.url)
