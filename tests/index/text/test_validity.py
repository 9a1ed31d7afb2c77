import pytest

import scriptid
from tests.index.built import body, build, recognise, scan

TEXTS = ["one", "two", "three"]


@pytest.fixture
def index(tmp_path):
    build(tmp_path, {"book": [scan(body("Latn", 3))]})
    recognise(tmp_path, {"book/1": TEXTS})
    return tmp_path


def texts(index):
    with scriptid.stream_sql(index, 'SELECT text FROM text ORDER BY "order"') as rows:
        return rows.read_all()["text"].to_pylist()


@pytest.mark.parametrize(
    ("said", "left"),
    [
        ({"script": "Zxxx", "line": 1}, ["one", "three"]),
        ({"script": "Grek", "line": 0}, ["two", "three"]),
        ({"handwritten": True, "line": 2}, ["one", "two"]),
        ({"script": "Grek", "box": (0, 1000, 500, 30)}, TEXTS),
        ({"script": "Latn", "handwritten": False, "rotation": 0}, TEXTS),
        ({"script": "Cyrl"}, []),
        ({"script": "Zxxx"}, []),
        ({"rotation": 180}, []),
    ],
)
def test_text_that_a_correction_makes_wrong_goes_until_it_is_undone(index, said, left):
    scriptid.correct(index, "book", 1, **said)
    assert texts(index) == left
    scriptid.correct(index, "book", 1)
    assert texts(index) == TEXTS


def test_text_that_was_read_under_a_correction_goes_when_it_is_undone(index):
    scriptid.correct(index, "book", 1, "Grek", line=1)
    recognise(index, {"book/1": ["one", "δύο", "three"]})
    assert texts(index) == ["one", "δύο", "three"]
    scriptid.correct(index, "book", 1)
    assert texts(index) == ["one", "three"]
