import pytest

from tests.archive.builders import Survey, mets, page, pages, tarred, write, zipped

BOOK = pages(200, 200, format="PDF")


def scandata(*leaves):
    rows = "".join(
        f'<page leafNum="{leaf}"><addToAccessFormats>{label is not False}</addToAccessFormats>'
        f"<pageNumber>{label or ''}</pageNumber></page>"
        for leaf, label in leaves
    )
    return f"<book><pageData>{rows}</pageData></book>"


def leaves(*numbers):
    return {f"tale_jp2/tale_{n:04}.jp2": page(10 * n, "JPEG2000") for n in numbers}


def internet_archive(best):
    return best | {
        "tale.pdf": BOOK,
        "tale_bw.pdf": BOOK,
        "tale.gif": page(200, "GIF"),
        "tale_orig_jp2.tar": tarred({"tale_orig_0000.jp2": page(200)}),
        "__ia_thumb.jpg": page(200),
    }


@pytest.mark.parametrize(
    "name, best",
    [
        ("tale_jp2.zip", {"tale_jp2.zip": zipped(leaves(0, 1, 2, 3))}),
        ("tale_jp2.tar", {"tale_jp2.tar": tarred(leaves(0, 1, 2, 3))}),
        ("tale_jp2", leaves(0, 1, 2, 3)),
    ],
)
def test_an_internet_archive_item(tmp_path, name, best):
    order = {"tale_scandata.xml": scandata((0, False), (1, None), (2, "iv"), (3, False))}
    survey = Survey(write(tmp_path / "tale", internet_archive(best) | order).parent)
    assert survey.column("document", "page", "item", "label") == [
        (f"tale/{name}", 1, "tale", None),
        (f"tale/{name}", 2, "tale", "iv"),
    ]
    assert survey.shades() == [10, 20]
    assert survey.skipped["tale/tale.pdf"] == f"a copy of tale/{name}"
    assert sum("colour card" in reason for reason in survey.skipped.values()) == 2


def test_an_item_is_recognised_without_scandata(tmp_path):
    files = {"tale_jp2.zip": zipped(leaves(1, 0)), "tale.pdf": BOOK, "other.png": page(90)}
    survey = Survey(write(tmp_path, files))
    assert survey.column("item") == ["tale", "tale", None]
    assert survey.shades() == [0, 10, 90]


def test_an_item_with_only_pdfs_is_read_once(tmp_path):
    files = {
        "a.pdf": pages(10, format="PDF"),
        "a_text.pdf": BOOK,
        "id_meta.xml": "",
        "id_files.xml": "",
    }
    assert Survey(write(tmp_path, files)).column("source", "item") == [("a.pdf", "id")]


def test_names_alone_make_no_item(tmp_path):
    files = {"a.pdf": BOOK, "a_bw.pdf": BOOK, "a_images.zip": zipped({"1.png": page(10)})}
    assert len(Survey(write(tmp_path, files)).pages) == 5


def test_a_missing_leaf_keeps_its_number(tmp_path):
    order = scandata((1, "1"), (2, "2"), (3, "3"))
    survey = Survey(
        write(tmp_path, {"tale_jp2.zip": zipped(leaves(1, 3)), "tale_scandata.xml": order})
    )
    first, error, last = survey.shades()
    assert (first, last) == (10, 30) and "missing" in str(error)
    assert survey.pages[1].source == "tale_jp2.zip/tale_jp2/tale_0002.jp2"


def test_broken_metadata_fails_alone(tmp_path):
    files = {"a/tale_jp2.zip": zipped(leaves(1)), "a/tale_scandata.xml": "<book"}
    survey = Survey(write(tmp_path, files | {"b/mets.xml": "<mets", "b/img/1.png": page(20)}))
    found = dict(zip(survey.column("source"), map(str, survey.shades()), strict=True))
    assert found.pop("a/tale_jp2.zip/tale_jp2/tale_0001.jp2") == "10"
    assert found.pop("b/img/1.png") == "20"
    assert list(found) == ["a/tale_scandata.xml", "b/mets.xml"]
    assert all("damaged or truncated XML" in error for error in found.values())


