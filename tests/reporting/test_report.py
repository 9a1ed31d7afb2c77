import random
import re

import pytest
from fastapi.testclient import TestClient
from lxml import html
from PIL import Image

import scriptid
from scriptid.explorer.app import create_app
from scriptid.recognition.routes import DEFAULT, RouteTable
from scriptid.reporting.estimate import estimate_routes
from scriptid.reporting.figures import count_figures
from scriptid.reporting.run import report
from scriptid.reporting.wording import duration, percent
from scriptid.storage.store import open_store
from tests.index.built import body, build, line, scan
from tests.runs import run_here
from tests.standin import HOSTILE, write_pages


def reported(index, tmp_path, **options):
    report(index, tmp_path / "report.html", **options)
    return html.parse(tmp_path / "report.html").getroot()


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def table_under(page, heading):
    return [words(row) for row in page.xpath(f"//section[h2='{heading}']//table/tr")]


def test_the_figures_are_the_index_s(library, tmp_path):
    page = reported(library, tmp_path)
    assert [words(part) for part in page.find_class("totals")[0]] == [
        "Pages 9 1 without text",
        "Documents 3 1 in several scripts",
        "Handwritten 0 0% of pages",
        "Doubtful 1 11% of pages",
        "Failed 1 11% of pages",
    ]
    assert table_under(page, "Scripts") == [
        "Devanagari Deva 4 57.1% 1 \u2013",
        "Fraktur Latf 2 28.6% 1 \u2013",
        "Greek Grek 1 14.3% 1 \u2013",
    ]
    assert "Latin" not in words(page.xpath("//section[h2='Scripts']")[0])  # it is only a stamp
    assert "accuracy has not been measured" in words(page)
    assert table_under(page, "Doubtful pages") == ["mixed 1 5"]
    assert table_under(page, "Failed pages") == ["not an image in a known format mixed/5.png 1"]
    assert table_under(page, "Time for OCR")[0].startswith("Devanagari Tesseract 4 1 second")


def test_the_report_stats_and_the_web_page_agree(cli, library, tmp_path):
    share = "57.1%"
    overview = TestClient(create_app(library, None), "http://127.0.0.1").get("/").text
    assert (share in overview, share in cli("stats", library)[1]) == (True, True)
    assert share in words(reported(library, tmp_path).find_class("lead")[0])
    for each in scriptid.stats(library).scripts:
        documents = scriptid.query(library, level="document")["script"].to_pylist()
        assert each.documents == documents.count(each.script)


def test_the_routes_have_the_pages_of_route_s_lists(tmp_path):
    chance = random.Random(0)

    def random_page():
        scripts = chance.sample(["Latn", "Latf", "Deva", "Jpan", "Zyyy", "Zzzz", "Arab", "Aran"], 3)
        lines = [
            line(
                chance.choice(scripts),
                y=40 * number,
                confidence=chance.choice([0.04, 0.1, 0.45, 0.9]),
                handwritten=chance.random() < 0.1,
                direction=chance.choice(["ltr", "ltr", "ttb"]),
                parent=chance.choice([0, None]),
            )
            for number in range(chance.choice([0, 1, 4, 25]))
        ]
        page = scan(lines, confidence=chance.random(), frame=1)
        if any(each["parent"] == 0 for each in lines):
            page["regions"].append(line(scripts[0], 0, level="block", order=0))
        return page | ({"script": "Deva"} if not lines and chance.random() < 0.5 else {})

    index = build(tmp_path / "index", {"book": [random_page() for _ in range(300)]})
    (routes := tmp_path / "routes.toml").write_text(
        re.sub("(?m)^review_below.*", "review_below = 0.2", DEFAULT.read_text())
    )

    lists = scriptid.route(index, tmp_path / "lists", routes=routes)

    estimates = estimate_routes(open_store(index), RouteTable.load(routes))
    del lists["no-text.jsonl"]
    assert {f"{each.name}.jsonl": each.pages for each in estimates} == lists
    assert [each.name for each in estimates if each.is_vertical] == ["tesseract-Japanese_vert"]


