"""Two people press random keys in real browsers, and the log is held against their screens.

Nothing here knows how the viewer works. At each key it notes what the screen shows, and derives
from that what the person meant.
"""

import asyncio
import random
import re
import time
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import scriptid
from scriptid.records import Region, Share
from scriptid.scripts import english_name
from tests import standin

PAGES = 8
LINES = 9  # so many that a few corrected lines do not change a page's script
LONGEST_DELAY = 2.0
STUCK_SECONDS = 120
KEYS = [*"1234500yyhprruuuu", *3 * ["ArrowDown"], "ArrowUp", "Escape", "ArrowLeft", "ArrowRight"]

# This runs before the viewer's own listener, and so sees the screen that the person acted on.
WATCH = """() => addEventListener("keydown", ({ key }) => {
    const find = (selector) => document.querySelector(selector);
    (window.screens ??= []).push({
        key,
        button: find(`[data-key="${key}"] .chip`)?.textContent,
        picture: Boolean(find(".scan.shown canvas")),
        title: find("#title").textContent,
        answer: find("#answer").textContent,
        details: find("#details").textContent,
        subject: find("#subject").textContent,
        line: find(".scan.shown .chosen")?.getBBox().y ?? null,
    });
}, true)"""


def lined_layout(script, kind, confidence, width, words):
    """Takes the place of the stand-in's layout, with a line for each row of pixels."""
    line = Region("line", 0, 0, width, 1, 0.0, script, confidence, False, "ltr", 0, None)
    return (Share(script, 1.0),), tuple(replace(line, y=n, order=n) for n in range(LINES))


def doubtful_pages():
    return {f"{n}.png": standin.page("Deva", "unsure") for n in range(1, PAGES + 1)}


def slowed(app, seed):
    """Delay each save and tile on its way there and back. An even seed keeps most delays short."""
    chance = random.Random(seed)

    async def pause():
        await asyncio.sleep(LONGEST_DELAY / 2 * chance.random() ** (1 if seed % 2 else 4))

    async def slow_app(scope, receive, send):
        async def slow_send(message):
            if message["type"] == "http.response.start":
                await pause()
            await send(message)

        if not re.search("/(api|images)/", scope.get("path", "")):
            return await app(scope, receive, send)
        await pause()
        await app(scope, receive, slow_send)

    return slow_app


@dataclass
class Step:
    page: int
    said: str  # in the words of the viewer's messages
    line: int | None = None  # its top edge
    undoes: "Step | None" = None


def meant(screens):
    """Return the steps that a person meant, in order."""
    steps, undoable = [], []
    for screen in screens:
        if screen["key"] == "u" and undoable:
            last = undoable.pop()
            steps.append(Step(last.page, f"undo of {last.said}", last.line, last))
        elif screen["picture"] and (step := _labelling(screen)):
            steps.append(step)
            undoable.append(step)
    return steps


def _labelling(screen):
    assert screen["subject"].startswith("Line") == (screen["line"] is not None), screen
    page = int(re.search(r"page (\d+)", screen["title"])[1])
    if screen["key"] == "r":
        turned = re.search(r"turned by (\d+)", screen["details"])
        return Step(page, f"turned by {(int(turned[1] if turned else 0) - 90) % 360}°")
    words = {"y": screen["answer"], "h": "handwritten", "p": "printed"}
    if said := screen.get("button") or words.get(screen["key"]):
        suffix = "" if screen["line"] is None else " for a line"
        return Step(page, said + suffix, screen["line"])
    return None


def check_screens(screens):
    """A key shows its result before the next is pressed, whatever the server is doing."""
    for before, after in pairwise(screens):
        is_same_page = before["picture"] and after["picture"] and before["title"] == after["title"]
        is_script = before.get("button") or before["key"] == "y"
        has_left = before["key"] == "ArrowRight" or (is_script and before["line"] is None)
        assert not (is_same_page and has_left), (before, after)
        is_same_line = before["line"] is not None and before["line"] == after["line"]
        if is_same_page and is_same_line and before.get("button"):
            assert after["answer"] == before["button"], (before, after)


def logged(index):
    """Return each author's steps as the log has them."""
    by_name, by_author = {}, {}
    for row in sorted(scriptid.corrections(index, history=True).to_pylist(), key=_made):
        if undone := by_name.get(row["undoes"]):
            step = Step(row["document_page"], f"undo of {undone.said}", row["y"], undone)
        else:
            step = Step(row["document_page"], _in_words(row), row["y"])
        by_name[row["step"]] = step
        by_author.setdefault(row["author"], []).append(step)
    return by_author


def _made(row):
    return row["made"]


def _in_words(row):
    if row["rotation"] is not None:
        return f"turned by {row['rotation']}°"
    writing = "handwritten" if row["handwritten"] else "printed"
    said = english_name(row["script"]) if row["script"] else writing
    return said if row["y"] is None else f"{said} for a line"


def press_at_random(tabs, seed, presses):
    """`tabs` has a tab on the review queue for each person's name."""
    chance = random.Random(seed)
    for name, tab in tabs.items():
        tab.get_by_label("Your name").fill(name)
        tab.keyboard.press("Escape")
        tab.locator(".scan.shown").wait_for()
        tab.evaluate(WATCH)
    for _ in range(presses):
        tab = chance.choice([*tabs.values()])
        is_at_end = tab.locator("#finished").is_visible()
        for key in ["ArrowLeft"] * chance.randint(1, PAGES) if is_at_end else [chance.choice(KEYS)]:
            tab.keyboard.press(key)
        tab.wait_for_timeout(chance.choice([0, 0, 30, 330]))
    for tab in tabs.values():
        _wait_for_saves(tab)


def _wait_for_saves(tab):
    """A queue of saves may be long, so only one that stands still is a failure."""
    answered = [time.monotonic()]
    tab.on(
        "response", lambda answer: "/correct" in answer.url and answered.append(time.monotonic())
    )
    while tab.locator("#status").text_content() == "Saving…":
        assert time.monotonic() - answered[-1] < STUCK_SECONDS, "no save was answered"
        tab.wait_for_timeout(200)


def check_log(index, tabs):
    """Each step that a person meant is in the log, in order, or they were told that it is not.

    Return how many were stored and how many refused.
    """
    log = logged(index)
    assert log.keys() <= tabs.keys()
    totals = Counter()
    for name, tab in tabs.items():
        stored = log.get(name, [])
        screens = tab.evaluate("window.screens")
        check_screens(screens)
        steps = meant(screens)
        messages = tab.locator("#trouble p").all_text_contents()
        found = (re.match(r".*?page (\d+): Not saved: (.*?)\. (.*)", text) for text in messages)
        refusals = [(int(each[1]), each[2], each[3]) for each in found]

        remaining = iter(steps)
        assert all(step in remaining for step in stored), (name, stored, steps)
        missing = Counter((step.page, step.said) for step in steps)
        missing.subtract((step.page, step.said) for step in stored)
        assert +missing == Counter((page, said) for page, said, _ in refusals), name
        # Only another person's step is a reason to refuse one.
        assert all("has changed since you saw it" in cause for *_, cause in refusals), refusals
        theirs = {step.page for other in log.keys() - {name} for step in log[other]}
        assert {page for page, *_ in refusals} <= theirs
        totals.update(stored=len(stored), refused=len(refusals))
    return totals
