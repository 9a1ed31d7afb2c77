import json
import threading
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest

from scriptid.archive import discover, read
from scriptid.archive.reading import pages as reading
from scriptid.errors import ScriptidError, StorageDown, Unavailable
from scriptid.storage.blobs import RemoteBlob
from tests.archive.builders import Survey, noise, page, pages, saved, tarred, write, zipped
from tests.servers import Minio


def upload(minio, url, files):
    minio.fs.pipe({f"{url}/{name}": data for name, data in files.items()})
    return url


@pytest.fixture
def fetched(monkeypatch):
    """The length of each range that is fetched."""
    lengths, fetch = [], RemoteBlob.fetch

    def counted(blob, start, end):
        lengths.append(end - start)
        return fetch(blob, start, end)

    monkeypatch.setattr(RemoteBlob, "fetch", counted)
    return lengths


@pytest.mark.parametrize("small_book", [0, reading.SMALL_BOOK])
def test_s3_gives_what_the_disk_gives(minio, bucket, tmp_path, monkeypatch, small_book):
    monkeypatch.setattr(reading, "SMALL_BOOK", small_book)
    members = {"1.tif": page(10, "TIFF"), "2.tif": pages(20, 30), "3.pdf": pages(40, format="PDF")}
    files = {f"loose/{name}": data for name, data in members.items()} | {
        "a #1 [100%]+é/?*.png": page(50),
        "a/b/c/empty.png": b"",
        "a/no extension": page(60),
        "a.zip": zipped(members),
        "b.zip": zipped(members, zipfile.ZIP_DEFLATED),
        "c.tar": tarred(members),
        "d.tar.gz": tarred(members, "w:gz"),
        "broken.zip": zipped(members)[:-50],
        "tale/tale_jp2.zip": zipped({"tale_0001.jp2": page(70, "JPEG2000")}),
        "tale/tale.pdf": members["3.pdf"],
    }
    upload(minio, f"{bucket}/scans", files)
    upload(minio, bucket, {"scans-old/1.png": page(200)})
    minio.fs.call_s3("put_object", Bucket=bucket.removeprefix("s3://"), Key="scans/a/")

    def facts(survey):
        places = survey.column("document", "page", "item", "source", "key", "size")
        return dict(zip(places, map(str, survey.shades()), strict=True)), survey.skipped

    assert facts(Survey(f"{bucket}/scans/")) == facts(Survey(write(tmp_path, files)))
    assert Survey(f"{bucket}/scans/b.zip").shades() == [10, 20, 30, 40]


def test_a_listing_goes_past_a_thousand_keys(minio, bucket, fetched):
    survey = Survey(upload(minio, bucket, {f"{n}.png": b"" for n in range(1, 1051)}))
    assert survey.column("page", "source") == [(n, f"{n}.png") for n in range(1, 1051)]
    assert not fetched


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
@pytest.mark.parametrize("compression", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_zip_is_fetched_once_and_a_member_alone(minio, bucket, fetched, format, compression):
    members = {f"{n}.{format}": saved(noise((200, 200), n), format) for n in range(20)}
    data = zipped(members, compression)
    survey = Survey(upload(minio, bucket, {"a.zip": data}))
    assert survey.shades() == [130] * 20
    assert sum(fetched) < 1.1 * len(data) and len(fetched) < 20 + 15
    fetched.clear()
    survey.pages = survey.pages[7:8]
    assert survey.shades() == [130]
    assert len(fetched) == 1 and sum(fetched) < 0.06 * len(data)


def test_later_pages_are_fetched_while_the_caller_computes(minio, bucket, monkeypatch):
    survey = Survey(upload(minio, bucket, {f"{n}.png": page(10) for n in range(30)}))
    done, fetch = threading.Semaphore(0), RemoteBlob.fetch
    monkeypatch.setattr(RemoteBlob, "fetch", lambda *call: (fetch(*call), done.release())[0])
    scans = read(survey.archive, survey.pages)
    next(scans)
    assert all(done.acquire(timeout=60) for _ in range(reading.THREADS))
    assert not done.acquire(timeout=0.2)


def test_an_object_that_shrinks_during_a_run_costs_only_its_own_pages(minio, bucket):
    survey = Survey(upload(minio, bucket, {"a.zip": zipped({"1.bmp": page(10, "BMP")})}))
    upload(minio, bucket, {"a.zip": zipped({})})
    [error] = survey.shades()
    assert type(error) is Unavailable and "changed during the run" in str(error)


def test_a_list_may_lie_on_s3_or_point_there(minio, bucket, tmp_path):
    upload(minio, bucket, {"a/1.png": page(10), "a/l.txt": b"1.png\n../2.png", "2.png": page(20)})
    assert Survey(f"{bucket}/a/l.txt").shades() == [10, 20]
    assert Survey(write(tmp_path, {"l.txt": f"{bucket}/2.png"}) / "l.txt").shades() == [20]


def test_a_public_bucket_needs_no_credentials(minio, bucket, monkeypatch):
    name = upload(minio, bucket, {"a/1.png": page(10)}).removeprefix("s3://")
    for variable in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(variable)
    with pytest.raises(ScriptidError, match="check the credentials"):
        Survey(f"{bucket}/a")
    resources = [f"arn:aws:s3:::{name}", f"arn:aws:s3:::{name}/*"]
    rule = {"Effect": "Allow", "Principal": "*", "Action": ["s3:GetObject", "s3:ListBucket"]}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule | {"Resource": resources}]})
    minio.fs.call_s3("put_bucket_policy", Bucket=name, Policy=policy)
    assert Survey(f"{bucket}/a").shades() == [10]


