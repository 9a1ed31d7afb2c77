"""A shard's state, and how a commit changes it. No storage here."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.schema import PLACE, STATE, with_column


@dataclass(frozen=True)
class Changes:
    """One commit's work. Applying it twice is the same as applying it once."""

    # New results, as rows of the state.
    results: pa.Table = field(default_factory=STATE.empty_table)
    # Places, each with a `recipe` and a `pin`: that recipe's stored result is to be shown there.
    shown: pa.Table | None = None
    # The ids of pages that have left the archive.
    removed: tuple[str, ...] = ()
    # A new `version` for each `page_id`, whose file was only moved or copied.
    restamped: pa.Table | None = None
    # The ids of pages whose every result is to be deleted.
    pruned: tuple[str, ...] = ()
    # The models whose results are to be deleted, where the tables do not show them.
    dropped: tuple[str, ...] = ()


def apply(state: pa.Table, changes: Changes) -> pa.Table:
    if changes.restamped is not None:
        found = pc.index_in(state["page_id"], changes.restamped["page_id"])
        versions = pc.coalesce(changes.restamped["version"].take(found), state["version"])
        state = with_column(state, "version", versions)
    new = changes.results
    if changes.shown is not None:
        new = pa.concat_tables([new, _moved(state, changes.shown)])
    new = _remembering(new, state)

    def shared(*columns: str) -> pa.ChunkedArray:
        return pc.is_in(_keys(state, *columns), _keys(new, *columns))

    def among(column: str, values: tuple[str, ...]) -> pa.ChunkedArray:
        return pc.is_in(state[column], pa.array(values, pa.string()))

    renewed = shared()
    outdated = pc.or_(shared("recipe"), pc.and_not(renewed, shared("version")))
    current = pc.and_not(state["current"], pc.or_(renewed, among("page_id", changes.removed)))
    unwanted = pc.or_(among("page_id", changes.pruned), among("model", changes.dropped))
    kept = with_column(state, "current", current)
    kept = with_column(kept, "pin", pc.if_else(renewed, None, state["pin"]))
    kept = kept.filter(pc.invert(pc.or_(outdated, pc.and_not(unwanted, current))))
    order = [(column, "ascending") for column in ("document", "page", "page_id", "recipe")]
    return pa.concat_tables([kept, new]).sort_by(order)


def _moved(state: pa.Table, places: pa.Table) -> pa.Table:
    rows = state.take(pc.index_in(_keys(places, "recipe"), _keys(state, "recipe")))
    for column in (*PLACE.names, "pin"):
        rows = with_column(rows, column, places[column])
    return with_column(rows, "current", pa.repeat(True, len(rows)))


def _remembering(new: pa.Table, state: pa.Table) -> pa.Table:
    """Note in each new row what another model said of its page."""
    shown = state.select(["page_id", "version", "script", "model", "was_script", "was_model"])
    shown = shown.filter(state["current"])
    before = shown.take(pc.index_in(_keys(new, "version"), _keys(shown, "version")))
    is_same = pc.equal(new["model"], before["model"])
    for name in ("script", "model"):
        was = pc.if_else(is_same, before[f"was_{name}"], before[name])
        new = with_column(new, f"was_{name}", was)
    return new


def _keys(table: pa.Table, *columns: str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(table["page_id"], *(table[name] for name in columns), " ")