@pytest.mark.parametrize("with_mets", [True, False])
def test_a_hathitrust_volume(tmp_path, with_mets):
    name = "ark+=13960=t1"
    folder = f"uc2/pairtree_root/ar/k+/{name}"
    images = {"00000001.tif": page(10, "TIFF"), "00000002.jp2": page(20, "JPEG2000")}
    members = {f"{name}/{n}": data for n, data in (images | {"00000001.txt": "text"}).items()}
    files = {f"{folder}/{name}.zip": zipped(members)}
    if with_mets:
        order = [('ORDER="2" ORDERLABEL="7"', 0), ('ORDER="1" LABEL="FRONT_COVER"', 1)]
        files[f"{folder}/{name}.mets.xml"] = mets({"image": images, "ocr": ["00000001.txt"]}, order)
    survey = Survey(write(tmp_path, files))
    assert set(survey.column("document", "item")) == {(f"{folder}/{name}.zip", "uc2.ark:/13960/t1")}
    assert survey.shades() == ([20, 10] if with_mets else [10, 20])
    assert survey.column("label") == [None, "7" if with_mets else None]


@pytest.mark.parametrize("with_mets", [True, False])
def test_a_chronicling_america_batch(tmp_path, with_mets):
    reel = "batch_dlc_ash_ver01/data/sn83030214/00175037652"
    issue = f"{reel}/1900010101"
    files = {
        "batch_dlc_ash_ver01/bagit.txt": "BagIt-Version: 1.0",
        f"{reel}/0001.jp2": page(200, "JPEG2000"),
        f"{reel}/0001.pdf": BOOK,
        f"{issue}/0299.jp2": page(10, "JPEG2000"),
        f"{issue}/0299.tif": page(200, "TIFF"),
        f"{issue}/0299.pdf": BOOK,
        f"{issue}/0299.xml": "<alto/>",
        f"{issue}/0300.tif": page(20, "TIFF"),
        f"{issue}/0300.pdf": BOOK,
        f"{issue}/0301.pdf": pages(30, format="PDF"),
    }
    if with_mets:
        number = '<dmdSec ID="m"><detail type="page number"><number>A1</number></detail></dmdSec>'
        groups = {"service": ["./0299.jp2", "./0300.jp2", "./0301.jp2"]}
        files[f"{issue}/1900010101.xml"] = mets(
            groups, [('DMDID="m"', 1), ("", 0), ("", 2)], number
        )
    survey = Survey(write(tmp_path, files))
    assert set(survey.column("document", "item")) == {(issue, "sn83030214/1900010101")}
    assert survey.shades() == ([20, 10, 30] if with_mets else [10, 20, 30])
    assert survey.pages[0].label == ("A1" if with_mets else None)
    assert "target" in survey.skipped[f"{reel}/0001.jp2"]


def test_a_digital_library_of_india_book(tmp_path):
    files = {f"99/OTIFF/{n:08}.tif": page(100 + 10 * n, "TIFF", (200, 200)) for n in (1, 2, 3)}
    files |= {f"99/PTIFF/{n:08}.tif": page(10 * n, "TIFF") for n in (1, 3)}
    survey = Survey(write(tmp_path, files | {"99/TXT/00000001.txt": "text"}))
    assert survey.column("document", "page", "item") == [("99/PTIFF", n, "99") for n in (1, 2, 3)]
    assert survey.shades() == [10, 120, 30]


def workspace(name="mets.xml"):
    groups = {
        use: [f"{use}/{prefix}{n}.png" for n in (1, 2, 3)]
        for use, prefix in {"THUMBS": "t", "OCR-D-IMG-BIN": "b", "OCR-D-IMG": ""}.items()
    }
    files = {href: page(200, "BMP") for hrefs in groups.values() for href in hrefs}
    files |= {f"OCR-D-IMG/{n}.png": page(10 * n) for n in (1, 2, 3)}
    order = [('ORDER="10" ORDERLABEL="ii"', 0), ('ORDER="9" ORDERLABEL="i"', 1)]
    order.append(('ORDER="11" LABEL="Colour checker"', 2))
    head = "<dmdSec><mods><identifier>urn:1</identifier></mods></dmdSec>"
    return files | {name: mets(groups, order, head), "jpg/1.jpg": page(200)}


