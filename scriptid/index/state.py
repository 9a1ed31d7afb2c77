"""A shard's stored state, and the changes that a commit can make to it, as pure functions.

A scan is one image of a page, named by the digest of its content. `places` says which scan each
page has, and whether the page is PRESENT, REMOVED or FORMER (see `schema`). `results` and
`transcripts` belong to scans, and so do not change when a page is renamed.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.schema import (
    FORMER,
    NO_DIGEST,
    PLACES,
    PRESENT,
    RESULTS,
    Row,
    first_of_each,
    only,
    with_column,
)
from scriptid.index.text.rows import merged

PAGE_ORDER = [(name, "ascending") for name in ("document", "page", "page_id")]
# What a page shows that has never been read.
_NO_RESULT: Row = {"status": "failed", "scripts": [], "regions": []}


@dataclass(frozen=True)
class State:
    """One shard's three stored tables."""

    places: pa.Table
    results: pa.Table
    transcripts: pa.Table


def with_results(state: State, results: pa.Table) -> State:
    """Add results. Of two for one scan and key, a success is kept, and otherwise the new one."""
    if not len(results):
        return state
    return replace(state, results=distinct_results(pa.concat_tables([results, state.results])))


def with_transcripts(state: State, transcripts: pa.Table) -> State:
    """Add transcripts, which replace older ones of the same scan and reader."""
    if not len(transcripts):
        return state
    return replace(state, transcripts=merged(transcripts, state.transcripts))


def with_places(state: State, places: pa.Table) -> State:
    """Add rows to `places`. Any older rows with the same page ids become FORMER."""
    is_taken = pc.is_in(state.places["page_id"], places["page_id"])
    presence = pc.if_else(is_taken, FORMER, state.places["presence"])
    earlier = with_column(state.places, "presence", presence)
    return replace(state, places=pa.concat_tables([places, earlier]))


def with_departures(state: State, departures: pa.Table) -> State:
    """Set the `presence` of the places that match a row of `departures` in `page_id` and `scan`.

    A place that is already FORMER stays so.
    """
    names = ["page_id", "scan"]
    found = pc.index_in(_key(state.places, names), _key(departures, names))
    old = state.places["presence"]
    presence = pc.if_else(pc.equal(old, FORMER), old, departures["presence"].take(found))
    return replace(state, places=with_column(state.places, "presence", pc.coalesce(presence, old)))


def with_scans_renamed(state: State, names: Mapping[str, str]) -> State:
    """Give scans from format 1 their digests. `names` maps each old name to the digest."""

    def renamed(table: pa.Table) -> pa.Table:
        scans = [names.get(scan, scan) for scan in table["scan"].to_pylist()]
        return with_column(table, "scan", pa.array(scans, pa.string()))

    # The results keep their old names too, in case the commit stops before the places are written.
    # `without_unplaced` deletes those afterwards.
    kept = [scan for scan in state.places["scan"].to_pylist() if scan]
    results = pa.concat_tables([renamed(state.results), _of_scans(state.results, kept)])
    transcripts = merged(renamed(state.transcripts), _of_scans(state.transcripts, kept))
    return State(renamed(state.places), distinct_results(results), transcripts)


def without_inheritance(state: State, returned: Collection[str]) -> State:
    """Take scans that have `returned` to the archive out of every page's `replaces`.

    A rescanned page inherits the corrections of the scans that it replaces. If one of those
    reappears, its replacement stops inheriting its corrections, and those of any older scan.
    """

    def still_replaced(scans: list[str] | None) -> list[str] | None:
        while scans and any(scan in returned for scan in scans):
            scans = scans[1:]  # the older ones go with the scan that replaced them
        return scans or None

    replaces = map(still_replaced, state.places["replaces"].to_pylist())
    column = pa.array(replaces, PLACES.field("replaces").type)
    return replace(state, places=with_column(state.places, "replaces", column))


def without_model(state: State, model: str) -> State:
    """Delete a model's results. Failures name no model, and are kept."""
    is_other = pc.not_equal(state.results["model"], model).fill_null(True)
    return replace(state, results=state.results.filter(is_other))


