"""Drawing a sample, checking it, and what is then said of the archive."""

import csv
import io
import json
from dataclasses import dataclass

import pytest

import scriptid
from scriptid.storage.store import open_store
from tests.index.built import body, build, scan
from tests.runs import run_here
from tests.standin import StandIn, page, write_pages

pytestmark = pytest.mark.usefixtures("standin")


@dataclass(frozen=True)
class Taught(StandIn):
    scans: tuple = ()

    @property
    def files(self):
        return super().files | {"model.json": json.dumps({"taught_from": self.scans}).encode()}


@pytest.fixture
def archive(tmp_path):
    """The model is right on 16 of its 20 pages. Each folder is named after its true script."""
    write_pages(tmp_path / "scans/Latn", 15)
    write_pages(tmp_path / "scans/Thai", 1, "Thai")
    write_pages(tmp_path / "scans/Beng", 4, "Deva", "unsure")
    (tmp_path / "scans/Latn/broken.png").write_bytes(b"not a picture")
    return tmp_path / "scans"


@pytest.fixture
def index(archive, tmp_path):
    run_here(archive, tmp_path / "index")
    return tmp_path / "index"


def check_all(index, **labels):
    """Give each pending page the script that its document's name starts with."""
    pending = scriptid.pending_checks(index).to_pylist()
    for document in {row["document"] for row in pending}:
        scriptid.correct(index, document, "all", document[:4], **labels)
    return pending


def test_from_the_draw_to_the_rates_on_the_command_line(cli, index):
    assert "has not been measured" in cli("accuracy", index)[1]
    assert cli("accuracy", index, "--draw", 400)[1].startswith("Pages to check: 20.")
    pending = [
        *csv.DictReader(io.StringIO(cli("accuracy", index, "--pending", "--format", "csv")[1]))
    ]
    assert (len(pending), [*pending[0]]) == (20, ["document", "page", "source"])
    cli("correct", index, "Thai", 1, "Thai", "--handwritten")
    check_all(index, handwritten=False)

    found = json.loads(cli("accuracy", index, "--json")[1])

    assert (found["checked"], found["pending"], found["pages"]) == (20, 0, 20)
    assert found["script"] == {"rate": 0.8, "low": 0.8, "high": 0.8, "checked": 20}
    assert found["handwritten"]["rate"] == 0.95
    true_pages = {each["code"]: each["pages"]["estimate"] for each in found["scripts"]}
    assert true_pages == {"Latn": 15, "Beng": 4, "Thai": 1, "Deva": 0}
    assert "right script to 80.0% of the archive's 20 pages" in cli("accuracy", index)[1]


def test_rare_scripts_and_doubtful_pages_are_seen_and_weighed_back(store):
    documents = {
        "Latn": [scan(body("Latn", 1)) for _ in range(940)],
        "Grek": [scan(body("Latn", 1), confidence=0.5) for _ in range(57)],
        "Copt": [scan(body("Copt", 1)) for _ in range(3)],
    }
    index = build(store.url, documents)
    scriptid.accuracy(index, draw=60, seed=1)
    drawn = [row["document"] for row in check_all(index)]

    found = scriptid.accuracy(index)

    assert (len(drawn), drawn.count("Copt"), drawn.count("Grek") > 10) == (60, 3, True)
    assert (found.script.rate, found.handwritten.rate) == (0.943, None)
    assert 0.8 < found.script.low < 0.943 < found.script.high < 0.97
    assert [(each.code, each.pages.estimate) for each in found.scripts] == [
        ("Latn", 940),
        ("Grek", 57),
        ("Copt", 3),
    ]


def test_the_sample_follows_renames_and_is_topped_up_when_the_archive_grows(archive, index):
    scriptid.accuracy(index, draw=20)
    (archive / "Beng").rename(archive / "Beng-renamed")
    run_here(archive, index)
    assert [row["document"] for row in check_all(index)].count("Beng-renamed") == 4
    write_pages(archive / "Grek", 20, "Cyrl")
    run_here(archive, index)

    grown = scriptid.accuracy(index)
    assert (grown.added, grown.script.low, grown.script.high) == (20, 0.4, 0.9)

    scriptid.accuracy(index, draw=10)
    assert {row["document"] for row in check_all(index)} == {"Grek"}
    topped_up = scriptid.accuracy(index)
    assert (topped_up.added, topped_up.checked, topped_up.script.rate) == (0, 30, 0.4)


def test_copies_are_checked_once_and_count_each(archive, index):
    for number in range(5):
        (archive / f"Beng/copy{number}.png").write_bytes((archive / "Beng/1.png").read_bytes())
    run_here(archive, index)
    assert scriptid.accuracy(index, draw=100).pending == 20
    check_all(index)
    assert scriptid.accuracy(index).script.rate == 16 / 25


def test_only_a_standing_word_on_the_whole_page_after_the_draw_is_a_check(archive, index):
    scriptid.correct(index, "Beng", "all", "Beng")
    scriptid.accuracy(index, draw=20)
    scriptid.correct(index, "Latn", 1, "Latn", line=0)
    scriptid.correct(index, "Latn", 2, handwritten=False)
    scriptid.correct(index, "Latn", 3, "Latn")
    scriptid.correct(index, "Latn", 3)
    scriptid.correct(index, "Thai", 1, "Thai")
    assert scriptid.accuracy(index).checked == 1
    (archive / "Thai/1.png").write_bytes(page("Grek"))
    run_here(archive, index)
    found = scriptid.accuracy(index)
    assert (found.checked, found.pending, found.added) == (0, 19, 1)


def test_another_model_is_tried_on_the_checked_pages_and_nothing_is_stored(archive, index):
    scriptid.accuracy(index, draw=20)
    check_all(index)
    before = scriptid.query(index)
    assert scriptid.accuracy(index, model=StandIn("default+Beng")).script.rate == 1
    assert scriptid.accuracy(index, model="default").script.rate == 0.8
    assert scriptid.query(index).equals(before)

    (archive / "Beng/1.png").unlink()
    with pytest.raises(scriptid.ScriptidError, match=r"cannot be tried on Beng/1\.png"):
        scriptid.accuracy(index, model=StandIn("default+Beng"))


def test_pages_that_a_model_was_taught_from_do_not_flatter_it(archive, index):
    scriptid.accuracy(index, draw=20)
    check_all(index)
    scans = scriptid.query(index, document="Beng")["content"].to_pylist()
    model = Taught("default+Beng", tuple(scans))
    tried = scriptid.accuracy(index, model=model)
    run_here(archive, index, model=model)
    for found in (tried, scriptid.accuracy(index)):
        assert (found.taught, found.script.low, found.script.checked) == (4, 0.8, 16)


def test_a_damaged_sample_is_named(cli, index):
    open_store(index).write("accuracy.parquet", b"cut short")
    status, _, message = cli("accuracy", index)
    assert (status, "accuracy.parquet is damaged" in message) == (1, True)
