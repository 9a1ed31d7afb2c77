"""The stored counts spare queries most shards, and never make an answer stale."""

import scriptid
from scriptid.index.script_counts import shards_with_any, totals
from tests.index.built import body, build, line, scan


def test_only_shards_that_may_have_a_script_are_read_and_later_changes_show(store):
    def documents(script):
        return scriptid.query(store.url, script=script)["document"].to_pylist()

    def counted(**filters):
        rows = scriptid.count(store.url, by="script", **filters).to_pylist()
        return [(row["script"], row["count"]) for row in rows]

    build(store.url, {"latin": [scan(body("Latn")), {"status": "failed"}]}, shard=0)
    build(store.url, {"quoting": [scan([*body("Deva"), line("Latf", 10)])]}, shard=1)
    build(store.url, {"blank": [scan([])], "hindi": [scan(body("Deva"))]}, shard=2)
    assert shards_with_any(store, ["Latf"]) == [0, 1, 2]
    totals(store, save=True)

    assert shards_with_any(store, ["Latf"]) == [1]
    assert documents("latin") == ["latin", "quoting"]
    assert (documents("Zxxx"), documents("Thai")) == (["blank"], [])
    assert counted() == counted(document="*") == [("Deva", 2), ("Latn", 1), ("Zxxx", 1), (None, 1)]
    assert counted(handwritten=False) == [("Deva", 2), ("Latn", 1)]

    scriptid.correct(store.url, "hindi", 1, "Thai")
    assert documents("Thai") == ["hindi"]
    assert counted() == [("Deva", 1), ("Latn", 1), ("Thai", 1), ("Zxxx", 1), (None, 1)]
