import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from scriptid.archive import (
    Archive,
    PageRef,
    discover,
    expand,
    read,
    read_file,
)
from scriptid.errors import (
    Missing,
    ScriptidError,
    StorageDown,
    Unavailable,
    UnknownFormat,
    UsageError,
)
from scriptid.records import fields_of
from tests.archive.builders import Survey, page, pages, shade_of, tarred, write, zipped


def test_pages_go_in_natural_order_and_none_is_dropped_on_a_guess(tmp_path):
    names = ["p2.jpg", "p2.png", "P3.PNG", "p10.png", "p10_thumb.png"]
    survey = Survey(write(tmp_path, {f"b/{n}": page(10 * i) for i, n in enumerate(names)}))
    assert survey.column("document", "page", "source") == [
        ("b", number, f"b/{name}") for number, name in enumerate(names, 1)
    ]
    assert survey.shades() == [0, 10, 20, 30, 40]


@pytest.mark.parametrize("name", ["पृष्ठ १", "a #1", "100% %20", "[a] {b} *?", "a::b", "-x", "a\\b"])
def test_any_name_is_read(tmp_path, name):
    files = {f"{name}/{name}.png": page(10), f"{name}/{name}.pdf": pages(20, format="PDF")}
    survey = Survey(write(tmp_path / name, files))
    assert dict(zip(survey.column("source"), survey.shades(), strict=True)) == dict(
        zip(files, [10, 20], strict=True)
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_a_name_that_is_not_utf_8_is_read_and_can_be_stored(tmp_path):
    survey = Survey(write(tmp_path, {os.fsdecode(b"caf\xe9/\xe9.png"): page(10)}))
    assert survey.pages[0].source.encode() == rb"caf\udce9/\udce9.png"
    assert Path(survey.archive.url_of(survey.pages[0].file.path)).is_file()
    assert [shade_of(scan) for _, scan in read_file(tmp_path / survey.pages[0].source)] == [10]
    assert survey.shades() == [10]


def test_content_decides_what_a_file_is(tmp_path):
    files = {
        "1.tif": page(10, "JPEG"),
        "2": page(20),
        "3.jpg": pages(30, format="PDF"),
        "4.jpg": pages(40, 50),
        "5.pdf": page(60),
        "6.zip": tarred({"a.png": page(70)}),
        "7.tif": pages(80, 90, format="PDF"),
        "README": "BMX bikes, a history",
    }
    survey = Survey(write(tmp_path, files))
    assert sorted(zip(survey.shades(), survey.column("document", "page"), strict=True)) == [
        *[(10, (".", 1)), (20, (".", 2)), (30, (".", 3)), (40, ("4.jpg", 1)), (50, ("4.jpg", 2))],
        *[(60, ("5.pdf", 1)), (70, ("6.zip", 1)), (80, ("7.tif", 1)), (90, ("7.tif", 2))],
    ]
    assert list(survey.skipped) == ["README"]


def test_a_bad_file_keeps_its_number(tmp_path):
    write(tmp_path, {"1.png": page(10), "2.png": b"", "3.png": "<html>", "5.png": page(50)})
    (tmp_path / "4.png").symlink_to("nowhere")
    survey = Survey(tmp_path)
    assert survey.column("page") == [1, 2, 3, 4, 5]
    first, *errors, last = survey.shades()
    assert (first, last) == (10, 50)
    assert [(type(error), str(error)) for error in errors] == [
        (UnknownFormat, "the file is empty"),
        (UnknownFormat, "not an image in a known format"),
        (Missing, "the link leads nowhere"),
    ]


def test_what_is_skipped_has_a_reason(tmp_path):
    others = ["._1.png", "Thumbs.db", "__MACOSX/1.png", "a.heic", "notes.txt", "index/a.png"]
    write(tmp_path, dict.fromkeys(["1.png", *others], page(10)))
    os.mkfifo(tmp_path / "pipe.png")
    survey = Survey(tmp_path, ignore=[tmp_path / "index"])
    assert survey.column("source") == ["1.png"]
    assert survey.skipped == {
        **dict.fromkeys(["._1.png", "Thumbs.db", "__MACOSX"], "left by an operating system"),
        "a.heic": "HEIC is not supported",
        "notes.txt": "not a page image or a container",
        "pipe.png": "neither a file nor a named folder",
    }


def test_linked_folders_are_followed_once(tmp_path):
    write(tmp_path, {"archive/a/1.png": page(10), "elsewhere/1.png": page(20)})
    for link, target in {"b": "../elsewhere", "c": "../elsewhere", "d": "a", "a/up": ".."}.items():
        (tmp_path / "archive" / link).symlink_to(target)
    assert Survey(tmp_path / "archive").column("source") == ["a/1.png", "b/1.png"]


@pytest.mark.parametrize("part, whole", [("featured", "series"), ("z", "series"), ("a/b/c", "z/z")])
def test_a_link_into_a_linked_folder_hides_none_of_the_rest(tmp_path, part, whole):
    write(tmp_path, {f"series/vol{n}/1.png": page(10 * n) for n in (1, 2, 3)})
    for link, target in {part: "series/vol1", whole: "series"}.items():
        (tmp_path / "archive" / link).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "archive" / link).symlink_to(tmp_path / target)
    assert sorted(Survey(tmp_path / "archive").shades()) == [10, 20, 30]
    assert sorted(Survey(tmp_path / "archive", exclude=[f"./{part}"]).shades()) == [10, 20, 30]


