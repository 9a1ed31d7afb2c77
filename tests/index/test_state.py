"""A shard's state, against a plain model: names point at scans, and scans have results."""

from functools import partial

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from scriptid.index.schema import FORMER, PLACES, REMOVED, RESULTS, with_column
from scriptid.index.state import (
    State,
    pruned,
    shown_results,
    tidied,
    with_departures,
    with_places,
)
from scriptid.index.text.rows import TRANSCRIPTS
from tests.index.rows import result, storing, tables

EMPTY = State(PLACES.empty_table(), RESULTS.empty_table(), TRANSCRIPTS.empty_table())
NAMES, KEYS, SCANS = (st.sampled_from(choices) for choices in ("abc", "rs", "123"))
STEPS = st.tuples(
    st.sampled_from(["analyse", "analyse", "show", "prune", REMOVED, FORMER]),
    st.dictionaries(NAMES, st.tuples(KEYS, SCANS)),
)


def shown(state):
    return shown_results(state.places, state.results).to_pylist()


@given(st.lists(STEPS, max_size=8))
def test_only_pruning_loses_a_result_and_each_name_shows_the_last_one_chosen(steps):
    state = EMPTY
    kept = set()
    showing = {}
    for action, pages in steps:
        if action == "show":
            pages = {name: answer for name, answer in pages.items() if answer in kept}
        rows = [result(name, *answer) for name, answer in pages.items()]
        places = tables(*rows)[0]
        if action == "prune":
            change = pruned
            kept = {answer for answer in kept if answer[1] in {s for _, s in showing.values()}}
        elif action in {REMOVED, FORMER}:
            departures = with_column(places, "presence", pa.repeat(action, len(places)))
            change = partial(with_departures, departures=departures)
            leaving = {(name, scan) for name, (_, scan) in pages.items()}
            showing = {n: answer for n, answer in showing.items() if (n, answer[1]) not in leaving}
        else:
            change = partial(with_places, places=places) if action == "show" else storing(*rows)
            kept |= {*pages.values()}
            showing |= pages

        state = tidied(change(state))

        for each in (state, tidied(change(state))):  # a commit may be made twice
            found = [(row["page_id"], (row["analysis_key"], row["scan"])) for row in shown(each)]
            assert sorted(found) == sorted(showing.items())
            assert all(
                r["script"].endswith(f"{r['analysis_key']} {r['scan']}") for r in shown(each)
            )
            stored = [(row["analysis_key"], row["scan"]) for row in each.results.to_pylist()]
            assert sorted(stored) == sorted(kept)
            assert set(each.places["scan"].to_pylist()) == {scan for _, scan in kept}


def test_a_copy_that_fails_does_not_take_away_its_twins_result():
    state = tidied(storing(result("a"))(EMPTY))
    state = tidied(storing(result("b") | {"status": "failed", "script": None})(state))
    assert [row["script"] for row in shown(state)] == ["a r 1", "a r 1"]
