"""Review in headless Chromium: every key lands on the scan that was shown, or is refused."""

import os
from dataclasses import replace
from functools import partial
from itertools import chain

import pytest
from playwright.sync_api import expect

import scriptid
from scriptid.scripts import english_name
from scriptid.storage.store import open_store
from tests.explorer import reviewers
from tests.runs import by_source, run_here
from tests.standin import StandIn, page, write_pages

pytestmark = pytest.mark.usefixtures("standin")


@pytest.fixture
def scans(tmp_path):
    write_pages(tmp_path / "scans", 3, "Deva", "unsure")
    for number, script in ((4, "Thai"), (5, "Hebr")):
        (tmp_path / f"scans/{number}.png").write_bytes(page(script, "unsure"))
    (tmp_path / "scans/6.png").write_bytes(page("Taml")[:20])
    return tmp_path / "scans"


@pytest.fixture
def index(scans, tmp_path):
    run_here(scans, tmp_path / "index")
    return tmp_path / "index"


def shown_at(tab, position):
    expect(tab.locator("#progress")).to_contain_text(f"page {position} of")
    tab.locator(".scan.shown").wait_for()
    return tab.locator("#source").text_content()


def correcting(tab_on, index, number):
    tab = tab_on(index, f"page?document=.&page={number}")
    tab.get_by_label("Correct these pages").check()
    tab.locator(".scan.shown").wait_for()
    return tab


def steps(index, *columns):
    rows = scriptid.corrections(index, history=True).to_pylist()
    rows = [row | {"file": row["file"].rpartition("/")[2]} for row in rows]
    return [tuple(row[name] for name in columns) for row in rows]


def saved(tab):
    expect(tab.locator("#status")).to_have_text("Saved")


def test_keys_keep_their_meaning_and_wait_for_no_save(index, tab_on):
    tab, held = tab_on(index, "review"), []
    tab.route("**/api/correct", lambda route: held.append(route))
    expected, keys = {}, set()
    for position, (key, script) in enumerate([("4", "Latn"), ("0", "Zxxx"), ("1", "Deva")], 1):
        expected[shown_at(tab, position)] = script
        keys.add(tab.locator(".keys").text_content())
        tab.keyboard.press(key)
    shown_at(tab, 4)
    assert (len(keys), scriptid.corrections(index).num_rows) == (1, 0)

    held[0].continue_()
    tab.unroute("**/api/correct")
    for route in held[1:]:
        route.continue_()
    saved(tab)

    assert by_source(index).items() >= expected.items()
    assert scriptid.corrections(index).num_rows == 3


def test_a_key_reaches_neither_the_page_just_left_nor_one_that_is_loading(index, tab_on):
    tab, held = tab_on(index), []
    first = tab.request.get("api/queue?reviewer=x").json()["pages"][0]["page_id"]
    tab.route(lambda url: "/images/" in url and first not in url, lambda route: held.append(route))
    tab.goto("review")
    source = shown_at(tab, 1)

    for key in "245":
        tab.keyboard.press(key)
    saved(tab)

    assert steps(index, "file", "script") == [(source, "Hebr")]
    for route in held:
        route.continue_()
    shown_at(tab, 2)


@pytest.mark.parametrize(("keys", "script"), [("4y", "Latn"), ("4u5", "Arab"), ("45uy", "Latn")])
def test_a_key_acts_on_the_result_of_those_before_it_while_they_are_unsaved(
    index, tab_on, keys, script
):
    tab, held = correcting(tab_on, index, 1), []
    tab.route("**/api/correct", lambda route: held.append(route), times=1)
    for key in keys:
        tab.keyboard.press(key)
    expect(tab.locator("#answer")).to_have_text(english_name(script))
    held[0].continue_()
    saved(tab)
    assert by_source(index)["1.png"] == script


def test_a_step_whose_answer_is_lost_is_sent_again_and_stored_once(index, tab_on):
    tab = correcting(tab_on, index, 1)
    tab.route("**/api/correct", lambda route: (route.fetch(), route.abort()), times=1)
    tab.keyboard.press("4")
    expect(tab.locator("#status")).to_contain_text("trying again")
    saved(tab)
    assert steps(index, "script") == [("Latn",)]


def test_browsing_changes_nothing_and_digits_go_to_a_page(index, tab_on):
    tab = tab_on(index, "page?document=.&page=1")
    expect(tab.locator("#answer")).to_have_text("Devanagari")
    tab.keyboard.type("hurry04\n")
    expect(tab.locator("#answer")).to_have_text("Thai")
    assert steps(index) == []


def test_each_tab_keeps_its_own_name(index, tab_on):
    tab = tab_on(index, "review")
    tab.get_by_label("Your name").fill("First")
    other = tab.context.new_page()
    other.goto("review")
    expect(other.get_by_label("Your name")).to_have_value("First")
    other.get_by_label("Your name").fill("Second")
    tab.reload()
    expect(tab.get_by_label("Your name")).to_have_value("First")


