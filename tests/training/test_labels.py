import pytest

from scriptid.errors import ScriptidError
from scriptid.training.labels import Labelled, read_labels, scans_of
from tests.archive.builders import page, shade_of, write, zipped


def read(tmp_path, data):
    (tmp_path / "labels").write_bytes(data.encode() if isinstance(data, str) else data)
    return read_labels(str(tmp_path / "labels"))


@pytest.mark.parametrize(
    "text",
    [
        "file,script,page\na b.pdf,Deva,2\n",
        "\ufeffFile;Script;Page\r\na b.pdf;devanagari;2\r\n;;\r\n",
        'Our labels\n\nscript\t file \tpage\n\nDEVA\t"a b.pdf"\t2.0',
        '{"file": "a b.pdf", "script": "Deva", "page": 2, "width": 9, "height": 9}\n\n',
    ],
)
def test_labels_read_the_same_however_they_were_saved(tmp_path, text):
    assert read(tmp_path, text) == [Labelled(f"{tmp_path}/a b.pdf", 2, "Deva", None)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("file,script\na.jpg,Devanagri", "line 2.*Did you mean Devanagari"),
        ("file,script\na.jpg,", "line 2: the row has no script"),
        ("file,script,x,y\na.jpg,Deva,1,2", "no width and no height"),
        ("file,script,page\na.pdf,Deva,1.234", "page must be a whole number"),
        ("name,kind\na.jpg,Deva", "header with file and script"),
        ('{"file": "a", "script": "Deva"}\n{oops', "not JSON"),
        ("книга".encode("cp1251"), "save the file as UTF-8"),
    ],
)
def test_bad_labels_name_the_cause(tmp_path, data, cause):
    with pytest.raises(ScriptidError, match=cause):
        read(tmp_path, data)


def test_a_file_is_found_however_its_name_was_typed(tmp_path):
    write(tmp_path, {"cafe\u0301/1.png": page(10), "b.zip": zipped({"o\u0308/2.png": page(20)})})
    table = "file;script\r\ncaf\xe9\\1.png;Latn\r\n.\\b.zip\\\xf6\\2.png;Grek\r\n"
    labels = read_labels(str(write(tmp_path, {"l.csv": table.encode("cp1252")}) / "l.csv"))
    assert [shade_of(scan) for _, scan in scans_of(labels)] == [10, 20]


def test_a_typed_row_without_a_script_is_refused_whatever_else_it_says(tmp_path):
    table = "file,script,handwritten\na.jpg,Deva,no\nb.jpg,,yes"
    with pytest.raises(ScriptidError, match="line 3: the row has no script"):
        read_labels(str(write(tmp_path, {"l.csv": table}) / "l.csv"))


def test_a_correction_of_handwriting_is_a_label_and_one_of_rotation_is_not(tmp_path):
    table = "file,script,made,handwritten,rotation\na.jpg,,2027-01-02,false,\n"
    table += "b.jpg,,2027-01-02,,90\nc.jpg,Deva,2027-01-02,,"
    labels = read_labels(str(write(tmp_path, {"l.csv": table}) / "l.csv"))
    assert [(label.script, label.handwritten) for label in labels] == [("", False), ("Deva", None)]


def test_handwriting_is_yes_or_no(tmp_path):
    table = "file,script,handwritten\na.jpg,Deva,Yes\nb.jpg,Deva,FALSE\n"
    assert [label.handwritten for label in read(tmp_path, table)] == [True, False]
    with pytest.raises(ScriptidError, match="line 4: handwritten must be yes or no"):
        read(tmp_path, table + "c.jpg,Deva,partly")
