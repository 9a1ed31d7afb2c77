"""Drawing a sample and checking it, blind, in headless Chromium."""

import pytest
from playwright.sync_api import expect

import scriptid
from tests.runs import run_here
from tests.standin import write_pages

pytestmark = pytest.mark.usefixtures("standin")


@pytest.fixture
def index(tmp_path):
    write_pages(tmp_path / "scans", 3, "Thai", "stamped")
    run_here(tmp_path / "scans", tmp_path / "index")
    scriptid.correct(tmp_path / "index", ".", 1, "Thai", handwritten=False)
    return tmp_path / "index"


def test_a_sample_is_drawn_and_checked_without_the_model_s_answer(index, tab_on):
    tab, answers = tab_on(index, "accuracy"), []
    expect(tab.locator(".statement").first).to_contain_text("has not been measured")
    tab.get_by_role("button", name="Draw").click()
    tab.on("response", lambda answer: "/api/check/" in answer.url and answers.append(answer))
    tab.get_by_role("link", name="Check 3 pages").click()

    for position, keys in enumerate(["y1p", "h2", "0"], 1):
        expect(tab.locator("#progress")).to_have_text(f"Drawn page {position} of 3")
        expect(tab.locator("#question")).to_have_text("Which script? Handwritten or printed?")
        expect(tab.locator("#answer, #details")).to_have_text(["", ""])
        expect(tab.locator(".shown polygon")).to_have_count(0)
        tab.keyboard.type(keys)
    expect(tab.locator("#status")).to_have_text("Saved")
    records = [answer.text() for answer in answers if "/page?" in answer.url]
    assert len(records) == 3
    assert not any(word in text for text in records for word in ("Thai", "Latn", "confidence"))
    tab.get_by_role("link", name="See the result").click()

    said = (
        "right script to 33.3% of the archive's 3 pages. It tells handwriting from print on 66.7%"
    )
    expect(tab.locator(".statement").first).to_contain_text(said)
