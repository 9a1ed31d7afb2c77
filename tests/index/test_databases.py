"""A database that is used again must behave like a new one."""

import gc
import subprocess
import sys
import weakref

import psutil
import pytest

import scriptid
from scriptid.index import databases, sql
from scriptid.index.manifest import create
from scriptid.index.shards import file_name
from scriptid.storage.store import open_store
from tests.index.readers import version


def instance_of(store):
    with databases.borrowed(store) as instance:
        return instance


def test_a_database_is_lent_again_but_never_to_two_at_once_or_for_another_index(store, tmp_path):
    first = instance_of(store)
    assert instance_of(open_store(tmp_path / "other")) is not first
    with databases.borrowed(store) as again:
        assert again is first
        assert instance_of(store) is not first


def test_the_next_borrower_finds_no_table_and_the_newest_files(store):
    create(store)
    for script in ("Latn", "Deva"):
        store.write(file_name("pages", 0), version(0, script, 1))
        with sql.connect(store) as database:
            database.execute(f"CREATE TEMP TABLE copied AS FROM {sql.table(store, 'pages')}")
            assert database.sql("SELECT script FROM copied").fetchall() == [(script,)]


def test_a_stream_that_is_left_half_read_does_not_disturb_the_next_query(store):
    create(store)
    rows = 3 * sql.BATCH_ROWS
    store.write(file_name("pages", 0), version(0, "Latn", rows))
    with scriptid.stream(store.url) as batches:
        batches.read_next_batch()
    assert [file for file in psutil.Process().open_files() if store.root in file.path] == []
    assert scriptid.query(store.url).num_rows == rows


def test_a_user_s_sql_leaves_nothing_for_the_next_query(store):
    create(store)
    with scriptid.stream_sql(store.url, "FROM enable_logging()") as batches:
        batches.read_all()
    with sql.connect(store) as database:
        assert database.sql("SELECT current_setting('enable_logging')::BOOL").fetchall() == [
            (False,)
        ]


def test_nothing_keeps_a_store_on_s3_after_its_query(bucket):
    store = open_store(f"{bucket}/index")
    create(store)
    with sql.connect(store) as database:
        database.sql(f"FROM {sql.table(store, 'pages')}").fetchall()
    reference = weakref.ref(store)
    del store, database
    gc.collect()
    assert reference() is None


def test_a_database_is_not_lent_again_after_an_error(store):
    first = instance_of(store)
    with pytest.raises(KeyError), databases.borrowed(store):
        raise KeyError
    assert instance_of(store) is not first


def test_every_borrower_can_spill(store):
    for _ in range(2):
        with sql.connect(store) as database:
            database.execute("SET memory_limit = '30MB'; SET threads = 1")
            database.execute("CREATE TEMP TABLE large AS SELECT hash(range) FROM range(6_000_000)")
            assert database.sql("FROM duckdb_temporary_files()").fetchall()


COUNT_THREADS = """
import sys, psutil
from scriptid.index import sql
from scriptid.storage.store import open_store

def threads():
    return psutil.Process().num_threads()

before = threads()
for _ in range(2):
    with sql.connect(open_store(sys.argv[1])):
        assert threads() > before
    assert threads() == before
"""


def test_an_idle_database_has_no_threads(tmp_path):
    subprocess.run([sys.executable, "-c", COUNT_THREADS, tmp_path], check=True)
