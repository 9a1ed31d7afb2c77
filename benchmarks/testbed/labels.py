"""The test bed's list of real pages, and what counts as a right answer for one."""

import json
from pathlib import Path

PAGES = Path(__file__).with_name("pages.jsonl")
HALVES = ("tune", "report")
# Most labels do not tell these from their relatives.
BROADER = {"Aran": "Arab", "Hans": "Hani", "Hant": "Hani"}
# The shipped model does not know these, so "unknown" is right for them.
UNKNOWN_SCRIPTS = {"Gran", "Sund"}


def read_pages(file=PAGES):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def broad(script):
    """Return the script that a variant counts as."""
    return BROADER.get(script, script)


def is_right(row, script):
    """Say whether this is a row's main script, or any of its scripts if it has no main one."""
    accepted = set(row["scripts"][:1] if row["has_main_script"] else row["scripts"]) or {"Zxxx"}
    if accepted & UNKNOWN_SCRIPTS:
        accepted.add("Zzzz")
    return broad(script) in map(broad, accepted)
