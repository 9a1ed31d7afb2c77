"""The pages that a rerun of part of the index is for."""

from typing import Any

from scriptid.index import sql
from scriptid.pipeline.options import IndexOptions
from scriptid.scripts import parse_scripts, with_variants


def choose(options: IndexOptions, database: sql.Database) -> None:
    """Make the table `chosen`, from the models' answers and not from people's corrections."""
    conditions, values = ["current", "status = 'ok'"], dict[str, Any]()
    if options.only_below is not None:
        conditions.append("confidence < $below")
        values["below"] = options.only_below
    if options.only_script is not None:
        conditions.append("list_has_any($codes, list_append([s.script FOR s IN scripts], script))")
        named = parse_scripts(",".join(options.only_script))
        values["codes"] = [variant for code in named for variant in with_variants(code)]
    if options.only_document is not None:
        conditions.append(sql.named(database, "stored", options.only_document))
    # An id is a hash, so its order is random, and yet the same when a stopped run is resumed.
    sample = f"ORDER BY page_id LIMIT {options.only_sample:d}" if options.only_sample else ""
    rows = f"SELECT page_id, version, origin FROM stored WHERE {' AND '.join(conditions)} {sample}"
    database.execute(f"CREATE TABLE chosen AS {rows}", values)
