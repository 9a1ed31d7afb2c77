from hypothesis import given
from hypothesis import strategies as st

from scriptid.index.changes import Changes, apply
from scriptid.index.projection import project
from scriptid.index.schema import CORRECTIONS, PAGES, REGIONS
from tests.index.rows import result, results

STEPS = st.tuples(
    st.sampled_from(["analyse", "show", "remove"]),
    st.sets(st.sampled_from("abc")),
    st.sampled_from("rs"),
    st.sampled_from("12"),
    st.integers(1, 3),
)


@given(st.lists(STEPS, max_size=8))
def test_the_state_keeps_each_result_and_shows_the_last_one_chosen(steps):
    state, kept, showing = results(), {}, {}
    for action, ids, recipe, version, page in steps:
        if action == "show":
            ids = {id for id in ids if kept.get((id, recipe)) == version}
        rows = [result(id, recipe, version, page) for id in sorted(ids)]
        if action == "remove":
            changes = Changes(removed=tuple(ids))
            showing = {id: shown for id, shown in showing.items() if id not in ids}
        else:
            places = results(*rows).drop_columns(["script", "regions"])
            changes = Changes(shown=places) if action == "show" else Changes(results(*rows))
            kept = {key: old for key, old in kept.items() if key[0] not in ids or old == version}
            kept |= {(id, recipe): version for id in ids}
            showing |= {row["page_id"]: (row["script"], page) for row in rows}

        state = apply(state, changes)

        assert apply(state, changes).equals(state)
        stored = [((row["page_id"], row["recipe"]), row["version"]) for row in state.to_pylist()]
        assert sorted(stored) == sorted(kept.items())
        tables = project(state, CORRECTIONS.empty_table())
        assert (tables["pages"].schema, tables["regions"].schema) == (PAGES, REGIONS)
        for table in tables.values():
            found = [(row["page_id"], (row["script"], row["page"])) for row in table.to_pylist()]
            assert sorted(found) == sorted(showing.items())
