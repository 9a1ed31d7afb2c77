"""Browsing in headless Chromium, on the sample archive."""

import re
import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import scriptid
from tests.index.built import recognise
from tests.programs import require
from tests.runs import ROOT, run_here
from tests.standin import HOSTILE

AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
TAMIL = "/page?document=south-asia&page=2"
VIEWS = [
    *("/", "/documents", "/document?document=south-asia", "/search", "/search?text=needle"),
    *("/changes", "/review", f"{TAMIL}&text=needle", "/nowhere"),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    scans, index = tmp_path_factory.mktemp("scans"), tmp_path_factory.mktemp("index")
    shutil.copytree(ROOT / "samples/archive/south-asia", scans / "south-asia")
    (scans / HOSTILE).mkdir()
    shutil.copy(ROOT / "samples/archive/europe/letter.jpg", scans / HOSTILE)
    run_here(scans, index)
    [page_id] = scriptid.query(index, script="Taml", main=True)["page_id"].to_pylist()
    recognise(index, {page_id: ["<b>hay</b> and a needle", "more hay"]})
    return index


def test_from_the_chart_to_a_scan_that_is_upright_and_zooms(index, tab_on):
    tab = tab_on(index)
    assert "token" not in tab.evaluate("location.href")
    tab.get_by_role("link", name="Tamil").click()
    expect(tab.locator(".card img")).not_to_have_js_property("naturalWidth", 0)
    tab.locator(".card").click()
    line = tab.locator(".shown .line").nth(2)
    expect(tab.locator("#details")).to_contain_text("stored turned by 90°")

    def wait_until_line(condition):
        tab.wait_for_function(f"""() => {{
            const box = document.querySelectorAll(".shown .line")[2].getBoundingClientRect();
            return {condition};
        }}""")

    wait_until_line("box.width > 5 * box.height && box.width < 700")
    box = line.bounding_box()
    tab.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(tab.locator("#subject")).to_have_text("Line 3 is in")
    for _ in range(2):
        tab.keyboard.press("+")
    wait_until_line(f"box.width > {2 * box['width']}")
    tab.keyboard.press("s")
    wait_until_line("box.height > 5 * box.width")
    tab.keyboard.press("b")
    expect(tab.locator(".shown .line").first).to_have_css("opacity", "0")


def test_a_search_marks_its_hits_and_survives_back(index, tab_on):
    tab = tab_on(index, "/search")
    tab.get_by_label("Text", exact=True).fill("NEEDLE")
    tab.get_by_role("combobox", name="Script").select_option("Taml")
    tab.get_by_role("button", name="Search").click()
    expect(tab.locator("#total")).to_have_text("1 page")
    tab.locator(".card").click()

    expect(tab.locator(".shown .hit")).to_have_count(1)
    expect(tab.locator("#transcript mark")).to_have_text("<b>hay</b> and a needle")
    tab.keyboard.press("ArrowRight")
    expect(tab).to_have_url(re.compile("page=3"))
    tab.go_back()
    expect(tab.get_by_label("Text", exact=True)).to_have_value("NEEDLE")
    expect(tab.get_by_role("combobox", name="Script")).to_have_value("Taml")


def test_names_stay_text_and_a_range_is_corrected_and_undone(index, tab_on):
    tab = tab_on(index, "/documents")
    assert tab.locator(".document h2").first.text_content() == HOSTILE
    tab.locator(".document h2 a").first.click()
    tab.get_by_label("Script", exact=True).fill("Greek")
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator(".answers")).to_contain_text("Greek")
    expect(tab.locator("#status")).to_contain_text("Saved on 1")
    tab.get_by_role("button", name="Undo one step").click()
    expect(tab.locator(".answers")).to_contain_text("Latin")
    tab.wait_for_load_state()
    tab.locator(".strip path").click()
    expect(tab.locator("#title bdi")).to_have_js_property("textContent", HOSTILE)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_view_is_accessible_and_fits_its_screen(index, tab_on, scheme, width):
    require(AXE.exists(), "axe-core is not installed: `make test` gets it with npm")
    tab = tab_on(index, color_scheme=scheme, viewport={"width": width, "height": 800})
    for view in VIEWS:
        tab.goto(view)
        if tab.locator("#viewer").count():
            tab.locator(".scan.shown, .scans > .empty").wait_for()
        tab.evaluate(AXE.read_text())
        found = tab.evaluate("axe.run()")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found] == [], view
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, view
        assert tab.locator("a[href], button, input, select, [tabindex='0']").count() < 50, view