def test_stray_pages_name_no_script_and_a_doubtful_hand_is_no_example(tmp_path):
    hand = scan(body("Deva"), handwritten=True, handwritten_confidence=0.55)
    stray = scan(body("Thai", 1), confidence=0.3)
    index = build(
        tmp_path / "index", {"book": [*(scan(body("Deva")) for _ in range(9)), hand, stray]}
    )
    page = reported(index, tmp_path, pictures=False)  # this index has no archive
    assert "written in 1 script." in words(page.find_class("lead")[0])
    assert table_under(page, "Scripts")[1].startswith("Thai?")
    assert [*count_figures(open_store(index)).example_shards] == [("Deva", False)]


def test_the_measured_accuracy_is_stated(tmp_path):
    index = build(tmp_path / "index", {"book": [scan(body("Deva")) for _ in range(4)]})
    scriptid.accuracy(index, draw=4)
    scriptid.correct(index, "book", "all", "Deva")
    scriptid.correct(index, "book", 4, "Beng")
    page = reported(index, tmp_path, pictures=False)  # this index has no archive
    assert "gives the right script to 75.0% of the archive's 4 pages" in words(page)
    assert table_under(page, "Accuracy") == ["Devanagari 4 4 75.0% 3"]


def test_it_loads_nothing_and_names_stay_text(library, tmp_path):
    page = reported(library, tmp_path, title="</title><script>alert(1)</script>")
    assert not page.xpath("//script|//link|//@onerror|//@href")
    assert [source[:16] for source in page.xpath("//@src")] == ["data:image/jpeg;"] * 3
    assert words(page.find(".//h1")) == "</title><script>alert(1)</script>"
    assert HOSTILE[-30:-15] in page.text_content()
    assert not reported(library, tmp_path, pictures=False).xpath("//img")


def test_the_estimate_follows_the_route_table(library, tmp_path):
    (tmp_path / "routes.toml").write_text("routes = [{ script = 'Grek', engine = 'kraken' }]")
    rows = table_under(reported(library, tmp_path, routes=tmp_path / "routes.toml"), "Time for OCR")
    assert "Greek Kraken 1 not estimated" in rows


def test_a_report_needs_neither_the_archive_nor_any_text(run, tmp_path):
    for script, lead in {"Zxxx": "in 1 document.", "Grek": "written in 1 script."}.items():
        write_pages(tmp_path / script, 1, script)
        run(tmp_path / script, tmp_path / f"{script}-index")
        (tmp_path / script / "1.png").unlink()
        page = reported(tmp_path / f"{script}-index", tmp_path)
        assert lead in words(page.find_class("lead")[0])
        assert not page.xpath("//img")


@pytest.mark.usefixtures("standin")
def test_a_scan_that_was_replaced_is_not_pictured_under_the_old_one_s_script(tmp_path):
    write_pages(tmp_path / "scans", 1)
    run_here(tmp_path / "scans", tmp_path / "index")
    assert reported(tmp_path / "index", tmp_path).xpath("//img")
    Image.open(file := tmp_path / "scans/1.png").point(lambda level: level + 99).save(file)
    assert not reported(tmp_path / "index", tmp_path).xpath("//img")


def test_it_is_not_written_into_the_index(library):
    with pytest.raises(scriptid.ScriptidError, match="part of the index"):
        report(library, library / "pages/report.html")


def test_numbers_are_rounded_without_misleading():
    assert [percent(n, 1000) for n in (0, 1, 125, 999, 1000)] == [
        "0%",
        "<1%",
        "12%",
        ">99%",
        "100%",
    ]
    seconds = (0.1, 60, 7100, 7200, 1_234_567, 123_456_789)
    assert [*map(duration, seconds)] == [
        *("1 second", "60 seconds", "120 minutes", "2 hours", "14 days", "1,400 days")
    ]


@pytest.mark.usefixtures("standin")
def test_no_scrap_of_a_scan_leaves_an_archive_that_keeps_no_samples(tmp_path):
    write_pages(tmp_path / "scans", 1)
    run_here(tmp_path / "scans", tmp_path / "index", samples=False)
    assert not reported(tmp_path / "index", tmp_path).xpath("//img")
    assert reported(tmp_path / "index", tmp_path, pictures=True).xpath("//img")