def pruned(state: State, spared: Collection[str] = ()) -> State:
    """Delete the places, results and text of scans that no page shows, unless they are `spared`."""
    is_present = pc.equal(state.places["presence"], PRESENT)
    is_spared = pc.is_in(state.places["scan"], pa.array(spared, pa.string()))
    places = state.places.filter(pc.or_(is_present, is_spared))
    scans = places["scan"].drop_null().to_pylist()
    return State(places, _of_scans(state.results, scans), _of_scans(state.transcripts, scans))


def without_unplaced(state: State) -> State:
    """Delete the results and transcripts of scans that no place has or had."""
    return pruned(state, spared=state.places["scan"].drop_null().to_pylist())


def of_scans(state: State, scans: Iterable[str]) -> State:
    """Return the part of a state that is about these scans."""
    wanted = [*scans]
    tables = state.places, state.results, state.transcripts
    return State(*(_of_scans(table, wanted) for table in tables))


def tidied(state: State) -> State:
    """Bring a changed state into the form in which it is stored. Every commit ends with this.

    Each place then points at a result that exists, needless FORMER places are gone, and the places
    are sorted by document and page.
    """
    places = _with_stored_results(state.places, state.results)
    is_former = pc.equal(places["presence"], FORMER)
    current = places.filter(pc.invert(is_former))
    # A former place only says that its scan's results lie in this shard, so one is enough.
    former = places.filter(pc.and_not(is_former, pc.is_in(places["scan"], current["scan"])))
    places = pa.concat_tables([current, first_of_each(former, former["scan"])])
    return replace(state, places=places.sort_by(PAGE_ORDER))


def _with_stored_results(places: pa.Table, results: pa.Table) -> pa.Table:
    """Point each place at a stored result: its own, or else another one of its scan.

    A result is missing if its model was dropped, or its file was damaged and deleted. A place whose
    scan has no result is dropped, but a present page that could never be read is kept.
    """
    found = pc.coalesce(
        _find_results(places, results), pc.index_in(places["scan"], results["scan"])
    )
    places = with_column(places, "analysis_key", results["analysis_key"].take(found))
    places = with_column(places, "status", results["status"].take(found).fill_null("failed"))
    is_unread = pc.and_(places["scan"].is_null(), pc.equal(places["presence"], PRESENT))
    return places.filter(pc.or_(found.is_valid(), is_unread))


def shown_results(places: pa.Table, results: pa.Table) -> pa.Table:
    """Return each present place with the result that it shows, before any correction.

    `content` is its scan's digest, which is null for a failed page.
    """
    places = places.filter(pc.equal(places["presence"], PRESENT))
    found = _find_results(places, results).fill_null(len(results))
    no_result = pa.Table.from_pylist([_NO_RESULT], only(RESULTS, results.column_names))
    answers = pa.concat_tables([results, no_result]).take(found)
    columns = {name: table[name] for table in (answers, places) for name in table.column_names}
    if "error" in columns:
        columns["error"] = pc.if_else(
            places["scan"].is_null(), places["last_error"], answers["error"]
        )
    has_digest = pc.invert(pc.match_substring(places["scan"], NO_DIGEST))
    is_known = pc.and_(pc.equal(places["status"], "ok"), has_digest)
    columns["content"] = pc.if_else(is_known, places["scan"], None)
    return pa.table(columns)


def distinct_results(results: pa.Table) -> pa.Table:
    """Keep one result for each scan and analysis key: the first success, or else the first."""
    order = pc.array_sort_indices(pc.not_equal(results["status"], "ok").combine_chunks())
    keys = _key(results, ["scan", "analysis_key"]).take(order)
    return results.take(order.take(pc.index_in(pc.unique(keys), keys)))


def _find_results(places: pa.Table, results: pa.Table) -> pa.ChunkedArray:
    """Return the position of each place's result, or null."""
    names = ["scan", "analysis_key"]
    return pc.index_in(_key(places, names), _key(results, names))


def _key(rows: pa.Table, names: list[str]) -> pa.ChunkedArray:
    """Join some columns into one text for each row, since Arrow looks up only single values."""
    return pc.binary_join_element_wise(*rows.select(names).columns, " ", null_handling="replace")


def _of_scans(rows: pa.Table, scans: list[str]) -> pa.Table:
    return rows.filter(pc.is_in(rows["scan"], pa.array(scans, pa.string())))
