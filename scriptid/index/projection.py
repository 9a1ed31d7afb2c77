"""The public tables that follow from a shard's state and the corrections."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.amounts import text_amounts
from scriptid.index.corrections.log import Log
from scriptid.index.corrections.overlay import apply_corrections
from scriptid.index.schema import BOX, OWNER, PAGES, REGION, REGIONS
from scriptid.index.state import State, shown_results
from scriptid.index.text.rows import shown
from scriptid.index.text.table import with_folded
from scriptid.index.text.validity import READ_AS_CORRECTED, still_valid

_REGIONS = pa.list_(pa.struct([*REGION, REGIONS.field("corrected")]))
_SHOWN = pa.schema([*PAGES, ("regions", _REGIONS), ("text_labels", pa.string())])


def project(state: State, corrections: Log) -> dict[str, pa.Table]:
    """Return the tables in the order to write them: `pages` is last, as it names the revision."""
    current = shown_results(state.places, state.results.drop_columns("segmentation"))
    transcripts = shown(state.transcripts)
    transcripts = transcripts.take(pc.index_in(current["scan"], transcripts["scan"]))
    for name in ("labels", "status", "confidence"):
        current = current.append_column(f"text_{name}", transcripts[name])
    pages = _corrected(current, corrections)
    regions = _unnested(pages, pages["regions"], *OWNER, "model").select(REGIONS.names)
    regions = _with(regions, "corrected", regions["corrected"].fill_null(False))
    text = _text(pages, transcripts["lines"])
    has_lines = pc.greater(pc.list_value_length(transcripts["lines"]), 0).fill_null(False)
    is_withdrawn = pc.and_not(has_lines, pc.is_in(pages["page_id"], text["page_id"]))
    for name in ("text_status", "text_confidence"):
        pages = _with(pages, name, pc.if_else(is_withdrawn, None, pages[name]))
    pages = _with(pages, "text_amounts", text_amounts(pages, regions, text))
    return {"regions": regions, "text": text, "pages": pages.select(PAGES.names)}


def _corrected(current: pa.Table, corrections: Log) -> pa.Table:
    """Only the pages with corrections pass through Python."""
    columns = dict.fromkeys(_SHOWN.names, pa.nulls(len(current)))
    columns |= dict.fromkeys(("corrected", "source_changed"), pa.repeat(False, len(current)))
    columns |= {name: current[name] for name in columns if name in current.column_names}
    pages = pa.table(columns).cast(_SHOWN)
    if not corrections.rows:
        return pages
    keys = current.select(["page_id", "content", "replaces", "version", "status"]).to_pylist()
    made = {number: rows for number, key in enumerate(keys) if (rows := corrections.on(key))}
    numbers = np.fromiter(made, int)
    rows = [
        apply_corrections(page | keys[number], made[number])
        for number, page in zip(made, pages.take(numbers).to_pylist(), strict=True)
    ]
    order = np.arange(len(pages))
    order[numbers] = len(pages) + np.arange(len(rows))
    return pa.concat_tables([pages, pa.Table.from_pylist(rows, _SHOWN)]).take(order)


def _text(pages: pa.Table, transcripts: pa.ChunkedArray) -> pa.Table:
    """Return the lines, less those that a correction or its undoing has made wrong."""
    text = _unnested(pages, transcripts, *OWNER)
    counts = pc.list_value_length(transcripts).fill_null(0).to_numpy()
    firsts, is_valid = np.cumsum(counts) - counts, np.ones(len(text), bool)
    was_corrected = pc.starts_with(pages["text_labels"], READ_AS_CORRECTED).fill_null(False)
    numbers = np.flatnonzero(np.asarray(pc.or_(pages["corrected"], was_corrected)) & (counts > 0))
    lines = text.select(["order", "script", "engine", *BOX])
    for number, page in zip(numbers, pages.take(numbers).to_pylist(), strict=True):
        own = slice(firsts[number], firsts[number] + counts[number])
        is_valid[own] = [*still_valid(page, lines[own].to_pylist())]
    return with_folded(text if is_valid.all() else text.filter(is_valid))


def _unnested(pages: pa.Table, lists: pa.ChunkedArray, *columns: str) -> pa.Table:
    """Return a row for each item of the pages' lists, after these columns of its page."""
    nested = lists.combine_chunks()
    owners = pages.select(columns).take(pc.list_parent_indices(nested))
    items = pa.Table.from_struct_array(nested.flatten())
    return pa.table([*owners.columns, *items.columns], [*columns, *items.column_names])


def _with(table: pa.Table, name: str, values: pa.Array | pa.ChunkedArray) -> pa.Table:
    return table.set_column(table.schema.get_field_index(name), name, values)
