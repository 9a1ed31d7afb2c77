"""The web page, served by the real command, in headless Chromium."""

import os
import re
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

import scriptid
from tests.programs import require
from tests.runs import Command, by_source
from tests.servers import free_port, is_listening, wait_for
from tests.standin import HOSTILE, StandIn, page, write_pages

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def site(cluster, tmp_path_factory):
    """The URL and the index of an archive on which a second model has changed two pages."""
    scans, index, port = tmp_path_factory.mktemp("scans"), tmp_path_factory.mktemp("i"), free_port()
    write_pages(scans / "hindi", 3, "Deva", "stamped")
    write_pages(scans / HOSTILE, 2, "Deva", "unsure")
    (scans / "hindi/4.png").write_bytes(page("Taml")[:20])
    for model in map(StandIn, ("first", "first+Beng")):
        address = cluster.scheduler.address
        scriptid.index_archive(scans, index, prefect=False, scheduler=address, model=model)
    with Command("serve", index, "--port", port):
        wait_for(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}", index


@pytest.fixture(scope="module")
def browser():
    require(chromium := shutil.which("chromium"), "Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET, env={**os.environ})


@pytest.fixture
def tab(browser, site):
    """A tab that must meet no error, and ask for nothing outside the site."""
    tab, troubles = browser.new_page(base_url=site[0]), []
    tab.on("pageerror", troubles.append)
    tab.on("dialog", troubles.append)
    tab.on("console", lambda note: note.type == "error" and troubles.append(note.text))
    tab.on("request", lambda asked: asked.url.startswith(site[0]) or troubles.append(asked.url))
    yield tab
    tab.close()
    assert not troubles


def test_from_the_chart_to_a_line_and_its_correction(tab, site):
    tab.goto("/")
    expect(tab.locator(".chart tr").first).to_have_text(re.compile(r"Devanagari\s+3\s+50.0%"))
    tab.get_by_role("link", name="Devanagari").click()
    expect(tab.locator(".card")).to_have_count(3)
    expect(tab.locator(".card img").first).not_to_have_js_property("naturalWidth", 0)
    tab.locator(".card").first.click()
    tab.wait_for_url("**/page?*")
    tab.locator("[data-line='1']").click()
    tab.get_by_label("Another script").select_option("Grek")

    expect(tab.get_by_text("Corrected by a person")).to_be_visible()
    [line] = scriptid.query(site[1], level="line", script="Grek").to_pylist()
    assert (line["document"], line["page"], line["order"]) == ("hindi", 1, 1)
    tab.wait_for_load_state()
    tab.keyboard.press("u")
    expect(tab.get_by_text("Confidence 90%")).to_be_visible()


def test_documents_are_strips_and_names_stay_text(tab):
    tab.goto("/documents")
    expect(tab.locator(".strip rect")).to_have_count(6)
    assert tab.locator(".document h2").first.text_content() == HOSTILE
    tab.locator(".document h2 a").first.click()
    expect(tab.locator(".card")).to_have_count(2)
    tab.goto("/search?kind=failed")
    tab.locator(".card").click()
    expect(tab.locator(".scan")).to_contain_text("damaged")


def test_what_a_new_model_changed(tab):
    tab.goto("/changes")
    expect(tab.locator(".moves tr").last).to_contain_text(re.compile(r"Devanagari\s*Bengali\s*2"))
    expect(tab.locator(".card")).to_have_count(2)


def test_a_key_corrects_a_doubtful_page_and_brings_the_next(tab, site):
    tab.goto("/review")
    expect(tab.locator(".queue")).to_contain_text("2 doubtful pages")
    expect(tab.locator("[data-key='2']")).to_contain_text("Devanagari")
    tab.keyboard.press("2")

    expect(tab.locator(".queue")).to_contain_text("1 doubtful page ")
    [made] = scriptid.corrections(site[1]).to_pylist()
    assert (made["document"], made["script"]) == (HOSTILE, "Deva")


def test_only_its_own_page_may_correct_and_only_indexed_pages_are_served(site):
    url, index = site
    before = by_source(index)
    said = {"document": "hindi", "page": 2, "script": "Thai"}
    assert httpx.post(f"{url}/corrections", json=said).status_code == 403
    assert httpx.get(url, headers={"Host": "elsewhere.example"}).status_code == 400
    for path in ("image/page/0/unknown", "image/page/0/..%2Findex.json", "static/..%2Fapp.py"):
        assert httpx.get(f"{url}/{path}").status_code == 404
    assert by_source(index) == before