@pytest.mark.parametrize("name", ["mets.xml", "PPN123.xml"])
def test_a_mets_workspace(tmp_path, name):
    write(tmp_path / "w", workspace(name) | {"extras/map.png": page(90)})
    survey = Survey(tmp_path)
    assert survey.column("document", "page", "item", "label") == [
        ("w", 1, "urn:1", "i"),
        ("w", 2, "urn:1", "ii"),
        ("w/extras", 1, None, None),
    ]
    assert survey.shades() == [20, 10, 90]
    assert survey.skipped["w/THUMBS/t1.png"] == "a copy of w/OCR-D-IMG/1.png"


def test_a_workspace_is_recognised_in_a_bag_in_a_zip(tmp_path):
    bag = {f"data/{name}": data for name, data in workspace().items()} | {"bagit.txt": ""}
    assert Survey(write(tmp_path, {"a.ocrd.zip": zipped(bag)})).shades() == [20, 10]


def test_a_mets_file_may_be_the_archive(tmp_path):
    survey = Survey(write(tmp_path, workspace() | {"extras/map.png": page(90)}) / "mets.xml")
    assert survey.column("source", "item") == [(f"OCR-D-IMG/{n}.png", "urn:1") for n in (2, 1)]
    assert survey.shades() == [20, 10]


@pytest.mark.parametrize("start", ["", "mets.xml"])
def test_mets_cannot_reach_outside_its_archive(tmp_path, start):
    secret = write(tmp_path, {"secret.png": page(90)}) / "secret.png"
    hrefs = ["1.png", "../secret.png", "a/../../secret.png", "%2e%2e/secret.png", secret]
    hrefs += [secret.as_uri(), "..\\secret.png", f"simplecache::file://{secret}"]
    record = mets({"IMG": hrefs}, [("", number) for number in range(len(hrefs))])
    folder = write(tmp_path / "archive", {"mets.xml": record, "1.png": page(10)})
    first, *others = Survey(folder / start).shades()
    assert first == 10
    assert [isinstance(error, Exception) for error in others] == [True] * (len(hrefs) - 1)


def test_remote_images_are_fetched_only_when_their_mets_is_named(tmp_path, site):
    site.files["/1.jpg"] = page(10)
    write(tmp_path, {"mets.xml": mets({"DEFAULT": [f"{site.url}/1.jpg"]}, [("", 0)])})
    assert "give this file as ARCHIVE" in Survey(tmp_path).skipped["mets.xml"]
    assert Survey(write(tmp_path, {"images/1.jpg": page(20)})).shades() == [20]
    assert not site.requests
    survey = Survey(tmp_path / "mets.xml")
    assert "GET" not in [method for method, *_ in site.requests]  # listing fetches no image
    assert survey.shades() == [10]


def test_a_bag(tmp_path):
    files = {
        "bagit.txt": "BagIt-Version: 1.0",
        "bag-info.txt": "Bag-Size: 1 MB\r\nExternal-Identifier: ark:/1/2\r\n",
        "tags/logo.png": page(200),
        "data/a/1.tif": page(10, "TIFF"),
        "data/a/1.jpg": page(200),
        "data/a/2.jpg": page(20),
        "data/b/master/1.tif": page(30, "TIFF"),
        "data/b/access/1.jpg": page(200),
        "data/b/thumbnails/t1.jpg": page(200),
    }
    survey = Survey(write(tmp_path, files))
    assert survey.column("document", "page") == [("data/a", 1), ("data/a", 2), ("data/b/master", 1)]
    assert set(survey.column("item")) == {"ark:/1/2"}
    assert survey.shades() == [10, 20, 30]


