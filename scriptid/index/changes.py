"""A shard's state, how a commit changes it, and the tables that follow from it. No storage here."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.schema import PAGES, PLACE, REGION, REGIONS, STATE


@dataclass(frozen=True)
class Changes:
    """One commit's work. Applying it twice is the same as applying it once."""

    # New results, as rows of the state.
    results: pa.Table = field(default_factory=STATE.empty_table)
    # Places, each with a `recipe`: the stored result of that recipe is to be shown there.
    shown: pa.Table | None = None
    # The ids of pages that have left the archive.
    removed: tuple[str, ...] = ()


def apply(state: pa.Table, changes: Changes) -> pa.Table:
    new = changes.results
    if changes.shown is not None:
        new = pa.concat_tables([new, _moved(state, changes.shown)])

    def shared(*columns: str) -> pa.ChunkedArray:
        return pc.is_in(_keys(state, *columns), _keys(new, *columns))

    renewed = shared()
    outdated = pc.or_(shared("recipe"), pc.and_not(renewed, shared("version")))
    hidden = pc.or_(renewed, pc.is_in(state["page_id"], pa.array(changes.removed, pa.string())))
    kept = _with(state, "current", pc.and_not(state["current"], hidden)).filter(pc.invert(outdated))
    order = [(column, "ascending") for column in ("document", "page", "page_id", "recipe")]
    return pa.concat_tables([kept, new]).sort_by(order)


def project(state: pa.Table) -> dict[str, pa.Table]:
    """Return the shard's part of each public table."""
    current = state.filter(state["current"])
    pages = current.append_column("corrected", pa.repeat(False, len(current))).select(PAGES.names)
    nested = current["regions"].combine_chunks()
    regions = pa.Table.from_arrays(nested.flatten().flatten(), schema=pa.schema(REGION))
    owners = pc.list_parent_indices(nested)
    for column in set(REGIONS.names) - set(regions.column_names):
        regions = regions.append_column(column, current[column].take(owners))
    return {"regions": regions.select(REGIONS.names), "pages": pages}


def _moved(state: pa.Table, places: pa.Table) -> pa.Table:
    rows = state.take(pc.index_in(_keys(places, "recipe"), _keys(state, "recipe")))
    for column in PLACE.names:
        rows = _with(rows, column, places[column])
    return _with(rows, "current", pa.repeat(True, len(rows)))


def _keys(table: pa.Table, *columns: str) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(table["page_id"], *(table[name] for name in columns), " ")


def _with(table: pa.Table, column: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.schema.get_field_index(column), STATE.field(column), values)