def test_wrong_credentials_and_places_are_named(minio, bucket, monkeypatch):
    survey = Survey(upload(minio, bucket, {"a/1.png": page(10)}))
    for absent in (f"{bucket}/absent", f"{bucket}-absent"):
        with pytest.raises(ScriptidError, match=r"absent: .*(no such|does not exist)"):
            Survey(absent)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    for place in (bucket, f"{bucket}/a"):
        with pytest.raises(ScriptidError, match="credentials") as refusal:
            Survey(place)
        assert "hunter2" not in str(refusal.value)
    assert isinstance(survey.shades()[0], StorageDown)


def test_storage_that_is_down_is_no_bad_file_and_no_empty_folder(minio, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "SMALL_BOOK", 0)
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    files = {
        "a.pdf": pages(10, format="PDF"),
        "b.zip": zipped({"1.png": page(20)}),
        "c.png": page(30),
    }
    with Minio(tmp_path) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        survey = Survey(upload(server, server.new_bucket(), files | {"d.tif": pages(40, 50)}))
    assert [type(error) for error in survey.shades()] == [StorageDown] * 5
    with pytest.raises(StorageDown):
        list(discover(survey.archive))


@pytest.fixture
def cold_bucket(site, monkeypatch):
    """A bucket with what MinIO cannot hold: any key, and objects in Glacier, whose data is None."""
    objects = {}
    for name, value in {
        "ENDPOINT_URL": site.url,
        "ACCESS_KEY_ID": "a",
        "SECRET_ACCESS_KEY": "b",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", value)

    def answer(path):
        key, query = urlsplit(path).path.removeprefix("/cold/"), parse_qs(urlsplit(path).query)
        if "list-type" not in query:
            frozen = 403, {}, b"<Error><Code>InvalidObjectState</Code></Error>"
            return key in objects and (objects[key] or frozen)
        prefix, rows = query.get("prefix", [""])[0], set()
        for key in (key for key in objects if key.startswith(prefix)):
            name, slash, _ = key.removeprefix(prefix).partition("/")
            size = f"<Size>{len(objects[key] or 'x')}</Size><ETag>e</ETag>"
            folder = f"<CommonPrefixes><Prefix>{prefix}{name}/</Prefix></CommonPrefixes>"
            rows.add(folder if slash else f"<Contents><Key>{key}</Key>{size}</Contents>")
        assert len(site.requests) < 50
        return f"<ListBucketResult>{''.join(rows)}</ListBucketResult>".encode()

    site.answer = answer
    return objects


def test_a_key_with_two_slashes_is_listed_once(cold_bucket):
    cold_bucket.update({"s/a/1.png": page(10), "s/a//2.png": page(20), "s/a///b/3.png": page(30)})
    survey = Survey("s3://cold/s")
    assert survey.column("source") == ["a/1.png", "a//2.png", "a///b/3.png"]
    assert survey.shades() == [10, 20, 30]


def test_files_in_glacier_cost_only_themselves(cold_bucket):
    frozen = ["s/bag-info.txt", "s/manifest-md5.txt", "s/data/about.xml", "s/data/2.tif"]
    cold_bucket.update({"s/bagit.txt": b" ", "s/data/1.png": page(10)} | dict.fromkeys(frozen))
    survey = Survey("s3://cold/s")
    shade, error = survey.shades()
    assert shade == 10 and type(error) is Unavailable
    assert all("restore it" in survey.skipped[key[2:]] for key in frozen)
    assert survey.hidden == ["data/2.tif"]  # it may hold several pages
