import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import scriptid
from scriptid.errors import ScriptidError, UsageError
from scriptid.index.manifest import create
from scriptid.storage.store import Conflict, open_store, retry_on_conflict
from tests.index.built import body, build, scan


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


def behaving(monkeypatch, store, change):
    """Have each request's conditions pass through `change` on their way to MinIO."""
    send = store.fs.call_s3
    monkeypatch.setattr(store.fs, "call_s3", lambda method, **asked: send(method, **change(asked)))


@pytest.mark.parametrize("ignored", ["IfMatch", "IfNoneMatch"])
def test_a_server_that_ignores_a_condition_is_refused(bucket, monkeypatch, ignored):
    store = open_store(bucket)
    behaving(monkeypatch, store, lambda asked: {k: v for k, v in asked.items() if k != ignored})
    with pytest.raises(ScriptidError, match="ignores conditional writes"):
        create(store)
    assert store.names() == []


def test_a_server_that_refuses_a_quoted_tag_as_ceph_does_is_sent_a_bare_one(bucket, monkeypatch):
    def quotes_never_match(asked):
        return asked | {"IfMatch": "other"} if '"' in asked.get("IfMatch", "") else asked

    behaving(monkeypatch, store := open_store(bucket), quotes_never_match)
    test_a_file_is_replaced_only_as_it_was_last_seen(store)


def test_a_server_that_refuses_every_tag_ends_the_writer(bucket, monkeypatch):
    store = open_store(bucket)
    behaving(monkeypatch, store, lambda a: a | {"IfMatch": "other"} if "IfMatch" in a else a)
    with pytest.raises(ScriptidError, match="refuses them all"):
        retry_on_conflict(lambda: store.replace("file", b"", store.tag("file")))


def test_a_public_index_is_read_without_credentials(minio, bucket, monkeypatch):
    name = bucket.removeprefix("s3://")
    build(index := f"{bucket}/index", {"book": [scan(body("Deva"))]})
    rule = {"Effect": "Allow", "Principal": {"AWS": ["*"]}}
    rule["Action"] = ["s3:GetObject", "s3:ListBucket"]
    rule["Resource"] = [f"arn:aws:s3:::{name}", f"arn:aws:s3:::{name}/*"]
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    minio.fs.call_s3("put_bucket_policy", Bucket=name, Policy=policy)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")

    assert scriptid.query(index, level="document")["script"].to_pylist() == ["Deva"]
    with pytest.raises(ScriptidError, match="Access Denied"):
        scriptid.correct(index, "book", 1, "Beng")


def test_a_write_carries_no_checksum_that_ceph_would_refuse(bucket):
    store = open_store(bucket)
    store.names()  # which makes the client
    headers = set()

    def note(request, **_):
        headers.update(map(str.lower, request.headers))

    store.fs.s3.meta.events.register("before-send.s3.PutObject", note)
    try:
        store.write("file", b"text")
    finally:
        store.fs.s3.meta.events.unregister("before-send.s3.PutObject", note)
    assert "if-none-match" in headers
    assert not [name for name in headers if "checksum" in name or "trailer" in name]