@pytest.mark.parametrize("name", ["scandata.zip", "tale_scandata.zip", "scandata.xml"])
def test_an_older_items_scandata_is_read(tmp_path, name):
    order = scandata((0, False), (1, "iv"))
    data = zipped({"scandata.xml": order, "card.jpg": page(200)}) if "zip" in name else order
    survey = Survey(write(tmp_path, {"tale_jp2.zip": zipped(leaves(0, 1)), name: data}))
    assert (survey.column("label"), survey.shades()) == (["iv"], [10])


def test_what_a_bag_lists_and_lacks_is_reported(tmp_path):
    here = ["a/1.png", "a/3%.png", "a/4.jpg", "a/o\u0308.png"]
    listed = (
        "a/1.png a/2.png a/3%25.png a/4.tif a/4.jpg a/\xf6.png a/1.txt b/c/1.png d.pdf ../e.png"
    )
    manifest = "".join(f"0f  data/{name}\r\n" for name in listed.split())
    files = {"bagit.txt": "", "manifest-md5.txt": manifest} | {f"data/{n}": page(10) for n in here}
    survey = Survey(write(tmp_path, files))
    assert survey.column("source", "page", "is_away") == [
        *(
            (f"data/a/{name}", n, n == 2)
            for n, name in enumerate(["1.png", "2.png", "3%.png", "4.jpg", "o\u0308.png"], 1)
        ),
        ("data/b/c/1.png", 1, True),
    ]
    assert list(survey.away) == ["data/d.pdf"]
    assert {"data/a/1.txt", "data/a/4.tif"} == {
        s for s, why in survey.skipped.items() if "missing" in why
    }


def volume(*hrefs, head=""):
    return mets({"IMG": hrefs}, [('TYPE="page"', n) for n in range(len(hrefs))], head)


@pytest.mark.parametrize("start", ["", "mets.xml"])
@pytest.mark.parametrize("count", [1, 2])
def test_mets_is_read_from_an_oai_pmh_reply(tmp_path, start, count):
    records = "".join(
        f"<record><metadata>{volume(f'{n}b.png', f'{n}a.png')}</metadata></record>"
        for n in range(count)
    )
    reply = f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><L>{records}</L></OAI-PMH>'
    files = {
        f"{n}{c}.png": page(shade) for n in range(count) for c, shade in (("a", 10), ("b", 20))
    }
    survey = Survey(write(tmp_path, files | {"mets.xml": reply}) / start)
    assert (survey.shades(), survey.column("page")) == ([20, 10] * count, [1, 2] * count)


@pytest.mark.parametrize("start", ["", "mets.xml"])
def test_the_volumes_of_a_work_are_followed(tmp_path, start):
    def pointers(*hrefs):
        parts = "".join(f'<div><mptr xlink:href="{href}"/></div>' for href in hrefs)
        return f'<structMap TYPE="LOGICAL">{parts}</structMap>'

    files = {
        "mets.xml": volume(head=pointers("one.xml", "two/mets.xml", "lost.xml")),
        "one.xml": volume("b.png", "a.png", head=pointers("mets.xml")),
        "two/mets.xml": volume("c.png"),
    }
    files |= {"a.png": page(10), "b.png": page(20), "two/c.png": page(30)}
    survey = Survey(write(tmp_path, files) / start)
    assert (survey.shades(), survey.column("page")) == ([20, 10, 30], [1, 2, 1])
    assert "lost.xml" in survey.skipped | survey.away


@pytest.mark.parametrize("start", ["", "mets.xml"])
def test_pages_that_name_no_image_are_mentioned(tmp_path, start):
    record = mets({"IMG": ["1.png"]}, [('TYPE="page"', 0), ('TYPE="page"', 7)])
    survey = Survey(write(tmp_path, {"mets.xml": record, "1.png": page(10)}) / start)
    assert survey.skipped == {"mets.xml": "1 of its pages name no image"}
