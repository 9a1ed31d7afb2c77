"""Browsing in headless Chromium, on the sample archive."""

import re
import shutil
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from PIL import Image
from playwright.sync_api import expect

import scriptid
from tests.index.built import recognise
from tests.programs import require
from tests.runs import ROOT, run_here
from tests.standin import HOSTILE

AXE = Path(sys.prefix, "node_modules/axe-core/axe.min.js")
TAMIL = "page?document=south-asia&page=2"
VIEWS = [
    *("./", "documents", "document?document=south-asia", "search", "search?text=needle"),
    *("changes", "review", "accuracy", "check", f"{TAMIL}&text=needle", "nowhere"),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    scans, index = tmp_path_factory.mktemp("scans"), tmp_path_factory.mktemp("index")
    shutil.copytree(ROOT / "samples/archive/south-asia", scans / "south-asia")
    (scans / HOSTILE).mkdir()
    shutil.copy(ROOT / "samples/archive/europe/letter.jpg", scans / HOSTILE)
    run_here(scans, index)
    [page_id] = scriptid.query(index, script="Taml", main=True)["page_id"].to_pylist()
    recognise(index, {page_id: ["<b>hay</b> and a needle", "more hay", "needles and hay"]})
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
    tab = tab_on(index, "search")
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


def test_each_hit_is_zoomed_to_in_turn_and_its_text_can_be_selected(index, tab_on):
    tab = tab_on(index, "search?text=needl&partial=true")
    tab.locator(".card").click()
    for text in ("<b>hay</b> and a needle", "needles and hay", "<b>hay</b> and a needle"):
        expect(tab.locator("#transcript .chosen")).to_have_text(text)
        tab.wait_for_function(
            """(number) => {
                const view = document.querySelector("#scans").getBoundingClientRect();
                const hit = document.querySelectorAll(".shown .hit")[number];
                const middle = (box) => box.top + box.height / 2;
                return Math.abs(middle(hit.getBoundingClientRect()) - middle(view)) < 10;
            }""",
            arg=int(text.startswith("needles")),
        )
        tab.keyboard.press("n")

    tab.get_by_text("more hay").dblclick(position={"x": 12, "y": 10})
    assert tab.evaluate("getSelection().toString()").strip() == "more"


def test_presses_while_loading_count_and_zoom_is_kept(index, tab_on):
    tab, held = tab_on(index), []
    tab.route(re.compile("api/page.*page=2"), lambda route: held.append(route))
    tab.goto("page?document=south-asia&page=1")
    pages = len(scriptid.query(index, document="south-asia"))
    expect(tab.locator("#jump")).to_contain_text(f"of {pages}")
    tab.locator(".shown .line").first.wait_for()
    for key in [*"++++", "ArrowRight", "ArrowRight"]:
        tab.keyboard.press(key)

    expect(tab).to_have_url(re.compile("page=3"))
    tab.wait_for_function("""() => {
        const lines = document.querySelector(".shown g").getBoundingClientRect();
        return lines.height > 2 * document.querySelector("#scans").clientHeight;
    }""")
    for route in held:
        route.continue_()


def test_a_part_of_a_scan_that_does_not_load_is_reported(tmp_path, tab_on):
    (tmp_path / "scans").mkdir()
    Image.new("L", (3300, 2000), 255).save(tmp_path / "scans/map.png")
    run_here(tmp_path / "scans", tmp_path / "index")
    tab = tab_on(tmp_path / "index", "page?document=.&page=1")
    tab.locator(".scan.shown").wait_for()
    tab.route(re.compile("/2/[0-9]/[0-9]$"), lambda route: route.fulfill(status=503, body="Down."))
    for key in "++++":
        tab.keyboard.press(key)

    expect(tab.locator("#notice")).to_contain_text("A part of this scan did not load. Down.")
    tab.unroute_all()
    tab.get_by_role("button", name="Try again").click()
    tab.locator(".scan.shown").wait_for()
    expect(tab.locator("#notice")).to_be_hidden()


def test_the_token_is_not_sent_to_another_server_on_this_machine(index, tab_on):
    class Neighbour(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(str(self.headers).encode())

    tab = tab_on(index)
    with ThreadingHTTPServer(("127.0.0.1", 0), Neighbour) as neighbour:
        Thread(target=neighbour.serve_forever).start()
        headers = tab.goto(f"http://127.0.0.1:{neighbour.server_port}/").text()
        neighbour.shutdown()
    assert ("User-Agent" in headers, "secret" in headers) == (True, False)
    assert tab.goto("documents").ok


def test_names_stay_text_and_a_range_is_corrected_and_undone(index, tab_on):
    tab = tab_on(index, "documents")
    assert tab.locator(".document h2").first.text_content() == HOSTILE
    tab.locator(".document h2 a").first.click()
    tab.get_by_label("Pages").fill("1")
    tab.get_by_label("Script", exact=True).fill("Greek")
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator(".answers")).to_contain_text("Greek")
    expect(tab.locator("#status")).to_contain_text("Saved on 1")
    expect(tab.get_by_label("Pages")).to_have_value("1")
    scriptid.correct(index, HOSTILE, 1, rotation=180, author="someone else")
    tab.reload()
    tab.get_by_role("button", name="Undo my last step").click()
    expect(tab.locator(".answers")).to_contain_text("Latin")
    expect(tab.get_by_role("button", name="Undo my last step")).to_be_disabled()
    assert scriptid.corrections(index)["author"].to_pylist() == ["someone else"]
    tab.locator(".strip path").click()
    expect(tab.locator("#title bdi")).to_have_js_property("textContent", HOSTILE)


def test_what_is_typed_before_the_script_has_loaded_is_what_is_saved(index, tab_on):
    tab = tab_on(index, "documents")
    held = []
    tab.route("**/range.js", lambda route: held.append(route), times=1)
    with tab.expect_request("**/range.js"):
        tab.locator(".document h2 a").first.click()
    tab.get_by_label("Pages").fill("1")
    tab.get_by_label("Script", exact=True).fill("Greek")
    tab.get_by_label("Your name").fill("quick typist")
    expect(tab.get_by_role("button", name="Save")).to_be_disabled()
    held[0].continue_()
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator("#status")).to_contain_text("Saved on 1")
    assert tab.get_by_label("Pages").input_value() == "1"
    assert scriptid.corrections(index)["author"].to_pylist().count("quick typist") == 1
    tab.get_by_role("button", name="Undo my last step").click()
    expect(tab.locator("#status")).to_contain_text("Undone on 1")


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_view_is_accessible_and_fits_its_screen(index, tab_on, scheme, width):
    require(AXE.exists(), "axe-core is not installed: `make test` gets it with npm")
    tab = tab_on(index, color_scheme=scheme, viewport={"width": width, "height": 800})
    for view in VIEWS:
        tab.goto(view)
        if tab.locator("#viewer").count():
            tab.locator(".scan.shown, #finished:visible").wait_for()
        tab.evaluate(AXE.read_text())
        found = tab.evaluate("axe.run()")["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in found] == [], view
        assert tab.evaluate("document.documentElement.scrollWidth") <= width, view
        assert tab.locator("a[href], button, input, select, [tabindex='0']").count() < 50, view
