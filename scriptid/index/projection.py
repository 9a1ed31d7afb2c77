"""Derives a shard's public tables from its stored state and the log of corrections."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.amounts import text_amounts
from scriptid.index.corrections.log import Log
from scriptid.index.corrections.overlay import apply_corrections
from scriptid.index.schema import BOX, PAGE_KEY, PAGES, REGION, REGIONS, with_column
from scriptid.index.state import State, shown_results
from scriptid.index.text.rows import shown
from scriptid.index.text.table import with_folded
from scriptid.index.text.validity import READ_AS_CORRECTED, still_valid

_REGIONS = pa.list_(pa.struct([*REGION, REGIONS.field("corrected")]))
# A row of `pages` with its regions, and the labels that the page had when OCR read it.
_SHOWN = pa.schema([*PAGES, ("regions", _REGIONS), ("text_labels", pa.string())])


def project(state: State, corrections: Log) -> dict[str, pa.Table]:
    """Return `regions`, `text` and `pages`, in the order in which they must be written.

    `pages` is last because its `revision` says that a correction has been published.
    """
    answers = shown_results(state.places, state.results.drop_columns("segmentation"))
    transcripts = shown(state.transcripts)
    transcripts = transcripts.take(pc.index_in(answers["scan"], transcripts["scan"]))
    for name in ("labels", "status", "confidence"):
        answers = answers.append_column(f"text_{name}", transcripts[name])
    pages = _corrected(answers, corrections)
    regions = _unnested(pages, pages["regions"], *PAGE_KEY, "model").select(REGIONS.names)
    regions = with_column(regions, "corrected", regions["corrected"].fill_null(False))
    text = _text(pages, transcripts["lines"])

    # If corrections have made all of a page's text invalid, the page counts as not yet read.
    had_lines = pc.greater(pc.list_value_length(transcripts["lines"]), 0).fill_null(False)
    has_lost_text = pc.and_not(had_lines, pc.is_in(pages["page_id"], text["page_id"]))
    for name in ("text_status", "text_confidence"):
        pages = with_column(pages, name, pc.if_else(has_lost_text, None, pages[name]))
    pages = with_column(pages, "text_amounts", text_amounts(pages, regions, text))
    return {"regions": regions, "text": text, "pages": pages.select(PAGES.names)}


def _corrected(answers: pa.Table, corrections: Log) -> pa.Table:
    """Return the pages with the columns of `_SHOWN`, and with their corrections applied.

    Only the pages that have corrections are converted to Python objects in full, which is slow.
    """
    columns = dict.fromkeys(_SHOWN.names, pa.nulls(len(answers)))
    columns |= dict.fromkeys(("corrected", "source_changed"), pa.repeat(False, len(answers)))
    columns |= {name: answers[name] for name in columns if name in answers.column_names}
    pages = pa.table(columns).cast(_SHOWN)
    if not corrections.rows:
        return pages
    keys = answers.select(["page_id", "content", "replaces", "version", "status"]).to_pylist()
    in_effect = {
        position: rows for position, key in enumerate(keys) if (rows := corrections.in_effect(key))
    }
    positions = np.fromiter(in_effect, int)
    corrected = [
        apply_corrections(page | keys[position], in_effect[position])
        for position, page in zip(in_effect, pages.take(positions).to_pylist(), strict=True)
    ]
    # Append the corrected rows, and then take each of them in the place of its original.
    order = np.arange(len(pages))
    order[positions] = len(pages) + np.arange(len(corrected))
    return pa.concat_tables([pages, pa.Table.from_pylist(corrected, _SHOWN)]).take(order)


def _text(pages: pa.Table, lines_by_page: pa.ChunkedArray) -> pa.Table:
    """Return the table `text`, less the lines that a correction or its undoing has made wrong."""
    text = _unnested(pages, lines_by_page, *PAGE_KEY)
    counts = pc.list_value_length(lines_by_page).fill_null(0).to_numpy()
    starts = np.cumsum(counts) - counts  # of each page's rows in `text`
    was_corrected = pc.starts_with(pages["text_labels"], READ_AS_CORRECTED).fill_null(False)
    may_have_changed = np.asarray(pc.or_(pages["corrected"], was_corrected))
    to_check = np.flatnonzero(may_have_changed & (counts > 0))
    lines = text.select(["order", "script", "engine", *BOX])
    is_valid = np.ones(len(text), bool)
    for position, page in zip(to_check, pages.take(to_check).to_pylist(), strict=True):
        rows = slice(starts[position], starts[position] + counts[position])
        is_valid[rows] = list(still_valid(page, lines[rows].to_pylist()))
    return with_folded(text if is_valid.all() else text.filter(is_valid))


def _unnested(pages: pa.Table, lists: pa.ChunkedArray, *columns: str) -> pa.Table:
    """Given a list for each page, return a row for each item, with these columns of its page."""
    nested = lists.combine_chunks()
    owners = pages.select(columns).take(pc.list_parent_indices(nested))
    items = pa.Table.from_struct_array(nested.flatten())
    return pa.table([*owners.columns, *items.columns], [*columns, *items.column_names])