def test_a_folder_that_cannot_be_listed_is_away_and_costs_no_other(tmp_path):
    archive = Archive.at(write(tmp_path, {f"{name}/1.png": page(10) for name in "abc"}))
    found = discover(archive)
    assert next(found).path == "a"
    shutil.rmtree(tmp_path / "b")
    lost, unseen, last = found
    assert (lost.path, unseen.hides, last.path) == ("b", "b", "c")
    with pytest.raises(Unavailable, match="/b: no such"):
        list(expand(archive, lost))


def test_a_link_whose_folder_is_away_takes_no_number_and_removes_nothing(tmp_path):
    (write(tmp_path, {"z.png": page(10)}) / "series").symlink_to("unmounted")
    survey = Survey(tmp_path)
    assert survey.column("source", "page") == [("z.png", 1)]
    assert survey.hidden == list(survey.away) == ["series"]


@pytest.mark.parametrize("packed", [False, True])
def test_files_of_one_size_and_time_get_new_versions_when_they_swap_names(tmp_path, packed):
    def versions(shades):
        files = {f"{n}.bmp": page(shade, "BMP") for n, shade in enumerate(shades)}
        write(tmp_path / "new", {"a.tar": tarred(files)} if packed else files)
        for file in (tmp_path / "new").iterdir():
            os.utime(file, ns=(0, 0))
            file.replace(tmp_path / file.name)
        return Survey(tmp_path).column("version")

    for before, after in zip(versions([10, 20]), versions([20, 10]), strict=True):
        assert before != after
        assert before.split("|")[0] == after.split("|")[0] == f"{len(page(10, 'BMP'))}-0"


def test_a_file_that_is_rewritten_while_it_is_read_is_no_bad_file(tmp_path):
    survey = Survey(write(tmp_path, {"b.tif": pages(10, 20)}))
    *_, (_, scan) = read(survey.archive, survey.pages)
    write(tmp_path, {"b.tif": pages(10)[:200]})
    with pytest.raises(Unavailable, match="changed during the run"):
        scan.pixels(1)


def test_a_file_that_went_missing_is_not_a_bad_file(tmp_path):
    survey = Survey(write(tmp_path, {"1.png": page(10), "2.png": page(20)}))
    (tmp_path / "1.png").unlink()
    gone, kept = survey.shades()
    assert isinstance(gone, Unavailable) and not isinstance(gone, StorageDown) and kept == 20
    (tmp_path / "2.png").unlink()
    assert isinstance(survey.shades()[0], StorageDown)


