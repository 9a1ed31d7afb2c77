import pytest

import scriptid
from scriptid.errors import ScriptidError
from tests.runs import contents, counts
from tests.standin import page, write_pages


def test_the_index_from_s3_equals_the_index_from_disk(run, minio, bucket, archive, index):
    write_pages(archive / "long", 1_010, "Beng")  # S3 lists a thousand keys at a time
    write_pages(archive / "పుస్తకం #1 [50%]", 2, "Telu", "stamped")
    (archive / "long/500.png").write_bytes(page()[:30])
    (archive / "notes.docx").write_bytes(b"notes")
    files = (path for path in archive.rglob("*") if path.is_file())
    minio.fs.pipe(
        {f"{bucket}/scans/{file.relative_to(archive)}": file.read_bytes() for file in files}
    )

    assert counts(run(archive, index)) == (1_012, 0, 0)
    assert counts(run(f"{bucket}/scans", f"{bucket}/index")) == (1_012, 0, 0)

    assert contents(f"{bucket}/index") == contents(index)
    for ask in (scriptid.query, scriptid.skipped):
        assert ask(f"{bucket}/index").equals(ask(index))
    minio.fs.pipe(f"{bucket}/scans/long/7.png", page("Orya"))
    assert counts(run(f"{bucket}/scans", f"{bucket}/index")) == (1, 1_011, 0)
    assert scriptid.query(f"{bucket}/index", script="odia")["source"].to_pylist() == ["long/7.png"]
    for name in minio.fs.find(f"{bucket}/index"):
        assert minio.environment["AWS_SECRET_ACCESS_KEY"].encode() not in minio.fs.cat_file(name)


def test_wrong_credentials_are_named(run, bucket, archive, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "not-the-secret")
    with pytest.raises(ScriptidError, match="signature") as refusal:
        run(archive, f"{bucket}/index")
    assert "not-the-secret" not in str(refusal.value)


def test_a_missing_bucket_is_named(run, minio, archive):
    with pytest.raises(ScriptidError, match="bucket does not exist"):
        run(archive, "s3://no-such-bucket/index")
