"""What cannot work is refused with its cause, before anything is touched."""

import json

import pytest

import scriptid
from scriptid.errors import ScriptidError, UsageError
from tests.runs import counts
from tests.standin import write_pages


def test_a_missing_archive_leaves_no_index(run, tmp_path, index):
    with pytest.raises(ScriptidError, match="nowhere"):
        run(tmp_path / "nowhere", index)
    assert not index.exists()


def test_a_run_that_finds_no_page_does_not_bind_the_index(run, archive, index, tmp_path):
    write_pages(archive, 1)
    with pytest.raises(ScriptidError, match="has no pages"):
        run(archive, index, include="*.typo")
    write_pages(tmp_path / "other", 2)
    assert counts(run(tmp_path / "other", index)) == (2, 0, 0)


def test_another_archive_and_a_newer_format_are_refused(run, archive, index, tmp_path):
    write_pages(archive, 1)
    write_pages(tmp_path / "other", 1)
    run(archive, index)
    with pytest.raises(ScriptidError, match="of another archive"):
        run(tmp_path / "other", index)

    manifest = index / "index.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    for action in (lambda: run(archive, index), lambda: scriptid.query(index)):
        with pytest.raises(ScriptidError, match=r"has format 99.*Upgrade"):
            action()


def test_swapped_arguments_write_nothing_among_the_scans(run, archive, index):
    write_pages(archive, 1)
    index.mkdir()
    with pytest.raises(ScriptidError, match="is not empty and is not an index"):
        run(index, archive)
    assert [path.name for path in archive.iterdir()] == ["1.png"]


def test_a_damaged_model_is_refused_before_any_work(archive, index, tmp_path):
    (tmp_path / "model.json").write_text("{")
    with pytest.raises(ScriptidError, match="damaged"):
        scriptid.index_archive(archive, index, model=tmp_path)
    assert not index.exists()


@pytest.mark.parametrize(
    "url",
    [
        "s3://key:hunter2@bucket/scans",
        "http://reader:hunter2@127.0.0.1/manifest",
        "http://127.0.0.1/scans.zip?X-Amz-Signature=hunter2",
        "http://127.0.0.1/manifest?page=1&access_token=hunter2",
    ],
)
def test_a_credential_in_a_url_goes_no_further(url, index):
    with pytest.raises(UsageError, match="credential") as refusal:
        scriptid.index_archive(url, index)
    assert "hunter2" not in str(refusal.value)