def test_a_missing_or_meaningless_archive_is_refused(tmp_path):
    with pytest.raises(ScriptidError, match="absent: no such file"):
        Archive.at(tmp_path / "absent")
    with pytest.raises(ScriptidError, match="not an image, container, list"):
        Survey(write(tmp_path, {"a.doc": "words"}) / "a.doc")
    with pytest.raises(UsageError, match="credentials") as refusal:
        Archive.at("s3://key:hunter2@bucket/scans")
    assert "hunter2" not in str(refusal.value)


def test_exclude_renumbers_and_include_does_not(tmp_path):
    files = {f"{b}/{n}.png": page(10) for b in "ab" for n in ("1", "1_thumb", "2")}
    write(tmp_path, files | {"c.zip": zipped({"1_thumb.png": page(10), "2.png": page(10)})})
    survey = Survey(tmp_path, exclude=["*_THUMB.*", "b/"])
    assert survey.column("source", "page") == [("c.zip/2.png", 1), ("a/1.png", 1), ("a/2.png", 2)]
    assert survey.skipped["b"] == "left out by --exclude"
    survey = Survey(tmp_path, include=["a/2*"])
    assert survey.column("source", "page") == [("a/2.png", 3)]
    assert survey.skipped["b"] == survey.skipped["a/1.png"] == "not matched by --include"


def test_keys_and_versions_change_only_with_their_own_file(tmp_path):
    before = Survey(write(tmp_path, {"2.png": page(20), "3.png": page(30), "a/1.png": page(10)}))
    after = Survey(write(tmp_path, {"1.png": page(10), "3.png": page(30, "BMP")}))
    assert after.column("key")[1:] == before.column("key")
    same = [
        a == b for a, b in zip(after.column("version")[1:], before.column("version"), strict=True)
    ]
    assert same == [True, False, True]
    same = [a.version == b.version for a, b in zip(after.documents, before.documents, strict=True)]
    assert same == [False, True]


def test_records_survive_a_table_and_a_pickle(tmp_path):
    survey = Survey(write(tmp_path, {"a.tar": tarred({"b.zip": zipped({"c.tif": pages(10, 20)})})}))
    survey.pages = [PageRef(**fields_of(each)) for each in survey.pages]
    assert {type(v) for each in survey.pages for v in fields_of(each).values()} == {
        str,
        int,
        type(None),
    }
    assert pickle.loads(pickle.dumps(survey)).shades() == [10, 20]


def test_one_file_is_read_under_the_name_that_was_given(tmp_path, monkeypatch):
    monkeypatch.chdir(
        write(tmp_path, {"d/a.png": page(10), "d/b.zip": zipped({"1.png": page(20)})})
    )

    def found(place):
        return [(ref.document, ref.source, shade_of(scan)) for ref, scan in read_file(place)]

    assert found(Path("d/a.png")) == [("d/a.png", "d/a.png", 10)]
    assert found("d/b.zip") == [("d/b.zip", "d/b.zip/1.png", 20)]
    assert sorted(found("d")) == [("d", "d/a.png", 10), ("d/b.zip", "d/b.zip/1.png", 20)]
    [(_, source, error)] = found("absent.png")
    assert source == "absent.png" and "no such file" in str(error)


def test_reading_a_local_image_imports_nothing_heavy(tmp_path):
    script = "import sys, scriptid.archive as a; next(a.read_file('a.jpg'))[1].pixels(1)"
    script += "; print(*sys.modules)"
    write(tmp_path, {"a.jpg": page(10, "JPEG")})
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert "simplejpeg" in loaded
    assert not {"fsspec", "requests", "pypdfium2", "imagecodecs", "cv2"} & set(loaded)
