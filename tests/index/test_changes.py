"""A shard's state, against a plain model: names point at scans, and scans have results."""

import pyarrow.compute as pc
from hypothesis import given
from hypothesis import strategies as st

from scriptid.index.changes import Changes, apply
from tests.index.rows import result, results

NAMES, RECIPES, SCANS = (st.sampled_from(choices) for choices in ("abc", "rs", "123"))
STEPS = st.tuples(
    st.sampled_from(["analyse", "show", "fail", "remove", "vacate"]),
    st.dictionaries(NAMES, st.tuples(RECIPES, SCANS)),
)


@given(st.lists(STEPS, max_size=8))
def test_no_result_is_lost_and_each_name_shows_the_last_one_chosen(steps):
    state, kept, showing = results(), set(), {}
    for action, pages in steps:
        if action == "show":
            pages = {name: answer for name, answer in pages.items() if answer in kept}
        elif action == "fail":
            pages = {name: answer for name, answer in pages.items() if name in showing}
        rows = results(*(result(name, *answer) for name, answer in pages.items()))
        if action == "fail":
            failed = {"retry": True, "content": None, "status": "failed", "script": None}
            changes = Changes(results=results(*(row | failed for row in rows.to_pylist())))
        elif action in {"remove", "vacate"}:
            changes = Changes(**{"removed" if action == "remove" else "vacated": tuple(pages)})
            showing = {name: answer for name, answer in showing.items() if name not in pages}
        else:
            changes = Changes(**{"shown" if action == "show" else "results": rows})
            kept, showing = kept | {*pages.values()}, showing | pages

        state = apply(state, changes)

        stored = state.filter(pc.invert(state["retry"])).to_pylist()
        again = apply(state, changes).to_pylist()
        for rows in (stored, again):
            shown = [
                (row["page_id"], (row["recipe"], row["content"])) for row in rows if row["current"]
            ]
            assert sorted(shown) == sorted(showing.items())
        assert {(row["recipe"], row["content"]) for row in stored} == kept
        assert all(row["script"].endswith(f"{row['recipe']} {row['content']}") for row in stored)
