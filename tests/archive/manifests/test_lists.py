import pytest

from scriptid.errors import ScriptidError, is_lasting
from tests.archive.builders import Survey, page, pages, write

FILES = {"a/2, b.png": page(10), "a/1.png": page(20), "a/unlisted.png": page(200)}


@pytest.mark.parametrize(
    "name, text",
    [
        ("l.txt", "a/2, b.png\na/1.png"),
        ("l.TXT", '\ufeff# my scans\r\n"a\\2, b.png" \r\n\r\n./a/1.png\r\na/1.png\r\n'),
        ("l.txt", "{root}/a/2, b.png\rfile://{root}/a/%31.png"),
        ("l.csv", '"a/2, b.png"\na/1.png'),
        ("l.csv", 'Scans, 2020\n\nid, File name\n1, "a/2, b.png"\n,\n2,a/1.png\n'),
        ("l.csv", "\ufeffsep=;\r\nURL;note\r\na/2, b.png;x\r\na/1.png;\r\n"),
        ("l.tsv", "note\tPath\nx\ta/2, b.png\n\ta/1.png"),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, name, text):
    survey = Survey(write(tmp_path, FILES | {name: text.format(root=tmp_path)}) / name)
    assert survey.column("document", "page", "source") == [
        ("a", 1, "a/2, b.png"),
        ("a", 2, "a/1.png"),
    ]
    assert survey.shades() == [10, 20]


@pytest.mark.parametrize(
    "data, cause",
    [
        ("книга".encode("cp1251"), "save the file as UTF-8"),
        (page(10), "save the file as UTF-8"),
        ("front,back\na/1.png,a/2.png", "column named file"),
        ("file\na/2, b.png", "more cells than the header"),
    ],
)
def test_an_ambiguous_list_is_refused(tmp_path, data, cause):
    with pytest.raises(ScriptidError, match=cause):
        Survey(write(tmp_path, {"l.csv": data}) / "l.csv")


def test_a_table_may_give_items_and_labels(tmp_path):
    table = "file,item,label\na/1.png,x,iv\na/unlisted.png,y,"
    survey = Survey(write(tmp_path, FILES | {"l.csv": table}) / "l.csv")
    assert survey.column("page", "item", "label") == [(1, "x", "iv"), (1, "y", None)]


def test_a_list_names_folders_containers_and_urls(tmp_path, site):
    site.files.update(
        {"/1.png": page(30), "/get?id=2": page(40), "/b.pdf": pages(50, 60, format="PDF")}
    )
    places = ["../a", "../a/1.png", *(site.url + path for path in site.files)]
    write(tmp_path, {"a/1.png": page(10), "a/2.png": page(20), "in/l.txt": "\n".join(places)})
    survey = Survey(tmp_path / "in/l.txt", rate=1000)
    assert sorted(survey.shades()) == [10, 20, 30, 40, 50, 60]
    assert survey.pages[0].source == f"{tmp_path}/a/1.png"


def test_accents_match_however_they_are_composed(tmp_path):
    files = {"\xe9.png": page(10), "o\u0308.png": page(20), "l.txt": "e\u0301.png\n\xf6.png"}
    files |= {"\xe9/o\u0308.png": page(30), "l.txt": files["l.txt"] + "\n\xe9/\xf6.png"}
    assert Survey(write(tmp_path, files) / "l.txt").shades() == [10, 20, 30]


def test_a_missing_entry_keeps_its_number(tmp_path):
    survey = Survey(write(tmp_path, FILES | {"l.txt": "a/absent.png\na/1.png"}) / "l.txt")
    assert survey.column("page", "error") == [(1, "no such file"), (2, None)]
    assert survey.pages[0].is_away and not is_lasting(survey.shades()[0])


def test_an_entry_that_is_away_keeps_what_it_held_and_costs_no_other(tmp_path, site):
    site.answer = lambda _: (403, {})
    entries = f"book.pdf\nm.json\n{site.url}/iiif\nfolder\na/1.png"
    survey = Survey(write(tmp_path, FILES | {"l.txt": entries}) / "l.txt", rate=1000)
    assert list(survey.away) == ["book.pdf", "m.json", f"{site.url}/iiif"]
    assert survey.hidden == ["", "", "folder"]
    assert survey.shades()[-1] == 20


def test_each_row_uses_whichever_column_it_fills(tmp_path, site):
    site.files["/2.png"] = page(30)
    table = f"file,url,note\na/1.png,,\n,{site.url}/2.png,\n,,lost"
    survey = Survey(write(tmp_path, FILES | {"l.csv": table}) / "l.csv", rate=1000)
    assert survey.shades() == [20, 30]
    assert survey.skipped == {"l.csv, line 4": "names no file"}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "utf-8-sig"])
def test_a_list_is_read_as_excel_saves_it(tmp_path, encoding):
    files = {"Søren/é.png": page(10), "l.csv": "file;label\r\nSøren/é.png;½\r\n".encode(encoding)}
    assert Survey(write(tmp_path, files) / "l.csv").column("label", "error") == [("½", None)]


def test_credentials_in_a_list_reach_no_record(tmp_path, site):
    places = [site.url.replace("//", "//me:hunter2@") + "/1.png", f"{site.url}/2.png?key=hunter2"]
    survey = Survey(write(tmp_path, {"l.txt": "\n".join(places)}) / "l.txt")
    assert ["credentials" in str(error) for error in survey.shades()] == [True, True]
    assert "hunter2" not in repr(vars(survey))


def test_a_list_on_the_web_cannot_name_local_files(tmp_path, site):
    secret = write(tmp_path, {"secret.png": page(90)}) / "secret.png"
    site.files.update(
        {"/l.txt": f"1.png\n{secret}\n{secret.as_uri()}".encode(), "/1.png": page(10)}
    )
    first, *others = Survey(f"{site.url}/l.txt", rate=1000).shades()
    assert first == 10 and [isinstance(error, Exception) for error in others] == [True, True]


def test_a_row_with_an_unknown_protocol_costs_only_itself(tmp_path):
    rows = "nosuch://box/1.png\nnosuch://box/book.pdf\nnosuch://box/folder\n2.png\n"
    found = Survey(write(tmp_path, {"list.txt": rows, "2.png": page(20)}) / "list.txt")
    *errors, shade = sorted(found.shades(), key=lambda each: each == 20)
    assert shade == 20
    assert errors and all("cannot read nosuch:// URLs" in str(error) for error in errors)


def test_listing_the_lists_own_folder_loses_no_entry_from_elsewhere(tmp_path, site):
    site.files["/3.png"] = page(30)
    places = [".", "1.png", "../out/2.png", f"{site.url}/3.png"]
    write(tmp_path, {"in/1.png": page(10), "out/2.png": page(20), "in/l.txt": "\n".join(places)})
    assert Survey(tmp_path / "in/l.txt", rate=1000).shades() == [10, 20, 30]
