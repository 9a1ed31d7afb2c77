"""The public tables that follow from a shard's state and the corrections."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from scriptid.index.corrections.overlay import apply_corrections
from scriptid.index.schema import OWNER, PAGES, REGION, REGIONS

_REGION = pa.struct([*REGION, ("corrected", pa.bool_())])
_NESTED = pa.schema([*PAGES, ("regions", pa.list_(_REGION))])


def project(state: pa.Table, corrections: pa.Table) -> dict[str, pa.Table]:
    current = state.drop_columns("segmentation").filter(state["current"])
    made = defaultdict(list)
    for row in corrections.filter(pc.is_in(corrections["page_id"], current["page_id"])).to_pylist():
        if row["script"]:
            made[row["page_id"]].append(row)
    is_corrected = pc.is_in(current["page_id"], pa.array(made, pa.string()))
    rows = [
        apply_corrections(row, made[row["page_id"]])
        for row in current.filter(is_corrected).to_pylist()
    ]
    parts = [_flat(current.filter(pc.invert(is_corrected)) if rows else current)]
    parts += [_flat(pa.Table.from_pylist(rows, _NESTED))]
    tables = {name: pa.concat_tables(part[name] for part in parts) for name in parts[0]}
    order = [(column, "ascending") for column in ("document", "page", "page_id")]
    return {name: table.sort_by(order) if rows else table for name, table in tables.items()}


def _flat(pages: pa.Table) -> dict[str, pa.Table]:
    nested = pages["regions"].combine_chunks()
    regions = pa.Table.from_struct_array(nested.flatten())
    owners = pc.list_parent_indices(nested)
    for column in (*OWNER, "model"):
        regions = regions.append_column(column, pages[column].take(owners))
    return {"regions": _as(regions, REGIONS), "pages": _as(pages, PAGES)}


def _as(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A model's answer lacks only the flags of corrections."""
    for flag in set(schema.names) - set(table.column_names):
        table = table.append_column(flag, pa.repeat(False, len(table)))
    return table.select(schema.names)
