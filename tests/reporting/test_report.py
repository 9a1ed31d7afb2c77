import pytest
from lxml import html

import scriptid
from scriptid.reporting.run import report
from scriptid.reporting.wording import duration, percent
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
        "Devanagari Deva 4 57% 1 \u2013",
        "Fraktur Latf 2 29% 1 \u2013",
        "Greek Grek 1 14% 1 \u2013",
    ]
    assert words(page.find_class("note")[0]).endswith("Latin (3 pages).")
    assert table_under(page, "Doubtful pages") == ["mixed 1 5"]
    assert table_under(page, "Failed pages") == ["not an image in a known format mixed/5.png 1"]
    assert table_under(page, "Time for OCR")[0].startswith("Devanagari Tesseract 4 1 second")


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


def test_no_scrap_of_a_scan_leaves_an_archive_that_keeps_no_samples(tmp_path):
    write_pages(tmp_path / "scans", 1)
    run_here(tmp_path / "scans", tmp_path / "index", samples=False)
    assert not reported(tmp_path / "index", tmp_path).xpath("//img")