def test_doubtful_handwriting_is_asked_about_before_the_queue_moves_on(
    scans, tmp_path, tab_on, monkeypatch
):
    def unsure_of_hands(self, scan, **options):
        return replace(analyse(self, scan, **options), handwritten_confidence=0.6)

    analyse = StandIn.analyse
    monkeypatch.setattr(StandIn, "analyse", unsure_of_hands)
    (scans / "7.png").write_bytes(page("Grek"))
    run_here(scans, index := tmp_path / "index")
    tab = tab_on(index, "review")
    source = shown_at(tab, 1)
    tab.keyboard.press("4")
    expect(tab.locator("#question")).to_have_text("Handwritten or printed?")
    tab.keyboard.press("h")
    for _ in range(4):
        tab.keyboard.press("ArrowRight")
    assert shown_at(tab, 6) == "7.png"
    tab.keyboard.press("y")
    expect(tab.locator("#finished")).to_be_visible()
    saved(tab)
    assert steps(index, "file", "script", "handwritten") == [
        (source, "Thai", None),
        (source, None, True),
        ("7.png", "Grek", False),
    ]


@pytest.mark.parametrize("seed", range(int(os.environ.get("REVIEW_SEEDS", 1))))
def test_the_log_is_what_two_people_saw_and_meant(store, tab_on, monkeypatch, seed):
    """Set REVIEW_SEEDS for a longer trial."""
    monkeypatch.setattr("tests.standin._layout", reviewers.lined_layout)
    scans = open_store(f"{store.url}-scans")
    for name, data in reviewers.doubtful_pages().items():
        scans.write(name, data)
    run_here(scans.url, store.url)
    slowed = partial(reviewers.slowed, seed=seed)
    tabs = {name: tab_on(store.url, "review", slowed) for name in ("first", "second")}

    reviewers.press_at_random(tabs, seed, presses=90)

    totals = reviewers.check_log(store.url, tabs)
    print(totals)
    assert totals["stored"] >= 10


def test_undo_takes_back_one_step_and_stays_in_the_queue(index, tab_on):
    tab = tab_on(index, "review")
    source, before = shown_at(tab, 1), by_source(index)
    for key in "rh4":
        tab.keyboard.press(key)
    shown_at(tab, 2)

    tab.keyboard.press("u")

    assert shown_at(tab, 1) == source
    expect(tab.locator("#answer")).not_to_have_text("Latin")
    saved(tab)
    assert by_source(index) == before
    assert (by_source(index, "rotation")[source], by_source(index, "handwritten")[source]) == (
        270,
        True,
    )
    tab.keyboard.press("ArrowRight")
    shown_at(tab, 2)


def test_another_script_is_saved_only_when_it_is_entered(index, tab_on):
    tab = correcting(tab_on, index, 1)
    expect(tab.locator("#answer")).to_have_text("Devanagari")
    expect(tab.locator("#scripts option[value=Grantha]")).to_have_count(1)
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("o")
    tab.keyboard.type("Granta\n")
    expect(tab.locator("#misspelt")).to_be_visible()
    tab.keyboard.type("Grantha\n")
    saved(tab)

    [step] = scriptid.corrections(index, history=True).to_pylist()
    assert (step["script"], step["line"]) == ("Gran", 0)


def test_a_second_reviewer_is_told_what_the_first_said(index, tab_on):
    first, second = (correcting(tab_on, index, 1) for _ in range(2))
    for tab in (first, second):
        expect(tab.locator("#answer")).to_have_text("Devanagari")
    first.get_by_label("Your name").fill("Early")
    first.keyboard.press("Escape")
    first.keyboard.press("4")
    saved(first)

    second.keyboard.press("5")

    expect(second.locator("#trouble")).to_contain_text("Early marked it as Latin")
    expect(second.locator("#answer")).to_have_text("Latin")
    expect(second.locator("#status")).to_have_text("See the messages above")
    second.keyboard.press("u")
    expect(second.locator("#trouble p")).to_have_count(2)
    assert by_source(index)["1.png"] == "Latn"


def test_a_correction_is_refused_once_its_number_means_another_scan(scans, index, tab_on):
    tab = correcting(tab_on, index, 4)
    expect(tab.locator("#answer")).to_have_text("Thai")
    (scans / "0.png").write_bytes(page("Grek"))
    run_here(scans, index)

    tab.keyboard.press("4")

    expect(tab.locator("#trouble")).to_contain_text("no longer the scan that you saw")
    assert scriptid.corrections(index).num_rows == 0


def test_a_failed_or_missing_scan_shows_its_cause_and_takes_no_label(scans, index, tab_on):
    (scans / "5.png").unlink()
    tab = correcting(tab_on, index, 6)
    for cause in ("damaged", "5.png cannot be shown"):
        expect(tab.locator("#notice")).to_contain_text(cause)
        expect(tab.locator("[data-key='1']")).to_be_disabled()
        tab.keyboard.press("1")
        tab.keyboard.press("ArrowLeft")
    expect(tab.locator("#answer")).to_have_text("Thai")
    assert scriptid.corrections(index).num_rows == 0
    tab.goto("search?name=5.png")
    expect(tab.locator(".card")).to_contain_text("cannot be shown")


def test_reviewers_get_different_pages(index, client_of, monkeypatch):
    monkeypatch.setattr("scriptid.explorer.queues.BATCH", 2)
    client = client_of(index)
    batches = [client.get(f"/api/queue?reviewer={name}").json()["pages"] for name in "abca"]
    numbers = [[page["page"] for page in batch] for batch in batches]
    assert (sorted(chain(*numbers[:3])), numbers[3]) == ([1, 2, 3, 4, 5], numbers[0])
